"""Where the elements of a TEI file stand, and so where a name's tags may."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .parser import CDATA, Attributes, OffsetParser, end_of_tag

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
_ALWAYS_EMPTY = frozenset(("lb", "pb", "cb", "anchor", "milestone", "ptr", "link", "caesura"))


class Edit(NamedTuple):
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


class Outline(OffsetParser):
    """Where the elements stand, leaving out those that begin at `removed`."""

    def __init__(self, text: str, name: str, removed: set[int]) -> None:
        super().__init__(text, name)
        self.elements: list[_Element] = []
        self.removals: list[Edit] = []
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
            self.removals += (Edit(*tag, False, "") for tag in (start_tag, end_tag))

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
