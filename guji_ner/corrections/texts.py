"""The tagged texts that corrections are for, and finding the place of a correction in them."""

import logging
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path, PurePath

from ..documents.anchors import Anchor, Locator
from ..documents.document import Document, by_origin, entity_types
from ..documents.marks import Decision, Extent, Overlaps, Span, extent_of
from ..documents.passages import count_passages
from ..documents.running_text import RunningText
from ..errors import GujiNerError

logger = logging.getLogger(__name__)

_SAMPLE = 20  # anchors, by which a text is known again


class TaggedText(RunningText):
    """The documents that came from one file."""

    def __init__(self, file: str, documents: Sequence[Document]) -> None:
        super().__init__(documents)
        self.file = file
        self.documents = documents
        self.decisions: list[Decision] = self.marks("decisions")

    @cached_property
    def known_ids(self) -> set[str]:
        """Of the decisions that it holds, or has replaced."""
        return {each for decision in self.decisions for each in (decision.id, *decision.replaces)}

    @cached_property
    def places(self) -> dict[str, Extent]:
        """Where each of its decisions stands, by its id."""
        return {decision.id: extent_of(decision) for decision in self.decisions}

    @cached_property
    def types(self) -> dict[str, str]:
        """Those of its entities, by their names in capitals."""
        return {label.upper(): label for label in entity_types(self.passages)}

    @cached_property
    def shown(self) -> Overlaps[Span]:
        return Overlaps(self.marks("spans"))

    @cached_property
    def overruled(self) -> Overlaps[Span]:
        return Overlaps(self.marks("overruled"))

    def was_found(self, span: Span) -> bool:
        """Whether a model or the edition marked just this, whatever was decided since."""
        undecided = (each for each in self.shown(span) if not each.is_decided)
        return span in undecided or span in self.overruled(span)

    def in_document(self, number: int, offset: int) -> tuple[int, int]:
        """The `line` and `start` that a table gives for an offset in the passage of this number."""
        for document in self.documents:
            count = count_passages(document)
            if number < count:
                break
            number -= count
        if document.edition:
            offset = document.edition.passages[number].starts[offset]
        return document.line, offset

    def is_called(self, file: str) -> bool:
        """Whether a name may stand for this file, from another folder or in another format."""
        mine, other = (PurePath(name.replace("\\", "/")) for name in (self.file, file))
        folders = zip(reversed(mine.parent.parts), reversed(other.parent.parts), strict=False)
        return mine.stem == other.stem and all(ours == theirs for ours, theirs in folders)


Corrections = dict[TaggedText, list[Decision]]
"""What one file says of each text, with offsets in its running text."""


def tagged_texts(documents: Sequence[Document]) -> list[TaggedText]:
    return [TaggedText(file, own) for file, own in by_origin(documents).items()]


def best_named(texts: Sequence[TaggedText], file: str) -> Sequence[TaggedText]:
    """Of texts that corrections fit equally well, those with their file's name, or else all."""
    same = [text for text in texts if text.file == file]
    return same or [text for text in texts if text.is_called(file)] or texts


def text_with(
    texts: Sequence[TaggedText], file: str, anchors: Sequence[Anchor]
) -> TaggedText | None:
    """The text in which most of these anchors stand, as they are or slightly emended."""
    sample = sorted(anchors)[:: max(len(anchors) // _SAMPLE, 1)]

    def exact(text: TaggedText) -> int:
        return sum(anchor.wording in text.text for anchor in sample)

    def emended(text: TaggedText) -> int:
        return sum(map(bool, map(Locator(text.text), sample)))

    named = best_named(texts, file)
    best = max(named, key=exact)
    if exact(best) < len(sample):  # the files may have been renamed
        best = max([best, *texts], key=exact)
    if 2 * exact(best) < len(sample):
        best = max(named, key=emended)
        if 2 * emended(best) < len(sample):
            return None
    return best


def locate_all(
    text: TaggedText, anchors: Iterable[tuple[Anchor, str | None]]
) -> dict[Anchor, Extent]:
    """Each anchor comes with where it was read, for the error if the text no longer has it.

    One that comes with None may be missing.
    """
    locate = Locator(text.text)
    places = {}
    for anchor, where in sorted(anchors, key=lambda each: each[0]):
        extent = locate(anchor)
        if extent:
            places[anchor] = extent
        elif where:
            wanted = f"{anchor.before}【{anchor.words[:30]}】{anchor.after}"
            raise GujiNerError(f"{where}: {text.file} does not have {wanted}; nothing is applied")
    return places


def placed_decisions(
    text: TaggedText, anchored: Iterable[tuple[Decision, Anchor]], where: str
) -> list[Decision]:
    """Those that the text does not know yet, at the places that their words now have."""
    new = [(each, anchor) for each, anchor in anchored if each.id not in text.known_ids]
    places = locate_all(text, ((anchor, where) for _, anchor in new))
    return [each._replace(start=places[at][0], end=places[at][1]) for each, at in new]


def refuse_other_texts(
    path: Path, unplaced: Collection[str], placed: Corrections, texts: list[TaggedText]
) -> None:
    """`unplaced` names the files whose corrections fit none of the texts.

    Corrections of a whole folder may be applied to some of its files, so that is only a warning.
    """
    for file in unplaced:
        namesakes = [text for text in texts if text.is_called(file) and text not in placed]
        if namesakes or not placed:
            given = ", ".join(text.file for text in (namesakes or texts)[:3])
            raise GujiNerError(
                f"{path}: its corrections of {file} were made on another text than that of "
                f"{given}, so none is applied"
            )
    for file in unplaced:
        logger.warning("%s: its corrections of %s are left out: that text is not given", path, file)
