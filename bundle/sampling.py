"""Stretches of the corpora, as different editions would print them, in lines of one length.

A line holds one window, or several short ones that cannot see each other. So every batch has the
same shape, which is compiled once.
"""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from guji_ner.lexicon import PHRASE_LENGTHS
from guji_ner.tags import IGNORED
from guji_ner.windows import WINDOW

from .corpora import LIBRARY, Corpus
from .vocabulary import CLS, MASK, PARAGRAPH_END, SEP, UNKNOWN, Rows, Vocabulary

Places = NDArray[np.int64]
LINE = WINDOW + 2
NOWHERE = -1  # the place of [CLS] and [SEP] in a corpus


class Marks(Enum):
    ALL = "as it is"
    PAUSES = "no quotation marks or brackets"
    STOPS = "。 for every pause"
    NONE = "unpunctuated"


_LABELLED_MARKS = {Marks.ALL: 0.50, Marks.PAUSES: 0.07, Marks.STOPS: 0.08, Marks.NONE: 0.35}
_LIBRARY_MARKS = {Marks.ALL: 0.04, Marks.PAUSES: 0.02, Marks.STOPS: 0.04, Marks.NONE: 0.90}
_REACH = 4 * WINDOW  # enough for a line, with marks left out
_GOLDEN = (5**0.5 - 1) / 2  # steps of this share of a corpus cover it evenly
_TEACHER_EDGE = 4  # characters at the end of the teacher's window, where it is guessing

# Shares of the lines.
_ANYWHERE = 0.25  # start at any character, as a long sentence's windows do
_SHORT_WINDOWS = 0.15  # are cut at some of their pauses
_RUNNING_ON = 0.5  # read on over the end of a paragraph
_SIMPLIFIED = 0.3
_ASCII_STOPS = 0.02
_OTHER_SPELLINGS = 0.2
# Tang books avoid 丙 in cyclical days, and woodblocks cut 己, 已 and 戌 like other characters.
_SPELLINGS = (("丙", "景", "子寅辰午申戌"), ("己", "巳", "丑卯巳未酉亥"))
_LOOKALIKES = (("已", "巳"), ("戌", "戍"))

# Shares of the characters. They are hidden so that a name is also known by its setting.
_HIDDEN_IN_LABELLED, _HIDDEN_IN_LIBRARY = 0.05, 0.01
_AS_UNKNOWN = 0.3  # of the hidden ones
_HIDDEN_PHRASES_IN_LABELLED, _HIDDEN_PHRASES_IN_LIBRARY = 0.12, 0.02


class Line(NamedTuple):
    rows: Rows
    known_phrases: NDArray[np.bool_]
    fold: np.int8
    tags: Places
    pauses: Places
    teacher_rows: Rows  # the start of the same stretch, with all its marks
    in_teacher: Places  # for each position, its position in `teacher_rows`, or IGNORED


class Batch(NamedTuple):
    """The fields of `Line`, stacked."""

    rows: Tensor
    known_phrases: Tensor
    folds: Tensor
    tags: Tensor
    pauses: Tensor
    teacher_rows: Tensor
    in_teacher: Tensor
    lines_of: dict[str, slice]  # by corpus


