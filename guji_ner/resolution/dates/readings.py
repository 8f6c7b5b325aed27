"""From a date's words, and the moment that the narrative has reached, to the days that it may mean.

Each reading has a cost, which is about the natural logarithm of the odds against it.
"""

import math
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ...documents.days import Years
from ..calendar.months import Month, day_in_cycle, is_western, month_of, months_of, year_in_cycle
from ..calendar.reigns import Reign, ReignTable
from .phrases import END, LAST_DAY, START, Phrase

DAY, MONTH, SEASON, YEAR, REIGN, ABOUT = "day", "month", "season", "year", "reign", "about"

PAST_THE_END = "counted on past the end of the reign"

_SLIP = 3.5  # a cyclical day that its month lacks, as about one in thirty does
_WRONG_CYCLICAL_YEAR = 4.5
_NO_SUCH_MONTH = 4.0
_OVERRUN = 4.0
_NOT_YET_PROCLAIMED = 0.8
_ZAI_YEARS, _NOT_IN_ZAI = range(744, 759), 3.0
_SAME_YEAR_AGAIN = 0.8
_EARLIER_YEAR = 5.3
_UNNAMED_REIGN = 3.0
_UNNAMED_MONTH = 2.5
_EARLIER_MONTH = 3.0
_EARLIER_DAY = 1.5
_EACH_MONTH_INTO_NEXT_YEAR = 0.4
_OTHER_USE_OF_CYCLE = 2.5
_UNCHECKED_DAY = 1.5  # what a day costs that fits whatever the year is, since its month is unknown
_OVERRUN_YEARS = 15
_LAST_TWO = ("11",), ("12",)
_YEARS_AT_AN_END = 3  # that 初 and 末 may mean


class Known(IntEnum):
    """How much of a moment is known. It is at least as late as its other parts say."""

    REIGN = 0
    ABOUT = 1
    YEAR = 2
    MONTH = 3


class Moment(NamedTuple):
    """Where a narrative has got to."""

    reign: Reign
    year: int
    known: Known
    month: Month | None = None
    day: int = 0
    words: str = ""
    """The date that gave the year, to show as the grounds for later ones."""


class Reading(NamedTuple):
    moment: Moment
    precision: str
    days: tuple[int, int] | None
    """None if the tables have no months for its year."""
    cost: float = 0.0
    grounds: str = ""
    """In plain words. The words of an earlier date may fill its {}."""
    doubts: tuple[str, ...] = ()
    is_earlier: bool = False
    """Whether it lies before the moment from which it was read."""

    def by(self, cost: float, grounds: str, is_earlier: bool = False) -> "Reading":
        moment, precision, days, own_cost, _, doubts, _ = self
        return Reading(moment, precision, days, own_cost + cost, grounds, doubts, is_earlier)


def in_reign(phrase: Phrase, reign: Reign, words: str, table: ReignTable) -> list[Reading]:
    """A date that names its reign, or is supposed to be in it."""
    if phrase.part_of_reign:
        return [_part_of_reign(phrase.part_of_reign, reign, words, table)]
    cost, doubts = 0.0, []
    if phrase.year:
        year = reign.first_year + phrase.year - 1
        if phrase.year_cycle not in (None, year_in_cycle(year)):
            cost += _WRONG_CYCLICAL_YEAR
            doubts.append("the cyclical year disagrees")
        if year > reign.last_year:
            cost += _OVERRUN + math.log(year - reign.last_year)
            doubts.append(PAST_THE_END)
        years = [year]
    else:
        years = _cyclical_years(phrase, reign)

    readings = []
    for year in years:
        zai = _NOT_IN_ZAI * (phrase.in_zai and year not in _ZAI_YEARS)
        for each in in_year(phrase, reign, year, words):
            is_early = each.days is not None and each.days[1] < reign.first_day
            total = each.cost + cost + zai + _NOT_YET_PROCLAIMED * is_early
            readings.append(each._replace(cost=total, doubts=(*doubts, *each.doubts)))
    return readings


