"""A scope's narrative in the form that the patterns read, with or without punctuation."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from ...documents.kinds import DATE, PERSON, PLACE
from ..scope import Occurrence, Scope
from .patterns import rule

_OFFICES = ("NO", "OFI", "OFFICE", "JOB", "RANK", "官", "官職", "官职", "職官", "职官")
_LETTERS = {PERSON: "P", DATE: "T", PLACE: "L"} | dict.fromkeys(_OFFICES, "O")
_MARKS = dict(zip("。！？.!?，；,;、：:\n", "。。。。。。，，，，、：：\n", strict=True))
# A short quotation may be a name, as in 諡曰「文」.
_SPEECH_OR_NOTE = re.compile("「[^「」\n]{5,}」|“[^“”\n]{5,}”|【[^【】\n]*】|（[^（）\n]*）")
_UNREAD = "□"
_FURTHEST = 150  # characters that a pattern may read, which keeps the time linear


class Prose:
    """Two strings of one length. Offsets in this package count in them.

    `words` is the folded text, with the model's pauses put in, and without notes, quotations or
    spaces. In `shape`, each entity is replaced by letters, as patterns.toml describes.
    """

    def __init__(self, scope: Scope, notes: Iterable[range]) -> None:
        self.scope = scope
        text = _SPEECH_OR_NOTE.sub(_blanked, scope.text)
        letters = list(text)
        for note in notes:
            letters[note.start : note.stop] = " " * (min(note.stop, len(text)) - note.start)
        entities = [e for e in scope.occurrences if e.kind in _LETTERS and letters[e.start] != " "]

        pauses = scope.pauses
        self._offsets: list[int] = []
        words: list[str] = []
        for offset, character in enumerate(letters):
            if offset in pauses and words and words[-1] not in _MARKS:
                words.append(_MARKS.get(pauses[offset], "，"))
                self._offsets.append(offset - 1)
            if character in _MARKS or character.isalnum() or character in "〓□":
                has_case = character.islower() or character.isupper()  # as the shape's letters do
                words.append(_UNREAD if has_case else _MARKS.get(character, character))
                self._offsets.append(offset)
        self.words = "".join(words)

        self._entities: dict[int, Occurrence] = {}
        for entity in entities:
            start, end = self.place_of(entity.start), bisect_left(self._offsets, entity.end)
            end -= end > start and words[end - 1] in _MARKS
            if start < end:
                letter = _LETTERS[entity.kind]
                words[start:end] = letter + letter.lower() * (end - start - 1)
                self._entities[start] = entity
        self.shape = "".join(self._without_mistakes(words))
        self._sentence_ends = [-1, *(m.start() for m in re.finditer("[。\n]", self.shape))]

    def _without_mistakes(self, shape: list[str]) -> list[str]:
        """In 曾祖諱輝祖諱諒 the model may take 輝祖 for a name."""
        for found in rule("mistagged").finditer(self.words):
            ends_entity = not "".join(shape[found.end() : found.end() + 1]).islower()
            is_untagged = found[0].endswith("字") and shape[found.end() - 1] == "字"
            if ends_entity and not is_untagged:
                shape[found.start() : found.end()] = found[0]
        return shape

    def place_of(self, offset: int) -> int:
        """Where an offset of the scope stands here."""
        return bisect_left(self._offsets, offset)

    def extent(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the scope of some words."""
        return self._offsets[start], self._offsets[end - 1] + 1

    def written(self, start: int, end: int) -> str:
        """As the text has them, without marks."""
        own = (at for at in range(start, end) if self.words[at] not in _MARKS)
        return "".join(self.scope.written[self._offsets[at]] for at in own)

    def entity(self, at: int) -> Occurrence:
        """The one that has a letter at this place."""
        return self._entities[self.start_of(at)]

    def start_of(self, at: int) -> int:
        while self.shape[at].islower():
            at -= 1
        return at

    def end_of(self, at: int) -> int:
        at += 1
        while self.shape[at : at + 1].islower():
            at += 1
        return at

    def sentence(self, at: int) -> range:
        following = bisect_right(self._sentence_ends, at - 1)
        ends = self._sentence_ends[following : following + 1] or [len(self.shape)]
        return range(self._sentence_ends[max(following - 1, 0)] + 1, ends[0])

    def letter(self, at: int) -> str:
        """Of the shape, in capitals. Beyond the text there is a line break."""
        return self.shape[at].upper() if 0 <= at < len(self.shape) else "\n"

    def follows(self, name: str, at: int) -> re.Match[str] | None:
        """A pattern of the table, if it begins here."""
        return rule(name).match(self.shape, at, at + _FURTHEST)

    def precedes(self, name: str, at: int, length: int = 12) -> re.Match[str] | None:
        """A pattern of the table within the last characters before here, in their paragraph."""
        start = max(at - length, 0)
        return rule(name).search(self.shape, max(self.shape.rfind("\n", start, at), start), at)

    def in_sentence(self, name: str, at: int, length: int) -> re.Match[str] | None:
        """As `precedes`, within their sentence."""
        return self.precedes(name, at, min(length, at - self.sentence(at).start))

    def reads(self, name: str, start: int, end: int) -> bool:
        """Whether just these words, with the characters of their entities, fit a pattern."""
        return bool(rule(name).fullmatch(self.words[start:end]))

    def ends_in(self, name: str, start: int, end: int) -> bool:
        return bool(rule(name).search(self.words[start:end]))


def _blanked(match: re.Match[str]) -> str:
    """A speech still ends its clause."""
    return " " * (len(match[0]) - 1) + ("。" if match[0][0] in "「“" else " ")
