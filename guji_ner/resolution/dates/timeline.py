"""The year that a scope's narrative has reached at each place in its text."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ...documents.days import Years


class Stage(NamedTuple):
    """Where the narrative stands from an offset of the scope's text onwards."""

    offset: int
    years: Years | None
    """The first and last year in which it may be, or None if nothing shows."""


class Timeline:
    """Dates in quotations, notes and other asides leave it where it is."""

    def __init__(self, stages: Iterable[Stage] = ()) -> None:
        self._stages = [Stage(-1, None), *stages]

    def years_at(self, offset: int) -> Years | None:
        """One year twice where the text is dated, and a wider guess before a section's first
        date or after a vague one."""
        return self._stages[bisect_right(self._stages, offset, key=lambda s: s.offset) - 1].years

    def year_at(self, offset: int) -> int | None:
        """The middle of `years_at`. It is good for telling rulers apart, and is no finding."""
        years = self.years_at(offset)
        return sum(years) // 2 if years else None
