"""An Excel workbook, with a sheet each for mentions, people, places, dates and facts."""

import io
import logging
import math
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..documents.days import iso_day
from ..documents.document import Document
from ..documents.kinds import DATE, PERSON, PLACE
from ..documents.mention import Referents
from ..errors import GujiNerError
from ..resolution.gathering import mentions
from ..resolution.lives.citing import cited_facts
from .as_written import AS_WRITTEN, WrittenRow, settable_values
from .facts import APPOINTMENTS, COLUMNS, FACTS, LIVES, table_rows
from .rows import INDEX_COLUMNS, MENTION_COLUMNS, Row, columns_of, index_row, mention_row

if TYPE_CHECKING:
    from xlsxwriter import Workbook

logger = logging.getLogger(__name__)

MAX_CELL = 32_767  # characters
MAX_MENTIONS = 1_048_575  # a sheet's rows, less the headings
_OF_DATES, _OF_NAMES = ("from", "to", "reign"), ("identity", "id", "latitude", "longitude")
_WIDTHS = {
    "context": 64,
    "before": 32,
    "after": 32,
    "basis": 40,
    "forms": 28,
    "file": 20,
    "first_file": 20,
    "office": 24,
    "value": 24,
    "reference": 22,
}


def write(documents: Iterable[Document]) -> bytes:
    documents = list(documents)
    rows: list[Row] = []
    dates: list[Row] = []
    entities = Referents()
    for mention in mentions(documents):
        if len(rows) == MAX_MENTIONS:
            raise GujiNerError(f"a sheet holds {MAX_MENTIONS:,} mentions; use csv or sqlite")
        rows.append(mention_row(mention))
        entities.add(mention)
        if mention.kind == DATE:
            dates.append(rows[-1])
    dates.sort(key=lambda row: iso_day(row["from"] or row["to"]) or math.inf)

    facts = list(cited_facts(documents))

    file = io.BytesIO()
    with _workbook(file) as book:
        _add_sheet(book, "mentions", columns_of(MENTION_COLUMNS, rows), rows)
        for title, kind in ("people", PERSON), ("places", PLACE):
            index = [
                _recorded(index_row(each))
                for each in entities.by_frequency()
                if each.first.kind == kind
            ]
            columns = [c for c in columns_of(INDEX_COLUMNS, index) if c not in _OF_DATES]
            _add_sheet(book, title, columns, index)
        columns = [c for c in columns_of(MENTION_COLUMNS, dates) if c not in _OF_NAMES]
        _add_sheet(book, "dates", columns, dates)
        for table in (LIVES, APPOINTMENTS, FACTS) if facts else ():
            _add_sheet(book, table, (*COLUMNS[table], AS_WRITTEN), list(table_rows(table, facts)))
    return file.getvalue()


@contextmanager
def _workbook(file: io.BytesIO) -> "Iterator[Workbook]":
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
            yield book
    except FileCreateError as error:  # it holds the OSError of one of its temporary files
        traceback.clear_frames(error.args[0].__traceback__)  # or its zip file would outlive `file`
        raise error.args[0] from None


def _recorded(row: Row) -> Row:
    """With `as_written`, by which `correct` sees an edit that was made on the wrong sheet."""
    written = WrittenRow(0, str(row["type"]), str(row["name"]), settable_values(row), [])
    return row | {AS_WRITTEN: written.cell()}


def _add_sheet(book: "Workbook", title: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
    """Strings are written as strings, so that none is taken for a formula, a link or a date."""
    sheet = book.add_worksheet(title)
    bold = book.add_format({"bold": True})
    for at, column in enumerate(columns):
        sheet.set_column(at, at, _WIDTHS.get(column, 13))
        sheet.write_string(0, at, column, bold)
    too_long: Counter[str] = Counter()
    for number, row in enumerate(rows, 1):
        for at, column in enumerate(columns):
            cell = row.get(column)
            if isinstance(cell, str):
                sheet.write_string(number, at, cell)
                too_long[column] += len(cell) > MAX_CELL
            elif cell is not None:
                sheet.write_number(number, at, cell)
    if too_long.total() and title == "mentions":  # the other sheets repeat its cells
        logger.warning(
            "xlsx cannot hold more than %s characters in a cell, and cuts %d in the column %s; "
            "csv holds them whole",
            *(f"{MAX_CELL:,}", too_long.total(), ", ".join(+too_long)),
        )
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(columns) - 1)
