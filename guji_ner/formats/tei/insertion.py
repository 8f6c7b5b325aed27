"""Writing entities into a TEI file, which otherwise stays as it is, character for character."""

import logging
import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...documents.document import Document, Span
from ...documents.edition import Marked, Passage
from ...documents.passages import passages
from .names import identifying_attributes, keys_of, tags_of, written
from .parser import CDATA, Attributes, OffsetParser, end_of_tag

logger = logging.getLogger(__name__)

# By TEI's content models, a name cannot be a child of these. The last lines are CBETA's own.
_HOLDS_NO_NAME = frozenset(
    f"""{CDATA} w m c pc g am ex idno ident code formula tag val line zone geo locus dim height
    width depth postBox postCode series msName measureGrp
    app rdgGrp choice subst ruby cit address dimensions location noteGrp lg list table row sp
    figure div body front back text listBibl listPerson listPlace person place biblStruct
    tt yin zi sg fan juan""".split()
)
# Nor can these be children of a name. Paragraphs and their like end a passage anyway.
_NOT_WITHIN_A_NAME = frozenset(
    """bibl biblFull biblStruct cit quote said stage desc floatingText caption camera sound tech
    view move castList listApp listBibl listEvent listNym listOrg listPerson listPlace listWit
    msDesc eg p ab l lg label list table head""".split()
)
_PIECE = 100_000  # characters of the source that are copied at once
_ALWAYS_EMPTY = frozenset(("lb", "pb", "cb", "anchor", "milestone", "ptr", "link", "caesura"))


class _Edit(NamedTuple):
    """`start:end` of the source is replaced. At one place, end tags come before start tags."""

    start: int
    end: int
    is_start_tag: bool
    text: str


@dataclass(slots=True)
class _Element:
    name: str
    start: int
    parent: "_Element | None"
    end: int = 0


class _Outline(OffsetParser):
    """Where the elements stand, leaving out the earlier predictions, which are to be removed."""

    def __init__(self, text: str, name: str, predictions: set[int]) -> None:
        super().__init__(text, name)
        self.elements: list[_Element] = []
        self.removals: list[_Edit] = []
        self._predictions = predictions
        self._open: list[_Element] = []
        self._parent: _Element | None = None

    def start_element(self, name: str, attributes: Attributes, start: int) -> None:
        element = _Element(name, start, self._parent)
        self._open.append(element)
        if start not in self._predictions and (name not in _ALWAYS_EMPTY or not self._parent):
            self.elements.append(element)
            self._parent = element

    def end_element(self, name: str, end: int) -> None:
        element = self._open.pop()
        element.end = end
        self._parent = element.parent
        if element.start in self._predictions:
            start_tag = element.start, end_of_tag(self.text, element.start)
            end_tag = self.text.rindex("</", 0, end), end
            self.removals += (_Edit(*tag, False, "") for tag in (start_tag, end_tag))

    def valid_extent(self, start: int, end: int) -> tuple[int, int] | None:
        """The smallest stretch around `start:end` that a name's tags may enclose."""
        for offset in start, end - 1:
            for element in self._around(offset):
                if element.start > start or element.end < end:  # it would cross the name
                    start, end = min(start, element.start), max(end, element.end)
        parent = next((e for e in self._around(start) if e.start < start and end < e.end), None)
        while parent and parent.name in _HOLDS_NO_NAME:
            start, end, parent = parent.start, parent.end, parent.parent
        first = bisect_left(self.elements, start, key=lambda element: element.start)
        last = bisect_left(self.elements, end, key=lambda element: element.start)
        children = (element for element in self.elements[first:last] if element.parent is parent)
        if not parent or any(child.name in _NOT_WITHIN_A_NAME for child in children):
            return None
        return start, end

    def _around(self, offset: int) -> Iterator[_Element]:
        """The elements that enclose an offset, from the innermost."""
        at = bisect_right(self.elements, offset, key=lambda element: element.start)
        element = self.elements[at - 1] if at else None
        while element:
            if element.end > offset:
                yield element
            element = element.parent


