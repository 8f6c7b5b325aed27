"""Reading a job's inputs, a part at a time."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from pathlib import Path

from .. import formats
from ..documents.document import FOUND, Document
from ..documents.hand_edits import with_hand_edits
from ..resolution.scope import IS_LINE, are_tagged_lines, holds_records
from .parts import Cutter, Part, Shard, edited_by_hand, weight, with_cuts

logger = logging.getLogger(__name__)

TAGGED_AT_ONCE = 200_000  # characters: memory stays flat, and a kill loses little
CONVERTED_AT_ONCE = 3_000_000


@dataclass
class Inputs:
    """How a job reads each of its files.

    Args:
        names_texts, names_records: The documents of a running text, or of a file of records, are
            told which file they came from.
        lists_spans: Those that are named also get the key `FOUND`.
        is_slow: The work takes far longer than reading, so a fault is sought before it begins.
        shard: Which of the one input's documents to take.
    """

    source_format: str | None = None
    encoding: str | None = None
    keep_layout: bool = False
    names_texts: bool = False
    names_records: bool = False
    lists_spans: bool = False
    is_slow: bool = False
    cutter: Cutter = field(default_factory=Cutter)
    shard: Shard | None = None
    is_cut: bool = field(default=False, init=False)
    """Whether the latest file comes in several parts."""

    def whole(self, path: Path) -> list[Document]:
        documents = list(self._documents(path))
        _warn_if_blank(path, documents)
        return list(self._named(path, with_hand_edits(documents), documents))

    def parts(self, path: Path) -> Iterator[Part]:
        """A fault is raised at once, unless the work is quick and the file is long."""
        size = TAGGED_AT_ONCE if self.is_slow else CONVERTED_AT_ONCE
        read = self._documents(path)
        rest = iter(read)
        first = list(iter(with_cuts(rest, size).__next__, None))
        following = next(rest, None)
        self.is_cut = following is not None or self.shard is not None
        if not self.is_cut:
            _warn_if_blank(path, first)
            return iter([Part(list(self._named(path, with_hand_edits(first), first)))])
        documents: Iterable[Document] = chain(first, filter(None, [following]), rest)
        if isinstance(read, list):
            documents, total = read, sum(map(weight, read))
        else:
            total = self._weigh(path) if self.is_slow else 0
        return self._cut(self._named(path, documents, first), size, total)

    def _cut(self, documents: Iterable[Document], size: int, total: int) -> Iterator[Part]:
        shard_size = total / self.shard.of if self.shard else None
        parts = edited_by_hand(self.cutter(with_cuts(documents, size, shard_size)))
        own = self.shard.stretch(total) if self.shard else range(total)
        placed = _with_starts(parts)
        if self.shard:
            placed = _within(placed, own)
        for number, ((start, part), following) in enumerate(pairwise(chain(placed, [_END]))):
            done = (start - own.start) / len(own) if own else None
            yield Part(part, number, following is _END, done)

    def _documents(self, path: Path) -> Iterable[Document]:
        return formats.stream_file(path, self.source_format, self.encoding, self.keep_layout)

    def _weigh(self, path: Path) -> int:
        """It reads the whole file, whose warnings are left for the reading that follows."""
        level = logging.root.manager.disable
        logging.disable(logging.WARNING)
        try:
            return sum(map(weight, self._documents(path)))
        finally:
            logging.disable(level)

    def _named(
        self, path: Path, documents: Iterable[Document], opening: list[Document]
    ) -> Iterable[Document]:
        if not (self.names_records if holds_records(path.name) else self.names_texts):
            return documents
        keys = {"file": path.as_posix()} | ({IS_LINE: True} if are_tagged_lines(opening) else {})
        keys |= {FOUND: True} if self.lists_spans else {}
        return (replace(document, extra={**keys, **document.extra}) for document in documents)


_Placed = tuple[int, list[Document]]
_END: _Placed = (0, [])


def _with_starts(parts: Iterable[list[Document]]) -> Iterator[_Placed]:
    start = 0
    for part in parts:
        yield start, part
        start += sum(map(weight, part))


def _within(placed: Iterable[_Placed], own: range) -> Iterator[_Placed]:
    """A shard that gets nothing has one empty part, so that its output is still made."""
    is_empty = True
    for start, part in placed:
        if start >= own.stop:
            break
        if start in own:
            is_empty = False
            yield start, part
    if is_empty:
        logger.info("this shard gets nothing: the input has too few separate texts")
        yield own.start, []


def _warn_if_blank(path: Path, documents: list[Document]) -> None:
    if all(d.is_blank or (d.edition and not d.edition.passages) for d in documents):
        logger.warning("%s holds no text", path)
