"""The months that each state kept: sanmiao's, as mended_months.txt mends them.

Years are astronomical (1 BC is 0), and a lunar year has the number of the Western year that it
mostly overlaps. Days are Julian Day Numbers.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from ...documents.days import iso_day, year_month_day
from .sources import own_rows, sanmiao_file, whole

# For the years that a calendar lacks: first that of the Sui and later dynasties, then the Han's.
_FALLBACKS = 3, 1
# The year from which Japan and Korea kept the Western calendar. China did from 1912.
_WESTERN_FROM = {4: 1873, 5: 1896}
_LAST_LUNAR_YEAR = 1911
_OF_EMPRESS_WU = {"13": "臘", "14": "一"}
_NUMBERS = {"臘": 12, "一": 1, "子": 11, "丑": 12, "寅": 1, "卯": 2, "辰": 3}
_SAME_MOON = 2  # days by which two tables may differ on the start of one month


@dataclass(frozen=True, eq=False, slots=True)
class Month:
    year: int
    name: str
    """Its number. But Empress Wu's years began with 1, 臘 and 一, and 762 with 子 to 辰."""
    leap: bool
    first_day: int
    last_day: int

    @property
    def number(self) -> int:
        return _NUMBERS.get(self.name) or int(self.name)


@cache
def months_of(year: int, calendar: int) -> tuple[Month, ...]:
    """A year's months in order. There are none before 246 BC."""
    if is_western(year, calendar):
        return _western_months(year)
    for each in calendar, *_FALLBACKS:
        months = kept_months(year, each)
        # A state's first or last year may be cut short in the table, but so were 8, 237 and 689.
        if len(months) >= 12 or (months and all(_has(year + step, each) for step in (-1, 1))):
            return months
    return ()


def is_western(year: int, calendar: int) -> bool:
    return year >= _WESTERN_FROM.get(calendar, _LAST_LUNAR_YEAR + 1)


def month_of(day: int, calendar: int) -> Month | None:
    western_year = year_month_day(day)[0]
    for year in western_year, western_year - 1, western_year + 1:
        for month in months_of(year, calendar):
            if month.first_day <= day <= month.last_day:
                return month
    return None


def year_in_cycle(year: int) -> int:
    """Its place in the cycle of sixty, where 甲子 is 0."""
    return (year - 4) % 60


def day_in_cycle(day: int) -> int:
    return (day + 49) % 60


@cache
def kept_months(year: int, calendar: int) -> tuple[Month, ...]:
    """Those that the mended table has for just this calendar."""
    mends = _mends()[calendar]
    months = list(mends.get(year, ()))
    # A row may be filed under any year, so the mends that replace it are found by its days.
    for row in _rows(calendar).get(year, ()):
        _, _, number, leap, _, first, last, _ = row.split(",", 7)
        first_day, last_day = int(float(first) + 0.5), int(float(last) + 0.5)
        western_year = year_month_day(first_day)[0]
        nearby = (mend for step in (-1, 0, 1) for mend in mends.get(western_year + step, ()))
        if not any(m.first_day <= first_day + _SAME_MOON <= m.last_day for m in nearby):
            name = _OF_EMPRESS_WU.get(number, number)
            months.append(Month(year, name, bool(whole(leap)), first_day, last_day))
    return tuple(sorted(months, key=lambda month: month.first_day))


def _has(year: int, calendar: int) -> bool:
    return year in _rows(calendar)


@cache
def _rows(calendar: int) -> dict[int, list[str]]:
    """One calendar's lines by year, unparsed: a text needs a few years of the 95,000 months."""
    table, opening = _table(), f"\n{calendar},"
    last_row = table.rfind(opening)
    stretch = table[table.find(opening) : table.find("\n", last_row + 1)] if last_row >= 0 else ""
    rows = defaultdict(list)
    for line in stretch.split(opening)[1:]:
        rows[int(line[: line.index(",")])].append(line.partition("\n")[0])
    return dict(rows)


@cache
def _table() -> str:
    return sanmiao_file("lunar_table_dump").read_text("utf-8") + "\n"


@cache
def _mends() -> dict[int, dict[int, list[Month]]]:
    mends: dict[int, dict[int, list[Month]]] = defaultdict(dict)
    for calendar, first, last, year, name in own_rows("mended_months.txt"):
        month = Month(int(year), name.removeprefix("閏"), "閏" in name, _day(first), _day(last))
        mends[int(calendar)].setdefault(month.year, []).append(month)
    return mends


def _western_months(year: int) -> tuple[Month, ...]:
    firsts = [_day(f"{year + n // 12:04}-{n % 12 + 1:02}-01") for n in range(13)]
    return tuple(Month(year, str(n + 1), False, firsts[n], firsts[n + 1] - 1) for n in range(12))


def _day(text: str) -> int:
    day = iso_day(text)
    assert day is not None
    return day
