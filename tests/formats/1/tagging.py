"""From texts of any length to a tag for each position: cut, batch, stitch, decode."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from .characters import CharacterIds, positions, visible
from .windows import sentences, windows

_POOL = 32_768  # characters gathered, across texts, before they are sorted by length
_CPU_BATCH, _ACCELERATOR_BATCH = 1_024, 16_384  # padded positions in one call of the encoder
_STRETCH = 256  # a long sentence is decoded in stretches of at least this many positions
_CERTAIN = 8.0  # the lead of O, in log odds, at which a stretch may end

T = TypeVar("T")


@dataclass(frozen=True)
class Tagging:
    """The decoded path of one text. All but `text` are indexed by position."""

    text: str
    offsets: NDArray[np.int64]
    tags: list[str]
    log_alone: NDArray[np.float32]
    log_given: NDArray[np.float32]

    def bounds(self, start: int, end: int) -> tuple[int, int]:
        """Where the positions `start:end` stand in the text."""
        return int(self.offsets[start, 0]), int(self.offsets[end - 1, 1])

    def probability(self, start: int, end: int) -> float:
        """The share, among legal paths, of those that have all of the tags `start:end`."""
        return float(np.exp(self.log_alone[start] + self.log_given[start + 1 : end].sum()))


class _Reading(NamedTuple):
    """One window on its way to the encoder."""

    ids: list[int]
    keep: slice
    ends_sentence: bool


class _Stretch(NamedTuple):
    """Emissions decoded as one path. At a restart, two stretches share a position fixed to O."""

    emissions: Tensor
    restarts: bool = False
    goes_on: bool = False


def _pools(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    pool: list[T] = []
    total = 0
    for item in items:
        pool.append(item)
        total += size(item) + 1
        if total >= _POOL:
            yield pool
            pool, total = [], 0
    if pool:
        yield pool


def _in_batches(
    items: Sequence[T],
    size: Callable[[T], int],
    rows: Callable[[int], int],
    run: Callable[[list[T]], list[Any]],
) -> list[Any]:
    """Apply `run` to batches of similar size, `rows(longest)` at a time, keeping the order."""
    order = sorted(range(len(items)), key=lambda index: -size(items[index]))
    results: dict[int, Any] = {}
    while (done := len(results)) < len(order):
        batch = order[done : done + max(1, rows(size(items[order[done]])))]
        results.update(zip(batch, run([items[index] for index in batch]), strict=True))
    return [results[index] for index in range(len(items))]


def _padded(rows: list[Tensor], value: int, device: torch.device) -> tuple[Tensor, Tensor]:
    padded = pad_sequence(rows, batch_first=True, padding_value=value)
    mask = torch.arange(padded.size(1)) < torch.tensor([len(row) for row in rows])[:, None]
    return padded.to(device), mask.to(device)


class Tagger:
    """Cuts text by the rule saved with the model. `progress` is told of the positions done."""

    def __init__(
        self,
        model: Any,
        ids: CharacterIds,
        *,
        decoding: str | None = None,
        stride: int | None = None,
        batch_size: int | None = None,
        device: torch.device | None = None,
        progress: Callable[[int], object] = lambda positions: None,
    ) -> None:
        config = model.config
        if stride is not None and not 0 <= stride < config.max_window:
            raise ValueError(f"stride must be from 0 to {config.max_window - 1}, not {stride}")
        if batch_size is not None and batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        self.model, self.ids, self.progress, self.batch_size = model, ids, progress, batch_size
        self.device = device or model.device
        self.decoding = decoding or config.decoding
        self.overlap = config.window // 4 if stride is None else stride
        self.window = min(max(config.window, 2 * self.overlap), config.max_window)

    def __call__(self, texts: Iterable[str]) -> Iterator[Tagging]:
        names = self.model.config.tags
        for pool in _pools(texts, len):
            tags, alone, given = self._tag(pool)
            start = 0
            for text in pool:
                offsets = positions(text)
                own = slice(start, start := start + len(offsets))
                path = [names[tag] for tag in tags[own].tolist()]
                yield Tagging(text, offsets, path, alone[own], given[own])

    @torch.no_grad()
    def _tag(self, texts: list[str]) -> list[NDArray[Any]]:
        """Tag ids and their two log probabilities, for all positions of all texts in a row."""
        parts = [[np.empty(0, dtype) for dtype in (np.int64, np.float32, np.float32)]]
        was_training = self.model.training
        self.model.eval()
        try:
            stretches = self._stitch(self._score(self._cut(texts)))
            for pool in _pools(stretches, lambda stretch: len(stretch.emissions)):
                parts += _in_batches(
                    pool, lambda s: len(s.emissions), lambda n: _POOL // n, self._decode
                )
        finally:
            self.model.train(was_training)
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    def _cut(self, texts: list[str]) -> Iterator[_Reading]:
        config = self.model.config
        for characters in map(visible, texts):
            for start, end in sentences(characters, config.sentence_ends, config.closing_marks):
                for w in windows(start, end, self.window, self.overlap):
                    keep = slice(1 + w.keep_start - w.start, 1 + w.keep_end - w.start)
                    yield _Reading(self.ids.encode(characters[w.start : w.end]), keep, w.end == end)

    def _score(self, readings: Iterable[_Reading]) -> Iterator[tuple[Tensor, bool]]:
        budget = _CPU_BATCH if self.device.type == "cpu" else _ACCELERATOR_BATCH
        for pool in _pools(readings, lambda reading: len(reading.ids)):
            emissions = _in_batches(
                pool, lambda r: len(r.ids), lambda n: self.batch_size or budget // n, self._emit
            )
            yield from zip(emissions, (reading.ends_sentence for reading in pool), strict=True)

    def _emit(self, batch: list[_Reading]) -> list[Tensor]:
        ids, mask = _padded([torch.tensor(r.ids) for r in batch], self.ids.padding, self.device)
        emissions = self.model.emit(ids, mask.long())[0].float()
        if not emissions.isfinite().all():
            raise FloatingPointError("the model's scores are not finite: its training diverged")
        kept = [row[reading.keep] for row, reading in zip(emissions, batch, strict=True)]
        self.progress(sum(map(len, kept)))
        return kept

    def _stitch(self, scored: Iterable[tuple[Tensor, bool]]) -> Iterator[_Stretch]:
        """Join a sentence's windows. A long one is divided again where no name can be cut."""
        parts: list[Tensor] = []
        length, restarts = 0, False
        for emissions, ends_sentence in scored:
            if length >= _STRETCH and (at := self._certain_outside(emissions)) is not None:
                yield _Stretch(torch.cat([*parts, emissions[: at + 1]]), restarts, goes_on=True)
                parts, length, restarts, emissions = [], 0, True, emissions[at:]
            parts.append(emissions)
            length += len(emissions)
            if ends_sentence:
                yield _Stretch(torch.cat(parts), restarts)
                parts, length, restarts = [], 0, False

    def _certain_outside(self, emissions: Tensor) -> int | None:
        """A position at which O leads by so much that transitions cannot overturn it."""
        if self.decoding != "constrained":  # the papers' decodings are left exact
            return None
        lattice = self.model.lattice(emissions[None], torch.ones_like(emissions[None, :, 0]).bool())
        step = lattice.transitions.step
        # The neighbours must be O too: O in the middle of a name would cost them their tags.
        lead = emissions[:, 0] - emissions[:, 1:].logsumexp(1)
        if len(lead) < 3:
            return None
        best, at = lead.unfold(0, 3, 1).amin(1).max(0)
        return int(at) + 1 if best > _CERTAIN + 2 * (step.max() - step.min()) else None

    def _decode(self, batch: list[_Stretch]) -> list[list[NDArray[Any]]]:
        emissions, mask = _padded([s.emissions for s in batch], 0, batch[0].emissions.device)
        allowed = torch.ones_like(emissions, dtype=torch.bool)
        for row, stretch in enumerate(batch):
            if stretch.restarts:
                allowed[row, 0, 1:] = False
            if stretch.goes_on:
                allowed[row, len(stretch.emissions) - 1, 1:] = False
        lattice = self.model.lattice(emissions, mask).restrict(allowed)
        path = lattice.decode(self.decoding)
        columns = [x.cpu().numpy() for x in (path, *lattice.legal().path_log_probabilities(path))]
        return [
            [column[row, int(stretch.restarts) : len(stretch.emissions)] for column in columns]
            for row, stretch in enumerate(batch)
        ]
