"""The entities and verdicts of a page, by position, with the keys that the page shows."""

from collections.abc import Sequence
from functools import cache

from ..documents.keys import DECIDED
from ..documents.kinds import PERSON, kind_of
from ..documents.marks import Span, Verdict
from ..resolution.people.rulers import holds_across_texts
from ..resolution.scope import by_scope
from .section import Section

_RESOLVED = ("identity", "id", "from", "to", "reign", "basis")
_OWN_PLACE = ("ref", "chapter", "heading")


def entities_and_verdicts(sections: Sequence[Section]) -> tuple[list[Span], list[Verdict]]:
    entities: list[Span] = []
    verdicts: list[Verdict] = []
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
            for span in passage.plain.spans:
                keys = _keys(span, names)
                is_person = "identity" in keys and kind_of(span.label) == PERSON
                if is_person and not is_anywhere_the_same(str(keys["identity"])):
                    keys["scope"] = scopes[id(passage.document)]  # 太祖 is another man elsewhere
                start, end = (section.position(passage, at) for at in (span.start, span.end))
                if start < end:
                    entities.append(Span(start, end, span.label, keys))
            for verdict in passage.plain.verdicts:
                start, end = (section.position(passage, at) for at in verdict[:2])
                verdicts.append(Verdict(start, end, verdict.kind))
    return sorted(entities), sorted(verdicts)


def _keys(span: Span, names: Sequence[str]) -> dict[str, object]:
    given = span.extra
    keys: dict[str, object] = {n: str(given[n]) for n in names if given.get(n) not in (None, "")}
    if span.is_decided:
        keys[DECIDED] = True
    elif span.score is not None:
        keys["score"] = span.score
    return keys
