"""Which of the people of several texts are one, where only their identities are known."""

from collections.abc import Callable, Container, Iterable
from functools import lru_cache
from typing import NamedTuple

from ...documents.variants import folded, may_be_one
from .lifetimes import LIFETIMES_APART
from .person import unnumbered
from .personal_names import analysed


class Bearer(NamedTuple):
    entity: str
    """As in `Mention.entity`."""
    name: str
    year: int | None
    """One in which they were alive."""


@lru_cache(maxsize=1 << 16)
def holds_across_texts(identity: str) -> bool:
    """蘇軾 and 唐太宗 do, but not 軾, 太祖, or a namesake who had to be numbered."""
    name = analysed(identity)
    return name.is_distinctive and not name.is_bare_title and identity == unnumbered(identity)


class Namesakes:
    """The bearers of each name so far. Those whose years lie lifetimes apart are two people.

    Args:
        stored: Gives those whom a library already has under a name.
    """

    def __init__(self, stored: Callable[[str], Iterable[Bearer]] = lambda name: ()) -> None:
        self._stored = stored
        self._bearers: dict[str, list[Bearer]] = {}

    def entity(self, identity: str, year: int | None, others: Container[str]) -> str | None:
        """None if the identity means nobody outside its scope.

        `others` are the entities of those whom the same scope tells apart from this one.
        """
        name = unnumbered(identity)
        if not holds_across_texts(identity if year is None else name):
            return None
        key = f"person named {folded(name)}"
        if key not in self._bearers:
            self._bearers[key] = [each for each in self._stored(name) if _is_of(each.entity, key)]
        bearers = self._bearers[key]
        for at, bearer in enumerate(bearers):
            is_alive = (
                year is None or bearer.year is None or abs(year - bearer.year) < LIFETIMES_APART
            )
            if is_alive and bearer.entity not in others and _are_spelt_alike(name, bearer.name):
                bearers[at] = bearer._replace(year=year if bearer.year is None else bearer.year)
                return bearer.entity
        taken = {each.entity for each in bearers}
        numbered = (f"{key} #{number}" for number in range(2, len(taken) + 2))
        entity = next(each for each in (key, *numbered) if each not in taken)
        bearers.append(Bearer(entity, name, year))
        return entity


def _is_of(entity: str, key: str) -> bool:
    return entity.partition(" #")[0] == key


def _are_spelt_alike(first: str, second: str) -> bool:
    """Either text may be in simplified characters, so 王干 may be 王乾."""
    return first == second or may_be_one(first, second, (False, False))
