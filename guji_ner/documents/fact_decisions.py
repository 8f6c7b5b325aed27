"""What a person decides about a fact, and the facts that stand after it.

No two facts of one kind share a character, so a decision names its fact by the kind and the words.

| `about`         | `value`      | It says                                                       |
|-----------------|--------------|---------------------------------------------------------------|
| fact KIND       | None         | These words state no fact of this kind                        |
| fact KIND       | a value      | The fact has this value                                       |
| fact KIND KEY   | a value/None | The fact has this person, relation, day and so on, or has none|
| fact KIND seen  | JSON         | The fact as it stood, for a time when no rule finds it        |
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .keys import DECIDED
from .marks import Decision, Fact, Overlaps, extent_of, overlap

FACT_KINDS = (
    *("courtesy", "alias", "origin", "born", "died", "buried", "age"),
    *("degree", "title", "office", "honour", "kin"),
)
RELATIONS = (
    *("father", "mother", "grandfather", "great-grandfather", "ancestor", "son", "daughter"),
    *("grandson", "brother", "uncle", "nephew", "wife", "son-in-law", "other"),
)
FACT_KEYS = ("person", "relation", "verb", "place", "manner", "from", "to")
"""A decision may set them, and may clear all but `person`."""
VALUE, AS_SEEN = "value", "seen"

# What was derived along with a value says nothing of another value.
_OF_THE_DATE = ("from", "to", "precision", "not_before", "not_after")
_OF_THE_PLACE = ("id", "latitude", "longitude")
_OUTDATED_BY = {VALUE: _OF_THE_PLACE, "place": _OF_THE_PLACE, "relation": ("term",)}


def about_fact(kind: str, key: str = VALUE) -> str:
    return f"fact {kind}" if key == VALUE else f"fact {kind} {key}"


_KIND_AND_KEY = {
    about_fact(kind, key): (kind, key)
    for kind in FACT_KINDS
    for key in (VALUE, AS_SEEN, *FACT_KEYS)
}


def is_on_fact(decision: Decision) -> bool:
    return decision.about in _KIND_AND_KEY


def kind_and_key(decision: Decision) -> tuple[str, str]:
    return _KIND_AND_KEY[decision.about]


def is_statement_on_fact(about: str, value: str | None) -> bool:
    """Whether a stored decision says something that a fact can have."""
    kind, key = _KIND_AND_KEY.get(about, ("", ""))
    if key == AS_SEEN:
        return bool(_read_seen(value))
    if key == "person":
        return bool(value)
    if key == "relation":
        return value in RELATIONS
    return bool(kind) and not (kind == "age" and key == VALUE and value and not value.isdecimal())


def as_seen(person: str, value: str | int, relation: str | None = None) -> str:
    """The value of the decision `fact KIND seen`."""
    fact = {"person": person, VALUE: value} | ({"relation": relation} if relation else {})
    return json.dumps(fact, ensure_ascii=False, separators=(",", ":"))


def supersedes_on_fact(new: Decision, old: Decision) -> bool:
    """For two decisions that overlap. A fact that is rejected takes its changes with it."""
    return _are_on_one_kind(new, old) and (new.about == old.about or _rejects(new) or _rejects(old))


def conflicts_on_facts(decisions: Iterable[Decision]) -> list[tuple[Decision, Decision]]:
    found = []
    earlier: Overlaps[Decision] = Overlaps()
    for each in filter(is_on_fact, decisions):
        if kind_and_key(each)[1] != AS_SEEN:
            rivals = (other for other in earlier(each) if supersedes_on_fact(each, other))
            found += [(other, each) for other in rivals if other[2:4] != each[2:4]]
            earlier.add(each)
    return found


def settled_facts(facts: Iterable[Fact], decisions: Sequence[Decision]) -> list[Fact]:
    """The facts that the rules found, under the standing decisions on the same text."""
    own = list(filter(is_on_fact, decisions))
    if not own:
        return sorted(facts, key=extent_of)
    listed = list(facts)
    decided, found = Overlaps(own), Overlaps(listed)

    def on_the_words(stretch: Fact | Decision, kind: str) -> list[Decision]:
        return [each for each in decided(stretch) if kind_and_key(each)[0] == kind]

    settled = [fact for fact in listed if not on_the_words(fact, fact.kind)]
    done: set[Decision] = set()
    for decision in own:
        kind, _ = kind_and_key(decision)
        together = on_the_words(decision, kind)
        is_new = done.isdisjoint(together)
        done.update(together)
        if is_new and not any(map(_rejects, together)):
            alike = (fact for fact in found(decision) if fact.kind == kind)
            nearest = max(alike, key=lambda fact: overlap(fact, decision), default=None)
            settled += _changed(nearest, together)
    return sorted(settled, key=extent_of)


def _changed(found: Fact | None, decisions: list[Decision]) -> list[Fact]:
    """The fact as the decisions have it, or none if too little of it is known."""
    said = {kind_and_key(each)[1]: each.value for each in decisions}
    seen = _read_seen(said.pop(AS_SEEN, None))
    keys: dict[str, Any] = dict(seen)
    if found:
        keys = {"person": found.person, VALUE: found.value, **found.keys}
    outdated = [key for changed in said for key in _OUTDATED_BY.get(changed, ())]
    if "from" in said or "to" in said:
        outdated += (key for key in _OF_THE_DATE if key not in ("from", "to"))
    keys = {key: value for key, value in keys.items() if key not in outdated} | said
    person, value = keys.pop("person", None), keys.pop(VALUE, None)
    if not person or value is None:
        return []
    kind, _ = kind_and_key(decisions[0])
    value = int(value) if kind == "age" and str(value).isdecimal() else value
    kept = {key: each for key, each in keys.items() if each is not None}
    return [Fact(*extent_of(decisions[0]), person, kind, value, kept | {DECIDED: True})]


def _read_seen(value: str | None) -> Mapping[str, object]:
    try:
        fact = json.loads(value or "")
    except ValueError:
        return {}
    match fact:
        case {"person": str(), "value": str() | int()}:
            return {key: fact[key] for key in (VALUE, *FACT_KEYS) if key in fact}
    return {}


def _are_on_one_kind(first: Decision, second: Decision) -> bool:
    both = is_on_fact(first) and is_on_fact(second)
    return both and kind_and_key(first)[0] == kind_and_key(second)[0]


def _rejects(decision: Decision) -> bool:
    return decision.value is None and kind_and_key(decision)[1] == VALUE
