"""The processes that `accelerate launch` or `torchrun` started."""

import heapq
import os
from collections.abc import Mapping
from datetime import timedelta
from functools import cached_property
from typing import Any, TypeVar

from ..errors import GujiNerError, as_user_error

T = TypeVar("T")


def asked_for() -> int:
    """How many there should be."""
    # `accelerate launch --cpu --num_processes 2` names a meeting place, then starts one process.
    launched = {"ACCELERATE_USE_CPU", "MASTER_ADDR"} <= set(os.environ)
    return int(os.environ.get("WORLD_SIZE", 2 if launched else 1))


def require_one(work: str, advice: str = "") -> None:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise GujiNerError(f"{work} runs in one process{advice}")


def require_all(running: int) -> None:
    if running == 1 and asked_for() > 1:
        raise GujiNerError(
            "several processes were asked for, but this one would work alone; use `accelerate "
            "launch --multi_gpu --num_processes N`, which also works on CPUs, and not --cpu"
        )


class Processes:
    """Shares out independent jobs. A team of one needs no torch."""

    def __init__(self) -> None:
        self.size, self.rank = 1, 0
        if asked_for() > 1:
            self.size, self.rank = self._state.num_processes, self._state.process_index
            require_all(self.size)

    @cached_property
    def _state(self) -> Any:
        import torch
        from accelerate import PartialState

        # One process can finish its share days before another.
        with as_user_error("WORLD_SIZE asks for several processes, but they cannot meet"):
            return PartialState(cpu=not torch.cuda.is_available(), timeout=timedelta(days=20))

    @property
    def device(self) -> str | None:
        return str(self._state.device) if self.size > 1 else None

    def share(self, costs: Mapping[T, int]) -> list[T]:
        """This process's jobs, in their order. The costliest go first, to whoever has least."""
        loads, mine = [(0, rank) for rank in range(self.size)], set()
        for job in sorted(costs, key=costs.__getitem__, reverse=True):
            load, rank = loads[0]
            heapq.heapreplace(loads, (load + costs[job] + 1, rank))
            if rank == self.rank:
                mine.add(job)
        return [job for job in costs if job in mine]

    def gather(self, value: T) -> list[T]:
        """Wait for all processes, and give the value of each."""
        if self.size == 1:
            return [value]
        from accelerate.utils import gather_object

        return gather_object([value])

    def disband(self) -> None:
        if self.size > 1:
            self._state.destroy_process_group()
