"""Names that medical books give away by their place: in headings, before doses, in orders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from guji_ner import Document, GujiNerError

from .matching import DOUBTFUL, any_of
from .medical_terms import (
    DISEASE,
    DOSE,
    DRUG,
    FORMULA,
    FUNCTION_WORDS,
    HAN,
    MAYBE_ACUPOINT,
    NUMBER,
    PATTERNS,
    RECIPE_WORDS,
    Lexicon,
)

_MATERIA_MEDICA = "materia medica"
_ACUPUNCTURE = "acupuncture"
_KINDS = (_MATERIA_MEDICA, _ACUPUNCTURE, "other")

# Where names stand.
_FORM = "(?:[汤散丸丹膏饮煎]|饮子|锭子)"
_AFTER_NAME_IN_HEADING = re.compile("（.*|[：。]$|(?<=[汤散丸丹膏饮煎])方$")
_FORMULA_HEADING = re.compile(f"{HAN}{{2,9}}{_FORM}")
_FOOD_HEADING = re.compile(f"{HAN}{{2,6}}[酒锭饼粥]")  # a formula, but in materia medica a drug
_DISEASE_HEADING = re.compile(f"{HAN}{{1,3}}[痈疽疔疮癣瘤疳痔疝疟痢疸痫痹淋瘘疬]")
_DRUG_HEADING = re.compile(f"{HAN}{{2,5}}")
_TASTE_OR_TOXICITY = re.compile(
    "味[：】]?[甘苦辛酸咸淡微]|[有无]毒|[甘苦辛酸咸][，、。]?微?[寒温平凉]"
)
_BEFORE_DOSE = re.compile(f"(?<=[ ）\n])({HAN}{{2,5}}) ?（{DOSE}")
_LOCATED = re.compile(f"(?<!{HAN})({HAN}{{2,3}})[一二]穴[，。（]?在")
_ORDER = "[用服宜以与投名]"
_PRESCRIBED = re.compile(
    f"(?:(?<!{HAN})|(?<={_ORDER}))((?:(?!{_ORDER}){HAN}){{2,8}}?{_FORM})"
    r"(?=主之|[方加治，。、（）：\s])"
)

# What else stands there.
_RECIPE_WORD = re.compile(f"[{RECIPE_WORDS}]")
_PROSE = f"[{FUNCTION_WORDS}无不下上]"
_NOT_A_FORMULA_HEADING = re.compile("石膏$|米饮$|(?=.*丹$)(?:小儿|赤游|火丹)")  # 丹 is also a rash
_NOT_A_DOSED_DRUG = re.compile(
    f"[{RECIPE_WORDS}]|^{NUMBER}+[味两钱]|{DOSE}|[炙炒炮煨酒水]$|^[炙炒炮].$"
)
_NOT_A_DRUG_HEADING = re.compile(f"[{RECIPE_WORDS}经脏腑]|[部类品序例剂药病证症门]$")
_NOT_AN_ACUPOINT = re.compile(f"{_PROSE}|[左右凡共灸刺针]|阴阳|{NUMBER}$")
_NOT_A_DISEASE = re.compile(
    f"{_PROSE}|^(?:小儿|妇人|产后|妊娠|[诸辨疗灸附一洗贴敷截似类患发生病])|.[生痈]."
)
_NOT_A_PRESCRIBED_FORMULA = re.compile(
    f"{_PROSE}|{DOSE}|{NUMBER}丸|[水酒蜜糊同浓][煎丸]|煎汤|[加减合]|^[水酒]|米[饮汤]"
    "|[盐姜醋沸滚白温浓]汤|[成石]膏|和丸|(?:小儿|赤游)丹|[能发宣消]散"
)
_DRINKING = re.compile("[渴欲引喜空腹茶稍意]")


class Book(NamedTuple):
    kind: str
    sections: list[tuple[str, str]]  # heading and body


def books_of(sections: Iterable[Document]) -> list[Book]:
    """From records with "heading" and "text", and perhaps "book" and "kind"."""
    books: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for section in sections:
        heading, kind = section.extra.get("heading"), section.extra.get("kind", "other")
        if not isinstance(heading, str):
            raise GujiNerError(f'{section.where()}: expected a string under "heading"')
        if kind not in _KINDS:
            raise GujiNerError(f'{section.where()}: "kind" is {kind!r}; choose from {_KINDS}')
        books[str(section.extra.get("book")), kind].append((heading.strip(), section.text))
    return [Book(kind, parts) for (_, kind), parts in books.items()]


@dataclass
class _Evidence:
    """How often each word stands in each place. A heading counts once in a book."""

    formula_headings: Counter[str] = field(default_factory=Counter)
    disease_headings: Counter[str] = field(default_factory=Counter)
    drug_headings: Counter[str] = field(default_factory=Counter)
    dosed: Counter[str] = field(default_factory=Counter)
    located: Counter[str] = field(default_factory=Counter)
    prescribed: Counter[str] = field(default_factory=Counter)

    def count(self, book: Book) -> None:
        text = "\n".join(body for _, body in book.sections)
        self.dosed.update(_BEFORE_DOSE.findall(text))
        self.prescribed.update(_PRESCRIBED.findall(text))
        if book.kind == _ACUPUNCTURE:
            self.located.update(_LOCATED.findall(text))

        lists_drugs = book.kind == _MATERIA_MEDICA
        entries = {name for name, body in book.sections if _TASTE_OR_TOXICITY.search(body[:300])}
        for heading in sorted({heading for heading, _ in book.sections}):
            name = _AFTER_NAME_IN_HEADING.sub("", heading)
            is_dish = not lists_drugs and _FOOD_HEADING.fullmatch(name)
            if is_dish or _FORMULA_HEADING.fullmatch(name):
                self.formula_headings[name] += 1
            elif _DISEASE_HEADING.fullmatch(name):
                self.disease_headings[name] += 1
            elif lists_drugs and name in entries and _DRUG_HEADING.fullmatch(name):
                self.drug_headings[name] += 1


def with_mined_names(listed: Lexicon, books: Sequence[Book]) -> Lexicon:
    """The lexicon and the books' names. A word keeps the first label that it gets."""
    evidence = _Evidence()
    for book in books:
        evidence.count(book)
    too_common = _too_common_for_drugs(evidence, books)

    # The lexicon grows as the sources are read, so each sees the names that came before it.
    lexicon = dict(listed)
    for source in (
        _formulas_in_headings(evidence),
        _drugs(evidence, lexicon),
        _acupoints_and_diseases(evidence),
        _prescribed_formulas(evidence, lexicon),
    ):
        for word, label in source:
            if not any(pattern.fullmatch(word) for _, pattern in PATTERNS):
                lexicon.setdefault(
                    word, DOUBTFUL if label == DRUG and word in too_common else label
                )
    return lexicon


