"""Which ruler a name means. Most dynasties had a 太宗, so the year at that place decides."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ...documents.kinds import DATE
from ...documents.variants import folded
from ..calendar.rulers import Ruler, rulers, rulers_called
from ..calendar.states import MAIN, State, states, states_called
from ..dates.timeline import Timeline
from ..scope import Occurrence, Scope, pattern

# How well a ruler suits a place in the text is a cost, roughly in years.
_OF_A_NEIGHBOUR, _OF_ANOTHER_STATE, _UNUSUAL_TITLE = 20, 40, 10
_OWN_FOREBEAR = 15  # the most that the time since his death counts within his own dynasty
_NEAR, _PLAUSIBLE, _CLEAR_LEAD = 75, 100, 8
_BEFORE_ACCESSION = 60  # years in which a text may call him by the title that he was to have
_JUST_NAMED = 500  # characters within which 太宗 may go on from 唐太宗

_TITLE = pattern("[祖宗帝后主]$")
_LORD = pattern("[王公侯君]$")
_SHARED_WIDELY = pattern("(?:[后主]|皇帝)$")  # by many whom the tables lack
_FULL_STYLE = pattern("(?P<short>.{0,2}?.[祖宗]).{1,20}皇帝$")
_RESPECTFUL = pattern("^[大皇聖我有]")
_UNMISTAKABLE = pattern("(?:光武|始皇|則天|明皇|[漢魏晉梁隋][文武]|[漢魏秦唐隋周].{2})$")
_COMMON_SURNAME = pattern("[李劉王張陳楊趙朱高郭元].$")
_ENDS_ANOTHER_WORD = pattern("[有于於我汾三兩]")
_HISTORIES = {
    "後漢書": "東漢",
    "漢書": "西漢",
    "三國志": "曹魏",
    "魏志": "曹魏",
    "晉書": "晉",
    "宋書": "劉宋",
    "南齊書": "南齊",
    "梁書": "梁",
    "陳書": "陳",
    "魏書": "北魏",
    "北齊書": "北齊",
    "周書": "北周",
    "隋書": "隋",
    "唐書": "唐",
    "宋史": "宋",
    "遼史": "遼",
    "金史": "金",
    "元史": "元",
    "明史": "明",
    "清史稿": "清",
}
_STATE_OF_HISTORY = {folded(title): state for title, state in _HISTORIES.items()}
_HISTORY = re.compile(f"(?:^|\\n|全书)[旧新]?({'|'.join(_STATE_OF_HISTORY)})[卷巻]")


class _Setting(NamedTuple):
    """What a place in the text shows of its time."""

    year: int
    state: State | None
    """That whose reigns the text counts in."""


@lru_cache(maxsize=1 << 14)
def bearers(name: str) -> tuple[Ruler, ...]:
    """The rulers whom a folded name may mean, and who are known by title."""
    style = _FULL_STYLE.match(name)
    forms = [name, style["short"] if style else ""]
    forms += [rest for form in forms if _opens_with_state(rest := _RESPECTFUL.sub("", form))]
    if name[1:] == "祖" and states_called(name[0]):  # 漢祖
        temples = (rulers_called(name[0] + temple) for temple in ("高祖", "太祖"))
        return tuple(ruler for each in temples for ruler in each if ruler in _founders())
    found = next(filter(None, map(rulers_called, forms)), ())
    return tuple(each for each in found if each.identity not in each.names or _is_title(name))


def is_title(name: str) -> bool:
    """Whether a folded name is some ruler's title, and so hardly anybody's 字 or given name."""
    return _is_title(name) and bool(bearers(name))


@cache
def other_names(ruler: Ruler) -> str:
    """What else a reader may look for, as the key `aliases` lists it."""
    titles = (ruler.state.called[0] + title for title in ruler.titles)
    return "、".join(name for name in (*ruler.names, *titles) if name != ruler.identity)


class RulerChooser:
    """It is shown a scope's mentions in order."""

    def __init__(self, scope: Scope, timeline: Timeline) -> None:
        self._scope, self._timeline = scope, timeline
        history = _HISTORY.search(scope.text, 0, 200)
        self._book = states()[_STATE_OF_HISTORY[history[1]]] if history else None
        self._dates = [
            each for each in scope.of_kind(DATE) if each.value("from") and each.aside is None
        ]
        self._ending_at = {each.end: each for each in scope.occurrences}
        self._named: dict[Ruler, int] = {}
        """Where the text last made plain that it meant them, the latest last."""

    def meant(self, mention: Occurrence) -> list[Ruler]:
        """None if it is no ruler or nothing shows which, and several if some suit alike."""
        name = mention.name
        if not bearers(name):
            return []
        setting = self._setting(mention.start)
        if not _is_title(name):
            found = self._by_other_name(name, setting)
        elif _opens_with_state(name):
            found = self._with_state(name, setting, mention)
        else:
            state = self._state_before(mention)
            found = self._with_state(state + name, setting) if state else []
            if not found:
                return self._by_bare_title(mention, setting)
        if len(found) == 1:
            self._named.pop(found[0], None)
            self._named[found[0]] = mention.end
        return found

    def is_of_the_day(self, ruler: Ruler, offset: int) -> bool:
        """Whether he is of the dynasty that the narrative is in."""
        setting = self._setting(offset)
        return setting is None or self._cost_of_state(ruler, setting) == 0

    def _setting(self, offset: int) -> _Setting | None:
        year = self._timeline.year_at(offset)
        book = self._book
        if book and (year is None or not book.first_year - 100 <= year <= book.last_year + 50):
            return None  # a look at other times, or a misread date
        if year is not None:
            return _Setting(year, self._state_at(offset, year))
        last = next(reversed(self._named), None)
        if last and offset - self._named[last] <= _JUST_NAMED:
            return _Setting(last.last_year, last.state)
        return None

    def _state_at(self, offset: int, year: int) -> State | None:
        at = max(bisect_right(self._dates, offset, key=lambda date: date.start) - 1, 0)
        reign = str(self._dates[at].value("reign") or "") if self._dates else ""
        called = states_called(folded(reign.rpartition(" ")[2]))
        return next((s for s in called if s.first_year - 1 <= year <= s.last_year + 1), None)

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
        usual = [each for each in found if _is_identity(name, each)]
        if _LORD.search(name) and len(name) == 2:  # every dynasty had a 漢王
            return [r for r in found if setting and r.first_year <= setting.year <= r.last_year]
        usual = usual or [each for each in found if _is_usual(name, each)]
        if setting is None:
            return usual or list(found)
        rivals = [each for each in found if each.state.kind == MAIN] or found
        ranked = self._ranked(rivals, name, setting)
        if ranked and ranked[0][0] <= _NEAR:
            return [ranked[0][1]]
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
        if _LORD.search(name):  # the tables lack most of those who were 文公 or 昭王
            return []
        # 唐太宗 was 文皇帝 too, but a bare 文帝 is not he.
        found = [
            ruler
            for ruler in bearers(name)
            if len(name) > 2 or name[-1] != "帝" or not ruler.titles[0].endswith(("祖", "宗"))
            or _is_usual(name, ruler) or ruler.state.name == "北周"
        ]  # fmt: skip
        named = [ruler for ruler in reversed(self._named) if ruler in found]
        if setting is None:
            of_book = [ruler for ruler in found if self._book and _are_one(ruler.state, self._book)]
            main = [ruler for ruler in found if ruler.state.kind == MAIN]
            choices = of_book, named, [] if _SHARED_WIDELY.search(name) else main
            return next((each for each in choices if len(each) == 1), [])

        strangers = [ruler for ruler in found if self._is_stranger(ruler, name, setting)]
        ranked = self._ranked([each for each in found if each not in strangers], name, setting)
        if not ranked:
            return []
        cost, best = ranked[0]
        is_reigning = cost <= _UNUSUAL_TITLE and setting.year <= best.last_year
        if named and not is_reigning and self._goes_on_from(named[0], mention):
            return named[:1]
        if cost > _PLAUSIBLE:
            return [best] if len(found) == 1 and not _SHARED_WIDELY.search(name) else []
        return [ruler for own, ruler in ranked if own < cost + _CLEAR_LEAD]

    def _is_stranger(self, ruler: Ruler, name: str, setting: _Setting) -> bool:
        """A text names the state of another court's ruler, unless it has been succeeded."""
        if ruler in self._named or self._cost_of_state(ruler, setting) < _OF_ANOTHER_STATE:
            return False
        is_unique = len(bearers(name)) == 1 and setting.year > ruler.first_year - 30
        return ruler.state.kind != MAIN or (setting.year < ruler.last_year and not is_unique)

    def _goes_on_from(self, ruler: Ruler, mention: Occurrence) -> bool:
        """Whether he was named just before, with no date and no other ruler since."""
        since = self._named[ruler]
        dates = (
            bisect_right(self._dates, at, key=lambda d: d.start) for at in (since, mention.start)
        )
        is_last = ruler is next(reversed(self._named))
        return is_last and mention.start - since <= _JUST_NAMED and len(set(dates)) == 1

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
            known = [r for r in personal if not _COMMON_SURNAME.match(name) or r in _founders()]
        elif _UNMISTAKABLE.match(name):
            known = [r for r in found if len(found) == 1 or _is_identity(name + "帝", r)]
        else:
            known = []
        past = [r for r in known if setting is None or r.first_year <= setting.year + 60]
        return past if len(past) == 1 and past[0].state.kind == MAIN else []

    def _ranked(
        self, found: tuple[Ruler, ...] | list[Ruler], name: str, setting: _Setting
    ) -> list[tuple[float, Ruler]]:
        """The cheapest first, without those who were yet to be born."""
        return sorted(self._costs(found, name, setting), key=lambda each: each[0])

    def _costs(
        self, found: tuple[Ruler, ...] | list[Ruler], name: str, setting: _Setting
    ) -> Iterator[tuple[float, Ruler]]:
        for ruler in found:
            early, late = ruler.first_year - setting.year, setting.year - ruler.last_year
            if early > _BEFORE_ACCESSION:
                continue
            of_state, time = self._cost_of_state(ruler, setting), float(max(early, late, 0))
            if of_state < _OF_ANOTHER_STATE:
                time = time / 4 if early > 0 else min(time, _OWN_FOREBEAR) + time / 100
            if of_state and ruler in self._named:
                of_state -= _UNUSUAL_TITLE
            yield of_state + time + (0 if _is_usual(name, ruler) else _UNUSUAL_TITLE), ruler

    def _cost_of_state(self, ruler: Ruler, setting: _Setting) -> int:
        """A dynasty's history keeps bare titles for its own rulers, even before it began."""
        own, book, year = ruler.state, self._book, setting.year
        if book and _are_one(own, book):
            return 0
        if setting.state:
            is_in_force = _are_one(own, setting.state)
        else:
            is_in_force = own.kind == MAIN and own.first_year <= year <= own.last_year
        return _OF_ANOTHER_STATE if not is_in_force else _OF_A_NEIGHBOUR if book else 0


