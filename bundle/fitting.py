"""Training on one core of a CPU, which goes on from where it was stopped."""

import copy
from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from .losses import label_loss, pause_loss, teacher_loss
from .network import Network
from .phrases import PhraseTable
from .sampling import Batch, Sampler
from .stages import Stage

_SAVE_EVERY = 100  # steps
_WEIGHT_DECAY = 0.05
_MOMENTUM = 0.95
_PAUSE_WEIGHT = 0.7
_TEACHER_MEMORY = 300  # steps, over which the teacher's weights are the mean of the network's


class Optimiser:
    """Muon (Jordan et al., 2024) for the encoder's matrices, and AdamW for the rest."""

    MATRIX_RATE, OTHER_RATE = 8e-4, 1.2e-3

    def __init__(self, network: Network) -> None:
        matrices = [p for p in network.encoder.encoder.parameters() if p.ndim == 2]
        others = [p for p in network.parameters() if all(p is not m for m in matrices)]
        groups = [
            {"params": [p for p in others if p.ndim == 2], "weight_decay": _WEIGHT_DECAY},
            {"params": [p for p in others if p.ndim == 1], "weight_decay": 0.0},
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-7, fused=True)
        self.muon = torch.optim.Muon(
            matrices, weight_decay=_WEIGHT_DECAY, momentum=_MOMENTUM, adjust_lr_fn="match_rms_adamw"
        )

    def step(self, share: float) -> None:
        for optimiser, rate in (self.adam, self.OTHER_RATE), (self.muon, self.MATRIX_RATE):
            for group in optimiser.param_groups:
                group["lr"] = share * rate
            optimiser.step()
            optimiser.zero_grad()


class Training:
    """All that a run has learnt after `done` steps."""

    def __init__(self, network: Network, table: PhraseTable) -> None:
        self.network, self.table, self.done = network, table, 0
        self.teacher = copy.deepcopy(network).requires_grad_(False)
        self.optimiser = Optimiser(network)

    def fit(self, stage: Stage, sampler: Sampler, checkpoint: Path) -> None:
        steps = range(self.done, stage.steps.stop)
        progress = tqdm(steps, stage.name, steps.stop, initial=self.done, mininterval=20)
        recent: list[list[float]] = []
        for step in progress:
            recent = [*recent[1 - _SAVE_EVERY :], self.step(sampler.draw(step), stage.rate(step))]
            labels, teacher, pauses = (f"{loss:.4f}" for loss in np.mean(recent, axis=0))
            progress.set_postfix(labels=labels, teacher=teacher, pauses=pauses, refresh=False)
            if self.done % _SAVE_EVERY == 0 or self.done == steps.stop:
                self.save(checkpoint)

    def step(self, batch: Batch, rate: float) -> list[float]:
        """Gives the three losses, for each position of the batch."""
        network, positions = self.network, batch.rows.numel()
        states = network(
            batch.rows, self.table.look_up(batch.rows, batch.folds, batch.known_phrases)
        )
        labels = label_loss(network, states, batch) / positions
        teacher = teacher_loss(network, states, batch, self.teacher, self.table) / positions
        pauses = pause_loss(network, states, batch) / positions
        (labels + teacher + _PAUSE_WEIGHT * pauses).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        self.optimiser.step(rate)
        for mean, latest in zip(self.teacher.parameters(), network.parameters(), strict=True):
            mean.lerp_(latest.detach(), 1 / _TEACHER_MEMORY)
        self.done += 1
        return [labels.item(), teacher.item(), pauses.item()]

    def save(self, checkpoint: Path) -> None:
        """A file that exists is complete, wherever the run was stopped."""
        partial = checkpoint.with_suffix(".partial")
        state = {name: part.state_dict() for name, part in self._parts().items()}
        torch.save({**state, "done": self.done}, partial)
        partial.replace(checkpoint)

    def resume(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint)
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
        self.done = state["done"]

    def _parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {
            "network": self.network,
            "teacher": self.teacher,
            "adam": self.optimiser.adam,
            "muon": self.optimiser.muon,
        }
