import lzma
import os
import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import pytest
from lunar_python import LunarYear

from guji_ner.documents.days import iso, year_month_day
from guji_ner.resolution.calendar.months import kept_months, month_of, months_of, year_in_cycle
from guji_ner.resolution.calendar.states import states

CHINA, JAPAN, KOREA = (1, 2, 3, 9), (4,), (5, 6, 7, 8)
YEARS = range(-245, 1912)
# The new year was moved in these years, or the months were renamed.
REFORMS = {-103, 8, 237, *range(689, 701), 761, 762}


def every_month(calendar):
    return [month for year in YEARS for month in kept_months(year, calendar)]


def comes_next(month, later):
    if later.leap:
        return not month.leap and (later.year, later.number) == (month.year, month.number)
    opens_year = later.number == (10 if later.year <= -103 else 1)
    return (later.year, later.number) == (month.year + opens_year, month.number % 12 + 1)


@pytest.mark.parametrize("calendar", [*CHINA, *JAPAN, *KOREA])
def test_all_months_last_29_or_30_days_and_touch_and_are_numbered_in_order(calendar):
    months = every_month(calendar)
    assert len(months) >= 12
    assert [m for m in months if m.last_day - m.first_day + 1 not in (29, 30)] == []
    # A calendar may be out of use for some decades, as when its state has fallen.
    pairs = [(a, b) for a, b in pairwise(months) if b.year - a.year < 20]
    assert [(a, b) for a, b in pairs if b.first_day != a.last_day + 1] == []
    assert [(a, b) for a, b in pairs if a.year not in REFORMS and not comes_next(a, b)] == []


def test_every_state_has_a_whole_year_for_each_of_its_years():
    for state in states().values():
        for year in range(max(state.first_year, -245), min(state.last_year, 1950) + 1):
            assert len(months_of(year, state.calendar)) >= 10, (state.name, year)


def test_a_second_library_agrees_on_the_months_since_the_sui():
    """lunar-python has one calendar, and no names for the months that were renamed."""
    differing = set()
    for year in set(range(590, 1912, 9)).union([600, 1232, 1233, 1716, 1718, 1737, 1740]) - REFORMS:
        theirs = {
            (abs(month.getMonth()), month.isLeap()): month.getFirstJulianDay()
            for month in LunarYear.fromYear(year).getMonthsInYear()
        }
        for month in months_of(year, 3):
            if abs(theirs.get((month.number, month.leap), 0) - month.first_day) > 2:
                differing.add(year)
    assert differing == {725}  # where DILA is with sanmiao


@pytest.mark.skipif("GUJI_NER_DATA" not in os.environ, reason="GUJI_NER_DATA is not set")
@pytest.mark.parametrize(
    ("land", "calendars", "disputed"),
    [
        ("chinese", CHINA, {-203, -161, -160, 23, 480, 502, 559, 589, 678, 809}),
        ("japanese", JAPAN, {1870}),
        ("korean", KOREA, {23, 761, 1029}),
    ],
)
def test_dila_agrees_but_for_the_years_that_the_docs_list(land, calendars, disputed):
    path = Path(os.environ["GUJI_NER_DATA"], "references", f"dila_time_{land}.sql.xz")
    theirs = defaultdict(set)
    for line in lzma.decompress(path.read_bytes()).decode().splitlines():
        if line.startswith("INSERT INTO `t_month` "):
            for row in re.findall(r"\((.*?)\)", line):
                _, _, number, _, leap, _, first, _, cycle, start_from, *_ = row.split(",")
                first_day = int(first) - int(start_from) + 1
                theirs[first_day].add((cycle.strip("'"), int(number), leap != "0"))

    def cycle_of(year):
        place = year_in_cycle(year)
        return "甲乙丙丁戊己庚辛壬癸"[place % 10] + "子丑寅卯辰巳午未申酉戌亥"[place % 12]

    differing = set()
    for month in (month for calendar in calendars for month in every_month(calendar)):
        near = set().union(*(theirs.get(month.first_day + days, ()) for days in range(-2, 3)))
        is_same = (cycle_of(month.year), month.number, month.leap) in near
        if near and month.name.isdigit() and not is_same:
            differing.add(month.year)
    assert differing == disputed


def test_a_day_finds_its_month_in_lunar_and_in_western_years():
    last = months_of(1911, 3)[-1]
    assert iso(last.last_day) == "1912-02-17"
    assert month_of(last.first_day - 40, 3) is months_of(1911, 3)[-3]
    assert year_month_day(months_of(1904, 4)[1].last_day) == (1904, 2, 29)
    assert months_of(-300, 1) == ()