def following(phrase: Phrase, last: Moment, words: str, table: ReignTable) -> Iterator[Reading]:
    """A date that names no reign, and so leans on the moment before it."""
    if phrase.bare_cycle:
        has_month = last.known == Known.MONTH
        if has_month:
            yield from _day_alone(Phrase(day_cycle=phrase.year_cycle), last)
        for each in _cyclical_year(phrase, last, words, table):
            yield each._replace(cost=each.cost + _OTHER_USE_OF_CYCLE * has_month)
    elif phrase.year:
        yield from _numbered_year(phrase, last, words, table)
    elif phrase.years_on is not None:
        yield from _counted_year(phrase, last, words, table)
    elif phrase.year_cycle is not None:
        yield from _cyclical_year(phrase, last, words, table)
    elif last.known < Known.YEAR:
        return
    elif phrase.gives_month or phrase.season is not None:
        yield from _month_alone(phrase, last, table)
    else:
        yield from _day_alone(phrase, last)


@lru_cache(maxsize=1 << 12)
def in_year(phrase: Phrase, reign: Reign, year: int, words: str) -> tuple[Reading, ...]:
    """Narrowed to the season, month or day. Where the calendar lacks the month or day that is
    given, the larger part still stands, with a doubt."""
    calendar = reign.state.calendar
    months = months_of(year, calendar)
    moment = Moment(reign, year, Known.YEAR, words=words)
    whole = Reading(moment, YEAR, _days(months))
    if not (phrase.gives_month or phrase.season is not None):
        return (whole._replace(cost=_UNCHECKED_DAY * (phrase.day_cycle is not None)),)
    if not months or (is_western(year, calendar) and (phrase.is_lunar or not phrase.month)):
        return (whole._replace(doubts=("the tables have no lunar months for the year",)),)

    if not phrase.gives_month:
        season = _season(months, phrase.season)
        return (Reading(moment._replace(month=season[0]), SEASON, _days(season), whole.cost),)
    fitting = [month for month in months if month.leap == phrase.leap]
    for name in phrase.month:
        named = [month for month in fitting if month.name == name]
        if named:
            return tuple(_in_month(phrase, moment, month) for month in named)
    cut_off = int(phrase.month[0]) - months[-1].number if phrase.month[:1] in _LAST_TWO else 0
    if len(months) < 12 and cut_off > 0:  # the next year began early, and took these months
        return (_in_month(phrase, moment, months_of(year + 1, calendar)[cut_off - 1]),)
    if fitting and not phrase.month:
        return tuple(_in_month(phrase, moment, month) for month in fitting)
    return (whole._replace(cost=_NO_SUCH_MONTH, doubts=("the year has no such month",)),)


def reign_at(year: int, last: Reign, table: ReignTable) -> Reign:
    """The reign in which a text that was counting by `last` would go on to count."""
    reign = last
    while year > reign.last_year:
        later = max(table.after(reign), key=lambda each: each.last_year, default=reign)
        if later.last_year <= reign.last_year:
            break
        reign = later
    return reign


def years_on(years: int) -> float:
    """The cost of moving this many years ahead. Annals take one step, and a life a few."""
    return 0.5 * math.log(years) + 0.3 if years > 1 else 0.0


def period_of(moment: Moment) -> Years:
    is_open = moment.known == Known.REIGN
    return moment.year, max(moment.reign.last_year, moment.year) if is_open else moment.year


