"""From a stream of emissions to tags and probabilities, one stretch of text at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import pad

from .batches import padded
from .crf import Lattice, Reading
from .names import NameList, type_mask
from .recursions import NEVER
from .tags import read_runs

_STRETCH = 512  # a long sentence is decoded in stretches of about this many positions
_NEAR = 64  # the positions examined to find a stretch's end
_CERTAIN = 0.99  # the probability of O at which a stretch may end
_OVERLONG = 2048  # from this length on, O need only be more likely than not
_WORTH_LISTING = 0.05  # the least probability of an alternative reading


class Stretch(NamedTuple):
    """Emissions decoded as one path. At a restart, two stretches share a position fixed to O."""

    characters: str
    emissions: Tensor
    restarts: bool = False
    goes_on: bool = False


@dataclass(frozen=True)
class Decoded:
    """The path through a stretch, indexed by position."""

    tags: list[str]
    log_alone: NDArray[np.float32]
    log_given: NDArray[np.float32]
    likely: list[Reading]  # empty unless alternatives were asked for

    def probability(self, start: int, end: int) -> float:
        """The share, among legal paths, of those that have all of the tags `start:end`."""
        return float(np.exp(self.log_alone[start] + self.log_given[start + 1 : end].sum()))

    def alternatives(self, start: int, end: int, label: str) -> list[Reading]:
        """Other readings of any of these positions, the likeliest first."""
        rivals = (r for r in self.likely if r.start < end and start < r.end)
        others = (reading for reading in rivals if reading[:3] != (start, end, label))
        return sorted(others, key=lambda reading: -reading.probability)


@dataclass(frozen=True)
class Decoder:
    model: Any
    decoding: str
    temperature: float
    forbidden: NameList
    alternatives: bool

    def stitch(self, parts: Iterable[Stretch]) -> Iterator[Stretch]:
        """Join a sentence's windows. A long one is divided again where no name can be cut."""
        held: list[Stretch] = []
        length = 0
        for part in parts:
            held.append(part)
            length += len(part.characters)
            if not part.goes_on:
                yield _joined(held)
                held, length = [], 0
            # The papers' two decodings are left exact.
            elif length >= _STRETCH and self.decoding == "constrained":
                near = _joined(held[-_NEAR:]).emissions[-_NEAR:]
                at, certainty = self._likeliest_outside(near)
                if certainty >= (_CERTAIN if length < _OVERLONG else 0.5):
                    characters, emissions, restarts, _ = _joined(held)
                    at += length - len(near)
                    yield Stretch(characters[: at + 1], emissions[: at + 1], restarts, True)
                    held, length = [Stretch(characters[at:], emissions[at:], True)], length - at

    def __call__(self, batch: list[Stretch]) -> list[Decoded]:
        emissions, mask = padded([s.emissions for s in batch], 0, batch[0].emissions.device)
        for row, stretch in enumerate(batch):
            if stretch.restarts:
                emissions[row, 0, 1:] = NEVER
            if stretch.goes_on:
                emissions[row, len(stretch.characters) - 1, 1:] = NEVER
        lattice, path, tags = self._without_forbidden(batch, self._lattice(emissions, mask))
        alone, given = (x.cpu().numpy() for x in lattice.legal().path_log_probabilities(path))
        likely: list[list[Reading]] = [[] for _ in batch]
        if self.alternatives:
            likely = lattice.legal().likely_spans(_WORTH_LISTING)

        results = []
        for row, stretch in enumerate(batch):
            shared = int(stretch.restarts)
            own = row, slice(shared, len(stretch.characters))
            moved = [r._replace(start=r.start - shared, end=r.end - shared) for r in likely[row]]
            results.append(Decoded(tags[row][shared:], alone[own], given[own], moved))
        return results

    def _without_forbidden(
        self, batch: list[Stretch], lattice: Lattice
    ) -> tuple[Lattice, Tensor, list[list[str]]]:
        """Where the path reads a forbidden name, its characters lose those types, and we go again.

        Masking every occurrence beforehand would also destroy the longer names that contain it.
        """
        names = lattice.tags
        while True:
            path = lattice.decode(self.decoding)
            tags = [[names[tag] for tag in row if tag >= 0] for row in path.tolist()]
            found = [
                (row, run, types)
                for row, stretch in enumerate(batch if self.forbidden else ())
                for run in read_runs(tags[row])
                if run.label in (types := self.forbidden[stretch.characters[run.start : run.end]])
            ]
            if not found:
                return lattice, path, tags
            allowed = torch.ones(lattice.emissions.shape, dtype=torch.bool)
            for row, run, types in found:
                left = type_mask(names, set(self.model.config.entity_types) - types) == 0
                allowed[row, run.start : run.end] = torch.from_numpy(left)
            lattice = lattice.restrict(allowed.to(path.device))

    @torch.no_grad()
    def _lattice(self, emissions: Tensor, mask: Tensor) -> Lattice:
        lattice = self.model.lattice(emissions, mask).tempered(self.temperature)
        return replace(lattice, allowed=emissions > NEVER)

    def _likeliest_outside(self, emissions: Tensor) -> tuple[int, float]:
        """A position in the middle half of a piece of a sentence, and its probability of O."""
        free_ends = pad(emissions, (0, 0, 1, 1))[None]  # the piece can start or stop in a name
        lattice = self._lattice(free_ends, torch.ones_like(free_ends[:, :, 0], dtype=torch.bool))
        margin = len(emissions) // 4
        certainty, at = lattice.legal().marginals()[0, 1 + margin : -1 - margin, 0].max(0)
        return margin + int(at), float(certainty)


def _joined(parts: list[Stretch]) -> Stretch:
    if len(parts) == 1:
        return parts[0]
    characters = "".join(part.characters for part in parts)
    return Stretch(characters, torch.cat([part.emissions for part in parts]), parts[0].restarts)
