"""From a date's words, and the date before it, to its first and last day."""

from dataclasses import dataclass, replace

from ...documents.variants import folded
from ..calendar.tables import Month, Reign, calendar, day_in_cycle, gap, year_in_cycle
from .date_phrases import LAST_DAY, Phrase
from .reign_choice import year_of

_LOOK_BACK = 20  # years that a cyclical year may lie behind the last date, rather than ahead
_MOST_OF_A_YEAR = 250  # days
_WU_ZETIAN_LA_MONTH = 13


class Undated(Exception):
    """A date cannot be worked out. The message says why, and is shown as its basis."""


@dataclass(frozen=True)
class Moment:
    """Where a text has got to. A day is known only if its month is, and a month if its year is."""

    reign: Reign | None = None
    year: int | None = None
    month: Month | None = None
    day: int | None = None
    words: str = ""
    """The date that gave the year or the reign, to show as the grounds for later ones."""
    by_cycle: bool = False
    """Whether the text is naming years by the cycle, so that a bare 丙午 is a year too."""

    @property
    def earliest_year(self) -> int | None:
        return self.reign.first_year if self.year is None and self.reign else self.year

    def is_as_late_as(self, other: "Moment") -> bool:
        year = self.earliest_year
        return year is not None and other.year is not None and year >= other.year

    def is_followed_by(self, phrase: Phrase | None) -> bool:
        """Whether `phrase` numbers the next year of this reign, as in annals."""
        if self.reign is None or self.year is None or phrase is None or not phrase.year:
            return False
        return year_of(self.reign, phrase) == self.year + 1


@dataclass(frozen=True)
class Dating:
    moment: Moment
    first_day: int
    last_day: int
    doubts: tuple[str, ...] = ()


def in_reign(phrase: Phrase, reign: Reign) -> Dating:
    """A date that names its reign. If it names no year, it stands for the whole reign."""
    year = year_of(reign, phrase)
    if year is None:
        first, last = (_months(end, reign) for end in reign.period)
        return Dating(Moment(reign), first[0].first_day, last[-1].last_day)

    doubts = []
    if year > reign.last_year:
        if not phrase.year:
            raise Undated(f"{reign} has no such cyclical year")
        doubts.append("counted on past the end of the reign")
    if phrase.year_cycle not in (None, year_in_cycle(year)):
        doubts.append("the cyclical year disagrees")
    dating = _within_year(phrase, Moment(reign, year), Moment())
    return replace(dating, doubts=(*doubts, *dating.doubts))


def carried(phrase: Phrase, last: Moment) -> tuple[Dating, str]:
    """A date that leans on the last one, and how it does so."""
    if phrase.bare_cycle and last.month and not last.by_cycle:
        phrase = Phrase(day_cycle=phrase.year_cycle)

    if phrase.year:
        year, basis = _numbered_year(phrase, last), f"reign carried from {last.words}"
    elif phrase.years_on is None and phrase.year_cycle is not None:
        year, basis = _cyclical_year(phrase.year_cycle, last), f"nearest such year to {last.words}"
    elif last.year is None:
        raise Undated("no year to carry forward")
    elif phrase.years_on:
        year, basis = last.year + phrase.years_on, f"counted from {last.words}"
    else:
        year, basis = last.year, f"year carried from {last.words}"

    moment = last
    if phrase.gives_year:
        reign = last.reign
        has_ended = reign and not phrase.year and gap(reign.period, [(year, year)]) > 0
        moment = Moment(None if has_ended else reign, year)
    dating = _within_year(phrase, moment, last)
    if dating.doubts and last.year is not None and year < last.year:
        raise Undated(f"would go back in time, and {dating.doubts[0]}")
    return dating, basis


def _numbered_year(phrase: Phrase, last: Moment) -> int:
    reign = last.reign
    # 桓公八年 is in no reign that went before it, but in annals 為皇后三年春 just opens a year.
    is_ours = not phrase.owner or (reign is not None and phrase.owner == folded(reign.dynasty))
    if not is_ours and not last.is_followed_by(phrase):
        raise Undated("counted by a ruler or reign that the tables lack")
    if reign is None:
        raise Undated("no reign to carry forward")

    year = reign.first_year + (phrase.year or 1) - 1
    # Some went on counting by a reign that had ended, but then the text has led up to it.
    has_overrun = last.year is not None and last.year > reign.last_year
    if year > reign.last_year and not (has_overrun or last.is_followed_by(phrase)):
        raise Undated(f"{reign} had no such year")
    if phrase.year == 1 and last.year not in (None, year):
        raise Undated("the first year of a reign that is not named")
    if phrase.year_cycle not in (None, year_in_cycle(year)):
        raise Undated(f"the cyclical year does not fit {reign}")
    return year


