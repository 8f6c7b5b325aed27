"""Where a reader would look for each character, so that a page can cite whatever is selected."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from ..documents.edition import GLYPH, Edition
from ..documents.passages import changes_of_place, reference
from .layout import Block
from .section import PlacedPassage, Section

_PAGE = re.compile(r"page (.+?)(?:, line .+)?")


class PlaceFrom(NamedTuple):
    """It holds from `start` until the next one."""

    start: int
    reference: str | int
    """A number is a line of a column file, where each further character is on the next line."""
    titles: tuple[str, ...]
    """The chapter and the nearest heading, as far as there are any."""


def places(section: Section) -> Iterator[PlaceFrom]:
    latest = None
    changes: dict[int, Sequence[int]] = {}
    for passage in section.passages():
        document = passage.document
        if document.edition:
            if id(document) not in changes:
                changes = {id(document): changes_of_place(document)}
            found = _in_edition(section, passage, changes[id(document)])
        else:
            found = _in_plain_text(section, passage)
        for place in found:
            is_new = place[1:] != latest or isinstance(place.reference, int)
            if is_new and place.start < passage.end:
                latest = place[1:]
                yield place


def page_marks(blocks: Iterable[Block], places: Sequence[PlaceFrom]) -> list[tuple[int, str]]:
    """The position and name of each page, where the reader first meets it."""
    marks: list[tuple[int, str]] = []
    start_of = attrgetter("start")
    for piece in (piece for block in blocks for piece in block.pieces):
        first = bisect_right(places, piece.start, key=start_of) - 1
        for place in places[first : bisect_left(places, piece.end, key=start_of)]:
            page = _PAGE.fullmatch(str(place.reference))
            if page and (not marks or marks[-1][1] != page[1]):
                marks.append((max(place.start, piece.start), page[1]))
    return marks


def _in_edition(
    section: Section, passage: PlacedPassage, changes: Sequence[int]
) -> Iterator[PlaceFrom]:
    edition = passage.document.edition
    assert edition
    assert passage.in_source
    starts = passage.in_source.starts
    within = changes[bisect_right(changes, starts[0]) : bisect_right(changes, starts[-1])]
    for offset in sorted({0, *(bisect_left(starts, change) for change in within)}):
        at = starts[offset]
        titles = _titles(_chapter(edition, at), edition.heading(at))
        yield PlaceFrom(section.position(passage, offset), reference(passage.document, at), titles)


def _in_plain_text(section: Section, passage: PlacedPassage) -> Iterator[PlaceFrom]:
    plain = passage.plain
    titles = _titles(plain.extra.get("chapter"), plain.extra.get("heading"))
    is_a_column = len(plain.line_ends) == len(plain.text) == passage.end - passage.start
    if is_a_column and not plain.extra.get("ref"):
        yield PlaceFrom(passage.start, plain.line, titles)
        return
    for offset in (0, *plain.line_ends):
        yield PlaceFrom(section.position(passage, offset), reference(plain, offset), titles)


def _chapter(edition: Edition, offset: int) -> str | None:
    """Kanripo may give just a number, and 0 to the prefaces and the table of contents."""
    chapter = edition.chapter(offset)
    if edition.kind != "kanripo" or not (chapter and chapter.isdecimal()):
        return chapter
    return f"卷{int(chapter)}" if int(chapter) else "front matter"


def chapters(section: Section) -> Iterator[tuple[int, str]]:
    """The position and title of each, by the paragraph with which it begins."""
    latest = None
    for passage in section.passages():
        edition, title = passage.document.edition, passage.plain.extra.get("chapter")
        if edition and passage.in_source:
            title = _chapter(edition, passage.in_source.starts[0])
        if title and title != latest and passage.start < passage.end:
            latest = title
            yield passage.start, str(title)


def glyphs(section: Section) -> Iterator[tuple[int, str]]:
    """Where 〓 stands for a character that the source spells with a code, and that spelling."""
    for passage in section.passages():
        in_source, text = passage.in_source, passage.plain.text
        for offset in (in_source and in_source.spelt_ends) or ():
            if in_source and text[offset] == GLYPH:
                start, end = in_source.extent(offset, offset + 1)
                yield section.position(passage, offset), passage.document.text[start:end]


def _titles(chapter: object, heading: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(str(title) for title in (chapter, heading) if title))
