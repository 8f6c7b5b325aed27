"""The keys of a span, and who said each: the model, a person or the edition, or the resolver.

The resolver seals what it derives: under the key `derived`, a span has a short checksum of each
such value. A value that has no checksum, or no longer fits it, is a person's. So an edit is known
for what it is wherever it was made, be that a text editor or a script.
"""

from collections.abc import Mapping
from functools import lru_cache
from zlib import crc32

Keys = dict[str, object]

DECIDED = "decided"  # true on a span whose edges and type a person stands for
SEAL = "derived"
FLOURISHED = "flourished"  # on a person's first mention: a year in which they were alive
EDITED = "edited"  # true on a prediction whose type or edges were changed in the file

FOUND_KEYS = ("score", "alternatives", EDITED)
"""They describe a model's prediction."""
PLACE_KEYS = ("word", "name", "fragments", "ref", "layer", "chapter", "heading")
"""They follow from a span's offsets."""
DECISIVE_KEYS = ("identity", "id", "from", "to")
"""They say who or when an entity is."""
SETTABLE_KEYS = (*DECISIVE_KEYS, "latitude", "longitude")
"""A person's decision may set or clear them."""
GROUNDS = ("basis", "candidates")
"""They explain the resolver's reading, so they are never a person's."""
RESOLVED_KEYS = (*SETTABLE_KEYS, "reign", "precision", *GROUNDS)


@lru_cache(maxsize=1 << 16)
def checksum(value: str) -> str:
    # pandas saves the id 41 as 41.0.
    return f"{crc32(value.removesuffix('.0').encode(errors='replace')) >> 8:06x}"


def seal_of(keys: Mapping[str, object]) -> Mapping[str, object]:
    seal = keys.get(SEAL)
    return seal if isinstance(seal, dict) else {}


def is_derived(keys: Mapping[str, object], key: str) -> bool:
    """Whether the key still has the value that the resolver gave it."""
    sealed = seal_of(keys).get(key)
    return sealed is not None and sealed == checksum(str(keys.get(key)))


def given_value(keys: Mapping[str, object], key: str) -> object:
    """None unless a person or the edition gave the key a value."""
    value = keys.get(key)
    return None if value in (None, "") or is_derived(keys, key) else value


def edited_keys(keys: Mapping[str, object]) -> list[str]:
    """Those of `SETTABLE_KEYS` that were derived, and have been changed or removed since."""
    sealed = seal_of(keys).items()
    return [
        k
        for k, then in sealed
        if then and then != checksum(str(keys.get(k))) and k in SETTABLE_KEYS
    ]


def without_derived(keys: Mapping[str, object]) -> Keys:
    if SEAL not in keys:
        return dict(keys)
    dropped = {SEAL, *GROUNDS, *(key for key in seal_of(keys) if is_derived(keys, key))}
    return {key: value for key, value in keys.items() if key not in dropped}


def only_derived(keys: Mapping[str, object]) -> Keys:
    """The values that `without_derived` drops, without their seal."""
    if SEAL not in keys:
        return {}
    return {key: value for key, value in keys.items() if key in GROUNDS or is_derived(keys, key)}


def with_derived(given: Mapping[str, object], derived: Mapping[str, object]) -> Keys:
    """The given keys, and sealed beside them those derived ones that they lack."""
    new = {key: value for key, value in derived.items() if given.get(key) in (None, "")}
    if not new:
        return dict(given)
    seal = {key: checksum(str(value)) for key, value in new.items() if key not in GROUNDS}
    return {**given, **new, SEAL: seal}
