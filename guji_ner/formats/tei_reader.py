"""Reading TEI: the running text, its names, and where each element stands in the source."""

import logging
import re
from dataclasses import dataclass
from xml.parsers import expat

from ..documents.document import Document
from ..documents.edition import GLYPH, MAIN, NOTE, Edition, Marked, Passage
from ..documents.passages import edition_document
from ..documents.source import Source
from ..errors import GujiNerError

logger = logging.getLogger(__name__)

MAX_DEPTH = 200
ELEMENTS = {
    "persName": ("NR", "PER"),
    "placeName": ("NS", "LOC", "NG"),
    "roleName": ("NO", "OFI"),
    "date": ("T", "TIME"),
    "title": ("NB", "BOOK"),
}
"""The types of each element. The first is what it means with no `type` attribute."""
CDATA = "#cdata"

_OTHER_NAMES = frozenset(
    "name rs orgName geogName surname forename addName settlement region country time".split()
)
_NOT_TEXT = frozenset(
    "teiHeader facsimile standOff charDecl fw metamark del rdg figDesc mulu".split()
)
_REPLACED = frozenset(("sic", "orig", "abbr"))  # within <choice>
_BLOCKS = re.compile(
    r"TEI|text|front|body|back|div\d?|p|ab|head|lg|l|list|item|label|table|row|cell|byline|trailer"
    r"|opener|closer|dateline|sp|speaker|figure|juan|jhead|docNumber"
)
_TAG = re.compile(r"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_DECLARED_ENCODING = re.compile(r"""\A(<\?xml[^>]*?encoding\s*=\s*["'])(?!utf-8)[^"']*""", re.I)


@dataclass
class Element:
    name: str  # with its prefix
    start: int
    parent: "Element | None"
    end: int = 0


@dataclass
class _Open:
    """An element that is being read, and what holds inside it."""

    element: Element
    attributes: dict[str, str]
    passage: Passage
    first: int  # the length of the passage when the element began
    hidden: bool = False
    keeps_space: bool = False
    in_entity: bool = False
    in_name: bool = False
    label: str | None = None
    glyph: str | None = None
    readings: int = 0  # the children that a <choice> has offered so far


class Reader:
    """Entities are never declared or fetched: a declaration is refused."""

    def __init__(self, text: str, name: str) -> None:
        self.text, self.name, self.data = text, name, text.encode()
        self.edition = Edition("tei")
        self.elements: list[Element] = []
        self.unread_names = 0
        self._open = [_Open(Element("", 0, None, len(text)), {}, Passage(MAIN), 0)]
        self._bytes = self._characters = 0
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.StartCdataSectionHandler = lambda: self._start(CDATA, {})
        parser.EndCdataSectionHandler = lambda: self._end(CDATA)
        parser.SkippedEntityHandler = lambda name, is_parameter: (
            None if is_parameter else self._text(GLYPH)
        )
        parser.EntityDeclHandler = lambda name, *_: self._refuse(
            f"declares the entity {name}, and entities are never expanded; replace it by its text"
        )
        try:
            parser.Parse(self.data, True)
        except expat.ExpatError as error:
            self._refuse(f"not well-formed XML: {expat.ErrorString(error.code)}")

    def _refuse(self, problem: str) -> None:
        raise GujiNerError(f"{self.name}:{self._parser.CurrentLineNumber}: {problem}")

    def _offset(self) -> int:
        reached = self._parser.CurrentByteIndex
        self._characters += len(self.data[self._bytes : reached].decode())
        self._bytes = reached
        return self._characters

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_DEPTH:
            self._refuse(f"elements are nested more than {MAX_DEPTH} deep")
        outer, local = self._open[-1], name.rpartition(":")[2]
        self.elements.append(element := Element(name, self._offset(), outer.element))
        hidden = outer.hidden or local in _NOT_TEXT or outer.glyph is not None
        if outer.element.name.rpartition(":")[2] == "choice" and not _is_name(local):
            outer.readings += local not in _REPLACED
            hidden = hidden or local in _REPLACED or outer.readings > 1
        if not hidden and local == "pb":
            self.edition.page, self.edition.line = attributes.get("n"), None
        elif not hidden and local == "lb":
            self.edition.line = attributes.get("n")
        elif not hidden and _BLOCKS.fullmatch(local):
            self._new_passage()

        is_note = local == "note"
        passage = Passage(NOTE) if is_note else outer.passage
        inside = _Open(element, attributes, passage, len(passage.starts), hidden)
        space = attributes.get("xml:space")
        inside.keeps_space = space == "preserve" if space else outer.keeps_space
        inside.label = None if outer.in_entity else _label(local, attributes.get("type"))
        inside.in_entity = not is_note and (outer.in_entity or bool(inside.label))
        inside.in_name = not is_note and (outer.in_name or _is_name(local))
        inside.glyph = "" if local in ("g", "gap") else None
        self._open.append(inside)

    def _end(self, name: str) -> None:
        inside, local = self._open.pop(), name.rpartition(":")[2]
        element, passage, at = inside.element, inside.passage, self._offset()
        opening = None if name == CDATA else _TAG.match(self.text, element.start)
        empty = opening and opening.group().endswith("/>")
        element.end = opening.end() if opening and empty else self.text.index(">", at) + 1
        if inside.hidden:
            return
        if inside.glyph is not None:
            character = inside.glyph if len(inside.glyph) == 1 else GLYPH
            self.edition.add_spelt(passage, character, element.start, element.end)
        elif _is_name(local) and len(passage.starts) > inside.first:
            self.unread_names += not inside.label
            score = _probability(inside.attributes.get("cert", ""))
            keys = {} if score is None else {"score": score}
            mark = Marked(
                inside.first, len(passage.starts), inside.label, keys, False, element.start
            )
            passage.marked.append(mark)
        elif _BLOCKS.fullmatch(local):
            self._new_passage()

    def _new_passage(self) -> None:
        """For all the open elements that shared the current one, unless that would cut a name."""
        current = self._open[-1].passage
        if current.starts and not self._open[-1].in_name:
            fresh = Passage(current.layer)
            for each in self._open:
                if each.passage is current:
                    each.passage = fresh

    def _text(self, text: str) -> None:
        inside, start = self._open[-1], self._offset()
        if inside.hidden:
            return
        kept = text if inside.keeps_space else text.strip(" \t\n")
        if inside.glyph is not None:
            inside.glyph += text.strip()
        elif not kept:
            return
        elif self.text[start] == "&" and inside.element.name != CDATA:
            self.edition.add_spelt(inside.passage, kept, start, self.text.index(";", start) + 1)
        elif self.text.startswith("\r\n", start):
            self.edition.add_spelt(inside.passage, kept, start, start + 2)
        else:
            self.edition.add(inside.passage, kept, start + text.index(kept))


def _is_name(local: str) -> bool:
    return local in ELEMENTS or local in _OTHER_NAMES


def _label(local: str, kind: str | None) -> str | None:
    if local in ELEMENTS:
        return kind if kind in ELEMENTS[local] else ELEMENTS[local][0]
    return kind if local in ("name", "rs") and kind and kind.split() == [kind] != ["O"] else None


def _probability(cert: str) -> float | None:
    return float(cert) if re.fullmatch(r"0(\.[0-9]+)?|1(\.0+)?", cert) else None


def recognise(source: Source) -> bool:
    return bool(re.match(r"\s*<(\?xml|TEI)", source.text))


def parse(text: str, name: str) -> Edition:
    return Reader(text, name).edition


def read(source: Source) -> list[Document]:
    # The line ends stay as they are, to be written back. The declaration must fit that output.
    text = _DECLARED_ENCODING.sub(r"\1UTF-8", source.raw.lstrip("\ufeff \t\r\n"))
    reader = Reader(text, source.name)
    if reader.unread_names:
        logger.info(
            "%s: %d name elements, nested in another or of no known type, are not read as entities",
            source.name,
            reader.unread_names,
        )
    return [edition_document(text, reader.edition, source.name)]
