"""An edited table of mentions as decisions: how each row differs from what it said when written.

A row that is absent says nothing, so a table may be filtered, and it may be older than the text's
other decisions.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from ..documents.anchors import Anchor
from ..documents.decisions import SEEN, decide
from ..documents.marks import Decision, Overlaps, Span, extent_of, overlap
from ..errors import GujiNerError
from . import fact_table
from .differences import differences
from .row_edits import RowEdit, anchor_of_row, row_edits
from .table_rows import EditedRow, read_edited_rows, read_sheets_by_kind
from .texts import Corrections, TaggedText, refuse_other_texts, text_with


def read(path: Path, encoding: str | None, texts: list[TaggedText]) -> Corrections:
    sheets, of_facts = read_sheets_by_kind(path, encoding)
    corrections = fact_table.read(path, of_facts, texts)
    if sheets or not of_facts:
        for text, own in _of_mentions(path, read_edited_rows(path, sheets), texts).items():
            corrections.setdefault(text, []).extend(own)
    return corrections


def _of_mentions(path: Path, edited: list[EditedRow], texts: list[TaggedText]) -> Corrections:
    by_file = defaultdict(list)
    for row in edited:
        by_file[row.file].append(row)
    by_text: dict[TaggedText, list[EditedRow]] = defaultdict(list)
    unplaced = []
    for file, rows in by_file.items():
        if text := _text_of(rows, file, texts):
            by_text[text] += rows  # an added row may spell its file otherwise
        else:
            unplaced.append(file)
    placed = {text: list(_decisions(text, rows)) for text, rows in by_text.items()}
    refuse_other_texts(path, unplaced, placed, texts)
    return placed


def _text_of(rows: list[EditedRow], file: str, texts: list[TaggedText]) -> TaggedText | None:
    rows = [row for row in rows if row.before or row.after] or rows
    text = text_with(texts, file, [anchor_of_row(row, row.written) for row in rows])
    if text or any(row.written for row in rows):
        return text
    # With no record of the names as they were, only the words before them are sure.
    return text_with(texts, file, [Anchor(0, row.before, "", "") for row in rows])


def _decisions(text: TaggedText, rows: Sequence[EditedRow]) -> Iterator[Decision]:
    edits = list(row_edits(text, rows))
    changed = [edit for edit in edits if edit.now != edit.written]
    # A copied row whose name is elsewhere adds an entity, and says nothing of the one it was for.
    gone = {e.written for e in changed if e.written and (not e.now or overlap(e.written, e.now))}
    new = {edit.now for edit in changed if edit.now}
    _refuse_contradictions(edits, gone, new)

    # A row hands on the decisions that it shows, in case the text has not had them.
    for edit in edits:
        yield from (d for d in edit.known if edit.written and d[:2] == extent_of(edit.written))
    known = list({decision: None for edit in edits for decision in edit.known})
    shifts = {span: edit.shift for edit in changed for span in (edit.written, edit.now) if span}
    yield from differences(text.text, gone, new, known, shifts)

    near = Overlaps(known)
    for _, _, entity, values, _, shift in edits:
        if entity and values:
            if entity not in new:
                yield decide(text.text, entity, SEEN, entity.label, shift=shift)
            for key, value in values.items():
                yield decide(text.text, entity, key, value, near(entity), shift)


def _refuse_contradictions(edits: Sequence[RowEdit], gone: set[Span], new: set[Span]) -> None:
    by_entity = {edit.now: edit for edit in edits if edit.now}
    for first, second in pairwise(sorted(by_entity, key=extent_of)):
        one, other = by_entity[first], by_entity[second]
        # A workbook lists each date on two sheets, and an edit on either will do.
        is_listed_twice = one.row.sheet != other.row.sheet and one.written == other.written
        if overlap(first, second) and (first in new or second in new) and not is_listed_twice:
            raise GujiNerError(
                f"{one.row.where}: {one.row.name} and {other.row.name}, at {other.row.where}, "
                "overlap; change one of the rows, or clear its type"
            )
    for edit in edits:
        if edit.values and edit.now in gone:
            raise GujiNerError(f"{edit.row.where}: another row deletes or changes {edit.row.name}")
