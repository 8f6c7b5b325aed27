"""One stage of training on a CPU, which goes on from where it was stopped."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import nll_loss
from tqdm import tqdm

from guji_ner.tags import OUTSIDE

from .network import Network
from .sampling import Batch, Sampler

_BATCHES = 6  # in a step
_WARM_UP = 40  # steps
_SAVE_EVERY = 50  # steps
_WEIGHT_DECAY = 0.05
_MOMENTUM = 0.95


@dataclass(frozen=True)
class Schedule:
    """The learning rate runs in a straight line between two shares of its full size."""

    steps: int
    first: float
    last: float
    seed: int

    def share(self, step: int) -> float:
        line = self.first + (self.last - self.first) * step / self.steps
        return line * min(1.0, (step + 1) / _WARM_UP)


class Optimiser:
    """Muon (Jordan et al., 2024) for the encoder's matrices, and AdamW for the rest.

    torch's own Muon works in bfloat16, which most CPUs can only imitate, very slowly.
    """

    MATRIX_RATE, OTHER_RATE = 8e-4, 1.5e-3

    def __init__(self, network: Network, workers: ThreadPoolExecutor) -> None:
        self.workers = workers
        self.matrices = [p for p in network.encoder.encoder.parameters() if p.ndim == 2]
        self.momenta = [torch.zeros_like(matrix) for matrix in self.matrices]
        others = [p for p in network.parameters() if all(p is not m for m in self.matrices)]
        groups = [
            {"params": [p for p in others if p.ndim == 2], "weight_decay": _WEIGHT_DECAY},
            {"params": [p for p in others if p.ndim == 1], "weight_decay": 0.0},
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-7, fused=True)

    def step(self, share: float) -> None:
        for group in self.adam.param_groups:
            group["lr"] = share * self.OTHER_RATE
        self.adam.step()
        rates = [share * self.MATRIX_RATE] * len(self.matrices)
        list(self.workers.map(_muon_step, self.matrices, self.momenta, rates))


@torch.no_grad()
def _muon_step(matrix: Tensor, momentum: Tensor, rate: float) -> None:
    assert matrix.grad is not None
    momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
    direction = _orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
    as_large_as_adams = 0.2 * max(matrix.shape) ** 0.5
    matrix.mul_(1 - rate * _WEIGHT_DECAY).sub_(direction, alpha=rate * as_large_as_adams)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring every singular value near 1."""
    if matrix.size(0) > matrix.size(1):
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        square = matrix @ matrix.T
        polynomial = torch.addmm(square, square, square, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=3.4445)
    return matrix


def loss_of(network: Network, batch: Batch) -> Tensor:
    """Cross-entropy for each position, under the head of its own corpus."""
    states = network(batch.rows, batch.known_phrases)[:, 1:-1]
    total = torch.zeros(())
    for window, corpus, targets in zip(states, batch.corpora, batch.targets, strict=True):
        scores = network.heads[corpus.head](window).log_softmax(1)
        if corpus.unmarked:  # its O is right wherever one of those types is
            tags = network.tags[corpus.head]
            as_outside = [tag == OUTSIDE or tag[2:] in corpus.unmarked for tag in tags]
            outside = scores[:, as_outside].logsumexp(1, keepdim=True)
            scores = torch.cat([outside, scores[:, 1:]], dim=1)
        total = total + nll_loss(scores, targets.long(), reduction="sum")
    return total / batch.rows.numel()


def fit(network: Network, sampler: Sampler, schedule: Schedule, checkpoint: Path) -> None:
    parameters = list(network.parameters())

    def gradients(seed: Sequence[int]) -> tuple[float, Sequence[Tensor]]:
        loss = loss_of(network, sampler.draw(np.random.default_rng(seed))) / _BATCHES
        return loss.item(), torch.autograd.grad(loss, parameters, materialize_grads=True)

    # A batch for each core. Cores that share one product all wait whenever one of them is busy.
    cores = torch.get_num_threads()
    with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as workers:
        torch.set_num_threads(1)
        optimiser = Optimiser(network, workers)
        done = _resume(network, optimiser, checkpoint) if checkpoint.exists() else 0
        steps = range(done, schedule.steps)
        progress = tqdm(steps, checkpoint.stem, schedule.steps, initial=done, mininterval=10)
        recent: list[float] = []
        for step in progress:
            seeds = [(schedule.seed, step, batch) for batch in range(_BATCHES)]
            losses, parts = zip(*workers.map(gradients, seeds), strict=True)
            for parameter, own in zip(parameters, zip(*parts, strict=True), strict=True):
                parameter.grad = sum(own[1:], own[0])
            nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step(schedule.share(step))
            recent = [*recent[1 - _SAVE_EVERY :], sum(losses)]
            progress.set_postfix(loss=f"{np.mean(recent):.4f}", refresh=False)
            if (step + 1) % _SAVE_EVERY == 0:
                _save(network, optimiser, step + 1, checkpoint)
    torch.set_num_threads(cores)


def save_whole(state: object, path: Path) -> None:
    """A file that exists is complete, wherever the run was stopped."""
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def _save(network: Network, optimiser: Optimiser, done: int, checkpoint: Path) -> None:
    state = {"network": network.state_dict(), "adam": optimiser.adam.state_dict()}
    save_whole({**state, "momenta": optimiser.momenta, "done": done}, checkpoint)


def _resume(network: Network, optimiser: Optimiser, checkpoint: Path) -> int:
    state = torch.load(checkpoint)
    network.load_state_dict(state["network"])
    optimiser.adam.load_state_dict(state["adam"])
    optimiser.momenta = state["momenta"]
    return state["done"]
