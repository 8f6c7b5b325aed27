"""A linear-chain CRF as a distribution over tag paths: loss, best path and probabilities.

A path scores the sum of its emissions and transitions (Lin et al., equations 5 to 7). Scores are
fp32, and what is forbidden scores minus infinity, never a large penalty.
Shapes: B texts, T positions, K tags.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import pad

from .recursions import NEVER, Edges, best_path, sums, widened
from .tags import DECODINGS, IGNORED, OUTSIDE, may_follow

_LARGEST_SCORE = 1e20


class Transitions(NamedTuple):
    start: Tensor  # (K,)
    step: Tensor  # (K, K), from the row's tag to the column's
    end: Tensor  # (K,)


class SpanProbability(NamedTuple):
    start: int
    end: int
    label: str
    probability: float


@lru_cache
def _grammar(tags: tuple[str, ...]) -> NDArray[np.bool_]:
    """Which steps are legal (K + 1, K + 1). The last state is the text's edge, which acts as O."""
    states = (*tags, OUTSIDE)
    return np.array([[may_follow(previous, tag) for tag in states] for previous in states])


@lru_cache
def _edges(tags: tuple[str, ...], legal_only: bool) -> Edges:
    return Edges(torch.from_numpy(_grammar(tags) | (not legal_only)))


