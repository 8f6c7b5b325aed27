"""A document is its text and its spans, in code points, end exclusive."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from ..characters import each_position, visible
from ..errors import GujiNerError
from ..tags import OUTSIDE, read_runs, write_tags
from .edition import Break, Edition
from .keys import DECIDED, SETTABLE_KEYS
from .marks import CHECKED, BrokenRun, Decision, Fact, Move, Pause, Span, Verdict

if TYPE_CHECKING:  # commands that need no numpy start sooner without it
    import numpy as np
    from numpy.typing import NDArray

logger = logging.getLogger(__name__)

DATASET = "dataset"  # the `source` of the rows of a `datasets.Dataset`

MARK_FIELDS = ("spans", "broken", "verdicts", "decisions", "overruled", "pauses", "facts")
"""The fields of a `Document` that hold marks, each in the order of the text."""

FOUND = "found"
"""A document with this key is stored with a list of its spans, by which a later edit shows."""

_IN_ORDER = attrgetter("start", "end", "label")  # far quicker than comparing the spans

Marks = dict[str, Any]
"""For some of `MARK_FIELDS`, their marks."""


@dataclass(frozen=True, eq=False)
class Document:
    """A text with its entities. `extra` has its further keys, `source` and `line` its place.

    In an edition, each mark lies within one passage.
    """

    text: str
    spans: tuple[Span, ...] = ()
    broken: tuple[BrokenRun, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)
    source: str = "<text>"
    line: int = 1
    line_ends: Sequence[int] = field(default=(), repr=False)
    """Where the text moves on to the next line of its file, as in a column file."""
    edition: Edition | None = field(default=None, repr=False)
    """Set if the text is an edition's source, with marks and notes among the running text."""
    verdicts: tuple[Verdict, ...] = ()
    decisions: tuple[Decision, ...] = ()
    """All that people have decided and not replaced. `spans` and `verdicts` show the result."""
    overruled: tuple[Span, ...] = ()
    """What a model or the edition marked and a decision hides. It returns if that is withdrawn."""
    pauses: tuple[Pause, ...] = ()
    facts: tuple[Fact, ...] = ()
    breaks: Sequence[Break] = field(default=(), repr=False)
    """Those of the edition's passage that this is."""

    def __eq__(self, other: object) -> bool:
        """Equal documents say the same of the same text, wherever they were read from."""
        return isinstance(other, Document) and self._content() == other._content()

    def _content(self) -> tuple[object, ...]:
        stated = [[span.extra.get(key) for key in (*SETTABLE_KEYS, DECIDED)] for span in self.spans]
        return self.text, self.extra, self.marks(), stated

    def marks(self) -> Marks:
        """Those fields that have any."""
        return {name: marks for name in MARK_FIELDS if (marks := getattr(self, name))}

    @property
    def is_blank(self) -> bool:
        """Whether a model would see nothing. It makes no copy of the text, which may be a book."""
        return next(each_position(self.text), None) is None

    def line_at(self, offset: int) -> int:
        return self.line + bisect_right(self.line_ends, offset)

    def where(self, offset: int = 0) -> str:
        """`file:line`, as a message begins."""
        return f"{self.source}:{self.line_at(offset)}"

    def part(self, start: int, end: int) -> "Document":
        """The text `start:end`, with what is marked in it, and still knowing its lines."""

        def clipped(first: int, last: int) -> tuple[int, int]:
            return min(max(first, start), end) - start, min(max(last, start), end) - start

        marks = {}
        for name, own in self.marks().items():
            never_overlap = name in ("spans", "broken", "pauses")  # so their ends are in order too
            first = bisect_right(own, start, key=lambda mark: mark.end) if never_overlap else 0
            last = bisect_left(own, end, key=lambda mark: mark.start)
            marks[name] = [mark for mark in own[first:last] if start < mark.end]
        # Of a rejected name that is cut, the part may well be a name.
        marks["verdicts"] = [
            each
            for each in marks.get("verdicts", ())
            if each.kind == CHECKED or start <= each.start < each.end <= end
        ]
        text, kept = self.text[start:end], moved(marks, clipped)
        kept["spans"] = tuple(s for s in kept.get("spans", ()) if visible(text[s.start : s.end]))
        first, last = (bisect_right(self.line_ends, offset) for offset in (start, end))
        line_ends = [offset - start for offset in self.line_ends[first:last]]
        kept["breaks"] = ()
        return replace(self, text=text, line=self.line + first, line_ends=line_ends, **kept)

    def checked(self) -> "Document":
        """With its spans in order, or an error if BMES tags cannot express them."""
        spans = tuple(sorted(self.spans, key=_IN_ORDER))
        for span in spans:
            if not 0 <= span.start < span.end <= len(self.text):
                problem = f"is empty or outside the text, which has {len(self.text)} characters"
            elif not visible(self.text[span.start : span.end]):
                problem = "holds only whitespace"
            elif span.label == OUTSIDE or span.label.split() != [span.label]:
                problem = f"has the label {span.label!r}; a type is one word, other than O"
            else:
                continue
            raise GujiNerError(f"{self.where(span.start)}: span {span.start}-{span.end} {problem}")
        # In an edition a name can hold a note with names. Its passages are checked one by one.
        for first, second in () if self.edition else pairwise(spans):
            self.refuse_overlap(first, second)
        return replace(self, spans=spans)

    def refuse_overlap(self, first: Span, second: Span) -> None:
        if second.start < first.end:
            raise GujiNerError(
                f"{self.where(second.start)}: spans {first.start}-{first.end} ({first.label}) "
                f"and {second.start}-{second.end} ({second.label}) overlap"
            )


