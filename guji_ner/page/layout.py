"""The order in which a page shows the text, with notes where they stand, cut into blocks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..documents.edition import NOTE
from ..windows import CLOSING_MARKS, SENTENCE_ENDS
from .section import PlacedPassage, Section

_SENTENCE_END = re.compile(f"[{SENTENCE_ENDS}][{SENTENCE_ENDS}{CLOSING_MARKS}]*")
# From the character before a column's first: one that is indented and ends as a byline does.
_BYLINE = re.compile("\u3000.*[撰注註疏編修著譯輯述校]|.+撰", re.DOTALL)


class Piece(NamedTuple):
    """Characters of one passage that nothing interrupts."""

    start: int
    end: int
    is_note: bool


class Block(NamedTuple):
    """A paragraph, or part of a long one."""

    pieces: list[Piece]
    is_heading: bool
    continues: bool
    """It goes on from the block before, so a copy has no line break between them."""


def blocks(section: Section, size: int, inside_names: Container[int]) -> Iterator[Block]:
    """A paragraph of more than twice `size` is cut, but before none of `inside_names`."""
    follows_heading = True
    for first, *notes in _paragraphs(section):
        pieces = list(_in_reading_order(section, first, notes))
        if not pieces:
            continue
        is_heading = "heading_level" in first.plain.extra
        ends = (section.position(first, end) for end in _byline_ends(first) if follows_heading)
        for line in _divided(pieces, [end for end in ends if end not in inside_names]):
            row = _Row(line)
            cuts = _cuts(row, section, size, inside_names)
            for start, end in pairwise([0, *cuts, row.length]):
                yield Block(row.between(start, end), is_heading, continues=start > 0)
        follows_heading = is_heading


def _byline_ends(passage: PlacedPassage) -> Iterator[int]:
    """A print gives each author a column, which Kanripo's files do not set off from the text."""
    document, in_source = passage.document, passage.in_source
    if not (document.edition and document.edition.kind == "kanripo" and in_source):
        return
    start = 0
    for line in range(document.line_at(in_source.starts[0]), len(document.line_ends) + 1):
        end = bisect_left(in_source.starts, document.line_ends[line - document.line])
        if end > start:
            source = document.text[in_source.starts[start] - 1 : in_source.starts[end - 1] + 1]
            if not _BYLINE.fullmatch(source):
                return
            yield end
        start = end


def _divided(pieces: list[Piece], ends: Sequence[int]) -> Iterator[list[Piece]]:
    """Lines that stop at these positions of the main text, and then the rest."""
    for end in ends:
        goes_on = (n for n, piece in enumerate(pieces) if not piece.is_note and piece.end > end)
        number = next(goes_on, None)
        if number is None:
            break
        piece = pieces[number]
        first_part = [piece._replace(end=end)] if piece.start < end else []
        yield [*pieces[:number], *first_part]
        pieces = [piece._replace(start=end), *pieces[number + 1 :]]
    yield pieces


def _is_note(passage: PlacedPassage) -> bool:
    return passage.plain.extra.get("layer") == NOTE


def _paragraphs(section: Section) -> list[list[PlacedPassage]]:
    """Each passage of main text, and then its notes. A note that follows none stands by itself."""
    paragraphs: list[list[PlacedPassage]] = []
    for passage in section.passages():
        latest = paragraphs[-1][0] if paragraphs else None
        follows_main = latest and latest.document is passage.document and not _is_note(latest)
        if follows_main and passage.in_source and _is_note(passage):
            paragraphs[-1].append(passage)
        else:
            paragraphs.append([passage])
    return paragraphs


def _in_reading_order(
    section: Section, main: PlacedPassage, notes: Sequence[PlacedPassage]
) -> Iterator[Piece]:
    done = main.start
    for note in notes:
        assert main.in_source
        assert note.in_source
        anchor = section.position(
            main, bisect_right(main.in_source.starts, note.in_source.starts[0])
        )
        if done < anchor:
            yield Piece(done, anchor, is_note=False)
            done = anchor
        if note.start < note.end:
            yield Piece(note.start, note.end, is_note=True)
    if done < main.end:
        yield Piece(done, main.end, _is_note(main))


class _Row:
    """The pieces of a paragraph, with their characters counted in the order of reading."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        self.starts = [0, *accumulate(piece.end - piece.start for piece in pieces)]
        self.length = self.starts[-1]

    def position(self, count: int) -> int:
        number = bisect_right(self.starts, count) - 1
        return self.pieces[number].start + count - self.starts[number]

    def between(self, start: int, end: int) -> list[Piece]:
        parts = []
        for number in range(bisect_right(self.starts, start) - 1, bisect_left(self.starts, end)):
            piece = self.pieces[number]
            shift = piece.start - self.starts[number]
            first, last = max(piece.start, start + shift), min(piece.end, end + shift)
            parts.append(Piece(first, last, piece.is_note))
        return parts


def _cuts(row: _Row, section: Section, size: int, inside_names: Container[int]) -> Iterator[int]:
    if row.length <= 2 * size:
        return

    def is_allowed(count: int) -> bool:
        # The two differ where a note begins or ends, which may be in the middle of a name.
        neighbours = row.position(count - 1) + 1, row.position(count)
        return not any(position in inside_names for position in neighbours)

    pauses = [count for count in _pauses(row, section) if count < row.length and is_allowed(count)]
    cut = 0
    while row.length - cut > 2 * size:
        near = pauses[bisect_left(pauses, cut + size) : bisect_right(pauses, cut + 2 * size)]
        anywhere = filter(is_allowed, range(cut + size, row.length))
        cut = near[0] if near else next(anywhere, row.length)
        if cut < row.length:
            yield cut


def _pauses(row: _Row, section: Section) -> Iterator[int]:
    """Where a sentence or a note ends. In unpunctuated text, notes are the best sign of a pause."""
    for piece, begins, ends in zip(row.pieces, row.starts, row.starts[1:], strict=False):
        if piece.is_note:
            yield ends
            continue
        text = section.running.text[piece.start - section.start : piece.end - section.start]
        counts = (begins + match.end() for match in _SENTENCE_END.finditer(text))
        yield from (count for count in counts if count < ends)  # a note stays with its sentence
