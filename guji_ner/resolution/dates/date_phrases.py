"""What the words of a date say, before its context is asked."""

from dataclasses import dataclass, replace
from functools import lru_cache

from ...documents.variants import folded
from ..calendar.tables import calendar
from ..scope import pattern

LAST_DAY = -1
"""晦, whether the month has 29 days or 30."""

_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
# Copyists confuse 己, 已 and 巳, and 戊, 戌 and 戍. The Tang wrote 景 for the tabooed 丙.
_MISWRITTEN_STEMS = str.maketrans("已巳戌戍景", "己己戊戊丙")
_MISWRITTEN_BRANCHES = str.maketrans("已己戊戍", "巳巳戌戌")
_CYCLE = f"[{_STEMS}已巳戌戍景][{_BRANCHES}已己戊戍]"
_DIGITS = "一二三四五六七八九"
_NUMBER = f"(?:(?:[二三四五六]?十|[廿卄卅卌])有?[{_DIGITS}]?|[{_DIGITS}])"
_SEASONS = "春夏秋冬"

_DATE = pattern(
    f"""
    之?
    (?: (?P<year> 元|{_NUMBER} ) [年載祀]
      | (?P<first_year> [改紀建]元 (?:之?[歲年初])? )
      | (?P<same_year> [是其此同當本今][年歲載] )
      | (?P<next_year> [明次翌來][年歲載] )
      | (?P<last_year> 去[年歲] )
      | [後又越] (?P<years_later> {_NUMBER} ) [年載]
    )?
    (?: (?P<said_of_year> 太?[歲龍][在次集]? )?
        (?P<year_cycle> {_CYCLE} ) (?![朔晦日]) (?P<called_year> 之?[歲年] )?
    )?
    之? (?: (?P<third> [孟仲季暮] )? (?P<season> [{_SEASONS}] ) 之? )?
    (?: (?P<leap> 閏|後(?=九月) )? (?P<month> [正元臘]|{_NUMBER} ) 月
      | (?P<leap_month> 閏月 )
      | (?P<same_month> [是其此同當本今]月 )
      | (?P<next_month> [明次翌來]月 )
    )?
    之?
    (?: {_CYCLE} 朔 (?= 初?{_NUMBER}日|{_CYCLE} ) )?
    (?: 初? (?P<day> {_NUMBER} ) 日
      | 初 (?P<early_day> [{_DIGITS}十] )
      | (?P<new_year> 元[旦日]|正旦 )
      | (?P<day_cycle> {_CYCLE} )
      | (?P<named_day> [朔旦望晦] )
      | (?P<same_day> [是其此同當即]日 )
      | (?P<next_day> [明次翌翼]日 )
    )?
    """
)
_PARTICLE = pattern("^(?:以|於|至于|至於|至|及|自|到|逮|迄|暨|迨|洎|粵|時|在)")
_PART_OF_REIGN = pattern("[之年歲載初中末間季際時世始將]*$")
_NOT_A_DATE = pattern(
    f"""
    ^(?:時|行|甫)?年[^中間初末]       # 年十五
    | ^春秋
    | ^[{_DIGITS}十百廿卅有餘數]+ (?:歲時?)? $   # 七歲, and the bare 十九
    | [餘數累積][年載歲月日]
    | 百[{_DIGITS}十有]*[年載歲日]
    | ^[{_DIGITS}十]+[年載月日][間餘許]
    """
)
_EMENDATION = pattern("（[^）]*）(?=〔)|[〔〕]")  # modern editions print （wrong）〔right〕
_NAMED_DAYS = {"朔": 1, "旦": 1, "望": 15, "晦": LAST_DAY}
_LONGEST_REIGN_NAME = 6
_LONGEST_DATE = 40


@dataclass(frozen=True)
class Phrase:
    """The parts of a date such as 唐太宗貞觀十九年歲次乙巳春正月七日. Any may be absent."""

    owner: str = ""
    """What stands before the reign, or before the year if no reign is known: 唐太宗."""
    reign: str | None = None
    year: int | None = None
    years_on: int | None = None
    """From the last date: 0 for 是歲, 1 for 明年."""
    year_cycle: int | None = None
    season: int | None = None
    month: int | None = None
    leap: bool = False
    months_on: int | None = None
    day: int | None = None
    day_cycle: int | None = None
    days_on: int | None = None
    bare_cycle: bool = False
    """It is only a pair such as 丙午, which may be a year or a day."""
    is_spoken: bool = False
    """Like 來年 or 去歲, it is someone's words, and the narrative stays where it was."""

    @property
    def gives_year(self) -> bool:
        return (self.year, self.years_on, self.year_cycle) != (None, None, None)

    @property
    def gives_month(self) -> bool:
        return self.leap or (self.month, self.months_on) != (None, None)

    @property
    def gives_day(self) -> bool:
        return (self.day, self.day_cycle, self.days_on) != (None, None, None)


