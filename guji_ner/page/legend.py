"""What each type is called, in English and in Chinese."""

from collections.abc import Iterable

from ..documents.kinds import kind_of
from .colours import PALETTE, colours

# The usual code comes first, and then those of other corpora.
_NAMES = {
    "NR PER PERSON": ("People", "人名"),
    "NS LOC GPE LOCATION PLACE": ("Places", "地名"),
    "T TIME DATE": ("Dates", "時間"),
    "NO OFI OFFICE": ("Offices", "官職"),
    "NB BOOK": ("Books", "書名"),
    "NG STATE": ("States", "國名"),
    "ZD": ("Diseases", "疾病"),
    "ZZ": ("Syndromes", "證候"),
    "ZS": ("Symptoms", "症狀"),
    "ZF": ("Formulas", "方劑"),
    "ZP": ("Drugs", "藥物"),
    "ZA": ("Acupoints", "穴位"),
}
_BY_CODE = {code: names for codes, names in _NAMES.items() for code in codes.split()}
_USUAL_CODES = [codes.split()[0] for codes in _NAMES]


def described_types(present: Iterable[str]) -> list[dict[str, object]]:
    """The types of a page, and the usual ones that it lacks, for a correction to bring in.

    The usual ones come first, in one order, so that a number key means the same on every page.
    """
    own = colours(present)
    meanings = set(map(_names, own))
    lacking = [code for code in _USUAL_CODES if _names(code) not in meanings]
    colour_of = colours([*own, *lacking]) | own

    labels = [*own, *lacking]
    usual = [next(each for each in labels if _names(each) == names) for names in _NAMES.values()]

    return [
        {
            "label": label,
            "english": _names(label)[0],
            "chinese": _names(label)[1],
            "kind": kind_of(label),
            "colour": PALETTE.index(colour_of[label]),
            "isPresent": label in own,
        }
        for label in dict.fromkeys([*usual, *own])
    ]


def _names(label: str) -> tuple[str, str]:
    return _BY_CODE.get(label.upper(), ("", ""))
