"""Timing several sides in one run."""

import statistics
import time
from collections.abc import Callable, Mapping

import torch
from tqdm import tqdm


def medians(
    sides: Mapping[str, Callable[[], object]],
    repeats: int,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Seconds for each side. The sides take turns, so that a slow spell falls on them all."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for name in tqdm([*sides] * repeats, desc="timing", leave=False, disable=None):
        _wait()
        start = clock()
        sides[name]()
        _wait()
        seconds[name].append(clock() - start)
    return {name: statistics.median(times) for name, times in seconds.items()}


def _wait() -> None:
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
