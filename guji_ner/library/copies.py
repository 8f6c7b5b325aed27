"""The work that has gone into one copy of a book, and what another copy would lose of it."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ..documents.derivation import is_resolved
from ..documents.document import Document
from ..documents.running_text import RunningText
from ..documents.stored_decisions import UNPLACED


class Tagging(IntEnum):
    NONE = 0
    EDITIONS_OWN = 1
    """It has only the names that a TEI edition marks itself."""
    TAGGED = 2


class Said(NamedTuple):
    """A standing decision. A library of format 1 kept only the words of each decided entity."""

    words: str
    id: str | None = None
    start: int | None = None
    about: str | None = None
    value: str | None = None


class Work(NamedTuple):
    tagging: Tagging
    is_resolved: bool
    decisions: list[Said]
    known_ids: list[str]
    """Those of its decisions, and of all that they replaced."""

    def lacking_in(self, other: "Work") -> list[Said]:
        """The decisions that the other copy neither has nor has replaced."""
        ids = set(other.known_ids)
        statements = {each._replace(id=None) for each in other.decisions}
        words = {each.words for each in other.decisions}
        unnumbered = {each.words for each in other.decisions if each.id is None}

        def is_there(said: Said) -> bool:
            if said.id is None:
                return said.words in words
            return (
                said.id in ids or said._replace(id=None) in statements or said.words in unnumbered
            )

        return [said for said in self.decisions if not is_there(said)]


def work_in(documents: Sequence[Document], text: RunningText) -> Work:
    decisions = text.marks("decisions")
    ids = {each for decision in decisions for each in (decision.id, *decision.replaces)}
    for document in documents:  # A decision whose words were emended away is still on record.
        unplaced = document.extra.get(UNPLACED)
        records = unplaced if isinstance(unplaced, list) else []
        ids |= {str(record.get("id")) for record in records if isinstance(record, dict)}
    return Work(
        Tagging.TAGGED if decisions else max(map(_tagging, documents)),
        any(map(is_resolved, documents)),
        [Said(text.text[d.start : d.end][:20], d.id, d.start, d.about, d.value) for d in decisions],
        sorted(ids),
    )


def _tagging(document: Document) -> Tagging:
    if not document.spans:
        return Tagging.NONE
    is_tei = document.edition is not None and document.edition.kind == "tei"
    if is_tei and all(span.score is None for span in document.spans):
        return Tagging.EDITIONS_OWN
    return Tagging.TAGGED
