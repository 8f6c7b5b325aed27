"""The names that follow 姓, 諱, 字 and the like, whether or not a tagger has marked them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...documents.kinds import PERSON
from ..scope import PAUSES, Scope, pattern
from .personal_names import leading_surname

SURNAME, GIVEN_NAME, OTHER_NAME = "surname", "given_name", "other_name"

_CLAUSE = pattern(
    rf"""者?[{PAUSES}\s]*
    (?: (?P<surname>[本俗]?姓) | (?P<given_name>[諱名])
      | (?P<other_name>[本初一小]名|小?字|[自別]?號) )
    曰?"""
)
_WORD = pattern(rf"[^{PAUSES}\s「」『』（）]{{1,5}}")
_BEFORE_NEXT_CLAUSE = pattern("(.{1,2}?)(?:字|姓|其先|世[為家居])")
_SURNAME_WITH_SUFFIX = pattern(rf"([^{PAUSES}\s]{{1,2}}?)(?:氏|(?=[諱名]))")
_UNTOLD = pattern("[某□]")
_TABOO = pattern("諱")
_LONGEST = {SURNAME: 2, GIVEN_NAME: 2, OTHER_NAME: 4}
_REACH = 60  # characters


class StatedName(NamedTuple):
    kind: str
    written: str
    start: int
    end: int


class StatedNames:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.tagged = {each.start: each for each in scope.of_kind(PERSON)}
        """The mentions of people, by their starts."""

    def after(self, offset: int, limit: int) -> Iterator[StatedName]:
        """From one clause after another, while they give names. 某 withholds one."""
        scope, limit = self._scope, min(limit, offset + _REACH)
        while match := _CLAUSE.match(scope.text, offset, limit):
            kind = match.lastgroup or ""
            start, offset = match.end(), self.end_of_name(kind, match.end(), limit)
            if offset == start:
                return
            if not _UNTOLD.search(scope.text, start, offset):
                yield StatedName(kind, scope.written[start:offset], start, offset)
            offset += scope.text.startswith("氏", offset)

    def end_of_name(self, kind: str, start: int, limit: int) -> int:
        """Of the one that begins at `start`. It is `start` if nothing shows where it ends."""
        scope = self._scope
        if _UNTOLD.match(scope.text, start):
            return start + 1
        if kind == SURNAME and (match := _SURNAME_WITH_SUFFIX.match(scope.text, start, limit)):
            return match.end(1)
        word = _WORD.match(scope.text, start, limit)
        if not word:
            return start
        has_own_mark = word.end() not in scope.pauses and scope.mark_at(word.end())
        if has_own_mark and len(word[0]) <= _LONGEST[kind] and not _CLAUSE.search(word[0], 1):
            return word.end()
        if kind == GIVEN_NAME and (match := _BEFORE_NEXT_CLAUSE.match(word[0])):
            return start + len(match[1])
        tagged = self.tagged.get(start)
        if kind == SURNAME:
            return start + len(leading_surname(word[0]))
        if tagged and tagged.end <= limit:
            return tagged.end
        if scope.text[start - 1] == "字":
            return start + min(len(word[0]), 2)
        # A model's pause is good enough only after 諱, since 名 and 號 are ordinary words too.
        paused = (end for end in (start + 2, start + 1) if end in scope.pauses)
        return next(paused, start) if _TABOO.match(scope.text, start - 1) else start


def others_among(stated: Iterable[StatedName]) -> tuple[str, ...]:
    return tuple(each.written for each in stated if each.kind == OTHER_NAME)
