"""China's reigns and lunar months, from the tables of Daniel Patrick Morgan's sanmiao.

Years are astronomical (1 BC is 0), and a lunar year has the number of the Western year that it
mostly overlaps. Days are Julian Day Numbers.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ...documents.days import Years, year_month_day
from ...documents.variants import folded

if TYPE_CHECKING:
    from pandas import DataFrame

# The first and last years of the reigns that sanmiao 0.2.12 misstates, by its own first year.
_ERRATA = {
    ("前元", -179): (-178, -163),
    ("前元", -156): (-155, -149),
    ("神龍", 705): (705, 707),
    ("天福", 941): (936, 944),
    ("神冊", 916): (916, 922),
    ("嘉祐", 1054): (1056, 1063),
    ("明受", 1129): (1129, 1129),
    ("至治", 1321): (1321, 1323),
    ("天曆", 1328): (1328, 1330),
    ("宣光", 1370): (1371, 1379),
    ("建文", 1398): (1399, 1402),
    ("永樂", 1402): (1403, 1424),
}
# It has these only under the states that borrowed them from the Later Jin.
_OF_LATER_JIN = (("天福", 936), ("開運", 944))

# Those whose reigns head the annals of a standard history, under the tables' names for them.
_MAIN_DYNASTIES = frozenset(
    "秦 西漢 新 更始 東漢 三國魏 三國蜀 三國吳 晉 劉宋 南齊 南梁 陳 北魏 東魏 西魏 北齊 北周 "
    "隋 唐 周 後梁 後唐 後晉 後漢 後周 宋 遼 金 元 明 清".split()
)


class Month(NamedTuple):
    year: int
    number: int
    """Under Empress Wu, 13 is 臘月 and 14 is 一月, which followed 正月 in that order."""
    leap: bool
    first_day: int
    last_day: int


@dataclass(frozen=True)
class Reign:
    name: str
    dynasty: str
    first_year: int
    last_year: int
    calendar: int
    """Rival states kept rival calendars, which sanmiao numbers."""
    owners: frozenset[str]
    """The folded names of its dynasties and rulers, which a text may put before it."""
    main: bool
    """Whether it is a main dynasty's, rather than a regional state's."""
    named_for_ruler: bool = False

    @property
    def period(self) -> Years:
        return self.first_year, self.last_year

    def __str__(self) -> str:
        return f"{self.name} of {self.dynasty}"


class Calendar:
    def __init__(self) -> None:
        # Imported late, since it brings pandas, which a text without dates can do without.
        from sanmiao import prepare_tables

        eras, dynasties, rulers, months, dynasty_tags, ruler_tags, _ = prepare_tables(civ=["c"])
        dynasty_names = _dynasty_names(dynasties, dynasty_tags)
        ruler_names = ruler_tags.groupby("person_id")["string"].agg(list).to_dict()

        self.reigns = _reigns(eras, dynasties, dynasty_names, ruler_names)
        """By folded name."""
        self.periods: dict[str, set[tuple[int, int]]] = defaultdict(set)
        """The first and last years of each dynasty and ruler that a folded name may mean."""
        for row in dynasties.dropna(subset="dyn_start_year").itertuples():
            for name in dynasty_names[row.dyn_id]:
                self.periods[folded(name)].add((int(row.dyn_start_year), int(row.dyn_end_year)))
        self.dynasty_names = frozenset(self.periods)
        for row in rulers.dropna(subset=["emp_start_year", "emp_end_year"]).itertuples():
            for name in ruler_names.get(row.person_id, ()):
                self.periods[folded(name)].add((int(row.emp_start_year), int(row.emp_end_year)))

        self._months: dict[int, dict[int, list[Month]]] = defaultdict(lambda: defaultdict(list))
        for row in months.sort_values("nmd_jdn").itertuples():
            days = int(row.nmd_jdn + 0.5), int(row.hui_jdn + 0.5)
            month = Month(row.ind_year, row.month, bool(row.intercalary), *days)
            self._months[row.ind_year][row.cal_stream].append(month)

    def months(self, year: int, reign: Reign | None) -> list[Month]:
        """A year's months in order: by the reign's own calendar, if that covers the whole year."""
        calendars = self._months.get(year, {})
        own = calendars.get(reign.calendar, []) if reign else []
        return own if len(own) >= 12 else max(calendars.values(), key=len, default=[])

    def month_of(self, day: int, reign: Reign | None) -> Month | None:
        western_year = year_month_day(day)[0]
        for year in western_year, western_year - 1, western_year + 1:
            for month in self.months(year, reign):
                if month.first_day <= day <= month.last_day:
                    return month
        return None


@cache
def calendar() -> Calendar:
    return Calendar()


def gap(period: Years, others: Iterable[Years]) -> int:
    """The years between a period and the nearest of the others; 0 if they overlap."""
    return min(max(first - period[1], period[0] - last, 0) for first, last in others)


def year_in_cycle(year: int) -> int:
    """Its place in the cycle of sixty, where 甲子 is 0."""
    return (year - 4) % 60


def day_in_cycle(day: int) -> int:
    return (day + 49) % 60


def _dynasty_names(dynasties: "DataFrame", tags: "DataFrame") -> dict[int, set[str]]:
    """What texts call each dynasty. The tables say 南齊 and 楚(馬) where texts say 齊 and 楚."""
    names: dict[int, set[str]] = defaultdict(set)
    for row in dynasties.itertuples():
        name = re.split("[(（]", row.dyn_name)[0].removesuffix("國")
        names[row.dyn_id] |= {name} if name in ("三", "五代", "更始") else {name, name[-1]}
    for row in tags.itertuples():
        names[row.dyn_id].add(row.string)
    return names


def _reigns(
    eras: "DataFrame",
    dynasties: "DataFrame",
    dynasty_names: dict[int, set[str]],
    ruler_names: dict[int, list[str]],
) -> dict[str, list[Reign]]:
    dynasty_of = dict(zip(dynasties["dyn_id"], dynasties["dyn_name"], strict=True))
    by_name: dict[str, list[Reign]] = defaultdict(list)
    for row in eras.fillna({"era_name": ""}).sort_values("era_start_jdn").itertuples():
        stated = int(row.era_start_year), int(row.era_end_year)
        dynasty, rulers = dynasty_of[row.dyn_id], ruler_names.get(row.ruler_id, [])
        owners = [*dynasty_names[row.dyn_id], *rulers]
        if (row.era_name, stated[0]) in _OF_LATER_JIN:
            dynasty, owners = "後晉", [*owners, "晉"]
        reign = Reign(
            row.era_name,
            dynasty,
            *_ERRATA.get((row.era_name, stated[0]), stated),
            calendar=int(row.cal_stream),
            owners=frozenset(map(folded, owners)),
            main=dynasty in _MAIN_DYNASTIES,
        )
        if reign.name not in ("", "庚子", "燕王"):  # the last two nearly always mean something else
            _add(by_name[folded(reign.name)], reign)
        # Before there were reign names, years were counted by the ruler: 惠帝二年, and 漢五年 too.
        if reign.name == "前元" or (not reign.name and stated[0] != -179):
            founder = ["漢"] if "劉邦" in rulers else []
            for name in [*(ruler.removeprefix(dynasty) for ruler in rulers), *founder]:
                _add(by_name[folded(name)], replace(reign, name=name, named_for_ruler=True))
    return _with_other_spellings(by_name)


def _add(namesakes: list[Reign], new: Reign) -> None:
    """The tables repeat a reign for each ruler and vassal who kept it. Here it is one reign."""
    for at, old in enumerate(namesakes):
        continues = old.dynasty == new.dynasty and new.first_year <= old.last_year + 1
        if continues or old.first_year == new.first_year:
            kept = new if new.main and not old.main else old
            last_year = max(old.last_year, new.last_year)
            namesakes[at] = replace(kept, last_year=last_year, owners=old.owners | new.owners)
            return
    namesakes.append(new)


def _with_other_spellings(by_name: dict[str, list[Reign]]) -> dict[str, list[Reign]]:
    """Texts write 太和 for 大和, 太始 for 泰始 and 祥符 for 大中祥符."""
    spelt = defaultdict(list, {name: list(reigns) for name, reigns in by_name.items()})
    for name, reigns in by_name.items():
        others = {re.sub("[大太泰]", great, name) for great in "大太泰"}
        if len(name) == 4:
            others.add(name[2:])
        for other in sorted(others - {name}):
            known = {reign.first_year for reign in spelt[other]}
            spelt[other] += [
                reign
                for reign in reigns
                if reign.first_year not in known and not reign.named_for_ruler
            ]
    return {name: reigns for name, reigns in spelt.items() if reigns}
