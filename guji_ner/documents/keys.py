"""The keys that resolving adds to a span, and how the user's own are told from them.

A span without a `basis` has only keys that the user or the edition gave it. When inferred keys
join those, the basis opens by naming the given ones, as in "identity given; in people.csv".
"""

from collections.abc import Iterable, Mapping

Keys = dict[str, object]

DECISIVE_KEYS = ("identity", "id", "from", "to")
"""They say who or when an entity is. A person may set them."""
_VALUES = (*DECISIVE_KEYS, "reign", "latitude", "longitude")
_GROUNDS = ("basis", "candidates")
RESOLVED_KEYS = (*_VALUES, *_GROUNDS)


def is_decided(keys: Mapping[str, object], key: str) -> bool:
    """Whether the key was given, rather than inferred."""
    basis = str(keys.get("basis") or "")
    return not basis or f"{key} given" in basis.split("; ")


def merged(given: Mapping[str, object], found: Keys) -> Keys:
    """A span's keys, with those that it lacked. No value is replaced, since any may have been
    corrected, and nothing is added from a reading that a given value contradicts."""
    present = [key for key, value in given.items() if value not in ("", None)]
    compared = (key for key in DECISIVE_KEYS if key in present and key in found)
    if any(str(found[key]) != str(given[key]) for key in compared):
        return dict(given)
    new = {key: value for key, value in found.items() if key not in (*present, *_GROUNDS)}
    has_news = new or ("candidates" in found and not set(present) & {"id", "from", "candidates"})
    if not found or (not has_news and set(present) & set(RESOLVED_KEYS)):
        return dict(given)

    shared = (key for key in present if key in (*_VALUES, *found) and key not in _GROUNDS)
    decided = [f"{key} given" for key in shared if is_decided(given, key)]
    grounds = {key: found[key] for key in _GROUNDS if key in found}
    grounds["basis"] = "; ".join([*decided, str(found["basis"])])
    return {key: value for key, value in given.items() if key not in _GROUNDS} | new | grounds


def without_inferences(keys: Mapping[str, object], list_keys: Iterable[str]) -> Keys:
    inferred = {*RESOLVED_KEYS, "list_type", *list_keys}
    return {k: value for k, value in keys.items() if k not in inferred or is_decided(keys, k)}
