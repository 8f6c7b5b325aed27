"""From texts of any length to a tag for each position: cut, batch, stitch, decode.

Every stage is a generator, so memory does not grow with the length of a text.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .batches import POOL, in_batches, padded, pools
from .characters import CharacterIds, each_position, visible
from .decoding import Decoded, Decoder, Stretch
from .names import Guide, Marks
from .packing import WIDTH, pack
from .windows import OVERLAP, joined, sentences, windows

_CPU_BATCH, _ACCELERATOR_BATCH = 1_024, 16_384  # padded positions in one call of the encoder


@dataclass(frozen=True)
class Tagging:
    """A stretch of one text. No name runs from it into the next."""

    text: str
    first: int  # how many positions of the text come before it
    offsets: list[tuple[int, int]]
    path: Decoded

    def bounds(self, start: int, end: int) -> tuple[int, int]:
        """Where the positions `start:end` stand in the text."""
        return self.offsets[start][0], self.offsets[end - 1][1]


class _Window(NamedTuple):
    characters: str
    keep: slice
    goes_on: bool
    marks: Marks  # by position among those kept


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
        alternatives: bool = False,
        device: torch.device | None = None,
        progress: Callable[[int], object] = lambda positions: None,
        **guidance: Any,
    ) -> None:
        config = model.config
        if stride is not None and not 0 <= stride < config.max_window:
            raise ValueError(f"stride must be from 0 to {config.max_window - 1}, not {stride}")
        if batch_size is not None and batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        self.model, self.ids, self.progress, self.batch_size = model, ids, progress, batch_size
        self.device = device or model.device
        self.overlap = int(config.window * OVERLAP) if stride is None else stride
        self.window = min(max(config.window, 2 * self.overlap), config.max_window)
        self.packs = batch_size is None and not config.use_bilstm
        self.guide = Guide(model, ids, **guidance)
        decoding = decoding or config.decoding
        if self.guide.has_names and decoding != "constrained":
            raise ValueError(f"with name lists, decoding must be constrained, not {decoding}")
        self.decoder = Decoder(
            model, decoding, config.score_temperature, self.guide.forbidden, alternatives
        )

    def __call__(self, texts: Iterable[str]) -> Iterator[Iterator[Tagging]]:
        """The stretches of each text. Read them to their end before going on to the next text."""
        for pool in pools(texts, len):
            characters = list(map(visible, pool))
            paths = decoded(self.decoder, self.stretches(characters))
            for text, length in zip(pool, map(len, characters), strict=True):
                yield _placed(text, length, paths)

    def stretches(self, texts: Iterable[str]) -> Iterator[Stretch]:
        """The emissions of `visible` texts, ready to be decoded."""
        cut = chain.from_iterable(map(self._cut, texts))
        return self.decoder.stitch(chain.from_iterable(map(self._score, pools(cut, _size))))

    def _cut(self, characters: str) -> Iterator[_Window]:
        config = self.model.config
        bounds = sentences(characters, config.sentence_ends, config.closing_marks)
        for start, end in joined(bounds, config.window) if config.context else bounds:
            marks = self.guide.marks(characters[start:end]) if self.guide.has_names else {}
            for w in windows(start, end, self.window, self.overlap):
                kept = range(w.keep_start - start, w.keep_end - start) if marks else ()
                yield _Window(
                    characters[w.start : w.end],
                    slice(w.keep_start - w.start, w.keep_end - w.start),
                    w.end < end,
                    {own: marks[at] for own, at in enumerate(kept) if at in marks},
                )

    def _score(self, pool: list[_Window]) -> list[Stretch]:
        sizes = list(map(_size, pool))
        rows = pack(sizes, min(WIDTH, self.model.config.max_window) if self.packs else 1)
        budget = _CPU_BATCH if self.device.type == "cpu" else _ACCELERATOR_BATCH
        filled = ([pool[index] for index in row] for row in rows)
        scored = in_batches(
            self._emit, filled, lambda row: sum(map(_size, row)), budget, self.batch_size
        )
        parts = dict(zip(chain.from_iterable(rows), chain.from_iterable(scored), strict=True))
        return [parts[index] for index in range(len(pool))]

    @torch.no_grad()
    def _emit(self, batch: list[list[_Window]]) -> list[list[Stretch]]:
        emissions = self._emissions(batch)
        added = torch.from_numpy(self.guide.mask).repeat(*emissions.shape[:2], 1)
        places = [list(accumulate(map(_size, row[:-1]), initial=1)) for row in batch]
        for scores, row, starts in zip(added.numpy(), batch, places, strict=True):
            for window, start in zip(row, starts, strict=True):
                for at, mark in window.marks.items():
                    scores[start + window.keep.start + at] += mark * self.decoder.temperature
        emissions = emissions + added.to(emissions.device)
        self.progress(sum(window.keep.stop - window.keep.start for row in batch for window in row))
        return [
            [
                Stretch(
                    w.characters[w.keep],
                    own[at + w.keep.start : at + w.keep.stop],
                    False,
                    w.goes_on,
                )
                for w, at in zip(row, starts, strict=True)
            ]
            for own, row, starts in zip(emissions, batch, places, strict=True)
        ]

    def _emissions(self, batch: list[list[_Window]]) -> Tensor:
        ids = [[i for window in row for i in self.ids.encode(window.characters)] for row in batch]
        segments = [
            [n for n, window in enumerate(row, 1) for _ in range(_size(window))] for row in batch
        ]
        inputs = (
            padded([torch.from_numpy(np.array(row, np.int64)) for row in rows], value, self.device)[
                0
            ]
            for rows, value in ((ids, self.ids.padding), (segments, 0))
        )
        was_training = self.model.training
        try:
            model = self.model.eval() if was_training else self.model
            emissions = model.emit(*inputs, packed=max(map(len, batch)) > 1)[0].float()
        finally:
            if was_training:
                self.model.train()
        if not emissions.isfinite().all():
            raise FloatingPointError("the model's scores are not finite: its training diverged")
        return emissions


def _size(window: _Window) -> int:
    return len(window.characters) + 2


def decoded(decoder: Decoder, stretches: Iterable[Stretch]) -> Iterator[Decoded]:
    return in_batches(decoder, stretches, lambda stretch: len(stretch.characters), POOL // 4)


def _placed(text: str, length: int, paths: Iterator[Decoded]) -> Iterator[Tagging]:
    offsets, done = each_position(text), 0
    while done < length:
        path = next(paths)
        yield Tagging(text, done, list(islice(offsets, len(path.tags))), path)
        done += len(path.tags)
