"""What the library's editors did around each phrase of the table, as eight more numbers for it.

A small encoder on a CPU has time to read only part of the library, but counting reads it all.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from guji_ner.lexicon import PHRASE_LENGTHS, Lexicon, find_phrases, phrase_keys, stored
from guji_ner.tags import IGNORED

from .corpora import FOLDS, NO_PAUSE, Corpus
from .vocabulary import PARAGRAPH_END, PAUSE_MARKS, Vocabulary

# How often each is true of a phrase taken at random. A rare phrase is drawn towards these shares.
_USUAL_SHARES = {
    "a pause before it": 0.2,
    "a pause after it": 0.2,
    "a full stop after it": 0.06,
    "within a title": 0.01,
    **{f"a pause after its character {n}": 0.05 for n in range(1, max(PHRASE_LENGTHS))},
}
_USUAL_WEIGHT = 2  # in occurrences
COUNTED = 1 + len(_USUAL_SHARES)  # the first number is of the occurrences themselves
_LARGEST_LOG_ODDS, _LARGEST_LOG_COUNT = 5, 8  # which are stored as 1
_LONGEST_TITLE = 20
_AT_ONCE = 200_000  # characters
_FULL_STOP = 1 + PAUSE_MARKS.index("。")


class PhraseTable(NamedTuple):
    """A table for each fold, counted on the other folds, and last the one counted on them all.

    A passage is trained with the table that has not counted it. Otherwise a rare phrase would
    give the passage's own pauses away, and the network would learn to trust it too far.
    """

    keys: Tensor
    letters: Tensor
    vectors: Tensor  # (FOLDS + 1, phrases, width), as `Lexicon` stores them

    def look_up(self, rows: Tensor, folds: Tensor, known: Tensor | bool = True) -> Tensor:
        """The vectors (B, T, lengths, width) of the phrases that start at `rows` (B, T)."""
        entries, found = find_phrases(self.keys, phrase_keys(self.letters[rows]))
        vectors = self.vectors[folds[:, None, None], entries] * (found & known)[..., None]
        return vectors / stored(torch.ones(()))


def counted_table(start: Lexicon, library: Corpus, vocabulary: Vocabulary) -> PhraseTable:
    """The vectors of `start`, each followed by its phrase's COUNTED numbers."""
    counts = torch.zeros(FOLDS, len(start.keys), COUNTED)
    for folds, entries, facts in _occurrences(start, library, vocabulary):
        counts.view(-1, COUNTED).index_add_(0, folds * len(start.keys) + entries, facts)
    total = counts.sum(0)
    tables = [stored(_as_numbers(own)) for own in (*(total - counts), total)]
    vectors = torch.stack([torch.cat([start.vectors, table], dim=1) for table in tables])
    return PhraseTable(start.keys, start.letters, vectors)


def _occurrences(
    lexicon: Lexicon, library: Corpus, vocabulary: Vocabulary
) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """The fold, the entry and the facts of each phrase in the library, read without its marks."""
    for first in range(0, len(library.rows), _AT_ONCE):
        part = slice(first, first + _AT_ONCE)
        marked = library.rows[part]
        printed = ~vocabulary.is_silent[marked]
        rows = torch.from_numpy(marked[printed]).long()
        pauses = torch.from_numpy(library.pauses[part][printed])
        folds = torch.from_numpy(library.folds[part][printed]).long()
        in_title = torch.from_numpy(_in_title(marked, vocabulary)[printed])
        entries, found = find_phrases(lexicon.keys, phrase_keys(lexicon.letters[rows][None]))
        is_pause = pauses > NO_PAUSE
        for column, length in enumerate(PHRASE_LENGTHS):
            starts = (found[0, :, column] & (pauses != IGNORED)).nonzero()[:, 0]
            lasts = starts + length - 1
            facts = torch.zeros(len(starts), COUNTED)
            facts[:, 0] = 1  # and then the facts of _USUAL_SHARES, in their order
            facts[:, 1], facts[:, 2] = is_pause[starts - 1], is_pause[lasts]
            facts[:, 3] = pauses[lasts] == _FULL_STOP
            facts[:, 4] = in_title[starts] & in_title[lasts]
            for gap in range(length - 1):
                facts[:, 5 + gap] = is_pause[starts + gap]
            yield folds[starts], entries[0, starts, column], facts


def _in_title(rows: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    places = np.arange(len(rows))
    opened = np.maximum.accumulate(np.where(rows == vocabulary.row_of["《"], places, -1))
    closes = np.isin(rows, [vocabulary.row_of["》"], PARAGRAPH_END])
    closed = np.maximum.accumulate(np.where(closes, places, -1))
    return (opened > closed) & (places - opened <= _LONGEST_TITLE)


def _as_numbers(counts: Tensor) -> Tensor:
    """From -1 to 1, and 0 for a phrase that was never met."""
    met, usual = counts[:, :1], torch.tensor(list(_USUAL_SHARES.values()))
    shares = (counts[:, 1:] + _USUAL_WEIGHT * usual) / (met + _USUAL_WEIGHT)
    odds = (shares.logit() - usual.logit()) / _LARGEST_LOG_ODDS
    return torch.cat([met.log1p() / _LARGEST_LOG_COUNT, odds], dim=1).clamp(-1, 1)
