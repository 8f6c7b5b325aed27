"""The text files of the Kanseki Repository, which follow a woodblock print line by line."""

import re

from ..documents.document import Document
from ..documents.edition import GLYPH, MAIN, NOTE, Edition, Passage
from ..documents.passages import edition_document
from ..documents.source import Source
from ..errors import GujiNerError

_SIGNS = re.compile(r"<pb:[^<>\n]*>|¶[ \t]*$|mode: mandoku|^#\+PROPERTY:", re.MULTILINE)
_TOKEN = re.compile(
    r"""(?P<header>^\#.*)
      | (?P<empty_column>^\u3000+¶)
      | (?P<heading>^\*+[ ](?:[\d.]+[ ])?)
      | <pb:(?P<page>[^<>\n]*)>¶?
      | <(?:md|img):[^<>\n]*>¶?
      | (?P<glyph>&\w+(?:-\w+)*;)
      | (?P<sign>[¶()/\n])
      | (?P<text>[^\s¶()/<&]+|[<&])""",
    re.MULTILINE | re.VERBOSE,
)


def recognise(source: Source) -> bool:
    return has_signs(source.text)


def has_signs(text: str) -> bool:
    return bool(_SIGNS.search(text[:5000]))


def read(source: Source) -> list[Document]:
    return [edition_document(source.text, parse(source.text, source.name), source.name)]


def parse(text: str, name: str) -> Edition:
    """A note is `(right column/left column)`. Notes with no text between them are one."""
    edition, main, note = Edition("kanripo"), Passage(MAIN), Passage(NOTE)
    opened: int | None = None  # where the note that is being read began
    column, in_heading = 1, False

    def refuse(offset: int, problem: str) -> GujiNerError:
        return GujiNerError(f"{name}:{text.count(chr(10), 0, offset) + 1}: {problem}")

    for token in _TOKEN.finditer(text):
        kind, sign = token.lastgroup, token["sign"]
        if kind in ("header", "empty_column", "heading") or (sign == "\n" and in_heading):
            if opened is not None:
                raise refuse(opened, "a note's ( is never closed")
            main, note, in_heading = Passage(MAIN), Passage(NOTE), kind == "heading"
            column += kind == "empty_column"
        elif kind == "page":
            edition.page, column = token["page"], 1
        elif sign == "¶":
            column += 1
        elif sign == "(":
            if opened is not None:
                raise refuse(opened, "a note's ( is not closed before the next (")
            opened = token.start()
        elif sign == ")":
            if opened is None:
                raise refuse(token.start(), "a ) closes no note")
            opened = None
        elif kind in ("glyph", "text") or (sign == "/" and opened is None):
            edition.line = str(column) if edition.page else None
            passage = main if opened is None else note
            if kind == "glyph":
                edition.add_spelt(passage, GLYPH, *token.span())
            else:
                edition.add(passage, token.group(), token.start())
            if passage is main and note.starts:
                note = Passage(NOTE)
    if opened is not None:
        raise refuse(opened, "a note's ( is never closed")
    return edition
