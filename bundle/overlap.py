"""Keeps every text that the model is measured on out of its training.

The library holds other editions of the books that the measuring sets were cut from, and their
punctuation alone would give the pauses away.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .labelled_passages import held_out_passages
from .records import read_records
from .vocabulary import PARAGRAPH_END, Rows, Vocabulary

SHARED = 12  # letters in a row, whatever the script and the punctuation
_MEASURING_FILES = (
    "evahan2025/*_dev.txt",
    "evahan2025/*_train.txt",
    "annals/*.txt",
    "lives/*.txt",
)
_HASH_BASE = np.uint64(1_000_003)


def measuring_texts(data: Path, vocabulary: Vocabulary) -> list[str]:
    """Tags and markup are left in, since they have no letter of the vocabulary."""
    paths = [path for pattern in _MEASURING_FILES for path in data.glob(pattern)]
    documents = read_records(data / "open/dila_dev.jsonl.gz")
    documents += [passage for own in held_out_passages(vocabulary).values() for passage in own]
    return [path.read_text("utf-8") for path in paths] + [document.text for document in documents]


class Overlap:
    def __init__(self, texts: list[str], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.hashes = np.unique(self._runs(vocabulary.encode("".join(texts)))[0])

    def clear(self, rows: Rows) -> NDArray[np.bool_]:
        """For each row, whether its paragraph shares no run with the texts."""
        hashes, places = self._runs(rows)
        nearest = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
        ends = rows == PARAGRAPH_END
        paragraphs = np.cumsum(ends, dtype=np.int32) - ends
        shared = self.hashes[nearest] == hashes
        firsts, lasts = places[: len(shared)][shared], places[SHARED - 1 :][shared]
        return ~np.isin(paragraphs, paragraphs[np.concatenate([firsts, lasts])])

    def _runs(self, rows: Rows) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
        """A hash of each run of letters, and the place of each letter among the rows."""
        places = np.flatnonzero(self.vocabulary.is_letter[rows])
        letters = self.vocabulary.simplified[rows[places]].astype(np.uint64)
        hashes = np.zeros(max(len(letters) - SHARED + 1, 0), np.uint64)
        for offset in range(SHARED):
            hashes *= _HASH_BASE
            hashes += letters[offset : offset + len(hashes)]
        return hashes, places
