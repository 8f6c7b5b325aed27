"""Tables for spreadsheets: every mention, or an index of people and names by frequency."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from tempfile import TemporaryFile

from ..documents.document import Document
from ..documents.mention import Mention, Referent, Referents
from ..resolution.gathering import mentions

Cell = str | int | float | None
Row = dict[str, Cell]

_RESOLVED = ("identity", "id", "from", "to", "reign", "latitude", "longitude")
MENTION_COLUMNS = (
    *("file", "reference", "layer", "type", "before", "name", "after", "score"),
    *(*_RESOLVED, "year", "basis", "candidates", "chapter", "heading", "line", "start", "end"),
)
INDEX_COLUMNS = (
    *("name", "type", "count", "files", "first_file", "first_reference", "forms"),
    *(*_RESOLVED, "chapter", "heading", "line", "start", "end"),
)


def write_mentions(documents: Iterable[Document]) -> Iterator[str]:
    """The columns are known only at the end, so the rows wait on disk rather than in memory."""
    columns = dict.fromkeys(MENTION_COLUMNS)
    with TemporaryFile("w+", encoding="utf-8") as waiting:
        for row in map(mention_row, mentions(documents)):
            columns |= dict.fromkeys(row)
            print(json.dumps(row), file=waiting)
        waiting.seek(0)
        yield from csv_lines(list(columns), map(json.loads, waiting))


def write_index(documents: Iterable[Document]) -> Iterator[str]:
    entities = Referents()
    for mention in mentions(documents):
        entities.add(mention)
    rows = list(map(index_row, entities.by_frequency()))
    return csv_lines(columns_of(INDEX_COLUMNS, rows), rows)


def mention_row(mention: Mention) -> Row:
    row: Row = {
        "file": mention.file,
        "reference": mention.place.reference,
        "layer": mention.layer,
        "type": mention.type,
        "before": mention.before,
        "name": mention.name,
        "after": mention.after,
        "score": None if mention.score is None else round(mention.score, 4),
        **{key: as_cell(mention.keys.get(key)) for key in (*_RESOLVED, "basis", "candidates")},
        "year": mention.year,
        **_whereabouts(mention),
    }
    return with_further(row, mention.further_keys)


def index_row(entity: Referent) -> Row:
    first = entity.first
    row: Row = {
        "name": entity.name,
        "type": first.type,
        "count": entity.count,
        "files": len(entity.files),
        "first_file": first.file,
        "first_reference": first.place.reference,
        "forms": entity.forms_used,
        **{key: as_cell(entity.keys.get(key)) for key in _RESOLVED},
        **_whereabouts(first),
    }
    return with_further(row, entity.further_keys)


def columns_of(fixed: Iterable[str], rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys([*fixed, *(column for row in rows for column in row)]))


def as_cell(value: object) -> Cell:
    """Candidates, and other lists, become one cell that a person can read."""
    if isinstance(value, list):
        return "; ".join(str(as_cell(item)) for item in value)
    if isinstance(value, dict):
        return " ".join(str(as_cell(item)) for item in value.values())
    return value if value is None or isinstance(value, str | int | float) else str(value)


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel reads UTF-8 as the system's code page
    yield _csv_line(columns)
    for row in rows:
        yield _csv_line([row.get(column) for column in columns])


def _whereabouts(mention: Mention) -> Row:
    return {
        "chapter": mention.place.chapter,
        "heading": mention.place.heading,
        "line": mention.line,
        "start": mention.start,
        "end": mention.end,
    }


def with_further(row: Row, further: Mapping[str, object]) -> Row:
    """A list's own column called `year` or `file` is renamed, so as not to replace ours."""
    return row | {(f"list_{k}" if k in row else k): as_cell(value) for k, value in further.items()}


def _csv_line(cells: Iterable[Cell]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_never_a_formula, cells))
    return line.getvalue()


def _never_a_formula(cell: Cell) -> Cell:
    risky = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if risky else cell
