"""Tagging replaces what a model found. What people and the edition have said stays."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from .derivation import derivation_of
from .document import Document
from .edition import Passage
from .hand_edits import with_hand_edits
from .keys import EDITED, SETTABLE_KEYS, only_derived, with_derived, without_derived
from .marks import Span
from .passages import passages, span_of, with_passages
from .settling import Settler

logger = logging.getLogger(__name__)


def retagged(
    document: Document, tagged: Iterable[Document], further_pass: bool = False
) -> Document:
    """`document` with the entities and pauses of its tagged passages, where nobody knows better.

    A `further_pass` changes some of what the same run has just found.
    """
    (document,) = with_hand_edits([document])
    settle = Settler(document)
    tally: Counter[str] = Counter()

    def merged(in_source: Passage | None, old: Document, found: Document) -> Document:
        own = _said_by_people(old, in_source)
        taken = {at for span in own for at in range(span.start, span.end)}
        taken |= in_source.taken() if in_source else set()
        earlier = {span: span for span in old.spans if not span.is_decided}
        new = [span for span in found.spans if not span.is_decided and span not in own]
        if further_pass:  # it was not shown what the decisions hide
            covered = {at for span in new for at in range(span.start, span.end)}
            new += (s for s in old.overruled if s not in own and _is_clear_of(s, covered))
        clear = (span for span in new if _is_clear_of(span, taken))
        kept = [_with_derived_of(span, earlier) for span in clear]
        tally.update(own=len(own), gave_way=len(new) - len(kept))

        if not derivation_of(old):  # in a file of release 0.1, a person may have added the key
            gone = earlier.keys() - {*kept, *own}
            tally["keyed"] += sum(bool(span.id or span.first_day) for span in gone if span.score)

        hidden = set(old.overruled)
        passage = replace(
            found,
            spans=tuple(sorted([*kept, *(span for span in own if span not in hidden)])),
            broken=tuple(run for run in found.broken if taken.isdisjoint(range(*run[:2]))),
            overruled=tuple(span for span in own if span in hidden),
        )
        if not old.decisions:
            return passage
        decided = tuple(span for span in old.spans if span.is_decided)
        return settle(replace(passage, spans=passage.spans + decided), old.decisions)

    in_source = document.edition.passages if document.edition else [None]
    rows = zip(in_source, passages([document]), tagged, strict=True)
    result = with_passages(document, (merged(*row) for row in rows))
    if tally["keyed"] and not further_pass:
        logger.warning(
            "%s: %d earlier predictions with an id or a date were not made again",
            *(document.source, tally["keyed"]),
        )
    if document.edition and tally["own"] + tally["gave_way"] and not further_pass:
        logger.info(
            "%s: %d entities of its own markup are kept, and %d predictions gave way to it",
            *(document.source, tally["own"], tally["gave_way"]),
        )
    return result


def _said_by_people(passage: Document, in_source: Passage | None) -> dict[Span, None]:
    """The edition's own names, and predictions that someone has edited."""
    undecided = {span: span for span in passage.spans if not span.is_decided}
    undecided |= {span: span for span in passage.overruled}
    marks = in_source.marked if in_source else ()
    marked = (span_of(mark) for mark in marks if mark.label and not mark.is_ours)
    own = [undecided.get(span, span) for span in marked if not span.is_decided]
    own += (span for span in passage.overruled if in_source and span.score is None)
    scored = (span for span in undecided.values() if span.score is not None)
    own += (span for span in scored if _is_edited(span))
    return dict.fromkeys(own)


def _is_edited(span: Span) -> bool:
    return span.extra.get(EDITED) is True or any(map(span.given, SETTABLE_KEYS))


def _is_clear_of(span: Span, characters: set[int]) -> bool:
    return characters.isdisjoint(range(span.start, span.end))


def _with_derived_of(span: Span, earlier: dict[Span, Span]) -> Span:
    """An entity that is found again keeps its id, even if the list that gave it is not at hand."""
    derived = only_derived(earlier[span].extra) if span in earlier else {}
    return span.with_keys(with_derived(without_derived(span.extra), derived)) if derived else span
