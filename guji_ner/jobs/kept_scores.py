"""A tagger that keeps the encoder's scores, so that a few words can be decoded again for little."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

import torch
from torch import Tensor

from ..constraints import FAVOUR
from ..emissions import Progress, ScoredStretch
from ..tagging import FoundInText, Tagger
from ..tags import write_tags


class Piece(NamedTuple):
    """Some words of a text, in which these extents of their `wording` are favoured as names."""

    text: str
    emissions: Tensor
    favoured: Sequence[Sequence[int]]
    is_cut: tuple[bool, bool]
    """Whether the text goes on before it and after it. Such an edge stays outside any name."""


class KeepingTagger(Tagger):
    """It tags as `tagger` does. Until they are taken, the scores need 2 bytes for each tag at
    each character, so about 90 MB for a million characters."""

    def __init__(self, tagger: Tagger) -> None:
        vars(self).update(vars(tagger))
        self._kept: deque[tuple[str, Tensor]] = deque()

    def stretches(
        self, texts: Iterable[str], progress: Progress | None = None
    ) -> Iterator[ScoredStretch]:
        listed = list(texts)
        waiting, done = deque(filter(None, listed)), 0
        for stretch in super().stretches(listed, progress):
            emissions = stretch.emissions[int(stretch.restarts) :]
            if not done:
                kept = torch.empty(len(waiting[0]), emissions.shape[1], dtype=torch.half)
            kept[done : done + len(emissions)] = emissions
            done += len(emissions)
            if done == len(kept):
                self._kept.append((waiting.popleft(), kept))
                done = 0
            yield stretch

    def take(self, characters: str) -> Tensor:
        """The scores of a text's `wording`. Texts are taken in the order of their tagging."""
        while characters:
            own, emissions = self._kept.popleft()
            if own == characters:  # any before it were of a run that was broken off
                return emissions
        return torch.empty(0, 0)

    def tag_again(self, pieces: Sequence[Piece], types: Iterable[str]) -> Iterator[FoundInText]:
        """The entities of each piece, where its favoured names are of one of `types`."""
        return _Replay(self, pieces, list(types)).tag(piece.text for piece in pieces)


class _Replay(Tagger):
    """It takes its scores from pieces, and not from the encoder."""

    def __init__(self, tagger: Tagger, pieces: Iterable[Piece], types: list[str]) -> None:
        vars(self).update(vars(tagger))
        self.finds_pauses = False
        self._pieces, self._types = iter(pieces), types

    def stretches(
        self, texts: Iterable[str], progress: Progress | None = None
    ) -> Iterator[ScoredStretch]:
        for characters, piece in zip(texts, self._pieces, strict=False):
            yield ScoredStretch(characters, self._favouring(piece).to(self.scorer.device))

    def _favouring(self, piece: Piece) -> Tensor:
        config = self.scorer.model.config
        emissions = piece.emissions.float().numpy()
        cells = {
            (at, config.tag_ids[tag])
            for start, end in piece.favoured
            for label in self._types
            for at, tag in enumerate(write_tags(end - start, [(0, end - start, label)]), start)
        }
        for cell in cells:
            # Decoding divides all scores by the temperature, which must not weaken the favour.
            emissions[cell] += FAVOUR * config.score_temperature
        for edge, is_cut in zip((0, -1), piece.is_cut, strict=True):
            if is_cut:
                emissions[edge] = -inf
                emissions[edge, 0] = 0  # O is tag 0
        return torch.from_numpy(emissions)
