"""Whose surname a bare name has, where its bearer is given as a relative: 父孝節, 子軾、轍."""

from typing import NamedTuple

from ...documents.kinds import PERSON
from ..scope import PAUSES, Occurrence, Scope, pattern
from .opening import Opening
from .personal_names import analysed
from .ruler_titles import bearers

_ANCESTRY = 65  # characters
_DEGREE = "[一二三四五六七八九十]{1,2}[世代]|[曾高從族再伯叔大王皇烈顯先長次少幼季仲庶嫡玄]"
_ELDER, _PEER, _YOUNG = "祖[父考]?|[父考叔]", "父?兄子?|父?弟", "[子孫姪侄]|子?男"
_TERM = f"(?:{_DEGREE}){{0,3}}(?:{_ELDER}|{_PEER}|{_YOUNG})"
_KIN_BEFORE = pattern(
    rf"""(?P<lead>其|之|[與遣以及有生命使立])? [二三四五六七八九十]? (?:{_DEGREE}){{0,3}}
    (?: (?P<elder>{_ELDER}) | {_PEER} | (?P<young>{_YOUNG}) )
    (?:[一二三四五六七八九十]+人)? [{PAUSES}]? (?:[長伯]?[諱曰名]|長)? $"""
)
_NO_RELATIVE_OF_HIS = pattern("(?:弟子|皇.?[子弟兄孫姪]|王，?[長次]?[子弟孫])$")
_DIES = pattern("[已既尋]?[卒死薨]，?")
_BEGETS = pattern("生")
_NEXT_IN_LIST = pattern("[、，]?(?:[次長季少幼仲叔][子弟]?曰?|曰|[及與])?")
_KIN_AFTER = pattern(
    rf"者?，?即?(?:[公君]之|於[公君]為|之)?{_TERM}[也。，]|之後|之裔|[^也。公]{{0,14}}[公君]之{_TERM}"
)
_TABOO_NAME = pattern("諱$")
_OF_A_WIFE = pattern("[娶配妻妣母]|夫人")
_IS_HER_FATHER = pattern("之?[孫曾]*女")
_ENDS_A_CLAUSE = pattern("[也人卒薨氏]")
_PLAINLY_FULL = pattern("[王李張劉陳楊趙黃吳徐孫胡朱].")
_NO_GIVEN_NAME = pattern("[氏公王侯帝后妃某]$")


class Kinship(NamedTuple):
    relative: Occurrence | None
    """The mention whose surname it shares, or None for the subject of the life."""
    is_descendant: bool = False
    is_elder: bool = False


class Kinships:
    """It is shown a section's mentions in order."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._ending_at = {each.end: each for each in scope.occurrences}
        self._opening: Opening | None = None
        self._last: tuple[Occurrence, Kinship] | None = None

    def of(
        self, mention: Occurrence, previous: Occurrence | None, opening: Opening | None
    ) -> Kinship | None:
        """`opening` is that of the life in which it stands."""
        self._opening = opening
        name = mention.name
        if len(name) > 2 or _NO_GIVEN_NAME.search(name) or _PLAINLY_FULL.match(name):
            return None
        found = self._by_term_before(mention, previous)
        if bearers(name):  # 子道宗 is a son, but a ruler may well follow a list of them
            return found
        found = found or self._in_list(mention, previous)
        if not found and self._is_in_ancestry(mention) and not self._is_wifes(mention):
            scope = self._scope
            is_taboo = _TABOO_NAME.search(scope.before(mention, 1))
            if is_taboo or (_KIN_AFTER.match(scope.after(mention, 22)) and not _has_surname(name)):
                found = Kinship(None)
        self._last = (mention, found) if found else None
        return found

    def _by_term_before(self, mention: Occurrence, previous: Occurrence | None) -> Kinship | None:
        scope, is_ancestry = self._scope, self._is_in_ancestry(mention)
        if previous and previous.end == mention.start and previous.name == "高祖" and is_ancestry:
            return Kinship(None, is_elder=True)
        if previous and _BEGETS.fullmatch(scope.text, previous.end, mention.start):
            return Kinship(previous, is_descendant=True)
        first = max(mention.start - 12, mention.paragraph.start, previous.end if previous else 0)
        match = _KIN_BEFORE.search(scope.text, first, mention.start)
        if (
            not match
            or _NO_RELATIVE_OF_HIS.search(scope.text, first, match.end())
            or any(at in self._ending_at for at in range(match.start() + 1, match.end() + 1))
        ):
            return None
        start, is_descendant = match.start(), bool(match["young"])
        word = self._ending_at.get(start)
        lead = match["lead"] if match["lead"] and not scope.mark_at(start + 1) else ""
        is_elder = bool(match["elder"])
        if (
            word
            and word.kind == PERSON
            and not scope.mark_at(start)
            and not (is_elder and is_ancestry)
        ):
            return Kinship(word, is_descendant, is_elder)
        if previous and not is_elder and _DIES.fullmatch(scope.text, previous.end, start):
            return Kinship(previous, is_descendant)
        if lead == "之" or (is_elder and self._is_wifes(mention)):
            return None
        if lead:
            is_near = previous and scope.are_in_one_sentence(previous.end, start)
            return Kinship(previous if is_near else None, is_descendant, is_elder)
        opens_clause = (
            scope.mark_before(start) or word or _ENDS_A_CLAUSE.match(scope.text, start - 1)
        )
        return Kinship(None, is_descendant, is_elder) if opens_clause or match["lead"] else None

    def _in_list(self, mention: Occurrence, previous: Occurrence | None) -> Kinship | None:
        if not self._last or self._last[0] is not previous or self._last[1].is_elder:
            return None
        between = self._scope.text[previous.end : mention.start]
        is_plain = between in ("", "、") and not _has_surname(mention.name)
        is_listed = between.strip("、，") and _NEXT_IN_LIST.fullmatch(between)
        if between[-1:] in ("及", "与") and _has_surname(mention.name):
            return None
        return self._last[1] if is_plain or is_listed else None

    def _is_in_ancestry(self, mention: Occurrence) -> bool:
        """A biography names forebears in its first lines, and an epitaph anywhere."""
        opening = self._opening
        return bool(opening and (opening.is_epitaph or mention.start - opening.start < _ANCESTRY))

    def _is_wifes(self, mention: Occurrence) -> bool:
        scope = self._scope
        if self._opening and self._opening.is_womans:
            return False
        is_her_father = _IS_HER_FATHER.match(scope.after(mention, 4))
        return bool(is_her_father or _OF_A_WIFE.search(scope.before(mention, 16)))


def _has_surname(name: str) -> bool:
    return analysed(name).is_surname_and_given_name
