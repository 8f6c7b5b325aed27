"""Between a document in an edition's source and the clean passages that models and tools see."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..characters import visible
from ..errors import GujiNerError
from .document import BrokenRun, Document, Span
from .edition import Edition, Passage

logger = logging.getLogger(__name__)

DERIVED = ("word", "name", "fragments", "ref", "layer")
"""Keys of a span that follow from its offsets."""


def edition_document(text: str, edition: Edition, source: str) -> Document:
    """A whole file as one document, with the entities that it marks itself."""
    line_ends = [match.end() for match in re.finditer("\r\n?|\n", text)]
    document = Document(text, source=source, line_ends=line_ends, edition=edition)
    spans = (span for passage in edition.passages for span in _own_spans(document, passage))
    return replace(document, spans=tuple(sorted(spans)))


def passages(documents: Iterable[Document]) -> Iterator[Document]:
    """Each passage as a plain document. A document that is no edition is its own passage."""
    for document in documents:
        if document.edition:
            yield from _lowered(document, document.edition.passages)
        else:
            yield document


def reference(document: Document, offset: int) -> str:
    """Where a reader would look: the edition's page and line, or else the line of the file."""
    own = document.edition.reference(offset) if document.edition else document.extra.get("ref")
    return str(own or f"line {document.line_at(offset)}")


def span_reference(passage: Document, span: Span) -> str:
    """A span from an edition keeps its own page and line."""
    return str(span.extra.get("ref") or reference(passage, span.start))


def with_entities(document: Document, tagged: Sequence[Document]) -> Document:
    """`document` with the entities of its tagged passages. The edition's own win any conflict."""
    if not document.edition:
        return tagged[0]
    spans: list[Span] = []
    broken, conflicts = [], 0
    for passage, found in zip(document.edition.passages, tagged, strict=True):
        taken = passage.taken()
        own = {mark[:3] for mark in passage.marked}
        spans += _own_spans(document, passage)
        for span in found.spans:
            if taken.isdisjoint(range(span.start, span.end)):
                spans.append(_lifted(document, passage, span))
            else:
                conflicts += (span.start, span.end, span.label) not in own
        for run in found.broken:
            if taken.isdisjoint(range(run.start, run.end)):
                tags = {passage.starts[at]: tag for at, tag in run.tags.items()}
                broken.append(BrokenRun(*passage.extent(run.start, run.end), run.label, tags))
    if conflicts:
        logger.info("%s: %d predictions gave way to its own markup", document.source, conflicts)
    return replace(
        document, spans=tuple(sorted(spans)), broken=tuple(sorted(broken, key=lambda r: r.start))
    )


def with_spans(document: Document, spans: Iterable[Span]) -> Document:
    """`document` with spans that a file gives, checked, and in an edition described anew."""
    document = replace(document, spans=tuple(spans)).checked()
    if not document.edition:
        return document
    both = zip(document.edition.passages, passages([document]), strict=True)
    lifted = (_lifted(document, passage, span) for passage, plain in both for span in plain.spans)
    return replace(document, spans=tuple(sorted(lifted)))


def _own_spans(document: Document, passage: Passage) -> Iterator[Span]:
    for start, end, label, score in passage.marked:
        if label:
            extra = {} if score is None else {"score": score}
            yield _lifted(document, passage, Span(start, end, label, extra))


def _lifted(document: Document, passage: Passage, span: Span) -> Span:
    start, end = passage.extent(span.start, span.end)
    extra = {**span.extra, "word": document.text[start:end]}
    if (name := passage.text[span.start : span.end]) != extra["word"]:
        fragments: list[list[int]] = []
        for at in range(span.start, span.end):
            if fragments and fragments[-1][1] == passage.starts[at]:
                fragments[-1][1] = passage.ends[at]
            else:
                fragments.append([passage.starts[at], passage.ends[at]])
        extra |= {"name": visible(name), "fragments": fragments}
    extra |= {"ref": reference(document, start), "layer": passage.layer}
    return Span(start, end, span.label, extra)


def _lowered(document: Document, parts: Sequence[Passage]) -> Iterator[Document]:
    starts = np.concatenate([np.empty(0, np.int64), *(np.asarray(part.starts) for part in parts)])
    owners = np.repeat(np.arange(len(parts)), [len(part.starts) for part in parts])
    order = starts.argsort()
    starts, owners = starts[order], owners[order]

    def place(mark: Span | BrokenRun) -> tuple[int, int, int]:
        first, last = np.searchsorted(starts, (mark.start, mark.end))
        if first == last or owners[first] != owners[last - 1]:
            raise GujiNerError(
                f"{document.where(mark.start)}: span {mark.start}-{mark.end} must begin and end "
                "in the running text of one paragraph or note"
            )
        own = parts[owners[first]].starts
        return owners[first], bisect_left(own, mark.start), bisect_left(own, mark.end)

    spans: list[list[Span]] = [[] for _ in parts]
    for span in document.spans:
        owner, start, end = place(span)
        extra = {key: value for key, value in span.extra.items() if key not in DERIVED}
        extra["ref"] = reference(document, span.start)
        spans[owner].append(Span(start, end, span.label, extra))
    broken: list[list[BrokenRun]] = [[] for _ in parts]
    for run in document.broken:
        owner, start, end = place(run)
        tags = {bisect_left(parts[owner].starts, at): tag for at, tag in run.tags.items()}
        broken[owner].append(BrokenRun(start, end, run.label, tags))

    for part, its_spans, its_broken in zip(parts, spans, broken, strict=True):
        first, last = (bisect_right(document.line_ends, part.starts[at]) for at in (0, -1))
        yield Document(
            part.text,
            tuple(its_spans),
            tuple(its_broken),
            {**document.extra, "ref": reference(document, part.starts[0]), "layer": part.layer},
            document.source,
            document.line + first,
            [bisect_left(part.starts, offset) for offset in document.line_ends[first:last]],
        ).checked()
