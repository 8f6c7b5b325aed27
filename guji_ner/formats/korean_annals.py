"""The XML of the National Institute of Korean History: 朝鮮王朝實錄, 高麗史 and others."""

import re

from ..documents.document import Document
from ..documents.edition import Edition
from ..documents.source import Source
from .markup import Element, XmlReader, own_label, read_marked_up, root_of
from .tei.parser import Attributes

KIND = "korean-annals"
_TYPES = {
    "이름": "NR",
    "인명": "NR",
    "지명": "NS",
    "국명": "NG",
    "관직": "NO",
    "서명": "NB",
    "연호": "T",
}
_ORIGINAL_NOTES = ("원주", "소자쌍행")  # any other annotation is the modern editors'
_EDITORS_OWN = frozenset(("front", "reference", "link", "illustration", "noteTitle"))
_BLOCKS = frozenset(("paragraph", "br", "pTitle", "pDate", "li", "tr", "td", "th"))
_LEVEL = re.compile(r"level\d")
# The annals of Joseon emend thus: (wrong)〔right〕, as the title of a note in place of the word.
_EMENDATION = re.compile(r"<noteTitle>[^<〔]*〔([^<&〕]+)〕\s*</noteTitle>")


def recognise(source: Source) -> bool:
    """Levels hold one another, and an export may put some in an element of its own."""
    root, _ = root_of(source.text)
    opening = source.text[:20_000]
    has_levels = root and "<biblioData" in opening and re.search(r"<level\d\b", opening)
    return bool(_LEVEL.fullmatch(root) or has_levels)


def read(source: Source) -> list[Document]:
    return read_marked_up(source, parse)


def parse(text: str, name: str) -> Edition:
    return _Reader(text, name, KIND, _describe).read()


class _Reader(XmlReader):
    def start_element(self, name: str, attributes: Attributes, start: int) -> None:
        if name == "annotation" and attributes.get("type") not in _ORIGINAL_NOTES:
            title = self.text.find("<", start + 1)
            emendation = _EMENDATION.match(self.text, title)
            if emendation:
                self.builder.add(emendation[1], emendation.start(1))
        super().start_element(name, attributes, start)


def _describe(name: str, attributes: Attributes) -> Element:
    kind = attributes.get("type", "")
    if name == "index":
        keys = {"id": attributes["ref"]} if attributes.get("ref") else {}
        return Element(label=_TYPES.get(kind) or own_label(kind), keys=keys)
    if name == "annotation":
        return Element(is_note=True) if kind in _ORIGINAL_NOTES else Element(is_hidden=True)
    if _LEVEL.fullmatch(name):  # its id is how the database cites an article
        return Element(is_text=False, is_block=True, page=attributes.get("id"))
    if name == "newChar":
        return Element(is_glyph=True, is_hidden=True)
    return Element(
        is_text=True if name in ("content", "paragraph") else None,
        is_hidden=name in _EDITORS_OWN,
        is_block=name in _BLOCKS,
    )
