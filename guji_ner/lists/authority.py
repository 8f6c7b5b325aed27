"""A user's authority list: a table of names with ids, years, coordinates and anything else."""

import re
import unicodedata
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..characters import visible
from ..documents.keys import DECIDED, PLACE_KEYS, RESOLVED_KEYS, SEAL, Keys
from ..documents.kinds import PERSON, PLACE, kind_of
from ..documents.variants import folded
from ..errors import GujiNerError
from .sheets import ROWS_ABOVE_HEADINGS, Row, read_rows

# The headings that mean each of our columns, best first: ours, then CBDB's, CHGIS's and Chinese.
_HEADINGS = {
    "name": "c_name_chn namechn name_ft name_ch name 姓名 人名 地名 名稱 名称 名",
    "type": "type entity_group 類型 类型",
    "id": "id c_personid personid c_addr_id sys_id authorityid 規範碼 編號 编号",
    "aliases": "aliases alias c_alt_name_chn 別名 别名 字號 字号",
    "from": "from c_birthyear yearbirth c_firstyear beg_yr 生年",
    "to": "to c_deathyear yeardeath c_lastyear end_yr 卒年",
    "latitude": "latitude lat y_coord y_coor 緯度 纬度",
    "longitude": "longitude lon long lng x_coord x_coor 經度 经度",
}
# A list's column may not take the place of a key that already means something on a span.
_RESERVED = frozenset(
    ("start", "end", "label", "score", "alternatives", DECIDED, SEAL, *PLACE_KEYS, *RESOLVED_KEYS)
)
_ALIAS = re.compile(r"[^\s,，;；、|/]+")
_YEAR = re.compile(r"-?(?:\d[,. ']\d{3}(?!\d)|\d+)")  # a spreadsheet may write 1037 as 1,037
_BEFORE_COMMON_ERA = re.compile(r"前|B\.?C", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"(\d+)\.0")  # pandas writes the id 3767 so, if any id is missing
# What databases, pandas and a spreadsheet's failed formulas leave where there is no value.
_NO_VALUE = re.compile(r"null|na|n/a|nan|none|-|\\N|#N/A|#[A-Z/0]+[!?]", re.IGNORECASE)
_LIMITS = {"latitude": 90, "longitude": 180}


class Entry(NamedTuple):
    name: str
    kind: str | None
    first_year: int | None
    last_year: int | None
    keys: Keys
    """What a span gets from it."""
    source: str

    @property
    def aliases(self) -> set[str]:
        return set(split_aliases(folded(str(self.keys.get("aliases", "")))))