class Sampler:
    def __init__(self, lines: Sequence[tuple[Corpus, int]], vocabulary: Vocabulary) -> None:
        """`lines` says how many of a batch come from each corpus."""
        self.lines, self.vocabulary = lines, vocabulary

    def draw(self, step: int) -> Batch:
        random = np.random.default_rng(step)
        lines, lines_of = list[Line](), {}
        for corpus, count in self.lines:
            lines_of[corpus.name] = slice(len(lines), len(lines) + count)
            for number in range(step * count, (step + 1) * count):
                start = int(number * _GOLDEN % 1 * len(corpus.rows))
                lines.append(self._line(corpus, start, random))
        rows, known, *others = (torch.from_numpy(np.stack(x)) for x in zip(*lines, strict=True))
        folds, tags, pauses, teacher_rows, in_teacher = (field.long() for field in others)
        return Batch(rows.long(), known, folds, tags, pauses, teacher_rows, in_teacher, lines_of)

    def _line(self, corpus: Corpus, start: int, random: np.random.Generator) -> Line:
        is_library = corpus.name == LIBRARY
        shares = _LIBRARY_MARKS if is_library else _LABELLED_MARKS
        marks = list(shares)[random.choice(len(shares), p=list(shares.values()))]
        stretch = self._stretch(corpus, start, random)
        places = self._windows(corpus, stretch, marks, random)
        is_text = places != NOWHERE

        rows = self._respelt(corpus.rows[places], marks, random)
        hidden = _HIDDEN_IN_LIBRARY if is_library else _HIDDEN_IN_LABELLED
        luck = random.random(LINE) / hidden
        rows[luck < 1], rows[luck < _AS_UNKNOWN] = MASK, UNKNOWN
        edges = np.flatnonzero(~is_text)
        rows[edges[::2]], rows[edges[1::2]] = CLS, SEP
        hidden = _HIDDEN_PHRASES_IN_LIBRARY if is_library else _HIDDEN_PHRASES_IN_LABELLED

        seen = stretch[corpus.rows[stretch] != PARAGRAPH_END][:WINDOW]
        same = places[:, None] == seen[:-_TEACHER_EDGE]
        return Line(
            rows=rows,
            known_phrases=random.random((LINE, len(PHRASE_LENGTHS))) >= hidden,
            fold=corpus.folds[stretch[0]],
            tags=np.where(is_text, corpus.tags[places], IGNORED),
            pauses=np.where(is_text & (marks is Marks.NONE), corpus.pauses[places], IGNORED),
            teacher_rows=np.array([CLS, *corpus.rows[seen].tolist(), SEP], np.int16),
            in_teacher=np.where(same.any(1), same.argmax(1) + 1, IGNORED),
        )

    def _stretch(self, corpus: Corpus, start: int, random: np.random.Generator) -> Places:
        """Places from the start of a sentence near `start`, with enough letters for a line."""
        vocabulary = self.vocabulary
        while True:
            places = np.arange(start, start + _REACH) % len(corpus.rows)
            rows = corpus.rows[places]
            if random.random() >= _ANYWHERE:
                ends = (vocabulary.is_stop[rows] | (rows == PARAGRAPH_END))[: WINDOW // 2]
                first = ends.argmax()
                first += vocabulary.is_letter[rows[first:]].argmax()
                places, rows = places[first:], rows[first:]
            if vocabulary.is_letter[rows].sum() >= WINDOW:
                return places
            start += _REACH

    def _windows(
        self, corpus: Corpus, stretch: Places, marks: Marks, random: np.random.Generator
    ) -> Places:
        """The place of each position of a line, with NOWHERE before and after each window."""
        vocabulary, rows = self.vocabulary, corpus.rows[stretch]
        kept = ~vocabulary.is_silent[rows]
        if marks is not Marks.NONE:
            kept |= (vocabulary.is_mark if marks is Marks.ALL else vocabulary.is_pause)[rows]
        cut_after = rows == PARAGRAPH_END
        # Only the paragraphs of the library and of DILA follow on from each other.
        if corpus.name in (LIBRARY, "dila") and random.random() < _RUNNING_ON:
            cut_after[:] = False
        if random.random() < _SHORT_WINDOWS:
            chances = 0.15 * vocabulary.is_pause[rows] + 0.4 * vocabulary.is_stop[rows]
            cut_after |= random.random(len(rows)) < chances
        windows = (np.cumsum(cut_after) - cut_after)[kept]
        line: list[int] = []
        for window in np.split(stretch[kept], np.flatnonzero(np.diff(windows)) + 1):
            room = LINE - len(line) - 2
            if room < 0:
                break
            line += [NOWHERE, *window[:room].tolist(), NOWHERE]
        return np.array(line + [NOWHERE] * (LINE - len(line)))

    def _respelt(self, rows: Rows, marks: Marks, random: np.random.Generator) -> Rows:
        vocabulary, row_of = self.vocabulary, self.vocabulary.row_of
        if marks is Marks.STOPS:
            stop = "." if random.random() < _ASCII_STOPS / _LABELLED_MARKS[marks] else "。"
            rows[vocabulary.is_pause[rows]] = row_of[stop]
        elif random.random() < _ASCII_STOPS:
            rows[rows == row_of["。"]] = row_of["."]
        if random.random() < _OTHER_SPELLINGS:
            for usual, other, branches in _SPELLINGS:
                before_branch = np.isin(np.roll(rows, -1), vocabulary.encode(branches))
                rows[(rows == row_of[usual]) & before_branch] = row_of[other]
            for usual, other in _LOOKALIKES:
                rows[rows == row_of[usual]] = row_of[other]
        return vocabulary.simplified[rows] if random.random() < _SIMPLIFIED else rows
