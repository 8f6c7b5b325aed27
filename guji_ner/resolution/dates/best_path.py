"""The cheapest way through a series of choices, and how much dearer each other choice would be."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

State = TypeVar("State", bound=Hashable)
Item = TypeVar("Item")
Label = TypeVar("Label")

_WIDTH = 8.0  # a path that has fallen this far behind is given up
_MOST_STATES = 16
_NEAR = 3.0


class Choice(NamedTuple, Generic[State, Label]):
    slack: float
    """How much dearer the best path through it is than the best of all."""
    label: Label
    state: State
    """Where it leads."""


def best_choices(
    items: Iterable[Item],
    starts: Mapping[State, float],
    steps: Callable[[Item, State], Iterable[tuple[float, State, Label]]],
    is_guess: Callable[[State], bool],
) -> Iterator[list[Choice[State, Label]]]:
    """For each item, the choices that lie on nearly best paths, the best first.

    `steps` gives at least one way on from a state: its cost, the next state and a label. Only the
    best few states are kept, and all guesses that are not far behind, so the time is linear.
    """
    costs = dict(starts)
    layers: list[list[tuple[float, float, State, State, Label]]] = []
    for item in items:
        edges = [
            (so_far + cost, cost, state, after, label)
            for state, so_far in costs.items()
            for cost, after, label in steps(item, state)
        ]
        edges.sort(key=itemgetter(0))
        limit, costs, kept = edges[0][0] + _WIDTH, {}, []
        for edge in edges:
            total, _, _, after, _ = edge
            if total > limit:
                break
            if after in costs or len(costs) < _MOST_STATES or is_guess(after):
                costs.setdefault(after, total)
                kept.append(edge)
        layers.append(kept)
        if len(costs) == 1:  # nothing that follows can change what has been
            yield from _looked_back(layers, costs)
            layers = []
    yield from _looked_back(layers, costs)


def _looked_back(
    layers: list[list[tuple[float, float, State, State, Label]]], ends: dict[State, float]
) -> list[list[Choice[State, Label]]]:
    best = min(ends.values())
    to_the_end = dict.fromkeys(ends, 0.0)
    choices = []
    for edges in reversed(layers):
        near = []
        before: dict[State, float] = {}
        for total, cost, state, after, label in edges:
            rest = to_the_end.get(after)
            if rest is not None and total + rest - best <= _NEAR:
                near.append(Choice(total + rest - best, label, after))
                before[state] = min(cost + rest, before.get(state, cost + rest))
        near.sort(key=itemgetter(0))
        choices.append(near)
        to_the_end = before
    return choices[::-1]
