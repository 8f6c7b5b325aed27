"""Western dates as spans hold them: ISO 8601, proleptic Gregorian, with 1 BC as the year 0.

Days are counted as Julian Day Numbers.
"""

import re
from collections.abc import Iterable
from datetime import date

LONGEST_MONTH, LONGEST_YEAR = 30, 385  # days

_ORDINAL_TO_JULIAN_DAY = 1721425
_DAYS_IN_400_YEARS = 146097
_ISO = re.compile(r"(-?\d{1,4})(?:-(\d\d)(?:-(\d\d))?)?(?!\d)")


Years = tuple[int, int]
"""The first and the last."""


def gap(period: Years, others: Iterable[Years]) -> int:
    """The years between a period and the nearest of the others; 0 if they overlap."""
    return min(max(first - period[1], period[0] - last, 0) for first, last in others)


def iso(day: int) -> str:
    """In the proleptic Gregorian calendar, as TEI writes it."""
    year, month, day_of_month = year_month_day(day)
    return f"{'-' if year < 0 else ''}{abs(year):04}-{month:02}-{day_of_month:02}"


def iso_year(text: object) -> int | None:
    match = _ISO.match(str(text))
    return int(match[1]) if match else None


def years_between(first: object, last: object) -> Years | None:
    """The years of two ISO dates, of which one may be missing. A date of a year or less has one
    year, that of its first day, although a lunar year runs into the next Western one."""
    first, last = first or last, last or first
    first_year, last_year = iso_year(first), iso_year(last)
    if first_year is None or last_year is None:
        return None
    days = (iso_day(last) or 0) - (iso_day(first) or 0)
    is_one_year = days < LONGEST_YEAR and str(first).lstrip("-").count("-") == 2
    return first_year, first_year if is_one_year else max(first_year, last_year)


def iso_day(text: object) -> int | None:
    """The day of an ISO date. A bare year gives its middle, which lies in the lunar year too."""
    match = _ISO.match(str(text))
    if not match:
        return None
    cycles, year = divmod(int(match[1]) - 1, 400)
    try:
        ordinal = date(year + 1, int(match[2] or 7), int(match[3] or 15)).toordinal()
    except ValueError:
        return None
    return ordinal + cycles * _DAYS_IN_400_YEARS + _ORDINAL_TO_JULIAN_DAY


def year_month_day(day: int) -> tuple[int, int, int]:
    # `date` has no years before 1, but the Gregorian calendar repeats every 400 years.
    cycles, ordinal = divmod(day - _ORDINAL_TO_JULIAN_DAY - 1, _DAYS_IN_400_YEARS)
    within = date.fromordinal(ordinal + 1)
    return within.year + 400 * cycles, within.month, within.day
