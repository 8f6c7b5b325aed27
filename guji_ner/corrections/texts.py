"""The tagged texts that corrections are for, and corrections as every kind of file is read."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from ..documents.document import Document, Span, Verdict, by_origin
from ..documents.passages import count_passages
from ..documents.running_text import RunningText
from ..errors import GujiNerError

logger = logging.getLogger(__name__)


class TaggedText(RunningText):
    """The documents that came from one file."""

    def __init__(self, file: str, documents: Sequence[Document]) -> None:
        super().__init__(documents)
        self.file = file
        self.documents = documents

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


@dataclass
class Corrections:
    """Those on one text, with offsets in its running text."""

    text: TaggedText
    entities: list[Span] = field(default_factory=list)
    """In `extra` are only the keys that the person set. None clears a key."""
    verdicts: list[Verdict] = field(default_factory=list)


def tagged_texts(documents: Sequence[Document]) -> list[TaggedText]:
    return [TaggedText(file, own) for file, own in by_origin(documents).items()]


def best_named(texts: Sequence[TaggedText], file: str) -> Sequence[TaggedText]:
    """Of texts that corrections fit equally well, those with their file's name, or else all."""
    same = [text for text in texts if text.file == file]
    return same or [text for text in texts if text.is_called(file)] or texts


def refuse_other_texts(
    path: Path, unplaced: Collection[str], placed: Collection[Corrections], texts: list[TaggedText]
) -> None:
    """`unplaced` names the files whose corrections fit none of the texts.

    Corrections of a whole folder may be applied to some of its files, so that is only a warning.
    """
    corrected = {corrections.text for corrections in placed}
    for file in unplaced:
        namesakes = [text for text in texts if text.is_called(file) and text not in corrected]
        if namesakes or not placed:
            given = ", ".join(text.file for text in (namesakes or texts)[:3])
            raise GujiNerError(
                f"{path}: its corrections of {file} were made on another text than that of "
                f"{given}, so none is applied"
            )
    for file in unplaced:
        logger.warning("%s: its corrections of %s are left out: that text is not given", path, file)
