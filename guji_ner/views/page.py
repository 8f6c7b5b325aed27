"""One self-contained HTML page, with a legend that filters, a score slider and an index."""

import base64
import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from jinja2 import Environment

from ..documents.document import Document, Span
from ..documents.edition import NOTE
from ..documents.inline import Wrap, marked_up
from ..documents.passages import passages, span_reference
from ..windows import CLOSING_MARKS, SENTENCE_ENDS, sentences
from .colours import colours

_BLOCK = 600  # characters laid out together; the browser skips the blocks that are off screen


def write(documents: Iterable[Document]) -> Iterator[str]:
    listed = list(documents)
    types = Counter(span.label for document in listed for span in document.spans)
    files: dict[str, list[str]] = {}
    for file, group in groupby(listed, lambda d: str(d.extra.get("file", d.source))):
        blocks = (block for document in group for block in _blocks(document, types))
        files[file] = [*files.get(file, []), *blocks]
    yield render(files, types)


def render(files: Mapping[str, Sequence[str]], types: Mapping[str, int], summary: str = "") -> str:
    """`files` has the blocks of each, as HTML. A `summary` makes it a page of differences."""
    template, script, style = (
        Path(__file__).with_name(f"page.{ending}").read_text("utf-8")
        for ending in ("html.jinja", "js", "css")
    )
    return (
        Environment(autoescape=True, keep_trailing_newline=True)
        .from_string(template)
        .render(
            title=", ".join(Path(file).name for file in list(files)[:3]),
            files=files,
            types=[(label, types[label], colour) for label, colour in colours(types).items()],
            summary=summary,
            style=style,
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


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
        end = end if end <= start + 2 * size else start + size
        while end in inside:
            end += 1
        yield start, end
        start = end


def _blocks(document: Document, types: Iterable[str]) -> Iterator[str]:
    """Notes are set small where they stand, or just after a name that they interrupt."""
    plain = list(passages([document]))
    layout = document.edition.passages if document.edition else []
    notes: dict[int, list[tuple[int, Document]]] = defaultdict(list)
    shown: list[int] = []
    for index, passage in enumerate(plain):
        if layout and layout[index].layer == NOTE and shown and layout[shown[-1]].layer != NOTE:
            at = bisect_right(layout[shown[-1]].starts, layout[index].starts[0])
            spans = plain[shown[-1]].spans
            last = bisect_left(spans, at, key=lambda span: span.start) - 1
            notes[shown[-1]].append((max(at, spans[last].end) if last >= 0 else at, passage))
        else:
            shown.append(index)
    for index in shown:
        passage = plain[index]
        layer = " note" if passage.extra.get("layer") == NOTE else ""
        anchors = [at for at, _ in notes[index]]
        for start, end in cuts(passage.text, passage.spans, _BLOCK):
            asides = [
                Wrap(at - start, at - start, f"<small>{_text(note, types)}</small>")
                for at, note in notes[index][
                    bisect_right(anchors, start) : bisect_right(anchors, end)
                ]
            ]
            yield f'<p class="block{layer}">{_text(passage.part(start, end), types, asides)}</p>'


def _text(passage: Document, types: Iterable[str], asides: Sequence[Wrap] = ()) -> str:
    marks = (mark(s, types, span_reference(passage, s)) for s in passage.spans)
    return marked_up(passage.text, [*marks, *asides], escape)
