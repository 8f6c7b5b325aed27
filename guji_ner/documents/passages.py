"""Between a document in an edition's source and the clean passages that models and tools see.

An edition's spans have offsets into its source. `passages` gives each paragraph and note as a plain
document with offsets of its own, and `with_passages` takes the marks of those back to the source.
"""

import logging
import re
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ..characters import clean_name
from ..errors import GujiNerError
from .document import MARK_FIELDS, Document, Marks, moved
from .edition import Edition, Location, Marked, Passage, offsets
from .keys import PLACE_KEYS, Keys
from .marks import Mark, Pause, Span, extent_of
from .punctuation import without_pauses_in_entities

logger = logging.getLogger(__name__)

SKIPPED = "skipped"
"""The `layer` of a span that is in no one passage, such as one in a critical apparatus."""

_PLACE_KEYS = frozenset(PLACE_KEYS)


def edition_document(text: str, edition: Edition, source: str) -> Document:
    """A whole file as one document, with the entities that it marks itself."""
    line_ends = offsets()
    line_ends.extend(match.end() for match in re.finditer("\r\n?|\n", text))
    document = Document(text, source=source, line_ends=line_ends, edition=edition)
    place_keys = _PlaceKeys(document)
    spans = (
        _in_source(document, passage, span_of(mark), place_keys)
        for passage in edition.passages
        for mark in passage.marked
        if mark.label
    )
    return replace(document, spans=tuple(sorted(spans, key=extent_of)))


def passages(documents: Iterable[Document]) -> Iterator[Document]:
    """Each passage as a plain document. A document that is no edition is its own passage."""
    for document in documents:
        if document.edition:
            yield from _plain_passages(document, document.edition)
        else:
            yield document


def passage_texts(documents: Iterable[Document]) -> Iterator[str]:
    """The text of each of `passages(documents)`, for far less work."""
    for document in documents:
        if document.edition:
            yield from (passage.text for passage in document.edition.passages)
        else:
            yield document.text


def count_passages(document: Document) -> int:
    """How many `passages` gives for it."""
    return len(document.edition.passages) if document.edition else 1


def reference(document: Document, offset: int) -> str:
    """Where a reader would look: the edition's page and line, or else the line of the file."""
    own = document.edition.reference(offset) if document.edition else document.extra.get("ref")
    return str(own or f"line {document.line_at(offset)}")


def changes_of_place(document: Document) -> Sequence[int]:
    """The offsets in an edition's source at which a page, line, chapter or heading begins."""
    edition = document.edition
    assert edition
    offsets = {each.offset for each in (*edition.chapters, *edition.headings)}
    return sorted(offsets.union((each.offset for each in edition.milestones), document.line_ends))


def span_reference(passage: Document, span: Span) -> str:
    """A span from an edition keeps its own page and line."""
    return str(span.extra.get("ref") or reference(passage, span.start))


def place(passage: Document, span: Span) -> Location:
    """The reference, chapter and nearest heading of a span in a plain passage."""

    def title(key: str) -> str | None:
        value = span.extra.get(key, passage.extra.get(key))
        return None if value is None else str(value)

    return Location(span_reference(passage, span), title("chapter"), title("heading"))


def with_spans(document: Document, spans: Iterable[Span]) -> Document:
    """`document` with spans that a file gives, checked, and in an edition described anew.

    A span outside the running text is kept, in the layer `SKIPPED`. A file may have been tagged
    when its reader still took more for text, and must open whole all the same.
    """
    document = replace(document, spans=tuple(spans)).checked()
    if not document.edition:
        return document
    place_keys = _PlaceKeys(document)
    latest: dict[int, Span] = {}  # in each passage; a name may hold a note with names of its own
    inside, outside = [], []
    for span in document.spans:
        owners = document.edition.passage_between(span.start, span.end)
        if owners is None or (owners[0] is not owners[1] and owners[0].layer == owners[1].layer):
            outside.append(span.with_keys({**span.extra, "layer": SKIPPED}))
            continue
        passage = _owner(document, span, owners)
        if id(passage) in latest:
            document.refuse_overlap(latest[id(passage)], span)
        latest[id(passage)] = span
        plain = Span(*passage.within(span.start, span.end), span.label, _own_keys(span))
        inside.append(_in_source(document, passage, plain, place_keys))
    if outside:
        logger.warning(
            "%s: %d entities are not within the running text of one paragraph; "
            "they stay in jsonl, and count nowhere else",
            document.where(outside[0].start),
            len(outside),
        )
    return replace(document, spans=tuple(sorted([*inside, *outside], key=extent_of)))


