"""Tables of facts: every one of them, the appointments alone, or one row for each life."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..documents.days import iso_year, years_between
from ..documents.derivation import is_resolved
from ..documents.document import Document
from ..documents.keys import DECIDED
from ..documents.marks import Fact
from ..resolution.lives.citing import CitedFact, cited_facts
from .as_written import AS_WRITTEN, WrittenRow
from .rows import Cell, Row, as_cell, csv_lines

logger = logging.getLogger(__name__)

FACTS, APPOINTMENTS, LIVES = "facts", "appointments", "lives"

_DATES = ("from", "to", "precision", "year", "not_before", "not_after")
_OF_A_PLACE = ("id", "latitude", "longitude")
_SOURCE = ("reference", "file", "before", "words", "after", "basis", "chapter", "heading")
_PARTICULARS = ("courtesy", "alias", "origin", "born", "died", "age", "buried", "degree", "title")
_KIN = ("father", "mother", "wife", "son", "other_kin")
COLUMNS = {
    FACTS: (
        *("person", "kind", "value", "relation", "term", "verb", "place", "manner"),
        *(*_DATES, *_SOURCE, *_OF_A_PLACE, DECIDED),
    ),
    APPOINTMENTS: ("holder", "verb", "office", "place", "manner", *_DATES, *_SOURCE, *_OF_A_PLACE),
    LIVES: (
        *("person", *_PARTICULARS, *_KIN, "offices", "file"),
        *(f"{column}_reference" for column in (*_PARTICULARS, *_KIN)),
        *("chapter", *(f"origin_{key}" for key in _OF_A_PLACE)),
    ),
}
"""Of each table, without `as_written`."""
IN_APPOINTMENTS = {"person": "holder", "value": "office"}
"""The columns that have other headings there."""


def fact_row(cited: CitedFact) -> Row:
    """The cells of `COLUMNS[FACTS]`."""
    fact, years = cited.fact, cited.years
    row: Row = {column: as_cell(fact.keys.get(column)) for column in COLUMNS[FACTS]}
    return row | {
        "person": fact.person,
        "kind": fact.kind,
        "value": fact.value,
        "year": years[0] if years and years[0] == years[1] else None,
        "reference": cited.place.reference,
        "file": cited.file,
        "before": cited.anchor.before,
        "words": cited.anchor.words,
        "after": cited.anchor.after,
        "chapter": cited.place.chapter,
        "heading": cited.place.heading,
        DECIDED: "yes" if fact.keys.get(DECIDED) else None,
    }


def table_rows(table: str, facts: Iterable[CitedFact]) -> Iterator[Row]:
    """The rows of one of the three tables, each ending in `as_written`."""
    if table == LIVES:
        yield from (_recorded(table, _life_row(life), life[0]) for life in _lives(facts))
    elif table == FACTS:
        yield from (_recorded(table, fact_row(cited), cited) for cited in facts)
    else:
        for cited in (each for each in facts if each.fact.kind == "office"):
            row = {IN_APPOINTMENTS.get(key, key): cell for key, cell in fact_row(cited).items()}
            yield _recorded(table, row, cited)


def write_table(table: str, documents: Iterable[Document]) -> Iterator[str]:
    def resolved(document: Document) -> Document:
        if document.spans and not is_resolved(document) and not warned:
            warned.append(document)
            logger.warning("%s has no facts until it is resolved", document.source)
        return document

    warned: list[Document] = []
    rows = table_rows(table, cited_facts(map(resolved, documents)))
    return csv_lines((*COLUMNS[table], AS_WRITTEN), rows)


def when(keys: Mapping[str, object]) -> str | None:
    """A day if the text gives the day, and else the year or the years."""
    first, last = keys.get("from"), keys.get("to")
    if first and first == last and str(first).lstrip("-").count("-") == 2:
        return str(first)
    years = years_between(first, last)
    if not years:
        return None
    return str(years[0]) if years[0] == years[1] else f"{years[0]} to {years[1]}"


def _recorded(table: str, row: Row, cited: CitedFact) -> Row:
    cells = {column: str(row[column]) for column in COLUMNS[table] if row.get(column) is not None}
    decisions = [] if table == LIVES else list(cited.decisions)
    written = WrittenRow(cited.anchor.start, table, cited.fact.kind, cells, decisions)
    return row | {AS_WRITTEN: written.cell()}


def _lives(facts: Iterable[CitedFact]) -> Iterator[list[CitedFact]]:
    """Of everyone of whom more is known than their posts. Two chapters may tell of namesakes."""
    by_person: dict[tuple[str, str], list[CitedFact]] = defaultdict(list)
    for cited in facts:
        by_person[cited.scope, cited.fact.person].append(cited)
    for life in by_person.values():
        if any(cited.fact.kind not in ("office", "honour") for cited in life):
            yield life


def _life_row(life: Sequence[CitedFact]) -> Row:
    by_column: dict[str, dict[Cell, CitedFact]] = defaultdict(dict)
    for cited in life:
        column, cell = _column_and_cell(cited.fact)
        by_column[column].setdefault(cell, cited)
    row: Row = {
        "person": life[0].fact.person,
        "offices": sum(cited.fact.kind == "office" for cited in life),
        "file": life[0].file,
        "chapter": life[0].place.chapter,
    }
    for column in *_PARTICULARS, *_KIN:
        if cells := by_column.get(column):
            row[column] = next(iter(cells)) if len(cells) == 1 else as_cell(list(cells))
            row[f"{column}_reference"] = "; ".join(each.place.reference for each in cells.values())
    for home in list(by_column["origin"].values())[:1]:
        row |= {f"origin_{key}": as_cell(home.fact.keys.get(key)) for key in _OF_A_PLACE}
    return row


def _column_and_cell(fact: Fact) -> tuple[str, Cell]:
    if fact.kind == "kin":
        relation = str(fact.keys.get("relation"))
        if relation in _KIN:
            return relation, fact.value
        word = fact.keys.get("term") if relation == "other" else None
        return "other_kin", f"{fact.value} ({word or relation})"
    if fact.kind == "born" and fact.keys.get("from_age"):
        return fact.kind, f"{when(fact.keys)} (from the age)"
    if fact.kind in ("born", "died"):
        return fact.kind, when(fact.keys) or _undated(fact)
    return fact.kind, fact.value


def _undated(fact: Fact) -> str:
    year = iso_year(fact.keys.get("not_before"))
    return "undated" if year is None else f"{year} or later"
