"""Finding every mention of a name in a library."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..documents.days import Years
from ..errors import GujiNerError
from ..tables.rows import MENTION_COLUMNS, Row
from .store import opened, searchable

NEARBY = 100
_CALLED = "SELECT entity FROM names WHERE folded = ?"


@dataclass(frozen=True)
class Query:
    name: str
    """Any name, alias or id of a person or place, in any script."""
    types: tuple[str, ...] = ()
    years: Years | None = None
    near: str | None = None
    """A second name, which must stand in the same paragraph, at most `within` characters away."""
    within: int = NEARBY

    def __post_init__(self) -> None:
        if not self.name.strip() or (self.near is not None and not self.near.strip()):
            raise GujiNerError("the name to find is empty")
        if self.years and self.years[0] > self.years[1]:
            raise GujiNerError("the years are a first and a last, such as 581 618")
        if self.within < 0:
            raise GujiNerError(f"the distance cannot be negative, as {self.within} is")


class Findings(NamedTuple):
    mentions: list[Row]
    """In the order of the library, with the columns of the CSV table."""
    untagged: int
    """How often the name stands outside any tagged one, whatever the query's limits."""

    @property
    def summary(self) -> str:
        files = len({mention["file"] for mention in self.mentions})
        tagged = f"{_counted(len(self.mentions), 'mention')} in {_counted(files, 'file')}"
        return f"{tagged}; {_counted(self.untagged, 'untagged occurrence')}"


def find(query: Query, path: Path) -> Findings:
    with opened(path) as library:
        return Findings(_mentions(library, query), _untagged(library, query.name))


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _mentions(library: sqlite3.Connection, query: Query) -> list[Row]:
    conditions = [f"entity IN ({_CALLED})"]
    values: list[object] = [searchable(query.name)]
    if query.types:
        conditions.append(f"type COLLATE NOCASE IN ({', '.join('?' * len(query.types))})")
        values += query.types
    if query.years:
        conditions.append("last_year >= ? AND first_year <= ?")
        values += query.years
    if query.near:
        conditions.append(
            f"""EXISTS (
                SELECT 1 FROM mentions AS other INDEXED BY mentions_by_place
                WHERE other.file_id = mention.file_id AND other.paragraph = mention.paragraph
                AND other.position BETWEEN mention.position - ? AND mention.position + ?
                AND other.rowid != mention.rowid AND other.entity IN ({_CALLED})
            )"""
        )
        values += query.within, query.within, searchable(query.near)

    columns = ", ".join(f'"{column}"' for column in MENTION_COLUMNS)
    rows = library.execute(
        f"SELECT {columns} FROM mentions AS mention INDEXED BY mentions_by_entity "
        f"WHERE {' AND '.join(conditions)} ORDER BY file, mention.rowid",
        values,
    )
    return [dict(zip(MENTION_COLUMNS, row, strict=True)) for row in rows]


def _untagged(library: sqlite3.Connection, name: str) -> int:
    """A scan is quick enough, and unlike SQLite's full-text indexes it finds any two characters."""
    string = searchable(name).encode()
    texts = library.execute("SELECT text, tagged FROM folded_texts")
    return sum(text.count(string) - tagged.count(string) for text, tagged in texts)
