"""Where a scope's narrative stands at each place in its text."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...documents.days import Years
from ...documents.derivation import Ending
from ..calendar.states import State
from ..scope import Occurrence


class Stage(NamedTuple):
    """Where the narrative stands from an offset of the scope's text onwards."""

    offset: int
    years: Years | None
    """The first and last year in which it may be, or None if no date shows."""
    state: State | None = None
    """The one by whose reign it counts."""


class Timeline:
    """Dates in quotations, notes and other asides leave it where it is."""

    def __init__(
        self, stages: Iterable[Stage] = (), guess: Callable[[int], Years | None] = lambda _: None
    ) -> None:
        self._stages = [Stage(-1, None), *stages]
        self._offsets = [stage.offset for stage in self._stages]
        self._guess = guess
        self.asides: set[Occurrence] = set()
        """The dates that look back, or are only quoted or spoken of."""
        self.book_states: tuple[State, ...] = ()
        """Those that the book's title is about, as 隋書 is about the Sui."""
        self.ending: Ending | None = None

    def years_at(self, offset: int) -> Years | None:
        """One year twice where the text is dated, and more after a vague date. Before a section's
        first date they are that date's, and in a section without any those of its rulers."""
        return self._stage_at(offset).years or self._guess(offset)

    def year_at(self, offset: int) -> int | None:
        """The middle of `years_at`. It is good for telling rulers apart, and is no finding."""
        years = self.years_at(offset)
        return sum(years) // 2 if years else None

    def state_at(self, offset: int) -> State | None:
        return self._stage_at(offset).state

    def _stage_at(self, offset: int) -> Stage:
        return self._stages[bisect_right(self._offsets, offset) - 1]