def _cyclical_year(place: int, last: Moment) -> int:
    near = last.earliest_year
    if near is None:
        raise Undated("no year nearby to place the cycle")
    earliest = near - _LOOK_BACK
    return earliest + (place - year_in_cycle(earliest)) % 60


def _within_year(phrase: Phrase, moment: Moment, last: Moment) -> Dating:
    """Narrow the year to a season, month or day.

    Where the calendar lacks the month or day that a date gives, the larger part that the date
    itself gives still stands, with a doubt.
    """
    assert moment.year is not None
    months = _months(moment.year, moment.reign)
    if phrase.gives_year:
        by_cycle = phrase.year_cycle is not None and not phrase.year and phrase.day_cycle is None
        moment = replace(moment, by_cycle=by_cycle)

    if phrase.gives_month:
        month = _month(phrase, months, moment, last)
        if month is not None:
            return _within_month(phrase, replace(moment, year=month.year, month=month), last)
        if not phrase.gives_year:
            raise Undated("the year has no such month")
        doubts = ("the year has no such month",)
        return Dating(moment, months[0].first_day, months[-1].last_day, doubts)
    if phrase.season is not None:
        months = _season(months, phrase.season)
    elif not phrase.gives_year:
        return _within_month(phrase, moment, last)
    return Dating(replace(moment, month=None, day=None), months[0].first_day, months[-1].last_day)


def _within_month(phrase: Phrase, moment: Moment, last: Moment) -> Dating:
    month = moment.month
    if month is None:
        raise Undated("no month to carry forward")
    whole_month = Dating(replace(moment, day=None), month.first_day, month.last_day)
    if not phrase.gives_day:
        return whole_month

    day = _day(phrase, month, last)
    if day is not None:
        month = calendar().month_of(day, moment.reign) or month  # 明日 may open the next one
        return Dating(replace(moment, year=month.year, month=month, day=day), day, day)
    if not phrase.gives_month:
        raise Undated("the month has no such day")
    return replace(whole_month, doubts=("the month has no such day",))


def _months(year: int, reign: Reign | None) -> list[Month]:
    months = calendar().months(year, reign)
    if not months:
        raise Undated("outside the years that the tables cover")
    return months


def _season(months: list[Month], season: int) -> list[Month]:
    """When the new year was moved, a year could have two winters. This is the first."""
    named = [month for month in months if (month.number - 1) // 3 == season]
    return [month for month in named if month.first_day - named[0].first_day < 120] or months


def _month(phrase: Phrase, months: list[Month], moment: Moment, last: Moment) -> Month | None:
    if phrase.months_on is not None:
        if last.month is None:
            raise Undated("no month to count from")
        if phrase.months_on == 0:
            return last.month
        return calendar().month_of(last.month.last_day + 1, moment.reign)

    month = _named_month(phrase, months)
    # A 正月 that follows a 十二月 is in the new year, though the text may not say so.
    previous = None if phrase.gives_year else last.month
    if month and previous and previous.first_day - month.first_day > _MOST_OF_A_YEAR:
        return _named_month(phrase, _months(month.year + 1, moment.reign))
    return month


def _named_month(phrase: Phrase, months: list[Month]) -> Month | None:
    fitting = [m for m in months if m.leap == phrase.leap and phrase.month in (None, m.number)]
    if not fitting and phrase.month == 12:
        fitting = [month for month in months if month.number == _WU_ZETIAN_LA_MONTH]
    return fitting[0] if fitting else None


def _day(phrase: Phrase, month: Month, last: Moment) -> int | None:
    if phrase.days_on is not None:
        if last.day is None:
            raise Undated("no day to count from")
        return last.day + phrase.days_on
    if phrase.day_cycle is not None and phrase.day is None:
        day = month.first_day + (phrase.day_cycle - day_in_cycle(month.first_day)) % 60
    elif phrase.day is None or phrase.day == LAST_DAY:
        day = month.last_day
    else:
        day = month.first_day + phrase.day - 1
    return day if day <= month.last_day else None
