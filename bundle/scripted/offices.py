"""Offices (NO), with the words that qualify them."""

import re

from guji_ner import Span

from .matching import any_of, find_spans, words

_COURT = "太常|光禄|卫尉|宗正|太仆|大理|鸿胪|司农|太府|少府|将作|秘书|殿中|都水|国子|廷尉"
_COMMISSION = (
    "节度|观察|防御|团练|转运|经略|安抚|宣抚|招讨|制置|采访|按察|布政|盐铁|宣慰|廉访|指挥|宣徽|"
    "三司|发运|枢密|兵马|度支|都部署|处置|通政|阁门|镇抚|巡检"
)
_OFFICE = (
    f"(?:(?:{_COURT})寺?(?:少?卿|少?监|丞|评事|大匠)"
    f"|(?:{_COMMISSION})[副大]?使"
    "|(?:司徒|司空|太尉|丞相|将军|行军|[左右])司马"  # alone, 司马 is as often a surname
    f"|{any_of(words('offices'))})"
)
# 前, 后, 上, 中 and 同 are common words, so they count before only a few offices.
_QUALIFIER = (
    f"(?:{any_of(words('office_qualifiers'))}|[前后上中](?=将军|大夫|柱国)|同(?=平章|中书))"
)

# Generals and grandees have too many styles to list. Any two characters will do, if they follow
# an appointment or a pause and are not a verb or the like.
_NOT_A_STYLE = "[授拜加迁为除赠以与遣命其兼封及使]"
_STYLED_RANK = (
    f"(?<=[，、授拜加迁为除赠])(?!.?{_NOT_A_STYLE})"
    "[^，。、：「」]{2}(?:[大上]?将军|大夫)(?=[，。、])"
)

_IN_CLAUSE = "[^，。、]"
_DOUBTFUL = (
    f"司马|同知|千户|万户|都{_IN_CLAUSE}{{0,6}}诸军事|知{_IN_CLAUSE}{{1,5}}事"
    # The end of a clause that looks like an office, unless a listed one is about to start.
    f"|(?<={_IN_CLAUSE})(?!{_IN_CLAUSE}{{1,3}}{_OFFICE})"
    f"{_IN_CLAUSE}{{0,3}}[令尉丞尹守卿郎使监掾牧相公侯伯王](?=[，。、])"
)
_PATTERN = re.compile(f"(?P<sure>{_STYLED_RANK}|{_QUALIFIER}*{_OFFICE})|(?P<doubtful>{_DOUBTFUL})")


def find_offices(text: str) -> list[Span]:
    return find_spans(_PATTERN, "NO", text)
