"""Forms of one character: for comparing names, and for reading one that a vocabulary lacks."""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from opencc import OpenCC

# Radicals, which text copied from PDFs has for characters, then the ideographs.
_BLOCKS = (0x2E80, 0x2FD5), (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF)
_MARKS = dict(zip(",;:!?()｡“”‘’", "，；：！？（）。「」『』", strict=True))
_REGIONAL = ("tw2t", "hk2t", "t2tw", "t2hk")
_TO_COMMON = ("tw2t", "hk2t", "t2s")
_OLD = "old forms"
_SCRIPT_SHARE = 0.2  # of the characters that tell, for a corpus to count as using a script

# These are simplified, but are not what their traditional forms simplify to. OpenCC's s2t has them,
# but loading that would slow the start of every command.
_PAIRS = (
    "㓰劃 㳽瀰 䌸縳 䌽綵 䙓襬 䜩讌 䦆钁 䩄靦 侭儘 厐龎 媭嬃 昵暱 渖瀋 稆穭 縆緪 缐線 讬託 谘諮 "
    "贠貟 迳逕 钜鉅 锺鍾 镟鏇 颕頴 颚顎 馀餘 鲶鯰 麹麴 麺麪 鼌鼂 𠡠勑 𢭏擣 𦈏緍 𧹒買 𧹔賬 𨱆龯 "
    "𩙪颷 𩨂驄 𪠽噹 𪨧崙 𪨷巗 𪪏廬 𪿫礮 𫄙糺 𫇴蒭 𫍝諫 𫍿譾 𫎬贑 𫎳䟆 𫏐蹔 𫓪鈆 𫔀鍊 𫔭開 𫔮閒 "
    "𫖇鞾 𫖕韝 𫖸願 𫗫餬 𫗭餵 𫗯餱 𫘞駞 𫚥鰕 𫛲鵰 𫜩齧 𫜪齩 𫟃絍 𫫇噁 𬞟蘋 𬬻鑪 "
)
_OTHERWISE_SIMPLIFIED = {pair[0]: pair[1] for pair in _PAIRS.split()}

# Each group shares a simplified form, but a traditional text does not put one for another in names.
_KEPT_APART = frozenset(
    "乾干幹 于於 云雲 余餘 后後 沈瀋 范範 姜薑 發髮 穀谷 郁鬱 丰豐 征徵 復複 里裡 斗鬥 咸鹹 松鬆 "
    "丑醜 朮術 辟闢 志誌 御禦 几幾 万萬 叶葉 种種 适適 宁寧 曲麴 胡鬍 卜蔔 千韆 秋鞦 冬鼕 困睏 "
    "涂塗 党黨 筑築 朴樸 广廣 厂廠 仆僕 系係繫 向嚮 家傢 合閤 表錶 面麵 出齣 回迴 伙夥 須鬚"
) - {" "}


