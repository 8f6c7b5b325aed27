"""Finding what a library's books say of a person's life, and who held an office."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from ..documents.days import Years, years_between
from ..errors import GujiNerError
from ..tables.as_written import AS_WRITTEN
from ..tables.facts import COLUMNS, FACTS
from ..tables.rows import Row
from .database import opened, searchable
from .search import Query, counted, names_for
from .tenure import OFFICE

CERTAINTY = "in_those_years"


class FoundFacts(NamedTuple):
    rows: list[Row]
    """With the columns of the table of facts. Under a limit of years, they have `CERTAINTY` too."""
    undated: int
    """How many more there are, which a limit of years leaves out since nothing dates them."""

    @property
    def summary(self) -> str:
        files = len({row["file"] for row in self.rows})
        found = f"{counted(len(self.rows), 'fact')} in {counted(files, 'file')}"
        return f"{found}; {self.undated} more without a date" if self.undated else found


def find_holders(query: Query, path: Path) -> FoundFacts:
    """The appointments to any office whose name holds the query's, the earliest first."""
    condition = f"kind = '{OFFICE}' AND instr(folded_value, :name)"
    return _find(query, path, f"{condition} ORDER BY first_year IS NULL, first_year, file, rowid")


def find_facts(query: Query, path: Path) -> FoundFacts:
    """Those of whoever is so called, in the order of the library."""
    condition = """folded_person IN (SELECT value FROM json_each(:names))
        OR (file_id, person) IN (
            SELECT file_id, identity FROM mentions WHERE entity IN (
                SELECT entity FROM names WHERE folded IN (SELECT value FROM json_each(:names))
            )
        )"""
    return _find(query, path, f"{condition} ORDER BY file, rowid")


def _find(query: Query, path: Path, selection: str) -> FoundFacts:
    if query.types or query.near:
        raise GujiNerError("--type and --near choose among mentions, and not among facts")
    with opened(path) as library:
        library.row_factory = sqlite3.Row
        name = {"name": searchable(query.name), "names": names_for(query.name)}
        hits = library.execute(f"SELECT * FROM facts WHERE {selection}", name).fetchall()
    if not query.years:
        return FoundFacts(list(map(_row, hits)), 0)
    first, last = query.years
    dated = [hit for hit in hits if hit["first_year"] is not None]
    rows = [
        _row(hit) | {CERTAINTY: _certainty(hit, query.years)}
        for hit in dated
        if hit["first_year"] <= last and hit["last_year"] >= first
    ]
    return FoundFacts(rows, len(hits) - len(dated))


def _row(hit: sqlite3.Row) -> Row:
    return {column: hit[column] for column in (*COLUMNS[FACTS], AS_WRITTEN)}


def _certainty(hit: sqlite3.Row, years: Years) -> str:
    """Only a fact that the text places wholly within the years is sure."""
    own = years_between(hit["from"], hit["to"])
    if not own and hit["not_before"] and hit["not_after"]:
        own = years_between(hit["not_before"], hit["not_after"])
    return "yes" if own and years[0] <= own[0] and own[1] <= years[1] else "perhaps"
