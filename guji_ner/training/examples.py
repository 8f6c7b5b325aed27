"""Windows of labelled text as rows of ids, in an order that depends only on seed and epoch."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset, Sampler

from ..characters import CharacterIds, position_starts, visible
from ..configuration import RobertaForBMESTaggingConfig
from ..documents.document import Document, covered, tag_sequence
from ..documents.marking import marked_types
from ..documents.punctuation import unpunctuated
from ..tags import IGNORED

FILLER = -1
"""The index of an empty row, which holds a place in a batch and adds no loss."""

_MOST_RUN_TOGETHER = 3  # windows

Example = dict[str, Any]
"""The model's inputs for one text."""


class Examples(Dataset[Example]):
    """N windows, each of which an epoch reads once, with or without its punctuation.

    Rows 0 to N - 1 are the windows. If punctuation is dropped, row N + i is window i without it,
    run together with the next few as it would be in such an edition. The last row is the filler.
    """

    batches_sorted_together = 50

    def __init__(
        self,
        windows: Sequence[Document],
        ids: CharacterIds,
        config: RobertaForBMESTaggingConfig,
        drop_punctuation: float,
    ) -> None:
        self.size = len(windows)
        self.drop_punctuation = drop_punctuation
        self.padding = {"input_ids": ids.padding, "attention_mask": 0, "labels": IGNORED}
        encode = window_encoder(windows, ids, config)
        bare = [encode(unpunctuated(window)) for window in windows] if drop_punctuation else []
        self.run_together = [_run_together(bare, i, config.window) for i in range(len(bare))]
        self.rows = [encode(window) for window in windows]
        self.rows += [_joined(bare[taken]) for taken in self.run_together]
        self.rows.append(encode(Document("")))
        self.has_unmarked_types = "marked_types" in self.rows[0]
        if self.has_unmarked_types:
            self.padding["marked_types"] = True

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> Example:
        return self.rows[index]

    def __getitems__(self, indices: list[int]) -> list[Example]:
        """A DataLoader's batch. Fillers are left out, unless it would then be empty."""
        return [self[index] for index in indices if index != FILLER] or [self[FILLER]]

    def draw(self, seed: int, epoch: int) -> Iterator[list[int]]:
        """This epoch's rows, each followed by a filler for every further window that it takes in.

        The fillers give every epoch the same number of steps.
        """
        generator = random.Random(f"rows/{seed}/{epoch}")
        first = 0
        while first < self.size:
            if generator.random() < self.drop_punctuation:
                row, stop = self.size + first, self.run_together[first].stop
            else:
                row, stop = first, first + 1
            yield [row] + [FILLER] * (stop - first - 1)
            first = stop

    def collate(self, batch: list[Example]) -> dict[str, Tensor]:
        tensors = {}
        for key, padding in self.padding.items():
            rows = [torch.tensor(row[key]) for row in batch]
            tensors[key] = pad_sequence(rows, batch_first=True, padding_value=padding)
        return tensors


def window_encoder(
    windows: Sequence[Document], ids: CharacterIds, config: RobertaForBMESTaggingConfig
) -> Callable[[Document], Example]:
    """If one of `windows` marks only some of the model's types, every row gets `marked_types`."""
    has_unmarked_types = not all(all(_marks(window, config.entity_types)) for window in windows)
    tag_ids = config.tag_ids

    def encode(window: Document) -> Example:
        row = _encode(window, ids, tag_ids)
        if has_unmarked_types:
            row["marked_types"] = _marks(window, config.entity_types)
        return row

    return encode


def _marks(window: Document, types: Sequence[str]) -> list[bool]:
    marked = marked_types(window)
    return [marked is None or label in marked for label in types]


def _encode(window: Document, ids: CharacterIds, tag_ids: Mapping[str, int]) -> Example:
    starts = position_starts(window.text)
    labels = [tag_ids.get(tag, IGNORED) for tag in tag_sequence(window, starts)]
    for run in window.broken:  # what the labeller meant is unknown, so it is not taught as O
        for at in range(*covered(starts, run)):
            labels[at] = IGNORED
    input_ids = ids.encode(visible(window.text))
    return {
        "input_ids": input_ids,
        "attention_mask": [1] * len(input_ids),
        "labels": [IGNORED, *labels, IGNORED],
    }


def _run_together(rows: Sequence[Example], first: int, room: int) -> slice:
    """The row `first`, and those after it that fit in `room` and mark the same types."""
    room -= len(rows[first]["labels"]) - 2
    stop = first + 1
    for row in rows[stop : first + _MOST_RUN_TOGETHER]:
        room -= len(row["labels"]) - 2
        if room < 0 or row.get("marked_types") != rows[first].get("marked_types"):
            break
        stop += 1
    return slice(first, stop)


def _joined(rows: Sequence[Example]) -> Example:
    whole = dict(rows[0])
    for row in rows[1:]:
        for key in ("input_ids", "attention_mask", "labels"):
            whole[key] = whole[key][:-1] + row[key][1:]  # without the [SEP] and [CLS] between
    return whole


class LengthSampler(Sampler[int]):
    """Rows of like length, `per_update` at a time, however devices and steps share them.

    transformers' own grouping by length cannot be resumed exactly.
    """

    def __init__(
        self,
        examples: Examples,
        per_update: int,
        multiple_of: int,
        seed: int,
        epoch: Callable[[], int],
    ) -> None:
        self.examples = examples
        self.per_update = per_update
        self.seed = seed
        self.epoch = epoch
        # Without fillers, accelerate evens out the last batch by repeating real rows.
        self.fillers = -len(examples) % multiple_of

    def __len__(self) -> int:
        return len(self.examples) + self.fillers

    def __iter__(self) -> Iterator[int]:
        generator = random.Random(f"{self.seed}/{self.epoch()}")
        drawn = list(self.examples.draw(self.seed, self.epoch()))
        generator.shuffle(drawn)
        # A filler takes its row's length, so that sorting keeps it in the batch that it lightens.
        order = [
            (len(self.examples[row]["input_ids"]), index)
            for row, *fillers in drawn
            for index in (row, *fillers)
        ]

        size = self.per_update
        pool_size = size * self.examples.batches_sorted_together
        left_over = len(order) % size  # these make the one short batch, which must come last
        batches = []
        for start in range(left_over, len(order), pool_size):
            pool = sorted(order[start : start + pool_size], key=itemgetter(0))
            batches += [pool[at : at + size] for at in range(0, len(pool), size)]
        generator.shuffle(batches)
        batches.append(order[:left_over])
        yield from (index for batch in batches for _, index in batch)
        yield from [FILLER] * self.fillers
