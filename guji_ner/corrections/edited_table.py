"""An edited table of mentions as corrections: how its rows differ from the tagged entities.

A row is known again by the text before and after its name, which no format changes. Its offsets
only choose among equal places, for they may be those of the book before tags were written into it.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..characters import visible
from ..documents.document import REJECTED, Span, Verdict, entity_types
from ..documents.keys import DECISIVE_KEYS, Keys
from ..documents.mention import Mention
from ..errors import GujiNerError
from ..resolution.gathering import mentions
from ..tags import OUTSIDE
from .table_rows import EditedRow, read_edited_rows
from .texts import Corrections, TaggedText, best_named, refuse_other_texts

logger = logging.getLogger(__name__)

_ISO_DATE = re.compile(r"-?\d{4}(-\d\d){0,2}")


@dataclass(frozen=True, eq=False)
class _Tagged:
    """An entity as the table showed it, and with its offsets in the running text."""

    mention: Mention
    span: Span


_Context = tuple[str, str]


def read(path: Path, encoding: str | None, texts: list[TaggedText]) -> list[Corrections]:
    by_file = defaultdict(list)
    for row in read_edited_rows(path, encoding):
        by_file[row.file].append(row)
    tagged = {text: _by_context(text) for text in texts}
    holders = defaultdict(list)
    for text, contexts in tagged.items():
        for context in contexts:
            holders[context].append(text)

    by_text: dict[TaggedText, list[EditedRow]] = defaultdict(list)
    unplaced = []
    for file, rows in by_file.items():
        votes = Counter(text for row in rows for text in holders.get((row.before, row.after), ()))
        most = max(votes.values(), default=0)
        if 2 * most >= sum(bool(row.before or row.after) for row in rows) and most:
            text = best_named([text for text in votes if votes[text] == most], file)[0]
        else:  # the person may have added most of the rows
            text = best_named(texts, file)[0]
            if not all(row.before + row.name + row.after in text.text for row in rows):
                unplaced.append(file)
                continue
        by_text[text] += rows  # an added row may spell its file otherwise
    placed = [_Comparison(t, tagged[t], path).corrections(rows) for t, rows in by_text.items()]
    refuse_other_texts(path, unplaced, placed, texts)
    return placed


def _by_context(text: TaggedText) -> dict[_Context, list[_Tagged]]:
    spans = (
        Span(*text.extent(number, span.start, span.end), span.label, span.extra)
        for number, passage in enumerate(text.passages)
        for span in passage.spans
    )
    found = defaultdict(list)
    for mention, span in zip(mentions(text.documents), spans, strict=True):
        found[visible(mention.before), visible(mention.after)].append(_Tagged(mention, span))
    return found


class _Comparison:
    """The rows of one file against its tagged text."""

    def __init__(self, text: TaggedText, tagged: dict[_Context, list[_Tagged]], path: Path) -> None:
        self._text = text
        self._tagged = tagged
        self._path = path
        self._types = {label.upper(): label for label in entity_types(text.passages)}
        self._unresolved = 0

    def corrections(self, rows: Sequence[EditedRow]) -> Corrections:
        originals = dict(self._originals(rows))
        self._refuse_other_scores(originals)
        corrections = Corrections(self._text)
        listed: dict[Span, EditedRow] = {}
        for row in rows:
            if row.type in ("", OUTSIDE):
                continue  # as if the row were deleted
            label = self._types.get(row.type.upper(), row.type)
            original = originals.get(row)
            start = self._start(row, original)
            entity = Span(start, start + len(row.name), label, self._set_keys(row, original))
            is_unchanged = original and original.span == entity and not entity.extra
            if not is_unchanged and entity not in listed:
                corrections.entities.append(entity)
            listed[entity] = row
        _refuse_overlaps(listed)

        everything = [each.span for same in self._tagged.values() for each in same]
        missing = [span for span in everything if span not in listed]
        corrections.verdicts += (Verdict(span.start, span.end, REJECTED) for span in missing)
        self._warn(len(missing), len(everything))
        return corrections

    def _originals(self, rows: Sequence[EditedRow]) -> Iterator[tuple[EditedRow, _Tagged]]:
        """Each row that was written for an entity, or copied from such a row, and that entity."""
        undecided = defaultdict(list)
        for row in rows:
            candidates = self._tagged.get((row.before, row.after), [])
            candidates = _narrowed(candidates, row, _has_offsets, _has_reference, _has_name)
            if len(candidates) == 1:
                yield row, candidates[0]
            elif candidates:
                undecided[tuple(candidates)].append(row)
        for equals, their_rows in undecided.items():
            if len(their_rows) != len(equals):
                raise GujiNerError(
                    f"{their_rows[0].where}: {their_rows[0].name} stands {len(equals)} times in "
                    "the same words, and its offsets fit none; to delete one, clear its type"
                )
            their_rows.sort(key=lambda row: (row.line or 0, row.start or 0))
            yield from zip(their_rows, equals, strict=True)

    def _refuse_other_scores(self, originals: dict[EditedRow, _Tagged]) -> None:
        """Or else all that two models disagree on would pass for a person's decisions."""
        pairs = ((row.score, tagged.span.score) for row, tagged in originals.items())
        gaps = [abs(ours - theirs) for ours, theirs in pairs if ours and theirs]
        if 4 * sum(gap > 0.006 for gap in gaps) > len(gaps) >= 4:  # a sheet may round to 0.01
            raise GujiNerError(
                f"{self._path}: its scores are not those of {self._text.file}, so it was made from "
                "another tagging; correct that one, and tag the result again"
            )

    def _start(self, row: EditedRow, original: _Tagged | None) -> int:
        """Where the row's name stands in the running text."""
        text = self._text.text
        if original is None:
            wording = row.before + row.name + row.after
            starts = [at + len(row.before) for at in _occurrences(wording, text, 0, len(text))]
        elif _has_name(original, row):
            mention = original.mention
            if (row.start == mention.start) != (row.end == mention.end) and row.start and row.end:
                raise GujiNerError(
                    f"{row.where}: start or end has changed, and {row.name} has not; "
                    "to move an edge, write the new name"
                )
            return original.span.start
        else:
            span = original.span
            around = span.start - len(row.before), span.end + len(row.after)
            starts = _occurrences(row.name, text, *around)
            overlapping = [at for at in starts if span.start - len(row.name) < at < span.end]
            starts = overlapping or starts
        if len(starts) > 1:
            starts = [at for at in starts if self._has_place(at, row)] or starts
        if not starts:
            wanted = f"{row.before}【{row.name}】{row.after}"
            raise GujiNerError(f"{row.where}: {self._text.file} does not have {wanted}")
        if len(starts) > 1:
            raise GujiNerError(
                f"{row.where}: {row.name} could be any of {len(starts)} in {self._text.file}; "
                "write the characters next to it under before and after"
            )
        return starts[0]

    def _has_place(self, start: int, row: EditedRow) -> bool:
        number, offset, _ = next(self._text.pieces(start, start + 1))
        return self._text.in_document(number, offset) == (row.line, row.start)

    def _set_keys(self, row: EditedRow, original: _Tagged | None) -> Keys:
        """The cells that differ from the entity's keys."""
        old = original.span.extra if original else {}
        was_inferred = row.cells.get("basis") and not old.get("basis")
        changed: Keys = {}
        for key in DECISIVE_KEYS:
            cell = row.cells.get(key)
            if cell is None or _is_same(cell, str(old.get(key) or "")):
                continue
            if key == "id" and not cell and old.get(key) == row.cells.get("identity"):
                continue  # TEI writes both as `key`, and reads one in Latin letters as an id
            if was_inferred and key not in old:
                self._unresolved += bool(original)
            elif cell and key in ("from", "to") and not _ISO_DATE.fullmatch(cell):
                raise GujiNerError(f"{row.where}: write {key} as 0583-02-01 is, not as {cell}")
            else:
                changed[key] = cell or None
        return changed

    def _warn(self, missing: int, entities: int) -> None:
        file = self._text.file
        if missing > max(entities / 4, 10):
            logger.warning(
                "%s: %d of the %d entities of %s have no row, and count as deleted; "
                "if the table is only a selection, do not use this result",
                *(self._path, missing, entities, file),
            )
        if self._unresolved:
            logger.warning(
                "%s: %d identities, ids or dates are left out, for %s lacks those that the table "
                "was made with; correct the jsonl that `resolve` wrote",
                *(self._path, self._unresolved, file),
            )


