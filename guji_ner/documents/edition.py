"""The clean running text within an edition's source, and the way back to the source."""

from array import array
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

MAIN, NOTE = "main", "note"
GLYPH = "〓"  # the printers' stand-in for a character that they have no type for


class Marked(NamedTuple):
    """Characters of a passage that the edition itself marks as a name, of a known type or not."""

    start: int
    end: int
    label: str | None
    score: float | None = None


class Milestone(NamedTuple):
    offset: int
    page: str | None
    line: str | None


@dataclass
class Passage:
    """Running text of one layer. Each character has its own start and end in the source."""

    layer: str
    pieces: list[str] = field(default_factory=list)
    starts: "array[int]" = field(default_factory=lambda: array("q"))
    ends: "array[int]" = field(default_factory=lambda: array("q"))
    marked: list[Marked] = field(default_factory=list)

    @property
    def text(self) -> str:
        if len(self.pieces) != 1:
            self.pieces = ["".join(self.pieces)]
        return self.pieces[0]

    def extent(self, start: int, end: int) -> tuple[int, int]:
        """Where the characters `start:end` stand in the source."""
        return self.starts[start], self.ends[end - 1]

    def taken(self) -> set[int]:
        """The characters in the edition's own names, which no other entity may have."""
        return {at for mark in self.marked for at in range(mark.start, mark.end)}


@dataclass
class Edition:
    """Built by a reader, from the start of the source to its end."""

    kind: str
    passages: list[Passage] = field(default_factory=list)  # in the order in which they begin
    milestones: list[Milestone] = field(default_factory=list)
    page: str | None = None
    line: str | None = None

    def add(self, passage: Passage, text: str, start: int, end: int | None = None) -> None:
        """`text` stands as it is at `start`, or is one character that is spelt as `start:end`."""
        if not passage.starts:
            self.passages.append(passage)
        place = self.page, self.line
        if place != (self.milestones[-1][1:] if self.milestones else (None, None)):
            self.milestones.append(Milestone(start, *place))
        passage.pieces.append(text)
        passage.starts.extend(range(start, start + len(text)))
        passage.ends.extend([end] if end else range(start + 1, start + len(text) + 1))

    def reference(self, offset: int) -> str | None:
        """The edition's own page and line, if it gives any before `offset`."""
        at = bisect_right(self.milestones, offset, key=lambda milestone: milestone.offset)
        if not at:
            return None
        _, page, line = self.milestones[at - 1]
        return ", ".join(f"{word} {n}" for word, n in (("page", page), ("line", line)) if n) or None
