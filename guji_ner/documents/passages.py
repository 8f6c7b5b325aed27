"""Between a document in an edition's source and the clean passages that models and tools see.

An edition's spans have offsets into its source. `passages` gives each paragraph and note as a plain
document with offsets of its own, and `with_entities` takes the spans of those back to the source.
"""

import logging
import re
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ..characters import visible
from ..errors import GujiNerError
from .document import BrokenRun, Document, Span, Verdict
from .edition import Edition, Location, Marked, Passage, offsets

logger = logging.getLogger(__name__)

DERIVED = ("word", "name", "fragments", "ref", "layer", "chapter", "heading")
"""Keys of a span that follow from its offsets."""

SKIPPED = "skipped"
"""The `layer` of a span that is in no one passage, such as one in a critical apparatus."""


def edition_document(text: str, edition: Edition, source: str) -> Document:
    """A whole file as one document, with the entities that it marks itself."""
    line_ends = offsets()
    line_ends.extend(match.end() for match in re.finditer("\r\n?|\n", text))
    document = Document(text, source=source, line_ends=line_ends, edition=edition)
    spans = (
        _in_source(document, passage, _span_of(mark))
        for passage in edition.passages
        for mark in passage.marked
        if mark.label
    )
    return replace(document, spans=tuple(sorted(spans)))


def passages(documents: Iterable[Document]) -> Iterator[Document]:
    """Each passage as a plain document. A document that is no edition is its own passage."""
    for document in documents:
        if document.edition:
            yield from _plain_passages(document, document.edition)
        else:
            yield document


def count_passages(document: Document) -> int:
    """How many `passages` gives for it."""
    return len(document.edition.passages) if document.edition else 1


def reference(document: Document, offset: int) -> str:
    """Where a reader would look: the edition's page and line, or else the line of the file."""
    own = document.edition.reference(offset) if document.edition else document.extra.get("ref")
    return str(own or f"line {document.line_at(offset)}")


def span_reference(passage: Document, span: Span) -> str:
    """A span from an edition keeps its own page and line."""
    return str(span.extra.get("ref") or reference(passage, span.start))


def place(passage: Document, span: Span) -> Location:
    """The reference, chapter and nearest heading of a span in a plain passage."""

    def title(key: str) -> str | None:
        value = span.extra.get(key, passage.extra.get(key))
        return None if value is None else str(value)

    return Location(span_reference(passage, span), title("chapter"), title("heading"))


def with_entities(document: Document, tagged: Iterable[Document], quiet: bool = False) -> Document:
    """`document` with the entities of its tagged passages. A person's markup wins any conflict.

    `quiet` is for a further pass over the same document, which would repeat the first's messages.
    """
    if not document.edition:
        (passage_itself,) = tagged
        return passage_itself
    spans: list[Span] = []
    broken: list[BrokenRun] = []
    own = overruled = forgotten = 0
    for passage, found in zip(document.edition.passages, tagged, strict=True):
        taken = passage.taken()
        marks = {(m.start, m.end, m.label): m for m in passage.marked if m.label}
        own += sum(not mark.predicted for mark in marks.values())
        for span in found.spans:
            mark = marks.pop((span.start, span.end, span.label), None)
            if mark:
                spans.append(_in_source(document, passage, _merged(mark, span)))
            elif taken.isdisjoint(range(span.start, span.end)):
                spans.append(_in_source(document, passage, span))
            else:
                overruled += 1
        for mark in marks.values():
            if not mark.predicted:
                spans.append(_in_source(document, passage, _span_of(mark)))
            elif mark.keys.keys() - {"score"}:
                forgotten += 1
        for run in found.broken:
            if taken.isdisjoint(range(run.start, run.end)):
                tags = {passage.starts[at]: tag for at, tag in run.tags.items()}
                broken.append(BrokenRun(*passage.extent(run.start, run.end), run.label, tags))
    if (own or overruled) and not quiet:
        logger.info(
            "%s: %d entities of its own markup are kept, and %d predictions gave way to it",
            document.source,
            own,
            overruled,
        )
    if forgotten and not quiet:
        logger.warning(
            "%s: %d earlier predictions with an id or a date were not made again; "
            "to keep one, take resp off its element",
            document.source,
            forgotten,
        )
    spans.sort()
    broken.sort(key=lambda run: run.start)
    return replace(document, spans=tuple(spans), broken=tuple(broken))


def with_spans(document: Document, spans: Iterable[Span]) -> Document:
    """`document` with spans that a file gives, checked, and in an edition described anew.

    A span outside the running text is kept, in the layer `SKIPPED`. A file may have been tagged
    when its reader still took more for text, and must open whole all the same.
    """
    document = replace(document, spans=tuple(spans)).checked()
    if not document.edition:
        return document
    inside: list[Span] = []
    outside: list[Span] = []
    for span in document.spans:
        owners = document.edition.passage_between(span.start, span.end)
        if owners is None or (owners[0] is not owners[1] and owners[0].layer == owners[1].layer):
            outside.append(replace(span, extra={**span.extra, "layer": SKIPPED}))
        else:
            inside.append(replace(span, extra=_own_keys(span)))
    if outside:
        logger.warning(
            "%s: %d entities are not within the running text of one paragraph; "
            "they stay in jsonl, and count nowhere else",
            document.where(outside[0].start),
            len(outside),
        )
    document = replace(document, spans=(*inside, *outside))
    return with_passages(document, passages([document]))


