"""A document is its text and its spans, in code points, end exclusive."""

import logging
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..characters import each_position, visible
from ..errors import GujiNerError
from ..tags import OUTSIDE, read_runs, write_tags
from .edition import Edition

logger = logging.getLogger(__name__)

DECIDED = "decided"  # the key of a span that is a person's correction
REJECTED, CHECKED = "rejected", "checked"


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """An entity: its offsets, its type, and in `extra` any further keys, such as its score."""

    start: int
    end: int
    label: str
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def score(self) -> float | None:
        """None if it has no score, or a file gives one that is no finite number."""
        score = self.extra.get("score")
        return float(score) if isinstance(score, int | float) and abs(score) < 1e300 else None

    @property
    def is_decided(self) -> bool:
        """Whether a person added, changed or confirmed it while correcting."""
        return self.extra.get(DECIDED) is True


class BrokenRun(NamedTuple):
    """Tags that form no entity. They are kept, by offset, to be counted and written back."""

    start: int
    end: int
    label: str
    tags: Mapping[int, str]


class Verdict(NamedTuple):
    """What a person has said of a stretch of text, where no span can say it.

    `REJECTED`: no entity has just these edges. `CHECKED`: it has no entities but the decided ones.
    """

    start: int
    end: int
    kind: str


_Mark = TypeVar("_Mark", Span, BrokenRun)


@dataclass(frozen=True)
class Document:
    """A text with its entities. `extra` has its further keys, `source` and `line` its place."""

    text: str
    spans: tuple[Span, ...] = ()
    broken: tuple[BrokenRun, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)
    source: str = field(default="<text>", compare=False)
    line: int = field(default=1, compare=False)
    line_ends: Sequence[int] = field(default=(), compare=False, repr=False)
    """Where the text moves on to the next line of its file, as in a column file."""
    edition: Edition | None = field(default=None, compare=False, repr=False)
    """Set if the text is an edition's source, with marks and notes among the running text."""
    verdicts: tuple[Verdict, ...] = ()
    """In an edition, each lies within one passage."""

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

        def within(marks: Sequence[_Mark]) -> Sequence[_Mark]:
            first = bisect_right(marks, start, key=lambda mark: mark.end)
            return marks[first : bisect_left(marks, end, key=lambda mark: mark.start)]

        def moved(offset: int) -> int:
            return min(max(offset, start), end) - start

        text = self.text[start:end]
        spans = (replace(s, start=moved(s.start), end=moved(s.end)) for s in within(self.spans))
        broken = (
            BrokenRun(
                moved(r.start), moved(r.end), r.label, {at - start: t for at, t in r.tags.items()}
            )
            for r in within(self.broken)
        )
        verdicts = (
            Verdict(moved(first), moved(last), kind)
            for first, last, kind in self.verdicts
            if moved(last) - moved(first) >= (1 if kind == CHECKED else last - first)
        )
        first, last = (bisect_right(self.line_ends, offset) for offset in (start, end))
        return replace(
            self,
            text=text,
            spans=tuple(span for span in spans if visible(text[span.start : span.end])),
            broken=tuple(broken),
            verdicts=tuple(verdicts),
            line=self.line + first,
            line_ends=[offset - start for offset in self.line_ends[first:last]],
        )

    def checked(self) -> "Document":
        """With its spans in order, or an error if BMES tags cannot express them."""
        spans = tuple(sorted(self.spans))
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
            if second.start < first.end:
                raise GujiNerError(
                    f"{self.where(second.start)}: spans {first.start}-{first.end} ({first.label}) "
                    f"and {second.start}-{second.end} ({second.label}) overlap"
                )
        return replace(self, spans=spans)


def read_tags(
    tags: Sequence[str], offsets: Sequence[Sequence[int]] | NDArray[np.int64]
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


def tag_sequence(document: Document, starts: NDArray[np.int64]) -> list[str]:
    """The BMES tag of each of the positions that start at `starts`, broken runs included."""
    tags = write_tags(len(starts), ((*covered(starts, s), s.label) for s in document.spans))
    for run in document.broken:
        for at in range(*covered(starts, run)):
            tags[at] = run.tags.get(int(starts[at]), f"M-{run.label}")
    return tags


def covered(starts: NDArray[np.int64], part: Span | BrokenRun) -> tuple[int, int]:
    """The first and past-the-last of the positions, starting at `starts`, that lie in `part`."""
    first, last = np.searchsorted(starts, (part.start, part.end))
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
