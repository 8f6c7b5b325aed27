"""How the words around a medical term change it: its edges, its label, and what the lists miss."""

import re
from dataclasses import replace
from itertools import pairwise

from guji_ner import Span

from .matching import DOUBTFUL, words
from .medical_terms import (
    ACUPOINT,
    DOSE,
    DRUG,
    FORMULA,
    HAN,
    MAYBE_ACUPOINT,
    MAYBE_DRUG,
    MAYBE_FORMULA,
    NUMBER,
    ORDINARY,
    RECIPE_WORDS,
    Lexicon,
)

_PREPARATION = re.compile(
    "(?:[生熟炙炒煨煅制焦鲜干酒醋川广杭怀淮北南真净嫩白赤黑大]|[酒醋盐姜蜜土麸]炒)\\Z"
)
_PART_USED = re.compile("自然汁|白皮|末(?!之)|[汁皮仁子叶根花梢炭灰霜粉片肉油穗]")
_FORMULA_ENDING = re.compile("[汤散丸膏饮丹](?![服之食血寒风邪结瘀])")  # not as in 散寒
_AILMENT_ENDINGS = tuple("痈疽疔疮癣痔瘘瘤疝疟痢疸痫痹疳淋痛疼肿")
_AILMENT_OPENING = re.compile(f"(?:(?![{RECIPE_WORDS}]){HAN})*\\Z")
_SWALLOWED_WITH = re.compile("汤(?:[调送化吞]?下|调)")

_NEEDLING = re.compile("[灸针刺穴壮俞]")
_MOSTLY_NOT_ACUPOINTS = ("不容", "日月", "缺盆", "上廉", "下廉")
_MOSTLY_NOT_DRUGS = tuple("麻陈半升地草知冬连曲")
_DOUBTFUL_WORDS = frozenset(words("doubtful"))

_PLACES_OF_NAMES = [
    re.compile(f"(?<!{HAN})({HAN}{{1,5}})（{DOSE}"),  # a drug
    re.compile(f"(?<!{HAN})({HAN}{{1,3}}?)[一二]穴"),  # an acupoint
    re.compile(  # a formula
        f"[用服宜名投]((?:(?![用服宜名投之以水酒]){HAN}){{2,6}}?[汤散丸丹膏])(?=[主方加治，。、（])"
    ),
]
_NO_NAME = re.compile(f"(?:[水酒味]|{NUMBER}丸)$")
_BOOK_TITLE = re.compile("《[^《》]{1,12}》")


def widen(text: str, spans: list[Span], lexicon: Lexicon) -> list[Span]:
    """Take in 炙, 汁, 加味 and the like, where no other span has them."""
    widened: list[Span] = []
    for index, span in enumerate(spans):
        left = widened[-1].end if widened else 0
        right = spans[index + 1].start if index + 1 < len(spans) else len(text)
        before = text[max(left, span.start - 2) : span.start]
        if span.label == DRUG:
            span = _whole_drug(text, span, left, right)
        elif span.label == FORMULA and before in ("加味", "加减"):
            span = replace(span, start=span.start - 2)
        elif span.label == DOUBTFUL and text[span.start : span.end] in _AILMENT_ENDINGS:
            opening = _AILMENT_OPENING.findall(before)[0]  # of an ailment that no list has
            span = replace(span, start=span.start - len(opening))

        # 薄荷汤送下 names only the liquid that a drug is taken with.
        of_one_drug = span.label == FORMULA and lexicon.get(text[span.start : span.end - 1]) == DRUG
        if of_one_drug and _SWALLOWED_WITH.match(text, span.end - 1):
            span = replace(span, label=DOUBTFUL)
        widened.append(span)
    return widened


def _whole_drug(text: str, span: Span, left: int, right: int) -> Span:
    """The drug as it is prepared, or the formula named after it, within `left:right`."""
    start = span.start
    preparation = _PREPARATION.search(text, max(left, start - 2), start)
    if preparation:
        edge = start - len(preparation[0])
        if edge == left or re.match(r"[\W用加以取入]", text[edge - 1]):
            start = edge
    part = _PART_USED.match(text, span.end)
    if part and part.end() <= right:
        return Span(start, part.end(), DRUG)
    if span.end < right and _FORMULA_ENDING.match(text, span.end):
        return Span(start, span.end + 1, FORMULA)
    return Span(start, span.end, DRUG)


