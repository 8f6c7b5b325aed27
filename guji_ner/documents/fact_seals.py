"""A stored fact has a checksum of each key that a person may change, so an edit of it shows."""

from collections.abc import Iterator, Mapping

from ..errors import GujiNerError
from .fact_decisions import AS_SEEN, FACT_KEYS, VALUE, about_fact, as_seen, is_statement_on_fact
from .keys import DECIDED, EDITED, SEAL, checksum
from .marks import Fact

_SEALED = (VALUE, *FACT_KEYS)
_DIGITS = 4  # for each key


def seal_of_fact(record: Mapping[str, object]) -> str:
    return "".join([checksum(str(record.get(key) or ""))[:_DIGITS] for key in _SEALED])


def unsealed(fact: Fact) -> Fact:
    """A fact as it was read, with the keys that no longer fit its seal under `EDITED`."""
    keys = dict(fact.keys)
    then, now = keys.pop(SEAL, None), seal_of_fact(_values(fact))
    if isinstance(then, str) and then != now:
        places = (slice(at, at + _DIGITS) for at in range(0, len(now), _DIGITS))
        keys[EDITED] = [key for key, at in zip(_SEALED, places, strict=True) if then[at] != now[at]]
    return fact._replace(keys=keys)


def fact_edits(fact: Fact, where: str) -> Iterator[tuple[str, str | None]]:
    """The `about` and `value` of the decisions that the edits of a fact come to."""
    if EDITED not in fact.keys:
        return
    values = _values(fact)
    for key in fact.keys[EDITED]:
        about, value = about_fact(fact.kind, key), str(values.get(key) or "") or None
        if not is_statement_on_fact(about, value):
            raise GujiNerError(f"{where}: the {key} of a fact of this kind cannot be {value!r}")
        yield about, value
    if fact.value:
        seen = as_seen(fact.person, fact.value, fact.keys.get("relation"))
        yield about_fact(fact.kind, AS_SEEN), seen


def as_decided(fact: Fact) -> Fact:
    """An edited fact, once its edits have become decisions."""
    if EDITED not in fact.keys:
        return fact
    return fact._replace(keys={k: v for k, v in fact.keys.items() if k != EDITED} | {DECIDED: True})


def _values(fact: Fact) -> dict[str, object]:
    return {**fact.keys, "person": fact.person, VALUE: fact.value}
