"""The text files of the Kanseki Repository: Mandoku's format, which builds on Emacs's org-mode."""

import logging
import re
from collections.abc import Iterator

from ..documents.document import Document
from ..documents.edition import GLYPH, Division, Edition
from ..documents.passages import edition_document
from ..documents.source import Source
from ..errors import GujiNerError
from .builder import EditionBuilder
from .print_layout import add_breaks
from .prints import DRAWER, GLYPH_SPELLING, end_of_note, indented_headings

logger = logging.getLogger(__name__)

_HEADER = re.compile(r"mode: mandoku|^#\+PROPERTY:", re.MULTILINE)
_MARKS = re.compile(r"<pb:[^<>\n]*>|¶[ \t]*$|¶\t", re.MULTILINE)
_LINE = re.compile(rf"(?P<drawer>{DRAWER}.*\n?)|(?P<text>[^\t\n]*).*\n?", re.MULTILINE)
_PROPERTY = re.compile(r"#\+PROPERTY:\s*(\w+)\s*(.*?)[\s¶]*$")
_HEADING = re.compile(r"(\*+)[ ](?:[\d.]+[ ])?")
_HEADING_TAGS = re.compile(r" :[\w:@]+: *$")
_LIST_ITEM = re.compile(r"[ ]+[*+-][ ]")
_TOKEN = re.compile(
    rf"""<(?P<mark>pb|md):(?P<page>[^<>\n]*)>¶?
      | (?P<glyph><img:>|{GLYPH_SPELLING})
      | <img:[^<>\n]*>¶?
      | (?P<sign>[¶()/])
      | (?P<text>[^\s¶()/<&\[]+|[<&\[])""",
    re.VERBOSE,
)
# A page is named TEXT_EDITION_PAGE. Some files also give the pages of the Siku quanshu's reprint.
_EDITION_OF_PAGE = re.compile(r"KR\w+?_([^_]+)_")
_PAGE_OF_REPRINT = re.compile(r"_WYG\d+-")


def recognise(source: Source) -> bool:
    return has_signs(source.text)


def has_signs(text: str) -> bool:
    opening = text[:5000]
    return bool(_HEADER.search(opening) or _MARKS.search(opening))


def read(source: Source) -> list[Document]:
    return [edition_document(source.text, parse(source.text, source.name), source.name)]


def parse(text: str, name: str) -> Edition:
    """The running text. `name` begins any message."""
    return _Reader(text, name).read()


class _Grid:
    """The page and line of one edition.

    `<pb:…>` gives the pages of the edition that the file follows, and ¶ ends its lines. But where
    `<md:…>` gives the pages of a base edition, ¶ ends the lines of that one, and the lines of a
    `<pb:…>` page are those of the file.
    """

    def __init__(self, text: str) -> None:
        self._mark = "pb" if "<pb:" in text else "md"
        self.counts_pilcrows = "¶" in text and not ("<pb:" in text and "<md:" in text)
        self.page: str | None = None
        self.line: int | None = None
        self.line_is_used = False
        self._edition: str | None = None

    def turn(self, mark: str, page: str) -> None:
        named = _EDITION_OF_PAGE.match(page)
        edition = named[1] if named else ""
        if mark != self._mark or page == self.page or _PAGE_OF_REPRINT.search(page):
            return
        if self._edition in (None, edition):
            self._edition = edition
            self.page, self.line, self.line_is_used = page, 1, False

    def new_file(self) -> None:
        """Files may have been joined, and be of different editions."""
        self.page = self.line = self._edition = None

    def pilcrow(self) -> None:
        if self.counts_pilcrows and self.line:
            self.line += 1

    def end_of_file_line(self) -> None:
        if not self.counts_pilcrows and self.line and self.line_is_used:
            self.line += 1
        self.line_is_used = False


