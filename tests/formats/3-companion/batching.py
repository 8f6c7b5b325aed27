"""Running a stream of items in batches of like length, with the results in the stream's order."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

POOL_SIZE = 32_768  # positions that are read ahead, to be sorted by length
_LIKE_LENGTH = 0.9  # of a batch's longest item

Item = TypeVar("Item")
Result = TypeVar("Result")


def pools(items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """The stream in lists of about `POOL_SIZE` positions."""
    pool: list[Item] = []
    positions = 0
    for item in items:
        pool.append(item)
        positions += length(item) + 1  # so that an endless stream of empty items fills it too
        if positions >= POOL_SIZE:
            yield pool
            pool, positions = [], 0
    if pool:
        yield pool


def in_batches(
    run: Callable[[list[Item]], list[Result]],
    items: Iterable[Item],
    length: Callable[[Item], int],
    budget: int,
    batch_size: int | None = None,
) -> Iterator[Result]:
    """`run` gets `batch_size` items at a time, or else as many as fit `budget` when padded."""
    for pool in pools(items, length):
        results: dict[int, Result] = {}
        for batch in _batches([length(item) for item in pool], budget, batch_size):
            results.update(zip(batch, run([pool[index] for index in batch]), strict=True))
        for index in range(len(pool)):
            yield results.pop(index)


def _batches(lengths: list[int], budget: int, batch_size: int | None) -> Iterator[list[int]]:
    """Indices into `lengths`, from the longest down."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    done = 0
    while done < len(order):
        if batch_size:
            batch = order[done : done + batch_size]
        else:
            longest = lengths[order[done]]
            fitting = order[done : done + max(1, budget // longest)]
            # A quarter of the budget runs at full speed. Beyond it, padding is a plain loss.
            enough = budget // (4 * longest)
            alike = [i for i in fitting[enough:] if lengths[i] >= _LIKE_LENGTH * longest]
            batch = fitting[:enough] + alike
        yield batch
        done += len(batch)


def padded(rows: list[Tensor], value: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The rows as one tensor (B, T, ...), and the mask (B, T) of what is not padding."""
    together = pad_sequence(rows, batch_first=True, padding_value=value)
    lengths = torch.tensor([len(row) for row in rows])
    mask = torch.arange(together.size(1)) < lengths[:, None]
    return together.to(device), mask.to(device)
