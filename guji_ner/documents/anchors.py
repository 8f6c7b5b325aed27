"""Finding a stretch again by its words and their surroundings, though the text has been emended."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from .marks import Extent, Stretch

CONTEXT = 12  # characters on either side
_SEED = 3  # characters that must stand unchanged for a place to be considered
_MOST_PLACES = 5
_SLACK = 6  # characters that an emendation may add or remove


class Anchor(NamedTuple):
    """A stretch of a running text, as that text read when the stretch was written down."""

    start: int
    before: str
    words: str
    after: str

    @property
    def wording(self) -> str:
        return self.before + self.words + self.after


def anchor_of(text: str, mark: Stretch) -> Anchor:
    start, end = mark.start, mark.end
    before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
    return Anchor(start, before, text[start:end], after)


def _occurrences(words: str, text: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Overlapping ones too."""
    at = text.find(words, max(start, 0), end)
    while at >= 0:
        yield at
        at = text.find(words, at + 1, end)


class Locator:
    """Give it anchors in the order of the text: each is first sought as far off as the last was."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._shift = 0

    def __call__(self, anchor: Anchor) -> Extent | None:
        found = self._find(anchor, anchor.start + self._shift - len(anchor.before))
        if found:
            self._shift = found[0] - anchor.start
        return found

    def _find(self, anchor: Anchor, expected: int) -> Extent | None:
        text, wording = self._text, anchor.wording

        def extent(at: int) -> Extent:
            return at + len(anchor.before), at + len(anchor.before) + len(anchor.words)

        if expected >= 0 and text.startswith(wording, expected):
            return extent(expected)
        # Books repeat themselves, so a slightly emended place beats an exact one far away.
        nearby = list(
            _occurrences(wording, text, expected - _SLACK, expected + len(wording) + _SLACK)
        )
        if not nearby:
            likeness, emended = self._aligned(anchor, expected)
            if emended and likeness >= len(wording) - 1:
                return emended
        exact = nearby or list(_occurrences(wording, text))
        if exact:
            return extent(min(exact, key=lambda at: abs(at - expected)))

        seeds = range(0, len(wording) - _SEED + 1, _SEED)
        votes = Counter(at - n for n in seeds for at in _occurrences(wording[n : n + _SEED], text))
        ranked = sorted(votes, key=lambda at: (-votes[at], abs(at - expected)))
        tried = (self._aligned(anchor, at) for at in (expected, *ranked[:_MOST_PLACES]))
        return max(tried, key=lambda each: each[0] if each[1] else 0)[1]

    def _aligned(self, anchor: Anchor, at: int) -> tuple[int, Extent | None]:
        """How many characters of the wording stand near `at`, and its words if that is enough."""
        wording, opening = anchor.wording, max(at - _SLACK, 0)
        region = self._text[opening : max(at + len(wording) + _SLACK, 0)]
        blocks = SequenceMatcher(None, wording, region, autojunk=False).get_matching_blocks()
        now = {old + n: opening + new + n for old, new, size in blocks for n in range(size)}

        first, last = len(anchor.before), len(anchor.before) + len(anchor.words) - 1
        # An edge whose own character was emended is told by the neighbour outside it.
        start = now.get(first, now[first - 1] + 1 if first - 1 in now else None)
        end = now[last] + 1 if last in now else now.get(last + 1)
        if start is None and end is not None and not anchor.before:
            start = max(end - len(anchor.words), 0)
        if end is None and start is not None and not anchor.after:
            end = min(start + len(anchor.words), len(self._text))
        if start is None or end is None or not start < end <= start + len(anchor.words) + _SLACK:
            return len(now), None
        # Of unchanged words, one side may be gone with the paragraph before or after them.
        is_unchanged = self._text[start:end] == anchor.words
        has_a_side = any(
            len(side) >= CONTEXT and self._text.startswith(side, place)
            for side, place in ((anchor.before, start - len(anchor.before)), (anchor.after, end))
        )
        is_sure = len(now) >= 0.75 * len(wording) or (is_unchanged and has_a_side)
        return len(now), (start, end) if is_sure else None
