"""A linear-chain CRF, as a distribution over the tag paths y through a text x.

Lin et al. (2025) define it in three equations, each of which is a method of `Lattice`:

    (5)  A = Σ emission(x_i, y_i)                `emission_score`
    (6)  B = Σ transition(y_{i-1}, y_i)          `transition_score`
    (7)  P(y | x) = exp(A + B) / Z(x)            `log_probability`, with `log_partition` for Z

Hua and Xu (2025) decode by their equation 2 instead, which is `logits_constrained_path`.

Z(x) and the best path need recursions. crf_algorithms.py has them in their textbook form, and
crf_speedups.py has faster ones that give the same. crf_spans.py gives the probability of an entity.

Scores are at least fp32, and what is forbidden scores minus infinity, never a large penalty.
Shapes: B texts, T positions, K tags. The recursions add one state, the edge of the text: see
`TimeFirst`.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import inf
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import pad

from .crf_algorithms import PathSums, TimeFirst, best_path, path_sums, widened
from .tags import DECODINGS, IGNORED, OUTSIDE, may_follow

_LARGEST_SCORE = 1e20  # sums of these stay finite in fp32


class Transitions(NamedTuple):
    """The scores of a path's first tag, of each pair of neighbours, and of its last tag."""

    start: Tensor  # (K,)
    step: Tensor  # (K, K), from the row's tag to the column's
    end: Tensor  # (K,)

    @classmethod
    def zeros(cls, tag_count: int, device: torch.device) -> "Transitions":
        step = torch.zeros(tag_count, tag_count, device=device)
        return cls(step[0], step, step[0])


class CRF(nn.Module):
    """The learned transition scores."""

    def __init__(self, num_tags: int) -> None:
        super().__init__()
        self.start_transitions = nn.Parameter(torch.zeros(num_tags))
        self.transitions = nn.Parameter(torch.zeros(num_tags, num_tags))
        self.end_transitions = nn.Parameter(torch.zeros(num_tags))

    def forward(self, device: torch.device) -> Transitions:
        # Copies, made here: under `device_map` offloading the parameters exist only in this call.
        parameters = self.start_transitions, self.transitions, self.end_transitions
        return Transitions(*(p.to(device, torch.float32, copy=True) for p in parameters))


@lru_cache
def constraint_matrix(tags: tuple[str, ...]) -> NDArray[np.bool_]:
    """Hua and Xu's M (K + 1, K + 1): whether BMES lets the column's tag follow the row's.

    The last state is the edge of the text, which acts as O.
    """
    states = (*tags, OUTSIDE)
    return np.array([[may_follow(previous, tag) for tag in states] for previous in states])


