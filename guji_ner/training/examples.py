"""Sentences as tensors, in an order that depends only on the seed and the epoch."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset, Sampler

from ..characters import CharacterIds, position_starts, visible
from ..documents.document import Document, covered, tag_sequence
from ..documents.marking import marked_types
from ..documents.punctuation import unpunctuated
from ..tags import IGNORED

FILLER = -1
"""The index of an empty sentence, which holds a place in a batch and adds no loss."""

_BATCHES_SORTED_TOGETHER = 50
_RUN_ON = 3  # sentences

Example = dict[str, list[int]]


class Examples(Dataset[Example]):
    """The rows are the sentences, then each without its punctuation if need be, then the filler.

    Without punctuation a sentence runs on into the next few, as it would in such an edition.
    """

    def __init__(
        self, sentences: Sequence[Document], ids: CharacterIds, config: Any, drop_punctuation: float
    ) -> None:
        self.padding = {"input_ids": ids.padding, "attention_mask": 0, "labels": IGNORED}
        self.size, self.drop_punctuation = len(sentences), drop_punctuation
        bare = map(unpunctuated, sentences if drop_punctuation else ())
        documents = [*sentences, *bare, Document("")]
        self.rows = [_encode(document, ids, config.label2id) for document in documents]
        types = config.entity_types
        marked = [types if (own := marked_types(d)) is None else own for d in documents]
        self.partial = not all(set(types) <= set(own) for own in marked)
        if self.partial:
            self.padding["marked_types"] = True
            for row, own in zip(self.rows, marked, strict=True):
                row["marked_types"] = [label in own for label in types]
        alone = self.rows[self.size : -1]
        self.runs = [_run_on(alone, first, config.window) for first in range(len(alone))]
        self.rows[self.size : -1] = [_joined(alone[run]) for run in self.runs]

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> Example:
        return self.rows[index]

    def __getitems__(self, indices: list[int]) -> list[Example]:
        return [self[index] for index in indices if index != FILLER] or [self[FILLER]]

    def draw(self, seed: int, epoch: int) -> Iterator[list[int]]:
        """Rows that hold each sentence once. A row has a filler for each one that it runs into,
        so that every epoch has the same number of steps.
        """
        generator = random.Random(f"rows/{seed}/{epoch}")
        first = 0
        while first < self.size:
            if generator.random() < self.drop_punctuation:
                row, stop = self.size + first, self.runs[first].stop
            else:
                row, stop = first, first + 1
            yield [row, *[FILLER] * (stop - first - 1)]
            first = stop

    def collate(self, batch: list[Example]) -> dict[str, Tensor]:
        return {
            key: pad_sequence([torch.tensor(row[key]) for row in batch], True, value)
            for key, value in self.padding.items()
        }


def _encode(sentence: Document, ids: CharacterIds, tag_ids: Mapping[str, int]) -> Example:
    starts = position_starts(sentence.text)
    labels = [tag_ids.get(tag, IGNORED) for tag in tag_sequence(sentence, starts)]
    for run in sentence.broken:  # what the labeller meant is unknown, so it is not taught as O
        for at in range(*covered(starts, run)):
            labels[at] = IGNORED
    input_ids = ids.encode(visible(sentence.text))
    return {
        "input_ids": input_ids,
        "attention_mask": [1] * len(input_ids),
        "labels": [IGNORED, *labels, IGNORED],
    }


def _run_on(rows: Sequence[Example], first: int, window: int) -> slice:
    stop, room = first + 1, window - len(rows[first]["labels"][1:-1])
    for row in rows[stop : first + _RUN_ON]:
        room -= len(row["labels"][1:-1])
        if room < 0 or row.get("marked_types") != rows[first].get("marked_types"):
            break
        stop += 1
    return slice(first, stop)


def _joined(rows: Sequence[Example]) -> Example:
    whole = dict(rows[0])
    for row in rows[1:]:
        for key in ("input_ids", "attention_mask", "labels"):
            whole[key] = whole[key][:-1] + row[key][1:]
    return whole


class LengthSampler(Sampler[int]):
    """Sentences of like length, `per_update` at a time, however devices and steps share them."""

    def __init__(
        self,
        examples: Examples,
        per_update: int,
        multiple_of: int,
        seed: int,
        epoch: Callable[[], int],
    ) -> None:
        self.examples, self.per_update, self.seed, self.epoch = examples, per_update, seed, epoch
        # Without fillers, accelerate evens out the last batch by repeating real sentences.
        self.fillers = -len(examples) % multiple_of

    def __len__(self) -> int:
        return len(self.examples) + self.fillers

    def __iter__(self) -> Iterator[int]:
        generator = random.Random(f"{self.seed}/{self.epoch()}")
        drawn = list(self.examples.draw(self.seed, self.epoch()))
        generator.shuffle(drawn)
        order = [
            (len(self.examples[indices[0]]["input_ids"]), index)
            for indices in drawn
            for index in indices
        ]
        size = self.per_update
        remainder, order = order[: len(order) % size], order[len(order) % size :]
        batches = []
        for start in range(0, len(order), pool_size := size * _BATCHES_SORTED_TOGETHER):
            pool = sorted(order[start : start + pool_size], key=itemgetter(0))
            batches += [pool[at : at + size] for at in range(0, len(pool), size)]
        generator.shuffle(batches)
        yield from (index for batch in [*batches, remainder] for _, index in batch)
        yield from [FILLER] * self.fillers
