"""The files of a page, and the positions by which the page counts their characters.

A position counts characters in the running texts of all the files, one after another. Less the
`start` of its section, it is an offset of the corrections file.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..documents.document import Document
from ..documents.edition import Passage
from ..documents.marks import Move
from ..documents.running_text import RunningText


class PlacedPassage(NamedTuple):
    number: int
    start: int
    end: int
    plain: Document
    document: Document
    """The one that it is a passage of."""
    in_source: Passage | None
    """Where its characters stand in that document, if that is an edition."""


@dataclass(frozen=True)
class Section:
    file: str
    heading: str
    documents: Sequence[Document]
    running: RunningText
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.running.text)

    def passages(self) -> Iterator[PlacedPassage]:
        number = 0
        for document in self.documents:
            for in_source in document.edition.passages if document.edition else [None]:
                start, end = (self.start + at for at in self.running.starts[number : number + 2])
                plain = self.running.passages[number]
                yield PlacedPassage(number, start, end, plain, document, in_source)
                number += 1

    def position(self, passage: PlacedPassage, offset: int) -> int:
        """That of the first character at or after `offset` in the passage."""
        if len(passage.plain.text) == passage.end - passage.start:  # it has nothing to skip
            return passage.start + offset
        return self.start + self.running.extent(passage.number, offset, offset)[0]

    def from_passage(self, passage: PlacedPassage) -> Move:
        if len(passage.plain.text) == passage.end - passage.start:
            return lambda start, end: (passage.start + start, passage.start + end)
        return lambda start, end: (self.position(passage, start), self.position(passage, end))


def sections_of(files: Iterable[tuple[str, str, Sequence[Document]]]) -> list[Section]:
    """From the name of each file, the heading that it gets, and its documents."""
    sections: list[Section] = []
    for file, heading, documents in files:
        start = sections[-1].end if sections else 0
        sections.append(Section(file, heading, documents, RunningText(documents), start))
    return sections
