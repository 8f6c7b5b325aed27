"""Which ruler a name means. Most dynasties had a 太宗, so the year at that place decides."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...documents.kinds import DATE
from ...documents.variants import folded
from ..calendar.rulers import Ruler
from ..calendar.states import MAIN, State, states_called
from ..dates.timeline import Timeline
from ..scope import Occurrence, Scope, pattern
from .ruler_titles import (
    LORD,
    bearers,
    founders,
    is_identity,
    is_usual_title,
    opens_with_state,
    reads_as_title,
)

# How well a ruler suits a place in the text is a cost, roughly in years.
_OF_A_NEIGHBOUR, _OF_ANOTHER_STATE, _UNUSUAL_TITLE = 20, 40, 10
_OWN_FOREBEAR = 15  # the most that the time since his death counts within his own dynasty
_NEAR, _PLAUSIBLE, _CLEAR_LEAD = 75, 100, 8
_BEFORE_ACCESSION = 60  # years in which a text may call him by the title that he was to have
_START_OF_TANG = 618
_JUST_NAMED = 500  # characters within which 太宗 may go on from 唐太宗

_SHARED_WIDELY = pattern("(?:[后主]|[皇末廢少]帝)$")  # also by many whom the tables lack
_UNMISTAKABLE = pattern("(?:光武|始皇|則天|明皇|[漢魏晉梁隋][文武]|[漢魏秦唐隋周].{2})$")
_COMMON_SURNAME = pattern("[李劉王張陳楊趙朱高郭元].$")
_ENDS_ANOTHER_WORD = pattern("[有于於我汾三兩]")


class _Setting(NamedTuple):
    """What a place in the text shows of its time."""

    year: int
    state: State | None
    """That whose reigns the text counts in."""
    books: Sequence[State] = ()
    """Those that the book is the history of."""
    is_guess: bool = False
    """No date and no title shows it, but only the names around."""


class RulerChooser:
    """It is shown a scope's mentions in order."""

    def __init__(self, scope: Scope, timeline: Timeline, years_are_given: bool) -> None:
        self._scope, self._timeline, self._years_are_given = scope, timeline, years_are_given
        self._dates = [each.start for each in scope.of_kind(DATE) if each.value("from")]
        self._ending_at = {each.end: each for each in scope.occurrences}
        self._met: dict[tuple[Ruler, str], int] = {}
        """Where each title, without any state, was last found to mean each ruler."""
        self._named: dict[Ruler, int] = {}
        """Where the text last made plain that it meant them, the latest last."""

    def meant(self, mention: Occurrence) -> list[Ruler]:
        """None if it is no ruler or nothing shows which, and several if some suit alike."""
        name = mention.name
        if not bearers(name):
            return []
        setting = self._setting(mention.start)
        if not reads_as_title(name):
            found = self._by_other_name(name, setting)
        elif opens_with_state(name):
            found = self._with_state(name, setting, mention)
        else:
            state = self._state_before(mention)
            found = self._with_state(state + name, setting) if state else []
            if not found:
                found = self._by_bare_title(mention, setting)
                if len(found) == 1:
                    self._met[found[0], name[-2:]] = mention.end
                return found
        if len(found) == 1:
            self._met[found[0], name[-2:]] = mention.end
            self._named.pop(found[0], None)
            self._named[found[0]] = mention.end
        return found

    def is_of_the_day(self, ruler: Ruler, offset: int) -> bool:
        """Whether he is of the dynasty that the narrative is in."""
        setting = self._setting(offset)
        return setting is None or self._cost_of_state(ruler, setting) == 0

    def _setting(self, offset: int) -> _Setting | None:
        year, books = self._timeline.year_at(offset), self._timeline.book_states
        if year is not None:
            state = self._timeline.state_at(offset)
            own = [each for each in books if each.first_year - 100 <= year <= each.last_year + 50]
            if books and not own:
                return None  # a look at other times, or a misread date
            # A history of several states, such as 南史, is at each place about one of them.
            own = [each for each in own if each is state] or own
            return _Setting(year, state, own, not (state or own or self._years_are_given))
        last = next(reversed(self._named), None)
        if last and not books and offset - self._named[last] <= _JUST_NAMED:
            return _Setting(last.last_year, last.state)
        return None

    def _state_before(self, mention: Occurrence) -> str:
        """The 梁 of 梁太祖, which a model may tag as a state. The 周 of 劉武周 is none."""
        at, scope = mention.start - 1, self._scope
        if at < mention.paragraph.start or scope.mark_at(mention.start):
            return ""
        word = self._ending_at.get(mention.start)
        state = word.name if word else scope.text[at]
        if not word and not scope.mark_before(at) and _ENDS_ANOTHER_WORD.match(scope.text, at - 1):
            return ""
        return state if states_called(state) else ""

    def _with_state(
        self, name: str, setting: _Setting | None, whole: Occurrence | None = None
    ) -> list[Ruler]:
        """漢高祖 is the famous one, unless the text is of the time of the other."""
        found = bearers(name)
        usual = [each for each in found if is_identity(name, each)]
        if LORD.search(name) and len(name) == 2:  # every dynasty had a 漢王
            return [r for r in found if setting and r.first_year <= setting.year <= r.last_year]
        usual = usual or [each for each in found if is_usual_title(name, each)]
        if setting is None:
            return usual or list(found)
        rivals = [each for each in found if each.state.kind == MAIN] or found
        ranked = self._ranked(rivals, name, setting)
        if ranked and ranked[0][0] <= _NEAR:
            return [ranked[0][1]]
        if setting.is_guess:
            return usual or list(found)
        past = [ruler for _, ruler in ranked]
        if whole is None:
            return [each for each in usual if each in past]
        # A tagger may have taken in the last character of the word before.
        if usual and usual[0] not in past and whole.aside is None:
            reigning = self._ranked(bearers(name[1:]), name[1:], setting)
            if reigning and reigning[0][0] <= _UNUSUAL_TITLE:
                return [reigning[0][1]]
        return usual or past or list(found)

    def _by_bare_title(self, mention: Occurrence, setting: _Setting | None) -> list[Ruler]:
        name = mention.name
        if LORD.search(name):  # the tables lack most of those who were 文公 or 昭王
            return []
        # From the Tang on, emperors go by temple names. 唐太宗 was 文皇帝, but no bare 文帝 is he.
        is_epithet = len(name) == 2 and name[1] == "帝"
        found = [
            ruler
            for ruler in bearers(name)
            if not is_epithet or ruler.first_year < _START_OF_TANG or is_usual_title(name, ruler)
        ]
        met = [ruler for ruler in found if self._has_met(ruler, name)]
        met.sort(key=lambda ruler: -self._met[ruler, name[-2:]])
        if setting is None:
            of_book = [ruler for ruler in found if _is_of(ruler, self._timeline.book_states)]
            main = [ruler for ruler in found if ruler.state.kind == MAIN]
            choices = of_book, met[:1], [] if _SHARED_WIDELY.search(name) else main
            return next((each for each in choices if len(each) == 1), [])

        strangers = [ruler for ruler in found if self._is_stranger(ruler, name, setting)]
        ranked = self._ranked([each for each in found if each not in strangers], name, setting)
        if setting.is_guess and met:
            last = next(reversed(self._named), met[0])
            if self._named.get(last, 0) <= self._met[met[0], name[-2:]] or not ranked:
                return met[:1]
        if not ranked or (setting.is_guess and _SHARED_WIDELY.search(name) and len(name) == 2):
            return []
        cost, best = ranked[0]
        is_reigning = cost <= _UNUSUAL_TITLE and setting.year <= best.last_year
        if met and not is_reigning and self._goes_on_from(met[0], mention):
            return met[:1]
        if cost > _PLAUSIBLE:
            return [best] if len(found) == 1 and not _SHARED_WIDELY.search(name) else []
        close = [ruler for own, ruler in ranked if own < cost + _CLEAR_LEAD]
        return [ruler for ruler in close if ruler in met] or close

    def _has_met(self, ruler: Ruler, name: str) -> bool:
        return (ruler, name[-2:]) in self._met

    def _is_stranger(self, ruler: Ruler, name: str, setting: _Setting) -> bool:
        """A text names the state of another court's ruler, unless it has been succeeded."""
        if self._has_met(ruler, name) or self._cost_of_state(ruler, setting) < _OF_ANOTHER_STATE:
            return False
        is_unique = len(bearers(name)) == 1 and setting.year > ruler.first_year - 30
        return ruler.state.kind != MAIN or (setting.year < ruler.last_year and not is_unique)

    def _goes_on_from(self, ruler: Ruler, mention: Occurrence) -> bool:
        """Whether he was named just before, with no date and no other ruler since."""
        if ruler is not next(reversed(self._named), None):
            return False
        since = self._named[ruler]
        dates = bisect_right(self._dates, mention.start) - bisect_right(self._dates, since)
        return mention.start - since <= _JUST_NAMED and not dates

    def _by_other_name(self, name: str, setting: _Setting | None) -> list[Ruler]:
        """A personal name, or a title cut short such as 光武. Others have had most of them too."""
        found = bearers(name)
        personal = [ruler for ruler in found if name in map(folded, ruler.names)]
        if setting is None:
            suiting = [ruler for ruler in found if ruler in self._named]
        elif personal:
            suiting = [r for r in personal if r.first_year - 45 <= setting.year <= r.last_year + 20]
        else:
            ranked = self._ranked(found, name, setting)
            suiting = [ruler for cost, ruler in ranked[:1] if cost <= _NEAR]
        if suiting:
            return suiting if len(suiting) == 1 else []

        if personal:
            known = [r for r in personal if not _COMMON_SURNAME.match(name) or r in founders()]
        elif _UNMISTAKABLE.match(name):
            known = [r for r in found if len(found) == 1 or is_identity(name + "帝", r)]
        else:
            known = []
        past = [r for r in known if setting is None or r.first_year <= setting.year + 60]
        return past if len(past) == 1 and past[0].state.kind == MAIN else []

    def _ranked(
        self, found: Sequence[Ruler], name: str, setting: _Setting
    ) -> list[tuple[float, Ruler]]:
        """The cheapest first, without those who were yet to be born."""
        return sorted(self._costs(found, name, setting), key=lambda each: each[0])

    def _costs(
        self, found: Sequence[Ruler], name: str, setting: _Setting
    ) -> Iterator[tuple[float, Ruler]]:
        for ruler in found:
            early, late = ruler.first_year - setting.year, setting.year - ruler.last_year
            if early > _BEFORE_ACCESSION:
                continue
            of_state, time = self._cost_of_state(ruler, setting), float(max(early, late, 0))
            if of_state < _OF_ANOTHER_STATE:
                time = time / 4 if early > 0 else min(time, _OWN_FOREBEAR) + time / 100
            if of_state == _OF_ANOTHER_STATE and self._has_met(ruler, name):
                of_state -= _UNUSUAL_TITLE
            yield of_state + time + (0 if is_usual_title(name, ruler) else _UNUSUAL_TITLE), ruler

    def _cost_of_state(self, ruler: Ruler, setting: _Setting) -> int:
        """A dynasty's history keeps bare titles for its own rulers, even before it began."""
        own, year = ruler.state, setting.year
        if _is_of(ruler, setting.books):
            return 0
        if setting.state:
            is_in_force = _are_one(own, setting.state)
        else:
            is_in_force = own.kind == MAIN and own.first_year <= year <= own.last_year
        return _OF_ANOTHER_STATE if not is_in_force else _OF_A_NEIGHBOUR if setting.books else 0


def _is_of(ruler: Ruler, states: Sequence[State]) -> bool:
    return any(_are_one(ruler.state, state) for state in states)


def _are_one(first: State, second: State) -> bool:
    """As the Western and the Eastern Han are."""
    follow = max(first.first_year, second.first_year) - min(first.last_year, second.last_year) < 30
    names = {first.called[0], second.called[0]}
    return first is second or (follow and (len(names) == 1 or names == {"魏", "西魏"}))
