"""Tables for spreadsheets: every mention, or an index of people and names by frequency."""

import csv
import io
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from tempfile import TemporaryFile

from ..documents.document import Document
from ..documents.keys import GROUNDS
from ..documents.mention import Mention, Referent, Referents
from ..resolution.gathering import mentions
from .as_written import AS_WRITTEN, LENGTH, WrittenRow, settable_values, watch

Cell = str | int | float | None
Row = dict[str, Cell]

_RESOLVED = ("identity", "id", "from", "to", "reign", "latitude", "longitude")
MENTION_COLUMNS = (
    *("file", "reference", "layer", "type", "before", "name", "after", "score"),
    *(*_RESOLVED, "year", "basis", "candidates", "chapter", "heading", "line", "start", "end"),
    "precision",
)
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")
_WATCHED = ("reign", "precision", *GROUNDS)
INDEX_COLUMNS = (
    *("name", "type", "count", "files", "first_file", "first_reference", "forms"),
    *(*_RESOLVED, "chapter", "heading", "line", "start", "end"),
)


def write_mentions(documents: Iterable[Document]) -> Iterator[str]:
    """The columns are known only at the end, so the rows wait on disk rather than in memory."""
    columns: Row = dict.fromkeys((*MENTION_COLUMNS, AS_WRITTEN))
    count = 0
    with TemporaryFile() as waiting:
        for row in map(mention_row, mentions(documents)):
            columns |= row
            pickle.dump(row, waiting)
            count += 1
        waiting.seek(0)
        yield from csv_lines(columns_of(columns, ()), (pickle.load(waiting) for _ in range(count)))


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
        **{key: as_cell(mention.keys.get(key)) for key in (*_RESOLVED, *GROUNDS, "precision")},
        "year": mention.year,
        **_whereabouts(mention),
    }
    if mention.context:  # `before` and `after` place an edited row, so they stay the text's own
        row["context"] = mention.context
    whole = with_further(row, mention.further_keys)
    further = list(whole)[len(row) :]
    watched = (key for key in (*_WATCHED, *further) if isinstance(whole[key], str))
    checks = "".join(watch(key.lower(), str(whole[key])) for key in watched)
    checks += watch(LENGTH, str(mention.end - mention.start))
    checks += watch("year", "" if mention.year is None else str(mention.year))
    values, decisions = settable_values(mention.keys), list(mention.decisions)
    written = WrittenRow(mention.offset, mention.type, mention.words, values, decisions, checks)
    whole[AS_WRITTEN] = written.cell()
    return whole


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
    """`as_written` is of no use to a reader, so it comes last."""
    columns = dict.fromkeys([*fixed, *(column for row in rows for column in row)])
    return sorted(columns, key=lambda column: column == AS_WRITTEN)


def as_cell(value: object) -> Cell:
    """Candidates, and other lists, become one cell that a person can read."""
    if isinstance(value, list):
        return "; ".join(str(as_cell(item)) for item in value)
    if isinstance(value, dict):
        return " ".join(str(as_cell(item)) for item in value.values())
    return value if value is None or isinstance(value, str | int | float) else str(value)


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel reads UTF-8 as the system's code page
    line = io.StringIO()
    writer = csv.writer(line)
    for cells in chain([columns], (map(row.get, columns) for row in rows)):
        line.seek(0)
        line.truncate()
        writer.writerow(map(_never_a_formula, cells))
        yield line.getvalue()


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


def _never_a_formula(cell: Cell) -> Cell:
    risky = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{cell}" if risky else cell
