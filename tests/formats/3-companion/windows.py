"""How text is cut for the encoder: into sentences, and long sentences into overlapping windows."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

SENTENCE_ENDS = "。！？｡!?"
CLOSING_MARKS = "」』”’）》〕】)"
WINDOW = 128
OVERLAP = 1 / 8  # of a window


class Window(NamedTuple):
    """The encoder reads `start:end`; its scores are kept for `keep_start:keep_end`."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def sentences(characters: str, sentence_ends: str, closing_marks: str) -> Iterator[tuple[int, int]]:
    """Cut after each sentence end, together with the further ends and closing marks behind it."""
    start = 0
    if sentence_ends:
        ending = f"[{re.escape(sentence_ends)}][{re.escape(sentence_ends + closing_marks)}]*"
        for match in re.finditer(ending, characters):
            yield start, match.end()
            start = match.end()
    if start < len(characters):
        yield start, len(characters)


def joined(bounds: Iterable[tuple[int, int]], size: int) -> Iterator[tuple[int, int]]:
    """Neighbouring sentences together, as many as fit in `size`."""
    first = last = 0
    for start, end in bounds:
        if end - first > size and last > first:
            yield first, last
            first = start
        last = end
    if last > first:
        yield first, last


def windows(start: int, end: int, size: int, overlap: int) -> Iterator[Window]:
    """Cover `start:end`. The kept parts tile it, and meet in the middle of each overlap."""
    keep_start = start
    while start + size < end:
        # The last window is moved back to full size, so that its characters have context too.
        following = min(start + size - overlap, end - size)
        keep_end = (following + start + size) // 2
        yield Window(start, start + size, keep_start, keep_end)
        start, keep_start = following, keep_end
    yield Window(start, end, keep_start, end)
