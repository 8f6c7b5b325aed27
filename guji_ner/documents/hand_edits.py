"""What has been changed in a tagged file itself, in an editor or by a script, as decisions.

A file of format 1 shows its decisions in its spans and verdicts alone, so this also migrates it.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from .decisions import ENTITY, SEEN, decide, decided_entities, has_decisions
from .derivation import outdated
from .document import Document, origin
from .fact_decisions import is_on_fact
from .fact_seals import as_decided, fact_edits
from .keys import EDITED, SEAL, SETTABLE_KEYS, edited_keys
from .marks import CHECKED, Decision, Mark, Overlaps, Span
from .passages import count_passages, with_all_passages
from .running_text import RunningText
from .settling import Settler

logger = logging.getLogger(__name__)


def with_hand_edits(
    documents: Iterable[Document], begins: Mapping[str, int] | None = None
) -> list[Document]:
    """The same documents, in which the spans and the decisions agree.

    `begins` says where in a file's running text they begin, if its first part has gone before.
    """
    result: list[Document] = []
    for file, group in groupby(documents, key=origin):
        of_file = list(group)
        before = (begins or {}).get(file, 0)
        result += _adopted(of_file, before) if any(map(_may_have_any, of_file)) else of_file
    return result


def _may_have_any(document: Document) -> bool:
    sealed = (span.extra for span in document.spans if SEAL in span.extra)
    has_edited_fact = any(EDITED in fact.keys for fact in document.facts)
    return has_decisions(document) or has_edited_fact or any(map(edited_keys, sealed))


def _adopted(documents: list[Document], begins: int) -> list[Document]:
    text = RunningText(documents)
    owners = (s for each in documents for s in [Settler(each)] * count_passages(each))
    result = [
        _adopted_in(text, number, settle, begins)
        if _may_have_any(text.passages[number])
        else passage
        for (number, passage), settle in zip(enumerate(text.passages), owners, strict=True)
    ]
    if result == text.passages:
        return documents
    pairs = zip(result, text.passages, strict=True)
    is_edited = any(now.decisions != then.decisions for now, then in pairs)
    adopted = with_all_passages(documents, result)
    return list(map(outdated, adopted)) if is_edited else adopted


def _adopted_in(text: RunningText, number: int, settle: Settler, begins: int) -> Document:
    passage = _without_absent(text.passages[number])
    expected = settle(passage, passage.decisions)
    edits = list(_edits(passage, expected))
    if not edits:
        return expected
    forth, back = text.from_passage(number), text.to_passage(number)
    known = Overlaps(decision.moved(forth) for decision in passage.decisions)
    made = []
    for mark, about, value in edits:
        stretch = mark.moved(forth)
        if stretch.start < stretch.end:
            made.append(
                decide(text.text, stretch, about, value, known(stretch), -begins).moved(back)
            )
    passage = replace(passage, facts=tuple(map(as_decided, passage.facts)))
    return settle(passage, (*passage.decisions, *made))


def _without_absent(passage: Document) -> Document:
    """A decided entity that was taken out of the file is forgotten, but it is not rejected.

    The file may only have been filtered, so older corrections can bring the entity back.
    """
    present = Overlaps(passage.spans)
    absent = [entity for entity in decided_entities(passage.decisions) if not present(entity)]
    if not absent:
        return passage
    names = ", ".join(passage.text[span.start : span.end] for span in absent[:5])
    logger.warning("%s: no longer has %s, so that is undecided again", passage.where(), names)
    gone = Overlaps(absent)

    def stays(decision: Decision) -> bool:
        is_on_no_entity = decision.about == CHECKED or is_on_fact(decision)
        return is_on_no_entity or decision.value is None or not gone(decision)

    overruled = tuple(span for span in passage.overruled if not gone(span))
    return replace(passage, decisions=tuple(filter(stays, passage.decisions)), overruled=overruled)


def _edits(passage: Document, expected: Document) -> Iterator[tuple[Mark, str, str | None]]:
    """How `passage` differs from what its decisions would make of it."""
    for verdict in set(passage.verdicts) - set(expected.verdicts):
        yield verdict, CHECKED if verdict.kind == CHECKED else ENTITY, None
    for fact in passage.facts:
        yield from ((fact, *edit) for edit in fact_edits(fact, passage.where(fact.start)))
    shown = {span: span for span in expected.spans}
    for span in passage.spans:
        same = shown.get(span)
        is_logged = same is not None and same.is_decided
        is_new = not is_logged and (span.is_decided or (same is None and span.score is None))
        if is_new:
            yield span, ENTITY, span.label
        keys = edited_keys(span.extra)
        if is_new or is_logged:
            keys += (key for key in SETTABLE_KEYS if _has_new_value(span, same, key))
        if keys and not is_new:
            yield span, SEEN, span.label
        for key in dict.fromkeys(keys):
            value = span.given(key)
            yield span, key, None if value is None else str(value)


def _has_new_value(span: Span, expected: Span | None, key: str) -> bool:
    value = span.given(key)
    return value is not None and (expected is None or str(value) != str(expected.given(key)))
