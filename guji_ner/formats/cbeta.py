"""CBETA's plain text, with or without heads such as `T50n2059_p0322c05║` before its lines."""

import re

from ..documents.document import Document
from ..documents.edition import GLYPH, Edition
from ..documents.passages import edition_document
from ..documents.source import Source
from .builder import EditionBuilder
from .prints import GLYPH_SPELLING, NUMERAL, end_of_note, indented_headings

KIND = "cbeta-2"
FIRST_KIND = "cbeta"
"""That of release 0.1, which passed over the lines that had lost their heads. What it stored is
still read so, since the corrections of such a file count their offsets in that running text."""

# The "App" version moves a line's unfinished phrase to the next, and counts it there as (02).
_HEAD = r"""(?P<work>[A-Z]{1,2}\d{2,3}n[A-Za-z]?\d{3,4}[A-Za-z_]?p)
            (?P<page>[a-z\d]\d{3}[a-z])(?P<line>\d{2,3})(?:\((?P<moved>\d{1,3})\))?[ ]*[║‖]"""
_ANY_HEAD = re.compile(rf"^[ ]*{_HEAD}", re.MULTILINE | re.VERBOSE)
_BROKEN_HEAD = r"[!-~ ]{0,30}[║‖]"
_LINE = re.compile(rf"^(?:[ ]*{_HEAD}|{_BROKEN_HEAD})?(?P<text>.*)", re.MULTILINE | re.VERBOSE)
_CREDITS = re.compile(r"#|[=-]{5}|【(經文資訊|版本記錄|編輯說明|原始資料|其[它他]事項)】")
_COLLATION_MARK = r"\[(?:[A-Za-z]?\d+[A-Za-z]?|[＊*])\]"
_COLLATION_NOTE = re.compile(rf"[ \t]*{_COLLATION_MARK}[ \t]")
_CHAPTER = re.compile(rf"\s*\w{{1,30}}?(卷第?{NUMERAL}+(?:之{NUMERAL}+)?)(?:\(.*\))?\s*")
_TOKEN = re.compile(
    rf"""{_COLLATION_MARK}
      | (?P<correction>\[(?:[^\[\]>]|\[[^\[\]]*\]){{0,80}}>)  # [wrong>right]
      | (?P<glyph>{GLYPH_SPELLING})
      | (?P<sign>[()\]])
      | (?P<text>[^\s()\[\]&]+|[\[&])""",
    re.VERBOSE,
)


def recognise(source: Source) -> bool:
    return has_signs(source.text)


def has_signs(text: str) -> bool:
    opening = text[:5000]
    return bool(_ANY_HEAD.search(opening) or re.search("^#?【經文資訊】", opening, re.MULTILINE))


def read(source: Source) -> list[Document]:
    return [edition_document(source.text, parse(source.text, source.name), source.name)]


def parse(text: str, name: str, kind: str = KIND) -> Edition:
    """The running text. `name` begins any message."""
    return _Reader(text, name, kind).read()


class _Reader:
    def __init__(self, text: str, name: str, kind: str) -> None:
        self._text = text
        self._name = name
        self._builder = EditionBuilder(kind)
        self._has_heads = bool(_ANY_HEAD.search(text))
        self._note_end = 0
        self._in_correction = False

    def read(self) -> Edition:
        """Lines with heads are the columns of a print. Without heads, each is a paragraph."""
        headings = indented_headings(
            (line.start(), re.sub(_COLLATION_MARK, "", line["text"]))
            for line in _LINE.finditer(self._text)
            if line["work"]
        )
        needs_heads = self._has_heads and self._builder.edition.kind == FIRST_KIND
        for line in _LINE.finditer(self._text):
            content = line["text"]
            is_about_the_text = _CREDITS.match(content) or _COLLATION_NOTE.match(content)
            if line["work"]:
                self._read_line(line, headings.get(line.start()))
            elif content.strip() and not (is_about_the_text or needs_heads):
                self._builder.edition.line = None  # it has lost its head, if others have one
                self._read_line(line, None)
        return self._builder.finish()

    def _read_line(self, line: re.Match[str], heading_level: int | None) -> None:
        builder = self._builder
        start, end = line.span("text")
        content = re.sub(_COLLATION_MARK, "", line["text"])
        builder.in_note = start < self._note_end
        chapter = None if builder.in_note else _CHAPTER.fullmatch(content)
        # The column before may have run on into a citation such as 見高僧傳卷第三.
        if chapter and self._follows_a_break(line):
            builder.new_chapter(chapter[1], start)
        else:
            chapter = None
        is_indented = content.startswith("\u3000")
        if chapter or heading_level or is_indented or not content.strip() or not self._has_heads:
            builder.new_paragraph(heading_level)
        moved = min(start + int(line["moved"] or 0), end)
        # What was moved here keeps the reference of the line before.
        own_start = self._end_of_token_at(start, moved, end)
        self._read_tokens(start, own_start)
        if line["work"]:
            builder.edition.page = line["work"] + line["page"]
            builder.edition.line = line["page"] + line["line"]
        self._read_tokens(own_start, end)
        if chapter or heading_level:
            builder.in_note = end < self._note_end
            builder.new_paragraph()

    def _follows_a_break(self, line: re.Match[str]) -> bool:
        """Whether the line before is not a full column that ends in the middle of a sentence."""
        before = self._text[self._text.rfind("\n", 0, max(line.start() - 1, 0)) + 1 : line.start()]
        content = re.split("[║‖]", before)[-1].strip()
        return (
            not self._has_heads or len(content) < 14 or not re.match("[\u3400-\u9fff]", content[-1])
        )

    def _end_of_token_at(self, start: int, offset: int, end: int) -> int:
        """`offset`, or if that is within a glyph or a mark, the end of that."""
        for token in _TOKEN.finditer(self._text, start, end):
            if token.start() >= offset:
                break
            if token.end() > offset and not token["text"]:
                return token.end()
        return offset

    def _read_tokens(self, start: int, end: int) -> None:
        builder = self._builder
        for token in _TOKEN.finditer(self._text, start, end):
            builder.in_note = token.start() < self._note_end
            sign = token["sign"]
            if token["correction"]:
                self._in_correction = True
            elif token["glyph"]:
                builder.add_spelt(GLYPH, *token.span())
            elif sign == "]" and self._in_correction:
                self._in_correction = False
            elif sign in ("(", ")") and builder.in_note:
                continue
            elif sign == "(" and self._opens_a_note(token.start()):
                builder.new_note()
            elif sign or token["text"]:  # a bracket with no partner is text
                builder.add(token.group(), token.start())

    def _opens_a_note(self, offset: int) -> bool:
        self._note_end = end_of_note(self._text, offset) or 0
        return self._note_end > 0
