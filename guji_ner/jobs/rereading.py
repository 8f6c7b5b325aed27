"""`tag --resolve` reads twice: once a text has introduced 李諤, a later bare 諤 is favoured.

The encoder runs once. Only the words around such a name that the first reading passed over are
decoded again, from the scores that it gave them.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ..characters import wording, wording_positions
from ..documents.document import Document
from ..documents.kinds import PERSON, kind_of
from ..documents.marks import Extent, Span
from ..documents.passages import count_passages, passages
from ..documents.retagging import retagged
from ..resolution.people.expected_names import expected_names
from ..resolution.scope import by_scope
from .tag_step import TagStep

if TYPE_CHECKING:
    from torch import Tensor

    from ..lists.list_matching import ListMatcher
    from ..tagging import FoundInText, Tagger
    from .kept_scores import KeepingTagger, Piece

_MARGIN = 4  # characters beside an expected name whose reading may change with it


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
        """Of those that this step has just tagged.

        A model without people, or decoding that takes no name lists, leaves them as they are.
        """
        from .kept_scores import KeepingTagger

        tagger, _ = self._loaded
        if not isinstance(tagger, KeepingTagger):
            yield from tagged
            return
        for together in by_scope(tagged, self.scope):
            yield from self._reread_scope(together, tagger)

    @cached_property
    def _loaded(self) -> "tuple[Tagger, ListMatcher]":
        from .kept_scores import KeepingTagger

        tagger, matcher = super()._loaded
        can_favour = tagger.decoder.decoding == "constrained" and _person_types(tagger)
        return KeepingTagger(tagger) if can_favour else tagger, matcher

    def _reread_scope(
        self, documents: list[Document], tagger: "KeepingTagger"
    ) -> Iterator[Document]:
        first = list(passages(documents))
        doubtful = [
            _doubtful_pieces(passage, expected, tagger.take(wording(passage.text)))
            for passage, expected in zip(first, expected_names(first), strict=True)
        ]
        pieces = [piece for of_passage in doubtful for piece in of_passage.values()]
        found = tagger.tag_again(pieces, _person_types(tagger))
        second = (
            _with_pieces(passage, list(extents), islice(found, len(extents)))
            for passage, extents in zip(first, doubtful, strict=True)
        )
        both, matcher = zip(first, second, strict=True), self._loaded[1]
        for document in documents:
            own = list(islice(both, count_passages(document)))
            if any(old is not new for old, new in own):
                document = matcher(retagged(document, (new for _, new in own), further_pass=True))
            yield document


def _person_types(tagger: "Tagger") -> frozenset[str]:
    return frozenset(each for each in tagger.scorer.constraints.types if kind_of(each) == PERSON)


def _doubtful_pieces(
    passage: Document, expected: list[Extent], emissions: "Tensor"
) -> dict[Extent, "Piece"]:
    """The words around each expected name that is neither tagged nor within a longer one."""
    from .kept_scores import Piece

    people = {(span.start, span.end) for span in passage.spans if kind_of(span.label) == PERSON}
    settled = {at for extent in people.intersection(expected) for at in range(*extent)}
    missed = [extent for extent in expected if not settled.issuperset(range(*extent))]
    if not missed:
        return {}

    offsets = wording_positions(passage.text)
    starts = offsets[:, 0]
    taken = np.zeros(len(starts), bool)
    named = [*((span.start, span.end) for span in passage.spans), *expected]
    for first, stop in starts.searchsorted(named).tolist():
        taken[first:stop] = True

    pieces = {}
    for first, stop in _around(starts.searchsorted(missed).tolist(), taken.tolist()):
        start, end = int(offsets[first, 0]), int(offsets[stop - 1, 1])
        within = expected[bisect_left(expected, (start,)) : bisect_left(expected, (end,))]
        favoured = starts[first:stop].searchsorted(within).tolist()
        is_cut = first > 0, stop < len(starts)
        pieces[start, end] = Piece(passage.text[start:end], emissions[first:stop], favoured, is_cut)
    return pieces


def _around(missed: Iterable[Sequence[int]], taken: list[bool]) -> list[Extent]:
    """Stretches of positions that hold the missed names, and begin and end outside any name."""
    stretches: list[Extent] = []
    for first, stop in missed:
        joined, reached = stretches[-1] if stretches else (0, 0)
        first, stop = max(first - _MARGIN, 0), max(min(stop + _MARGIN, len(taken)), reached)
        while first > 0 and first >= reached and taken[first]:
            first -= 1
        while stop < len(taken) and taken[stop - 1]:
            stop += 1
        if first < reached:
            stretches[-1] = joined, stop
        else:
            stretches.append((first, stop))
    return stretches


def _with_pieces(
    passage: Document, pieces: list[Extent], tagged: Iterable["FoundInText"]
) -> Document:
    """The passage with the entities of these pieces, or itself if those are what it has."""
    from .finding import entity_span

    found = [
        Span(span.start + start, span.end + start, span.label, span.extra)
        for (start, _), each in zip(pieces, tagged, strict=True)
        for span in map(entity_span, each.entities)
    ]
    reread = {at for piece in pieces for at in range(*piece)}
    if found == [span for span in passage.spans if span.start in reread]:
        return passage
    others = (span for span in passage.spans if span.start not in reread)
    return replace(passage, spans=tuple(sorted([*others, *found])))