def moved(marks: Marks, move: Move) -> Marks:
    """The same marks in other offsets. All conversion between offsets goes through here."""
    return {name: tuple(mark.moved(move) for mark in own) for name, own in marks.items()}


def read_tags(
    tags: Sequence[str], offsets: "Sequence[Sequence[int]] | NDArray[np.int64]"
) -> tuple[tuple[Span, ...], tuple[BrokenRun, ...]]:
    """What BMES tags say, given the start and end in the text of each."""
    spans, broken = [], []
    for run in read_runs(tags):
        start, end = int(offsets[run.start][0]), int(offsets[run.end - 1][1])
        if run.whole:
            spans.append(Span(start, end, run.label))
        else:
            kept = {int(offsets[at][0]): tags[at] for at in range(run.start, run.end)}
            broken.append(BrokenRun(start, end, run.label, kept))
    return tuple(spans), tuple(broken)


def tag_sequence(document: Document, starts: "NDArray[np.int64]") -> list[str]:
    """The BMES tag of each of the positions that start at `starts`, broken runs included."""
    tags = write_tags(len(starts), ((*covered(starts, s), s.label) for s in document.spans))
    for run in document.broken:
        for at in range(*covered(starts, run)):
            tags[at] = run.tags.get(int(starts[at]), f"M-{run.label}")
    return tags


def covered(starts: "NDArray[np.int64]", part: Span | BrokenRun) -> tuple[int, int]:
    """The first and past-the-last of the positions, starting at `starts`, that lie in `part`."""
    first, last = starts.searchsorted((part.start, part.end))
    return int(first), int(last)


def origin(document: Document) -> str:
    """The file that the text first came from."""
    return str(document.extra.get("file") or document.source)


def by_origin(documents: Iterable[Document]) -> dict[str, list[Document]]:
    files: dict[str, list[Document]] = {}
    for document in documents:
        files.setdefault(origin(document), []).append(document)
    return files


def entity_types(documents: Iterable[Document]) -> list[str]:
    return sorted({span.label for document in documents for span in document.spans})


def entity_names(documents: Iterable[Document]) -> Iterator[str]:
    """The clean name of each entity, in documents that are plain passages."""
    return (visible(d.text[span.start : span.end]) for d in documents for span in d.spans)


def warn_of_broken_runs(documents: Iterable[Document]) -> None:
    for document in documents:
        for run in document.broken:
            logger.warning(
                "%s: ill-formed run of tags, which is no entity: %s (%s)",
                document.where(run.start),
                document.text[run.start : run.end],
                " ".join(run.tags.values()),
            )
