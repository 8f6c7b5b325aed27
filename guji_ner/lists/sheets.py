"""The rows of a table, as CSV or a workbook has them."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..documents.source import load
from ..errors import GujiNerError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
ROWS_ABOVE_HEADINGS = 20

Row = Sequence[str]


def read_rows(path: Path, encoding: str | None, are_headings: Callable[[Row], bool]) -> list[Row]:
    """`are_headings` knows the wanted table, and so tells its delimiter or its sheet."""
    return next(iter(read_sheets(path, encoding, are_headings).values()), [])


def read_sheets(
    path: Path, encoding: str | None, are_headings: Callable[[Row], bool]
) -> dict[str, list[Row]]:
    """The rows of each sheet that has such headings, by its name. A CSV file is one sheet."""
    if path.suffix.lower() in WORKBOOKS:
        return dict(_workbook_sheets(path, are_headings))
    text = load(path, encoding).text
    delimiter = delimiter_of(text, are_headings) or ","
    # Strictly, or else one open quotation mark would swallow the rows after it without a word.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return {"": list(map(tuple, reader))}
    except csv.Error as error:
        problem = f"{error}; a quotation mark is left open, or is not doubled within a cell"
        raise GujiNerError(f"{path}:{reader.line_num}: {problem}") from None


def delimiter_of(text: str, are_headings: Callable[[Row], bool]) -> str | None:
    """The one that makes the most headings appear, if any does."""
    top = text[:20_000].split("\n")[:ROWS_ABOVE_HEADINGS]

    def width(delimiter: str) -> int:
        rows = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
        return max((len(row) for row in rows if are_headings(row)), default=0)

    widest = max(",\t;|", key=width)
    return widest if width(widest) else None


def _workbook_sheets(
    path: Path, are_headings: Callable[[Row], bool]
) -> Iterator[tuple[str, list[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
            if any(are_headings(list(map(str, row))) for row in rows[:ROWS_ABOVE_HEADINGS]):
                yield name, [tuple(map(_as_typed, row)) for row in rows]
    except (CalamineError, OSError) as error:
        raise GujiNerError(f"{path}: cannot be read as a spreadsheet ({error})") from None


def _as_typed(cell: object) -> str:
    """A spreadsheet holds the id 3767 as 3767.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
