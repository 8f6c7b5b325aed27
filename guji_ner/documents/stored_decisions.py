"""Decisions as files hold them. docs/corrections.md describes the format."""

from collections.abc import Mapping
from typing import Any

from ..errors import GujiNerError
from ..tags import OUTSIDE
from .anchors import Anchor, anchor_of
from .decisions import ABOUT, ENTITY, SEEN, as_it_now_reads
from .fact_decisions import is_statement_on_fact
from .marks import CHECKED, REJECTED, Decision, Span, Stretch, Verdict

FORMAT_VERSION = 2
"""Of the corrections file, and of the verdicts in JSON Lines and TEI."""

UNPLACED = "unplaced_decisions"
"""The key of a document that keeps the records of decisions whose words it no longer has."""

Record = dict[str, Any]


def version_of(record: object, where: str) -> int:
    version = record.get("format_version") if isinstance(record, dict) else None
    if type(version) is not int or not 1 <= version <= FORMAT_VERSION:
        raise GujiNerError(
            f"{where}: its decisions have format version {version!r}, "
            f"and this release reads up to {FORMAT_VERSION}; upgrade guji-ner"
        )
    return version


def objects(record: Mapping[str, object], key: str, where: str) -> list[Record]:
    listed = record.get(key) or []
    if not isinstance(listed, list) or not all(isinstance(item, dict) for item in listed):
        raise GujiNerError(f'{where}: expected a list of objects under "{key}"')
    return listed


def decision_record(decision: Decision) -> Record:
    record = decision._asdict()
    del record["replaces"]
    return record | ({"replaces": sorted(decision.replaces)} if decision.replaces else {})


def read_decision(record: Record, where: str) -> Decision:
    fields = (record.get(key) for key in ("start", "end", "about", "value", "id"))
    match *fields, record.get("replaces") or []:
        case int(start), int(end), str(about), str() | None as value, str(name), list(replaces) if (
            0 <= start < end and _is_known(about, value)
        ):
            earlier = frozenset(map(str, replaces))
            return as_it_now_reads(Decision(start, end, about, value or None, name, earlier))
    raise GujiNerError(f"{where}: this is no decision that guji-ner knows: {str(record)[:200]}")


def span_record(span: Span) -> Record:
    return {"start": span.start, "end": span.end, "label": span.label, **span.extra}


def anchored(record: Record, mark: Stretch, text: str) -> Record:
    """With the words of a running text by which it is found again."""
    _, before, words, after = anchor_of(text, mark)
    return record | {"before": before, "words": words, "after": after}


def read_anchor(record: Record, where: str) -> Anchor:
    match [record.get(key) for key in Anchor._fields]:
        case int(start), str(before), str(words), str(after) if words:
            return Anchor(start, before, words, after)
    raise GujiNerError(f"{where}: start, before, words or after is missing in {str(record)[:200]}")


def read_verdicts(record: Record, length: int, where: str) -> tuple[Verdict, ...]:
    """The lists `rejected` and `checked`, for a text of this length."""
    verdicts = []
    for kind in REJECTED, CHECKED:
        stretches = record.get(kind) or []
        for stretch in stretches if isinstance(stretches, list) else [None]:
            match stretch:
                case [int(start), int(end)] if 0 <= start < end <= length:
                    verdicts.append(Verdict(start, end, kind))
                case _:
                    raise GujiNerError(
                        f'{where}: "{kind}" must list starts and ends within the text, '
                        f"such as [[0, 2]], not {str(stretches)[:80]}"
                    )
    return tuple(sorted(verdicts))


def _is_known(about: str, value: str | None) -> bool:
    if about == SEEN or (about == ENTITY and value):
        return value is not None and value.split() == [value] and value != OUTSIDE
    return about in ABOUT or is_statement_on_fact(about, value)
