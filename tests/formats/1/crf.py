"""A linear-chain CRF as a distribution over tag paths: loss, best path and probabilities.

A path scores the sum of its emissions and transitions (Lin et al., equations 5 to 7). Everything
is in log space and fp32, and what is forbidden scores minus infinity, never a large penalty.
Shapes: B texts, T positions, K tags.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .tags import IGNORED, OUTSIDE, may_follow

NEVER = float("-inf")
_LARGEST_SCORE = 1e20


class Transitions(NamedTuple):
    start: Tensor  # (K,)
    step: Tensor  # (K, K), from the row's tag to the column's
    end: Tensor  # (K,)


@lru_cache
def _grammar(tags: tuple[str, ...]) -> list[list[bool]]:
    return [[may_follow(previous, tag) for tag in tags] for previous in tags]


def _forward_scores(scores: Tensor, step: Tensor) -> tuple[Tensor, Tensor]:
    """Alpha (B, T, K), normalised at each position to stay precise, and the normalisers (B, T)."""
    alpha, scale = torch.empty_like(scores), torch.empty_like(scores[:, :, 0])
    for t in range(scores.size(1)):
        here = scores[:, t]
        if t:
            here = here + (alpha[:, t - 1, :, None] + step).logsumexp(1)
        scale[:, t] = here.logsumexp(1)
        alpha[:, t] = here - scale[:, t, None].nan_to_num(neginf=0.0)
    return alpha, scale


def _backward_scores(scores: Tensor, step: Tensor, scale: Tensor, live: Tensor) -> Tensor:
    """Beta (B, T, K), scaled so that alpha + beta is the log marginal."""
    scaled, beta = scores - scale[:, :, None], torch.zeros_like(scores)
    for t in range(scores.size(1) - 1, 0, -1):
        before = (step + (scaled[:, t] + beta[:, t])[:, None, :]).logsumexp(2)
        beta[:, t - 1] = before.where(live[:, t, None], 0.0)
    return beta


class _LogPartition(torch.autograd.Function):
    """The gradient of log Z is the marginals. Autograd would give NaN at every forbidden tag."""

    @staticmethod
    def forward(ctx: Any, scores: Tensor, step: Tensor, live: Tensor) -> Tensor:
        alpha, scale = _forward_scores(scores, step)
        ctx.save_for_backward(scores, step, live, alpha, scale)
        return scale.where(live, 0.0).sum(1)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, None]:
        scores, step, live, alpha, scale = ctx.saved_tensors
        beta = _backward_scores(scores, step, scale, live)
        tags = (alpha + beta).exp().where(live[:, :, None], 0.0)
        ahead = (scores + beta - scale[:, :, None]).where(live[:, :, None], NEVER)
        pairs = (alpha[:, :-1, :, None] + step + ahead[:, 1:, None, :]).exp().sum(1)  # (B, K, K)
        return grad[:, None, None] * tags, (grad[:, None, None] * pairs).sum(0), None


@dataclass(frozen=True)
class Lattice:
    """The paths through the positions in `mask` that use only `allowed` tags."""

    tags: tuple[str, ...]
    emissions: Tensor  # (B, T, K)
    mask: Tensor  # (B, T), with gaps anywhere: a path steps over them
    transitions: Transitions
    allowed: Tensor | None = None  # (B, T, K)

    def legal(self) -> "Lattice":
        """Only the paths that BMES permits, from start to end."""
        permitted = torch.tensor(_grammar(self.tags), device=self.emissions.device)
        outside = self.tags.index(OUTSIDE)
        start, step, end = self.transitions
        legal = Transitions(
            start.where(permitted[outside], NEVER),
            step.where(permitted, NEVER),
            end.where(permitted[:, outside], NEVER),
        )
        return replace(self, transitions=legal)

    def restrict(self, allowed: Tensor) -> "Lattice":
        return replace(self, allowed=allowed if self.allowed is None else allowed & self.allowed)

    def log_partition(self) -> Tensor:
        """Log Z (B,): 0 for a text with no position, minus infinity where no path is left."""
        scores, live = self._packed()
        return _LogPartition.apply(scores, self.transitions.step, live)

    def loss(self, gold: Tensor) -> Tensor:
        """Minus the log probability (B,) that a path keeps to the `gold` tags (B, T, K)."""
        # A shift at a position changes no probability, and keeps both sums small and precise.
        emissions = self.emissions.float()
        shifted = replace(self, emissions=emissions - emissions.detach().amax(2, keepdim=True))
        return (shifted.log_partition() - shifted.restrict(gold).log_partition()).clamp(min=0.0)

    @torch.no_grad()
    def decode(self, decoding: str) -> Tensor:
        """Tag ids (B, T), IGNORED outside the mask."""
        # With every score finite, minus infinity can only mean forbidden.
        finite = self.emissions.float().nan_to_num().clamp(-_LARGEST_SCORE, _LARGEST_SCORE)
        lattice = replace(self, emissions=finite)
        if decoding == "unconstrained":
            path = lattice._viterbi()
        elif decoding == "constrained":
            path = lattice.legal()._viterbi()
        elif decoding == "greedy":
            path = lattice.legal()._walk()
        else:
            raise ValueError(f"unknown decoding {decoding!r}")
        return self._unpack(path).where(self.mask, IGNORED)

    @torch.no_grad()
    def path_log_probabilities(self, path: Tensor) -> tuple[Tensor, Tensor]:
        """For each tag of `path` (B, T): its log probability alone, and given the tag before it.

        The paths form a Markov chain, so the log probability of the span `start:end` is
        `alone[start] + given[start + 1 : end].sum()`.
        """
        scores, live = self._packed()
        step = self.transitions.step
        alpha, scale = _forward_scores(scores, step)
        beta = _backward_scores(scores, step, scale, live)
        path = path.clamp(min=0).gather(1, self._order())
        alpha, beta, scores = (
            x.gather(2, path[:, :, None])[:, :, 0] for x in (alpha, beta, scores)
        )
        alone = alpha + beta
        later = step[path[:, :-1], path[:, 1:]] + (scores + beta - scale)[:, 1:] - beta[:, :-1]
        given = torch.cat([alone[:, :1], later.where(~later.isnan(), NEVER)], dim=1)
        return self._unpack(alone.clamp(max=0.0)), self._unpack(given.clamp(max=0.0))

    def _viterbi(self) -> Tensor:
        scores, live = self._packed()
        stay = torch.arange(scores.size(2), device=scores.device)
        best, pointers = scores[:, 0], []
        for t in range(1, scores.size(1)):
            best = best - best.amax(1, keepdim=True)
            arriving, pointer = (best[:, :, None] + self.transitions.step).max(1)
            best = (arriving + scores[:, t]).where(live[:, t, None], best)
            pointers.append(pointer.where(live[:, t, None], stay))
        path = [best.argmax(1, keepdim=True)]
        for pointer in reversed(pointers):
            path.append(pointer.gather(1, path[-1]))
        return torch.cat(path[::-1], dim=1)

    def _walk(self) -> Tensor:
        """Hua and Xu's equation 2. It never looks ahead, not even to the end of the text."""
        start, step, end = self.transitions
        scores, _ = replace(self, transitions=Transitions(start, step, end.new_zeros(1)))._packed()
        path = [scores[:, 0].argmax(1)]
        for t in range(1, scores.size(1)):
            path.append((scores[:, t] + step[path[-1]]).argmax(1))
        return torch.stack(path, dim=1)

    def _order(self) -> Tensor:
        return (~self.mask).byte().argsort(dim=1, stable=True)

    def _packed(self) -> tuple[Tensor, Tensor]:
        """Scores (B, T, K), gaps closed and start and end added, and which are live (B, T)."""
        scores = self.emissions.float()
        if self.allowed is not None:
            scores = scores.where(self.allowed, NEVER)
        scores = scores.gather(1, self._order()[:, :, None].expand_as(scores))
        t = torch.arange(scores.size(1), device=scores.device)[None, :, None]
        lengths = self.mask.sum(1)[:, None, None]
        start, _, end = self.transitions
        scores = scores + start.where(t == 0, 0.0) + end.where(t == lengths - 1, 0.0)
        return scores.where(t < lengths, 0.0), (t < lengths)[:, :, 0]

    def _unpack(self, packed: Tensor) -> Tensor:
        return torch.empty_like(packed).scatter(1, self._order(), packed)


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
