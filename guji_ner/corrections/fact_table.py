"""An edited table of facts or appointments as decisions: how each row differs from what it said.

A row that is absent says nothing. An edit that can become no decision is refused with its row.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..documents.anchors import Anchor
from ..documents.days import iso_day
from ..documents.decisions import decide
from ..documents.fact_decisions import AS_SEEN, FACT_KEYS, RELATIONS, VALUE, about_fact, as_seen
from ..documents.marks import Decision, Span
from ..errors import GujiNerError
from ..tables.as_written import AS_WRITTEN, WrittenRow, read_row
from ..tables.facts import APPOINTMENTS, COLUMNS, IN_APPOINTMENTS, LIVES
from .cells import edited_value, is_unchanged
from .table_rows import FactSheet
from .texts import Corrections, TaggedText, locate_all, refuse_other_texts, text_with

_KEYS = {heading: key for key, heading in IN_APPOINTMENTS.items()}


class _Row(NamedTuple):
    where: str
    written: WrittenRow
    said: Mapping[str, str]
    """Its cells as they were written, by the headings of the table of facts."""
    edits: Mapping[str, str | None]

    @property
    def anchor(self) -> Anchor:
        before, words, after = (self.said.get(key, "") for key in ("before", "words", "after"))
        return Anchor(self.written.start, before, words, after)


def read(path: Path, sheets: Sequence[FactSheet], texts: list[TaggedText]) -> Corrections:
    by_file = defaultdict(list)
    for sheet in sheets:
        for row in _rows(sheet):
            by_file[row.said["file"]].append(row)
    placed: Corrections = {}
    unplaced = []
    for file, rows in by_file.items():
        if text := text_with(texts, file, [row.anchor for row in rows]):
            placed.setdefault(text, []).extend(_decisions(text, rows))
        elif any(row.edits for row in rows):
            unplaced.append(file)
    refuse_other_texts(path, unplaced, placed, texts)
    return placed


def _rows(sheet: FactSheet) -> Iterator[_Row]:
    for where, cells in sheet:
        if not cells.get(AS_WRITTEN):
            raise GujiNerError(
                f"{where}: this row has no {AS_WRITTEN}, so it says no fact that can be changed; "
                "to add a fact, correct the names, offices and dates in the words that state it"
            )
        written = read_row(cells[AS_WRITTEN], where)
        table, then = written.type, written.values
        if table not in COLUMNS:
            raise GujiNerError(f"{where}: this row belongs in the table of mentions")
        changed = {
            column: cells[column]
            for column in COLUMNS[table]
            if column in cells and not is_unchanged(column, cells[column], then.get(column, ""))
        }
        if table == LIVES and changed:
            raise GujiNerError(
                f"{where}: the {next(iter(changed))} of {then['person']} is edited here, but this "
                "table only sums up the facts; edit the row in the table of facts instead"
            )
        if table != LIVES:
            keys = _KEYS if table == APPOINTMENTS else {}
            said = {keys.get(column, column): cell for column, cell in then.items()}
            edits = {keys.get(column, column): cell for column, cell in changed.items()}
            yield _Row(where, written, said, _checked(edits, said, written.words, where))


def _checked(
    edits: dict[str, str], said: Mapping[str, str], kind: str, where: str
) -> dict[str, str | None]:
    """The edits as the values of decisions."""
    if edits.get(VALUE) == "":
        return {VALUE: None}
    for key, cell in edits.items():
        if key not in (VALUE, *FACT_KEYS):
            advice = "edit from and to" if key in ("year", "precision") else "leave it as it was"
            problem = (
                f"the {key} cannot be changed; {advice}, and put notes in a column of your own"
            )
        elif key == "person" and not cell:
            problem = "the person is empty; to reject the fact, clear its value or its office"
        elif key == "relation" and (kind != "kin" or cell.lower() not in RELATIONS):
            problem = f"only kin have a relation, and it is one of {', '.join(RELATIONS)}"
        elif key == VALUE and kind == "age" and not cell.isdecimal():
            problem = f"an age is a whole number, not {cell}"
        else:
            continue
        raise GujiNerError(f"{where}: {problem}")
    values = {key: _typed(key, cell, where) for key, cell in edits.items()}
    first, last = (iso_day(values.get(key, said.get(key))) for key in ("from", "to"))
    if first and last and first > last:
        raise GujiNerError(f"{where}: from is later than to; edit both")
    return values


def _typed(key: str, cell: str, where: str) -> str | None:
    if key in ("from", "to"):
        return edited_value(key, cell, where)
    return (cell.lower() if key == "relation" else cell) or None


def _decisions(text: TaggedText, rows: Sequence[_Row]) -> Iterator[Decision]:
    """Unedited rows are placed too, if they can be: they show how far the text has moved."""
    needed = ((row.anchor, row.where if row.edits else None) for row in rows)
    places = locate_all(text, needed)
    for row in rows:
        if row.anchor not in places:
            continue
        words, kind = Span(*places[row.anchor], ""), row.written.words
        shift = words.start - row.anchor.start
        # A row hands on the decisions that it shows, in case the text has not had them.
        known = [each._replace(start=words.start, end=words.end) for each in row.written.decisions]
        yield from (each for each in known if each.id not in text.known_ids)

        said = dict(row.edits)
        if said and said.get(VALUE, "") is not None:
            said[AS_SEEN] = as_seen(row.said["person"], row.said[VALUE], row.said.get("relation"))
        for key, value in said.items():
            yield decide(text.text, words, about_fact(kind, key), value, known, shift)