def _are_one(first: State, second: State) -> bool:
    """As the Western and the Eastern Han are."""
    follow = max(first.first_year, second.first_year) - min(first.last_year, second.last_year) < 30
    names = {first.called[0], second.called[0]}
    return first is second or (follow and (len(names) == 1 or names == {"魏", "西魏"}))


def _is_title(name: str) -> bool:
    return bool(_TITLE.search(name) or _LORD.search(name)) and not any(
        name in map(folded, ruler.names) for ruler in rulers_called(name)
    )


@lru_cache(maxsize=1 << 14)
def _opens_with_state(name: str) -> bool:
    """明太祖 does, and so does 大明太祖, but 明帝 and 元宗 do not."""
    if any(name in map(folded, ruler.titles) for ruler in rulers_called(name)):
        return False
    if name.endswith("皇帝") and len(name) == 3:
        return False
    forms = name, _RESPECTFUL.sub("", name)
    return any(states_called(form[:length]) for form in forms for length in (1, 2, 3))


def _is_usual(name: str, ruler: Ruler) -> bool:
    return bool(ruler.titles) and name.replace("皇帝", "帝").endswith(folded(ruler.titles[0]))


def _is_identity(name: str, ruler: Ruler) -> bool:
    return _RESPECTFUL.sub("", name).replace("皇帝", "帝") == folded(ruler.identity)


@cache
def _founders() -> frozenset[Ruler]:
    return frozenset({ruler.state: ruler for ruler in reversed(rulers())}.values())
