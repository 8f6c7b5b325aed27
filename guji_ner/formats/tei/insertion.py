"""Writing entities into a TEI file, which otherwise stays as it is, character for character."""

import logging
import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...documents.decisions import Decisions, has_decisions
from ...documents.document import Document, Span
from ...documents.edition import Marked, Passage
from ...documents.keys import DECISIVE_KEYS
from ...documents.passages import passages
from .names import identifying_attributes, keys_of, tags_of, written
from .parser import CDATA, Attributes, OffsetParser, end_of_tag
from .verdicts import find_instruction, instruction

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
# These say nothing of the name itself, so an element that is corrected hands them on.
_HANDED_ON = re.compile(r"""\s(?:xml:id|xml:lang|n|rend|rendition|facs|ana)\s*=\s*(["']).*?\1""")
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
    """Where the elements stand, leaving out those that begin at `removed`."""

    def __init__(self, text: str, name: str, removed: set[int]) -> None:
        super().__init__(text, name)
        self.elements: list[_Element] = []
        self.removals: list[_Edit] = []
        self._removed = removed
        self._open: list[_Element] = []
        self._parent: _Element | None = None

    def start_element(self, name: str, attributes: Attributes, start: int) -> None:
        element = _Element(name, start, self._parent)
        self._open.append(element)
        if start not in self._removed and (name not in _ALWAYS_EMPTY or not self._parent):
            self.elements.append(element)
            self._parent = element

    def end_element(self, name: str, end: int) -> None:
        element = self._open.pop()
        element.end = end
        self._parent = element.parent
        if element.start in self._removed:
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
    """The source with the document's entities. Earlier predictions and corrected names go."""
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
        self._overruled = set(self._overruled_elements()) if has_decisions(document) else set()
        self._outline = _Outline(document.text, document.source, predictions | self._overruled)
        self._outline.parse()
        root = self._outline.elements[0].start if self._outline.elements else 0
        prefix = re.compile(r"<([\w.-]+:)?").match(document.text, root)
        self._prefix = (prefix and prefix[1]) or ""
        self._unchanged = 0

    def edits(self) -> Iterator[_Edit]:
        yield from self._outline.removals
        for passage, plain in zip(self._passages, passages([self._document]), strict=True):
            yield from self._edits_in(passage, plain)
        yield from self._verdicts()
        if self._unchanged:
            logger.warning(
                "%s: %d of its own name elements stay unchanged, though the entities differ",
                self._document.source,
                self._unchanged,
            )

    def _overruled_elements(self) -> Iterator[int]:
        """Where the file's own names begin that a person has deleted or changed."""
        for passage, plain in zip(self._passages, passages([self._document]), strict=True):
            decisions = Decisions(plain.spans, plain.verdicts)
            spans = {(span.start, span.end, span.label): span for span in plain.spans}
            for mark in passage.marked:
                if not mark.label or mark.predicted or not self._is_one_element(passage, mark):
                    continue
                same = spans.get((mark.start, mark.end, mark.label))
                is_gone = same is None and decisions.contradict(mark.start, mark.end)
                if is_gone or (same and same.is_decided and _is_contradicted(mark, same)):
                    yield mark.element

    def _is_one_element(self, passage: Passage, mark: Marked) -> bool:
        """Whether a name is not made of parts that `next` or `prev` joins."""
        start, end = passage.extent(mark.start, mark.end)
        return not re.search(
            r"\s(next|prev)\s*=", self._document.text[min(mark.element, start) : end]
        )

    def _verdicts(self) -> Iterator[_Edit]:
        text = self._document.text
        old, new = find_instruction(text), instruction([self._document])
        if old:
            yield _Edit(old.start(), old.end(), False, new)
        elif new:
            yield _Edit(len(text), len(text), False, new)

    def _edits_in(self, passage: Passage, plain: Document) -> Iterator[_Edit]:
        overruled = [mark for mark in passage.marked if mark.element in self._overruled]
        standing = (mark for mark in passage.marked if mark.element not in self._overruled)
        marks = {(m.start, m.end, m.label): m for m in standing if m.label}
        taken = passage.taken()
        # A person may mark an entity in or around a name that is none, such as a surname.
        taken_for_people = {
            at for m in marks.values() if not m.predicted for at in range(m.start, m.end)
        }
        for span in plain.spans:
            mark = marks.pop((span.start, span.end, span.label), None)
            if mark and not mark.predicted:
                yield from self._additions(mark, span)
                continue
            replaced = [m for m in overruled if m.start < span.end and span.start < m.end]
            in_the_way = taken_for_people if span.is_decided or replaced else taken
            is_free = bool(mark) or in_the_way.isdisjoint(range(span.start, span.end))
            extent = self._extent(passage, span) if is_free else None
            if extent:
                start, end = extent
                # An entity with no score was added by a person, and must survive the next model.
                predicted = bool(mark) or span.score is not None
                further = ""
                if replaced and span.is_decided:
                    overruled.remove(replaced[0])  # an xml:id must stay unique
                    further = self._handed_on(replaced[0])
                start_tag, end_tag = tags_of(span, predicted, self._prefix, further)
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

    def _start_tag(self, mark: Marked) -> str:
        text = self._document.text
        return text[mark.element : end_of_tag(text, mark.element)]

    def _handed_on(self, mark: Marked) -> str:
        return "".join(found[0] for found in _HANDED_ON.finditer(self._start_tag(mark)))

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
        self._unchanged += _has_other_values(mark, span)
        tag = self._start_tag(mark)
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


def _has_other_values(mark: Marked, span: Span) -> bool:
    given = keys_of(identifying_attributes(span))
    return any(mark.keys.get(key, given[key]) != given[key] for key in given)


def _is_contradicted(mark: Marked, span: Span) -> bool:
    """Whether a person has changed or cleared an id or a date that the element has."""
    is_cleared = any(key in mark.keys and key not in span.extra for key in DECISIVE_KEYS)
    return is_cleared or _has_other_values(mark, span)
