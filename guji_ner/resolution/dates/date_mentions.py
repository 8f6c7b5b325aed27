"""The dates that a scope's time spans amount to, once their surroundings have been read."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from ...documents.kinds import DATE, PLACE
from ..calendar.tables import calendar
from ..scope import PAUSES, Occurrence, Scope, pattern
from .date_phrases import Phrase, parse

# A bare 三年 or 七日 is a length of time after these words, or before those.
_BEFORE_DURATION = pattern(
    """(?: [居凡經積歷逾踰閱垂近僅滿約立行留住止病過已每期復給免徒喪壽餘數]
         | [不未後前共計得可且將此是斯]
         | 在位|即位|享國|首尾|出入|[二三四五六七八九十百] )$"""
)
_AFTER_DURATION = pattern("之[喪久間後內中]|[餘矣而間乃許不閒]|有餘|[以已]?[後來]|一[度次]")
_BRACKETS = "「『」』（）【】"
_BEFORE_DATE = pattern(f"(?:^|[{PAUSES}{_BRACKETS}以於于至及自到逮迄暨迨洎粵時在從起春夏秋冬])$")
_RULER = pattern("[公王帝侯宗祖后主]$")
_CLAUSE = re.compile(f"[^{PAUSES}「」]*$")
_OWNER_LENGTH = 6


class DateMention(NamedTuple):
    pieces: list[Occurrence]
    """A date may be tagged as touching spans, such as 開皇 and 三年."""
    phrase: Phrase | None
    """None if it is no date, like an age, a duration or 頃之."""

    @property
    def words(self) -> str:
        return "".join(piece.written for piece in self.pieces)


def date_mentions(scope: Scope) -> Iterator[DateMention]:
    dates: list[list[Occurrence]] = []
    for occurrence in scope.of_kind(DATE):
        if dates and _continues(dates[-1], occurrence):
            dates[-1].append(occurrence)
        else:
            dates.append([occurrence])

    place_ends = {place.end for place in scope.of_kind(PLACE) if len(place.name) > 1}
    mentions = [
        DateMention(pieces, _phrase(scope, pieces, pieces[0].start in place_ends))
        for pieces in dates
    ]
    for _, section in groupby(mentions, key=lambda date: date.pieces[0].section):
        yield from _with_cyclical_days(list(section))


def _with_cyclical_days(dates: list[DateMention]) -> Iterator[DateMention]:
    """Where the cycle is used more for days than for years, as in annals, a bare 丙午 is a day."""
    phrases = [date.phrase for date in dates if date.phrase and not date.phrase.bare_cycle]
    days = sum(phrase.day_cycle is not None for phrase in phrases)
    years = sum(phrase.year_cycle is not None for phrase in phrases)
    for date in dates:
        if days > years and date.phrase and date.phrase.bare_cycle:
            yield date._replace(phrase=Phrase(day_cycle=date.phrase.year_cycle))
        else:
            yield date


def _continues(pieces: list[Occurrence], following: Occurrence) -> bool:
    """Whether a span narrows the date that it touches, rather than beginning another."""
    if pieces[-1].end != following.start:
        return False
    if pieces[-1].decided("from") != following.decided("from"):
        return False
    words = "".join(piece.name for piece in pieces)
    so_far, whole = parse(words), parse(words + following.name)
    if so_far is None:
        return whole is not None and words in calendar().periods  # 唐, and then 貞觀三年
    return whole is not None and whole != so_far and whole.reign == so_far.reign


def _phrase(scope: Scope, pieces: list[Occurrence], follows_place: bool) -> Phrase | None:
    """With the dynasty, ruler or reign that may stand just outside the span."""
    words = "".join(piece.name for piece in pieces)
    phrase = parse(words)
    if phrase is None:
        return None
    clause = _CLAUSE.findall(scope.before(pieces[0], _OWNER_LENGTH))[0]

    if phrase.reign:
        return phrase if phrase.owner else replace(phrase, owner=clause)
    if phrase.year and not phrase.owner:
        wider = None if follows_place else parse(clause + words)  # 長安 is a reign too
        if wider and wider.reign and wider.year == phrase.year:
            return wider
        if _RULER.search(clause):
            return replace(phrase, owner=clause)
    return None if _is_duration(scope, pieces, phrase) else phrase


def _is_duration(scope: Scope, pieces: list[Occurrence], phrase: Phrase) -> bool:
    """三年 is the third year in 三年，卒, but three years in 居三年."""
    bare_counts = Phrase(year=phrase.year), Phrase(month=phrase.month), Phrase(day=phrase.day)
    if phrase not in bare_counts or not pieces[0].name.startswith(tuple("一二三四五六七八九十")):
        return False
    before, after = scope.before(pieces[0], 20), scope.after(pieces[-1], 20)
    if phrase.year == 1 or _BEFORE_DURATION.search(before) or _AFTER_DURATION.match(after):
        return True
    # Only where clauses are marked can a date be expected to open one.
    is_punctuated = any(mark in before + after for mark in "，、；：")
    return is_punctuated and not _BEFORE_DATE.search(before)
