"""TEI's date attributes, as the first and last day that a span holds.

`when`, `from` and the like follow XML Schema, which has no year 0: -0119 is 119 BC. Their `-iso`
forms follow ISO 8601, as spans do, where that year is -0118.
"""

import calendar
import logging
import re
from datetime import date, timedelta
from typing import NamedTuple

from ...documents.days import iso, iso_day
from .parser import Attributes

logger = logging.getLogger(__name__)

_FIRST = ("from-iso", "from", "when-iso", "when", "notBefore-iso", "notBefore")
_LAST = ("to-iso", "to", "when-iso", "when", "notAfter-iso", "notAfter")
# A day of any year, a time of day, a bare duration, or something that recurs.
_WITHOUT_YEAR = re.compile(r"--|T?\d\d[:,.]|T\d|P[^/]*$|R\d*/")
_TIME_AND_ZONE = re.compile(r"T[\d:.,Z+-]*$|Z$|[+-]\d\d:\d\d$")
_YEAR = r"(?P<year>[+-]?\d{1,4}|[+-]0{1,2}\d{4})"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"{_YEAR}(?:-(?P<month>\d\d)(?:-(?P<day>\d\d))?)?",
        r"(?P<year>[+-]?\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>[+-]?\d{4})-?(?P<ordinal>\d{3})",
        r"(?P<year>[+-]?\d{4})-?W(?P<week>\d\d)(?:-?(?P<weekday>\d))?",
    )
]
_DURATION = re.compile(r"P(?:(\d{1,4})Y)?(?:(\d{1,5})M)?(?:(\d{1,5})W)?(?:(\d{1,6})D)?(?:T.+)?")


class _Period(NamedTuple):
    """Each end is a year, a month or a day, in ISO 8601."""

    first: str
    last: str


def days_of(attributes: Attributes) -> dict[str, str]:
    """The keys `from` and `to`, as far as the attributes give them. A value without a year gives
    neither, and leaves the date to the resolver."""
    periods = {}
    for name in attributes.keys() & {*_FIRST, *_LAST}:
        try:
            periods[name] = _period(attributes[name].strip(), is_iso=name.endswith("-iso"))
        except ValueError:
            logger.warning('%s="%s" is no date, and is not read', name, attributes[name][:40])
    days = {}
    for key, names in ("from", _FIRST), ("to", _LAST):
        period = next(filter(None, map(periods.get, names)), None)
        if period:
            days[key] = period.first if key == "from" else period.last

    duration = attributes.get("dur-iso") or attributes.get("dur") or ""
    has_end = periods.get("to") or periods.get("to-iso")
    if "from" in days and not has_end and _DURATION.fullmatch(duration):
        days["to"] = _lasting(days["from"], duration, 1)
    return days


def _period(value: str, is_iso: bool) -> _Period | None:
    if not value or _WITHOUT_YEAR.match(value):
        return None
    start, is_interval, end = value.partition("/")
    if not is_interval:
        if is_iso and re.fullmatch(r"\d\d", value):  # a century
            return _Period(f"{value}00", f"{value}99")
        return _point(value, is_iso)
    if start.startswith("P"):
        last = _point(end, is_iso).last
        return _Period(_lasting(last, start, -1), last)
    first = _point(start, is_iso).first
    if end.startswith("P"):
        return _Period(first, _lasting(first, end, 1))
    if re.fullmatch(r"\d\d:[\d:.,Z+-]+", end):  # a later hour of the same day
        return _Period(first, first)
    end = _TIME_AND_ZONE.sub("", end)
    if re.fullmatch(r"\d\d(-\d\d)?", end) and len(first) > 5:  # 1080-02-01/15
        end = first[: -len(end)] + end
    return _Period(first, _point(end, is_iso).last)


def _point(value: str, is_iso: bool) -> _Period:
    plain = _TIME_AND_ZONE.sub("", value)
    match = next(filter(None, (form.fullmatch(plain) for form in _FORMS)), None)
    if not match:
        raise ValueError(value)
    parts = {name: int(digits) for name, digits in match.groupdict().items() if digits}
    year = parts["year"] + (parts["year"] < 0 and not is_iso)
    alike = _alike(year)
    if "week" in parts:
        weekdays = (parts["weekday"],) * 2 if "weekday" in parts else (1, 7)
        first, last = (date.fromisocalendar(alike, parts["week"], each) for each in weekdays)
        return _Period(_written(first, year - alike), _written(last, year - alike))
    if "ordinal" in parts:
        day = date(alike, 1, 1) + timedelta(parts["ordinal"] - 1)
        if day.year != alike:
            raise ValueError(value)
    else:
        day = date(alike, parts.get("month", 1), parts.get("day", 1))
    whole = _written(day, year - alike)
    own = whole if parts.keys() & {"day", "ordinal"} else whole[: -3 if "month" in parts else -6]
    return _Period(own, own)


def _lasting(edge: str, duration: str, direction: int) -> str:
    """The last day of a period that begins with `edge`, or with a `direction` of -1, the first day
    of one that ends with it."""
    match = _DURATION.fullmatch(duration)
    if not match:
        raise ValueError(duration)
    years, months, weeks, days = (direction * int(each or 0) for each in match.groups())
    year, *rest = (int(each) for each in re.findall(r"^-?\d+|(?<=-)\d+", edge))
    month, day = (*rest, 1, 1)[:2] if direction > 0 else (*rest, *(12, 31)[len(rest) :])
    if not (years or months or weeks or days):
        return edge
    year, month = divmod(12 * (year + years) + month - 1 + months, 12)
    day = min(day, calendar.monthrange(_alike(year), month + 1)[1])
    reached = iso_day(_written(date(_alike(year), month + 1, day), year - _alike(year)))
    return iso(reached + 7 * weeks + days - direction) if reached else edge


def _alike(year: int) -> int:
    """A year that `date` can hold and that has the same calendar, which repeats after 400."""
    return 2000 + year % 400


def _written(day: date, years_later: int) -> str:
    year = day.year + years_later
    return f"{'-' if year < 0 else ''}{abs(year):04}-{day.month:02}-{day.day:02}"
