"""Which reign a date means, when several dynasties used its name."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...documents.days import Years, years_between
from ...documents.kinds import DATE, PERSON
from ...documents.variants import folded
from ..calendar.tables import Reign, calendar, gap, year_in_cycle
from ..scope import Occurrence, Scope, pattern
from .date_phrases import Phrase

_CLUES_EACH_WAY = 8
_NAME_WEIGHT = 0.5  # of a dynasty or ruler that is mentioned, beside a date
_FADING_YEARS = 30  # a clue this far from a reign counts 1/e as much as one within it
_REGIONAL_DISCOUNT = 0.3  # texts date by a regional state less often than by its main neighbour
_CLEAR_LEAD = 2.0  # how many times the runner-up's support the winner needs
_LEAST_SUPPORT = 0.01
_LEAST_SUPPORT_FOR_RULER = 0.2  # most dynasties have a 高祖, but few count years by him
_LONGEST_TITLE = 40
_AROUND_DYNASTY = pattern("^[大皇偽有](?=.)|(?<=.)[朝代世氏室國初末季時之]$")


class Choice(NamedTuple):
    reign: Reign | None
    basis: str = ""
    candidates: tuple[Reign, ...] = ()
    """Those that remain possible, if that is not just the one."""


class _Clue(NamedTuple):
    """Something in the text that belongs to one of a few periods."""

    offset: int
    periods: frozenset[Years]


class ReignChooser:
    def __init__(
        self, scope: Scope, dates: Iterable[tuple[Occurrence, Phrase]], years: Years | None
    ) -> None:
        self._years = years
        clues = list(_given_dates(scope))
        for occurrence, phrase in dates:
            if phrase.reign and not occurrence.decided("from"):
                reigns, _ = self._possible(phrase)
                periods = (reign.period for reign in reigns if not reign.named_for_ruler)
                clues.append(_Clue(occurrence.start, frozenset(periods)))
        # Kept apart, so that a crowd of states and rulers cannot hide the nearest dates.
        self._clues = _in_order(clues), _in_order(_dynasties_and_rulers(scope))

    def choose(self, phrase: Phrase, offset: int) -> Choice:
        """By the date's own words, or else by its neighbours, or else for the main dynasty."""
        reigns, basis = self._possible(phrase)
        if len(reigns) == 1 and (basis or not reigns[0].named_for_ruler):
            return Choice(reigns[0], basis)

        support = self._support(reigns, offset)
        best = max(reigns, key=support.__getitem__)
        runner_up = max((support[reign] for reign in reigns if reign is not best), default=0.0)
        least = _LEAST_SUPPORT_FOR_RULER if best.named_for_ruler else _LEAST_SUPPORT
        if support[best] >= max(least, _CLEAR_LEAD * runner_up):
            return Choice(best, f"{best}, by the dates and dynasties nearby")

        as_spelt = [reign for reign in reigns if folded(reign.name) == phrase.reign]
        main = [reign for reign in as_spelt if reign.main and not reign.named_for_ruler]
        if len(main) == 1 and (main[0] is best or support[best] < least):
            return Choice(main[0], f"{main[0]}, the only main dynasty to use it", tuple(reigns))
        return Choice(None, "nothing shows which dynasty is meant", tuple(reigns))

    def choose_unnamed(self, phrase: Phrase) -> Choice | None:
        """For a year with no reign before it, as when a chapter opens with 四年. Only the years
        given can tell: it is of the main reign in which it would be among them."""
        if self._years is None or not phrase.year or phrase.owner:
            return None
        first, last = self._years
        every_reign = (reign for namesakes in calendar().reigns.values() for reign in namesakes)
        fitting = {
            reign.first_year: reign  # 神雀 and 神爵 are one reign
            for reign in every_reign
            if reign.main
            and first <= reign.first_year + phrase.year - 1 <= min(last, reign.last_year)
        }
        reigns = tuple(fitting[year] for year in sorted(fitting))
        if len(reigns) == 1:
            return Choice(reigns[0], f"{reigns[0]}, by the years given")
        return Choice(None, "several reigns are within the years given", reigns) if reigns else None

    def _possible(self, phrase: Phrase) -> tuple[list[Reign], str]:
        """The reigns that the phrase allows, and the last test that told in their favour.

        A test that no reign passes is void: texts have slips, and mention other times.
        """
        tests: dict[str, Callable[[Reign], bool]] = {
            "the name before it": lambda reign: _is_owned(reign, phrase.owner),
            "the cyclical year": lambda reign: _fits_cycle(reign, phrase),
            "the length of the reign": lambda reign: _is_long_enough(reign, phrase),
            "the years given": self._is_within_years,
        }
        reigns, basis = calendar().reigns[phrase.reign or ""], ""
        for name, test in tests.items():
            passed = list(filter(test, reigns))
            # That a Han ruler reigned long enough is no sign that he is the 文帝 meant.
            vouches = name != "the length of the reign"
            if passed and (vouches if passed[0].named_for_ruler else len(passed) < len(reigns)):
                reigns, basis = passed, f"{passed[0]}, by {name}"
        return reigns, basis

    def _is_within_years(self, reign: Reign) -> bool:
        return self._years is not None and gap(reign.period, [self._years]) == 0

    def _support(self, reigns: list[Reign], offset: int) -> dict[Reign, float]:
        """From 0 to 1: how near in time each reign is to the clues that are near in the text."""
        dates, names = (_nearest(clues, reigns, offset) for clues in self._clues)
        weighted = [
            (clue, weight / (rank * len(clue.periods)))
            for clues, weight in ((dates, 1.0), (names, _NAME_WEIGHT))
            for rank, clue in enumerate(clues, 1)
        ]
        total = sum(weight for _, weight in weighted) or 1

        def support(reign: Reign) -> float:
            gaps = ((gap(reign.period, clue.periods), weight) for clue, weight in weighted)
            nearness = sum(weight * math.exp(-years / _FADING_YEARS) for years, weight in gaps)
            return nearness / total * (1 if reign.main else _REGIONAL_DISCOUNT)

        return {reign: support(reign) for reign in reigns}


