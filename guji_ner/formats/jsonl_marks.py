"""The marks that a JSON Lines record holds beside its spans: decisions, pauses and facts."""

import re
from collections.abc import Iterable
from typing import Any
from zlib import crc32

from ..documents.derivation import RESOLVED_WITH
from ..documents.document import FOUND, Document, Marks
from ..documents.fact_seals import seal_of_fact, unsealed
from ..documents.keys import (
    DECIDED,
    EDITED,
    GROUNDS,
    PLACE_KEYS,
    RESOLVED_KEYS,
    SEAL,
    Keys,
    with_derived,
)
from ..documents.marks import CHECKED, REJECTED, Fact, Pause, Span, extent_of
from ..documents.stored_decisions import (
    FORMAT_VERSION,
    Record,
    decision_record,
    objects,
    read_decision,
    read_verdicts,
    span_record,
    version_of,
)
from ..errors import GujiNerError

_VERDICTS = "verdicts"
_TEXT = "text"  # among the settings of resolving: a checksum, by which an emendation shows
_LIST_OF_SPANS = re.compile(r"\d+( \d+-\d+:\S+)*")  # after the length of the text
_SPAN_KEYS = {"start": int, "end": int, "label": str}
_FACT_KEYS = ("person", "kind", "value", "start", "end")


def read_span(item: object, where: str) -> Span:
    if isinstance(item, dict):  # pandas and spreadsheets save 2 as 2.0
        whole = (key for key in ("start", "end") if isinstance(item.get(key), float))
        item = item | {key: int(item[key]) for key in whole if item[key].is_integer()}
    if not isinstance(item, dict) or any(type(item.get(k)) is not t for k, t in _SPAN_KEYS.items()):
        raise GujiNerError(
            f'{where}: a span needs whole numbers "start" and "end" and a string "label", '
            f"not {str(item)[:80]}"
        )
    keys = {key: value for key, value in item.items() if key not in _SPAN_KEYS}
    if keys.get("basis") and keys.get(SEAL) is None:
        keys = _sealed(keys)
    return Span(item["start"], item["end"], item["label"], keys)


def with_edits_noted(spans: Iterable[Span], record: Record, text: str) -> tuple[Span, ...]:
    """Notes which spans the record did not have when it was written.

    One without a score was added by a person. One with a score keeps it, since a script may only
    have renamed the types, but it outlasts tagging too.
    """
    listed = record.get(FOUND)
    if not isinstance(listed, str) or not _LIST_OF_SPANS.fullmatch(listed):
        return tuple(spans)
    record[FOUND] = True
    length, *written = listed.split(" ")
    if int(length) != len(text):  # all offsets may have moved
        return tuple(spans)
    known = set(written)

    def noted(span: Span) -> Span:
        if span.is_decided or _in_list(span) in known:
            return span
        return span.with_keys({**span.extra, DECIDED if span.score is None else EDITED: True})

    return tuple(map(noted, spans))


def take_marks(record: Record, text: str, where: str) -> Marks:
    """Takes their keys out of the record. One that has another shape is the user's, and stays."""
    marks: Marks = {}
    length, settings = len(text), record.get(RESOLVED_WITH)
    if isinstance(settings, dict) and _TEXT in settings:
        is_emended = settings.pop(_TEXT) != _checksum(text)
        settings |= {"outdated": True} if is_emended else {}
    stored = record.get(_VERDICTS)
    if isinstance(stored, dict) and "format_version" in stored:
        version_of(record.pop(_VERDICTS), where)
        marks["verdicts"] = read_verdicts(stored, length, where)
        marks["decisions"] = [read_decision(x, where) for x in objects(stored, "decisions", where)]
        marks["overruled"] = [read_span(x, where) for x in objects(stored, "overruled", where)]
    for name, read in ("pauses", _pause), ("facts", _fact):
        listed = record.get(name)
        found = list(map(read, listed)) if isinstance(listed, list) else []
        if found and all(found):
            marks[name] = found
            del record[name]
    for name, own in marks.items():
        if any(not 0 <= mark.start < mark.end <= length for mark in own):
            raise GujiNerError(f'{where}: one of "{name}" is outside the text')
    return {name: tuple(sorted(own, key=extent_of)) for name, own in marks.items()}


def mark_keys(document: Document) -> Record:
    """The way back from `take_marks`."""
    keys: Record = {}
    if document.extra.get(FOUND) is True:
        undecided = (_in_list(span) for span in document.spans if not span.is_decided)
        keys[FOUND] = " ".join([str(len(document.text)), *undecided])
    if isinstance(settings := document.extra.get(RESOLVED_WITH), dict):
        keys[RESOLVED_WITH] = settings | {_TEXT: _checksum(document.text)}
    if document.verdicts or document.decisions:
        stored: Record = {"format_version": FORMAT_VERSION}
        for kind in REJECTED, CHECKED:
            stored[kind] = [each[:2] for each in document.verdicts if each.kind == kind]
        stored["decisions"] = list(map(decision_record, document.decisions))
        keys[_VERDICTS] = stored | {"overruled": list(map(span_record, document.overruled))}
    if document.pauses:
        keys["pauses"] = document.pauses
    if document.facts:
        keys["facts"] = list(map(_fact_record, document.facts))
    return keys


def _in_list(span: Span) -> str:
    return f"{span.start}-{span.end}:{span.label}"


def _checksum(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"


def _pause(item: object) -> Pause | None:
    match item:
        case [int(offset), str(mark)]:
            return Pause(offset, mark)
    return None


def _fact_record(fact: Fact) -> Record:
    record = {key: getattr(fact, key) for key in _FACT_KEYS} | dict(fact.keys)
    return record | {SEAL: seal_of_fact(record)}


def _fact(item: Any) -> Fact | None:
    record: Record = item
    match item:
        case {"start": int(), "end": int(), "person": str(), "kind": str(), "value": str() | int()}:
            further = {key: value for key, value in record.items() if key not in _FACT_KEYS}
            return unsealed(Fact(**{key: record[key] for key in _FACT_KEYS}, keys=further))
    return None


def _sealed(keys: Keys) -> Keys:
    """Migrates a span that release 0.1 resolved, which had no seal.

    Its basis opened by naming the given keys, as in "identity given; in people.csv". The derived
    ones, with the columns of any list, were written after all others and before the basis.
    """
    said = str(keys["basis"]).split("; ")
    names = [key for key in keys if key not in PLACE_KEYS and f"{key} given" not in said]
    first = next(at for at, key in enumerate(names) if key in RESOLVED_KEYS or "list_" in key)
    derived = {
        *names[first : names.index("basis")],
        *GROUNDS,
        *set(RESOLVED_KEYS).intersection(names),
    }
    derived.discard("decided")
    return with_derived(
        {key: value for key, value in keys.items() if key not in derived},
        {key: value for key, value in keys.items() if key in derived},
    )
