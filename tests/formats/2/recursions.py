"""Forward-backward and Viterbi, on scores (T, B, K) and steps (K, K) from a row to a column.

Every text starts and ends in the last state and is padded with it, so the loops need no mask.
They run in NumPy on a CPU, where a call costs a third of torch's, and otherwise in torch on the
scores' device. No step waits for the device.
"""

from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor

NEVER = float("-inf")
_FLOOR = -230.0  # in place of anything smaller, so that no product underflows in float64
_TRUSTED = 1e-35  # with every normaliser above this, the floor adds no more than rounding does
_RESCALE = 4  # steps between normalisers
_RECENTRE = 64  # steps of Viterbi between shifts that keep fp32 precise

_NUMPY = SimpleNamespace(
    dot=np.dot,
    highest=np.maximum.reduce,
    take=lambda array, rows, out=None: array.take(rows, 0, out, "clip"),
)
_TORCH = SimpleNamespace(
    dot=torch.mm,
    highest=torch.amax,
    take=lambda tensor, rows, out=None: torch.index_select(tensor, 0, rows, out=out),
)
_NUMPY_DEVICES = ("cpu",)


def _arrays(*tensors: Tensor) -> tuple[Any, ...]:
    """The functions for a loop, and the same memory as its arrays."""
    if tensors[0].device.type in _NUMPY_DEVICES:
        return _NUMPY, *(tensor.numpy() for tensor in tensors)
    return _TORCH, *tensors


