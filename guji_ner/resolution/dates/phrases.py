"""What the words of a date say, before its context is asked. All words here are folded."""

from functools import lru_cache
from typing import NamedTuple

from ...documents.variants import folded
from ..calendar.reigns import LONGEST_NAME, ReignTable
from ..calendar.rulers import rulers_called
from ..scope import pattern
from .numerals import (
    BRANCH,
    CYCLE,
    DIGIT,
    LARGE_NUMBER,
    NUMBER,
    NUMERAL,
    month_of_branch,
    number,
    place_in_cycle,
)

LAST_DAY = -1
"""晦, whether the month has 29 days or 30."""
START, WHOLE, END = "start", "whole", "end"

_SEASONS = "春夏秋冬"
_THIS, _NEXT = "[是其此同當本今]", "[明次翌來]"
_DATE = pattern(
    f"""
    之?
    (?: (?: 紀元後? | 後 ) (?P<nth> {NUMBER}|再 )? (?= {CYCLE} (?![朔晦日]) )
      | (?:紀元後?)? (?P<year> 元|{LARGE_NUMBER} ) (?P<unit> [年載祀] )
      | (?P<first_year> [改紀建]元 (?:之?[歲年初])? )
      | (?P<same_year> {_THIS}[年歲載] | {_THIS}(?=[{_SEASONS}]) )
      | (?P<next_year> [又越]?{_NEXT}[年歲載] | {_NEXT}(?=[{_SEASONS}]) | [踰逾][年歲] )
      | (?P<last_year> 去[年歲] | 去(?=[{_SEASONS}]) )
      | [後又越] (?P<years_later> {NUMBER} ) [年載]
    )?
    (?: (?P<said_of_year> 太?[歲龍][在次集]? )?
        (?P<year_cycle> {CYCLE} ) (?![朔晦日]) (?P<called_year> 之?[歲年] )?
    )?
    之? (?: (?P<third> [孟仲季暮] )? (?P<season> [{_SEASONS}] ) (?P<season_month> 月 )? 之? )?
    王?
    (?: (?P<leap> 閏|後(?=九月|十二月) )? (?P<month> [正元臘蠟端]|{NUMBER}|1?[0-9] ) 月
      | 建 (?P<branch> {BRANCH} ) 月
      | (?P<leap_month> 閏月 )
      | (?P<same_month> {_THIS}月 )
      | (?P<next_month> {_NEXT}月 )
    )?
    之?
    (?: {CYCLE} 朔 (?= 越? (?: 初?{NUMBER}日|{CYCLE} ) ) )?
    越?
    (?: 初? (?P<day> 念{DIGIT}|{NUMBER}|[1-3]?[0-9] ) 日
      | 初 (?P<early_day> {DIGIT}|[十拾] )
      | (?<=月) (?P<late_day> (?=[十廿卅]|二十|三十){NUMBER} | 念{DIGIT} ) $
      | (?P<day_cycle> {CYCLE} )
      | (?P<named_day> 既望|[朔旦望晦] )
      | (?P<festival> 元[旦日宵夕]|正旦|端[午陽]|七夕|中秋|重[陽九]|除[夕日夜] )
      | (?P<same_day> [是其此同當即][日夕夜] )
      | (?P<next_day> 又?[明次翌翼]日 )
    )?
    """
)
_PARTICLE = pattern(
    "^(?:以|於|至于|至於|至|及|自|到|逮|迄|暨|迨|洎|粵|時|在|維|惟|當|比|[我本國皇聖]朝|今上|先帝)"
)
_PART_OF_REIGN = pattern("之?(?:(?P<start>初|始|元$)|(?P<end>末|季|晚)|[年歲載中間閒際時世朝]|$)")
_NOT_A_DATE = pattern(
    f"""
    ^(?:時|行|甫|享)?年[^中間初末]       # 年十五
    | ^春秋
    | ^(?:{NUMERAL}|[有餘數])+ (?:歲時?)? $   # 七歲, and the bare 十九
    | [餘數累積][年載歲月日]
    | ^{NUMERAL}*百(?:{NUMERAL}|有)*[年載歲日]
    | ^{NUMERAL}+[年載月日][間餘許]
    """
)
_EMENDATION = pattern("（[^）]*）(?=〔)|[〔〕]")  # modern editions print （wrong）〔right〕
_NAMED_DAYS = {"朔": 1, "旦": 1, "望": 15, "既望": 16, "晦": LAST_DAY}
_FESTIVALS = {
    name: day
    for names, day in {
        "元旦 元日 正旦": (1, 1),
        "元宵 元夕": (1, 15),
        "端午 端陽": (5, 5),
        "七夕": (7, 7),
        "中秋": (8, 15),
        "重陽 重九": (9, 9),
        "除夕 除日 除夜": (12, LAST_DAY),
    }.items()
    for name in folded(names).split()
}
# The names that a month with this number may have in the tables, the likeliest first.
_MONTH_NAMES = {1: ("1", "寅"), 2: ("2", "卯"), 3: ("3", "辰"), 12: ("12", "臘")}
_NAMED_MONTHS = {"一": ("一", "1"), "腊": ("臘", "12"), "蜡": ("臘", "12"), "端": ("1",)}
_LONGEST_DATE = 40


