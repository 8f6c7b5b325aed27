"""A file's text as one row of characters, the same in whatever format the file is saved.

It is the passages one after another, in the order in which they begin, without whitespace or
variation selectors. Corrections count their offsets in it, since those of a source move with every
tag that is written into it.
"""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from ..characters import each_position, visible
from .document import Document
from .passages import passages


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
        """It tells this text from any other, even one that differs by a character."""
        return hashlib.sha256(self.text.encode("utf-8", "surrogatepass")).hexdigest()[:32]

    def extent(self, number: int, start: int, end: int) -> tuple[int, int]:
        """Where `start:end` of the passage with this number stands in the running text."""
        own = self._positions_in(number)
        first, last = (bisect_right(own, (offset, 0)) for offset in (start, end))
        return self.starts[number] + first, self.starts[number] + last

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """The way back: the number of each passage that has some of `start:end`, and its part."""
        for number in range(bisect_right(self.starts, start) - 1, len(self.passages)):
            begins, ends = self.starts[number : number + 2]
            if begins >= end:
                return
            if begins < ends:
                own = self._positions_in(number)
                first, last = max(start, begins) - begins, min(end, ends) - begins
                yield number, own[first][0], own[last - 1][1]

    def _positions_in(self, number: int) -> list[tuple[int, int]]:
        if number not in self._positions:  # only the latest is kept, or a book's would fill memory
            self._positions = {number: list(each_position(self.passages[number].text))}
        return self._positions[number]