class AuthorityList:
    """Only the names are indexed. The rest of a row is read when a text needs it."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self.encoding = path, encoding
        self._rows = read_rows(path, encoding, _has_names)
        self.stamp = [str(path), encoding, path.stat().st_size, path.stat().st_mtime_ns]
        self._heading_row = _find_headings(self._rows, path)
        self._headings = [cell.strip() for cell in self._rows[self._heading_row]]
        self._columns = _known_columns(self._headings)
        self._by_name = self._index()
        if not self._by_name:
            raise GujiNerError(f"{path} lists no name")

    @cached_property
    def passed_keys(self) -> dict[int, str]:
        """The key under which each further column reaches a span."""
        own = {"from": "list_from", "to": "list_to", "aliases": "aliases"}  # no span's own dates
        keys = {at: own[column] for column, at in self._columns.items() if column in own}
        for at, heading in enumerate(self._headings):
            if heading and at not in self._columns.values():
                keys[at] = f"list_{heading}" if heading.lower() in _RESERVED else heading
        return dict(sorted(keys.items()))

    def entries(self, name: str) -> list[Entry]:
        """Those that have the folded `name`, as their name or as an alias."""
        return [self._entry(number) for number in self._by_name.get(name, ())]

    def _index(self) -> dict[str, tuple[int, ...]]:
        # Tuples here and in the rows: the garbage collector would walk a million lists many times.
        by_name: dict[str, tuple[int, ...]] = {}
        for number in range(self._heading_row + 1, len(self._rows)):
            name = visible(self._cell(number, "name"))
            aliases = split_aliases(self._cell(number, "aliases"))
            for each in map(folded, (name, *aliases) if name else ()):
                by_name[each] = (*by_name.get(each, ()), number)
        return by_name

    def _cell(self, number: int, column: str) -> str:
        row, at = self._rows[number], self._columns.get(column)
        return row[at].strip() if at is not None and at < len(row) else ""

    def _value(self, number: int, column: str) -> str:
        cell = self._cell(number, column)
        return "" if _NO_VALUE.fullmatch(cell) else cell

    def _entry(self, number: int) -> Entry:
        row = self._rows[number]
        name = visible(self._cell(number, "name"))
        label = self._in_ascii(number, "type").rstrip(".")
        whole_number = _WHOLE_NUMBER.fullmatch(self._value(number, "id"))
        keys: Keys = {"id": whole_number[1] if whole_number else self._value(number, "id")}
        keys |= {column: self._degrees(number, column) for column in _LIMITS}
        if not (keys["latitude"] or keys["longitude"]):  # CBDB puts unknown places at 0, 0
            del keys["latitude"], keys["longitude"]
        keys |= {key: row[at].strip() for at, key in self.passed_keys.items() if at < len(row)}
        # A gazetteer's own types, such as 縣, say nothing about which spans the row is for.
        is_entity_type = kind_of(label) in (PERSON, PLACE) or label.isupper()
        keys["list_type"] = None if is_entity_type else label
        return Entry(
            name,
            kind_of(label) if is_entity_type else None,
            self._year(number, "from"),
            self._year(number, "to"),
            {key: value for key, value in keys.items() if value not in ("", None)},
            self.path.name,
        )

    def _in_ascii(self, number: int, column: str) -> str:
        """For the cells of codes and numbers, which a Chinese keyboard may type in full width."""
        return unicodedata.normalize("NFKC", self._value(number, column)).replace("−", "-")

    def _year(self, number: int, column: str) -> int | None:
        """The first number in 1037, 1037-01-08, 約600 or 前145. CBDB writes 0 if it has none."""
        cell = self._in_ascii(number, column)
        match = _YEAR.search(cell)
        year = int(re.sub(r"[^-\d]", "", match[0])) if match else 0
        if year > 0 and _BEFORE_COMMON_ERA.search(cell):
            return 1 - year
        return year or None

    def _degrees(self, number: int, column: str) -> float | None:
        cell, limit = self._in_ascii(number, column), _LIMITS[column]
        if not cell:
            return None
        try:
            degrees = float(cell.replace(",", "."))  # in degrees, a comma can only be a decimal one
        except ValueError:
            degrees = None
        if degrees is None or not -limit <= degrees <= limit:
            raise GujiNerError(
                f"{self.path}:{number + 1}: the {column} must be decimal degrees from "
                f"-{limit} to {limit}, not {cell!r}"
            )
        return degrees


def split_aliases(cell: str) -> list[str]:
    return _ALIAS.findall(cell)


def _has_names(row: Row) -> bool:
    return "name" in _known_columns(row)


def _find_headings(rows: list[Row], path: Path) -> int:
    for number, row in enumerate(rows[:ROWS_ABOVE_HEADINGS]):
        if _has_names(row):
            return number
    headings = ", ".join(_HEADINGS["name"].split())
    raise GujiNerError(f"{path}: an authority list needs a column headed one of: {headings}")


def _known_columns(headings: Row) -> dict[str, int]:
    lowered = [unicodedata.normalize("NFKC", heading).strip().lower() for heading in headings]
    columns = {}
    for column, synonyms in _HEADINGS.items():
        present = [synonym for synonym in synonyms.split() if synonym in lowered]
        if present:
            columns[column] = lowered.index(present[0])
    return columns
