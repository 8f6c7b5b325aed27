"""Book titles (NB), as modern editors have marked them with 《》."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

from guji_ner import Document, Span

from .matching import find_spans

_TITLE = re.compile("《(?P<sure>[^《》，。：]{1,14})》")
_BARE_SHARE = 0.6


def find_titles(text: str) -> list[Span]:
    return find_spans(_TITLE, "NB", text)


def without_brackets(document: Document) -> Document:
    kept = [character not in "《》" for character in document.text]
    moved = list(accumulate(kept, initial=0))
    spans = tuple(Span(moved[span.start], moved[span.end], span.label) for span in document.spans)
    return replace(document, text=re.sub("[《》]", "", document.text), spans=spans)


def label_titles(documents: Iterable[Document]) -> Iterator[Document]:
    """Most texts then lose their brackets, or a model would learn the brackets and no title."""
    chance = random.Random(0)
    for document in documents:
        labelled = replace(document, spans=tuple(find_titles(document.text)))
        yield without_brackets(labelled) if chance.random() < _BARE_SHARE else labelled