def _in_order(clues: Iterable[_Clue]) -> list[_Clue]:
    return sorted((clue for clue in clues if clue.periods), key=lambda clue: clue.offset)


def _nearest(clues: list[_Clue], reigns: list[Reign], offset: int) -> list[_Clue]:
    middle = bisect_left(clues, offset, key=lambda clue: clue.offset)
    clues = clues[max(middle - _CLUES_EACH_WAY, 0) : middle + _CLUES_EACH_WAY]
    if len(reigns) > 1:  # a clue that suits them all, like the date itself, says nothing
        clues = [clue for clue in clues if any(gap(reign.period, clue.periods) for reign in reigns)]
    return sorted(clues, key=lambda clue: abs(clue.offset - offset))


def year_of(reign: Reign, phrase: Phrase) -> int | None:
    """The year that the phrase numbers, or else names by the cycle."""
    if phrase.year:
        return reign.first_year + phrase.year - 1
    if phrase.year_cycle is None:
        return None
    year = reign.first_year + (phrase.year_cycle - year_in_cycle(reign.first_year)) % 60
    # The year of accession, just before the first, is often given to the new reign.
    return year - 60 if year == reign.first_year + 59 > reign.last_year else year


def _is_owned(reign: Reign, owner: str) -> bool:
    """Whether `owner` ends with the dynasty or ruler, or opens with the dynasty, as 齊武帝 does."""
    owner = _AROUND_DYNASTY.sub("", owner)
    return any(owner.endswith(name) or owner.startswith(name) for name in reign.owners)


def _fits_cycle(reign: Reign, phrase: Phrase) -> bool:
    year = year_of(reign, phrase)
    return bool(phrase.year) and year is not None and year_in_cycle(year) == phrase.year_cycle


def _is_long_enough(reign: Reign, phrase: Phrase) -> bool:
    year = year_of(reign, phrase)
    return year is None or year <= reign.last_year


def _given_dates(scope: Scope) -> Iterator[_Clue]:
    for date in scope.of_kind(DATE):
        years = years_between(date.decided("from"), date.decided("to"))
        if years:
            yield _Clue(date.start, frozenset({years}))


def _dynasties_and_rulers(scope: Scope) -> Iterator[_Clue]:
    periods, dynasties = calendar().periods, calendar().dynasty_names
    # A title such as 唐京師大莊嚴寺慧齡傳 opens with its dynasty, tagged or not.
    for start in scope.section_starts:
        title, line_break, _ = scope.text[start : start + _LONGEST_TITLE].partition("\n")
        if line_break and title[:1] in dynasties:
            yield _Clue(start, frozenset(periods[title[0]]))

    for occurrence in scope.occurrences:
        name = _AROUND_DYNASTY.sub("", occurrence.name)
        if name in periods and (len(name) > 1 or occurrence.kind != PERSON):
            yield _Clue(occurrence.start, frozenset(periods[name]))
        elif name[:1] in dynasties and name[1:] in periods:  # 梁武帝
            rulers = (ruler for ruler in periods[name[1:]] if gap(ruler, periods[name[0]]) == 0)
            yield _Clue(occurrence.start, frozenset(rulers))
