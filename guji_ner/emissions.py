"""From texts of any length to the model's score for each tag at each position.

Texts are cut into windows, short windows share a row, and rows of like length share a batch. The
scores come back in the order of the text.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .batching import in_batches, pools
from .characters import CharacterIds
from .constraints import Biases, Constraints
from .linear_kernels import quickest_linear
from .onnx_encoder import torch_on_one_thread
from .packed_rows import ROW_WIDTH, pack
from .pauses import likeliest_marks
from .tagging_model import Emitted, TaggingModel
from .windows import OVERLAP, joined, sentences, windows

# Padded positions in one call of the encoder.
_CPU_BATCH = 1_024
_ACCELERATOR_BATCH = 16_384

Progress = Callable[[int], object]
"""Is told how many more positions are done."""


class ScoredStretch(NamedTuple):
    """Consecutive positions of one sentence, with their emissions (T, K)."""

    characters: str
    emissions: Tensor
    goes_on: bool = False  # the sentence does not end here
    restarts: bool = False  # its first position repeats the last of the stretch before
    marks: str = ""  # the pause after each position, as `likeliest_marks` gives it


@dataclass(slots=True)
class _Input:
    """What the encoder reads of one window."""

    characters: str
    kept: slice  # the rest is context, which a neighbouring window scores better
    goes_on: bool
    biases: Biases  # by position among those kept

    def __len__(self) -> int:
        return len(self.characters) + 2  # with [CLS] and [SEP]


_Row = list[_Input]


class EmissionScorer:
    """Cuts text by the rule that the model was trained with, and runs the model on the pieces."""

    def __init__(
        self,
        model: TaggingModel,
        ids: CharacterIds,
        constraints: Constraints,
        stride: int | None,
        batch_size: int | None,
        device: torch.device,
    ) -> None:
        config = model.config
        if stride is not None and not 0 <= stride < config.max_window:
            raise ValueError(f"stride must be from 0 to {config.max_window - 1}, not {stride}")
        if batch_size is not None and batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}")
        self.model = model
        self.ids = ids
        self.constraints = constraints
        self.batch_size = batch_size
        self.device = device
        self.overlap = int(config.window * OVERLAP) if stride is None else stride
        self.window = min(max(config.window, 2 * self.overlap), config.max_window)
        # A BiLSTM would mix the texts of a row, and `batch_size` counts windows, not rows.
        shares_rows = batch_size is None and not config.use_bilstm
        self.row_width = min(ROW_WIDTH, config.max_window) if shares_rows else 1

    def score(
        self, texts: Iterable[str], progress: Progress | None = None
    ) -> Iterator[ScoredStretch]:
        """A stretch for each window of the `visible` texts. Together they tile the texts."""
        budget = _CPU_BATCH if self.device.type == "cpu" else _ACCELERATOR_BATCH
        config = self.model.config
        is_mostly_onnx = config.exported and not config.companion and not config.use_bilstm

        def score_batch(batch: list[_Row]) -> list[list[ScoredStretch]]:
            with torch_on_one_thread() if is_mostly_onnx else nullcontext():
                return self._score_batch(batch, progress)

        for pool in pools(chain.from_iterable(map(self._cut, texts)), len):
            packing = pack([len(window) for window in pool], self.row_width)
            rows = [[pool[index] for index in indices] for indices in packing]
            scored = in_batches(score_batch, rows, _row_length, budget, self.batch_size)
            stretches: dict[int, ScoredStretch] = {}
            for indices, row in zip(packing, scored, strict=True):
                stretches.update(zip(indices, row, strict=True))
            for index in range(len(pool)):
                yield stretches[index]

    def _cut(self, characters: str) -> Iterator[_Input]:
        config = self.model.config
        bounds = sentences(characters, config.sentence_ends, config.closing_marks)
        if config.context:
            bounds = joined(bounds, config.window)
        for start, end in bounds:
            sentence = characters[start:end]
            biases = self.constraints.name_biases(sentence) if self.constraints.has_names else {}
            for window in windows(0, len(sentence), self.window, self.overlap):
                kept = range(window.keep_start, window.keep_end) if biases else range(0)
                yield _Input(
                    sentence[window.start : window.end],
                    slice(window.keep_start - window.start, window.keep_end - window.start),
                    goes_on=window.end < len(sentence),
                    biases={at - kept.start: biases[at] for at in kept if at in biases},
                )

    @torch.no_grad()
    def _score_batch(
        self, batch: list[_Row], progress: Progress | None
    ) -> list[list[ScoredStretch]]:
        emissions, pause_logits = self._run_model(batch)
        emissions = emissions + torch.from_numpy(self.constraints.type_bias).to(emissions.device)
        marks = [""] * len(batch)
        if pause_logits is not None:
            marks = likeliest_marks(pause_logits, self.model.config.pause_marks)
        scored = [list(self._unpack(*each)) for each in zip(batch, emissions, marks, strict=True)]
        if progress is not None:
            progress(sum(len(stretch.characters) for row in scored for stretch in row))
        return scored

    def _run_model(self, batch: list[_Row]) -> Emitted:
        """The scores of each position, [CLS] and [SEP] included."""
        shape = len(batch), max(map(_row_length, batch))
        input_ids = np.full(shape, self.ids.padding, np.int64)
        segments = np.zeros(shape, np.int64)
        for number, row in enumerate(batch):
            start = 0
            for segment, window in enumerate(row, 1):
                end = start + len(window)
                input_ids[number, start:end] = self.ids.encode(window.characters)
                segments[number, start:end] = segment
                start = end

        was_training = self.model.training  # as when a Trainer evaluates
        if was_training:
            self.model.train(False)
        try:
            with quickest_linear(input_ids.size, self.device):
                emissions, pause_logits = self.model.emit(
                    torch.from_numpy(input_ids).to(self.device),
                    torch.from_numpy(segments).to(self.device),
                    packed=any(len(row) > 1 for row in batch),
                )
        finally:
            if was_training:
                self.model.train()
        if not emissions.isfinite().all():
            raise FloatingPointError("the model's scores are not finite: its training diverged")
        return Emitted(emissions.float(), pause_logits)

    def _unpack(self, row: _Row, emissions: Tensor, marks: str) -> Iterator[ScoredStretch]:
        first = 1  # after [CLS]
        for window in row:
            in_row = slice(first + window.kept.start, first + window.kept.stop)
            kept = emissions[in_row]
            if window.biases:
                biases = np.zeros(kept.shape, np.float32)
                biases[list(window.biases)] = list(window.biases.values())
                # Decoding divides all scores by the temperature, which must not weaken a list.
                biases *= self.model.config.score_temperature
                kept = kept + torch.from_numpy(biases).to(kept.device)
            yield ScoredStretch(
                window.characters[window.kept], kept, window.goes_on, marks=marks[in_row]
            )
            first += len(window)


def _row_length(row: _Row) -> int:
    return sum(map(len, row))
