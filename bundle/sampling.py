"""Random windows over the corpora, as different editions would print them."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from guji_ner.lexicon import PHRASE_LENGTHS
from guji_ner.windows import WINDOW

from .corpora import Corpus
from .vocabulary import CLS, MASK, SEP, Rows, Vocabulary


class Marks(Enum):
    ALL = "as it is"
    PAUSES = "no quotation marks or brackets"
    STOPS = "。 for every pause"
    NONE = "unpunctuated"


_MARK_SHARES = {Marks.ALL: 0.60, Marks.PAUSES: 0.08, Marks.STOPS: 0.08, Marks.NONE: 0.24}
_LENGTH_SHARES = {WINDOW: 0.70, 62: 0.16, 30: 0.10, 12: 0.04}
_POSITIONS = 1040  # in a batch: eight full windows
_SIMPLIFIED = 0.3  # of the windows
_HIDDEN_CHARACTERS = 0.025  # so that a name is also known by its setting
_HIDDEN_PHRASES = 0.1  # since users' names are often missing from the lexicon
_ANYWHERE = 0.15  # of the windows, which start at any character as a long sentence's do


class Batch(NamedTuple):
    """Windows of one length, so that none is padded."""

    rows: Tensor  # (windows, characters + 2)
    known_phrases: Tensor
    corpora: list[Corpus]  # of each window
    targets: list[Tensor]  # for each window's characters


class Sampler:
    def __init__(self, shares: Sequence[tuple[Corpus, float]], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.corpora = [corpus for corpus, _ in shares]
        self.chances = np.array([share for _, share in shares]) / sum(s for _, s in shares)
        self.sentence_starts = [self._sentence_starts(corpus.rows) for corpus in self.corpora]

    def draw(self, random: np.random.Generator) -> Batch:
        length = random.choice(list(_LENGTH_SHARES), p=list(_LENGTH_SHARES.values()))
        chosen = random.choice(len(self.corpora), _POSITIONS // (length + 2), p=self.chances)
        rows, targets = [], []
        for number in chosen:
            window, places = self._window(number, length, random)
            rows.append([CLS, *window, SEP])
            targets.append(self.corpora[number].targets[places])
        known = random.random((len(rows), length + 2, len(PHRASE_LENGTHS))) >= _HIDDEN_PHRASES
        corpora = [self.corpora[number] for number in chosen]
        return Batch(torch.tensor(rows), torch.from_numpy(known), corpora, targets)

    def _sentence_starts(self, rows: Rows) -> NDArray[np.int64]:
        letters = np.flatnonzero(~self.vocabulary.is_mark[rows])
        stops_so_far = np.cumsum(self.vocabulary.is_stop[rows])[letters]
        starts = letters[np.diff(stops_so_far, prepend=-1) > 0]
        is_punctuated = len(starts) * WINDOW > len(rows)
        return starts if is_punctuated else letters

    def _window(
        self, number: int, length: int, random: np.random.Generator
    ) -> tuple[Rows, NDArray[np.int64]]:
        """Its characters, and where each stands in the corpus."""
        vocabulary, text = self.vocabulary, self.corpora[number].rows
        anywhere = random.random() < _ANYWHERE
        start = random.choice(len(text) if anywhere else self.sentence_starts[number])
        places = np.arange(start, start + 4 * WINDOW) % len(text)  # enough, with marks left out
        rows = text[places]

        marks = list(_MARK_SHARES)[random.choice(len(Marks), p=list(_MARK_SHARES.values()))]
        kept = ~vocabulary.is_mark[rows] | (marks is Marks.ALL)
        if marks is not Marks.NONE:
            kept |= vocabulary.is_pause[rows]
        rows, places = rows[kept][:length], places[kept][:length]
        if marks is Marks.STOPS:
            rows[vocabulary.is_pause[rows]] = vocabulary.row_of["。"]
        if random.random() < _SIMPLIFIED:
            rows = vocabulary.simplified[rows]
        rows[random.random(length) < _HIDDEN_CHARACTERS] = MASK
        return rows, places