def settle(text: str, spans: list[Span]) -> list[Span]:
    """Decide the words that are terms only in some contexts."""
    about_needling = _NEEDLING.search(text)
    settled = []
    for index, span in enumerate(spans):
        word = text[span.start : span.end]
        label = span.label
        if word in ("伤寒", "中风", "中寒", "流注"):
            # 仲景伤寒 is a book, 太阳中风 a syndrome, and 流注 also the flow along a channel.
            qualified = text.endswith(tuple("景阳阴明"), 0, span.start)
            if qualified or (word == "流注" and about_needling):
                label = DOUBTFUL
        elif word == "三七" and text.startswith(tuple("壮日遍枚粒"), span.end):
            label = ORDINARY  # three times seven
        elif label == MAYBE_ACUPOINT:
            label = _settle_acupoint(text, spans, index)
        elif label == MAYBE_FORMULA:
            label = _settle_formula(text, spans, index)
        elif label == MAYBE_DRUG:
            label = _settle_drug(text, spans, index)
        if label != ORDINARY:
            settled.append(replace(span, label=label))
    return settled


def _labels_beside(text: str, spans: list[Span], index: int) -> set[str]:
    """Of the spans on either side, if no more than a pause divides them from this one."""
    labels = set()
    for first, second in pairwise(spans[max(0, index - 1) : index + 2]):
        if text[first.end : second.start] in ("", "、", "，", "。"):
            labels.add(first.label if second == spans[index] else second.label)
    return labels


def _settle_acupoint(text: str, spans: list[Span], index: int) -> str:
    start, end = spans[index].start, spans[index].end
    needled = text.endswith(tuple("灸针刺"), 0, start)
    described = re.match("[一二两]?穴|（[一二在]|.{1,3}壮", text[end : end + 5])
    if needled or described or ACUPOINT in _labels_beside(text, spans, index):
        return ACUPOINT
    around = spans[max(0, index - 2) : index + 3]
    near_acupoint = any(span.label == ACUPOINT and abs(span.start - start) < 15 for span in around)
    if near_acupoint and text[start:end] not in _MOSTLY_NOT_ACUPOINTS:
        return ACUPOINT
    return DOUBTFUL if _NEEDLING.search(text, max(0, start - 20), end + 20) else ORDINARY


def _settle_formula(text: str, spans: list[Span], index: int) -> str:
    prescribed = text.endswith(tuple("用服宜以与投进合如及或"), 0, spans[index].start)
    added_to = text.startswith("加", spans[index].end)
    beside_formula = _labels_beside(text, spans, index) & {FORMULA, MAYBE_FORMULA}
    return FORMULA if prescribed or added_to or beside_formula else DOUBTFUL


def _settle_drug(text: str, spans: list[Span], index: int) -> str:
    start, end = spans[index].start, spans[index].end
    word, before, after = text[start:end], text[max(0, start - 1) : start], text[end : end + 1]
    follows_term = index > 0 and spans[index - 1].end == start
    precedes_term = index + 1 < len(spans) and spans[index + 1].start == end
    starts_word = follows_term or not re.match(HAN, before) or before in "用加以去入与倍"
    ends_word = precedes_term or not re.match(HAN, after) or after in "之等各以为"
    beside_drug = _labels_beside(text, spans, index) & {DRUG, MAYBE_DRUG}
    in_list = beside_drug and starts_word and (ends_word or before == "、")

    if word in _MOSTLY_NOT_DRUGS:
        return DRUG if in_list and "、" in (before, after) else ORDINARY
    if in_list or (starts_word and re.match(f"（?{DOSE}", text[end : end + 6])):
        return DRUG
    return DOUBTFUL if beside_drug or word in _DOUBTFUL_WORDS else ORDINARY


def doubt_unlisted(text: str, spans: list[Span], lexicon: Lexicon) -> list[Span]:
    """Doubt what stands where a name would, or training would learn that it is none."""
    span_at = {at: span for span in spans for at in range(span.start, span.end)}
    for pattern in _PLACES_OF_NAMES:
        for match in pattern.finditer(text):
            start, end = match.span(1)
            is_ordinary = _NO_NAME.search(match[1]) or lexicon.get(match[1][-2:]) == ORDINARY
            if end - 1 in span_at or is_ordinary:
                continue
            if start in span_at:
                start = span_at[start].start
            span_at.update(dict.fromkeys(range(start, end), Span(start, end, DOUBTFUL)))
    return sorted(set(span_at.values()))


def outside_titles(text: str, spans: list[Span]) -> list[Span]:
    in_title = {at for match in _BOOK_TITLE.finditer(text) for at in range(*match.span())}
    return [span for span in spans if span.start not in in_title]
