"""Which reigns a date can mean, given the state or ruler that is named before it."""

import math
from functools import lru_cache
from typing import NamedTuple

from ...documents.days import gap
from ..calendar.reigns import Reign, ReignTable, years_of
from ..calendar.rulers import Ruler, rulers_called
from ..calendar.states import FOREIGN, MAIN, State
from ..scope import pattern
from .phrases import Phrase
from .setting import bare_state

_OTHER_SPELLING = 1.8
_NOT_AS_NAMED = 3.0  # where the name may well belong to the clause before
_BORROWED = 1.0
_OTHER_TITLE = 1.5  # 太宗 for the Han's 文帝
_HAD_REIGN_NAMES = 2.5  # a ruler by whom texts seldom count
_ONE_YEAR_ONLY = 0.8  # as a pretender's mostly lasted
_BRIEFER = 0.7  # a brief reign is cited less than a long namesake, by the log of their lengths
_YEARS_OF_GRACE = 25  # by which a founder's time may lie before his state's: 魏建安, 明至正
_KEPT_THEIR_OWN = ("日本", "越南", "大理", "渤海")
_LONGEST_NAME = 8
_TITLE = pattern("[公王帝侯宗祖后主皇]$")


class Owner(NamedTuple):
    """What the words before a reign or a year name."""

    states: tuple[State, ...] = ()
    rulers: tuple[Ruler, ...] = ()
    name: str = ""
    """The words that were understood."""
    title: str = ""
    is_whole: bool = False
    """Whether no words are left before them."""


class Meant(NamedTuple):
    reign: Reign
    cost: float
    is_vouched_for: bool = False
    """Whether it is the named state's or ruler's own."""
    brevity: float = 0.0
    """A further cost, for a text in which nothing speaks for it."""


@lru_cache(maxsize=1 << 12)
def owner_in(words: str, table: ReignTable) -> Owner:
    """The longest name of a state, a ruler or both that `words` end with."""
    for start in range(max(len(words) - _LONGEST_NAME, 0), len(words)):
        name = words[start:]
        states = _states(name, table)
        if states:
            return Owner(states, (), name, "", start == 0)
        for cut in reversed(range(1, min(len(name), 5))):  # 新羅 before 新
            states, title = _states(name[:cut], table), name[cut:]
            rulers = rulers_called(title)
            if states and (rulers or (_TITLE.search(title) and 1 < len(title) <= 4)):
                own = tuple(ruler for ruler in rulers if ruler.state in states)
                if own or not rulers_called(name):  # 明元帝 is no 元帝 of the Ming
                    return Owner(states, own, name, title, start == 0)
        if rulers_called(name):
            return Owner((), rulers_called(name), name, name, start == 0)
    return Owner()


def named_reigns(phrase: Phrase, owner: Owner, is_firm: bool, table: ReignTable) -> list[Meant]:
    """Those that the phrase names. A state that is firmly named and had none leaves none."""
    namesakes = table.called(phrase.reign)
    meant = []
    for reign, is_as_spelt in namesakes.items():
        cost = _OTHER_SPELLING * (not is_as_spelt)
        cost += _ONE_YEAR_ONLY * (_length(reign) == 1 and len(namesakes) > 1)
        brevity = _BRIEFER * math.log(max(map(_length, namesakes)) / _length(reign))
        meant.append(Meant(reign, cost, _owns(owner, reign), brevity))
    if any(each.is_vouched_for for each in meant):
        others = [] if is_firm else [each for each in meant if not each.is_vouched_for]
        return [
            *(each for each in meant if each.is_vouched_for),
            *(each._replace(cost=each.cost + _NOT_AS_NAMED) for each in others),
        ]
    if is_firm and owner.states:
        borrowed = (each for each in meant if _may_have_borrowed(owner, each.reign, phrase))
        return [each._replace(cost=each.cost + _BORROWED) for each in borrowed]
    return meant


def rulers_years(owner: Owner) -> list[Meant]:
    """For a year that follows a ruler's name, as in 元憲宗九年."""

    def cost(ruler: Ruler) -> float:
        usual = ruler.titles[0] if ruler.titles else ""
        is_usual = ruler in rulers_called(owner.title) and owner.title[-1:] == usual[-1:]
        is_temple_name = owner.title[-1:] in "祖宗"
        return _HAD_REIGN_NAMES * (ruler.counted_from is None) + _OTHER_TITLE * (
            is_temple_name and not is_usual
        )

    is_named_in_full = bool(owner.states) or (len(owner.rulers) == 1 and len(owner.name) > 2)
    return [Meant(years_of(ruler), cost(ruler), is_named_in_full) for ruler in owner.rulers]


def _length(reign: Reign) -> int:
    return reign.last_year - reign.first_year + 1


def _states(name: str, table: ReignTable) -> tuple[State, ...]:
    return table.states_called(name) or table.states_called(bare_state(name))


def _owns(owner: Owner, reign: Reign) -> bool:
    if owner.rulers:
        return any(
            ruler.state in (reign.state, *reign.borrowers) and not gap(reign.period, [ruler.period])
            for ruler in owner.rulers
        )
    return any(state is reign.state or state in reign.borrowers for state in owner.states)


def _may_have_borrowed(owner: Owner, reign: Reign, phrase: Phrase) -> bool:
    """Korea and the lesser states dated by the main dynasty of their day: 朝鮮萬曆二十年."""
    if reign.state in owner.states:  # the text has the wrong ruler, or we do
        return True
    if reign.state.kind != MAIN or reign.first_year + phrase.year - 1 > reign.last_year:
        return False
    return any(
        state.name not in _KEPT_THEIR_OWN
        and gap(reign.period, [state.period]) <= _YEARS_OF_GRACE * (state.kind != FOREIGN)
        for state in owner.states
    )
