"""From the scores of the optional second head to the pauses of a text that has no punctuation.

The head scores, for each character, the mark that would follow it. Its class 0 is no mark, and the
others are those of the config's `pause_marks`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from torch import Tensor

from .characters import visible

NO_PAUSE = " "
_WITHIN_A_SENTENCE = "，、；"

# A stop between digits or Latin letters belongs to a number or an address.
_OWN_MARKS = re.compile(
    r"[，。、：；？！．｡､﹐-﹗︐-︖;?!]|(?<![0-9A-Za-z])[,.:]|[,.:](?![0-9A-Za-z])"
)
_LONGEST_CLAUSE = 100  # no editor leaves this many characters without a mark


def likeliest_marks(logits: Tensor, marks: str) -> list[str]:
    """A string for each row of `logits` (B, T, classes): at each position a mark or `NO_PAUSE`.

    A pause is given where having none is less likely than not, even if no one mark is likelier.
    """
    is_pause = logits.float().softmax(2)[:, :, 0] < 0.5
    classes = (logits[:, :, 1:].argmax(2) + 1) * is_pause
    characters = np.array([NO_PAUSE, *marks])[classes.cpu().numpy()]  # (B, T)
    return characters.view(f"U{logits.size(1)}").ravel().tolist()


def unpunctuated_parts(text: str) -> Iterator[range]:
    """The offsets at which a model's pauses may stand.

    That is all of a text that has no marks. Otherwise it is each stretch between two marks that is
    too long to be a clause, so that one stray mark does not deprive a chapter of its pauses.
    """
    start = 0
    for own in _OWN_MARKS.finditer(text):
        if own.start() - start > _LONGEST_CLAUSE:
            yield range(start + 1, own.start())
        start = own.end()
    if start == 0 or len(text) - start > _LONGEST_CLAUSE:
        yield range(start + 1, len(text) + 1)


def placed_in(
    text: str, pauses: Sequence[tuple[int, str]], parts: Iterable[range]
) -> list[tuple[int, str]]:
    """Those of `pauses`, which are in order, whose offsets lie in one of `parts` of the text."""
    kept = [
        pause
        for part in parts
        for pause in pauses[bisect_left(pauses, (part.start,)) : bisect_left(pauses, (part.stop,))]
    ]
    # The head has learnt from windows, so it cannot know that nothing follows the last character.
    if kept and kept[-1][1] in _WITHIN_A_SENTENCE and not visible(text[kept[-1][0] :]):
        kept[-1] = kept[-1][0], "。"
    return kept