class ScaledSums:
    """Forward-backward in float64 probabilities: one matrix product a position and direction.

    Unless `precise`, the scores are too far apart for that, or no path exists.
    """

    def __init__(self, scores: Tensor, step: Tensor) -> None:
        top, top_step = scores.amax(2, keepdim=True), step.max()
        self.step = (step - top_step).double().clamp_(min=_FLOOR).exp_()
        forward = scores.double().sub_(top).clamp_(min=_FLOOR).exp_()  # weights, until the loop
        backward, reaching = forward.clone(), torch.empty_like(forward[1:])
        scale = forward.new_ones(2, (len(scores) - 2) // _RESCALE + 1, scores.size(1), 1)
        ones = forward.new_ones(len(step), 1)
        xp, column, ahead, back, *passes = _arrays(
            ones, self.step, self.step.T.contiguous(), backward, forward, reaching, *scale
        )
        backs, forwards, reached, forward_totals, backward_totals = passes
        with np.errstate(all="ignore"):  # `precise` tells
            for rows, steps, totals in (
                (list(backs)[::-1], back, backward_totals),
                (forwards, ahead, forward_totals),  # last, so that `reaching` keeps its products
            ):
                for t, (before, here) in enumerate(pairwise(rows)):
                    here *= xp.dot(before, steps, out=reached[t])
                    if t % _RESCALE == 0:
                        here /= xp.dot(here, column, out=totals[t // _RESCALE])

        # For each pair of neighbours: the paths up to the first, and those from the second on.
        self.top_step, self.behind, self.ahead = top_step, forward[:-1], backward[1:]
        joint = reaching.mul_(self.ahead)
        self.overlap = joint.sum(2, keepdim=True)
        self.marginals = joint.div_(self.overlap)  # (T - 1, B, K), from the second position on
        shifts = top.sum((0, 2), dtype=torch.float64) + len(joint) * top_step.double()
        self.log_z = scale[0].log().sum((0, 2)) + forward[-1, :, -1].log() + shifts
        self.precise = bool(torch.minimum(self.overlap.min(), scale.min()) > _TRUSTED)

    def pairs(self, weights: Tensor) -> Tensor:
        """How often each step (K, K) is expected, summed over texts with these `weights` (B,)."""
        behind = self.behind * (weights[:, None] / self.overlap)
        return self.step * (behind.flatten(0, 1).T @ self.ahead.flatten(0, 1))

    def onward(self) -> tuple[Tensor, Tensor]:
        """Log sums (T - 1, B, K) of the paths that start in each state, and that leave it before.

        A step from i to j, given i, has the log probability `step[i, j] + first[j] - second[i]`.
        """
        return self.ahead.log(), (self.ahead @ self.step.T).log() + self.top_step


class LogSums:
    """The same in fp32 logarithms: several times slower, and right for any scores."""

    def __init__(self, scores: Tensor, step: Tensor) -> None:
        top = scores.amax(2, keepdim=True).nan_to_num(neginf=0.0)
        both = torch.stack([scores - top, (scores - top).flip(0)], dim=1)
        scale, steps = torch.zeros_like(both[..., :1]), torch.stack([step, step.T])[:, None]
        for t in range(1, len(both)):
            both[t] += (both[t - 1, ..., None] + steps).logsumexp(2)
            scale[t] = both[t].logsumexp(2, keepdim=True)
            both[t] -= scale[t].nan_to_num(neginf=0.0)

        self.step, self.behind, self.ahead = step, both[:-1, 0], both[:-1, 1].flip(0)
        reaching = (self.behind[..., None] + step).logsumexp(2)
        self.marginals = (reaching + self.ahead).softmax(2)
        self.log_z = (widened(scale[:, 0]) + top).sum((0, 2))

    def pairs(self, weights: Tensor) -> Tensor:
        joint = self.behind[..., None] + self.step + self.ahead[:, :, None]
        counts = joint.flatten(2).softmax(2).sum(0)
        return (weights[:, None] * counts).sum(0).view_as(self.step)

    def onward(self) -> tuple[Tensor, Tensor]:
        return self.ahead, (self.step + self.ahead[:, :, None]).logsumexp(3)


def widened(values: Tensor) -> Tensor:
    """In float64, which Apple's GPUs lack."""
    return values if values.is_mps else values.double()


def sums(scores: Tensor, step: Tensor) -> ScaledSums | LogSums:
    if not scores.is_mps and (scaled := ScaledSums(scores, step)).precise:
        return scaled
    return LogSums(scores, step)


class Edges:
    """The steps that Viterbi tries: those `permitted` (K, K), which under BMES is a third.

    States are put in `order` of how many predecessors they have. Each of the `blocks` (m, n) is n
    states with m predecessors each, and stands in `sources` and `targets` row by row.
    """

    def __init__(self, permitted: Tensor) -> None:
        counts, self.order = permitted.sum(0).sort(stable=True)
        targets, sources = permitted[self.order][:, self.order].T.nonzero().T
        sizes, states = counts.unique_consecutive(return_counts=True)
        self.blocks = list(zip(sizes.tolist(), states.tolist(), strict=True))
        numbers = torch.arange(len(sources), device=sources.device).split((sizes * states).tolist())
        by_row = [e.view(n, m).T.ravel() for e, (m, n) in zip(numbers, self.blocks, strict=True)]
        self.sources, self.targets = sources[torch.cat(by_row)], targets[torch.cat(by_row)]


def best_path(scores: Tensor, step: Tensor, edges: Edges) -> Tensor:
    """The states (T, B) of the highest-scoring path."""
    order, sources, targets = (
        x.to(scores.device) for x in (edges.order, edges.sources, edges.targets)
    )
    step = step[order][:, order]
    # Texts come last, so that every call runs along contiguous memory.
    best = (scores - scores.amax(2, keepdim=True)).transpose(1, 2).index_select(1, order)
    weights = step[sources, targets][:, None].repeat(1, scores.size(1))
    tried, arriving = torch.empty_like(weights), torch.empty_like(best[0])
    blocks = [
        _arrays(block.view(m, n, -1), arrival)[1:]
        for block, arrival, (m, n) in zip(
            tried.split([m * n for m, n in edges.blocks]),
            arriving.split([n for _, n in edges.blocks]),
            edges.blocks,
            strict=True,
        )
    ]
    xp, rows, sources, weights, tried, arriving = _arrays(best, sources, weights, tried, arriving)
    for t, (before, here) in enumerate(pairwise(rows), 1):
        xp.take(before, sources, out=tried)
        tried += weights
        for block, arrival in blocks:
            xp.highest(block, 0, out=arrival)
        here += arriving
        if t % _RECENTRE == 0:
            here -= xp.highest(here, 0).clip(min=-1e30)

    # Finding the one pointer that is followed is cheaper than having kept them all.
    path = torch.empty_like(best[:, 0], dtype=torch.long)
    _, rows, states, entering = _arrays(best.mT.contiguous(), path, step.T.contiguous())
    state = states[-1] = rows[-1].argmax(1)
    for t in range(len(rows) - 2, -1, -1):
        state = states[t] = (xp.take(entering, state) + rows[t]).argmax(1)
    return order[path]