def _too_common_for_drugs(evidence: _Evidence, books: Sequence[Book]) -> set[str]:
    """Words of two characters that mostly stand where no drug would, by a sample of the books."""
    often_dosed = [word for word, count in evidence.dosed.items() if count >= 3]
    candidates = [word for word in (*evidence.drug_headings, *often_dosed) if len(word) == 2]
    if not candidates:
        return set()
    pattern = re.compile(any_of(candidates))
    anywhere: Counter[str] = Counter()
    for book in books[::5]:
        anywhere.update(pattern.findall("".join(body for _, body in book.sections)[:300_000]))
    return {
        word
        for word, count in anywhere.items()
        if count > 12 + 4 * evidence.dosed[word] + 3 * evidence.drug_headings[word]
    }


def _formulas_in_headings(evidence: _Evidence) -> Iterator[tuple[str, str]]:
    for word in evidence.formula_headings:
        core = re.sub("^(?:加味)?(?:加减)?|[如至]", "", word)  # as in 如圣散 and 至宝丹
        often_prescribed = evidence.prescribed[word] >= 5 and word[0] not in "治又用服"
        is_name = often_prescribed or not _RECIPE_WORD.search(core)
        if is_name and not _NOT_A_FORMULA_HEADING.search(word):
            yield word, FORMULA


def _drugs(evidence: _Evidence, lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    def is_two_drugs(word: str) -> bool:
        cuts = range(2, len(word) - 1)
        return any(lexicon.get(word[:cut]) == lexicon.get(word[cut:]) == DRUG for cut in cuts)

    for word, count in evidence.dosed.items():
        if count >= 3 and not _NOT_A_DOSED_DRUG.search(word) and not is_two_drugs(word):
            yield word, DRUG
    for word, books in evidence.drug_headings.items():
        if _NOT_A_DRUG_HEADING.search(word) or is_two_drugs(word):
            continue
        books_needed = 3 if len(word) == 2 else 2  # a short name is more easily an ordinary word
        if books >= books_needed or evidence.dosed[word]:
            yield word, DRUG
        elif books == books_needed - 1:
            yield word, DOUBTFUL


def _acupoints_and_diseases(evidence: _Evidence) -> Iterator[tuple[str, str]]:
    for word in evidence.located:
        if not _NOT_AN_ACUPOINT.search(word):
            yield word, MAYBE_ACUPOINT
    for word, books in evidence.disease_headings.items():
        if not _NOT_A_DISEASE.search(word):
            yield word, DISEASE if books > 1 else DOUBTFUL


def _prescribed_formulas(evidence: _Evidence, lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    # The shortest first, so that a formula with stray characters before it is known for one.
    for word in sorted(evidence.prescribed, key=len):
        count = evidence.prescribed[word]
        if count < 3 or _NOT_A_PRESCRIBED_FORMULA.search(word):
            continue
        if any(lexicon.get(word[cut:]) == FORMULA for cut in range(1, len(word) - 2)):
            continue
        if word[-1] not in "煎饮":  # which are more often the verbs, to boil and to drink
            yield word, FORMULA if count >= 5 else DOUBTFUL
        elif word[-1] == "饮" and not _DRINKING.search(word):
            yield word, DOUBTFUL
