"""Hiding a text's names, so that a model must learn where names stand and not only which exist."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ..tags import IGNORED, OUTSIDE, read_runs

_PLAIN_TEXT_SHARE = 1 / 3  # of the rate for names, so that a mask does not itself mark a name

Place = tuple[int, int, str]


class Disguise:
    """A name is swapped for one of its type and length, which leaves every label as it was.

    Each distinct name is equally likely, so rare ones are seen more.
    """

    def __init__(
        self,
        rows: Iterable[tuple[Sequence[int], Sequence[int]]],
        tags: Sequence[str],
        swap: float,
        mask: float,
        mask_id: int,
    ) -> None:
        self.tags, self.swap, self.mask, self.mask_id = tags, swap, mask, mask_id
        found: dict[tuple[str, int], set[tuple[int, ...]]] = defaultdict(set)
        for ids, labels in rows:
            for start, end, label in self._names(labels):
                found[label, end - start].add(tuple(ids[start:end]))
        self.names = {kind: sorted(names) for kind, names in found.items()}

    def __call__(self, ids: Sequence[int], labels: Sequence[int], seed: str) -> list[int]:
        generator, changed = random.Random(seed), list(ids)
        for start, end, label in self._names(labels):
            if generator.random() < self.swap:
                changed[start:end] = generator.choice(self.names[label, end - start])
        for at, tag in enumerate(labels):
            if tag != IGNORED:
                share = _PLAIN_TEXT_SHARE if self.tags[tag] == OUTSIDE else 1
                if generator.random() < self.mask * share:
                    changed[at] = self.mask_id
        return changed

    def _names(self, labels: Sequence[int]) -> Iterator[Place]:
        tags = [OUTSIDE if tag == IGNORED else self.tags[tag] for tag in labels]
        return (run[:3] for run in read_runs(tags) if run.whole)
