"""Grouping a stream of items by length, so that little is padded and the order is kept."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

POOL = 32_768  # positions gathered before they are sorted by length
_SIMILAR = 0.9  # a batch that is large enough to run at full speed takes nothing shorter than this

T = TypeVar("T")
R = TypeVar("R")


def pools(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    pool: list[T] = []
    total = 0
    for item in items:
        pool.append(item)
        total += size(item) + 1
        if total >= POOL:
            yield pool
            pool, total = [], 0
    if pool:
        yield pool


def in_batches(
    run: Callable[[list[T]], list[R]],
    items: Iterable[T],
    size: Callable[[T], int],
    budget: int,
    rows: int | None = None,
) -> Iterator[R]:
    """`run` gets `rows` items at a time, or else as many as make `budget` padded positions."""
    for pool in pools(items, size):
        sizes = list(map(size, pool))
        order = sorted(range(len(pool)), key=sizes.__getitem__, reverse=True)
        results: dict[int, R] = {}
        while (done := len(results)) < len(order):
            longest = sizes[order[done]]
            batch = order[done : done + (rows or max(1, budget // longest))]
            enough = rows or budget // (4 * longest)
            batch[enough:] = (i for i in batch[enough:] if sizes[i] >= _SIMILAR * longest)
            results.update(zip(batch, run([pool[index] for index in batch]), strict=True))
        yield from map(results.pop, range(len(pool)))


def padded(rows: list[Tensor], value: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """The rows side by side, and which places are theirs."""
    joined = pad_sequence(rows, batch_first=True, padding_value=value)
    mask = torch.arange(joined.size(1)) < torch.tensor([len(row) for row in rows])[:, None]
    return joined.to(device), mask.to(device)
