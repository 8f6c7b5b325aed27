"""What we wrote into an element, kept in its `source`, so that a person's edit of it shows.

`source="guji-ner:type=NR;length=2;identity=3fa1c2"` says that a model found a person of two
characters, and that the element's `key` is an identity which the resolver derived.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import quote, unquote

from .parser import Attributes

GIVEN = "given"  # in place of a checksum: it only says which key an attribute holds
SEAL_IN_SOURCE = re.compile(r"guji-ner:([^\s\"']*)")


def seal_token(entries: Mapping[str, object]) -> str:
    return (
        "guji-ner:" + ";".join(map(_pair, entries, map(str, entries.values()))) if entries else ""
    )


@lru_cache(maxsize=1 << 14)
def _pair(key: str, value: str) -> str:
    return f"{key}={quote(value, safe='')}"


def read_seal(attributes: Attributes) -> dict[str, str]:
    found = SEAL_IN_SOURCE.search(attributes.get("source", ""))
    pairs = (pair.partition("=") for pair in found[1].split(";")) if found else ()
    return {key: unquote(value) for key, _, value in pairs}