class Phrase(NamedTuple):
    """The parts of a date such as 唐太宗貞觀十九年歲次乙巳春正月七日. Any may be absent."""

    owner: str = ""
    """What stands before the reign, or before the year if no reign is known: 唐太宗."""
    reign: str = ""
    part_of_reign: str = ""
    """START, WHOLE or END, if it gives a reign and no year."""
    year: int = 0
    in_zai: bool = False
    """Whether the year is called 載, as it was from 744 to 758."""
    years_on: int | None = None
    """From the last date: 0 for 是歲, 1 for 明年."""
    year_cycle: int | None = None
    cycles_on: int = 0
    """The 3 of 崇禎紀元後三甲子, the third such year since the reign began."""
    season: int | None = None
    month: tuple[str, ...] = ()
    """The names that the tables may have for it."""
    leap: bool = False
    months_on: int | None = None
    day: int = 0
    day_cycle: int | None = None
    days_on: int | None = None
    bare_cycle: bool = False
    """It is only a pair such as 丙午, which may be a year or a day."""
    is_spoken: bool = False
    """Like 來年 or 去歲, it is someone's words, and the narrative stays where it was."""
    is_lunar: bool = False
    """It has words, such as 臘月 or 初八, that the Western calendar has no use for."""

    @property
    def gives_year(self) -> bool:
        return bool(self.year) or self.years_on is not None or self.year_cycle is not None

    @property
    def gives_month(self) -> bool:
        return bool(self.month) or self.leap or self.months_on is not None

    @property
    def gives_day(self) -> bool:
        return bool(self.day) or self.day_cycle is not None or self.days_on is not None


_NOTHING = Phrase()


@lru_cache(maxsize=1 << 14)
def parse(words: str, table: ReignTable) -> Phrase | None:
    """The date in `words`, if they hold one. An age or a length of time is none."""
    if len(words) > _LONGEST_DATE or _NOT_A_DATE.search(words):
        return None
    words = _EMENDATION.sub("", words)
    return _with_reign(words, table) or _without_reign(_PARTICLE.sub("", words))


def _with_reign(words: str, table: ReignTable) -> Phrase | None:
    """Several reign names may hide in the words: 太始元年 holds 始元, and 大明洪武 holds 大明.

    The right one is followed by a year if any is. Otherwise it is the first, since 開元初
    holds 元初.
    """
    readings = []
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_NAME, len(words)) + 1):
            name = words[start:end]
            if not table.called(name):
                continue
            owner, rest = _PARTICLE.sub("", words[:start]), words[end:]
            phrase = _after_reign(rest)
            is_dated = phrase.gives_year and phrase.years_on is None
            if len(name) == 1 and (owner or not phrase.year):
                continue  # 漢五年 and 吳元年 count by a state's name, but 漢末 and 蜀漢二年 do not
            if not is_dated:
                part = _PART_OF_REIGN.match(rest)
                # 景興元年 is the first year of a reign 景興, and no year of 興元.
                if not part or (owner and words[end - 1 : end + 1] == "元年" and len(rest) != 2):
                    continue
                phrase = Phrase(part_of_reign=_part_of_reign(rest))
            phrase = phrase._replace(owner=owner, reign=name, bare_cycle=False)
            readings.append(((is_dated, end if is_dated else -start, len(name)), phrase))
    return max(readings, key=lambda reading: reading[0])[1] if readings else None


