"""Rulers, with the titles and names by which texts know them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ...documents.days import Years
from ...documents.variants import folded
from .sources import listed, own_rows, sanmiao_rows, whole
from .states import FOREIGN, MAIN, State, states, states_by_sanmiao_id

_TITLE = re.compile("[帝王公侯后主祖宗君]$|天皇$")
_TEMPLE_NAME = re.compile(".[祖宗]")
_SHORTEST_BARE_TITLE = 3  # 光武帝 is also 光武, but 武帝 is never 武
# sanmiao's slips in Korea and Japan, and the titles by which three kings are known today.
_RETITLED = {
    "16411": ("明正天皇",),
    "16434": ("新大王",),
    "16445": ("廣開土王", "好太王"),
    "16586": ("毅宗",),
    "16601": ("禑王", "辛禑"),
    "16602": ("昌王", "辛昌"),
    "16622": ("宣祖", "宣宗"),
    "16630": ("英祖", "英宗"),
    "16633": ("正祖", "正宗"),
}


@dataclass(frozen=True, eq=False)
class Ruler:
    state: State
    first_year: int
    """That of the accession."""
    last_year: int
    titles: tuple[str, ...]
    """Without the dynasty, and the usual one first: 武帝, 孝武帝, 世宗."""
    names: tuple[str, ...]
    """Personal names, the usual one first: 劉徹."""
    counted_from: int | None = None
    """The year that texts call his first, if they count years by him and not by a reign name."""
    restored_in: tuple[int, ...] = ()

    @property
    def identity(self) -> str:
        """The dynasty and the usual title, as in 唐太宗. No two rulers have the same.

        One who has no title, or is of a regional state, is known by name, as 苻堅 is.
        """
        by_name = not self.titles or (self.names and self.state.kind not in (MAIN, FOREIGN))
        return self.names[0] if by_name else self.state.called[0] + self.titles[0]

    @property
    def period(self) -> Years:
        return self.first_year, self.last_year


@cache
def rulers() -> tuple[Ruler, ...]:
    own = list(_own_rulers())
    covered = {ruler.state for ruler in own}
    return (*own, *(ruler for ruler in _sanmiao_rulers() if ruler.state not in covered))


def rulers_called(name: str) -> tuple[Ruler, ...]:
    """Those whom a folded name may mean: 太宗, 唐太宗, 太宗文皇帝, 孝文, 漢武 or 李世民."""
    return _by_name().get(name, ())


@cache
def _by_name() -> dict[str, tuple[Ruler, ...]]:
    found: dict[str, tuple[Ruler, ...]] = defaultdict(tuple)
    for ruler in rulers():
        for name in set(folded(" ".join(_forms(ruler))).split()):
            found[name] += (ruler,)
    return dict(found)


def _forms(ruler: Ruler) -> Iterator[str]:
    temple_names = [title for title in ruler.titles if _TEMPLE_NAME.fullmatch(title)]
    epithets = [title[:-1] for title in ruler.titles if title.endswith("帝")]
    titles = [
        *ruler.titles,
        *(f"{name}皇帝" for name in temple_names),
        *(f"{name}{epithet}皇帝" for name in ["", *temple_names] for epithet in epithets),
        *(epithet for epithet in epithets if len(epithet) + 1 >= _SHORTEST_BARE_TITLE),
    ]
    yield from (*ruler.names, *titles)
    for state in ruler.state.called:
        yield from (state + title for title in titles)
        yield from (state + epithet for epithet in epithets if epithet in "文武")


def _own_rulers() -> Iterator[Ruler]:
    for row in own_rows("rulers.txt"):
        if len(row) == 1:
            state = states()[row[0]]
            continue
        first, last, titles, names, *counted = row
        counted_from = int(counted[0]) if counted else None
        accession, *again = map(int, listed(first))
        known_as = listed(titles), listed(names)
        yield Ruler(state, accession, int(last), *known_as, counted_from, tuple(again))


def _sanmiao_rulers() -> Iterator[Ruler]:
    tags = defaultdict(list)
    for row in sanmiao_rows("ruler_tags"):
        if row["era_prefix_only"] != "True":
            tags[row["person_id"]].append(row["string"])
    usual = {row["person_id"]: row["string"] for row in sanmiao_rows("rul_can_name")}
    counted_from = {
        str(whole(row["ruler_id"])): whole(row["era_start_year"])
        for row in reversed(sanmiao_rows("era_table"))
        if not row["era_name"]
    }
    terms = defaultdict(list)
    for row in sanmiao_rows("ruler_table"):
        if row["dyn_id"] in states_by_sanmiao_id() and row["emp_end_year"]:
            terms[row["person_id"]].append(row)

    for id, rows in terms.items():
        state = states_by_sanmiao_id()[rows[0]["dyn_id"]]
        years = [whole(row[end]) for row in rows for end in ("emp_start_year", "emp_end_year")]
        # Left out are titles that run into a name, such as 秦王劉曜, and slips such as 後皇主.
        known = [tag for tag in tags[id] if not re.search(".[王公侯帝].|皇[皇主王侯]", tag)]
        titles = _RETITLED.get(id) or tuple(filter(_TITLE.search, known))
        names = [tag for tag in tags[id] if not _TITLE.search(tag) and tag in known]
        if state.kind == FOREIGN:
            titles, names = titles or tuple(tags[id]), []
            counted_from.setdefault(id, min(years))
        elif not names:
            names = [tag for tag in tags[id] if not _TITLE.search(tag)][:1]
        names.sort(key=lambda name: (not usual.get(id, "").endswith(name), len(name)))
        if titles or names:
            yield Ruler(state, min(years), max(years), titles, (*names,), counted_from.get(id))