def with_markup(document: Document) -> Iterator[str]:
    """The source with the document's entities. Earlier predictions give way to them."""
    text = document.text
    done = 0
    for edit in [*sorted(_Editor(document).edits()), _Edit(len(text), len(text), False, "")]:
        for start in range(done, edit.start, _PIECE):
            yield text[start : min(start + _PIECE, edit.start)]
        yield edit.text
        done = edit.end


class _Editor:
    def __init__(self, document: Document) -> None:
        assert document.edition
        self._document = document
        self._passages = document.edition.passages
        predictions = {m.element for p in self._passages for m in p.marked if m.predicted}
        self._outline = _Outline(document.text, document.source, predictions)
        self._outline.parse()
        root = self._outline.elements[0].start if self._outline.elements else 0
        prefix = re.compile(r"<([\w.-]+:)?").match(document.text, root)
        self._prefix = (prefix and prefix[1]) or ""
        self._unchanged = 0

    def edits(self) -> Iterator[_Edit]:
        yield from self._outline.removals
        for passage, plain in zip(self._passages, passages([self._document]), strict=True):
            yield from self._edits_in(passage, plain)
        if self._unchanged:
            logger.warning(
                "%s: %d of its own name elements stay unchanged, though the entities differ",
                self._document.source,
                self._unchanged,
            )

    def _edits_in(self, passage: Passage, plain: Document) -> Iterator[_Edit]:
        marks = {(m.start, m.end, m.label): m for m in passage.marked if m.label}
        taken = passage.taken()
        for span in plain.spans:
            mark = marks.pop((span.start, span.end, span.label), None)
            if mark and not mark.predicted:
                yield from self._additions(mark, span)
                continue
            is_free = bool(mark) or taken.isdisjoint(range(span.start, span.end))
            extent = self._extent(passage, span) if is_free else None
            if extent:
                start, end = extent
                # An entity with no score was added by a person, and must survive the next model.
                predicted = bool(mark) or span.score is not None
                start_tag, end_tag = tags_of(span, predicted, self._prefix)
                yield _Edit(start, start, True, start_tag)
                yield _Edit(end, end, False, sys.intern(end_tag))
            else:
                logger.warning(
                    "%s: %s would cross the file's markup, or stand where TEI allows no name, "
                    "and is left out",
                    plain.where(span.start),
                    plain.text[span.start : span.end],
                )
        self._unchanged += sum(not mark.predicted for mark in marks.values())

    def _extent(self, passage: Passage, span: Span) -> tuple[int, int] | None:
        """Where a span's tags can stand without taking in more text than its own."""
        extent = self._outline.valid_extent(*passage.extent(span.start, span.end))
        if extent is None:
            return None
        assert self._document.edition
        owners = self._document.edition.passage_between(*extent)
        other_text = [p for p in owners or () if p is not passage and p.layer == passage.layer]
        within = bisect_left(passage.starts, extent[0]), bisect_left(passage.starts, extent[1])
        return extent if within == (span.start, span.end) and not other_text else None

    def _additions(self, mark: Marked, span: Span) -> Iterator[_Edit]:
        """The ids and dates that a person's element lacks. What it has is never replaced."""
        attributes = identifying_attributes(span)
        given = keys_of(attributes)
        self._unchanged += any(mark.keys.get(key, given[key]) != given[key] for key in given)
        text = self._document.text
        tag = text[mark.element : end_of_tag(text, mark.element)]
        is_dated = any(key in ("from", "to") or key.endswith("-custom") for key in mark.keys)
        can_be_dated = re.match(r"<([\w.-]+:)?(date|name)\b", tag)
        has_id = "id" in mark.keys

        def is_lacking(name: str) -> bool:
            if re.search(rf"\s{name}\s*=", tag):
                return False
            return not has_id if name in ("key", "ref") else bool(can_be_dated) and not is_dated

        lacking = {name: value for name, value in attributes.items() if is_lacking(name)}
        if lacking:
            before_bracket = mark.element + len(tag) - 1
            yield _Edit(before_bracket, before_bracket, False, written(lacking))
