"""The CRF's two recursions in their textbook form: forward-backward, and Viterbi.

`path_sums` and `best_path` choose between these and their faster twins in crf_speedups.py.

All of them take `scores` (T, B, S), the emissions of S states at T positions of B texts, and
`steps` (S, S), the transitions from the row's state to the column's, as `TimeFirst` lays them out.
"""

from math import inf

import torch
from torch import Tensor

from .crf_speedups import ScaledForwardBackward, edge_list_viterbi


class TimeFirst:
    """A layout in which the recursions need neither a mask nor a special first and last step.

    One more state, the edge, stands before each text and fills the rest of its column. Positions
    outside the mask are left out, so a batch (B, T) with the texts `.ab.c` and `.d...` becomes

        edge  a  b     c     edge  edge  edge
        edge  d  edge  edge  edge  edge  edge      transposed: (T + 2, B)
    """

    def __init__(self, mask: Tensor) -> None:
        self.mask = mask
        texts = len(mask)
        # The positions outside the mask go after the text, so that each has a place of its own.
        inside, outside = mask.cumsum(1), (~mask).cumsum(1)
        times = inside.where(mask, inside[:, -1:] + outside)  # (B, T), from 1 to T
        self._places = (times * texts + torch.arange(texts, device=mask.device)[:, None]).ravel()

    def time_first(self, values: Tensor, edge: int) -> Tensor:
        """From (B, T) to (T + 2, B), with `edge` wherever the edge stands."""
        texts, length = values.shape
        arranged = values.new_full(((length + 2) * texts,), edge)
        arranged.scatter_(0, self._places, values.where(self.mask, edge).ravel())
        return arranged.view(length + 2, texts)

    def batch_first(self, values: Tensor) -> Tensor:
        """Back to (B, T, ...), from values (T + 1, B, ...) that leave out the opening edge."""
        places = self._places - len(self.mask)
        return values.flatten(0, 1).index_select(0, places).unflatten(0, self.mask.shape)

    def scores(self, emissions: Tensor) -> Tensor:
        """From (B, T, K) to (T + 2, B, K + 1). Within a text no path can be at the edge, and
        beyond it none can be anywhere else.
        """
        texts, length, tags = emissions.shape
        edge_row = texts * length
        rows = emissions.new_full((edge_row + 1, tags + 1), -inf)
        rows[:edge_row, :tags] = emissions.flatten(0, 1)
        rows[edge_row, tags:] = 0.0
        numbers = torch.arange(edge_row, device=rows.device).view(texts, length)
        chosen = self.time_first(numbers, edge=edge_row)
        return rows.index_select(0, chosen.ravel()).view(length + 2, texts, tags + 1)


class ForwardBackward:
    """Sums over all paths, in logarithms. It is right for any scores.

    Attributes:
        log_z: (B,)
        marginals: (T - 1, B, S), the probability of each state from the second position on.
    """

    def __init__(self, scores: Tensor, steps: Tensor) -> None:
        forward, self.log_z = _forward(scores, steps)
        backward = _forward(scores.flip(0), steps.T)[0].flip(0)
        # For each pair of neighbours: the paths up to the first, and those from the second on.
        self._before, self._after, self._steps = forward[:-1], backward[1:], steps
        arriving = (self._before[..., None] + steps).logsumexp(2)
        self.marginals = (arriving + self._after).softmax(2)

    def expected_steps(self, weights: Tensor) -> Tensor:
        """How often a path takes each step (S, S), summed over the texts with `weights` (B,)."""
        pairs = self._before[..., None] + self._steps + self._after[:, :, None]  # (T - 1, B, S, S)
        counts = pairs.flatten(2).softmax(2).sum(0)
        return (weights[:, None] * counts).sum(0).view_as(self._steps)

    def continuations(self) -> tuple[Tensor, Tensor]:
        """Two log sums (T - 1, B, S) over the rest of the text, from the second position on.

        `entering` is over the paths that are in a state here, and `leaving` over those that go on
        from a state just before. So log P(j after i) = steps[i, j] + entering[j] - leaving[i].
        """
        entering = self._after
        leaving = (self._steps + entering[:, :, None]).logsumexp(3)
        return entering, leaving


def _forward(scores: Tensor, steps: Tensor) -> tuple[Tensor, Tensor]:
    """The forward algorithm: α_t(j) = score_t(j) + log Σ_i exp(α_{t-1}(i) + step(i, j)).

    It gives α (T, B, S) and log Z (B,). To keep fp32 precise, each α_t is shifted so that its
    exponentials sum to 1. Log Z is then the sum of the shifts.
    """
    highest = scores.amax(2, keepdim=True).nan_to_num(neginf=0.0)
    alpha = scores - highest
    shifts = torch.zeros_like(highest)
    for t in range(1, len(alpha)):
        alpha[t] += (alpha[t - 1, :, :, None] + steps).logsumexp(1)
        shifts[t] = alpha[t].logsumexp(1, keepdim=True)
        alpha[t] -= shifts[t].nan_to_num(neginf=0.0)  # minus infinity, where no path is left
    return alpha, (widened(shifts) + highest).sum((0, 2))


def viterbi(scores: Tensor, steps: Tensor) -> Tensor:
    """The states (T, B) of the best path: δ_t(j) = score_t(j) + max_i (δ_{t-1}(i) + step(i, j))."""
    scores, steps = widened(scores - scores.amax(2, keepdim=True)), widened(steps)
    best = scores[0]  # δ (B, S)
    came_from = []
    for here in scores[1:]:
        arriving, previous = (best[:, :, None] + steps).max(1)
        best = here + arriving
        came_from.append(previous)

    path = [best.argmax(1, keepdim=True)]
    for previous in reversed(came_from):
        path.append(previous.gather(1, path[-1]))
    return torch.stack(path[::-1])[:, :, 0]


PathSums = ForwardBackward | ScaledForwardBackward


def path_sums(scores: Tensor, steps: Tensor) -> PathSums:
    """The scaled sums if they turn out precise. They need float64, which Apple's GPUs lack."""
    if not scores.is_mps:
        scaled = ScaledForwardBackward(scores, steps)
        if scaled.is_precise:
            return scaled
    return ForwardBackward(scores, steps)


def best_path(scores: Tensor, steps: Tensor) -> Tensor:
    """A CPU gains from less arithmetic. On a GPU, the textbook form makes the fewer calls."""
    return edge_list_viterbi(scores, steps) if scores.is_cpu else viterbi(scores, steps)


def widened(values: Tensor) -> Tensor:
    """In float64 where there is one, for a sum along a whole text."""
    return values if values.is_mps else values.double()
