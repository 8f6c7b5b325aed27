"""Ids, years and degrees, as people and their spreadsheets write them."""

import re
import unicodedata

_YEAR = re.compile(r"-?(?:\d[,. ']\d{3}(?!\d)|\d+)")  # a spreadsheet may write 1037 as 1,037
_BEFORE_COMMON_ERA = re.compile(r"前|B\.?C", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(\d+)\.0")  # pandas writes the id 3767 so, if any id is missing
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
# What databases, pandas and a spreadsheet's failed formulas leave where there is no value.
_NO_VALUE = re.compile(r"null|na|n/a|nan|none|[-—?？]|\\N|#N/A|#[A-Z/0]+[!?]", re.IGNORECASE)
_NUMBER = r"\d+(?:\.\d+)?"
_DEGREES = re.compile(
    rf"""(?P<before>[-+NSEW]|[北南][緯纬]|[東东西][經经])? (?P<degrees>{_NUMBER})
         (?:[°度] (?:(?P<minutes>{_NUMBER})['′分] (?:(?P<seconds>{_NUMBER})(?:["秒]|['′]{{2}}))?)?)?
         (?P<after>[NSEW])?""",
    re.VERBOSE | re.IGNORECASE,
)
_LIMITS = {"latitude": 90, "longitude": 180}


def value_of(cell: str) -> str:
    cell = cell.strip()
    return "" if _NO_VALUE.fullmatch(cell) else cell


def in_ascii(cell: str) -> str:
    """For the cells of codes and numbers, which a Chinese keyboard may type in full width."""
    return unicodedata.normalize("NFKC", value_of(cell)).replace("−", "-")


def id_of(cell: str) -> str:
    """Raises ValueError for a long id that a spreadsheet has rounded, as others may be too."""
    if cell.isdigit():
        return cell
    cell = value_of(cell)
    if _ROUNDED.fullmatch(cell):
        raise ValueError(f"the id must be written out, not rounded to {cell}")
    whole_number = _WHOLE_NUMBER.fullmatch(cell)
    return whole_number[1] if whole_number else cell


def year_of(cell: str) -> int | None:
    """The first number in 1037, 1037-01-08, 約600 or 前145. CBDB writes 0 if it has none."""
    cell = in_ascii(cell)
    match = _YEAR.search(cell)
    year = int(re.sub(r"[^-\d]", "", match[0])[:9]) if match else 0
    if year > 0 and _BEFORE_COMMON_ERA.search(cell):
        return 1 - year
    return year or None


def degrees_of(cell: str, column: str) -> float | None:
    """From 30.25, 30,25 or 30°15′N. Raises ValueError for what is no latitude or longitude."""
    limit = _LIMITS[column]
    try:
        degrees = float(cell) if cell else None
    except ValueError:
        degrees = _written_degrees(cell, column)
    if degrees is not None and not -limit <= degrees <= limit:
        if not value_of(cell):
            return None
        raise ValueError(f"the {column} must be from -{limit} to {limit}, not {cell!r}")
    return degrees


def _written_degrees(cell: str, column: str) -> float | None:
    plain = "".join(in_ascii(cell).split()).replace(",", ".")  # only a decimal comma is possible
    if not plain:
        return None
    match = _DEGREES.fullmatch(plain)
    if not match:
        raise ValueError(f"the {column} must be in degrees, not {cell!r}")
    parts = (float(match[unit] or 0) for unit in ("degrees", "minutes", "seconds"))
    degrees = round(sum(part / 60**place for place, part in enumerate(parts)), 8)
    side = (match["before"] or match["after"] or "+")[0].upper()
    return -degrees if side in "-SW南西" else degrees
