"""Faster twins of the recursions in crf_algorithms.py. Nothing here changes a result.

A recursion makes a few small calls at each position, so its time goes on their number and overhead.

- Scaling. With probabilities in place of logarithms, a step of forward-backward is one matrix
  product, and no exponential or logarithm is left in the loop.
- An edge list. BMES forbids about two thirds of all steps, and Viterbi need not try those.
- NumPy. On a CPU the loops run in NumPy, on the tensors' own memory: a call costs a third of
  torch's. Results are written in place, so that the loops allocate nothing.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_FLOOR = -230.0  # a lower log weight is raised to this, so that no product underflows in float64
_TRUSTED = 1e-35  # with every normaliser above this, the floor adds no more than rounding does
_RESCALE = 4  # positions between two normalisers
_RECENTRE = 64  # positions between the shifts that keep Viterbi precise in fp32
_NUMPY_DEVICES = ("cpu",)


class ScaledForwardBackward:
    """`ForwardBackward` in float64 probabilities, with the same attributes and methods.

    The floor gives every path some weight, even a forbidden one, so the sums are an upper bound.
    Unless `is_precise`, the excess may matter: the scores are hundreds apart, or no path exists.
    """

    def __init__(self, scores: Tensor, steps: Tensor) -> None:
        highest = scores.amax(2, keepdim=True)
        self._highest_step = steps.max()
        self._steps = _weights((steps - self._highest_step).double())
        forward = _weights(scores.double().sub_(highest))
        backward = forward.clone()
        arriving = torch.empty_like(forward[1:])
        backward_totals = _scaled_pass(backward, self._steps.T.contiguous(), arriving, reverse=True)
        forward_totals = _scaled_pass(forward, self._steps, arriving)  # last, to keep `arriving`

        self._before, self._after = forward[:-1], backward[1:]
        joint = arriving.mul_(self._after)
        self._totals = joint.sum(2, keepdim=True)
        self.marginals = joint.div_(self._totals)

        # Log Z is what is left at the last edge, and all that was taken out on the way.
        shifts = highest.sum((0, 2), dtype=torch.float64) + len(joint) * self._highest_step.double()
        self.log_z = forward_totals.log().sum((0, 2)) + forward[-1, :, -1].log() + shifts
        least = torch.stack([x.min() for x in (self._totals, forward_totals, backward_totals)])
        self.is_precise = bool(least.min() > _TRUSTED)

    def expected_steps(self, weights: Tensor) -> Tensor:
        before = self._before * (weights[:, None] / self._totals)
        return self._steps * (before.flatten(0, 1).T @ self._after.flatten(0, 1))

    def continuations(self) -> tuple[Tensor, Tensor]:
        return self._after.log(), (self._after @ self._steps.T).log() + self._highest_step


def _weights(log_weights: Tensor) -> Tensor:
    return log_weights.clamp_(min=_FLOOR).exp_()


def _scaled_pass(weights: Tensor, steps: Tensor, arriving: Tensor, reverse: bool = False) -> Tensor:
    """Turn `weights` (T, B, S) into α in place: α_t = weights_t ⊙ (α_{t-1} @ steps).

    `arriving` (T - 1, B, S) gets the products. The result is the totals that α was divided by.
    """
    totals = weights.new_ones((len(weights) - 2) // _RESCALE + 1, weights.size(1), 1)
    tensors = weights, steps, arriving, totals, weights.new_ones(len(steps), 1)
    in_numpy = weights.device.type in _NUMPY_DEVICES
    product: Callable[..., Any] = np.dot if in_numpy else torch.mm
    alpha, matrix, products, sums, ones = (x.numpy() if in_numpy else x for x in tensors)

    positions = list(alpha)[::-1] if reverse else alpha
    with np.errstate(all="ignore"):  # `is_precise` tells
        for t, (before, here) in enumerate(pairwise(positions)):
            here *= product(before, matrix, out=products[t])
            if t % _RESCALE == 0:
                here /= product(here, ones, out=sums[t // _RESCALE])
    return totals


class EdgeList:
    """The steps that are `permitted` (S, S), arranged so that few calls find each state's best.

    States are put in `order` of how many steps lead to them. BMES then has two blocks: M and E
    follow two states, and the rest follow about half of all. A block of shape (m, n) is n states
    with m steps each. `sources` and `targets` list the blocks' steps row by row, in the new order.
    """

    def __init__(self, permitted: NDArray[np.bool_]) -> None:
        counts = permitted.sum(0)
        self.order = counts.argsort(kind="stable")
        permitted, counts = permitted[self.order][:, self.order], counts[self.order]
        self.shapes: list[tuple[int, int]] = []
        sources, targets = [], []
        for count in np.unique(counts):
            states = np.flatnonzero(counts == count)
            block = np.stack([np.flatnonzero(permitted[:, state]) for state in states], axis=1)
            self.shapes.append((int(count), len(states)))
            sources.append(block.ravel())
            targets.append(np.tile(states, count))
        self.sources, self.targets = np.concatenate(sources), np.concatenate(targets)


@lru_cache(maxsize=16)
def _edge_list(permitted: bytes, states: int) -> EdgeList:
    return EdgeList(np.frombuffer(permitted, np.bool_).reshape(states, states))


def edge_list_viterbi(scores: Tensor, steps: Tensor) -> Tensor:
    """`viterbi` on a CPU, trying only the steps that score more than minus infinity."""
    matrix = steps.detach().numpy()
    edges = _edge_list((matrix != -inf).tobytes(), len(matrix))
    matrix = matrix[edges.order][:, edges.order]
    order = torch.from_numpy(edges.order)
    # Texts come last, so that every call runs along contiguous memory.
    best = (scores - scores.amax(2, keepdim=True)).mT.index_select(1, order)  # (T, S, B)
    _add_best_arrivals(best.numpy(), matrix, edges)

    # Working out the one pointer that is followed is cheaper than having kept them all.
    by_text = best.mT.contiguous().numpy()  # (T, B, S)
    into_state = np.ascontiguousarray(matrix.T)
    path = np.empty(by_text.shape[:2], np.int64)
    path[-1] = by_text[-1].argmax(1)
    for t in range(len(path) - 2, -1, -1):
        path[t] = (into_state.take(path[t + 1], 0, mode="clip") + by_text[t]).argmax(1)
    return order[torch.from_numpy(path)]


def _add_best_arrivals(
    best: NDArray[np.float32], steps: NDArray[np.float32], edges: EdgeList
) -> None:
    """Turn the scores (T, S, B) into δ in place."""
    texts = best.shape[2]
    step_scores = steps[edges.sources, edges.targets][:, None].repeat(texts, axis=1)  # (edges, B)
    tried, arriving = np.empty_like(step_scores), np.empty_like(best[0])
    blocks = [
        (block.reshape(*shape, texts), arrival)
        for shape, block, arrival in zip(
            edges.shapes,
            _split(tried, [m * n for m, n in edges.shapes]),
            _split(arriving, [n for _, n in edges.shapes]),
            strict=True,
        )
    ]
    for t, (before, here) in enumerate(pairwise(best), 1):
        before.take(edges.sources, 0, out=tried, mode="clip")  # "clip" skips a check and a copy
        tried += step_scores
        for block, arrival in blocks:
            np.maximum.reduce(block, 0, out=arrival)
        here += arriving
        if t % _RECENTRE == 0:
            here -= here.max(0).clip(min=-1e30)  # finite, even where no path is left


def _split(rows: NDArray[np.float32], sizes: Sequence[int]) -> list[NDArray[np.float32]]:
    """Views, so that writing to a part writes to `rows`."""
    return np.split(rows, np.cumsum(sizes[:-1], dtype=np.int64))
