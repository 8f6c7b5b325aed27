"""The names in a cell of an authority list, where brackets hold remarks and other readings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..characters import clean_name

_BRACKETS = r"[(（\[［【〔][^()（）\[\]［］【】〔〕]*[)）\]］】〕]"
_BRACKET = re.compile(_BRACKETS)
_ALIAS = re.compile(rf"(?:\s*{_BRACKETS}|[^\s,，;；、|/／])+")
_ANOTHER_NAME = re.compile(
    r"(?:[一又或亦也]作|[一又亦原初本改別别]名|[又亦][稱称]|即|字|[號号]):?(\w+)"
)
_SAYS_NO_NAME = re.compile("^.{1,2}[氏某]$")


class Spelling(NamedTuple):
    name: str
    is_sure: bool = True
    """If not, it makes its row a candidate and no more."""


def spellings(cell: str) -> list[Spelling]:
    """The name without its brackets comes first, and then any that they hold.

    沈岳（一作沈嶽） has two, and 何瑛(2) one. 季羔(高) may also be 季高. 周氏(顧昌妻) is one of
    many 周氏, so the name alone is not sure.
    """
    if cell.isalpha():  # as nearly all are
        return [Spelling(clean_name(cell))]
    name = clean_name(_BRACKET.sub("", cell))
    if not name:
        return [Spelling(inner) for inner in remarks(cell)[:1]]
    is_one_of_many = bool(remarks(cell) and _SAYS_NO_NAME.match(name))
    return [Spelling(name, not is_one_of_many), *_in_brackets(cell, name)]


def remarks(cell: str) -> list[str]:
    """What stands in brackets, such as the prefecture in 新城（杭州）."""
    return list(filter(None, (clean_name(each[1:-1]) for each in _BRACKET.findall(cell))))


def alias_spellings(cell: str) -> list[Spelling]:
    aliases = [cell] if cell.isalpha() else _ALIAS.findall(cell)
    return [spelling for alias in aliases for spelling in spellings(alias)]


def split_aliases(cell: str) -> list[str]:
    return [each.name for each in alias_spellings(cell) if each.is_sure]


def _in_brackets(cell: str, name: str) -> Iterator[Spelling]:
    for bracket in _BRACKET.finditer(cell):
        at = len(clean_name(_BRACKET.sub("", cell[: bracket.start()])))
        for remark in re.split("[,，;；、]", clean_name(bracket[0][1:-1]).replace("：", ":")):
            stated = _ANOTHER_NAME.fullmatch(remark)
            other = stated[1] if stated else remark
            if len(other) == 1 and other.isalpha() and not other.isascii() and at:
                yield Spelling(name[: at - 1] + other + name[at:], "作" in remark)
            elif stated:
                yield Spelling(other)
