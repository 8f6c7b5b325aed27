"""The reigns by which years are counted: sanmiao's, mended, and any that the user adds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import product

from ...documents.days import Years
from ...documents.derivation import OwnReign
from ...documents.variants import folded
from .rulers import Ruler, rulers
from .sources import listed, own_rows, sanmiao_rows, whole
from .states import MAIN, REGIONAL, State, states, states_by_sanmiao_id, states_called

LONGEST_NAME = 6
# What texts write for a character of a reign's name, to avoid a taboo or by custom. Folded.
_ALSO_WRITTEN = {
    **dict.fromkeys("大太泰", "大太泰"),
    **{"弘": "宏洪", "贞": "正真", "祯": "正桢贞", "祐": "佑", "宁": "甯", "玄": "元", "征": "证"},
    **{"凰": "皇", "爵": "雀", "册": "策", "升": "陞", "熙": "煕", "历": "厉", "淳": "湻"},
}
_NEAR = 10  # years within which a mended reign replaces one of sanmiao's
_CHINAS_CALENDAR = 3


@dataclass(frozen=True, eq=False)
class Reign:
    name: str
    """For years that are counted by a ruler, his identity."""
    state: State
    first_year: int
    last_year: int
    spellings: tuple[str, ...] = ()
    borrowers: frozenset[State] = frozenset()
    """Other states that dated by it."""
    first_day: int = 0
    """When it was proclaimed, if the tables say."""

    @property
    def period(self) -> Years:
        return self.first_year, self.last_year

    def __str__(self) -> str:
        is_plain = self.name.startswith(self.state.called[0]) or not self.state.name
        return self.name if is_plain else f"{self.name} of {self.state.name}"


class ReignTable:
    def __init__(self, own: Iterable[Reign] = ()) -> None:
        self.own = tuple(own)
        named = [*_known_reigns(), *self.own]
        counted = (years_of(ruler) for ruler in rulers() if ruler.counted_from is not None)
        self.all = sorted([*named, *counted], key=lambda reign: reign.first_year)
        self._of_state: dict[State, list[Reign]] = defaultdict(list)
        for reign in self.all:
            self._of_state[reign.state].append(reign)

        self._called: dict[str, dict[Reign, bool]] = defaultdict(dict)
        for reign in named:
            for name in map(folded, (reign.name, *reign.spellings)):
                for other in spellings_of(name):
                    self._called[other].setdefault(reign, False)
                self._called[name][reign] = True

    def called(self, name: str) -> dict[Reign, bool]:
        """Those that a folded name may mean, and for each whether that is how it is spelt."""
        return self._called.get(name, {})

    def of_state(self, state: State) -> list[Reign]:
        """In order."""
        return self._of_state[state]

    def states_called(self, name: str) -> tuple[State, ...]:
        own = (reign.state for reign in self.own if name in map(folded, reign.state.called))
        return (*states_called(name), *own) if self.own else states_called(name)

    @cache  # noqa: B019 (there are only a few tables, and they live as long as the process)
    def after(self, reign: Reign) -> list[Reign]:
        """Those that a text may pass on to without naming them: its state's next, or failing
        that a main state's."""
        following = [
            other
            for other in self.all
            if other.first_year >= reign.first_year
            and other.period != reign.period
            and reign.last_year - 1 <= other.first_year <= reign.last_year + 1
        ]
        own = [other for other in following if other.state is reign.state]
        return own or [other for other in following if other.state.kind == reign.state.kind == MAIN]


@lru_cache(maxsize=16)
def reign_table(own: tuple[OwnReign, ...] = ()) -> ReignTable:
    """With the user's own reigns. A state that the tables lack keeps China's months."""
    new: dict[str, State] = {}

    def state_of(name: str, first: int, last: int) -> State:
        known = [s for s in states_called(folded(name)) if s.first_year <= last + _NEAR]
        known = [state for state in known if first - _NEAR <= state.last_year]
        made = State(name, REGIONAL, first, last, _CHINAS_CALENDAR, (name,) if name else ("",))
        return known[0] if known else new.setdefault(name, made)

    return ReignTable(
        Reign(name, state_of(state, first, last), first, last) for name, state, first, last in own
    )


@cache
def years_of(ruler: Ruler) -> Reign:
    """A ruler's years, as in 魯隱公元年. The first is normally the one after his accession."""
    first = ruler.counted_from
    if first is None:
        is_founder = ruler.first_year <= ruler.state.first_year
        first = min(ruler.first_year + (not is_founder), ruler.last_year)
    return Reign(ruler.identity, ruler.state, first, ruler.last_year)


@cache
def _known_reigns() -> list[Reign]:
    mends = [
        (states()[state], listed(names), int(first), last)
        for state, names, first, last in own_rows("mended_reigns.txt")
    ]
    replaced = defaultdict(list)
    for state, names, first, _ in mends:
        for name in names:
            replaced[state, name].append(first)
    kept = (
        reign
        for reign in _sanmiao_reigns()
        if all(
            abs(reign.first_year - y) > _NEAR for y in replaced.get((reign.state, reign.name), ())
        )
    )
    mended = (
        Reign(n[0], state, first, int(last), n[1:]) for state, n, first, last in mends if last
    )

    # sanmiao repeats a reign for each ruler and vassal who kept it. Here it is one reign.
    copies = defaultdict(list)
    for reign in *mended, *kept:
        copies[folded(reign.name), reign.first_year].append(reign)
    return [_as_one(each) for each in copies.values()]


def _as_one(copies: list[Reign]) -> Reign:
    if len(copies) == 1:
        return copies[0]
    first = min(copies, key=lambda reign: (reign.state.kind != MAIN, reign.state.first_year))
    last_year = max(reign.last_year for reign in copies if reign.state is first.state)
    return replace(first, last_year=last_year, borrowers=frozenset(r.state for r in copies))


def _sanmiao_reigns() -> Iterator[Reign]:
    for row in sanmiao_rows("era_table"):
        state = states_by_sanmiao_id().get(row["dyn_id"])
        if state and row["era_name"]:
            years = whole(row["era_start_year"]), whole(row["era_end_year"])
            yield Reign(
                row["era_name"], state, *years, first_day=whole(row["era_start_jdn"] or "0")
            )


def spellings_of(name: str) -> Iterator[str]:
    """Folded, and itself among them. Texts write 宏治 for 弘治, and 太和 for 大和."""
    return map("".join, product(*(each + _ALSO_WRITTEN.get(each, "") for each in name)))
