"""The processes that `accelerate launch` or `torchrun` started."""

import atexit
import heapq
import os
from collections.abc import Mapping
from datetime import timedelta
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from ..errors import GujiNerError, as_user_error

if TYPE_CHECKING:
    from accelerate import PartialState

T = TypeVar("T")


def asked_for() -> int:
    """How many there should be."""
    # `accelerate launch --cpu --num_processes 2` names a meeting place, then starts one process.
    launched = {"ACCELERATE_USE_CPU", "MASTER_ADDR"} <= set(os.environ)
    return int(os.environ.get("WORLD_SIZE", 2 if launched else 1))


def is_first() -> bool:
    """Whether this is the process that speaks for all."""
    return os.environ.get("RANK", "0") == "0"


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
    """This process among the others, for sharing out independent work. One alone needs no torch."""

    def __init__(self) -> None:
        self.size = 1
        self.rank = 0
        self.device: str | None = None
        if asked_for() > 1:
            state = _meet()
            require_all(state.num_processes)
            self.size = state.num_processes
            self.rank = state.process_index
            self.device = str(state.device)

    def share(self, costs: Mapping[T, int]) -> list[T]:
        """This process's items, in their order. The costliest go first, to whoever has least."""
        loads = [(0, rank) for rank in range(self.size)]
        own = set()
        for item in sorted(costs, key=costs.__getitem__, reverse=True):
            load, rank = loads[0]
            heapq.heapreplace(loads, (load + costs[item] + 1, rank))  # empty items are shared too
            if rank == self.rank:
                own.add(item)
        return [item for item in costs if item in own]

    def gather(self, value: T) -> list[T]:
        """Wait for all processes, and give the value of each."""
        if self.size == 1:
            return [value]
        from accelerate.utils import gather_object

        return gather_object([value])


@cache
def _meet() -> "PartialState":
    import torch
    from accelerate import PartialState

    with as_user_error("WORLD_SIZE asks for several processes, but they cannot meet"):
        # Imported later, as transformers would, this keeps the process group as a default argument.
        # The group's threads then outlive its destruction, and can abort the process as it exits.
        import_module("torch.distributed.nn.functional")
        # One process can finish its share days before another.
        state = PartialState(cpu=not torch.cuda.is_available(), timeout=timedelta(days=20))
    atexit.register(state.destroy_process_group)
    return state
