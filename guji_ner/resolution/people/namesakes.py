"""Which of the people of several texts are one, where only their identities are known."""

import re
from collections.abc import Callable, Container, Iterable
from functools import lru_cache
from typing import NamedTuple

from ...documents.variants import folded, may_be_one
from ..scope import pattern
from .personal_names import analysed

LIFETIMES_APART = 120  # years, which allows for a long life and for a date that is a cycle off

_EARLY_KING = pattern("[周秦].王$")
_NUMBER = re.compile(r" \(\d+\)$")


def numbered(name: str, number: int) -> str:
    """The identity of a scope's first, second or later bearer of a name."""
    return name if number == 1 else f"{name} ({number})"


def unnumbered(identity: str) -> str:
    return _NUMBER.sub("", identity)


@lru_cache(maxsize=1 << 16)
def holds_across_texts(identity: str) -> bool:
    """蘇軾 and 唐太宗 do, but not 軾, 太祖, or a namesake who had to be numbered."""
    name = analysed(identity)
    is_one = name.is_distinctive or bool(_EARLY_KING.match(name.core))
    return is_one and not name.is_bare_title and identity == unnumbered(identity)


class Bearer(NamedTuple):
    entity: str
    """As in `Mention.entity`."""
    name: str
    year: int | None
    """One in which they were alive."""


class Namesakes:
    """The bearers of each name so far. Those whose years lie lifetimes apart are two.

    Args:
        stored: Gives those whom a library already has under a name.
    """

    def __init__(self, stored: Callable[[str], Iterable[Bearer]] = lambda name: ()) -> None:
        self._stored = stored
        self._bearers: dict[str, list[Bearer]] = {}

    def entity(self, kind: str, name: str, year: int | None, others: Container[str] = ()) -> str:
        """`others` are the entities that the same text tells apart from this one.

        Without a year it is the first bearer.
        """
        key = f"{kind} {folded(name)}"
        if key not in self._bearers:
            stored = self._stored(name)
            self._bearers[key] = [each for each in stored if each.entity.split(" #")[0] == key]
        bearers = self._bearers[key]
        for at, (entity, spelling, alive) in enumerate(bearers):
            are_apart = (
                year is not None and alive is not None and abs(year - alive) >= LIFETIMES_APART
            )
            # Either text may be in simplified characters, so 王干 may be 王乾.
            if (
                not are_apart
                and entity not in others
                and may_be_one(name, spelling, (False, False))
            ):
                bearers[at] = Bearer(entity, spelling, year if alive is None else alive)
                return entity
        taken = {each.entity for each in bearers}
        further = (f"{key} #{number}" for number in range(2, len(taken) + 2))
        entity = next(each for each in (key, *further) if each not in taken)
        bearers.append(Bearer(entity, name, year))
        return entity
