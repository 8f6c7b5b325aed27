"""Dynasties and other states, and what texts call them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from ...documents.days import Years
from ...documents.variants import folded
from .sources import listed, own_rows

MAIN, REGIONAL, FOREIGN = "main", "regional", "foreign"


@dataclass(frozen=True, eq=False)
class State:
    name: str
    """No other state has it: 北周."""
    kind: str
    first_year: int
    last_year: int
    calendar: int
    """Rival states kept rival calendars, which sanmiao numbers."""
    called: tuple[str, ...]
    """What texts call it, the usual name first: 周, 後周, 北周."""
    sanmiao_ids: tuple[str, ...] = ()

    @property
    def period(self) -> Years:
        return self.first_year, self.last_year


@cache
def states() -> dict[str, State]:
    return {
        name: State(name, kind, int(first), int(last), int(calendar), names, listed(ids))
        for name, kind, first, last, calendar, called, ids in own_rows("states.txt")
        for names in [tuple(dict.fromkeys([*listed(called), name]))]
    }


@cache
def states_by_sanmiao_id() -> dict[str, State]:
    return {id: state for state in states().values() for id in state.sanmiao_ids}


@cache
def _by_name() -> dict[str, tuple[State, ...]]:
    found: dict[str, tuple[State, ...]] = defaultdict(tuple)
    for state in states().values():
        for name in state.called:
            found[folded(name)] += (state,)
    return dict(found)


def states_called(name: str) -> tuple[State, ...]:
    """Those that a folded name may mean: 宋 is the Liu Song and the Song."""
    return _by_name().get(name, ())
