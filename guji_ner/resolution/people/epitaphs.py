"""Whose epitaph a piece is. The title has the surname, and the text 公諱 and the given name."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ...documents.variants import folded
from ..scope import GENRES_OF_EPITAPH, PAUSES, TITLE_OF_EPITAPH, Scope, Section, pattern
from .opening import Opening
from .personal_names import EPITHET, SURNAMES, leading_surname
from .stated_names import GIVEN_NAME, SURNAME, StatedNames, others_among

_PAUSE = rf"[{PAUSES}\s]"
_STYLE = "[府隱封徵]君|[公君侯]|先生|處士|居士|秀才|太?[夫孺安宜恭淑]人|氏"
# The ways in which a title names its subject, the surest first.
_TITLES = [
    pattern(rf"(?P<name>{name})之?(?:{GENRES_OF_EPITAPH})")
    for name in (
        f"(?P<surname>{SURNAMES})(?:[文忠]{EPITHET}|{EPITHET}[肅敏獻靖毅惠])公",
        f"(?P<surname>{SURNAMES})(?:{_STYLE})",
        rf"(?P<surname>{SURNAMES})(?:{EPITHET}{{1,2}}|\w國)[公君]",
        rf"(?P<surname>{SURNAMES})[公君](?!夫人)(?P<courtesy>\w{{1,2}})",
        r"(?P<surname>[^\W府隱封徵縣郡國太])(?:府君|[公君氏])",
        rf"(?<![刺長御])(?P<surname>{SURNAMES})\w{{1,2}}(?<![夫孺]人)",
        r"(?P<surname>)\w{2,3}夫人",
    )
]
_COLOPHON = pattern("[跋題書讀]")
_NAME_BEFORE_COURTESY_NAME = pattern(rf"(?=[諱名]\w{{1,2}}?{_PAUSE}?字)")
_INTRODUCTION = pattern(
    rf"""(?P<style>府君|[公君]|先生|夫人) {_PAUSE}?
    (?: 姓(?P<stated>\w{{1,2}}?)氏? | (?P<clan>[^\W諱]{{1,6}})氏 )? {_PAUSE}? (?=諱)"""
)
_OF_A_RELATIVE = pattern("[祖父考妣母兄弟子國郡縣]$")
_KIN_NEARBY = pattern("[祖父考妣母兄弟子男孫]")
_SURNAME_LATER = pattern(r"姓(\w{1,2}?)氏")
_WOMAN = pattern("[夫孺安宜恭淑]人$|氏$")


class _Title(NamedTuple):
    """What the title of an epitaph says of its subject."""

    start: int = 0
    surname: str = ""
    name: str = ""
    """Such as 元公 or 王平甫."""
    place: range = range(0)
    is_womans: bool = False


def epitaphs(scope: Scope, section: Section, names: StatedNames) -> Iterator[Opening]:
    """Under a title there is one life. Elsewhere each 公諱 opens one."""
    found = [
        match
        for match in _INTRODUCTION.finditer(scope.text, section.body, section.end)
        if not _is_of_a_relative(scope, match.start())
    ]
    heading = folded(section.heading)
    if TITLE_OF_EPITAPH.search(heading) and not _COLOPHON.match(heading):
        title = _title(scope, section.start, section.body, section.heading)
        own = [match for match in found if title.is_womans or match["style"] != "夫人"]
        if title.is_womans:
            own = [match for match in own if match["style"] == "夫人"]
        unstyled = _NAME_BEFORE_COURTESY_NAME.finditer(scope.text, section.body, section.end)
        own += (each for each in unstyled if not _follows_kin(scope, each.start()))
        if own:
            yield _introduced(scope, own[0], title, names)
        elif title.name and section.end - section.body > len(section.heading):
            yield _by_title(scope, section, title, names)
        return
    for match in found:
        paragraph = scope.paragraph_starts[bisect_right(scope.paragraph_starts, match.start()) - 1]
        start = max(match.start() - 40, paragraph)
        title = _title(scope, start, match.start(), scope.written[start : match.start()])
        start = title.place.start if title.name else scope.clause(match.start()).start
        opening = _introduced(scope, match, title._replace(start=start), names)
        if opening.name and match["style"] != "夫人":
            yield opening._replace(is_epitaph=False)


def _is_of_a_relative(scope: Scope, offset: int) -> bool:
    """As 考府君諱 and 贈魏國公諱 are."""
    return not scope.mark_before(offset) and bool(
        _OF_A_RELATIVE.search(scope.text, max(offset - 1, 0), offset)
    )


def _follows_kin(scope: Scope, offset: int) -> bool:
    return bool(_KIN_NEARBY.search(scope.text, max(offset - 6, 0), offset))


def _title(scope: Scope, start: int, end: int, written: str) -> _Title:
    """`written` is the text `start:end`, or a heading that stands elsewhere."""
    text = folded(written)
    match = next(filter(None, (each.search(text) for each in _TITLES)), None)
    if not match:
        return _Title(start)
    name, surname = (written[slice(*match.span(group))] for group in ("name", "surname"))
    at = scope.text.find(match["name"], start, end)
    place = range(at, at + len(name)) if at >= 0 else range(0)
    if "courtesy" in match.groupdict():  # 張君繼之 is 張繼之
        name = surname + written[slice(*match.span("courtesy"))]
    return _Title(start, surname, name, place, bool(_WOMAN.search(match["name"])))


def _introduced(scope: Scope, match: re.Match[str], title: _Title, names: StatedNames) -> Opening:
    """`match` is of the words that lead up to 諱, such as 公 or 君姓張氏. There may be none."""
    (start, end), words = match.span(), match.groupdict()
    stated = list(names.after(end, scope.section_at(start).end))
    places = [title.place, range(start, end), *(range(each.start, each.end) for each in stated)]
    surname = next((each.written for each in stated if each.kind == SURNAME), "")
    if words.get("stated"):
        surname = scope.written[slice(*match.span("stated"))]
    elif words.get("clan") and not title.surname:
        surname = (
            _surname_ending_at(scope, match.end("clan")) or scope.written[match.end("clan") - 1]
        )
    surname = surname or title.surname
    if not surname and not scope.mark_before(start):  # 江君諱淹
        surname = _surname_ending_at(scope, start)
    later = _SURNAME_LATER.search(scope.text, end, end + 30)
    if not surname and later and "。" not in scope.text[end : later.start()]:
        surname = scope.written[slice(*later.span(1))]

    given = next((each.written for each in stated if each.kind == GIVEN_NAME), "")
    styled = surname + scope.written[slice(*match.span("style"))] if surname and words else ""
    others = (title.name, styled, *others_among(stated))
    return Opening(
        title.start,
        name=surname + given if given else title.name or styled,
        surname=surname,
        other_names=tuple(filter(None, others)),
        places=tuple(places),
        is_womans=title.is_womans,
        is_epitaph=True,
    )


def _by_title(scope: Scope, section: Section, title: _Title, names: StatedNames) -> Opening:
    """The text has no 公諱. It may still give the name before the 字 by which the title goes."""
    courtesy = folded(title.name[len(title.surname) :])
    at = scope.text.find("字" + courtesy, section.body, section.end)
    at -= at > 0 and scope.text[at - 1] in PAUSES
    named = next((m for start in range(at - 4, at) if (m := names.tagged.get(start))), None)
    if at < 0 or not named or named.end != at:
        named = None
    given = named.written.removeprefix(title.surname) if named else ""
    return Opening(
        section.start,
        name=title.surname + given if given else title.name,
        surname=title.surname,
        other_names=(title.name,),
        places=(title.place, range(named.start, named.end) if named else range(0)),
        is_womans=title.is_womans,
        is_epitaph=True,
    )


def _surname_ending_at(scope: Scope, end: int) -> str:
    starts = (at for at in (end - 2, end - 1) if at >= 0)
    found = (at for at in starts if leading_surname(scope.text[at:end]) == scope.text[at:end])
    return scope.written[next(found, end) : end]
