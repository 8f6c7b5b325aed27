"""The entities and other marks of a page, by position, with the keys that the page shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from ..documents.keys import DECIDED
from ..documents.kinds import PERSON, kind_of
from ..documents.marks import Decision, Fact, Pause, Span, extent_of
from ..resolution.people.namesakes import holds_across_texts
from ..resolution.scope import by_scope
from ..tables.facts import when
from .section import Section

_RESOLVED = ("identity", "id", "from", "to", "reign", "basis")
_OWN_PLACE = ("ref", "chapter", "heading")
_OF_A_FACT = (
    *("relation", "term", "verb", "place", "manner", "basis"),
    *("from", "to", "precision", "not_before", "not_after"),
)


@dataclass
class PlacedMarks:
    entities: list[Span] = field(default_factory=list)
    overruled: list[Span] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    pauses: list[Pause] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)


def placed_marks(sections: Sequence[Section]) -> PlacedMarks:
    marks = PlacedMarks()
    is_anywhere_the_same = cache(holds_across_texts)
    for section in sections:
        scopes = {
            id(document): f"{section.start}.{number}"
            for number, together in enumerate(by_scope(section.documents))
            for document in together
        }
        for passage in section.passages():
            plain, move = passage.plain, section.from_passage(passage)
            # 太祖 is another man elsewhere, so such an identity holds only in its scope.
            scope = scopes[id(passage.document)]
            # An edition knows the place of every character. Elsewhere a span may bring its own.
            names = _RESOLVED if passage.in_source else (*_RESOLVED, *_OWN_PLACE)
            for placed, spans in (marks.entities, plain.spans), (marks.overruled, plain.overruled):
                for span in spans:
                    keys = _keys(span, names)
                    is_person = "identity" in keys and kind_of(span.label) == PERSON
                    if is_person and not is_anywhere_the_same(str(keys["identity"])):
                        keys["scope"] = scope
                    start, end = move(span.start, span.end)
                    if start < end:
                        placed.append(Span(start, end, span.label, keys))
            for fact in plain.facts:
                own = {} if is_anywhere_the_same(fact.person) else {"scope": scope}
                marks.facts.append(fact.moved(move)._replace(keys=_keys_of_fact(fact) | own))
            marks.decisions += (decision.moved(move) for decision in plain.decisions)
            marks.pauses += (
                Pause(section.position(passage, at), sign) for at, sign in plain.pauses
            )
    for own_marks in marks.entities, marks.overruled, marks.facts:
        own_marks.sort(key=extent_of)
    return marks


def _keys_of_fact(fact: Fact) -> dict[str, object]:
    keys: dict[str, object] = {n: str(fact.keys[n]) for n in _OF_A_FACT if fact.keys.get(n)}
    keys |= {name: True for name in ("from_age", DECIDED) if fact.keys.get(name)}
    # Worded here, since only the calendar's rules can tell one lunar year from two Western ones.
    dated = when(fact.keys)
    return keys | ({"when": dated} if dated else {})


def _keys(span: Span, names: Sequence[str]) -> dict[str, object]:
    given = span.extra
    keys: dict[str, object] = {
        name: str(given[name]) for name in names if name in given and given[name] not in (None, "")
    }
    if span.is_decided:
        keys[DECIDED] = True
    else:
        keys["score"] = given.get("score")
    return keys
