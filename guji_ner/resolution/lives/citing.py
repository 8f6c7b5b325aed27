"""The facts of some documents, each with the place where a reader would look it up."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...documents.anchors import Anchor, anchor_of
from ...documents.days import Years, years_between
from ...documents.document import Document, origin
from ...documents.edition import Location
from ...documents.fact_decisions import is_on_fact, kind_and_key
from ...documents.marks import Decision, Extent, Fact, Overlaps
from ...documents.passages import reference
from ...documents.running_text import RunningText
from ..scope import by_scope


class CitedFact(NamedTuple):
    fact: Fact
    """With the offsets that it has in its document."""
    file: str
    place: Location
    line: int
    """That of its document in the file that was read."""
    scope: str
    """Within one scope, one identity is one person."""
    anchor: Anchor
    """Its words and their surroundings, in the running text of its file."""
    decisions: Sequence[Decision]
    """Those on it, in that running text."""

    @property
    def years(self) -> Years | None:
        return years_between(self.fact.keys.get("from"), self.fact.keys.get("to"))


def cited_facts(documents: Iterable[Document]) -> Iterator[CitedFact]:
    lengths: Counter[str] = Counter()  # of each file's running text so far
    for together in by_scope(documents):
        text, file = RunningText(together), origin(together[0])
        yield from _in_scope(together, text, lengths[file])
        lengths[file] += len(text.text)


def _in_scope(documents: list[Document], text: RunningText, begins: int) -> Iterator[CitedFact]:
    def in_file(start: int, end: int) -> Extent:
        return begins + start, begins + end

    file = origin(documents[0])
    scope = f"{file}:{documents[0].line}"
    decided = Overlaps(filter(is_on_fact, text.marks("decisions")))
    owners = (
        (document, in_source)
        for document in documents
        for in_source in (document.edition.passages if document.edition else [None])
    )
    for number, (document, in_source) in enumerate(owners):
        for fact in text.passages[number].facts:
            running = fact.moved(text.from_passage(number))
            anchor = anchor_of(text.text, running)
            own = (each for each in decided(running) if kind_and_key(each)[0] == fact.kind)
            stored = fact.moved(in_source.extent) if in_source else fact
            yield CitedFact(
                fact=stored,
                file=file,
                place=_place(document, stored.start),
                line=document.line,
                scope=scope,
                anchor=anchor._replace(start=begins + anchor.start),
                decisions=[decision.moved(in_file) for decision in own],
            )


def _place(document: Document, offset: int) -> Location:
    edition, keys = document.edition, document.extra
    chapter = edition.chapter(offset) if edition else keys.get("chapter")
    heading = edition.heading(offset) if edition else keys.get("heading")
    return Location(reference(document, offset), chapter and str(chapter), heading and str(heading))
