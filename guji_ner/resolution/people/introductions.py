"""What a text says outright about a person's names: 李諤字士恢, 姓劉氏，諱邦, 諡曰大覺禪師."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...documents.variants import folded
from ..scope import PAUSES, Occurrence, Scope, pattern
from .personal_names import analysed, are_both_given_names
from .stated_names import GIVEN_NAME, SURNAME, StatedNames

_PAUSE = rf"[{PAUSES}\s]"
_NAMING = """(?P<words>
    [本初一又小法更改易自別世時俗人亦或因後乃遂皆咸故]{0,2} [字名諱號] 之?[曰為]? | 廟號曰?
    | [此華唐漢晉宋齊梁陳隋魏秦周][云言曰翻] | [或亦一][云曰言作] | 又[云作] ) [「『]? $"""
_NAMED_NEXT = pattern(f"者?{_PAUSE}*{_NAMING}")
_NAMED_IN_CLAUSE = pattern(_PAUSE + _NAMING)
_HONOURED = pattern(
    """(?P<words>
        (?: [諡謚](?:號|大師)? | [賜錫署].{0,3}號 | (?:[世時人咸自或亦]|天下|學者)[號稱] | [，。]號
          | [呼目號署](?=之?為) )
        。?之?[曰為]?
    ) [「『]? $"""
)
_NAMED_AFTERWARDS = pattern("[，]?[其之][號字]")
_MAY_END_SENTENCE = pattern("[稱號名]$")
_PLAINLY_NAMES = pattern("[曰為諡謚賜錫署]")
_HIS = pattern("[公君]之$|其$")
_GREAT_GREAT_GRANDFATHER = pattern("高祖$")
_ENDS_TITLE = pattern("[大法禪律]?[師公]?傳")
_LONGEST_TITLE = 60


class FurtherName(NamedTuple):
    written: str
    is_own: bool = False
    """Whether it is or holds the given name, rather than a 字, a 號 or the like."""
    surname: str = ""


def is_forebear(scope: Scope, mention: Occurrence, names: StatedNames) -> bool:
    """In a life, 高祖 is the subject's own if a name follows it or 公之 goes before."""
    if not _GREAT_GREAT_GRANDFATHER.match(mention.name):
        return False
    following = names.tagged.get(mention.end)
    is_named = following and not scope.mark_at(mention.end) and len(following.name) <= 2
    is_given_name = is_named and following and not analysed(following.written).surname
    is_theirs = not scope.mark_at(mention.start) and _HIS.search(scope.before(mention, 2))
    return bool(is_given_name or is_theirs or scope.after(mention, 1) == folded("諱"))


def is_in_title(scope: Scope, occurrence: Occurrence) -> bool:
    """Whether it stands in a short line, no sentence, at the head of its section."""
    line = occurrence.paragraph
    is_first = line.start == scope.section_starts[occurrence.section]
    return is_first and len(line) <= _LONGEST_TITLE and scope.text[line.stop - 1] != "。"


def is_title_of_biography(scope: Scope, title: Occurrence, first: Occurrence) -> bool:
    """Whether `title` stands in a line such as 雲居簡傳, and `first` opens the text beneath it."""
    is_beneath = first.paragraph.start == title.paragraph.stop + 1
    opens_text = first.start - first.paragraph.start <= 4
    ends_title = bool(_ENDS_TITLE.match(scope.after(title)))
    return is_beneath and opens_text and ends_title and is_in_title(scope, title)


def naming_between(scope: Scope, first: Occurrence, second: Occurrence) -> str | None:
    """The words, such as 字 or 此云, that give `second` as another name of `first`."""
    match = _NAMED_NEXT.match(scope.text, first.end, second.start)
    if not match or first.paragraph != second.paragraph or not _is_named(scope, match, second):
        return None
    return scope.written[slice(*match.span("words"))]


def naming_of_subject(scope: Scope, occurrence: Occurrence, in_opening: bool) -> str | None:
    """The words that give `occurrence` as a name of the person whose biography this is.

    A title of honour is theirs wherever it stands, but a 字 only in the opening lines.
    """
    window = max(occurrence.start - 8, occurrence.paragraph.start), occurrence.start
    match = _HONOURED.search(scope.text, *window) if len(occurrence.name) > 1 else None
    if in_opening and not match:
        match = _NAMED_IN_CLAUSE.search(scope.text, *window)
    if match and _is_named(scope, match, occurrence):
        return scope.written[slice(*match.span("words"))].strip(PAUSES)
    match = _NAMED_AFTERWARDS.match(scope.text, occurrence.end)  # 朽菴其號也
    return scope.written[slice(*match.span())] if match and in_opening else None


def _is_named(scope: Scope, naming: re.Match[str], name: Occurrence) -> bool:
    """自稱 and 號 may end a sentence, and a model misses one such pause in five. So where no 曰
    makes it plain, the name must follow without a pause, and itself end its clause."""
    if _PLAINLY_NAMES.search(naming["words"]) or not _MAY_END_SENTENCE.search(naming["words"]):
        return True
    is_punctuated = scope.has_own_marks(name.paragraph)
    ends_clause = scope.mark_at(name.end) or is_punctuated or analysed(name.written).title
    return name.start not in scope.pauses and bool(ends_clause)


def names_after(names: StatedNames, occurrence: Occurrence) -> Iterator[FurtherName]:
    """The names that the clauses after a name give its bearer, whether or not they are tagged."""
    stated = list(names.after(occurrence.end, occurrence.paragraph.stop))
    if not stated:
        return
    name = analysed(occurrence.written)
    surname = occurrence.written[: len(name.surname)] if name.is_surname_and_given_name else ""
    given = (each.written for each in stated if each.kind == GIVEN_NAME)
    if any(are_both_given_names(occurrence.written, each) for each in given):
        surname = ""
    if not name.clerical:  # a monk has given his up
        surname = next((each.written for each in stated if each.kind == SURNAME), surname)
    for kind, written, _, _ in stated:
        if kind == SURNAME:
            continue
        is_own = kind == GIVEN_NAME and not name.clerical
        yield FurtherName(written, is_own and not name.is_full)
        if surname:
            yield FurtherName(surname + written, is_own, surname)
        elif len(name.core) == len(written) == 2:  # the monk 慧暉, 字自得, is 自得暉 or 暉自得
            last = occurrence.written.removesuffix(name.title)[-1]
            yield from (FurtherName(written + last), FurtherName(last + written))
