"""Reading TEI: the running text and its names, and its pages, lines, chapters and headings."""

import logging
import re
import sys
from dataclasses import dataclass

from ...characters import visible, wording
from ...documents.document import Document
from ...documents.edition import GLYPH, MAIN, NOTE, Division, Edition, Marked, Passage
from ...documents.passages import edition_document
from ...documents.source import Source
from .instruction import restore_breaks, with_instruction
from .names import NAMES, is_ours, keys_of, label_of
from .parser import CDATA, Attributes, OffsetParser
from .selection import Selection, Shown

logger = logging.getLogger(__name__)

MAX_BYTES = 32_000_000  # so that tagging fits in 2 GB; see benchmarks/tei_memory.py

_DIVISIONS = frozenset(("div", *(f"div{level}" for level in range(1, 8))))
_BLOCKS = _DIVISIONS.union(
    """TEI text front body back p ab head lg l list item label table row cell byline trailer opener
    closer dateline salute signed postscript argument epigraph titlePart docAuthor docDate sp
    speaker u figure entry def line juan jhead docNumber event""".split()
)
_UNTITLED = Division(0, None)
_HAS_A_HEADING = _DIVISIONS | {"lg", "front", "body", "back"}
_NOTES = ("note", "sg")  # CBETA's sg is a gloss on pronunciation, such as 二合
_HAS_A_CAPTION = ("figure", "table", "list")  # their head is no heading of the text
_CHAPTERS = ("juan", "卷", "巻", "chapter", "fascicle", "scroll")
_CHARACTER_MAPPINGS = ("unicode", "normal_unicode", "standard")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_DECLARED_ENCODING = re.compile(r"""\A(<\?xml[^>]*?encoding\s*=\s*["'])(?!utf-8)[^"']*""", re.I)
_CBETA_LINE = re.compile(r"([a-z\d]\d{3}[a-z])\d{2,3}")


def recognise(source: Source) -> bool:
    return bool(re.match(r"\s*<(\?xml|TEI|teiCorpus|[^<>]*www\.tei-c\.org/ns)", source.text))


def read(source: Source) -> list[Document]:
    # The line ends stay as they are, to be written back. The declaration must fit that output.
    text = _DECLARED_ENCODING.sub(r"\1UTF-8", source.raw.lstrip("\ufeff \t\r\n"))
    reader = _Reader(text, source.name)
    reader.parse()
    if reader.unread_names:
        logger.info(
            "%s: %d name elements, nested in another or of no known type, are not read as entities",
            source.name,
            reader.unread_names,
        )
    restore_breaks(reader.edition, text, source.name)
    return [with_instruction(edition_document(text, reader.edition, source.name))]


def parse(text: str, name: str) -> Edition:
    """The running text. `name` begins any message."""
    reader = _Reader(text, name)
    reader.parse()
    restore_breaks(reader.edition, text, name)
    return reader.edition


@dataclass(slots=True)
class _Open:
    """An element that is being read, and what holds inside it."""

    name: str
    attributes: Attributes
    start: int
    passage: Passage
    first: int  # the length of the passage when the element began
    shown: Shown = Shown.TEXT
    keeps_space: bool = False
    label: str | None = None
    in_entity: bool = False
    in_name: bool = False
    in_heading: bool = False
    content: str | None = None  # gathered where it is no running text, but is needed
    # These hold again when this element ends.
    outer_heading: Division | None = None
    outer_chapter: Division | None = None


