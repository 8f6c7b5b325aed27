"""Choosing the lexicon's phrases, and describing each by the company that it keeps in the library.

No label is used here. A description is wide; training learns to narrow it to what is shipped.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize
from tqdm import tqdm

from guji_ner.lexicon import NO_LETTER, PHRASE_LENGTHS, phrase_keys

from .vocabulary import Rows

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

QUOTAS = {2: 560_000, 3: 430_000, 4: 110_000}  # by length: as many as the package has room for
_BITS = 14  # of a letter. Here a phrase is its letters side by side, which no other phrase shares
_LETTER = (1 << _BITS) - 1
_SETTING_BITS = 7  # what is left of 63 beside four letters
_FEWEST_SETTINGS = 3
_SIDE_WIDTH = 88  # numbers that describe what stands on one side
_SAMPLE = 40_000  # phrases of each length, on which the main directions are found


class Phrases(NamedTuple):
    keys: torch.Tensor  # (phrases,), sorted
    descriptions: torch.Tensor  # (phrases, numbers)


class _Occurrences(NamedTuple):
    """The phrase of one length that starts at each letter of the library, marks passed over."""

    length: int
    codes: Integers
    unbroken: NDArray[np.bool_]  # no mark stands inside it


class _Described(NamedTuple):
    keys: NDArray[np.int32]
    before: sparse.csr_matrix
    after: sparse.csr_matrix
    statistics: Floats


def describe_phrases(
    text: Rows, letters: Rows, medicine: slice, quotas: dict[int, int] = QUOTAS
) -> Phrases:
    """`text` is simplified, and `letters` is the same with NO_LETTER for each mark."""
    places = np.flatnonzero(letters != NO_LETTER)
    counts = {1: np.unique(letters[places].astype(np.int64), return_counts=True)}
    parts = []
    lengths = _each_length(letters, places)
    for found in tqdm(lengths, "counting phrases", total=len(PHRASE_LENGTHS), unit="length"):
        counts[found.length] = np.unique(found.codes[found.unbroken], return_counts=True)
        codes, statistics = _choose(found, counts, quotas[found.length])
        parts.append(_describe(found, codes, statistics, text, places, medicine))

    columns = [
        _main_directions([part.before for part in parts]),
        _main_directions([part.after for part in parts]),
        _standardised(np.concatenate([part.statistics for part in parts])),
    ]
    # Of two phrases with one key, the shorter is kept.
    keys, rows = np.unique(np.concatenate([part.keys for part in parts]), return_index=True)
    descriptions = np.concatenate(columns, axis=1, dtype=np.float16)[rows]
    return Phrases(torch.from_numpy(keys), torch.from_numpy(descriptions))


def _each_length(letters: Rows, places: Integers) -> Iterator[_Occurrences]:
    bare, touches_next = letters[places], np.diff(places) == 1
    codes, unbroken = bare.astype(np.int64), np.ones(len(bare), dtype=np.bool_)
    for length in PHRASE_LENGTHS:
        codes = codes[:-1] << _BITS | bare[length - 1 :]
        unbroken = unbroken[:-1] & touches_next[length - 2 :]
        yield _Occurrences(length, codes, unbroken)


def _choose(
    found: _Occurrences, counts: dict[int, tuple[Integers, Integers]], quota: int
) -> tuple[Integers, list[NDArray[np.float64]]]:
    """The phrases whose letters hold together best, in the most settings.

    The histories copy each other, so a plain count would favour any run of a copied sentence.
    A setting is the letter before and the letter after, and a copy brings no new one.
    """
    length = found.length
    before, after = np.roll(found.codes, 1) >> _BITS * (length - 1), np.roll(found.codes, -1)
    setting = (before * 37 + (after & _LETTER)) % ((1 << _SETTING_BITS) - 1)
    in_settings = np.unique_counts((found.codes << _SETTING_BITS | setting)[found.unbroken]).values
    codes, settings = np.unique(in_settings >> _SETTING_BITS, return_counts=True)
    codes, settings = codes[settings >= _FEWEST_SETTINGS], settings[settings >= _FEWEST_SETTINGS]

    def count(wanted: Integers, size: int) -> NDArray[np.float64]:
        known, times = counts[size]
        return times[known.searchsorted(wanted)].astype(np.float64)

    def by_chance(tail: int) -> NDArray[np.float64]:
        first = count(codes >> _BITS * tail, length - tail)
        return first * count(codes & (1 << _BITS * tail) - 1, tail) / len(found.codes)

    # Pointwise mutual information, at the phrase's weakest joint.
    times = count(codes, length)
    cohesion = np.log(times / np.max([by_chance(tail) for tail in range(1, length)], axis=0))
    # A name such as 張秋 is made of common letters, and is hardly more common than chance has it.
    worth = settings * (cohesion + (length == 2))
    best = np.sort(np.argsort(-worth, kind="stable")[:quota])
    return codes[best], [np.log(times[best]), np.log(settings / times)[best], cohesion[best]]


def _describe(
    found: _Occurrences,
    codes: Integers,
    statistics: list[NDArray[np.float64]],
    text: Rows,
    places: Integers,
    medicine: slice,
) -> _Described:
    length = found.length
    phrase_at = pd.Index(codes).get_indexer(found.codes)
    whole = np.flatnonzero((phrase_at >= 0) & found.unbroken)
    phrases, starts = phrase_at[whole], places[whole]
    times = np.bincount(phrases, minlength=len(codes))

    def neighbours(offset: int) -> sparse.csr_matrix:
        """Square roots of shares, so that one commonplace neighbour does not hide the rest."""
        pairs = phrases << _BITS | text.take(starts + offset, mode="wrap")
        pairs, together = np.unique(pairs, return_counts=True)
        rows, neighbour = pairs >> _BITS, pairs & _LETTER
        commonness = np.bincount(neighbour)[neighbour] / len(codes) + 0.01
        weights = (np.sqrt(together / times[rows]) * commonness**-0.25).astype(np.float32)
        return sparse.csr_matrix((weights, (rows, neighbour)), shape=(len(codes), _LETTER + 1))

    def side(near: int, far: int) -> sparse.csr_matrix:
        return normalize(sparse.hstack([neighbours(near), neighbours(far) / 2], format="csr"))

    # How often a mark divides a phrase tells where to pause in an edition that has no marks.
    divided = np.bincount(phrase_at[(phrase_at >= 0) & ~found.unbroken], minlength=len(codes))
    in_medicine = (medicine.start <= starts) & (starts < medicine.stop)
    medical = np.bincount(phrases[in_medicine], minlength=len(codes))
    shares = [np.sqrt(divided / (divided + times)), np.sqrt(medical / times)]
    its_length = [np.full(len(codes), length == other) for other in PHRASE_LENGTHS]

    spelt = codes[:, None] >> _BITS * np.arange(length)[::-1] & _LETTER
    keys = phrase_keys(torch.from_numpy(spelt))[:, 0, PHRASE_LENGTHS.index(length)].numpy()
    numbers = np.stack([*statistics, *shares, *its_length], axis=1, dtype=np.float32)
    return _Described(keys, side(-1, -2), side(length, length + 1), numbers)


def _main_directions(by_length: list[sparse.csr_matrix]) -> Floats:
    """The same directions for every length, so that names of two and three letters look alike."""
    random = np.random.default_rng(0)
    sample = [rows[random.permutation(rows.shape[0])[:_SAMPLE]] for rows in by_length]
    svd = TruncatedSVD(_SIDE_WIDTH, n_iter=3, random_state=0).fit(sparse.vstack(sample))
    projected = np.concatenate([svd.transform(rows) for rows in by_length])
    projected -= projected.mean(0)
    projected /= projected.std(0) ** 0.7  # not wholly evened out: the first say the most
    return projected / projected.std()


def _standardised(statistics: Floats) -> Floats:
    """Twice as large as the directions, which far outnumber them."""
    return 2 * (statistics - statistics.mean(0)) / statistics.std(0, dtype=np.float64)
