"""From a stream of emissions to tags and probabilities, one stretch of text at a time.

A sentence is decoded as one path, after its windows have been joined, so that a window's edge cuts
no name. A very long one is divided again at a position that is almost surely O. Both parts hold
that position, fixed to O, and so can be decoded side by side and then forgotten.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from .batching import POOL_SIZE, in_batches, padded, pools
from .constraints import NameList, tags_of_types
from .crf import Lattice
from .crf_spans import SpanProbability, likely_spans, path_log_probabilities
from .emissions import ScoredStretch
from .tagging_model import TaggingModel
from .tags import IGNORED, read_runs

_DIVIDE_FROM = 512  # positions of one sentence
_SEARCHED = 64  # the last positions, among which a place to divide is sought
_SEARCH_EVERY = 100  # positions, or at the next end of a window
_CERTAIN = 0.99  # the probability of O that such a place needs
_OVERLONG = 2048  # from this length on, O need only be more likely than not
_LEAST_ALTERNATIVE = 0.05  # the probability from which another reading is listed

Result = TypeVar("Result")


@dataclass(frozen=True)
class DecodedPath:
    """The tags of a stretch, and what is needed for the probability of any part of them."""

    tags: list[str]
    log_alone: NDArray[np.float32]  # of each tag
    log_given_previous: NDArray[np.float32]  # of each tag, given the one before it
    likely_spans: list[SpanProbability]  # empty unless alternatives were asked for
    marks: str  # the pause after each position; empty if the model gives none

    def probability(self, start: int, end: int) -> float:
        """The share, among legal paths, of those that have all of the tags `start:end`."""
        rest = self.log_given_previous[start + 1 : end].sum()
        return float(np.exp(self.log_alone[start] + rest))

    def alternatives(self, start: int, end: int, label: str) -> list[SpanProbability]:
        """Other readings of any of these positions, the likeliest first."""
        overlapping = (s for s in self.likely_spans if s.start < end and start < s.end)
        others = (s for s in overlapping if (s.start, s.end, s.label) != (start, end, label))
        return sorted(others, key=lambda span: -span.probability)


@dataclass(frozen=True)
class Decoder:
    """Finds the paths through stretches, under the model's transitions."""

    model: TaggingModel
    decoding: str
    temperature: float
    forbidden: NameList
    alternatives: bool

    def stitch(self, windows: Iterable[ScoredStretch]) -> Iterator[ScoredStretch]:
        """Join the windows of each sentence, and divide a long one where no name can be cut."""
        # The papers' two decodings are left exact.
        least = _SEARCH_EVERY if self.decoding == "constrained" else inf
        held: list[ScoredStretch] = []
        length = 0
        for pool in pools(_in_pieces(windows, least), lambda piece: len(piece.characters)):
            places = self._likeliest_outside([piece for piece in pool if piece.goes_on])
            for piece in pool:
                held.append(piece)
                length += len(piece.characters)
                if not piece.goes_on:
                    yield _joined(held)
                    held, length = [], 0
                    continue
                place, certainty = next(places)
                if length >= _DIVIDE_FROM and certainty >= (
                    _CERTAIN if length < _OVERLONG else 0.5
                ):
                    finished, rest = _divided(_joined(held), length - _SEARCHED + place)
                    yield finished
                    held, length = [rest], len(rest.characters)

    def paths(self, stretches: Iterable[ScoredStretch]) -> Iterator[DecodedPath]:
        """One for each stitched stretch. A position that two share belongs to the first."""
        return _in_batches(self._paths, stretches)

    def marginals(self, stretches: Iterable[ScoredStretch]) -> Iterator[Tensor]:
        """For the same positions, the probability (T, K) of each tag among legal paths."""
        return _in_batches(self._marginals, stretches)

    def _paths(self, batch: list[ScoredStretch]) -> list[DecodedPath]:
        emissions, mask = _padded(batch)
        for row, stretch in enumerate(batch):  # O is tag 0
            if stretch.restarts:
                emissions[row, 0, 1:] = -inf
            if stretch.goes_on:
                emissions[row, len(stretch.characters) - 1, 1:] = -inf
        lattice, path, tags = self._best_permitted(batch, self._lattice(emissions, mask))

        legal = lattice.legal()
        alone, given_previous = (x.cpu().numpy() for x in path_log_probabilities(legal, path))
        likely = likely_spans(legal, _LEAST_ALTERNATIVE) if self.alternatives else [[]] * len(batch)
        paths = []
        for row, stretch in enumerate(batch):
            own = _own_positions(stretch)
            spans = [
                span._replace(start=span.start - own.start, end=span.end - own.start)
                for span in likely[row]
            ]
            scores = alone[row, own], given_previous[row, own]
            paths.append(DecodedPath(tags[row][own], *scores, spans, stretch.marks[own]))
        return paths

    def _marginals(self, batch: list[ScoredStretch]) -> list[Tensor]:
        marginals = self._lattice(*_padded(batch)).legal().marginals().cpu()
        return [marginals[row, _own_positions(stretch)] for row, stretch in enumerate(batch)]

    def _best_permitted(
        self, batch: list[ScoredStretch], lattice: Lattice
    ) -> tuple[Lattice, Tensor, list[list[str]]]:
        """The lattice without forbidden names, and its path as tag ids and as tags.

        Where the path reads a forbidden name, its characters lose those types, and we go again.
        Masking every occurrence beforehand would also destroy the longer names that contain it.
        """
        while True:
            path = lattice.decode(self.decoding)
            tags = [[lattice.tags[tag] for tag in row if tag != IGNORED] for row in path.tolist()]
            if not self.forbidden:
                return lattice, path, tags

            allowed = np.ones(lattice.emissions.shape, dtype=bool)
            for row, stretch in enumerate(batch):
                for run in read_runs(tags[row]):
                    types = self.forbidden.types(stretch.characters[run.start : run.end])
                    if run.label in types:
                        others = set(self.model.config.entity_types) - types
                        allowed[row, run.start : run.end] = tags_of_types(lattice.tags, others)
            if allowed.all():
                return lattice, path, tags
            lattice = lattice.restrict(torch.from_numpy(allowed).to(path.device))

    @torch.no_grad()
    def _lattice(self, emissions: Tensor, mask: Tensor) -> Lattice:
        lattice = self.model.lattice(emissions, mask).tempered(self.temperature)
        return replace(lattice, allowed=emissions > -inf)

    def _likeliest_outside(self, pieces: list[ScoredStretch]) -> Iterator[tuple[int, float]]:
        """Among the last `_SEARCHED` positions of each piece: the likeliest O, and how likely.

        Only the middle half can be chosen. All pieces share one lattice, as that is far quicker.
        """
        if not pieces:
            return
        ends = torch.stack([piece.emissions[-_SEARCHED:] for piece in pieces])
        open_ended = pad(ends, (0, 0, 1, 1))  # blank positions, so that a name can cross each end
        mask = torch.ones_like(open_ended[:, :, 0], dtype=torch.bool)
        # Without the temperature, which changes no path and would leave hardly any place certain.
        lattice = replace(self, temperature=1.0)._lattice(open_ended, mask)
        outside = lattice.legal().marginals()[:, 1:-1, 0]
        margin = _SEARCHED // 4
        certainties, places = outside[:, margin:-margin].max(1)
        yield from zip((margin + places).tolist(), certainties.tolist(), strict=True)


