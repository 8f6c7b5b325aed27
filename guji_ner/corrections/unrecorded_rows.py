"""Rows without `as_written`, as release 0.1 wrote them: they are compared with the tagged text.

That is sound only if the text is as the table was made from it. Scores and grounds show if it is.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from ..characters import visible
from ..documents.keys import SETTABLE_KEYS
from ..documents.marks import Span
from ..documents.mention import Mention
from ..errors import GujiNerError
from ..resolution.gathering import mentions
from ..tables.as_written import AS_WRITTEN, WrittenRow, settable_values
from .cells import is_unchanged
from .table_rows import EditedRow
from .texts import TaggedText

_ROUNDING = 0.006  # a sheet may round a score to 0.01


class UnrecordedRows:
    def __init__(self, text: TaggedText, rows: Sequence[EditedRow]) -> None:
        self._text = text
        self._rows = [row for row in rows if not row.written]
        self._by_context: dict[tuple[str, str], list[Mention]] = defaultdict(list)
        for mention in mentions(text.documents):
            self._by_context[visible(mention.before), visible(mention.after)].append(mention)

    def written(self) -> dict[EditedRow, WrittenRow]:
        """What each row must have said. One that a person added is left out."""
        originals = dict(self._originals())
        self._refuse_other_scores(originals)
        written = {row: self._written(row, mention) for row, mention in originals.items()}
        # A row with a score is ours, though a decision has since hidden or moved its entity.
        for row in self._rows:
            if row.score is not None and row not in written and (found := self._overruled(row)):
                written[row] = WrittenRow(found.start, found.label, row.name, row.values, [])
        return written

    def _originals(self) -> Iterator[tuple[EditedRow, Mention]]:
        """Each row that was written for an entity, or copied from such a row, and that entity."""
        undecided = defaultdict(list)
        for row in self._rows:
            candidates = self._by_context.get((row.before, row.after), [])
            for fits in _TESTS:
                candidates = [each for each in candidates if fits(each, row)] or candidates
            if len(candidates) == 1:
                yield row, candidates[0]
            elif candidates:
                undecided[row.before, row.after, row.sheet].append((row, candidates))
        for pairs in undecided.values():
            rows = sorted((row for row, _ in pairs), key=lambda r: (r.line or 0, r.start or 0))
            equals = pairs[0][1]
            if len(rows) != len(equals):
                raise GujiNerError(
                    f"{rows[0].where}: {rows[0].name} stands {len(equals)} times in the same "
                    "words, and its offsets fit none; keep the rows of them all"
                )
            yield from zip(rows, equals, strict=True)

    def _written(self, row: EditedRow, mention: Mention) -> WrittenRow:
        span = Span(mention.offset, mention.offset + len(mention.words), mention.type)
        is_older = row.score is not None and mention.score is None
        found = self._text.overruled(span) if is_older else []
        label = found[0].label if found else span.label
        values = settable_values(mention.keys)
        if values.get("id") == row.cells.get("identity"):  # TEI writes both as `key`
            values["identity"] = values.pop("id", "")
        if row.name == mention.name and (row.start == mention.start) != (row.end == mention.end):
            row.refuse_moved_offset()

        has_other_grounds = row.cells.get("basis", "") != mention.keys.get("basis", "")
        differing = [k for k in SETTABLE_KEYS if k in row.cells and not _has(row, k, values)]
        if "basis" in row.cells and has_other_grounds and differing:
            raise GujiNerError(
                f"{row.where}: {self._text.file} was not resolved as this row was, and the table "
                f"has no column {AS_WRITTEN}, so your edit of {differing[0]} cannot be told from "
                "ours; correct the file that the table was made from"
            )
        # Nothing says which decisions the table showed, so an edit replaces none of them.
        return WrittenRow(span.start, label, mention.words, values, [])

    def _overruled(self, row: EditedRow) -> Span | None:
        text = self._text.text
        start = text.find(row.before + row.name + row.after) + len(row.before)
        place = Span(start, start + len(row.name), "")
        same = (s for s in self._text.overruled(place) if text[s.start : s.end] == row.name)
        return next(same, None)

    def _refuse_other_scores(self, originals: dict[EditedRow, Mention]) -> None:
        """Or else all that two models disagree on would pass for a person's decisions."""
        pairs = ((row.score, mention.score) for row, mention in originals.items())
        gaps = [abs(ours - theirs) for ours, theirs in pairs if ours and theirs]
        if 4 * sum(gap > _ROUNDING for gap in gaps) > len(gaps) >= 4:
            raise GujiNerError(
                f"{self._rows[0].where}: the scores are not those of {self._text.file}, so the "
                "table was made from another tagging; correct that one, and tag the result again"
            )


def _has(row: EditedRow, key: str, values: dict[str, str]) -> bool:
    return is_unchanged(key, row.cells[key], values.get(key, ""))


_TESTS: tuple[Callable[[Mention, EditedRow], bool], ...] = (
    lambda mention, row: (mention.line, mention.start) == (row.line, row.start),
    lambda mention, row: mention.place.reference == row.cells.get("reference"),
    lambda mention, row: mention.name == row.name,
)
