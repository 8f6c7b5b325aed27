"""The probability of a run of tags, such as an entity, among all the paths of a lattice.

Given the text, the paths form a Markov chain. So a run's probability is that of its first tag,
times that of each further tag given the one before it. Shapes are those of crf.py.
"""

from math import inf
from typing import NamedTuple

import torch
from torch import Tensor

from .crf import Lattice


class SpanProbability(NamedTuple):
    """An entity that the positions `start:end` may be."""

    start: int
    end: int
    label: str
    probability: float


@torch.no_grad()
def path_log_probabilities(lattice: Lattice, path: Tensor) -> tuple[Tensor, Tensor]:
    """For each tag of `path` (B, T): its log probability alone, and given the tag before it.

    That of the run `start:end` is `alone[start] + given_previous[start + 1 : end].sum()`.
    """
    sums, states = lattice.sums(), lattice.states(path)
    previous, here = states[:-1], states[1:]  # (T + 1, B)
    entering, leaving = sums.continuations()
    alone = _at(sums.marginals, here).log()
    given_previous = lattice.steps()[previous, here] + _at(entering, here) - _at(leaving, previous)
    given_previous = given_previous.where(~given_previous.isnan(), -inf)  # after an impossible tag

    def by_text(values: Tensor) -> Tensor:
        return lattice.layout.batch_first(values.float().clamp(max=0.0))

    return by_text(alone), by_text(given_previous)


@torch.no_grad()
def likely_spans(lattice: Lattice, least: float) -> list[list[SpanProbability]]:
    """Each text's entities of at least this probability. Positions are counted without gaps.

    The spans from all starts grow together, a character at a time, until none is likely enough.
    """
    sums, steps = lattice.sums(), lattice.steps()
    entering, leaving = sums.continuations()
    begin, middle, end, single = (
        [index for index, tag in enumerate(lattice.tags) if tag[0] == prefix] for prefix in "BMES"
    )
    labels = [lattice.tags[index][2:] for index in single]

    def step_probability(previous: list[int], tag: list[int], offset: int) -> Tensor:
        """By start, text and type: of `tag` at `offset` from the start, given `previous`."""
        onward = entering[offset:, :, tag] - leaving[offset:, :, previous]
        return (steps[previous, tag] + onward).exp()

    # By start, text and type: the probability of an entity of `length`, and of a longer one.
    length, last_tag = 1, begin
    ended, going_on = sums.marginals[:, :, single], sums.marginals[:, :, begin]
    found: list[list[SpanProbability]] = [[] for _ in lattice.mask]
    while True:
        is_likely = ended >= least
        likely = zip(is_likely.nonzero().tolist(), ended[is_likely].tolist(), strict=True)
        for (start, text, kind), probability in likely:
            span = SpanProbability(start, start + length, labels[kind], min(probability, 1.0))
            found[text].append(span)
        if not (going_on >= least).any():
            return found
        ended = going_on[:-1] * step_probability(last_tag, end, length)
        going_on = going_on[:-1] * step_probability(last_tag, middle, length)
        length, last_tag = length + 1, middle


def _at(values: Tensor, states: Tensor) -> Tensor:
    """From values (T, B, S) for every state, those (T, B) of `states`."""
    return values.gather(2, states[:, :, None])[:, :, 0]
