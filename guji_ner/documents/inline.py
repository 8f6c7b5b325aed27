"""Putting markup into a text without changing the text."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple


class Wrap(NamedTuple):
    """Markup to stand before and after `start:end`. An empty one is a mark at one place."""

    start: int
    end: int
    before: str
    after: str = ""


def marked_up(text: str, wraps: Iterable[Wrap], escape: Callable[[str], str] = str) -> str:
    """Wraps may nest but not cross. Of two with one extent, the earlier is the outer."""
    parts, done = [], 0
    for offset, markup in _insertions(wraps):
        parts += [escape(text[done:offset]), markup]
        done = offset
    return "".join([*parts, escape(text[done:])])


def _insertions(wraps: Iterable[Wrap]) -> Iterator[tuple[int, str]]:
    """Each piece of markup and its offset, in order. At one place, marks precede what opens."""
    unclosed: list[Wrap] = []
    for wrap in sorted(wraps, key=lambda w: (w.start, w.end > w.start, -w.end)):
        while unclosed and unclosed[-1].end <= wrap.start:
            yield unclosed[-1].end, unclosed.pop().after
        yield wrap.start, wrap.before
        unclosed.append(wrap)
    for wrap in reversed(unclosed):
        yield wrap.end, wrap.after
