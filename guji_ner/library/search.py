"""Finding every mention of a name in a library."""

import json
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..characters import wording
from ..documents.days import Years
from ..errors import GujiNerError
from ..resolution.calendar.rulers import rulers_called
from ..resolution.gathering import year_alive
from ..tables.as_written import AS_WRITTEN
from ..tables.rows import MENTION_COLUMNS, Row, with_further
from .database import opened, searchable

NEARBY = 100
_MOST_PEOPLE = 10
_CALLED = "SELECT entity FROM names WHERE folded IN (SELECT value FROM json_each(?))"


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
        if not wording(self.name) or (self.near is not None and not wording(self.near)):
            raise GujiNerError("the name to find is empty")
        if self.years and self.years[0] > self.years[1]:
            raise GujiNerError("the years are a first and a last, such as 581 618")
        if self.within < 0:
            raise GujiNerError(f"the distance cannot be negative, as {self.within} is")


class Findings(NamedTuple):
    mentions: list[Row]
    """In the order of the library, with the columns of the CSV table."""
    contexts: list[tuple[str, str]]
    """What stands before and after each, with the model's pauses where the text has no marks."""
    people: list[str | None]
    """Who each is. Namesakes whom the library tells apart have a year or a number."""
    untagged: int
    """How often the name stands outside any tagged one, whatever the query's limits."""

    @property
    def summary(self) -> str:
        files = len({mention["file"] for mention in self.mentions})
        tagged = f"{counted(len(self.mentions), 'mention')} in {counted(files, 'file')}"
        summary = f"{tagged}; {counted(self.untagged, 'untagged occurrence')}"
        spelt = {searchable(who): who for who in sorted(set(filter(None, self.people)))}
        people = Counter(spelt[searchable(who)] for who in self.people if who)
        if len(people) < 2:
            return summary
        most = ", ".join(f"{who} {count}" for who, count in people.most_common(_MOST_PEOPLE))
        return f"{summary}\n{len(people)} people: {most}{', …' * (len(people) > _MOST_PEOPLE)}"


def find(query: Query, path: Path) -> Findings:
    with opened(path) as library:
        hits = _hits(library, query)
        contexts = [
            (hit["punctuated_before"] or hit["before"], hit["punctuated_after"] or hit["after"])
            for hit in hits
        ]
        rows = list(map(_row, hits))
        people = _people([hit["entity"] for hit in hits], rows)
        return Findings(rows, contexts, people, _untagged(library, query.name))


def names_for(name: str) -> str:
    """A JSON list of the name and of each ruler whom it may mean, as 文皇帝 may mean 唐太宗."""
    folded = searchable(name)
    return json.dumps([folded, *(searchable(each.identity) for each in rulers_called(folded))])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _row(hit: sqlite3.Row) -> Row:
    row = {column: hit[column] for column in (*MENTION_COLUMNS, AS_WRITTEN)}
    return with_further(row, json.loads(hit["further"])) if hit["further"] else row


def _people(entities: list[str], rows: list[Row]) -> list[str | None]:
    """A listed person and an unlisted one of one name may well be the same, so they get no mark."""
    first_rows: dict[str, Row] = {}
    for entity, row in zip(entities, rows, strict=True):
        if row["identity"]:
            first_rows.setdefault(entity, row)
    bearers = defaultdict(list)
    for entity, row in first_rows.items():
        bearers[searchable(str(row["identity"])), bool(row["id"])].append(entity)
    marks = {}
    for namesakes in bearers.values():
        for number, entity in enumerate(namesakes, 1):
            row = first_rows[entity]
            year = year_alive(row)
            mark = f"id {row['id']}" if row["id"] else f"no. {number}"
            mark += "" if year is None else f", fl. {year}"
            marks[entity] = f" ({mark})" * (len(namesakes) > 1)
    return [
        f"{row['identity'] or first_rows[entity]['identity']}{marks[entity]}"
        if entity in marks
        else None
        for entity, row in zip(entities, rows, strict=True)
    ]


def _hits(library: sqlite3.Connection, query: Query) -> list[sqlite3.Row]:
    conditions = [f"entity IN ({_CALLED})"]
    values: list[object] = [names_for(query.name)]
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
        values += query.within, query.within, names_for(query.near)

    rows = library.execute(
        "SELECT * FROM mentions AS mention INDEXED BY mentions_by_entity "
        f"WHERE {' AND '.join(conditions)} ORDER BY file, mention.rowid",
        values,
    )
    rows.row_factory = sqlite3.Row
    return rows.fetchall()


def _untagged(library: sqlite3.Connection, name: str) -> int:
    """A scan is quick enough, and unlike SQLite's full-text indexes it finds any two characters."""
    string = searchable(name).encode()
    texts = library.execute("SELECT text, tagged FROM folded_texts")
    return sum(max(text.count(string) - tagged.count(string), 0) for text, tagged in texts)
