"""Numbers and the cycle of sixty, as dates write them. All words here are folded."""

from ...documents.variants import folded

_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
# Copyists confuse 己, 已 and 巳, 戊, 戌 and 戍, and 未 and 末. The Tang wrote 景 for 丙.
_MISWRITTEN_STEMS = str.maketrans("已巳戌戍景", "己己戊戊丙")
_MISWRITTEN_BRANCHES = str.maketrans("已己戊戍末", "巳巳戌戌未")
_PLACES = {_STEMS[n % 10] + _BRANCHES[n % 12]: n for n in range(60)}

_DIGITS = "一二三四五六七八九"
_PLAIN = str.maketrans(
    dict(zip(folded("壹貳弍貮參叁肆伍陸柒捌玖拾佰"), "一二二二三三四五六七八九十百", strict=True))
    | {"廿": "二十", "念": "二十", "卅": "三十", "丗": "三十", "卌": "四十", "有": "", "零": ""}
)

BRANCH = f"[{_BRANCHES}]"
CYCLE = f"[{_STEMS}已巳戌戍景][{_BRANCHES}已己戊戍末]"
DIGIT = folded(f"[{_DIGITS}壹貳弍貮參叁肆伍陸柒捌玖]")
NUMERAL = f"{DIGIT[:-1]}十拾百廿卅丗卌]"
NUMBER = f"(?:(?:{DIGIT}?[十拾]|[廿卅丗卌])有?{DIGIT}?|{DIGIT})"
"""From 1 to 99."""
LARGE_NUMBER = f"(?:{DIGIT}?[百佰][有零]?{NUMBER}?|{NUMBER}|[0-9]{{1,3}})"


def number(words: str) -> int:
    if words in ("元", "正"):
        return 1
    if words.isdecimal():
        return int(words)
    total = digit = 0
    for character in words.translate(_PLAIN):
        if character in _DIGITS:
            digit = _DIGITS.index(character) + 1
        else:
            total, digit = total + (digit or 1) * (10 if character == "十" else 100), 0
    return total + digit


def place_in_cycle(pair: str) -> int | None:
    """From 0 for 甲子. Half of all pairs, such as 甲丑, do not occur."""
    return _PLACES.get(
        pair[:1].translate(_MISWRITTEN_STEMS) + pair[1:].translate(_MISWRITTEN_BRANCHES)
    )


def month_of_branch(branch: str) -> int:
    """建寅月 is the first month, and 建子月 the eleventh."""
    return (_BRANCHES.index(branch) - 2) % 12 + 1
