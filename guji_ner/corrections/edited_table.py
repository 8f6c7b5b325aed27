"""An edited table of mentions as decisions: how each row differs from what it said when written.

A row that is absent says nothing, so a table may be filtered, and it may be older than the text's
other decisions. A row is placed by the text before and after its name, which no format changes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..characters import PASSED_OVER
from ..documents.anchors import Anchor
from ..documents.days import iso_day
from ..documents.decisions import SEEN, decide
from ..documents.keys import DECISIVE_KEYS, SETTABLE_KEYS
from ..documents.marks import Decision, Extent, Overlaps, Span, extent_of, overlap
from ..errors import GujiNerError
from ..tables.as_written import WrittenRow
from ..tags import OUTSIDE
from .cells import edited_value, is_unchanged
from .differences import differences
from .table_rows import EditedRow, read_edited_rows
from .texts import Corrections, TaggedText, locate_all, refuse_other_texts, text_with
from .unrecorded_rows import UnrecordedRows


class _Placed(NamedTuple):
    row: EditedRow
    written: Span | None
    """The entity that the row was written for, or copied from. None if a person added the row."""
    now: Span | None
    """None if its type was cleared."""
    values: dict[str, str | None]
    """The keys that were edited."""
    known: list[Decision]
    shift: int = 0


def read(path: Path, encoding: str | None, texts: list[TaggedText]) -> Corrections:
    by_file = defaultdict(list)
    for row in read_edited_rows(path, encoding):
        by_file[row.file].append(row)
    by_text: dict[TaggedText, list[EditedRow]] = defaultdict(list)
    unplaced = []
    for file, rows in by_file.items():
        with_context = [row for row in rows if row.before or row.after] or rows
        text = text_with(texts, file, list(map(_anchor, with_context)))
        if text is None and not any(row.written for row in rows):
            text = text_with(texts, file, [Anchor(0, r.before, "", "") for r in with_context])
        if text:
            by_text[text] += rows  # an added row may spell its file otherwise
        else:
            unplaced.append(file)
    placed = {text: _decisions(text, rows) for text, rows in by_text.items()}
    refuse_other_texts(path, unplaced, placed, texts)
    return placed


def _anchor(row: EditedRow) -> Anchor:
    written = row.written
    start, words = (written.start, written.words) if written else (0, row.name)
    return Anchor(start, row.before, words, row.after)


def _decisions(text: TaggedText, rows: Sequence[EditedRow]) -> list[Decision]:
    written = UnrecordedRows(text, rows).written() if not all(r.written for r in rows) else {}
    recorded = [(row, own) for row in rows if (own := row.written or written.get(row))]
    if all(row.written and not own.decisions and not _is_edited(row, own) for row, own in recorded):
        recorded = []  # so that a table with no edit fits any text
    placed = list(_placed(text, recorded))
    added = (row for row in rows if not row.written and row not in written)
    placed += (_added(text, row) for row in added if row.type not in ("", OUTSIDE))
    _refuse_overlaps(placed)

    known = list({decision: None for each in placed for decision in each.known})
    # A copied row whose name is elsewhere adds an entity, and says nothing of the one it was for.
    edited = [each for each in placed if each.written != each.now and each.written]
    before = {
        each.written
        for each in edited
        if each.written and (each.now is None or overlap(each.written, each.now))
    }
    after = {each.now for each in placed if each.now and each.written != each.now}
    _refuse_two_answers(placed, before)
    shifts = {span: e.shift for e in placed if e.shift for span in (e.written, e.now) if span}
    # A row hands on the decisions that it shows, in case the text has not had them.
    shown = (
        d
        for each in placed
        for d in each.known
        if each.written and d[:2] == extent_of(each.written)
    )
    decisions = [*shown, *differences(text.text, before, after, known, shifts)]
    near = Overlaps(known)
    for each in placed:
        if each.values and each.now:
            stated = [(SEEN, each.now.label)] * (each.now not in after) + [*each.values.items()]
            decisions += (
                decide(text.text, each.now, about, value, near(each.now), each.shift)
                for about, value in stated
            )
    return decisions


def _placed(text: TaggedText, rows: Sequence[tuple[EditedRow, WrittenRow]]) -> Iterator[_Placed]:
    """Unedited rows are placed too, if they can be: they show how far the text has moved."""
    anchors = {row: Anchor(own.start, row.before, own.words, row.after) for row, own in rows}
    needed = {row for row, own in rows if own.decisions or _is_edited(row, own)}
    places = locate_all(
        text, ((anchors[row], row.where if row in needed else None) for row in anchors)
    )
    for row, own in rows:
        if anchors[row] not in places:
            continue
        written = Span(*places[anchors[row]], own.type)
        label = _label(text, row)
        now = None
        if label and row.name == own.name:
            now = Span(written.start, written.end, label)
        elif label:
            now = Span(*_near(text, row, written), label)
        if row not in needed:
            yield _Placed(row, written, now, {}, [])
            continue
        yield _Placed(
            row,
            written,
            now,
            _edited_values(row, own),
            _known(text, own, written),
            written.start - own.start,
        )


def _known(text: TaggedText, row: WrittenRow, place: Span) -> list[Decision]:
    """The decisions that a row was written with, at the places that they have now."""
    shift = place.start - row.start

    def now(decision: Decision) -> Extent:
        is_on_it = extent_of(decision) == (row.start, row.start + len(row.words))
        if is_on_it or decision.about in SETTABLE_KEYS:
            return extent_of(place)
        return text.places.get(decision.id, (decision.start + shift, decision.end + shift))

    return [each._replace(start=now(each)[0], end=now(each)[1]) for each in row.decisions]


def _added(text: TaggedText, row: EditedRow) -> _Placed:
    def is_in_its_context(extent: Extent) -> bool:
        return text.text.endswith(row.before, 0, extent[0]) and text.text.startswith(
            row.after, extent[1]
        )

    found = filter(is_in_its_context, _extents(row.name, text.text, 0, len(text.text)))
    now = Span(*_only_one(text, row, list(found)), _label(text, row))
    return _Placed(row, None, now, _edited_values(row, WrittenRow(now.start, "", "", {}, [])), [])


def _is_edited(row: EditedRow, written: WrittenRow) -> bool:
    is_the_same = (row.type.upper(), row.name) == (written.type.upper(), written.name)
    return bool(_edited_values(row, written)) or not is_the_same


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


def _edited_values(row: EditedRow, written: WrittenRow) -> dict[str, str | None]:
    values = {
        key: edited_value(key, row.cells[key], row.where)
        for key in SETTABLE_KEYS
        if key in row.cells and not is_unchanged(key, row.cells[key], written.values.get(key, ""))
    }
    for pair in ("from", "to"), ("latitude", "longitude"):  # half of either says nothing alone
        if values.keys() & pair:
            values = {key: written.values.get(key) for key in pair} | values
    first, last = (iso_day(values.get(key)) for key in ("from", "to"))
    if (
        first
        and last
        and first > last
        and values["to"] != str(values["from"])[: len(str(values["to"]))]
    ):
        raise GujiNerError(f"{row.where}: from, {values['from']}, is after to, {values['to']}")
    # Cells that follow from a person or a date may be brought into line with an edit of it.
    if not values.keys() & DECISIVE_KEYS:
        row.refuse_unread_edits()
    return values


def _refuse_overlaps(placed: Sequence[_Placed]) -> None:
    rows = {each.now: each for each in placed if each.now}
    changed = {each.now for each in placed if each.now != each.written}
    for first, second in pairwise(sorted(rows)):
        if second.start < first.end and (first in changed or second in changed):
            one, other = rows[first].row, rows[second].row
            is_another_sheet = (
                one.sheet != other.sheet and rows[first].written == rows[second].written
            )
            if not is_another_sheet:
                raise GujiNerError(
                    f"{one.where}: {one.name} and {other.name}, at {other.where}, overlap; "
                    "change one of the rows, or clear its type"
                )


def _refuse_two_answers(placed: Sequence[_Placed], deleted: set[Span]) -> None:
    for each in placed:
        if each.values and each.now in deleted:
            raise GujiNerError(f"{each.row.where}: another row deletes or changes {each.row.name}")