class _Reader(OffsetParser):
    def __init__(self, text: str, name: str) -> None:
        super().__init__(text, name)
        self.edition = Edition("tei")
        self.unread_names = 0
        self._open = [_Open("", {}, 0, Passage(MAIN), 0)]
        self._selection = Selection(text)
        self._characters_of_glyphs: dict[str, str] = {}
        self._cited_editions: set[str] = set()
        self._marks_without_edition: set[str] = set()
        self._unfinished_name: Attributes = {}  # of the last name that was read
        self._name_goes_on = False

    def start_element(self, name: str, attributes: Attributes, start: int) -> None:
        outer = self._open[-1]
        shown = self._selection.enter(name, attributes, start)
        chapters = self.edition.chapters
        outer_chapter = chapters[-1] if chapters else _UNTITLED
        if shown is not Shown.NOTHING:
            self._read_milestone(name, attributes, start)
        is_text = shown is Shown.TEXT
        if is_text and name in _BLOCKS:
            self._new_passage()

        is_note = name in _NOTES
        passage = Passage(NOTE) if is_note else outer.passage
        inside = _Open(name, attributes, start, passage, len(passage.starts), shown)
        if name in _DIVISIONS and _is_chapter(attributes):
            inside.outer_chapter = outer_chapter
        space = attributes.get("xml:space")
        inside.keeps_space = space == "preserve" if space else outer.keeps_space
        if name in NAMES and not outer.in_entity:
            inside.label = label_of(name, attributes)
        if not is_note:
            inside.in_entity = outer.in_entity or bool(inside.label)
            inside.in_name = outer.in_name or name in NAMES
            inside.in_heading = outer.in_heading
        if name in ("g", "mulu", "mapping"):
            inside.content = ""
        is_heading = name == "head" and outer.name not in _HAS_A_CAPTION and passage.layer == MAIN
        if is_text and is_heading and not passage.starts:
            passage.heading_level = self._level()
            inside.in_heading = True
        self._open.append(inside)

    def end_element(self, name: str, end: int) -> None:
        inside = self._open.pop()
        self._selection.leave()
        passage = inside.passage
        if name == "mapping":
            self._read_mapping(inside)
        elif name == "g" and self._open[-1].content is not None:  # as in a mulu
            self._open[-1].content += self._glyph(inside)
        elif name == "mulu" and self._open[-1].shown is Shown.TEXT:
            self._read_table_of_contents(inside)
        if inside.shown is not Shown.TEXT:
            return
        is_empty = len(passage.starts) == inside.first
        if name in ("g", "gap") or (name == "unclear" and is_empty):
            self.edition.add_spelt(passage, self._glyph(inside), inside.start, end)
        elif name in NAMES and not is_empty:
            self._read_name(inside, end)
        elif name == "head" and passage.heading_level is not None and passage.starts:
            self._set_heading(visible(passage.text), inside.start)
        if name in _BLOCKS:
            self._new_passage()
        if inside.outer_heading:
            self.edition.headings.append(inside.outer_heading._replace(offset=end))
        if inside.outer_chapter:
            self.edition.chapters.append(inside.outer_chapter._replace(offset=end))

    def characters(self, text: str, start: int) -> None:
        inside = self._open[-1]
        if inside.content is not None:
            inside.content += text
            return
        kept = text if inside.keeps_space else text.strip(" \t\n")
        if inside.shown is not Shown.TEXT or inside.name == "gap" or not kept:
            return
        self._name_goes_on = False
        if self.text[start] == "&" and inside.name != CDATA:
            self.edition.add_spelt(inside.passage, kept, start, self.text.index(";", start) + 1)
        elif self.text.startswith("\r\n", start):
            self.edition.add_spelt(inside.passage, kept, start, start + 2)
        else:
            self.edition.add(inside.passage, kept, start + text.index(kept))

    def _new_passage(self) -> None:
        """For all the open elements that shared the current one, unless that would cut a name."""
        inside = self._open[-1]
        current = inside.passage
        if inside.in_name or inside.in_heading or self._name_goes_on:
            return
        if not current.starts:
            current.heading_level = None
            return
        fresh = Passage(current.layer)
        for each in self._open:
            if each.passage is current:
                each.passage = fresh
                each.first = -1  # it has had text

    # Glyphs

    def _glyph(self, inside: _Open) -> str:
        """The character that a `g` holds or that the header declares for it, or else a stand-in."""
        content = (inside.content or "").strip()
        is_one_character = len(visible(content)) == 1 and len(content) <= 2
        if is_one_character and not _PRIVATE_USE.match(content):
            return content
        declared = self._characters_of_glyphs.get(inside.attributes.get("ref", ""))
        return declared or (content if is_one_character else GLYPH)

    def _read_mapping(self, mapping: _Open) -> None:
        character = (mapping.content or "").strip()
        if re.fullmatch(r"U\+[1-3]?[0-9A-Fa-f]{4}", character):
            character = chr(int(character[2:], 16))
        kind = mapping.attributes.get("type", "").lower()
        if kind in _CHARACTER_MAPPINGS and len(character) == 1 and character.isprintable():
            pointer = "#" + self._open[-1].attributes.get("xml:id", "")
            self._characters_of_glyphs.setdefault(pointer, character)

    # Names

    def _read_name(self, inside: _Open, end: int) -> None:
        passage, attributes = inside.passage, inside.attributes
        marks = passage.marked
        self.unread_names += not inside.label
        holds_a_name = bool(marks) and marks[-1].element > inside.start
        is_our_mark = is_ours(attributes) and bool(inside.label) and not holds_a_name
        own_label = label_of(inside.name, attributes)
        mark = Marked(
            inside.first,
            len(passage.starts),
            inside.label,
            keys_of(attributes, own_label, self._length(inside)),
            is_our_mark,
            inside.start,
            None if inside.label else own_label,
        )
        if inside.label and _continues(self._unfinished_name, attributes):
            mark = _joined(marks, mark)
        marks.append(mark)
        if inside.label:
            self._unfinished_name = attributes
            self._name_goes_on = self._is_next(attributes.get("next"), end)

    def _length(self, name: _Open) -> int:
        """That of its wording, counted from the end, since a long passage is in many pieces."""
        remaining, length = len(name.passage.starts) - max(name.first, 0), 0
        for piece in reversed(name.passage.pieces):
            if remaining <= 0:
                break
            length += len(wording(piece[-remaining:]))
            remaining -= len(piece)
        return length

    def _is_next(self, pointer: str | None, offset: int) -> bool:
        """Whether the element that `pointer` names comes before any more text, as in a new line."""
        if not pointer:
            return False
        tags = re.compile(r"(?:\s*<[^>]*>){1,20}").match(self.text, offset)
        own_id = rf"""xml:id\s*=\s*["']{re.escape(pointer.removeprefix("#"))}["']"""
        return bool(tags and re.search(own_id, tags.group()))

    # References

    def _read_milestone(self, name: str, attributes: Attributes, start: int) -> None:
        number = attributes.get("n")
        if name == "pb" and self._is_cited(name, attributes):
            self.edition.page, self.edition.line = number, None
        elif name == "lb" and attributes.get("type") != "old" and self._is_cited(name, attributes):
            self.edition.line = number
            # A file of CBETA's may begin in the middle of a page, but its lines name their page.
            with_page = self._selection.is_cbeta and _CBETA_LINE.fullmatch(number or "")
            if with_page:
                self.edition.page = sys.intern(with_page[1])
        elif number and _starts_chapter(name, attributes):
            self.edition.chapters.append(Division(start, number.lstrip("0") or "0"))

    def _is_cited(self, name: str, attributes: Attributes) -> bool:
        """Whether a page or line is of the first edition that the file gives any of."""
        editions = set(attributes.get("ed", attributes.get("edRef", "")).replace("#", "").split())
        if not editions:
            self._marks_without_edition.add(name)
            return True
        if not self._cited_editions and name not in self._marks_without_edition:
            self._cited_editions = editions
        return not editions.isdisjoint(self._cited_editions)

    def _level(self) -> int:
        return max(sum(each.name in _DIVISIONS or each.name == "lg" for each in self._open), 1)

    def _read_table_of_contents(self, entry: _Open) -> None:
        """CBETA's mulu names a division, even one that has no heading in print."""
        title = entry.attributes.get("label") or entry.content or ""
        title = re.sub(r"^\d+ +", "", title.strip())
        if title and entry.attributes.get("type") != "卷":
            self._set_heading(title, entry.start)

    def _set_heading(self, title: str, offset: int) -> None:
        """It holds until the division around it ends."""
        headings = self.edition.headings
        around = (each for each in reversed(self._open) if each.name in _HAS_A_HEADING)
        division = next(around, self._open[0])
        if not division.outer_heading:
            division.outer_heading = headings[-1] if headings else _UNTITLED
        while headings and headings[-1].offset > offset:  # a mulu within the head
            headings.pop()
        headings.append(Division(offset, title, self._level()))
        if division.outer_chapter and "n" not in division.attributes:
            self.edition.chapters.append(Division(offset, title))


def _is_chapter(attributes: Attributes) -> bool:
    return attributes.get("type", attributes.get("unit", "")).lower() in _CHAPTERS


def _starts_chapter(name: str, attributes: Attributes) -> bool:
    if name == "juan":
        return attributes.get("fun") == "open"
    if name == "milestone":
        return attributes.get("unit", "").lower() in _CHAPTERS
    return name in _DIVISIONS and _is_chapter(attributes)


def _continues(earlier: Attributes, later: Attributes) -> bool:
    """Whether `next` or `prev` says that two elements are parts of one."""
    points_on = "xml:id" in later and earlier.get("next", "").lstrip("#") == later["xml:id"]
    points_back = "xml:id" in earlier and later.get("prev", "").lstrip("#") == earlier["xml:id"]
    return points_on or points_back


def _joined(marks: list[Marked], part: Marked) -> Marked:
    """`part` with the part before it, which is taken out of `marks`, if no text is between."""
    for index in reversed(range(len(marks))):
        before = marks[index]
        if before.label:
            if before.end != part.start:
                break
            del marks[index]
            return before._replace(end=part.end, keys={**part.keys, **before.keys})
    return part