def _part_of_reign(words: str) -> str:
    part = _PART_OF_REIGN.match(words.removeprefix("年") or words)
    return (part.lastgroup if part else None) or WHOLE


def _without_reign(words: str) -> Phrase | None:
    for start in range(len(words)):
        phrase = _after_reign(words[start:])
        if phrase == _NOTHING:
            continue
        owner = words[:start]
        if "年" in owner or "某" in owner:  # 某年五月 is in no year that can be carried forward
            return None
        # The Han emperors Wen and Jing began their count again: 孝景中二年, 文帝後六年.
        count = words[start] if phrase.years_on and words[start] == "后" else ""
        if not count and phrase.year and owner.endswith(("前", "中", "后")):
            owner, count = owner[:-1], owner[-1]
        if count and rulers_called(owner):
            year = phrase.year or phrase.years_on or 1
            return phrase._replace(owner=owner, reign=f"{count}元", year=year, years_on=None)
        return phrase._replace(owner=words[:start])
    return None


@lru_cache(maxsize=1 << 14)
def _after_reign(words: str) -> Phrase:
    """As much as can be read from the start of `words`."""
    match = _DATE.match(words)
    assert match  # every part is optional
    parts = {name: text for name, text in match.groupdict().items() if text}
    if not parts:
        return _NOTHING

    def steps(**meanings: int) -> int | None:
        return next((step for name, step in meanings.items() if name in parts), None)

    year = number(parts["year"]) if "year" in parts else int("first_year" in parts)
    years_on = steps(same_year=0, next_year=1, last_year=-1)
    counts_cycles = match[0].startswith(("纪元", "后")) and "year_cycle" in parts and not year
    nth = parts.get("nth", "一")
    day = parts.get("day") or parts.get("early_day") or parts.get("late_day")
    named_day = _NAMED_DAYS.get(parts.get("named_day", ""), 0)
    festival_day = _FESTIVALS.get(parts.get("festival", ""), (0, 0))[1]
    return Phrase(
        year=year,
        in_zai=parts.get("unit") == "载",
        years_on=number(parts["years_later"]) if "years_later" in parts else years_on,
        year_cycle=place_in_cycle(parts.get("year_cycle", "")),
        cycles_on=(2 if nth == "再" else number(nth)) if counts_cycles else 0,
        season=_SEASONS.index(parts["season"]) if "season" in parts else None,
        month=_month_names(parts),
        leap="leap" in parts or "leap_month" in parts,
        months_on=steps(same_month=0, next_month=1),
        day=number(day) if day else named_day or festival_day,
        day_cycle=place_in_cycle(parts.get("day_cycle", "")),
        days_on=steps(same_day=0, next_day=1),
        bare_cycle=parts.keys() == {"year_cycle"} and place_in_cycle(match[0]) is not None,
        is_spoken=match[0].startswith(("来", "去", "今")),
        is_lunar=any(word in match[0] for word in "正 腊 冬月 闰 初 朔 望 晦".split())
        or not parts.keys().isdisjoint(("festival", "third", "day_cycle")),
    )


def _month_names(parts: dict[str, str]) -> tuple[str, ...]:
    season = parts.get("season")
    if parts.get("month") in _NAMED_MONTHS:
        return _NAMED_MONTHS[parts["month"]]
    if "branch" in parts:
        return parts["branch"], str(month_of_branch(parts["branch"]))
    if "month" in parts:
        month = number(parts["month"])
    elif "festival" in parts:
        month = _FESTIVALS[parts["festival"]][0]
    elif season and "third" in parts:  # 季秋 is the ninth month
        month = 3 * _SEASONS.index(season) + {"孟": 1, "仲": 2}.get(parts["third"], 3)
    elif season == "冬" and "season_month" in parts:
        month = 11
    else:
        return ()
    return _MONTH_NAMES.get(month, (str(month),))
