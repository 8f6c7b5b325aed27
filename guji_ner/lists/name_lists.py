"""A user's list of names: one a line, with its types after it or with none."""

import csv
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..characters import clean_name, visible
from ..documents.source import LIST_ENCODING, load
from ..errors import GujiNerError
from .sheets import ROWS_ABOVE_HEADINGS

logger = logging.getLogger(__name__)

_HEADINGS = ("name", "names", "word", "名", "名稱", "名称", "姓名", "人名", "地名")
_TYPE_HEADINGS = ("type", "types", "label", "entity_group", "類型", "类型", "類別", "类别")
_WHICH_HEADINGS = (
    f"a heading row calls the names {', '.join(_HEADINGS)}, "
    f"and their types {', '.join(_TYPE_HEADINGS)}"
)
_SEPARATORS = re.compile(r"[\s,，;；、|]+")
_PATTERN_LINE = re.compile(r"\s*(/.+/)([\s,，;；、|][^/]*)?")

Row = tuple[str, list[str]]
"""Where a line is, and its fields."""

Listed = dict[str, list[tuple[str, str]]]
"""For each name: where it is listed, and with which type, or with ""."""


def read_names(paths: Iterable[Path], encoding: str | None = None) -> Listed:
    """The names of all the files, as typed or as a spreadsheet saves them."""
    listed: Listed = {}
    for path in paths:
        entries = list(_entries(list(_rows(path, encoding))))
        if not entries:
            raise GujiNerError(f"{path} lists no name")
        for where, (name, *types) in entries:
            listed.setdefault(name, []).extend((where, label) for label in types or [""])
    return listed


def with_known_types(listed: Listed, known: list[str]) -> dict[str, list[str]]:
    """Each name with its types, which are all the `known` ones where the list gives none."""
    for entries in listed.values():
        for where, label in entries:
            if label and label not in known:
                raise GujiNerError(
                    f"{where}: {label!r} is not a type of this model ({', '.join(known)}); "
                    "a line holds one name, without spaces, and then its types if it has any; "
                    "a new type is in Latin letters, or is given to several names; "
                    + _WHICH_HEADINGS
                )
    return {
        name: [kind for _, label in entries for kind in ([label] if label else known)]
        for name, entries in listed.items()
    }


def is_pattern(name: str) -> bool:
    """A regular expression stands between slashes."""
    return len(name) > 2 and name[0] == name[-1] == "/"


def _rows(path: Path, encoding: str | None) -> Iterator[Row]:
    for number, line in enumerate(load(path, encoding, flag=LIST_ENCODING).lines, 1):
        fields = [] if line.lstrip().startswith("#") else _fields(line, path, number)
        if fields:
            yield f"{path}:{number}", fields


def _fields(line: str, path: Path, number: int) -> list[str]:
    """Columns, whichever separator they have. A spreadsheet's empty cells keep their place."""
    pattern = _PATTERN_LINE.fullmatch(line)
    if pattern:  # which may itself hold separators
        return [pattern[1], *filter(None, _SEPARATORS.split(pattern[2] or ""))]
    delimiter = next((mark for mark in "\t,;" if mark in line), None)
    if delimiter is None:
        return [field.strip('"') for field in _SEPARATORS.split(line) if field]
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise GujiNerError(f"{path}:{number}: {error}") from None
    return [cell.strip() for cell in cells] if any(map(visible, cells)) else []


def _headed_columns(fields: list[str]) -> tuple[list[int], list[int]]:
    """Those that are headed as names, and as types."""
    names = [at for at, field in enumerate(fields) if field.lower() in _HEADINGS]
    return names, [at for at, field in enumerate(fields) if field.lower() in _TYPE_HEADINGS]


def _entries(rows: list[Row]) -> Iterator[Row]:
    """Under headings, only the columns of names and types count, so a table of ours can be used."""
    has_both = any(all(_headed_columns(fields)) for _, fields in rows[:ROWS_ABOVE_HEADINGS])
    for number, (place, fields) in enumerate(rows):
        names, types = _headed_columns(fields)
        if types and not names and number == 0 and len(fields) > 1:
            raise GujiNerError(f"{place}: no column is headed as the names; {_WHICH_HEADINGS}")
        if names and (
            types or not (number or has_both)
        ):  # what stands above both headings is a title
            if not types and any(fields[: names[0]] + fields[names[0] + 1 :]):
                logger.warning("%s: only the column of names is read; %s", place, _WHICH_HEADINGS)
            kept = names[0], *types
            rows = [
                (where, [cells[at] if at < len(cells) else "" for at in kept])
                for where, cells in rows[number + 1 :]
            ]
            break
    else:
        # The table may start further right.
        while rows and not any(fields[0] for _, fields in rows):
            rows = [(where, fields[1:]) for where, fields in rows]
    for where, fields in rows:
        if not visible(fields[0]):
            raise GujiNerError(f"{where}: the name is missing")
        name = visible(fields[0]) if is_pattern(fields[0]) else clean_name(fields[0])
        labels = unicodedata.normalize("NFKC", " ".join(fields[1:]))  # ＮＲ, typed in full width
        yield where, [name, *filter(None, _SEPARATORS.split(labels))]
