"""A text without its punctuation, and an unpunctuated one with the pauses that a model found."""

import unicodedata
from bisect import bisect_right
from dataclasses import replace
from operator import attrgetter

from ..characters import visible
from .document import Document


def unpunctuated(document: Document) -> Document:
    """Marks become spaces, which no model sees, so that every offset stays."""
    text = "".join(" " if unicodedata.category(c)[0] == "P" else c for c in document.text)
    spans = tuple(span for span in document.spans if visible(text[span.start : span.end]))
    return replace(document, text=text, spans=spans)


def text_with_pauses(passage: Document, start: int = 0, end: int | None = None) -> str:
    """The text `start:end` of a passage, with the mark of each pause after its character.

    A pause at `end` is included and one at `start` is not, so neighbouring parts can be joined.
    """
    end = len(passage.text) if end is None else end
    start = max(start, 0)
    first, last = (bisect_right(passage.pauses, at, key=attrgetter("end")) for at in (start, end))
    pieces: list[str] = []
    for pause in passage.pauses[first:last]:
        pieces += passage.text[start : pause.end], pause.mark
        start = pause.end
    return "".join([*pieces, passage.text[start:end]])


def without_pauses_in_entities(passage: Document) -> Document:
    """An entity outranks a pause, whether a model, a list or a person marked it."""
    if not passage.pauses:
        return passage
    inside = {at for span in passage.spans for at in range(span.start + 1, span.end)}
    kept = tuple(pause for pause in passage.pauses if pause.end not in inside)
    return passage if len(kept) == len(passage.pauses) else replace(passage, pauses=kept)
