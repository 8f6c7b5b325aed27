"""Which times and states a stretch of text is about, by the names in it and the book's title."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from ...documents.days import Years, gap, years_between
from ...documents.kinds import DATE, PERSON
from ..calendar.reigns import Reign
from ..calendar.rulers import rulers_called
from ..calendar.states import FOREIGN, MAIN, State, states, states_called
from ..scope import Scope, pattern

UNSUPPORTED = 5.0
"""The cost of a time that nothing points to. Several names bring it down to about nothing."""

_BLOCK = 1000  # characters. A clue counts in its own block, and for half in those beside it.
_DATE_WEIGHT, _RULER_WEIGHT, _STATE_WEIGHT, _BOOK_WEIGHT = 1.0, 0.6, 0.5, 1.5
_ELSEWHERE = 0.05  # of a clue's weight, in the rest of the scope
_FADING_YEARS = 15  # a clue this far from a reign counts 1/e as much as one within it
_LEAST_SUPPORT = 0.08
_OUTSIDE_THE_YEARS = 6.0
_WRITTEN_WITHIN = 250  # years after a dynasty's end, by which its history was written
_TITLE_LINES = 400  # characters at the head of a scope, in which a book may give its title
_AROUND_STATE = pattern("^[大皇偽僞有聖巨](?=.)|(?<=.)[朝代世氏室國初末季時之]$")
_BOOK = pattern(
    """(?m) ^ (?:欽定)? [舊新]? (?P<state> .{1,3}? )
    (?: [書史志紀] | 史稿 | (?:王朝)?實錄 | 會要 | 書紀 ) (?: [卷　 ] | $ )"""
)
_STATES_OF_BOOK = {"三国": "魏 蜀 吴", "南": "宋 齐 梁 陈", "北": "魏 齐 周 隋"}
# Where a state's name is also a later one's, its history is that of the earlier.
_HISTORIES = {"宋书": "刘宋", "宋史": "赵宋", "后汉书": "东汉", "汉书": "前汉", "唐书": "李唐"}


@dataclass(frozen=True, eq=False)
class Clue:
    """A name that belongs to one of a few states and periods."""

    name: str
    meanings: tuple[tuple[State | None, Years], ...]
    weight: float


def bare_state(name: str) -> str:
    """唐 for 大唐 and 唐朝."""
    return name if states_called(name) else _AROUND_STATE.sub("", name)


def states_of_book(scope: Scope) -> tuple[State, ...]:
    """Those that the title at the head of the text is about, as 舊唐書 is about the Tang."""
    for title in _BOOK.finditer(scope.text[:_TITLE_LINES]):
        name = title["state"]
        names = _HISTORIES.get(title.string[title.start("state") : title.end("state") + 1])
        names = names or _STATES_OF_BOOK.get(name, name)
        found = tuple(state for each in names.split() for state in states_called(each))
        if found:
            return found
    return ()


@lru_cache(maxsize=1 << 12)
def reign_clue(name: str, reigns: tuple[Reign, ...]) -> Clue:
    return Clue(name, tuple((reign.state, reign.period) for reign in reigns), _DATE_WEIGHT)


class Setting:
    def __init__(
        self,
        scope: Scope,
        dates: Iterable[tuple[int, Clue]],
        years: Years | None,
        chapter_before: Reign | None,
    ) -> None:
        self.years = years
        self.book = states_of_book(scope)
        self._scope = scope
        self._by_block: dict[tuple[int, int], set[Clue]] = defaultdict(set)
        for offset, clue in (*dates, *_named_clues(scope)):
            self._by_block[self._block(offset)].add(clue)
        self._overall = [Clue("", ((s, s.period),), _BOOK_WEIGHT) for s in self.book]
        if chapter_before:
            self._overall.append(replace(reign_clue("", (chapter_before,)), weight=_STATE_WEIGHT))
        if years:
            self._overall.append(Clue("", ((None, years),), _BOOK_WEIGHT))
        self._all = set().union(*self._by_block.values())
        self._elsewhere: dict[tuple[Reign, str], float] = {}
        self._costs: dict[tuple[tuple[int, int], Reign, str], float] = {}

    def cost(self, reign: Reign, offset: int, own_name: str = "") -> float:
        """UNSUPPORTED or less. A name is no evidence for one of its own meanings."""
        key = self._block(offset), reign, own_name
        if key not in self._costs:
            (section, block), support = key[0], self._support_elsewhere(reign, own_name)
            for step, share in (-1, 0.5), (0, 1.0), (1, 0.5):
                clues = self._by_block.get((section, block + step), ())
                support += share * _support(clues, reign, own_name)
            self._costs[key] = UNSUPPORTED - 1.3 * math.log1p(support / _LEAST_SUPPORT)
        return self._costs[key]

    def cost_of_years(self, period: Years) -> float:
        """The years that the user gave choose among readings, and rule none out."""
        return _OUTSIDE_THE_YEARS if self.years and gap(period, [self.years]) else 0.0

    def states_named(self, offset: int) -> set[State | None]:
        """Those of the book's time, or else all that the names around an offset may belong to."""
        section, block = self._block(offset)
        clues = (
            clue for step in range(3) for clue in self._by_block.get((section, block + step), ())
        )
        periods = [state.period for state in self.book]
        if periods:
            return {state for state in states().values() if not gap(state.period, periods)}
        return {state for clue in clues for state, _ in clue.meanings}

    def is_after_the_book(self, reign: Reign) -> bool:
        """Whether a dynasty's history can hardly speak of it, so that its name is a plain word."""
        ends = [state.last_year for state in self.book]
        return bool(ends) and reign.first_year > max(ends) + _WRITTEN_WITHIN

    def likeliest_years(self, offset: int) -> Years | None:
        """For a stretch without dates: those of the ruler or reign that fits the rest best."""
        section, block = self._block(offset)
        nearby = self._by_block.get((section, block), set())
        clues = [*nearby, *self._overall]
        meanings = {meaning for clue in clues for meaning in clue.meanings}
        support = {
            (state, period): sum(_nearness(clue, state, period) for clue in clues)
            for state, period in meanings
        }
        best = max(support.values(), default=0)
        periods = sorted({period for (_, period), each in support.items() if each > 0.9 * best})
        narrowest = min(periods, key=lambda period: period[1] - period[0], default=None)
        if narrowest and best >= _RULER_WEIGHT and all(gap(p, [narrowest]) < 60 for p in periods):
            return narrowest
        return None

    def _support_elsewhere(self, reign: Reign, own_name: str) -> float:
        if (reign, own_name) not in self._elsewhere:
            far = min(_ELSEWHERE * _support(self._all, reign, own_name), _STATE_WEIGHT)
            self._elsewhere[reign, own_name] = far + _support(self._overall, reign, None)
        return self._elsewhere[reign, own_name]

    def _block(self, offset: int) -> tuple[int, int]:
        start = self._scope.section_at(offset).start
        return start, (offset - start) // _BLOCK


