"""Dates (T). Reign, year, season, month and day make one span."""

import csv
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from guji_ner import Span
from guji_ner.documents.variants import folded

from .matching import any_of, find_spans

REIGN_LABEL = "ERA"  # NIKH's mark on the name of a reign
_NAME_LABELS = ("NR", "NS", "NG", "NO", "NB")

_NUMBER = "[一二三四五六七八九十廿卅]{1,3}"
_CYCLE = "[甲乙丙丁戊己庚辛壬癸][子丑寅卯辰巳午未申酉戌亥]"
_SEASON = "[春夏秋冬]"
_YEAR = f"(?:元|{_NUMBER}|[二三四五]?十有[一二三四五六七八九])[年载]"
_MONTH = f"(?:{_SEASON}?闰?(?:正|腊|{_NUMBER}|十有[一二])月|闰月|[是其]月)"
_DAY = f"(?:初?{_NUMBER}日(?:{_CYCLE})?|{_CYCLE}[朔晦]?|[朔晦望](?=[，。]))"
_REST_OF_DATE = f"(?:(?:岁次|岁在)?{_CYCLE})?(?:{_MONTH}{_DAY}?|{_SEASON}(?![官至]))?"
_CLAUSE_START = "(?:^|(?<=[，。；：」』！？、]))"


def _reign_names() -> set[str]:
    """Those of China, Korea and Japan, from Daniel Patrick Morgan's sanmiao."""
    table = files("sanmiao").joinpath("data/era_table.csv").read_text("utf-8")
    names = {folded(row["era_name"]) for row in csv.DictReader(table.splitlines())}
    # The table also has rulers whose years were counted without a reign name.
    return {name for name in names if len(name) in (2, 4, 6) and name[-1] not in "王公帝"}


@cache
def _pattern() -> re.Pattern[str]:
    reign = any_of(_reign_names())
    after_reign = [
        f"{_YEAR}{_REST_OF_DATE}",  # 贞观三年春正月
        f"{_CYCLE}[岁年]?(?:{_MONTH}{_DAY}?|{_SEASON})?",  # 元丰己未
        "[初末中]年|年[间中]|[初末中间](?=[，。、])",  # 开元中，
    ]
    sure = [
        f"{reign}(?:{'|'.join(after_reign)})",
        f"(?:[明是其次翌]年|是岁|元年){_REST_OF_DATE}",
        f"{_CLAUSE_START}{_YEAR}(?![之不而无]){_REST_OF_DATE}",  # 三年不雨 is a length of time
        f"{_YEAR}(?={_MONTH}){_REST_OF_DATE}",
        f"(?:{_CLAUSE_START}|(?<=[以于自至])){_MONTH}{_DAY}?",
        f"{_MONTH}{_DAY}",
        f"{_CLAUSE_START}(?:{_CYCLE}[朔晦]?|{_SEASON}(?=，))",
    ]
    doubtful = f"{reign}[初末中间]?|{_YEAR}|{_MONTH}|{_CYCLE}"
    return re.compile(f"(?P<sure>{'|'.join(sure)})|(?P<doubtful>{doubtful})")


def find_dates(text: str, marked: Sequence[Span] = ()) -> list[Span]:
    """What people have `marked` decides: a date starts at a reign, and never at another name."""
    reigns = {span.start for span in marked if span.label == REIGN_LABEL}
    names = {span.start for span in marked if span.label in _NAME_LABELS}
    return [
        Span(span.start, span.end, "T") if span.start in reigns else span
        for span in find_spans(_pattern(), "T", text)
        if span.start not in names
    ]
