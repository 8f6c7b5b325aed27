"""`tag --resolve` reads twice: once a text has introduced 李諤, a later bare 諤 is favoured.

Only the sentences in which the first reading passed over such a name are tagged again.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ..characters import wording, wording_positions
from ..constraints import NameList
from ..documents.document import Document
from ..documents.kinds import PERSON, kind_of
from ..documents.passages import count_passages, passages
from ..documents.retagging import retagged
from ..resolution.people.expected_names import Extent, expected_names
from ..resolution.scope import by_scope
from ..windows import joined, sentences
from .tag_step import TagStep

if TYPE_CHECKING:
    from ..tagging import Tagger


class _Piece(NamedTuple):
    """Sentences that the tagger reads at once, so that alone they are read as in their passage."""

    start: int
    end: int
    text: str
    expected: list[Extent]
    """Where people are expected, in the `wording` of `text`."""


@dataclass
class RereadingTagStep(TagStep):
    """Tags documents, and then again where they may name somebody whom they have introduced.

    Args:
        scope: What is one text, as for `by_scope`.
    """

    scope: str | None = None

    def __call__(self, documents: Iterable[Document]) -> Iterator[Document]:
        return self.reread(super().__call__(documents))

    def reread(self, tagged: Iterable[Document]) -> Iterator[Document]:
        """A model without people, or decoding that takes no name lists, leaves them as they are."""
        tagger, _ = self._loaded
        can_favour = tagger.decoder.decoding == "constrained" and _person_types(tagger)
        for together in by_scope(tagged, self.scope):
            yield from self._reread_scope(together) if can_favour else together

    def _reread_scope(self, documents: list[Document]) -> Iterator[Document]:
        from .finding import tag_documents

        tagger, matcher = self._loaded
        first = list(passages(documents))
        pieces = [
            _doubtful_pieces(passage, expected, tagger)
            for passage, expected in zip(first, expected_names(first), strict=True)
        ]
        doubtful = [piece for of_passage in pieces for piece in of_passage]
        if not doubtful:
            yield from documents
            return

        texts = [Document(piece.text) for piece in doubtful]
        found = tag_documents(texts, _favouring(doubtful, tagger), self.processes.rank == 0)
        second = (
            _with_pieces(passage, of_passage, islice(found, len(of_passage)))
            for passage, of_passage in zip(first, pieces, strict=True)
        )
        for document in documents:
            count = count_passages(document)
            yield matcher(retagged(document, islice(second, count), further_pass=True))


def _person_types(tagger: "Tagger") -> frozenset[str]:
    return frozenset(each for each in tagger.scorer.constraints.types if kind_of(each) == PERSON)


def _doubtful_pieces(passage: Document, expected: list[Extent], tagger: "Tagger") -> list[_Piece]:
    """Those with an expected name that is neither tagged, nor part of a longer one that is."""
    people = {(span.start, span.end) for span in passage.spans if kind_of(span.label) == PERSON}
    settled = {at for extent in people.intersection(expected) for at in range(*extent)}
    missed = {start for start, end in expected if not settled.issuperset(range(start, end))}
    if not missed:
        return []

    config, offsets = tagger.scorer.model.config, wording_positions(passage.text)
    bounds = sentences(wording(passage.text), config.sentence_ends, config.closing_marks)
    pieces = []
    for first, stop in joined(bounds, config.window) if config.context else bounds:
        start, end = int(offsets[first, 0]), int(offsets[stop - 1, 1])
        within = expected[bisect_left(expected, (start,)) : bisect_left(expected, (end,))]
        if any(at in missed for at, _ in within):
            places = offsets[first:stop, 0].searchsorted([e for e in within if e[1] <= end])
            extents = list(map(tuple, places.tolist()))
            pieces.append(_Piece(start, end, passage.text[start:end], extents))
    return pieces


def _with_pieces(
    passage: Document, pieces: Sequence[_Piece], tagged: Iterable[Document]
) -> Document:
    """The passage with the entities of these pieces in place of those that it had there."""
    reread = {at for piece in pieces for at in range(piece.start, piece.end)}
    spans = [span for span in passage.spans if reread.isdisjoint(range(span.start, span.end))]
    for piece, found in zip(pieces, tagged, strict=True):
        shift = piece.start
        spans += (replace(s, start=s.start + shift, end=s.end + shift) for s in found.spans)
    return replace(passage, spans=tuple(sorted(spans)))


class _ExpectedNames(NameList):
    """The user's favoured names, and in each piece its own, so that pieces can share a batch."""

    def __init__(self, pieces: Iterable[_Piece], tagger: "Tagger") -> None:
        super().__init__((), "names", tagger.scorer.model, tagger.scorer.ids)
        self._listed = tagger.scorer.constraints.favoured
        self._person_types = _person_types(tagger)
        self._expected: dict[str, list[Extent]] = defaultdict(list)
        for piece in pieces:
            self._expected[wording(piece.text)] += piece.expected

    def __len__(self) -> int:
        return len(self._listed) + len(self._expected)

    def find(self, characters: str) -> Iterator[tuple[int, int, frozenset[str]]]:
        yield from self._listed.find(characters)
        for start, end in self._expected[characters]:
            yield start, end, self._person_types


def _favouring(pieces: Iterable[_Piece], tagger: "Tagger") -> "Tagger":
    """A tagger with the same options that also favours the names expected in `pieces`."""
    from ..tagging import Tagger

    scorer, constraints = tagger.scorer, tagger.scorer.constraints
    return Tagger(
        scorer.model,
        scorer.ids,
        device=scorer.device,
        decoding="constrained",
        entity_types=constraints.types,
        names=_ExpectedNames(pieces, tagger),
        force_names=constraints.forced,
        forbid_names=constraints.forbidden,
        threshold=tagger.threshold,
        alternatives=tagger.decoder.alternatives,
    )
