"""Putting what the rules have found on the spans, beside what people have said."""

from collections.abc import Sequence
from dataclasses import replace

from ..documents.document import Document
from ..documents.keys import (
    DECISIVE_KEYS,
    FLOURISHED,
    GROUNDS,
    Keys,
    only_derived,
    seal_of,
    with_derived,
)
from ..documents.kinds import DATE
from ..documents.marks import Span
from .scope import Occurrence, Scope

_OF_THE_TEXT = frozenset(
    ("identity", "aliases", FLOURISHED, "from", "to", "reign", "precision", *GROUNDS)
)
"""The derived keys that need no list."""


def has_listed_keys(span: Span) -> bool:
    return not _OF_THE_TEXT.issuperset(seal_of(span.extra))


def with_findings(passages: Sequence[Document], scope: Scope, lacks_a_list: bool) -> list[Document]:
    """The passages that `scope` was made of. If a list is lacking, what it gave them stays."""
    occurrences = iter(scope.occurrences)
    decided_people = {each.decided("identity") for each in scope.occurrences} - {None}

    def resolved(span: Span) -> Span:
        occurrence = next(occurrences)
        found = _not_contradicted(occurrence)
        if lacks_a_list and has_listed_keys(span) and "id" not in found:
            identity = found.get("identity")
            is_someone_else = identity != span.identity and identity in decided_people
            if not is_someone_else and "id" not in occurrence.given:
                found = only_derived(span.extra)
        given = {key: value for key, value in occurrence.given.items() if value is not None}
        return span.with_keys(with_derived(given, found))

    return [replace(each, spans=tuple(map(resolved, each.spans))) for each in passages]


def _not_contradicted(occurrence: Occurrence) -> Keys:
    """Nothing is taken from a reading that a person has ruled out."""
    given, found = occurrence.given, occurrence.found
    said = [key for key in DECISIVE_KEYS if key in given]
    if not said:
        return found
    wrong = [key for key in said if key in found and str(found[key]) != str(given[key])]
    if wrong == ["id"] and found.get("identity"):
        found = {"identity": found["identity"], "basis": "as the text has it"}
    elif wrong or (occurrence.kind == DATE and occurrence.is_cleared("from")):
        return {}
    is_still_open = "candidates" in found and said == ["identity"]  # as to a list's rows
    if not found.keys() - {*said, *GROUNDS} and not is_still_open:
        return {}
    grounds = [f"{key} {'cleared' if given[key] is None else 'given'}" for key in said]
    own = {key: value for key, value in found.items() if key not in said}
    return own | {"basis": "; ".join([*grounds, str(found["basis"])])}
