"""What a text says outright about a person's names: 李諤字士恢, 姓劉氏，諱邦, 諡曰大覺禪師."""

from collections.abc import Iterator
from typing import NamedTuple

from ..scope import PAUSES, Occurrence, Scope, pattern
from .personal_names import analysed

_PAUSE, _WORD = rf"[{PAUSES}\s]", rf"[^{PAUSES}\s「」『』（）]"
_NAMING = """(?P<words>
    [本初一又小法更改易自別世時俗人亦或因後乃遂皆咸故]{0,2} [字名諱號] 之?[曰為]?
    | [此華唐漢晉宋齊梁陳隋魏秦周][云言曰翻] | [或亦又一][云曰言作] ) [「『]? $"""
_NAMED_NEXT = pattern(f"者?{_PAUSE}*{_NAMING}")
_NAMED_IN_CLAUSE = pattern(_PAUSE + _NAMING)
_HONOURED = pattern(
    """(?P<words>
        (?: [諡謚](?:號|大師)? | [賜錫署].{0,3}號 | [世時人咸自或亦][號稱] | [，。]號
          | [呼目號署](?=之?為) )
        。?之?[曰為]?
    ) [「『]? $"""
)
_NAMED_AFTERWARDS = pattern("[，]?[其之][號字]")
_NAME_CLAUSE = pattern(
    f"""者?{_PAUSE}*
    (?: [本俗]?姓 (?P<surname>{_WORD}{{1,2}}?) (?:氏|(?={_PAUSE}))
      | [諱名] (?P<given_name>{_WORD}{{1,2}}) (?={_PAUSE})
      | (?:[本初一小]名|小?字|[自別]?號) 曰? (?P<other_name>{_WORD}{{1,4}}) (?={_PAUSE})
      | 字 (?P<unpunctuated>{_WORD}{{2}}) )"""
)
_BIOGRAPHY_OPENS = pattern(f"者|{_PAUSE}*(?:[本俗]?姓|[字諱]|不知何|未詳|.{{2,10}}人[也。，])")
_ENDS_TITLE = pattern("[大法禪律]?[師公]?傳")
_LONGEST_TITLE = 60
_OPENING_LENGTH = 60


class StatedName(NamedTuple):
    written: str
    is_proper: bool = False
    """Whether it is the surname and given name, rather than a 字, a 號 or the like."""


def opens_biography(scope: Scope, occurrence: Occurrence) -> bool:
    opens_paragraph = len(scope.before(occurrence, 3)) < 2
    return opens_paragraph and bool(_BIOGRAPHY_OPENS.match(scope.after(occurrence, 16)))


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
    if not match or first.paragraph != second.paragraph:
        return None
    return scope.written[slice(*match.span("words"))]


def naming_of_subject(scope: Scope, occurrence: Occurrence, in_opening: bool) -> str | None:
    """The words that give `occurrence` as a name of the person whose biography this is.

    A title of honour is theirs wherever it stands, but a 字 only in the opening lines.
    """
    window = max(occurrence.start - 8, occurrence.paragraph.start), occurrence.start
    match = _HONOURED.search(scope.text, *window)
    if in_opening and not match:
        match = _NAMED_IN_CLAUSE.search(scope.text, *window)
    if match:
        return scope.written[slice(*match.span("words"))].strip(PAUSES)
    match = _NAMED_AFTERWARDS.match(scope.text, occurrence.end)  # 朽菴其號也
    return scope.written[slice(*match.span())] if match and in_opening else None


def names_after(scope: Scope, occurrence: Occurrence) -> Iterator[StatedName]:
    """The names that the clauses after a name give its bearer, whether or not they are tagged."""
    name = analysed(occurrence.written)
    surname = occurrence.written[: len(name.surname)] if name.is_surname_and_given_name else ""
    end = min(occurrence.end + _OPENING_LENGTH, occurrence.paragraph.stop)
    match = _NAME_CLAUSE.match(scope.text, occurrence.end, end)
    while match:
        kind = match.lastgroup or ""
        written = scope.written[slice(*match.span(kind))]
        if kind == "surname":
            surname = "" if name.clerical else written  # a monk has given his up
        else:
            yield StatedName(written)
            if surname:
                yield StatedName(surname + written, is_proper=kind == "given_name")
            elif len(name.core) == len(written) == 2:  # the monk 慧暉, 字自得, is 自得暉 or 暉自得
                last = occurrence.written.removesuffix(name.title)[-1]
                yield from (StatedName(written + last), StatedName(last + written))
        match = _NAME_CLAUSE.match(scope.text, match.end(), end)