def with_passages(document: Document, changed: Iterable[Document]) -> Document:
    """The way back from `passages`: `document` with just the spans and verdicts that these have."""
    if not document.edition:
        (passage_itself,) = changed
        return passage_itself
    spans = [span for span in document.spans if is_skipped(span)]
    verdicts: list[Verdict] = []
    for passage, plain in zip(document.edition.passages, changed, strict=True):
        spans += (_in_source(document, passage, span) for span in plain.spans)
        verdicts += (Verdict(*passage.extent(v.start, v.end), v.kind) for v in plain.verdicts)
    return replace(document, spans=tuple(sorted(spans)), verdicts=tuple(sorted(verdicts)))


def warn_of_own_markup(predicted: Iterable[Document]) -> None:
    """For predictions that are to be scored: tagging keeps the names that a TEI file marks."""
    for document in predicted:
        parts = document.edition.passages if document.edition else []
        own = sum(bool(m.label) and not m.predicted for part in parts for m in part.marked)
        if own:
            logger.warning(
                "%s: %d entities are the file's own markup, which no model found, yet they count "
                "as predicted; to score a model, convert the gold to conll and tag that",
                document.source,
                own,
            )


def is_skipped(span: Span) -> bool:
    """Whether a span of an edition is in none of its passages."""
    return span.extra.get("layer") == SKIPPED


def _span_of(mark: Marked) -> Span:
    assert mark.label
    return Span(mark.start, mark.end, mark.label, mark.keys)


def _merged(mark: Marked, span: Span) -> Span:
    """A name that the file marks and that was found again. Its ids and dates stay as they are."""
    kept = dict(mark.keys)
    found = dict(span.extra)
    if mark.predicted:
        kept.pop("score", None)
    else:  # a score would pass a person's mark off as a prediction
        found.pop("score", None)
        found.pop("alternatives", None)
    return replace(span, extra=found | kept)


def _own_keys(span: Span) -> dict[str, object]:
    return {key: value for key, value in span.extra.items() if key not in DERIVED}


def _place_keys(document: Document, offset: int) -> Mapping[str, object]:
    """`ref`, and `chapter` and `heading` where the edition has them."""
    assert document.edition
    keys = {
        "ref": sys.intern(reference(document, offset)),  # the names of one line share the string
        "chapter": document.edition.chapter(offset),
        "heading": document.edition.heading(offset),
    }
    return {key: value for key, value in keys.items() if value}


def _in_source(document: Document, passage: Passage, span: Span) -> Span:
    """A span of a passage, with the offsets of the source and the keys in `DERIVED`."""
    start, end = passage.extent(span.start, span.end)
    word = sys.intern(document.text[start:end])
    extra: dict[str, object] = {**span.extra, "word": word}
    name = passage.text[span.start : span.end]
    if name != word:
        extra["name"] = visible(name)
        extra["fragments"] = _fragments(passage, span)
    extra.update(_place_keys(document, start))
    extra["layer"] = passage.layer
    return Span(start, end, span.label, extra)


def _fragments(passage: Passage, span: Span) -> list[list[int]]:
    """The unbroken stretches of the source that hold the span's characters."""
    fragments: list[list[int]] = []
    for at in range(span.start, span.end):
        start, end = passage.extent(at, at + 1)
        if fragments and fragments[-1][1] == start:
            fragments[-1][1] = end
        else:
            fragments.append([start, end])
    return fragments


def _plain_passages(document: Document, edition: Edition) -> Iterator[Document]:
    def owner(mark: Span | BrokenRun | Verdict) -> int:
        owners = edition.passage_between(mark.start, mark.end)
        if owners is None or owners[0] is not owners[1]:
            raise GujiNerError(
                f"{document.where(mark.start)}: span {mark.start}-{mark.end} must begin and end "
                "in the running text of one paragraph or note"
            )
        return owners[0].starts[0]

    # These are keyed by where a passage begins.
    spans: dict[int, list[Span]] = defaultdict(list)
    broken: dict[int, list[BrokenRun]] = defaultdict(list)
    verdicts: dict[int, list[Verdict]] = defaultdict(list)
    for span in document.spans:
        if not is_skipped(span):
            spans[owner(span)].append(span)
    for run in document.broken:
        broken[owner(run)].append(run)
    for verdict in document.verdicts:
        verdicts[owner(verdict)].append(verdict)
    for passage in edition.passages:
        first = passage.starts[0]
        yield _plain(
            document, passage, spans.pop(first, []), broken.pop(first, []), verdicts.pop(first, [])
        )


def _plain(
    document: Document,
    passage: Passage,
    spans: Iterable[Span],
    broken: Iterable[BrokenRun],
    verdicts: Iterable[Verdict],
) -> Document:
    """One passage with what is marked in it, which comes with offsets into the source."""

    def within(offset: int) -> int:
        return bisect_left(passage.starts, offset)

    def moved_span(span: Span) -> Span:
        extra = {**_own_keys(span), **_place_keys(document, span.start)}
        return Span(within(span.start), within(span.end), span.label, extra)

    def moved_run(run: BrokenRun) -> BrokenRun:
        tags = {within(at): tag for at, tag in run.tags.items()}
        return BrokenRun(within(run.start), within(run.end), run.label, tags)

    extra = {**document.extra, **_place_keys(document, passage.starts[0]), "layer": passage.layer}
    if passage.heading_level is not None:
        extra["heading_level"] = passage.heading_level
    first_line = bisect_right(document.line_ends, passage.starts[0])
    last_line = bisect_right(document.line_ends, passage.starts[-1])
    return Document(
        passage.text,
        tuple(map(moved_span, spans)),
        tuple(map(moved_run, broken)),
        extra,
        document.source,
        document.line + first_line,
        [within(offset) for offset in document.line_ends[first_line:last_line]],
        verdicts=tuple(Verdict(within(v.start), within(v.end), v.kind) for v in verdicts),
    ).checked()
