"""The rows of a table of mentions, as a spreadsheet has saved it."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..characters import clean_name, visible
from ..documents.keys import SETTABLE_KEYS
from ..errors import GujiNerError
from ..lists.sheets import ROWS_ABOVE_HEADINGS, Row, read_sheets
from ..tables.as_written import AS_WRITTEN, LENGTH, WrittenRow, read_row, settable_values
from .cells import is_unchanged

_NEEDED = ("type", "before", "name", "after")
# Any two of one of these rows of headings mark a table of facts, of appointments or of lives.
_OF_FACTS = (
    ("kind", "value", "words"),
    ("holder", "office", "words"),
    ("courtesy", "died", "other_kin"),
)
# What csv puts before a cell that looks like a formula.
_GUARD = re.compile(r"\A'(?=\s*[=+\-@＝＋－＠])")


@dataclass(frozen=True, eq=False)
class EditedRow:
    where: str
    sheet: str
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
    written: WrittenRow | None
    """None in a row that a person added, or that release 0.1 wrote."""

    @property
    def values(self) -> dict[str, str]:
        return settable_values(self.cells)

    def refuse_unread_edits(self) -> None:
        """An edit that can become no decision must not be dropped in silence."""
        written = self.written
        if not written:
            return
        length = str(int((self.end or 0) - (self.start or 0)))
        for column in written.changed_columns({**self.cells, LENGTH: length}):
            if column != LENGTH:
                advice = "from and to" if column in ("year", "reign") else "what it follows from"
                raise GujiNerError(
                    f"{self.where}: the {column} of {self.name} is derived, so your edit of it "
                    f"cannot be kept; edit {advice}, and put notes in a column of your own"
                )
            if self.name == written.name:
                self.refuse_moved_offset()

    def refuse_moved_offset(self) -> None:
        if self.start is not None and self.end is not None:
            raise GujiNerError(
                f"{self.where}: start or end has changed, and {self.name} has not; "
                "to move an edge, write the new name"
            )


FactSheet = list[tuple[str, dict[str, str]]]
"""Where each row of a table of facts, appointments or lives stands, and its cells."""


def are_fact_headings(row: Row) -> bool:
    headings = set(_headings(row))
    return not are_headings(row) and any(len(headings & set(own)) > 1 for own in _OF_FACTS)


def read_sheets_by_kind(
    path: Path, encoding: str | None
) -> tuple[dict[str, list[Row]], list[FactSheet]]:
    """The sheets of mentions and their indexes, by name, and apart from them those of facts."""

    def is_wanted(row: Row) -> bool:
        return are_headings(row) or are_fact_headings(row) or AS_WRITTEN in row

    sheets = read_sheets(path, encoding, is_wanted)
    others: dict[str, list[Row]] = {}
    of_facts: list[FactSheet] = []
    for sheet, table in sheets.items():
        heads = (n for n, row in enumerate(table[:ROWS_ABOVE_HEADINGS]) if are_fact_headings(row))
        if (top := next(heads, None)) is None:
            others[sheet] = table
            continue
        where, headings = f"{path}, {sheet}:" if sheet else f"{path}:", _headings(table[top])
        rows = enumerate(table[top + 1 :], top + 2)
        filled = ((n, row) for n, row in rows if any(row) and list(row) != list(table[top]))
        of_facts.append([(f"{where}{n}", _cells(headings, row)) for n, row in filled])
    return others, of_facts


def are_headings(row: Row) -> bool:
    return set(_NEEDED) <= set(_headings(row))


def read_edited_rows(path: Path, sheets: Mapping[str, list[Row]]) -> list[EditedRow]:
    """Those of every sheet that has a row for each mention."""
    rows: list[EditedRow] = []
    has_headings = False
    for sheet, table in sheets.items():
        where = f"{path}:" if len(sheets) == 1 or not has_headings else f"{path}, {sheet}:"
        top = next(
            (n for n, row in enumerate(table[:ROWS_ABOVE_HEADINGS]) if are_headings(row)), None
        )
        if top is not None:
            has_headings = True
            rows += _rows(table, top, where, sheet)
        elif len(sheets) > 1:
            _refuse_edits_of_index(table, f"{path}, {sheet}:")
    if not has_headings:
        raise GujiNerError(f"{path}: a table of mentions needs the columns {', '.join(_NEEDED)}")
    if not rows:
        raise GujiNerError(f"{path}: no row of the table has a name")
    if not any(row.written for row in rows):  # release 0.1 read only its first sheet
        rows = [row for row in rows if row.sheet == rows[0].sheet]

    files = {row.file for row in rows if row.file}
    for row in rows:
        if not row.file and len(files) > 1:
            raise GujiNerError(f"{row.where}: say under file which text {row.name} is in")
    only_file = files.pop() if files else "its text"
    return [row if row.file else replace(row, file=only_file) for row in rows]


def _rows(table: list[Row], top: int, where: str, sheet: str) -> Iterator[EditedRow]:
    headings = _headings(table[top])
    for number, cells in enumerate(table[top + 1 :], top + 2):
        if list(cells) != list(table[top]):
            row = _edited_row(_cells(headings, cells), f"{where}{number}", sheet)
            if row.name:
                yield row
            elif row.written and row.type:
                raise GujiNerError(f"{row.where}: the name is empty; to delete it, clear its type")
            elif row.written:
                yield replace(row, name=row.written.name)


def _refuse_edits_of_index(table: list[Row], where: str) -> None:
    """The sheets of people and places have a row for many mentions."""
    top = next((n for n, row in enumerate(table) if AS_WRITTEN in row), len(table))
    for number, row in enumerate(table[top + 1 :], top + 2):
        cells = _cells(_headings(table[top]), row)
        if cells[AS_WRITTEN]:
            written = read_row(cells[AS_WRITTEN], f"{where}{number}")
            then = dict.fromkeys(SETTABLE_KEYS, "") | dict(written.values)
            for key, value in (then | {"type": written.type, "name": written.words}).items():
                if key in cells and not is_unchanged(key, cells[key], value):
                    raise GujiNerError(
                        f"{where}{number}: the {key} of {written.name} is edited here, but this "
                        "sheet only sums up the mentions; edit their rows instead"
                    )


def _headings(row: Row) -> list[str]:
    return [unicodedata.normalize("NFKC", heading).strip().lower() for heading in row]


def _cells(headings: Row, row: Row) -> dict[str, str]:
    cells = dict.fromkeys(headings, "")  # a spreadsheet may leave out the empty cells at the end
    for key, cell in zip(headings, row, strict=False):
        cells[key] = (_GUARD.sub("", cell) if cell[:1] == "'" else cell).strip()
    return cells


def _edited_row(cells: dict[str, str], where: str, sheet: str) -> EditedRow:
    before, after = visible(cells["before"]), visible(cells["after"])
    name = clean_name(cells["name"])
    score, line, start, end = (_number(cells.get(key)) for key in ("score", "line", "start", "end"))
    label = "_".join(unicodedata.normalize("NFKC", cells["type"]).split())
    written = read_row(cells[AS_WRITTEN], where) if cells.get(AS_WRITTEN) else None
    file = cells.get("file", "")
    return EditedRow(
        where, sheet, cells, file, label, before, name, after, score, line, start, end, written
    )


def _number(cell: str | None) -> float | None:
    try:
        return float((cell or "").replace(",", "."))
    except ValueError:
        return None
