"""Bootstrap intervals and the paired test."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .results import Row, key_of

DRAWS = 2000


class Estimate(NamedTuple):
    """A figure and its values under resampling. Estimates on the same dev data are paired."""

    value: float
    draws: NDArray[np.float64]

    def minus(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)

    def interval(self) -> tuple[float, float]:
        """The middle 95% of the draws."""
        low, high = np.percentile(self.draws, (2.5, 97.5))
        return float(low), float(high)

    def p_value(self) -> float:
        """Two-sided, for the hypothesis that the figure is 0."""
        tail = min((self.draws <= 0).sum(), (self.draws >= 0).sum())
        return min(1.0, 2 * (int(tail) + 1) / (DRAWS + 1))

    def verdict(self) -> str:
        """On the claim that the figure is above 0."""
        low, high = self.interval()
        if low > 0:
            return "held"
        return "not held" if high < 0 else "within noise"


def mean(estimates: Sequence[Estimate]) -> Estimate:
    values, draws = zip(*estimates, strict=True)
    return Estimate(float(np.mean(values)), np.mean(draws, axis=0))


def bootstrap(rows: Sequence[Row], score: str = "strict") -> Estimate:
    """One cell's mean F1 over its seeds. Sentences and seeds are both drawn with replacement.

    The draws depend only on the numbers of sentences and seeds, which is what pairs two cells.
    """
    rows = sorted(rows, key=lambda row: row["seed"])
    correct, both = (
        np.array([row[key_of(score, "by_sentence")][name] for row in rows], dtype=float).T
        for name in ("correct", "both")
    )  # (sentences, seeds)
    weights = _resampled(len(correct), seed=0)
    f1 = 2 * (weights @ correct) / np.maximum(weights @ both, 1)  # (draws, seeds)
    draws = (f1 * _resampled(len(rows), seed=1)).mean(axis=1)
    return Estimate(float(np.mean([row[key_of(score, "f1")] for row in rows])), draws)


@lru_cache(maxsize=8)  # every cell of a dataset takes the same draws
def _resampled(count: int, seed: int) -> NDArray[np.float64]:
    """How often each of `count` items is taken in each draw."""
    generator = np.random.default_rng(seed)
    return generator.multinomial(count, np.full(count, 1 / count), size=DRAWS).astype(float)
