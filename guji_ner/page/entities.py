"""The entities and other marks of a page, by position, with the keys that the page shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from ..documents.keys import DECIDED
from ..documents.kinds import PERSON, kind_of
from ..documents.marks import Decision, Span, extent_of
from ..resolution.people.rulers import holds_across_texts
from ..resolution.scope import by_scope
from .section import Section

_RESOLVED = ("identity", "id", "from", "to", "reign", "basis")
_OWN_PLACE = ("ref", "chapter", "heading")


@dataclass
class PlacedMarks:
    entities: list[Span] = field(default_factory=list)
    overruled: list[Span] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)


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
            # An edition knows the place of every character. Elsewhere a span may bring its own.
            names = _RESOLVED if passage.in_source else (*_RESOLVED, *_OWN_PLACE)
            move = section.from_passage(passage)
            plain = passage.plain
            for placed, spans in (marks.entities, plain.spans), (marks.overruled, plain.overruled):
                for span in spans:
                    keys = _keys(span, names)
                    is_person = "identity" in keys and kind_of(span.label) == PERSON
                    if is_person and not is_anywhere_the_same(str(keys["identity"])):
                        # 太祖 is another man elsewhere.
                        keys["scope"] = scopes[id(passage.document)]
                    start, end = move(span.start, span.end)
                    if start < end:
                        placed.append(Span(start, end, span.label, keys))
            marks.decisions += (decision.moved(move) for decision in plain.decisions)
    marks.entities.sort(key=extent_of)
    marks.overruled.sort(key=extent_of)
    return marks


def _keys(span: Span, names: Sequence[str]) -> dict[str, object]:
    given = span.extra
    keys: dict[str, object] = {n: str(given[n]) for n in names if given.get(n) not in (None, "")}
    if span.is_decided:
        keys[DECIDED] = True
    elif span.score is not None:
        keys["score"] = span.score
    return keys