def with_passages(document: Document, changed: Iterable[Document]) -> Document:
    """The way back from `passages`: `document` with just the marks that these have."""
    changed = map(without_pauses_in_entities, changed)
    if not document.edition:
        (passage_itself,) = changed
        return passage_itself
    marks: Marks = {name: [] for name in MARK_FIELDS}
    place_keys = _PlaceKeys(document)
    marks["spans"] += filter(is_skipped, document.spans)
    for passage, plain in zip(document.edition.passages, changed, strict=True):
        own = plain.marks()
        marks["spans"] += (
            _in_source(document, passage, span, place_keys) for span in own.pop("spans", ())
        )
        for name, lifted in moved(own, passage.extent).items():
            marks[name] += lifted
    in_order: Marks = {name: tuple(sorted(own, key=extent_of)) for name, own in marks.items()}
    return replace(document, **in_order)


def with_all_passages(documents: Iterable[Document], changed: Iterable[Document]) -> list[Document]:
    """The way back from `passages`, for several documents."""
    remaining = iter(changed)
    return [with_passages(each, islice(remaining, count_passages(each))) for each in documents]


def is_skipped(span: Span) -> bool:
    """Whether a span of an edition is in none of its passages."""
    return span.extra.get("layer") == SKIPPED


def span_of(mark: Marked) -> Span:
    """A name that the edition marks, in the offsets of its passage."""
    assert mark.label
    return Span(mark.start, mark.end, mark.label, mark.keys)


def _own_keys(span: Span) -> Keys:
    return {key: value for key, value in span.extra.items() if key not in _PLACE_KEYS}


class _PlaceKeys:
    """For an offset in an edition's source: `ref`, and `chapter` and `heading` if it has them."""

    def __init__(self, document: Document) -> None:
        assert document.edition
        self._document, self._edition = document, document.edition
        self._changes = changes_of_place(document)
        self._at = -1
        self._keys: Keys = {}

    def __call__(self, offset: int) -> Keys:
        """The names of one line come one after another, and share what was worked out for it."""
        at = bisect_right(self._changes, offset)
        if at != self._at:
            keys = {
                "ref": sys.intern(reference(self._document, offset)),
                "chapter": self._edition.chapter(offset),
                "heading": self._edition.heading(offset),
            }
            self._at, self._keys = at, {key: value for key, value in keys.items() if value}
        return self._keys


def _in_source(document: Document, passage: Passage, span: Span, place_keys: _PlaceKeys) -> Span:
    """A span of a passage, with the offsets of the source and the keys in `PLACE_KEYS`."""
    start, end = passage.extent(span.start, span.end)
    word = sys.intern(document.text[start:end])
    extra: Keys = {**span.extra, "word": word}
    name = passage.text[span.start : span.end]
    if name != word:
        extra["name"] = clean_name(name)
        extra["fragments"] = _fragments(passage, span)
    extra |= place_keys(start)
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


def _owner(document: Document, mark: Mark, owners: tuple[Passage, Passage] | None) -> Passage:
    if owners is None or owners[0] is not owners[1]:
        raise GujiNerError(
            f"{document.where(mark.start)}: span {mark.start}-{mark.end} must begin and end "
            "in the running text of one paragraph or note"
        )
    return owners[0]


def _plain_passages(document: Document, edition: Edition) -> Iterator[Document]:
    def owner(mark: Mark) -> Passage:
        if isinstance(mark, Pause):
            return edition.passage_before(mark.end)
        return _owner(document, mark, edition.passage_between(mark.start, mark.end))

    by_passage: dict[int, Marks] = defaultdict(lambda: defaultdict(list))
    for name, marks in document.marks().items():
        for mark in marks:
            if name != "spans" or not is_skipped(mark):
                by_passage[id(owner(mark))][name].append(mark)
    place_keys = _PlaceKeys(document)
    for passage in edition.passages:
        yield _plain(document, passage, by_passage.pop(id(passage), {}), place_keys)


def _plain(document: Document, passage: Passage, marks: Marks, place_keys: _PlaceKeys) -> Document:
    """One passage with what is marked in it, which comes with offsets into the source."""
    spans = tuple(
        Span(*passage.within(s.start, s.end), s.label, _own_keys(s) | place_keys(s.start))
        for s in marks.pop("spans", ())
    )
    extra = {**document.extra, **place_keys(passage.starts[0]), "layer": passage.layer}
    if passage.heading_level is not None:
        extra["heading_level"] = passage.heading_level
    first_line = bisect_right(document.line_ends, passage.starts[0])
    last_line = bisect_right(document.line_ends, passage.starts[-1])
    line_ends = document.line_ends[first_line:last_line]
    return Document(
        passage.text,
        spans,
        extra=extra,
        source=document.source,
        line=document.line + first_line,
        line_ends=[bisect_left(passage.starts, offset) for offset in line_ends],
        breaks=passage.breaks,
        **moved(marks, passage.within),
    ).checked()