@dataclass(frozen=True)
class Lattice:
    """The paths through the positions in `mask` that use only `allowed` tags."""

    tags: tuple[str, ...]
    emissions: Tensor  # (B, T, K)
    mask: Tensor  # (B, T), with gaps anywhere: a path steps over them
    transitions: Transitions
    allowed: Tensor | None = None  # (B, T, K)
    legal_only: bool = False

    def legal(self) -> "Lattice":
        """Only the paths that BMES permits, from start to end."""
        return replace(self, legal_only=True)

    def restrict(self, allowed: Tensor) -> "Lattice":
        """Only the paths that also keep to these tags (B, T, K)."""
        return replace(self, allowed=allowed if self.allowed is None else allowed & self.allowed)

    def tempered(self, temperature: float) -> "Lattice":
        """The same order of paths, with flatter probabilities above 1."""
        transitions = Transitions(*(scores / temperature for scores in self.transitions))
        return replace(self, emissions=self.emissions / temperature, transitions=transitions)

    # The distribution. A `path` is tag ids (B, T), and each result is (B,).

    def emission_score(self, path: Tensor) -> Tensor:
        """Equation 5: A, the sum of the emissions of the path's tags."""
        tags = path.where(self.mask, 0)[:, :, None]
        emitted = self._allowed_emissions().gather(2, tags)[:, :, 0]  # (B, T)
        return widened(emitted.where(self.mask, 0.0)).sum(1)

    def transition_score(self, path: Tensor) -> Tensor:
        """Equation 6: B, the sum of the path's transitions, those at its two ends included."""
        steps, states = self.steps(), self.states(path)
        previous, following = states[:-1], states[1:]  # (T + 1, B)
        # This is steps[previous, following], whose gradient torch would add up in no fixed order.
        taken = steps.ravel().gather(0, (previous * len(steps) + following).ravel())
        return widened(taken).view_as(previous).sum(0)

    def log_partition(self) -> Tensor:
        """Log Z, where Z sums exp(A + B) over all paths. Minus infinity if no path is left."""
        return _LogPartition.apply(self.emissions.float(), self.steps(), self)

    def log_probability(self, path: Tensor) -> Tensor:
        """Equation 7, in logarithms."""
        return self.emission_score(path) + self.transition_score(path) - self.log_partition()

    def loss(self, gold: "Tensor | Lattice") -> Tensor:
        """Minus the log probability of a path, or of all the paths of a narrower lattice."""
        if isinstance(gold, Lattice):
            log_probability = gold.log_partition() - self.log_partition()
        else:
            log_probability = self.log_probability(gold)
        return (-log_probability).clamp(min=0.0).float()  # rounding can leave it just below 0

    @torch.no_grad()
    def marginals(self) -> Tensor:
        """The probability (B, T, K) of each tag at each position."""
        return self.layout.batch_first(self.sums().marginals.float())[:, :, :-1]

    # Decoding. Each result is tag ids (B, T), IGNORED outside the mask.

    @torch.no_grad()
    def decode(self, decoding: str) -> Tensor:
        """The path by one of `DECODINGS`."""
        if decoding not in DECODINGS:
            raise ValueError(f"unknown decoding {decoding!r}")
        # With every emission finite, minus infinity can only mean forbidden.
        finite = self.emissions.float().clamp(-_LARGEST_SCORE, _LARGEST_SCORE).nan_to_num_()
        lattice = replace(self, emissions=finite)
        if decoding == "greedy":
            return lattice.logits_constrained_path()
        return (lattice.legal() if decoding == "constrained" else lattice).viterbi_path()

    def viterbi_path(self) -> Tensor:
        """The path with the highest probability under equation 7."""
        states = best_path(self.scores(), self.steps())
        # Only in a text that has no path can the edge stand at a character.
        path = self.layout.batch_first(states[1:] % len(self.tags))
        return path.where(self.mask, IGNORED)

    def logits_constrained_path(self) -> Tensor:
        """Hua and Xu's equation 2: l'_t = M[y_{t-1}] ⊙ l_t + (1 - M[y_{t-1}]) · (-∞).

        Each tag is the best of those that may follow the one before. It never looks ahead, so the
        text can end inside a name. The paper has no CRF; with one, l_t includes the transition.
        """
        edge = len(self.tags)
        may_follow = self._constraint_matrix()[:, :edge]  # (K + 1, K)
        steps = self.steps()[:, :edge]
        previous = torch.full_like(self.mask[:, 0], edge, dtype=torch.long)  # (B,)
        path = []
        for emissions in self.scores()[1:, :, :edge]:
            logits = emissions + steps[previous]  # (B, K)
            previous = logits.where(may_follow[previous], -inf).argmax(1)
            path.append(previous)
        return self.layout.batch_first(torch.stack(path)).where(self.mask, IGNORED)

    # The same lattice as the recursions take it: time first, and with the edge as state K.

    @cached_property
    def layout(self) -> TimeFirst:
        return TimeFirst(self.mask)

    def scores(self) -> Tensor:
        """The emissions (T + 2, B, K + 1)."""
        return self.layout.scores(self._allowed_emissions().detach())

    def steps(self) -> Tensor:
        """The transitions (K + 1, K + 1). Start scores lead from the edge, and end scores to it."""
        start, step, end = self.transitions
        steps = torch.cat([torch.cat([step, end[:, None]], dim=1), pad(start, (0, 1))[None]])
        return steps.where(self._constraint_matrix(), -inf) if self.legal_only else steps

    def states(self, path: Tensor) -> Tensor:
        """A path as states (T + 2, B)."""
        return self.layout.time_first(path, edge=len(self.tags))

    def sums(self) -> PathSums:
        return path_sums(self.scores(), self.steps().detach())

    def _allowed_emissions(self) -> Tensor:
        emissions = self.emissions.float()
        return emissions if self.allowed is None else emissions.where(self.allowed, -inf)

    def _constraint_matrix(self) -> Tensor:
        return torch.tensor(constraint_matrix(self.tags), device=self.emissions.device)


class _LogPartition(torch.autograd.Function):
    """Log Z with its known gradient, because autograd would give NaN at every forbidden tag.

    The gradient by an emission is that tag's marginal probability, and by a transition the number
    of times that a path is expected to take it.
    """

    @staticmethod
    def forward(context: Any, emissions: Tensor, steps: Tensor, lattice: Lattice) -> Tensor:
        context.layout = lattice.layout
        context.sums = path_sums(lattice.scores(), steps)
        return context.sums.log_z.clone()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor | None, None]:
        marginals = context.layout.batch_first(context.sums.marginals.float())
        by_emission = marginals.mul_(gradient.float()[:, None, None])[:, :, :-1]
        has_crf = context.needs_input_grad[1]
        by_step = context.sums.expected_steps(gradient).float() if has_crf else None
        return by_emission, by_step, None
