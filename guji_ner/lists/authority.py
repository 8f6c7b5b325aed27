"""A user's authority list: a table of names with ids, years, coordinates and anything else."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..documents.keys import Keys
from ..documents.kinds import PERSON, PLACE, kind_of
from ..documents.variants import folded, is_traditional
from ..errors import GujiNerError
from .headings import LIST, NAME_HEADINGS, Headings, find_headings, has_names
from .numbers import degrees_of, id_of, in_ascii, value_of, year_of
from .sheets import Row, read_list_sheets
from .spellings import Spelling, alias_spellings, remarks, spellings

# Any other value, such as 縣 or PPLA, may be a gazetteer's own word for what kind of place it is.
_ENTITY_TYPES = frozenset((PERSON, PLACE, *"NO NB ZD ZZ ZF ZP ZS ZA OFI OFFICE BOOK ORG".split()))
_NAMED = 5  # rows of each fault


class Entry(NamedTuple):
    """One row."""

    names: list[Spelling]
    """Those in the column of names."""
    aliases: list[Spelling]
    remarks: list[str]
    kind: str | None
    """That of the spans which it is for, if it is not for all."""
    unit: str
    """In lower case, such as xian or 縣, or empty."""
    first_year: int | None
    last_year: int | None
    keys: Keys
    """What a span gets from it."""
    source: str
    is_traditional: bool
    """Whether its list is in traditional characters."""

    @property
    def name(self) -> str:
        return self.names[0].name

    @property
    def id(self) -> str | None:
        return str(self.keys["id"]) if "id" in self.keys else None

    @property
    def point(self) -> tuple[float, float] | None:
        """Latitude and longitude."""
        latitude, longitude = self.keys.get("latitude"), self.keys.get("longitude")
        is_located = isinstance(latitude, float) and isinstance(longitude, float)
        return (latitude, longitude) if is_located else None  # type: ignore[return-value]


class AuthorityList:
    """Only the names are indexed. The rest of a row is read when a text needs it."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self.encoding = path, encoding
        sheets = read_list_sheets(path, encoding, has_names)
        self.stamp = [str(path), encoding, path.stat().st_size, path.stat().st_mtime_ns]
        self.problems: list[str] = []
        """The rows, columns and sheets that cannot be used, and why."""

        headings = {title: find_headings(rows) for title, rows in sheets.items()}
        if not any(headings.values()):
            choices = ", ".join(NAME_HEADINGS.split())
            raise GujiNerError(f"{path}: an authority list needs a column headed one of: {choices}")
        self._sheets: list[_Sheet] = []
        for title, own in headings.items():
            if own is None:
                self.problems.append(f"the sheet {title} (no column is headed as the names)")
                continue
            is_one_of_several = sum(map(bool, headings.values())) > 1
            sheet = _Sheet(sheets[title], own, path.name, title if is_one_of_several else "")
            self._sheets.append(sheet)
            self.problems += sheet.problems()
        if not any(sheet.by_name for sheet in self._sheets):
            unused = f" that can be used: {'; '.join(self.problems)}" if self.problems else ""
            raise GujiNerError(f"{path} lists no name{unused}")

    def entries(self, name: str) -> list[Entry]:
        """Those that have the folded `name`, as their name or as an alias."""
        return [sheet.entry(row) for sheet in self._sheets for row in sheet.by_name.get(name, ())]

    def entries_with_id(self, wanted: str) -> list[Entry]:
        return [sheet.entry(row) for sheet in self._sheets for row in sheet.by_id.get(wanted, ())]

    def serves(self, kind: str) -> bool:
        """Whether it may have rows for spans of this kind."""
        return any(sheet.kinds & {kind, None} for sheet in self._sheets)