def is_age_or_duration(words: str) -> bool:
    return bool(_NOT_A_DATE.search(words))


@lru_cache(maxsize=4096)
def parse(words: str) -> Phrase | None:
    """The date in folded `words`, if they hold one."""
    if len(words) > _LONGEST_DATE or is_age_or_duration(words):
        return None
    words = _EMENDATION.sub("", words)
    with_reign = _with_reign(words)
    if with_reign:
        return with_reign
    words = _PARTICLE.sub("", words)
    for start in range(len(words)):
        phrase = _after_reign(words[start:])
        if phrase != Phrase():
            owner = words[:start]  # 某年五月 is in no year that can be carried forward
            return None if "年" in owner else replace(phrase, owner=owner)
    return None


def _with_reign(words: str) -> Phrase | None:
    """Several reign names may hide in the words: 太始元年 holds 始元, and 大明洪武 holds 大明.

    The right one is followed by a year if any is. After that it ends last, and is longest.
    """
    readings = []
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_REIGN_NAME, len(words)) + 1):
            name, rest = words[start:end], words[end:]
            reigns = calendar().reigns.get(name)
            if not reigns:
                continue
            phrase = _after_reign(rest)
            if all(reign.named_for_ruler for reign in reigns) and not phrase.year:
                continue
            if phrase.years_on is not None or not phrase.gives_year:
                if not _PART_OF_REIGN.match(rest):
                    continue
                phrase = Phrase()
            phrase = replace(phrase, owner=words[:start], reign=name, bare_cycle=False)
            readings.append(((phrase.gives_year, end, len(name)), phrase))
    return max(readings, key=lambda reading: reading[0])[1] if readings else None


def _after_reign(words: str) -> Phrase:
    """As much as can be read from the start of `words`."""
    match = _DATE.match(words)
    assert match  # every part is optional
    parts = {name: text for name, text in match.groupdict().items() if text}

    def steps(**meanings: int) -> int | None:
        return next((step for name, step in meanings.items() if name in parts), None)

    season = _SEASONS.index(parts["season"]) if "season" in parts else None
    month = _number(parts.get("month")) or steps(new_year=1)
    if month is None and season is not None and "third" in parts:  # 季秋 is the ninth month
        month = 3 * season + {"孟": 1, "仲": 2}.get(parts["third"], 3)
    day = _number(parts.get("day") or parts.get("early_day")) or steps(new_year=1)
    return Phrase(
        year=_number(parts.get("year")) or steps(first_year=1),
        years_on=_number(parts.get("years_later")) or steps(same_year=0, next_year=1, last_year=-1),
        year_cycle=_place_in_cycle(parts.get("year_cycle")),
        season=season,
        month=month,
        leap="leap" in parts or "leap_month" in parts,
        months_on=steps(same_month=0, next_month=1),
        day=day or _NAMED_DAYS.get(parts.get("named_day", "")),
        day_cycle=_place_in_cycle(parts.get("day_cycle")),
        days_on=steps(same_day=0, next_day=1),
        bare_cycle=parts.keys() == {"year_cycle"},
        is_spoken=match[0].startswith(tuple(folded("來去"))),
    )


def _number(words: str | None) -> int | None:
    if not words:
        return None
    if words in ("元", "正"):
        return 1
    if words in ("臘", "腊"):
        return 12
    for short, tens in ("廿", "二十"), ("卄", "二十"), ("卅", "三十"), ("卌", "四十"):
        words = words.replace(short, tens)
    tens, ten, units = words.replace("有", "").rpartition("十")
    number = _DIGITS.index(units) + 1 if units else 0
    if ten:
        number += 10 * (_DIGITS.index(tens) + 1 if tens else 1)
    return number


def _place_in_cycle(pair: str | None) -> int | None:
    if not pair:
        return None
    stem = pair[0].translate(_MISWRITTEN_STEMS)
    branch = pair[1].translate(_MISWRITTEN_BRANCHES)
    places = (n for n in range(60) if _STEMS[n % 10] == stem and _BRANCHES[n % 12] == branch)
    return next(places, None)  # half of all pairs, such as 甲丑, do not occur