class _LogPartition(torch.autograd.Function):
    """The gradient of log Z is the marginals. Autograd would give NaN at every forbidden tag."""

    @staticmethod
    def forward(ctx: Any, emissions: Tensor, step: Tensor, lattice: "Lattice") -> Tensor:
        ctx.sums, ctx.lattice = sums(lattice._scores(), step), lattice
        return ctx.sums.log_z.clone()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor | None, None]:
        tags = ctx.lattice._unpack(ctx.sums.marginals.float()).mul_(grad.float()[:, None, None])
        pairs = ctx.sums.pairs(grad).float() if ctx.needs_input_grad[1] else None
        return tags[:, :, :-1], pairs, None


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
        return replace(self, allowed=allowed if self.allowed is None else allowed & self.allowed)

    def tempered(self, temperature: float) -> "Lattice":
        """The same order of paths, with flatter probabilities above 1."""
        transitions = Transitions(*(scores / temperature for scores in self.transitions))
        return replace(self, emissions=self.emissions / temperature, transitions=transitions)

    def log_partition(self) -> Tensor:
        """Log Z (B,): 0 for a text with no position, minus infinity where no path is left."""
        return _LogPartition.apply(self.emissions.float(), self._step(), self)

    def path_score(self, path: Tensor) -> Tensor:
        """Log Z (B,) of the one `path` (B, T), which needs no recursion."""
        chosen = path.where(self.mask, 0)[:, :, None]
        emitted = self.emissions.gather(2, chosen).float()
        if self.allowed is not None:
            emitted = emitted.where(self.allowed.expand_as(self.emissions).gather(2, chosen), NEVER)
        states, step = self._pack(path, edge=len(self.tags)), self._step()
        steps = step.ravel().gather(0, (states[:-1] * len(step) + states[1:]).ravel())
        emitted = emitted[:, :, 0].where(self.mask, 0.0)
        return widened(emitted).sum(1) + widened(steps).view(-1, len(path)).sum(0)

    def loss(self, gold: Tensor) -> Tensor:
        """Minus the log probability (B,) of `gold`: a path (B, T), or a mask of tags (B, T, K)."""
        kept = self.path_score(gold) if gold.ndim == 2 else self.restrict(gold).log_partition()
        return (self.log_partition() - kept).clamp(min=0.0).float()

    @torch.no_grad()
    def decode(self, decoding: str) -> Tensor:
        """Tag ids (B, T), IGNORED outside the mask."""
        if decoding not in DECODINGS:
            raise ValueError(f"unknown decoding {decoding!r}")
        # With every score finite, minus infinity can only mean forbidden.
        finite = self.emissions.float().clamp(-_LARGEST_SCORE, _LARGEST_SCORE).nan_to_num_()
        legal = self.legal_only or decoding != "unconstrained"
        lattice = replace(self, emissions=finite, legal_only=legal)
        scores, step = lattice._scores(), lattice._step()
        if decoding == "greedy":
            path = _walk(scores[:, :, :-1], step[:, :-1])
        else:
            path = best_path(scores, step, _edges(self.tags, legal))
        # Only a text that has no path can meet the edge at a character.
        return self._unpack(path[1:-1] % len(self.tags)).where(self.mask, IGNORED)

    @torch.no_grad()
    def marginals(self) -> Tensor:
        """The probability (B, T, K) of each tag."""
        return self._unpack(sums(self._scores(), self._step()).marginals.float())[:, :, :-1]

    @torch.no_grad()
    def path_log_probabilities(self, path: Tensor) -> tuple[Tensor, Tensor]:
        """For each tag of `path` (B, T): its log probability alone, and given the tag before it.

        The paths form a Markov chain, so the log probability of the span `start:end` is
        `alone[start] + given[start + 1 : end].sum()`.
        """
        step, states = self._step(), self._pack(path, edge=len(self.tags))
        summed, before, here = sums(self._scores(), step), states[:-1], states[1:]
        ahead, leaving = summed.onward()
        given = step[before, here] + _along(ahead, here) - _along(leaving, before)
        both = _along(summed.marginals, here).log(), given.where(~given.isnan(), NEVER)
        alone, given = (self._unpack(x.float().clamp(max=0.0)) for x in both)
        return alone, given

    @torch.no_grad()
    def likely_spans(self, least: float) -> list[list[SpanProbability]]:
        """Each text's entities of at least this probability. Positions are counted without gaps."""
        step = self._step()
        summed = sums(self._scores(), step)
        ahead, leaving = summed.onward()
        b, m, e, s = ([k for k, tag in enumerate(self.tags) if tag[0] == p] for p in "BMES")
        found: list[list[SpanProbability]] = [[] for _ in self.mask]
        # By first position: the probability of an entity of `length`, and of a longer one.
        whole, longer, last, length = summed.marginals[:, :, s], summed.marginals[:, :, b], b, 1
        while True:
            chosen = zip(
                (whole >= least).nonzero().tolist(), whole[whole >= least].tolist(), strict=True
            )
            for (start, row, kind), probability in chosen:
                label = self.tags[s[kind]][2:]
                found[row].append(
                    SpanProbability(start, start + length, label, min(probability, 1.0))
                )
            if not (longer >= least).any():
                return found
            whole, longer = (
                longer[:-1]
                * (step[last, to] + ahead[length:, :, to] - leaving[length:, :, last]).exp()
                for to in (e, m)
            )
            last, length = m, length + 1

    # The recursions see time first, gaps closed, and one more state: the edge, which stands before
    # each text and fills the rest of its row. Its steps are the start and end scores.

    @cached_property
    def _places(self) -> Tensor:
        """Where each position (B * T,) goes among (T + 2) * B: the text first, then the gaps."""
        inside, outside = self.mask.cumsum(1), (~self.mask).cumsum(1)
        times = inside.where(self.mask, inside[:, -1:] + outside)
        return (times * len(times) + torch.arange(len(times), device=times.device)[:, None]).ravel()

    def _pack(self, path: Tensor, edge: int) -> Tensor:
        rows, length = path.shape
        packed = path.new_full(((length + 2) * rows,), edge)
        return packed.scatter_(0, self._places, path.where(self.mask, edge).ravel()).view(-1, rows)

    def _unpack(self, packed: Tensor) -> Tensor:
        """From (T, B, ...), the first edge left off, to (B, T, ...)."""
        places = self._places - len(self.mask)
        return packed.flatten(0, 1).index_select(0, places).unflatten(0, self.mask.shape)

    def _scores(self) -> Tensor:
        rows, length, tags = self.emissions.shape
        emissions = self.emissions.detach()
        table = emissions.new_full((rows * length + 1, tags + 1), NEVER, dtype=torch.float32)
        if self.allowed is not None:
            emissions = emissions.where(self.allowed, NEVER)
        table[:-1, :-1] = emissions.flatten(0, 1)
        table[-1, -1:] = 0.0
        numbers = torch.arange(rows * length, device=table.device).view(rows, length)
        chosen = self._pack(numbers, edge=rows * length)
        return table.index_select(0, chosen.ravel()).view(length + 2, rows, tags + 1)

    def _step(self) -> Tensor:
        start, step, end = self.transitions
        step = torch.cat([torch.cat([step, end[:, None]], dim=1), pad(start, (0, 1))[None]])
        if self.legal_only:
            return step.where(torch.tensor(_grammar(self.tags), device=step.device), NEVER)
        return step


def _along(values: Tensor, path: Tensor) -> Tensor:
    return values.gather(2, path[:, :, None])[:, :, 0]


def _walk(scores: Tensor, step: Tensor) -> Tensor:
    """Hua and Xu's equation 2. It never looks ahead, not even to the end of the text."""
    path = [torch.full_like(scores[0, :, 0], len(step) - 1, dtype=torch.long)]
    for here in scores[1:]:
        path.append((here + step[path[-1]]).argmax(1))
    return torch.stack(path)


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