def _refuse_overlaps(rows: dict[Span, EditedRow]) -> None:
    for first, second in pairwise(sorted(rows)):
        if second.start < first.end:
            one, other = rows[first], rows[second]
            raise GujiNerError(
                f"{one.where}: {one.name} and {other.name}, at {other.where}, overlap; "
                "change or delete one of the rows"
            )


def _narrowed(
    candidates: list[_Tagged], row: EditedRow, *tests: Callable[[_Tagged, EditedRow], bool]
) -> list[_Tagged]:
    for fits in tests:
        candidates = [each for each in candidates if fits(each, row)] or candidates
    return candidates


def _has_offsets(tagged: _Tagged, row: EditedRow) -> bool:
    return (tagged.mention.line, tagged.mention.start) == (row.line, row.start)


def _has_reference(tagged: _Tagged, row: EditedRow) -> bool:
    return tagged.mention.place.reference == row.cells.get("reference")


def _has_name(tagged: _Tagged, row: EditedRow) -> bool:
    return visible(tagged.mention.name) == row.name


def _is_same(cell: str, value: str) -> bool:
    """A spreadsheet saves the id 007 as 7, and pandas as 7.0."""
    return cell == value or (value.isdigit() and cell.removesuffix(".0") == value.lstrip("0"))


def _occurrences(wording: str, text: str, start: int, end: int) -> list[int]:
    overlapping_too = re.compile(f"(?={re.escape(wording)})")
    return [found.start() for found in overlapping_too.finditer(text, max(start, 0), end)]
