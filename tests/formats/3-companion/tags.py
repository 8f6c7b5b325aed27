"""The BMES grammar: which tags exist, which may follow which, and what a run of them means."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

OUTSIDE = "O"
IGNORED = -100
"""The label of a position whose tag is unknown, and the tag of a position outside the lattice."""

DECODINGS = ("constrained", "greedy", "unconstrained")

_RUN = re.compile("S|[BM]M*E?|E")


class TagRun(NamedTuple):
    """Consecutive tags that try to form one entity. It is one only if `whole`."""

    start: int
    end: int
    label: str
    whole: bool


def tag_names(entity_types: Sequence[str]) -> list[str]:
    """O, then Begin, Middle, End and Single of each type. A tag's place here is its id."""
    return [OUTSIDE, *(f"{prefix}-{name}" for name in entity_types for prefix in "BMES")]


def may_follow(previous: str, tag: str) -> bool:
    """A text starts as if after O and ends as if before O, so this is the whole grammar."""
    if previous[0] in "BM":
        return tag[0] in "ME" and tag[2:] == previous[2:]
    return tag[0] in "OBS"


def write_tags(length: int, entities: Iterable[tuple[int, int, str]]) -> list[str]:
    """The tags of a text of `length` positions, from each entity's start, end and type."""
    tags = [OUTSIDE] * length
    for start, end, label in entities:
        prefixes = "S" if end - start == 1 else "B" + "M" * (end - start - 2) + "E"
        tags[start:end] = [f"{prefix}-{label}" for prefix in prefixes]
    return tags


def read_runs(tags: Sequence[str]) -> Iterator[TagRun]:
    """Every tag but O is in one run. It is whole if each of its steps is legal."""
    for match in _RUN.finditer("".join(tag[0] for tag in tags)):
        start, end = match.span()
        path = [OUTSIDE, *tags[start:end], OUTSIDE]
        yield TagRun(start, end, tags[start][2:], all(map(may_follow, path, path[1:])))
