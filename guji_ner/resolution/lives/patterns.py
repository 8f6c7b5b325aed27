"""The table in patterns.toml, compiled as it is needed."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ..scope import pattern


@cache
def rule(name: str) -> re.Pattern[str]:
    return _compiled(sources()[name])


@cache
def relations_of(term: str) -> tuple[str, str]:
    """For a folded word of kinship: what the relative is to the person, and the reverse."""
    for words, (relation, reverse) in _table()["relations"].items():
        if _compiled(words).fullmatch(term):
            return relation, reverse
    return "other", "other"


@cache
def sources() -> dict[str, str]:
    """By name, whichever part of the table they stand in."""
    parts = (part for title, part in _table().items() if title != "relations")
    return {name: source for part in parts for name, source in part.items()}


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("patterns.toml").read_text("utf-8"))


def _compiled(source: str) -> re.Pattern[str]:
    return pattern(_expanded(source))


def _expanded(source: str) -> str:
    return re.sub("@([a-z_]+)", lambda name: f"(?:{_expanded(sources()[name[1]])})", source)
