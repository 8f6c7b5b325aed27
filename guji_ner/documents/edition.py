"""The clean running text within an edition's source, and the way back to the source."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

MAIN, NOTE = "main", "note"
GLYPH = "〓"  # the printers' stand-in for a character that they have no type for

_OFFSET = attrgetter("offset")


def offsets() -> "array[int]":
    """An empty list of offsets that takes 4 bytes for each, where a plain list takes 40."""
    return array("I")


class Marked(NamedTuple):
    """Characters of a passage that the edition itself marks as a name, of a known type or not."""

    start: int
    end: int
    label: str | None
    keys: Mapping[str, object]
    """What the markup says of the name, as a span's keys: its score, id or dates."""
    is_ours: bool
    """We wrote it for a prediction or a decision, and write it anew. Any other is the edition's."""
    element: int
    """Where its markup begins in the source."""
    nested_label: str | None = None
    """The type of a name within another, which is no entity while the outer one stands."""


class Milestone(NamedTuple):
    """The edition's page and line, from `offset` in the source until the next milestone."""

    offset: int
    page: str | None
    line: str | None


class Division(NamedTuple):
    """The chapter or heading that holds from `offset` in the source until the next one."""

    offset: int
    title: str | None
    level: int = 1  # 1 is the outermost


class Break(NamedTuple):
    """Within a passage, the layout shows a new paragraph or heading to begin at `offset`."""

    offset: int
    heading_level: int | None


class Location(NamedTuple):
    """Where a reader would look for a name."""

    reference: str
    chapter: str | None
    heading: str | None


@dataclass(slots=True)
class Passage:
    """A paragraph, heading or note, as text without markup, and where that stands in the source."""

    layer: str
    heading_level: int | None = None  # set if this is a heading
    pieces: list[str] = field(default_factory=list)
    starts: "array[int]" = field(default_factory=offsets)
    """The offset in the source of each character."""
    spelt_ends: dict[int, int] | None = None
    """For each character that the source spells out, such as `&amp;`: the end of that spelling."""
    marked: list[Marked] = field(default_factory=list)
    breaks: Sequence[Break] = ()

    @property
    def text(self) -> str:
        self.join_pieces()
        return self.pieces[0]

    def join_pieces(self) -> None:
        if len(self.pieces) != 1:
            self.pieces = ["".join(self.pieces)]

    def extent(self, start: int, end: int) -> tuple[int, int]:
        """Where the characters `start:end` stand in the source."""
        last = end - 1
        if self.spelt_ends and last in self.spelt_ends:
            return self.starts[start], self.spelt_ends[last]
        return self.starts[start], self.starts[last] + 1

    def within(self, start: int, end: int) -> tuple[int, int]:
        """The way back from `extent`: the characters that begin in `start:end` of the source."""
        return bisect_left(self.starts, start), bisect_left(self.starts, end)

    def taken(self) -> set[int]:
        """The characters in the names that a person has marked, which no other entity may have."""
        kept = (mark for mark in self.marked if not mark.is_ours)
        return {at for mark in kept for at in range(mark.start, mark.end)}


@dataclass
class Edition:
    """A reader builds it from the start of the source to its end, keeping `page` and `line` true.

    `kind` names the format whose reader that is.
    """

    kind: str
    passages: list[Passage] = field(default_factory=list)  # in the order in which they begin
    milestones: list[Milestone] = field(default_factory=list)
    chapters: list[Division] = field(default_factory=list)
    headings: list[Division] = field(default_factory=list)
    page: str | None = None
    line: str | None = None
    # Notes interrupt paragraphs, so the source is a row of turns, each of one passage.
    _turn_starts: "array[int]" = field(default_factory=offsets)
    _turn_passages: list[Passage] = field(default_factory=list)

    def add(self, passage: Passage, text: str, start: int) -> None:
        """Add `text`, which stands just so at `start` in the source."""
        if not passage.starts:
            if self.passages:
                self.passages[-1].join_pieces()  # many small strings take far more memory than one
            self.passages.append(passage)
        if not self._turn_passages or self._turn_passages[-1] is not passage:
            self._turn_starts.append(start)
            self._turn_passages.append(passage)
        last = self.milestones[-1] if self.milestones else Milestone(0, None, None)
        if self.line != last.line or self.page != last.page:
            self.milestones.append(Milestone(start, self.page, self.line))
        passage.pieces.append(text)
        passage.starts.extend(range(start, start + len(text)))

    def add_spelt(self, passage: Passage, character: str, start: int, end: int) -> None:
        """Add a character, with any variation selector, that the source spells as `start:end`."""
        self.add(passage, character, start)
        if passage.spelt_ends is None:
            passage.spelt_ends = {}
        passage.spelt_ends[len(passage.starts) - 1] = end

    def passage_between(self, start: int, end: int) -> tuple[Passage, Passage] | None:
        """The passages of the first and the last character in `start:end`, if there is any."""
        first = max(bisect_right(self._turn_starts, start) - 1, 0)
        last = bisect_right(self._turn_starts, end - 1) - 1
        if first <= last and not self._turn_reaches(first, start, end):
            first += 1
        if first > last:
            return None
        return self._turn_passages[first], self._turn_passages[last]

    def passage_before(self, offset: int) -> Passage:
        """That of the last character which begins before `offset`."""
        return self._turn_passages[max(bisect_left(self._turn_starts, offset) - 1, 0)]

    def _turn_reaches(self, turn: int, start: int, end: int) -> bool:
        """Whether a character of this turn lies in `start:end`."""
        if turn + 1 < len(self._turn_starts):
            end = min(end, self._turn_starts[turn + 1])
        starts = self._turn_passages[turn].starts
        return bisect_right(starts, start - 1) < bisect_right(starts, end - 1)

    def reference(self, offset: int) -> str | None:
        """The edition's own page and line, if it gives any before `offset`."""
        at = bisect_right(self.milestones, offset, key=_OFFSET)
        if not at:
            return None
        _, page, line = self.milestones[at - 1]
        if page and line:
            return f"page {page}, line {line}"
        if page:
            return f"page {page}"
        return f"line {line}" if line else None

    def chapter(self, offset: int) -> str | None:
        return _title_at(self.chapters, offset)

    def heading(self, offset: int) -> str | None:
        return _title_at(self.headings, offset)


def _title_at(divisions: Sequence[Division], offset: int) -> str | None:
    at = bisect_right(divisions, offset, key=_OFFSET)
    return divisions[at - 1].title if at else None
