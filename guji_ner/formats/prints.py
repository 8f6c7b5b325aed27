"""What Kanripo's and CBETA's text files share: both follow a print column by column."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ..documents.edition import GLYPH

GLYPH_SPELLING = r"""
    &\w+(?:-\w+)*;                                        # by its number: &KR0001;
  | \[ (?=[^\s\[\]]{1,80}?[-+*/@]) [^\s\[\]0-9¶]{3,80} \]  # by its parts: [卄/(阿-可+辛)/木]
"""
NUMERAL = "[一二三四五六七八九十廿卅百千〇上中下]"
# From a line such as `:zhu:` to `:END:`, a Kanripo file has a reader's own remarks.
DRAWER = r"[ ]*:\w+:[ ]*\n(?:(?![ ]*:\w+:[ ]*$).*\n)*+[ ]*:END:"

# Glyphs, translations, comments and drawers may have brackets that belong to no note.
_NOTE = re.compile(
    rf"""\(
    (?: {GLYPH_SPELLING} | \t.* | \n\#.* | \n{DRAWER}
      | \([^()\n]*\) | (?!\n\*+[ ])[^()]
    )*+\)""",
    re.VERBOSE | re.MULTILINE,
)
_GLYPH = re.compile(GLYPH_SPELLING, re.VERBOSE)
_NUMBERED_TITLE = re.compile(f"[第卷巻]{NUMERAL}|[傳序]$")
_BYLINE = re.compile("[撰注註疏編修著譯輯述校]$")


def end_of_note(text: str, start: int) -> int | None:
    """Where the note that opens at `start` ends, if it is closed before another or a heading."""
    note = _NOTE.match(text, start)
    return note.end() if note else None


class Column(NamedTuple):
    indent: int
    text: str  # without its notes
    length: float  # down the page, in characters

    @classmethod
    def of(cls, line: str) -> "Column":
        line = _GLYPH.sub(GLYPH, line).rstrip()
        main = re.sub(r"\([^()]*\)", "", line)
        in_notes = len(line) - len(main)  # these are set in two rows of half size
        text = main.lstrip("\u3000")
        return cls(
            len(main) - len(text), text, len(re.sub(r"[^\w\u3000〓]", "", main)) + in_notes / 2
        )


def usual_length(columns: Iterable[Column]) -> int:
    """That of a full column."""
    lengths = Counter(round(column.length) for column in columns)
    return max(lengths, key=lambda length: length * lengths[length], default=0)


def indented_headings(lines: Iterable[tuple[int, str]]) -> dict[int, int]:
    """Of columns with their numbers, those that a print sets as headings, and the indent of each.

    The files do not mark them. A heading is an indented column that ends early, and is neither a
    byline, the end of an indented paragraph nor part of a table of contents. Commentary is often
    indented by one, so at that depth only a numbered title counts.
    """
    columns = [(number, Column.of(line)) for number, line in lines if line.strip()]
    usual = usual_length(column for _, column in columns)
    headings = {}
    before = Column(0, "", 0)
    for number, column in columns:
        runs_on = before.length >= usual - 1 and column.indent - before.indent <= 2
        ends_a_list = "\u3000" in before.text and column.indent == before.indent
        is_short = column.length <= usual - 2 and column.text.replace(GLYPH, "字").isalpha()
        is_title = bool(_NUMBERED_TITLE.search(column.text))
        looks_like_one = is_title or (column.indent >= 2 and not runs_on and not ends_a_list)
        ends_a_paragraph = runs_on and column.indent == before.indent
        is_other = ends_a_paragraph or _BYLINE.search(column.text)
        if column.indent and is_short and looks_like_one and not is_other:
            headings[number] = column.indent
        before = column
    return headings
