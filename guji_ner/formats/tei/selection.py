"""Which elements of a TEI file hold its text, and which hold apparatus or other readings."""

import re
from dataclasses import dataclass
from enum import IntEnum

from .names import NAMES
from .parser import Attributes


class Shown(IntEnum):
    """How much counts of an element. No more can count of those within it."""

    NOTHING = 0
    MILESTONES = 1  # it is not read, but stands on the page, so its page and line breaks are real
    TEXT = 2


OURS = "guji-ner"  # the `n` of the element that holds our list of people

_NOT_ON_THE_PAGE = frozenset(
    """teiHeader facsimile standOff charDecl mulu index desc figDesc wit witDetail listWit listApp
    interp interpGrp span spanGrp certainty precision respons fs binaryObject""".split()
)
_BESIDE_THE_TEXT = frozenset(("fw", "metamark", "del", "rt"))
_REPLACED = ("sic", "orig", "abbr")  # within a choice, by corr, reg and expan
_CBETA_APPARATUS_NOTE = re.compile(r"orig.*|mod|add|cf.*|rest|star|equivalent|foot")
_ANY_TAG = re.compile(
    r"""<!--.*?-->|<(/?)(?:[\w.-]+:)?([\w.-]+)(?:[^>"']|"[^"]*"|'[^']*')*+>""", re.S
)


@dataclass(slots=True)
class _Open:
    name: str
    shown: Shown
    start: int
    has_reading: bool = False  # of an app or a choice: one of its readings has been taken


class Selection:
    """Told of each element as it opens and closes, this says how much of it counts."""

    def __init__(self, text: str) -> None:
        self.is_cbeta = False
        self._text = text
        self._open = [_Open("", Shown.TEXT, 0)]

    def enter(self, name: str, attributes: Attributes, start: int) -> Shown:
        if len(self._open) == 1:
            self.is_cbeta = any("www.cbeta.org/ns" in value for value in attributes.values())
        shown = self._open[-1].shown
        if shown is not Shown.NOTHING:
            shown = min(shown, self._own(name, attributes))
        self._open.append(_Open(name, shown, start))
        return shown

    def leave(self) -> None:
        self._open.pop()

    def _own(self, name: str, attributes: Attributes) -> Shown:
        parent = self._open[-1]
        if name in _NOT_ON_THE_PAGE or parent.name in ("g", "gap"):
            return Shown.NOTHING
        if name in _BESIDE_THE_TEXT:
            return Shown.MILESTONES
        if name in ("lem", "rdg"):
            return Shown.TEXT if self._is_first_reading(name) else Shown.NOTHING
        if parent.name == "choice" and name not in NAMES:
            return Shown.TEXT if self._is_chosen(name, parent) else Shown.MILESTONES
        if self._is_apparatus(name, attributes):
            return Shown.NOTHING
        # CBETA's t gives one language of several side by side, such as Siddham beside Chinese.
        if name == "t" and not attributes.get("xml:lang", "zh").startswith(("zh", "lzh")):
            return Shown.MILESTONES
        return Shown.TEXT

    def _is_apparatus(self, name: str, attributes: Attributes) -> bool:
        kind = attributes.get("type", "")
        if name == "div":
            is_cbetas = self.is_cbeta and (kind == "tt" or kind.endswith("-notes"))
            return is_cbetas or kind == "apparatus" or attributes.get("n") == OURS
        if name == "app":  # one that points to its place repeats text that stands there
            return "from" in attributes
        at_foot = "foot" in attributes.get("place", attributes.get("cb:place", ""))
        if name == "note":
            collates = at_foot or bool(_CBETA_APPARATUS_NOTE.fullmatch(kind))
            return (self.is_cbeta and collates) or self._open[-1].name in ("app", "rdgGrp")
        return at_foot and name in ("t", "foreign")

    def _is_first_reading(self, name: str) -> bool:
        """An app is read by its lem, or with none by its first rdg."""
        app = next((each for each in reversed(self._open) if each.name != "rdgGrp"), self._open[0])
        if app.name != "app":
            return name == "lem"
        if app.has_reading or (name == "rdg" and "lem" in self._readings(app)):
            return False
        app.has_reading = True
        return True

    def _is_chosen(self, name: str, choice: _Open) -> bool:
        """A choice is read by its first corrected form, or with none by its first."""
        if choice.has_reading:
            return False
        if name in _REPLACED and not self._readings(choice).issubset(_REPLACED):
            return False
        choice.has_reading = True
        return True

    def _readings(self, element: _Open) -> set[str]:
        """The names of its children, and of those within a rdgGrp. The parser cannot look ahead."""
        names = set()
        depth = 0
        for tag in _ANY_TAG.finditer(self._text, element.start):
            if tag[2] in (None, "rdgGrp"):
                continue
            if tag[1]:
                depth -= 1
            else:
                if depth == 1:
                    names.add(tag[2])
                depth += not tag.group().endswith("/>")
            if depth == 0:
                break
        return names
