"""What each row of a table stood for in the text, and what it stands for after a person's edits.

A row is placed by the text before and after its name, which no format changes.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..characters import PASSED_OVER
from ..documents.anchors import Anchor
from ..documents.days import iso_day
from ..documents.keys import DECISIVE_KEYS, SETTABLE_KEYS
from ..documents.marks import Decision, Extent, Span, extent_of
from ..documents.settling import DecidedKeys
from ..errors import GujiNerError
from ..tables.as_written import WrittenRow
from ..tags import OUTSIDE
from .cells import edited_value, is_unchanged
from .table_rows import EditedRow
from .texts import TaggedText, locate_all
from .unrecorded_rows import UnrecordedRows


class RowEdit(NamedTuple):
    row: EditedRow
    written: Span | None
    """The entity that the row was written for, or copied from. None if a person added the row."""
    now: Span | None
    """None if its type was cleared."""
    values: DecidedKeys
    """The keys that were edited."""
    known: Sequence[Decision] = ()
    """The decisions that the row was written with."""
    shift: int = 0
    """How far emendations have moved it since."""


def row_edits(text: TaggedText, rows: Sequence[EditedRow]) -> Iterator[RowEdit]:
    """An unedited row whose words the text no longer has is left out."""
    written = {row: row.written for row in rows if row.written}
    if len(written) < len(rows):
        written |= UnrecordedRows(text, rows).written()
    yield from _of_written_rows(text, written)
    added = (row for row in rows if row not in written and _label(text, row))
    yield from (_of_added_row(text, row) for row in added)


def anchor_of_row(row: EditedRow, written: WrittenRow | None) -> Anchor:
    start, words = (written.start, written.words) if written else (0, row.name)
    return Anchor(start, row.before, words, row.after)


def _of_written_rows(text: TaggedText, rows: Mapping[EditedRow, WrittenRow]) -> Iterator[RowEdit]:
    """Unedited rows are placed too, if they can be: they show how far the text has moved."""
    values = {row: _edited_values(row, own) for row, own in rows.items()}

    def matters(row: EditedRow, own: WrittenRow) -> bool:
        is_the_same = (_label(text, row), row.name) == (own.type, own.name)
        return bool(values[row] or own.decisions) or not is_the_same

    anchors = {row: anchor_of_row(row, own) for row, own in rows.items()}
    needed = ((anchors[row], row.where if matters(row, own) else None) for row, own in rows.items())
    places = locate_all(text, needed)
    for row, own in rows.items():
        if anchors[row] in places:
            written, label = Span(*places[anchors[row]], own.type), _label(text, row)
            now = None
            if label:
                extent = extent_of(written) if row.name == own.name else _near(text, row, written)
                now = Span(*extent, label)
            shift = written.start - own.start
            known = [_moved(each, text, own, written) for each in own.decisions]
            yield RowEdit(row, written, now, values[row], known, shift)


def _moved(decision: Decision, text: TaggedText, row: WrittenRow, place: Span) -> Decision:
    """A decision that a row was written with, at the place that it has now."""
    shift = place.start - row.start
    is_on_the_row = extent_of(decision) == (row.start, row.start + len(row.words))
    if is_on_the_row or decision.about in SETTABLE_KEYS:
        return decision._replace(start=place.start, end=place.end)
    return decision.moved(
        lambda start, end: text.places.get(decision.id, (start + shift, end + shift))
    )


def _of_added_row(text: TaggedText, row: EditedRow) -> RowEdit:
    whole = text.text
    found = [
        (start, end)
        for start, end in _extents(row.name, whole, 0, len(whole))
        if whole.endswith(row.before, 0, start) and whole.startswith(row.after, end)
    ]
    now = Span(*_only_one(text, row, found), _label(text, row))
    return RowEdit(row, None, now, _edited_values(row, WrittenRow(now.start, "", "", {}, [])))


def _label(text: TaggedText, row: EditedRow) -> str:
    """Empty if the row says that this is no entity. A known type may be typed in either case."""
    if row.written and row.type == row.written.type:
        return row.type
    return "" if row.type == OUTSIDE else text.types.get(row.type.upper(), row.type)


def _near(text: TaggedText, row: EditedRow, written: Span) -> Extent:
    """Where a new name stands: on the old one if it can, and else in the words around it."""
    around = max(written.start - len(row.before), 0), written.end + len(row.after)
    found = _extents(row.name, text.text, *around)
    overlapping = [
        (start, end) for start, end in found if start < written.end and written.start < end
    ]
    return _only_one(text, row, overlapping or found)


def _extents(name: str, text: str, start: int, end: int) -> list[Extent]:
    """Overlapping ones too. A person does not type the reading marks that may stand in a name."""
    spelt = f"{PASSED_OVER.pattern}*?".join(map(re.escape, name))
    return [match.span(1) for match in re.compile(f"(?=({spelt}))").finditer(text, start, end)]


def _only_one(text: TaggedText, row: EditedRow, extents: list[Extent]) -> Extent:
    def has_the_rows_offsets(extent: Extent) -> bool:
        number, offset, _ = next(text.pieces(*extent))
        return text.in_document(number, offset) == (row.line, row.start)

    if len(extents) > 1:
        extents = list(filter(has_the_rows_offsets, extents)) or extents
    if not extents:
        wanted = f"{row.before}【{row.name}】{row.after}"
        raise GujiNerError(f"{row.where}: {text.file} does not have {wanted}")
    if len(extents) > 1:
        raise GujiNerError(
            f"{row.where}: {row.name} could be any of {len(extents)} in {text.file}; add a row "
            "that has only its type, its name, and the characters next to it under before and after"
        )
    return extents[0]


def _edited_values(row: EditedRow, written: WrittenRow) -> DecidedKeys:
    values = {
        key: edited_value(key, row.cells[key], row.where)
        for key in SETTABLE_KEYS
        if key in row.cells and not is_unchanged(key, row.cells[key], written.values.get(key, ""))
    }
    for pair in ("from", "to"), ("latitude", "longitude"):  # half of either says nothing alone
        if values and values.keys() & pair:
            values = {key: written.values.get(key) for key in pair} | values
    first, last = values.get("from"), values.get("to")
    # A day is not after the month or the year that it is in.
    are_apart = first and last and not first.startswith(last) and not last.startswith(first)
    if are_apart and (iso_day(first) or 0) > (iso_day(last) or 0):
        raise GujiNerError(f"{row.where}: from, {first}, is after to, {last}")
    # Cells that follow from a person or a date may be brought into line with an edit of it.
    if not values.keys() & DECISIVE_KEYS:
        row.refuse_unread_edits()
    return values
