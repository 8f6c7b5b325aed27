"""Telling a person's edit of a cell from what a spreadsheet does to it by itself."""

import re
import unicodedata
from datetime import date, timedelta
from decimal import Decimal, InvalidOperation

from ..documents.days import iso_day
from ..errors import GujiNerError

_DATES, _LIMITS = ("from", "to"), {"latitude": 90, "longitude": 180}
_ISO_DATE = re.compile(r"-?\d{4}(-\d\d){0,2}")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?")
_MIDNIGHT = re.compile(r"[ T](0?0|12):00(:00)?( ?AM)?$", re.IGNORECASE)
_SCIENTIFIC = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DIGITS_KEPT = 15  # of a longer number, a spreadsheet turns the rest into zeros
_DAY_ZERO = date(1899, 12, 30)  # from which spreadsheets count days


def is_unchanged(key: str, cell: str, written: str) -> bool:
    if cell == written or not (cell and written):
        return cell == written
    if _is_same_number(cell, written, may_be_rounded=key in _LIMITS):
        return True
    is_typed_date = key in _DATES and not cell.isdigit() and _ISO_DATE.fullmatch(cell)
    return not is_typed_date and _is_same_date(cell, written)


def edited_value(key: str, cell: str, where: str) -> str | None:
    """The value that a person has typed, in the form that spans have."""
    if not cell or key == "identity":
        return cell or None
    plain = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if key in _DATES:
        return _date(key, _MIDNIGHT.sub("", plain), where)
    if key in _LIMITS:
        number = _number(plain)
        if number is None or abs(number) > _LIMITS[key]:
            raise GujiNerError(f"{where}: {cell} is no {key}; write decimal degrees, as in 31.04")
        return str(float(number))
    if _SCIENTIFIC.fullmatch(plain):
        raise GujiNerError(f"{where}: the id {cell} has lost digits; format the column as text")
    return cell.removesuffix(".0") if cell.removesuffix(".0").isdigit() else cell


def _date(key: str, cell: str, where: str) -> str:
    year_first = _YEAR_FIRST.fullmatch(cell)
    iso = "{}-{:0>2}-{:0>2}".format(*year_first.groups()) if year_first else cell
    if not _ISO_DATE.fullmatch(iso):
        raise GujiNerError(f"{where}: write {key} as 0583-02-01 is, not as {cell}")
    if iso_day(iso) is None:
        raise GujiNerError(f"{where}: {key} is {cell}, and there is no such day")
    return iso


def _number(cell: str) -> Decimal | None:
    in_thousands = re.fullmatch(r"\d{1,3}(,\d{3}){2,}", cell)
    try:
        number = Decimal(cell.replace(",", "" if in_thousands else "."))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _is_same_number(cell: str, written: str, may_be_rounded: bool) -> bool:
    """The id 007 comes back as 7 or 7.0, 120000000041 as 1.2E+11, and 30.66129 as 30.661."""
    now, then = _number(cell), _number(written)
    if now is None or then is None:
        return False
    if written.isdigit() and cell.replace(",", "") == written:
        return True
    last_place = int(now.as_tuple().exponent)
    if (
        len(cell) == len(written) > _DIGITS_KEPT
        and written.isdigit()
        and not cell[_DIGITS_KEPT:].strip("0")
    ):
        last_place = max(last_place, len(written) - _DIGITS_KEPT)
        return abs(now - then) < Decimal(10) ** last_place
    if may_be_rounded or _SCIENTIFIC.fullmatch(cell):
        return abs(now - then) * 2 <= Decimal(10) ** last_place
    return now == then


def _is_same_date(cell: str, written: str) -> bool:
    """1905-02-04 comes back as 1905/2/4, 2/4/05, 4-Feb-05 or 1862, and the id 3-12 as 12-Mar."""
    if not re.fullmatch(r"\d+([-/]\d+){1,2}", written):
        return False
    then = [int(number) for number in re.findall(r"\d+", written)]
    if cell.isdigit() and len(then) == 3 and int(cell) < 100_000:
        # Excel counts a 29 February 1900, so before that it is a day off.
        days = (_DAY_ZERO + timedelta(int(cell) + off) for off in (0, int(cell) < 60))
        return written in map(date.isoformat, days)
    parts = re.findall(r"\d+|[a-z]+", _MIDNIGHT.sub("", cell).lower())
    if not all(part.isdigit() or part[:3] in _MONTHS for part in parts):
        return False
    now = [int(part) if part.isdigit() else _MONTHS.index(part[:3]) + 1 for part in parts]
    if _YEAR_FIRST.fullmatch(_MIDNIGHT.sub("", cell)) and len(then) == 3:
        return now == then
    was_completed = len(then) == 2 and len(now) == 3 and not re.fullmatch(r"[\d-]+", cell)
    for number in then:
        same = next((each for each in (number, number % 100) if each in now), None)
        if same is None:
            return False
        now.remove(same)
    return not now or was_completed
