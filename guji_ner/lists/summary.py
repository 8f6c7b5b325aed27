"""The line that a run says about each authority list."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from .authority import AuthorityList

logger = logging.getLogger(__name__)


class Outcome(Enum):
    MATCHED = "matched"
    OPEN = "left open"
    NOT_FOUND = "not found"


@dataclass
class _Tally:
    problems: list[str]
    outcomes: dict[tuple[str, str], Outcome] = field(default_factory=dict)

    def line(self, path: Path) -> str:
        counts = Counter(self.outcomes.values())
        names = ", ".join(f"{counts[outcome]:,} {outcome.value}" for outcome in Outcome)
        unused = f"; it could not use {'; '.join(self.problems)}" if self.problems else ""
        return f"{path}: of the text's names, {names}{unused}"


# A run reaches a list through several resolvers and lazy steps, which need not know of each other.
_tallies: ContextVar[dict[Path, _Tally] | None] = ContextVar("tallies", default=None)


@contextmanager
def reporting_on_lists() -> Iterator[None]:
    """When the block is done, log a line for each list that was used in it."""
    if _tallies.get() is not None:  # an outer block will
        yield
        return
    tallies: dict[Path, _Tally] = {}
    token = _tallies.set(tallies)
    try:
        yield
    finally:
        _tallies.reset(token)
        for path, tally in tallies.items():
            logger.log(logging.WARNING if tally.problems else logging.INFO, "%s", tally.line(path))


def note_use(authority: AuthorityList) -> None:
    """So that it gets its line even if no name is looked for in it."""
    tallies = _tallies.get()
    if tallies is not None and authority.path not in tallies:
        tallies[authority.path] = _Tally(authority.problems)


def note_outcome(authority: AuthorityList, kind: str, name: str, outcome: Outcome) -> None:
    """Each name counts once, and as left open if any of its mentions is."""
    tally = (_tallies.get() or {}).get(authority.path)
    if tally and (outcome is Outcome.OPEN or (kind, name) not in tally.outcomes):
        tally.outcomes[kind, name] = outcome