def _in_pieces(windows: Iterable[ScoredStretch], least: float) -> Iterator[ScoredStretch]:
    """Windows joined until their sentence ends, or they have at least this many positions."""
    held: list[ScoredStretch] = []
    length = 0
    for window in windows:
        held.append(window)
        length += len(window.characters)
        if length >= least or not window.goes_on:
            yield _joined(held)
            held, length = [], 0


def _in_batches(
    run: Callable[[list[ScoredStretch]], list[Result]], stretches: Iterable[ScoredStretch]
) -> Iterator[Result]:
    return in_batches(run, stretches, lambda stretch: len(stretch.characters), POOL_SIZE // 4)


def _padded(batch: list[ScoredStretch]) -> tuple[Tensor, Tensor]:
    return padded([stretch.emissions for stretch in batch], 0, batch[0].emissions.device)


def _own_positions(stretch: ScoredStretch) -> slice:
    return slice(1 if stretch.restarts else 0, len(stretch.characters))


def _joined(parts: list[ScoredStretch]) -> ScoredStretch:
    if len(parts) == 1:
        return parts[0]
    characters = "".join(part.characters for part in parts)
    emissions = torch.cat([part.emissions for part in parts])
    marks = "".join(part.marks for part in parts)
    return ScoredStretch(characters, emissions, parts[-1].goes_on, parts[0].restarts, marks)


def _divided(stretch: ScoredStretch, shared: int) -> tuple[ScoredStretch, ScoredStretch]:
    """Two stretches that both hold the position `shared`."""

    def part(own: slice, restarts: bool) -> ScoredStretch:
        characters, emissions = stretch.characters[own], stretch.emissions[own]
        return ScoredStretch(characters, emissions, True, restarts, stretch.marks[own])

    return part(slice(shared + 1), stretch.restarts), part(slice(shared, None), True)
