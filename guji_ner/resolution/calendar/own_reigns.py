"""A user's own table of reigns, for a state or a rebel that ours lack."""

from collections.abc import Iterator
from pathlib import Path

from ...characters import clean_name
from ...documents.derivation import OwnReign
from ...errors import GujiNerError
from ...lists.sheets import ROWS_ABOVE_HEADINGS, Row, read_list_sheets
from .reigns import LONGEST_NAME

_HEADINGS = {
    "name": "name reign era 年號 年号",
    "state": "state dynasty 國 国 朝代 政權 政权",
    "from": "from first start 始年 起",
    "to": "to last end 終年 终年 止",
}
_YEARS = range(-2999, 2101)
_LONGEST_REIGN = 200


def read_reigns(path: Path, encoding: str | None = None) -> tuple[OwnReign, ...]:
    """From CSV, TSV or a workbook with the columns name, from and to, and perhaps state."""
    sheets = read_list_sheets(path, encoding, _are_headings)
    reigns = tuple(reign for rows in sheets.values() for reign in _reigns(path, rows))
    if not reigns:
        raise GujiNerError(
            f"{path} has no reigns; it needs the headings name, from and to, and a row for each"
        )
    return tuple(dict.fromkeys(reigns))


def _columns(row: Row) -> dict[str, int]:
    cells = [cell.strip().lower() for cell in row]
    return {
        key: cells.index(heading)
        for key, headings in _HEADINGS.items()
        for heading in reversed(headings.split())
        if heading in cells
    }


def _are_headings(row: Row) -> bool:
    return _columns(row).keys() >= {"name", "from", "to"}


def _reigns(path: Path, rows: list[Row]) -> Iterator[OwnReign]:
    top = next((n for n, row in enumerate(rows[:ROWS_ABOVE_HEADINGS]) if _are_headings(row)), None)
    if top is None:
        return
    columns = _columns(rows[top])
    for line, row in enumerate(rows[top + 1 :], top + 2):
        cells = {key: clean_name(row[at]) if at < len(row) else "" for key, at in columns.items()}
        if not any(cells.values()):
            continue
        where, name = f"{path}:{line}", cells["name"]
        if not 2 <= len(name) <= LONGEST_NAME:
            raise GujiNerError(f"{where}: a reign's name has 2 to 6 characters, not {name!r}")
        first, last = _year(cells["from"], where), _year(cells["to"], where)
        if not first <= last <= first + _LONGEST_REIGN:
            raise GujiNerError(f"{where}: {name} cannot have lasted from {first} to {last}")
        yield name, cells.get("state", ""), first, last


def _year(cell: str, where: str) -> int:
    digits = cell.removesuffix(".0")  # as pandas saves a column that has a gap
    if digits.removeprefix("-").isdecimal() and len(digits) < 6 and int(digits) in _YEARS:
        return int(digits)
    raise GujiNerError(f"{where}: expected a Western year such as 1740, not {cell!r}")
