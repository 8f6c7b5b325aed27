"""Whose epitaph a piece is. The title has the surname, and the text 公諱 and the given name."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ...documents.variants import folded
from ..scope import PAUSES, Scope, Section, pattern
from .opening import Opening
from .personal_names import SURNAMES, leading_surname
from .stated_names import GIVEN_NAME, SURNAME, StatedNames, others_among

_PAUSE = rf"[{PAUSES}\s]"
_STYLE = "府君|[公君侯]|先生|處士|居士|秀才|夫人|氏"
_GENRE = "[墓壙塔][誌志銘表碣碑記]|神道[碑表]|[碑碣][銘文]?|行[狀述]|家傳|阡表|哀[辭詞]"
_EPITAPH = pattern(f"(?:{_GENRE})[銘文序]?(?:[并並有][序叙敘銘])?$")
_STYLED = pattern(rf"(?P<surname>\w{{1,2}})(?P<style>{_STYLE})之?(?:{_GENRE})")
_NAMED = pattern(rf"(?P<name>(?:{SURNAMES})\w{{1,2}})之?(?:{_GENRE})")
_HONORIFIC = pattern(rf"(?P<surname>{SURNAMES})(?:文\w|忠\w|\w國)公之?(?:{_GENRE})")
_INTRODUCTION = pattern(
    rf"""(?P<style>府君|[公君]|先生|夫人) {_PAUSE}?
    (?: 姓(?P<stated>\w{{1,2}}?)氏? | (?P<clan>[^\W諱]{{1,6}})氏 )? {_PAUSE}? (?=諱)"""
)
_OF_A_RELATIVE = pattern("[祖父考妣母兄弟子國郡縣]$")
_SURNAME_LATER = pattern(r"姓(\w{1,2}?)氏")
_WOMAN = pattern("夫人|[氏后妃]|[縣郡太]君")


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
    if _EPITAPH.search(folded(section.heading)):
        title = _title(scope, section.start, section.body, section.heading)
        own = [match for match in found if title.is_womans or match["style"] != "夫人"]
        if title.is_womans:
            own = [match for match in own if match["style"] == "夫人"]
        if own:
            yield _introduced(scope, own[0].start(), own[0].end(), title, names)
        elif title.name and section.end - section.body > len(section.heading):
            yield _by_title(scope, section, title, names)
        return
    for match in found:
        paragraph = scope.paragraph_starts[bisect_right(scope.paragraph_starts, match.start()) - 1]
        start = max(match.start() - 40, paragraph)
        title = _title(scope, start, match.start(), scope.written[start : match.start()])
        start = title.place.start if title.name else scope.clause(match.start()).start
        opening = _introduced(scope, match.start(), match.end(), title._replace(start=start), names)
        if opening.name and match["style"] != "夫人":
            yield opening._replace(is_epitaph=False)


def _is_of_a_relative(scope: Scope, offset: int) -> bool:
    """As 考府君諱 and 贈魏國公諱 are."""
    return not scope.mark_before(offset) and bool(
        _OF_A_RELATIVE.search(scope.text, max(offset - 1, 0), offset)
    )


def _title(scope: Scope, start: int, end: int, written: str) -> _Title:
    """`written` is the text `start:end`, or a heading that stands elsewhere."""
    text = folded(written)
    match = _HONORIFIC.search(text) or _STYLED.search(text)
    if match:
        first, last = match.span("surname")
        if leading_surname(text[first:last]) != text[first:last]:
            first = last - 1
        stop = match.end("style") if match.re is _STYLED else text.index("公", last) + 1
        is_womans = bool(_WOMAN.search(text, last - 1, stop))
        surname = "" if text[first:last] in folded("縣郡國太") else written[first:last]
    elif match := _NAMED.search(text):
        (first, stop), is_womans = match.span("name"), False
        surname = written[first : first + len(leading_surname(match["name"]))]
    else:
        return _Title(start)
    at = scope.text.find(text[first:stop], start, end)
    place = range(at, at + stop - first) if at >= 0 else range(0)
    return _Title(start, surname, written[first:stop] if surname else "", place, is_womans)


def _introduced(scope: Scope, start: int, end: int, title: _Title, names: StatedNames) -> Opening:
    """`start:end` are words such as 公 or 君姓張氏, which 諱 follows."""
    match = _INTRODUCTION.match(scope.text, start)
    assert match
    stated = list(names.after(end, scope.section_at(start).end))
    places = [title.place, range(start, end), *(range(each.start, each.end) for each in stated)]
    surname = next((each.written for each in stated if each.kind == SURNAME), "")
    if match["stated"]:
        surname = scope.written[slice(*match.span("stated"))]
    elif match["clan"] and not title.surname:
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
    styled = surname + scope.written[slice(*match.span("style"))] if surname else ""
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
