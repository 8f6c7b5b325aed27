"""The rows of a table, as CSV or a workbook has them."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..documents.source import LIST_ENCODING, MAX_BYTES, load
from ..errors import GujiNerError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ROWS_ABOVE_HEADINGS = 20

Row = Sequence[str]
AreHeadings = Callable[[Row], bool]
"""It knows the wanted table, and so tells its delimiter or its sheet."""


def read_sheets(
    path: Path, encoding: str | None, are_headings: AreHeadings
) -> dict[str, list[Row]]:
    """The rows of each sheet that has such headings, by its name. A CSV file is one sheet."""
    if path.suffix.lower() not in WORKBOOKS:
        return {"": _csv_rows(path, load(path, encoding).text, are_headings)}
    sheets = _workbook_sheets(path, fills_merged_cells=False)
    return {name: rows for name, rows in sheets if any(map(are_headings, _top(rows)))}


def read_list_sheets(
    path: Path, encoding: str | None, are_headings: AreHeadings
) -> dict[str, list[Row]]:
    """Every sheet that is not empty. A cell that is merged over several rows stands in each."""
    if path.suffix.lower() not in WORKBOOKS:
        return {"": _csv_rows(path, load(path, encoding, flag=LIST_ENCODING).text, are_headings)}
    return {name: rows for name, rows in _workbook_sheets(path, fills_merged_cells=True) if rows}


def delimiter_of(text: str, are_headings: AreHeadings) -> str | None:
    """The one that makes the most headings appear, if any does."""
    top = text[:20_000].split("\n")[:ROWS_ABOVE_HEADINGS]

    def width(delimiter: str) -> int:
        rows = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
        return max((len(row) for row in rows if are_headings(row)), default=0)

    widest = max(",\t;|，", key=width)
    return widest if width(widest) else None


def _top(rows: list[Row]) -> list[Row]:
    return rows[:ROWS_ABOVE_HEADINGS]


def _csv_rows(path: Path, text: str, are_headings: AreHeadings) -> list[Row]:
    delimiter = delimiter_of(text, are_headings) or ","
    # Strictly, or else one open quotation mark would swallow the rows after it without a word.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    usual_limit = csv.field_size_limit(MAX_BYTES)
    try:
        return list(map(tuple, reader))
    except csv.Error as error:
        problem = f"{error}; a quotation mark is left open, or is not doubled within a cell"
        raise GujiNerError(f"{path}:{reader.line_num}: {problem}") from None
    finally:
        csv.field_size_limit(usual_limit)


def _workbook_sheets(path: Path, fills_merged_cells: bool) -> Iterator[tuple[str, list[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name)
            rows = sheet.to_python(skip_empty_area=False)
            for first, last in (sheet.merged_cell_ranges or []) if fills_merged_cells else ():
                _fill_down(rows, *first, last[0])
            yield name, [tuple(map(_as_typed, row)) for row in rows]
    except (CalamineError, OSError) as error:
        raise GujiNerError(f"{path}: cannot be read as a spreadsheet ({error})") from None


def _fill_down(rows: list[list[Any]], top: int, column: int, bottom: int) -> None:
    """Not across, where a title or a name would land in columns that mean something else."""
    for row in rows[top + 1 : bottom + 1]:
        if column < len(row):
            row[column] = rows[top][column]


def _as_typed(cell: object) -> str:
    """A spreadsheet holds the id 3767 as 3767.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
