"""Hard-wrapped plain text, whose lines run on.

A blank line, or one that is indented further than the last, starts a paragraph. If the lines have a
fixed width, one that stops short of it also ends a paragraph.
"""

import logging
import re
import unicodedata
from collections import Counter

from ..documents.document import Document
from ..documents.edition import MAIN, Edition, Passage
from ..documents.passages import edition_document
from ..documents.source import Source

logger = logging.getLogger(__name__)

FIXED_WIDTH = "fixed-width"

_SAMPLE = 2000  # lines
_NARROWEST, _WIDEST = 10, 200  # Chinese characters
_SLACK = 1.5  # characters by which a line may miss the width, since punctuation hangs
_MARKS = frozenset("，。、；：！？,.;:!?")
# Prose is never long without these. Verse and lists have few.
_PARTICLES = frozenset("之也者而其以於于曰為爲为則则乃所與与及等遂")
_PARTICLES_IN_PROSE = 0.025  # of its characters, at the least


def recognise(source: Source) -> bool:
    lines = _sample(source.text)
    width = _usual_width(lines)
    if not _NARROWEST <= width <= _WIDEST:
        return False
    full = [line.strip() for line in lines if abs(_width(line) - width) <= _SLACK]
    exact = sum(_width(line) == width for line in lines)
    longer = sum(_width(line) > width + _SLACK for line in lines)
    cut = sum(line[-1].isalpha() for line in full)
    if (
        exact < 3
        or 2 * exact < len(full)
        or 2 * len(full) <= len(lines)
        or 20 * longer > len(lines)
    ):
        return False
    return 4 * cut > len(full) and _is_prose(full, lines)


def read(source: Source) -> list[Document]:
    has_width = recognise(source)
    if has_width:
        logger.info(
            "%s: its lines have a fixed width, so they run on; --from text reads each alone",
            source.name,
        )
    edition = (parse_fixed_width if has_width else parse)(source.text, source.name)
    return [edition_document(source.text, edition, source.name)]


def parse(text: str, name: str) -> Edition:
    """The running text. Any text has one, so `name` is needed for no message."""
    return _paragraphs(text, Edition("wrapped"), 0)


def parse_fixed_width(text: str, name: str) -> Edition:
    return _paragraphs(text, Edition(FIXED_WIDTH), _usual_width(_sample(text)) - 2 * _SLACK)


def _paragraphs(text: str, edition: Edition, shortest_full_line: float) -> Edition:
    paragraph = Passage(MAIN)
    previous_indent = 0
    for line in re.finditer(".*\n?", text):
        content = line.group().strip()
        indent = len(line.group()) - len(line.group().lstrip())
        if not content or indent > previous_indent:
            paragraph = Passage(MAIN)
        if content:
            edition.add(paragraph, content, line.start() + indent)
        if _width(line.group()) < shortest_full_line:
            paragraph = Passage(MAIN)
        previous_indent = indent
    return edition


def _sample(text: str) -> list[str]:
    lines = text[: _SAMPLE * _WIDEST].split("\n", _SAMPLE)[:_SAMPLE]
    return [line.rstrip() for line in lines if line.strip()]


def _width(line: str) -> float:
    """In Chinese characters, of which a Latin letter is half."""
    line = line.rstrip()
    return len(line) - len(line.encode("ascii", "ignore")) / 2


def _usual_width(lines: list[str]) -> float:
    widths = Counter(map(_width, lines))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _is_prose(full: list[str], lines: list[str]) -> bool:
    """As opposed to verse, or a list whose entries are of one length."""
    text = "".join(full)
    if 2 * sum(unicodedata.name(each, "").startswith("CJK") for each in text[:1000]) < len(
        text[:1000]
    ):
        return False
    # Entries and punctuated verse have the same character or mark at the same place in each line.
    columns = Counter(
        (at, "，" if each in _MARKS else each) for line in set(full) for at, each in enumerate(line)
    )
    if max(columns.values()) > max(2, 0.8 * len(set(full))):
        return False
    if sum(each in _MARKS for each in text) > len(text) / 20:
        return True
    # In a hymn of four characters a line, particles are as common as in prose.
    lengths = [len(line.strip()) for line in lines]
    is_hymn = max(lengths) <= 16 and all(length % 4 == 0 for length in lengths)
    return not is_hymn and sum(map(_PARTICLES.__contains__, text)) > _PARTICLES_IN_PROSE * len(text)
