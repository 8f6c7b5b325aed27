"""A file's text as one row of characters, the same in whatever format the file is saved.

It is the passages one after another, in the order in which they begin, without whitespace or
variation selectors. Corrections count their offsets in it, since those of a source move with every
tag that is written into it.
"""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

from ..characters import each_position, visible
from .document import Document
from .marks import Extent, Mark, Move
from .passages import passage_texts, passages


def fingerprint(documents: Iterable[Document]) -> str:
    """It tells their running text from any other, even one that differs by a character."""
    return _digest(map(visible, passage_texts(documents)))


def _digest(parts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.encode("utf-8", "surrogatepass"))
    return digest.hexdigest()[:32]


class RunningText:
    def __init__(self, documents: Iterable[Document]) -> None:
        self.passages = list(passages(documents))
        parts = [visible(passage.text) for passage in self.passages]
        self.text = "".join(parts)
        self.starts = [0, *accumulate(map(len, parts))]
        """Where each passage begins, and lastly where the text ends."""
        self._positions: dict[int, list[tuple[int, int]]] = {}

    @cached_property
    def fingerprint(self) -> str:
        return _digest([self.text])

    def extent(self, number: int, start: int, end: int) -> Extent:
        """Where `start:end` of the passage with this number stands in the running text."""
        if not self._skips_nothing(number):
            own = self._positions_in(number)
            start, end = (bisect_right(own, (offset, 0)) for offset in (start, end))
        return self.starts[number] + start, self.starts[number] + end

    def from_passage(self, number: int) -> Move:
        return partial(self.extent, number)

    def to_passage(self, number: int) -> Move:
        """The way back, for a stretch that has some of this passage. The rest is cut off."""
        begins, ends = self.starts[number : number + 2]

        def move(start: int, end: int) -> Extent:
            first, last = max(start, begins) - begins, min(end, ends) - begins
            if self._skips_nothing(number):
                return first, last
            own = self._positions_in(number)
            return own[first][0], own[last - 1][1]

        return move

    def numbers(self, start: int, end: int) -> Iterator[int]:
        """Those of the passages that have some of `start:end`."""
        for number in range(bisect_right(self.starts, start) - 1, len(self.passages)):
            begins, ends = self.starts[number : number + 2]
            if begins >= end:
                return
            if begins < ends:
                yield number

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """The number of each passage that has some of `start:end`, and its part."""
        return ((n, *self.to_passage(n)(start, end)) for n in self.numbers(start, end))

    def marks(self, field: str) -> list[Any]:
        """The marks in one of `MARK_FIELDS` of all the passages, in the running text."""
        return [
            mark.moved(self.from_passage(number))
            for number, passage in enumerate(self.passages)
            for mark in getattr(passage, field)
        ]

    def by_passage(self, marks: Iterable[Mark]) -> defaultdict[int, list[Any]]:
        """The way back from `marks`. One that reaches into several passages is cut in pieces."""
        found = defaultdict(list)
        for mark in sorted(marks, key=lambda mark: mark.start):
            for number in self.numbers(mark.start, mark.end):
                found[number].append(mark.moved(self.to_passage(number)))
        return found

    def _skips_nothing(self, number: int) -> bool:
        return len(self.passages[number].text) == self.starts[number + 1] - self.starts[number]

    def _positions_in(self, number: int) -> list[tuple[int, int]]:
        if number not in self._positions:  # only the latest is kept, or a book's would fill memory
            self._positions = {number: list(each_position(self.passages[number].text))}
        return self._positions[number]