def _support(clues: Iterable[Clue], reign: Reign, own_name: str | None) -> float:
    # Summed exactly, so that the order of a set cannot tip a close choice.
    state, period = reign.state, reign.period
    return math.fsum([_nearness(clue, state, period) for clue in clues if clue.name != own_name])


@lru_cache(maxsize=1 << 16)
def _nearness(clue: Clue, state: State | None, period: Years) -> float:
    nearest = 0.0
    for other, (first, last) in clue.meanings:
        years = max(first - period[1], period[0] - last, 0)
        if years < 8 * _FADING_YEARS:
            nearest = max(nearest, _kinship(state, other) * math.exp(-years / _FADING_YEARS))
    return clue.weight * nearest / math.sqrt(len(clue.meanings))


def _kinship(state: State | None, other: State | None) -> float:
    """How far a name of one state speaks for another of the same time."""
    if other is state or other is None or state is None:
        return 1.0
    kinds = {other.kind, state.kind}
    return 0.1 if FOREIGN in kinds else 0.6 if kinds == {MAIN} else 0.3


def _named_clues(scope: Scope) -> Iterator[tuple[int, Clue]]:
    # A title such as 唐京師大莊嚴寺慧齡傳 opens with its dynasty, tagged or not.
    for section in scope.sections:
        title = scope.text[section.start : section.body]
        clue = _clue(title[:2], False) or _clue(title[:1], False)
        if clue:
            yield section.start, clue

    for occurrence in scope.occurrences:
        clue = _clue(occurrence.name, occurrence.kind == PERSON)
        if clue:
            yield occurrence.start, clue
        elif occurrence.kind == DATE and occurrence.given.get("from"):
            years = years_between(occurrence.decided("from"), occurrence.decided("to"))
            if years:
                yield occurrence.start, _given_clue(years)


@lru_cache(maxsize=1 << 12)
def _given_clue(years: Years) -> Clue:
    return Clue(str(years), ((None, years),), _DATE_WEIGHT)


@lru_cache(maxsize=1 << 14)
def _clue(name: str, is_person: bool) -> Clue | None:
    rulers = rulers_called(name)
    if rulers:
        return Clue(name, tuple((ruler.state, ruler.period) for ruler in rulers), _RULER_WEIGHT)
    named = () if is_person else states_called(bare_state(name))
    return Clue(name, tuple((s, s.period) for s in named), _STATE_WEIGHT) if named else None