class _Sheet:
    def __init__(self, rows: list[Row], headings: Headings, file: str, title: str) -> None:
        """`title` is empty unless the file has several sheets of names."""
        self._rows, self._headings, self._title = rows, headings, title
        self._source = f"{file} ({title})" if title else file
        self._faults: dict[str, list[int]] = defaultdict(list)
        self._first_of_fault: dict[str, str] = {}
        self._usable: list[int] = []
        # Tuples here and in the rows: the garbage collector would walk a million lists many times.
        self.by_name: dict[str, tuple[int, ...]] = {}
        for number in range(headings.row + 1, len(rows)):
            for name in self._names_if_usable(number):
                self.by_name[name] = (*self.by_name.get(name, ()), number)
        sample = self._usable[:: len(self._usable) // 2000 + 1]
        self._is_traditional = is_traditional("".join(self._cell(n, "name") for n in sample))

    @cached_property
    def by_id(self) -> dict[str, tuple[int, ...]]:
        by_id: dict[str, tuple[int, ...]] = {}
        for number in self._usable:
            own = id_of(self._cell(number, "id"))
            by_id[own] = (*by_id.get(own, ()), number)
        return by_id

    @cached_property
    def kinds(self) -> set[str | None]:
        return set(map(self._kind, {self._cell(number, "type") for number in self._usable}))

    def problems(self) -> Iterator[str]:
        of_sheet = f" of the sheet {self._title}" if self._title else ""
        for fault, numbers in self._faults.items():
            rows = ", ".join(str(number + 1) for number in numbers[:_NAMED])
            more = f" and {len(numbers) - _NAMED} more" if len(numbers) > _NAMED else ""
            label = "rows" if len(numbers) > 1 else "row"
            yield f"{label} {rows}{more}{of_sheet} ({self._first_of_fault[fault]})"

        headings = self._rows[self._headings.row]
        filled = {at for n in self._usable[:100] for at, cell in enumerate(self._rows[n]) if cell}
        for at in sorted(filled):
            # pandas and R put their row numbers first, under no heading.
            if at and not (at < len(headings) and headings[at].strip()):
                yield f"column {at + 1}{of_sheet} (it has no heading)"

    def entry(self, number: int) -> Entry:
        row, headings = self._rows[number], self._headings
        label = in_ascii(self._cell(number, "type")).rstrip(".")
        keys: Keys = {"id": id_of(self._cell(number, "id"))}
        keys[LIST] = self._source if keys["id"] else None
        keys |= self._coordinates(number)
        keys["aliases"] = "; ".join(filter(None, self._cells(number, headings.aliases)))
        keys |= {key: row[at].strip() for at, key in headings.passed_keys.items() if at < len(row)}
        keys["list_type"] = None if kind_of(label) in _ENTITY_TYPES else label
        units = self._cells(number, [] if headings.unit is None else [headings.unit])
        return Entry(
            names=spellings(self._cell(number, "name")),
            aliases=self._aliases(number),
            remarks=remarks(self._cell(number, "name")),
            kind=self._kind(label),
            unit=folded("".join(units)).lower(),
            first_year=year_of(self._cell(number, "from")),
            last_year=year_of(self._cell(number, "to")),
            keys={key: value for key, value in keys.items() if value not in ("", None)},
            source=self._source,
            is_traditional=self._is_traditional,
        )

    def _names_if_usable(self, number: int) -> set[str]:
        """Folded. A row with a fault has none, and its fault is kept for the report."""
        row = self._rows[number]
        if row == self._rows[self._headings.row]:  # as in tables that were joined
            return set()
        names = spellings(self._cell(number, "name"))
        try:
            if not names and any(map(str.strip, row)):
                raise ValueError("no name")
            id_of(self._cell(number, "id"))
            self._coordinates(number)
        except ValueError as error:
            fault = str(error).partition(", not ")[0]  # without the cell, which differs
            self._faults[fault].append(number)
            self._first_of_fault.setdefault(fault, str(error)[:120])
            return set()
        if not names:
            return set()
        self._usable.append(number)
        return {folded(each.name) for each in (*names, *self._aliases(number))}

    def _kind(self, label: str) -> str | None:
        kind = kind_of(in_ascii(label).rstrip("."))
        return kind if kind in _ENTITY_TYPES else self._headings.kind

    def _aliases(self, number: int) -> list[Spelling]:
        cells = self._cells(number, self._headings.aliases + self._headings.further_names)
        return [spelling for cell in cells if cell for spelling in alias_spellings(cell)]

    def _coordinates(self, number: int) -> Keys:
        latitude = degrees_of(self._cell(number, "latitude"), "latitude")
        longitude = degrees_of(self._cell(number, "longitude"), "longitude")
        if not (latitude or longitude):  # CBDB puts unknown places at 0, 0
            return {}
        return {"latitude": latitude, "longitude": longitude}

    def _cell(self, number: int, column: str) -> str:
        row, at = self._rows[number], self._headings.columns.get(column)
        return row[at].strip() if at is not None and at < len(row) else ""

    def _cells(self, number: int, places: list[int]) -> list[str]:
        row = self._rows[number]
        return [value_of(row[at]) for at in places if at < len(row) and row[at]]