def _part_of_reign(part: str, reign: Reign, words: str, table: ReignTable) -> Reading:
    first, last = reign.period
    reach = min(_YEARS_AT_AN_END, (last - first + 1) // 3) or 1
    if part == START:
        year, known, last = first, Known.ABOUT, first + reach - 1
    elif part == END:
        # Where the next reign began within the last year, texts give that year to the next.
        was_cut_short = any(later.first_year == last for later in table.after(reign))
        year, known = max(last - was_cut_short, first), Known.ABOUT
        first = min(year, last - reach + 2)
    else:
        year, known = first, Known.REIGN
    calendar = reign.state.calendar
    opening, closing = months_of(first, calendar), months_of(last, calendar)
    days = (opening[0].first_day, closing[-1].last_day) if opening and closing else None
    return Reading(Moment(reign, year, known, words=words), ABOUT if known else REIGN, days)


def _cyclical_years(phrase: Phrase, reign: Reign) -> list[int]:
    assert phrase.year_cycle is not None
    year = reign.first_year + (phrase.year_cycle - year_in_cycle(reign.first_year)) % 60
    if phrase.cycles_on:
        return [year + 60 * (phrase.cycles_on - 1)]
    # The year of accession, just before the first, is often given to the new reign.
    is_accession = year == reign.first_year + 59 > reign.last_year
    return [year - 60] if is_accession else list(range(year, reign.last_year + 2, 60))


def _numbered_year(
    phrase: Phrase, last: Moment, words: str, table: ReignTable
) -> Iterator[Reading]:
    reign = last.reign
    year = reign.first_year + phrase.year - 1
    step = year - last.year
    # Some went on counting by a reign that had ended, but then the text has led up to it.
    has_overrun = last.year > reign.last_year and 0 <= step <= _OVERRUN_YEARS
    if year <= reign.last_year or has_overrun or (step == 1 and last.known >= Known.YEAR):
        if step < 0:
            cost = _EARLIER_YEAR + years_on(-step)
        else:
            cost = years_on(step) if step or last.known < Known.YEAR else _SAME_YEAR_AGAIN
        is_surely_a_new_reign = phrase.year == 1 and (step < 0 or last.known == Known.REIGN)
        if is_surely_a_new_reign or (year > reign.last_year and not has_overrun):
            cost += _UNNAMED_REIGN
        cost += _WRONG_CYCLICAL_YEAR * (phrase.year_cycle not in (None, year_in_cycle(year)))
        for each in in_year(phrase, reign, year, words):
            is_earlier = step < 0 or (not step and _months_ahead(last, each.moment) < 0)
            again = _EARLIER_MONTH * (is_earlier and not step)
            yield each.by(cost + again, "reign carried from {}", is_earlier)

    years_left = max(reign.last_year - period_of(last)[1], 0)
    for later in table.after(reign):
        year = later.first_year + phrase.year - 1
        if last.year <= year <= later.last_year:
            cost = _UNNAMED_REIGN + 0.5 * years_left + 2 * years_on(phrase.year)
            cost += _WRONG_CYCLICAL_YEAR * (phrase.year_cycle not in (None, year_in_cycle(year)))
            for each in in_year(phrase, later, year, words):
                yield each.by(cost, f"{later} is not named, but is the next after {{}}")


def _counted_year(phrase: Phrase, last: Moment, words: str, table: ReignTable) -> Iterator[Reading]:
    if last.known == Known.REIGN:
        return
    steps = phrase.years_on or 0
    year = last.year + steps
    reign = reign_at(year, last.reign, table)
    grounds = "counted from {}" if steps else "year carried from {}"
    slip = _WRONG_CYCLICAL_YEAR * (phrase.year_cycle not in (None, year_in_cycle(year)))
    for each in in_year(phrase, reign, year, last.words):
        if last.known == Known.ABOUT and (slip or phrase.year_cycle is None):
            moment = Moment(reign, year, Known.ABOUT, words=last.words)
            each = Reading(moment, ABOUT, _days(months_of(year, reign.state.calendar)))
        elif not steps and each.precision == YEAR:
            each = each._replace(moment=last)  # 是歲 does not take the annals back to the new year
        yield each.by(slip, grounds)


def _cyclical_year(
    phrase: Phrase, last: Moment, words: str, table: ReignTable
) -> Iterator[Reading]:
    assert phrase.year_cycle is not None
    ahead = (phrase.year_cycle - year_in_cycle(last.year)) % 60
    # Unlike a numbered year, this one may be anywhere, so each year of the way costs something.
    for step, cost in (ahead, 0.08 * ahead), (ahead - 60, 1 + 0.12 * (60 - ahead)):
        year = last.year + step
        for each in in_year(phrase, reign_at(year, last.reign, table), year, words):
            yield each.by(cost, "nearest such year to {}", step < 0)


def _month_alone(phrase: Phrase, last: Moment, table: ReignTable) -> Iterator[Reading]:
    if phrase.months_on is not None:
        month = last.month if last.known == Known.MONTH else None
        if month and phrase.months_on:
            month = month_of(month.last_day + 1, last.reign.state.calendar)
        if month:
            reading = _in_month(phrase, last, month)
            if month is last.month and not phrase.gives_day:
                reading = reading._replace(moment=last)
            yield reading.by(0, "year carried from {}")
        return

    has_passed = False
    for each in in_year(phrase, last.reign, last.year, last.words):
        ahead = _months_ahead(last, each.moment)
        if each.precision == SEASON and -3 < ahead < 0:
            each, ahead = each._replace(moment=last), 0
        has_passed = ahead < 0
        cost = _EARLIER_MONTH if has_passed else 0.05 * ahead
        yield each.by(cost, "year carried from {}", has_passed)
    if has_passed and last.month:
        year = last.year + 1
        for each in in_year(phrase, reign_at(year, last.reign, table), year, last.words):
            cost = _EACH_MONTH_INTO_NEXT_YEAR * (_months_ahead(last, each.moment) or 12)
            yield each.by(cost, "the year after that of {}, since the month had passed")


def _day_alone(phrase: Phrase, last: Moment) -> Iterator[Reading]:
    month, calendar = last.month, last.reign.state.calendar
    if month is None or last.known < Known.MONTH:
        if phrase.day_cycle is not None:
            days, doubts = _days(months_of(last.year, calendar)), ("its month is not named",)
            yield Reading(last, YEAR, days, _UNCHECKED_DAY, "year carried from {}", doubts)
        return

    if phrase.days_on is not None:
        day = last.day + phrase.days_on
        month = month_of(day, calendar) if last.day else None
        if month:
            moment = last._replace(year=month.year, month=month, day=day)
            yield Reading(moment, DAY, (day, day), 0, "year carried from {}")
        return

    day = _day(phrase, month)
    if day:
        moment = Moment(last.reign, last.year, Known.MONTH, month, day, last.words)
        yield Reading(
            moment, DAY, (day, day), _EARLIER_DAY * (day < last.day), "year carried from {}"
        )
    elif phrase.day_cycle is not None:
        doubts = ("the month has no such day",)
        yield Reading(last, MONTH, _days([month]), _SLIP, "year carried from {}", doubts)
        later = month_of(month.last_day + 1, calendar)
        if later and _day(phrase, later):
            cost = _UNNAMED_MONTH + _SLIP * (later.year != month.year)
            yield _in_month(phrase, last, later).by(cost, "the next month, which is not named")


def _in_month(phrase: Phrase, moment: Moment, month: Month) -> Reading:
    day = _day(phrase, month)
    moment = Moment(moment.reign, month.year, Known.MONTH, month, day, moment.words)
    if day:
        return Reading(moment, DAY, (day, day))
    days = month.first_day, month.last_day
    if phrase.gives_day:
        return Reading(moment, MONTH, days, _SLIP, doubts=("the month has no such day",))
    return Reading(moment, MONTH, days)


def _day(phrase: Phrase, month: Month) -> int:
    """0 if the phrase gives none, or the month lacks it."""
    if phrase.day:
        day = month.last_day if phrase.day == LAST_DAY else month.first_day + phrase.day - 1
    elif phrase.day_cycle is not None:
        day = month.first_day + (phrase.day_cycle - day_in_cycle(month.first_day)) % 60
    else:
        return 0
    return day if day <= month.last_day else 0


def _season(months: tuple[Month, ...], season: int | None) -> list[Month]:
    """When the new year was moved, a year could have two winters. This is the first."""
    opens_in_winter = any(month.name == "一" for month in months)
    named = [m for m in months[opens_in_winter:] if (m.number - 1) // 3 == season]
    if opens_in_winter and season == 3:
        named = named[1:]
    return [m for m in named if m.first_day - named[0].first_day < 120] or list(months)


def _months_ahead(last: Moment, moment: Moment) -> int:
    if last.month is None or moment.month is None:
        return 0
    return round((moment.month.first_day - last.month.first_day) / 29.5)


def _days(months: tuple[Month, ...] | list[Month]) -> tuple[int, int] | None:
    return (months[0].first_day, months[-1].last_day) if months else None
