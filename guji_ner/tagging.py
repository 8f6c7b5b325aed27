"""From texts of any length to a tag for each position: cut, batch, stitch, decode.

Every stage is a generator, so memory does not grow with the length of a text.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import torch

from .batches import POOL, in_batches, padded, pools
from .characters import CharacterIds, each_position, visible
from .decoding import Decoded, Decoder, Stretch
from .names import Guide, Marks
from .windows import OVERLAP, joined, sentences, windows

_CPU_BATCH, _ACCELERATOR_BATCH = 2_048, 16_384  # padded positions in one call of the encoder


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
        budget = _CPU_BATCH if self.device.type == "cpu" else _ACCELERATOR_BATCH
        cut = chain.from_iterable(map(self._cut, texts))
        scored = in_batches(
            self._emit, cut, lambda window: len(window.characters) + 2, budget, self.batch_size
        )
        return self.decoder.stitch(scored)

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

    @torch.no_grad()
    def _emit(self, batch: list[_Window]) -> list[Stretch]:
        rows = [torch.tensor(self.ids.encode(window.characters)) for window in batch]
        ids, mask = padded(rows, self.ids.padding, self.device)
        was_training = self.model.training
        try:
            model = self.model.eval() if was_training else self.model
            emissions = model.emit(ids, mask.long())[0].float()[:, 1:]
        finally:
            if was_training:
                self.model.train()
        if not emissions.isfinite().all():
            raise FloatingPointError("the model's scores are not finite: its training diverged")

        added = torch.from_numpy(self.guide.mask).repeat(*emissions.shape[:2], 1)
        for row, window in zip(added.numpy(), batch, strict=True):
            for at, scores in window.marks.items():
                row[window.keep.start + at] += scores * self.decoder.temperature
        emissions = emissions + added.to(emissions.device)
        parts = [
            Stretch(window.characters[window.keep], row[window.keep], goes_on=window.goes_on)
            for row, window in zip(emissions, batch, strict=True)
        ]
        self.progress(sum(len(part.characters) for part in parts))
        return parts


def decoded(decoder: Decoder, stretches: Iterable[Stretch]) -> Iterator[Decoded]:
    return in_batches(decoder, stretches, lambda stretch: len(stretch.characters), POOL // 4)


def _placed(text: str, length: int, paths: Iterator[Decoded]) -> Iterator[Tagging]:
    offsets, done = each_position(text), 0
    while done < length:
        path = next(paths)
        yield Tagging(text, done, list(islice(offsets, len(path.tags))), path)
        done += len(path.tags)