class _Reader:
    def __init__(self, text: str, name: str) -> None:
        self._text = text
        self._name = name
        self._builder = EditionBuilder("kanripo")
        self._grid = _Grid(text)
        self._has_header = bool(_HEADER.search(text[:5000]))
        self._in_verse = False
        self._note_end = 0
        self._faults = 0

    def read(self) -> Edition:
        has_marked_headings = re.search(r"^\*+ ", self._text, re.MULTILINE)
        columns = [] if has_marked_headings else list(self._columns())
        headings = indented_headings(columns)
        for start, end in self._lines():
            self._builder.in_note = start < self._note_end
            if self._text.startswith("#", start):
                self._read_keyword(start, end)
            elif self._text.startswith("@fw", start):  # a running head, in the page's margin
                self._read_marks(start, end)
            else:
                self._read_line(start, end, headings.get(start))
        if self._faults > 1:
            logger.warning("%s: %d more brackets have no partner", self._name, self._faults - 1)
        edition = self._builder.finish()
        add_breaks(edition, columns, headings)
        return edition

    def _lines(self) -> Iterator[tuple[int, int]]:
        """Each line up to any tab, after which stands a translation."""
        for line in _LINE.finditer(self._text):
            is_only_translation = line["text"] == "" and line.group().strip()
            if line.group() and not line["drawer"] and not is_only_translation:
                yield line.span("text")

    def _columns(self) -> Iterator[tuple[int, str]]:
        for start, end in self._lines():
            if not self._text.startswith(("#", "@fw"), start):
                yield start, re.sub("<[^<>]*>|[¶ ]", "", self._text[start:end])

    def _read_keyword(self, start: int, end: int) -> None:
        line = self._text[start:end]
        if not line.startswith("#+"):  # a comment
            return
        self._builder.new_paragraph()
        if line.upper().startswith(("#+BEGIN_VERSE", "#+END_VERSE")):
            self._in_verse = line.upper().startswith("#+BEGIN")
        elif line.startswith("#+TITLE") and self._builder.edition.passages:
            self._grid.new_file()
            self._builder.edition.headings.append(Division(start, None))
        setting = _PROPERTY.match(line)
        if setting and setting[1] == "JUAN" and setting[2]:
            self._builder.new_chapter(setting[2], start)
        # LASTPB names the page on which the file begins, with a ¶ for each line above.
        self._read_marks(start, end)
        if setting and setting[1] == "LASTPB" and not self._grid.counts_pilcrows:
            self._grid.line = None

    def _read_marks(self, start: int, end: int) -> None:
        for token in _TOKEN.finditer(self._text, start, end):
            if token["mark"]:
                self._grid.turn(token["mark"], token["page"])
            elif token["sign"] == "¶":
                self._grid.pilcrow()

    def _read_line(self, start: int, end: int, heading_level: int | None) -> None:
        line = self._text[start:end]
        heading = _HEADING.match(line)
        item = _LIST_ITEM.match(line)
        if heading:
            heading_level = len(heading[1])
            end = start + len(_HEADING_TAGS.sub("", line))
            start += heading.end()
        elif item:
            start += item.end()
        is_a_column = self._grid.counts_pilcrows or line.startswith("\u3000")
        is_empty_column = is_a_column and line.strip() == "¶"  # and not a base edition's line end
        # A line of verse has no full stop to keep it from the next.
        stands_alone = (
            heading_level or item or self._in_verse or is_empty_column or not line.strip()
        )
        if stands_alone:
            self._builder.new_paragraph(heading_level)
        self._grid.line_is_used = line.startswith("\u3000")
        for token in _TOKEN.finditer(self._text, start, end):
            self._read_token(token, end)
        self._grid.end_of_file_line()
        if heading_level:
            self._builder.in_note = end < self._note_end
            self._builder.new_paragraph()

    def _read_token(self, token: re.Match[str], end_of_line: int) -> None:
        builder, grid = self._builder, self._grid
        builder.in_note = token.start() < self._note_end
        sign = token["sign"]
        if token["mark"]:
            grid.turn(token["mark"], token["page"])
        elif sign == "¶":
            grid.pilcrow()
        elif sign == "(" and not builder.in_note:
            end = end_of_note(self._text, token.start())
            if end is None:
                self._fault(token.start(), "a note's ( is never closed", "it ends with its line")
            self._note_end = end or end_of_line
        elif sign == ")" and not builder.in_note:
            self._fault(token.start(), "a ) closes no note", "it is passed over")
        # A note is (right column/left column), so only outside one is / part of the text.
        elif token["glyph"] or token["text"] or (sign == "/" and not builder.in_note):
            builder.edition.page = grid.page
            builder.edition.line = str(grid.line) if grid.line else None
            grid.line_is_used = True
            if token["glyph"]:
                builder.add_spelt(GLYPH, *token.span())
            else:
                builder.add(token.group(), token.start())

    def _fault(self, offset: int, problem: str, remedy: str) -> None:
        """A library's file is read past a slip. One with no header may not be Kanripo's at all."""
        self._faults += 1
        if self._faults > 1:
            return
        line = self._text.count("\n", 0, offset) + 1
        if not self._has_header:
            raise GujiNerError(f"{self._name}:{line}: {problem}")
        logger.warning("%s:%d: %s; %s", self._name, line, problem, remedy)
