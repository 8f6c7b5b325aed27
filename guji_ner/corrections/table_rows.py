"""The rows of a table of mentions, as a spreadsheet has saved it."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..characters import visible
from ..errors import GujiNerError
from ..lists.sheets import ROWS_ABOVE_HEADINGS, Row, read_rows

_NEEDED = ("type", "before", "name", "after")
_GUARD = re.compile(
    r"\A'(?=\s*[=+\-@＝＋－＠])"
)  # what csv puts before a cell that looks like a formula


@dataclass(frozen=True, eq=False)
class EditedRow:
    where: str
    cells: Mapping[str, str]
    file: str
    type: str
    before: str
    name: str
    after: str
    score: float | None
    line: float | None
    start: float | None
    end: float | None


def are_headings(row: Row) -> bool:
    return set(_NEEDED) <= set(_headings(row))


def read_edited_rows(path: Path, encoding: str | None) -> list[EditedRow]:
    table = read_rows(path, encoding, are_headings)
    top = next((n for n, row in enumerate(table[:ROWS_ABOVE_HEADINGS]) if are_headings(row)), None)
    if top is None:
        raise GujiNerError(f"{path}: a table of mentions needs the columns {', '.join(_NEEDED)}")
    headings = _headings(table[top])
    rows = []
    for number, cells in enumerate(table[top + 1 :], top + 2):
        row = _edited_row(headings, cells, f"{path}:{number}")
        if row.name and not are_headings(cells):
            rows.append(row)
    if not rows:
        raise GujiNerError(f"{path}: no row of the table has a name")

    files = {row.file for row in rows if row.file}
    for row in rows:
        if not row.file and len(files) > 1:
            raise GujiNerError(f"{row.where}: say under file which text {row.name} is in")
    only_file = files.pop() if files else "its text"
    return [row if row.file else replace(row, file=only_file) for row in rows]


def _headings(row: Row) -> list[str]:
    return [unicodedata.normalize("NFKC", heading).strip().lower() for heading in row]


def _edited_row(headings: Row, row: Row, where: str) -> EditedRow:
    cells = dict.fromkeys(headings, "")  # a spreadsheet may leave out the empty cells at the end
    cells |= {key: _GUARD.sub("", cell).strip() for key, cell in zip(headings, row, strict=False)}
    before, name, after = (visible(cells[key]) for key in ("before", "name", "after"))
    score, line, start, end = (_number(cells.get(key)) for key in ("score", "line", "start", "end"))
    label = "_".join(unicodedata.normalize("NFKC", cells["type"]).split())
    file = cells.get("file", "")
    return EditedRow(where, cells, file, label, before, name, after, score, line, start, end)


def _number(cell: str | None) -> float | None:
    try:
        return float((cell or "").replace(",", "."))
    except ValueError:
        return None