@cache
def old_forms() -> dict[str, str]:
    """The usual character for each form, such as 髙, 隂 and 乗, that only old editions have."""
    lines = Path(__file__).with_name("old_forms.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {form: usual for usual, forms in rows for form in forms}


@cache
def _table(conversion: str) -> dict[str, str]:
    """What one of OpenCC's conversions, NFKC or _OLD does to each character that stands alone."""
    if conversion == _OLD:
        return old_forms()
    characters = [chr(code) for first, last in _BLOCKS for code in range(first, last + 1)]
    text = "\n".join(characters)
    nfkc = conversion == "NFKC"
    changed = unicodedata.normalize("NFKC", text) if nfkc else OpenCC(conversion).convert(text)
    pairs = zip(characters, changed.split("\n"), strict=True)
    return {old: new for old, new in pairs if old != new and len(new) == 1}


class _CommonForms(dict[int, str]):
    """For `str.translate`. Each is worked out when first met, since whole tables take a while."""

    def __missing__(self, code: int) -> str:
        form = chr(code)
        if any(first <= code <= last for first, last in _BLOCKS):
            form = unicodedata.normalize("NFKC", form)
            form = old_forms().get(form, form)
            form = _OTHERWISE_SIMPLIFIED.get(form, form)
            # Twice, since one form can lead to another: 麼, 么, 幺.
            for conversion in 2 * _TO_COMMON:
                form = _converter(conversion).convert(old_forms().get(form, form))
        self[code] = form if len(form) == 1 else chr(code)
        return self[code]


_converter = cache(OpenCC)
_COMMON_FORMS = _CommonForms()


def folded(text: str) -> str:
    """The text in one form, whatever its script and edition, for comparing and for searching.

    Every character keeps its place. 淮隂, 淮陰 and 淮阴 all give 淮阴.
    """
    return text.translate(_COMMON_FORMS)


def may_be_one(first: str, second: str, are_traditional: tuple[bool, bool] = (True, True)) -> bool:
    """Whether two spellings that fold alike can be one name, as 王乾 and 王幹 cannot.

    王干 may be either, unless its text is known to be in traditional characters.
    """

    def tells(character: str, is_traditional: bool) -> bool:
        return character in _KEPT_APART and (is_traditional or folded(character) != character)

    return not any(
        one != other and all(map(tells, (one, other), are_traditional))
        for one, other in zip(first, second, strict=False)
    )


def is_traditional(text: str) -> bool:
    """A text that has no character of only one script is neither this nor simplified."""
    return _traditional_less_simplified(text) > 0


def is_simplified(text: str) -> bool:
    return _traditional_less_simplified(text) < 0


def _traditional_less_simplified(text: str) -> int:
    """Big5 lacks the characters that are only simplified, and GB 2312 the traditional ones."""
    sample = "".join(each for each in text[:5000] if "\u4e00" <= each <= "\u9fff")
    in_big5, in_gb2312 = (len(sample.encode(codec, "ignore")) for codec in ("big5", "gb2312"))
    return in_big5 - in_gb2312


def folding_table(characters: Iterable[str]) -> dict[str, str]:
    """What `folded` does to every form of these characters, for a page to search without us."""
    wanted = set(map(folded, characters))
    return {form: common for form, common in _all_foldings().items() if common in wanted}


@cache
def _all_foldings() -> dict[str, str]:
    changed = sorted(set().union(*map(_table, ("NFKC", _OLD, "s2t", *_TO_COMMON))))
    return {form: common for form in changed if (common := folded(form)) != form}


@cache
def _forms(character: str, spellings: tuple[str, ...], scripts: tuple[str, ...]) -> tuple[str, ...]:
    """The nearest first. Only one step changes the script: 髮 is 发, but not therefore 發."""
    forms = [character]
    for step in ("NFKC",), spellings, scripts, _REGIONAL:
        forms += [_table(name).get(form, form) for form in forms for name in step]
        forms = list(dict.fromkeys(forms))
    return tuple(forms)


class Folding(NamedTuple):
    folds: dict[str, str]  # to a character of the vocabulary that is not itself folded
    missing: list[str]  # those of the corpus that have no known form, the commonest first


def plan_folding(vocabulary: Container[str], counts: Counter[str]) -> Folding:
    """A character is read as a form that training shows, or else as one that the encoder knows.

    One that is in both the vocabulary and the corpus is never folded.
    """
    evidence = {
        towards: sum(n for character, n in counts.items() if character in _table(away))
        for towards, away in (("s2t", "t2s"), ("t2s", "s2t"))
    }
    scripts = tuple(s for s, n in evidence.items() if n > _SCRIPT_SHARE * sum(evidence.values()))
    # Japanese spellings reuse classical characters, as 弁 for 辨, so they serve only unknown ones.
    unknown = (_OLD, *_REGIONAL, "jp2t"), tuple(evidence)
    others = _MARKS | {second: first for first, second in _MARKS.items()}

    def rank(character: str) -> int:
        return (character in vocabulary) * (1 + bool(counts.get(character)))

    folds = {}
    changed = (_table(name) for name in ("NFKC", *unknown[0], *unknown[1]))
    for character in sorted(set(others).union(*changed)):
        steps = ((_OLD, *_REGIONAL), scripts) if character in vocabulary else unknown
        if (
            best := max([*_forms(character, *steps), *others.get(character, "")], key=rank)
        ) != character:
            folds[character] = best
    folds = {character: folds.get(form, form) for character, form in folds.items()}
    return Folding(folds, [c for c, _ in counts.most_common() if not rank(c) and c not in folds])


def coverage(vocabulary: Container[str], counts: Counter[str]) -> dict[str, Any]:
    """How many of a corpus's characters are known, can be folded, and are missing."""
    folds, missing = plan_folding(vocabulary, counts)
    return {
        "known": sum(n for character, n in counts.items() if character in vocabulary),
        "folded": [
            {"character": c, "form": folds[c], "count": n}
            for c, n in counts.most_common()
            if c in folds
        ],
        "missing": [{"character": c, "count": counts[c]} for c in missing],
    }
