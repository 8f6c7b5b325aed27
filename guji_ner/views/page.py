"""One self-contained HTML page, with a legend that filters, a score slider and an index."""

import base64
import hashlib
import json
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment

from ..documents.document import Document, Span
from ..documents.edition import NOTE
from ..documents.inline import Wrap, marked_up
from ..documents.passages import passages, span_reference
from ..documents.variants import folding_table
from ..windows import CLOSING_MARKS, SENTENCE_ENDS, sentences
from .colours import colours

_BLOCK = 600  # characters laid out together; the browser skips the blocks that are off screen


def write(documents: Iterable[Document]) -> Iterator[str]:
    """A section for each file."""
    listed = list(documents)
    types = Counter(span.label for document in listed for span in document.spans)
    files: dict[str, list[str]] = defaultdict(list)
    for document in listed:
        files[str(document.extra.get("file", document.source))] += _blocks(document, types)
    yield render(files, types)


def render(files: Mapping[str, Sequence[str]], types: Mapping[str, int], summary: str = "") -> str:
    """`files` has the blocks of each, as HTML. A `summary` makes it a page of differences."""
    environment = Environment(autoescape=True, keep_trailing_newline=True)
    script = _asset("page.js")
    characters = {character for blocks in files.values() for character in "".join(blocks)}
    return environment.from_string(_asset("page.html.jinja")).render(
        forms=json.dumps(folding_table(characters), ensure_ascii=False, separators=(",", ":")),
        title=", ".join(Path(file).name for file in list(files)[:3]),
        files=files,
        types=[(label, types[label], colour) for label, colour in colours(types).items()],
        summary=summary,
        style=_asset("page.css"),
        script=script,
        # The page's security policy lets only this script run, whatever the text holds.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def mark(span: Span, types: Iterable[str], ref: str, classes: str = "") -> Wrap:
    """`types` are all of the page's: a type's place among them is its class."""
    classes = f"t{sorted(types).index(span.label)} {classes}".strip()
    score = "" if span.score is None else f' data-score="{span.score:.3f}"'
    return Wrap(
        span.start, span.end, f'<mark class="{classes}" data-ref="{escape(ref)}"{score}>', "</mark>"
    )


def cuts(text: str, spans: Iterable[Span], size: int) -> Iterator[tuple[int, int]]:
    """Parts of about `size`, ending with a sentence where one is near, and never inside a span."""
    inside = {at for span in spans for at in range(span.start + 1, span.end)}
    ends = [end for _, end in sentences(text, SENTENCE_ENDS, CLOSING_MARKS)]
    start = 0
    while start < len(text):
        end = ends[min(bisect_left(ends, start + size), len(ends) - 1)]
        if end > start + 2 * size:  # no sentence ends nearby
            end = start + size
        while end in inside:
            end += 1
        yield start, end
        start = end


def _blocks(document: Document, types: Iterable[str]) -> Iterator[str]:
    for passage, notes in _with_notes(document):
        layer = " note" if passage.extra.get("layer") == NOTE else ""
        anchors = [note.anchor for note in notes]
        for start, end in cuts(passage.text, passage.spans, _BLOCK):
            within = notes[bisect_right(anchors, start) : bisect_right(anchors, end)]
            asides = [
                Wrap(anchor - start, anchor - start, f"<small>{_text(note, types)}</small>")
                for anchor, note in within
            ]
            yield f'<p class="block{layer}">{_text(passage.part(start, end), types, asides)}</p>'


class _Note(NamedTuple):
    anchor: int  # the offset in the main text at which it is shown
    passage: Document


def _with_notes(document: Document) -> list[tuple[Document, list[_Note]]]:
    """Each passage of main text with its notes. A note that follows none stands by itself."""
    if not document.edition:
        return [(document, [])]
    shown: list[tuple[Document, list[_Note]]] = []
    main_starts = None  # where the characters of the latest main text stand in the source
    for layout, passage in zip(document.edition.passages, passages([document]), strict=True):
        if layout.layer == NOTE and main_starts is not None:
            main, notes = shown[-1]
            offset = bisect_right(main_starts, layout.starts[0])
            notes.append(_Note(_past_any_name(main, offset), passage))
        else:
            shown.append((passage, []))
            if layout.layer != NOTE:
                main_starts = layout.starts
    return shown


def _past_any_name(passage: Document, offset: int) -> int:
    """A note that interrupts a name is shown just after it."""
    begun = bisect_left(passage.spans, offset, key=lambda span: span.start)
    return max(offset, passage.spans[begun - 1].end) if begun else offset


def _text(passage: Document, types: Iterable[str], asides: Sequence[Wrap] = ()) -> str:
    marks = (mark(s, types, span_reference(passage, s)) for s in passage.spans)
    return marked_up(passage.text, [*marks, *asides], escape)
