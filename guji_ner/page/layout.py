"""The order in which a page shows the text, with notes where they stand, cut into blocks."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Mapping, Sequence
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
    heading_level: int
    """0 if it is no heading."""
    continues: bool
    """It goes on from the block before, so a copy has no line break between them."""


class Guides(NamedTuple):
    """The positions by which paragraphs are divided."""

    inside_names: Container[int]
    """No block begins at these."""
    levels: Mapping[int, int]
    """Where a heading of this level begins, or for 0 a paragraph within a passage."""
    sentence_ends: Sequence[int]
    """Those that a model found, in order."""
    lives: Sequence[int]
    """Where a life begins, in order. One that follows the end of a sentence starts a block."""


def blocks(section: Section, size: int, guides: Guides) -> Iterator[Block]:
    """A paragraph of more than twice `size` is cut."""
    follows_heading = True
    for first, *notes in _paragraphs(section):
        pieces = list(_in_reading_order(section, first, notes))
        if not pieces:
            continue
        breaks = {section.position(first, each.offset) for each in first.plain.breaks}
        breaks.update(section.position(first, at) for at in _byline_ends(first) if follows_heading)
        follows_heading = bool(guides.levels.get(first.start))
        lives = _within(guides.lives, first.start, first.end)
        starts = breaks.union(at for at in lives if _follows_sentence(at, section, guides))
        inner = (at for at in sorted(starts) if first.start < at < first.end)
        ends = [at for at in inner if at not in guides.inside_names]
        for begins, line in zip([first.start, *ends], _divided(pieces, ends), strict=False):
            row, level = _Row(line), guides.levels.get(begins, 0)
            runs_on = begins > first.start and begins not in breaks
            for start, end in pairwise([0, *_cuts(row, section, size, guides), row.length]):
                yield Block(row.between(start, end), level, continues=runs_on or start > 0)


def _within(positions: Sequence[int], start: int, end: int) -> Sequence[int]:
    return positions[bisect_right(positions, start) : bisect_left(positions, end)]


def _follows_sentence(position: int, section: Section, guides: Guides) -> bool:
    is_marked = section.running.text[position - section.start - 1] in SENTENCE_ENDS + CLOSING_MARKS
    return is_marked or bool(_within(guides.sentence_ends, position - 1, position + 1))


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


def _cuts(row: _Row, section: Section, size: int, guides: Guides) -> Iterator[int]:
    if row.length <= 2 * size:
        return

    def is_allowed(count: int) -> bool:
        # The two differ where a note begins or ends, which may be in the middle of a name.
        neighbours = row.position(count - 1) + 1, row.position(count)
        return not any(position in guides.inside_names for position in neighbours)

    stops = (count for count in _stops(row, section, guides) if count < row.length)
    pauses = sorted(filter(is_allowed, stops))
    cut = 0
    while row.length - cut > 2 * size:
        near = pauses[bisect_left(pauses, cut + size) : bisect_right(pauses, cut + 2 * size)]
        anywhere = filter(is_allowed, range(cut + size, row.length))
        cut = near[0] if near else next(anywhere, row.length)
        if cut < row.length:
            yield cut


def _stops(row: _Row, section: Section, guides: Guides) -> Iterator[int]:
    """Where a sentence or a note ends."""
    for piece, begins, ends in zip(row.pieces, row.starts, row.starts[1:], strict=False):
        if piece.is_note:
            yield ends
            continue
        text = section.running.text[piece.start - section.start : piece.end - section.start]
        counts = (begins + match.end() for match in _SENTENCE_END.finditer(text))
        yield from (count for count in counts if count < ends)  # a note stays with its sentence
        found = _within(guides.sentence_ends, piece.start, piece.end)
        yield from (begins + position - piece.start for position in found)
