"""What the labellers share: word lists, and the way from a pattern to spans."""

import re
from collections.abc import Iterable
from pathlib import Path

from guji_ner import Span
from guji_ner.documents.variants import folded

DOUBTFUL = "?"  # neither an entity nor O, so training learns nothing there

_MARKS = str.maketrans(",;:!?｡﹑“”‘’", "，；：！？。、「」『』")


def words(name: str) -> list[str]:
    """A list of words/, where spaces divide the words and # starts a line of comment."""
    lines = (Path(__file__).with_name("words") / f"{name}.txt").read_text("utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


def any_of(choices: Iterable[str]) -> str:
    """A pattern for the longest of the words that fits."""
    longest_first = sorted(set(choices), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, longest_first))})"


def find_spans(pattern: re.Pattern[str], label: str, text: str) -> list[Span]:
    """The pattern's group `sure` gets the label, and its group `doubtful` gets ?.

    It sees simplified characters and full-width marks, whatever the text has.
    """
    return [
        Span(*match.span("sure"), label) if match["sure"] else Span(*match.span(), DOUBTFUL)
        for match in pattern.finditer(folded(text).translate(_MARKS))
    ]
