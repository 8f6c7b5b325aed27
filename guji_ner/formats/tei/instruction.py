"""A file's decisions, and how it was resolved, in a processing instruction after the root element.

No element could say these without changing the edition, and no schema minds an instruction.
"""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from ...documents.anchors import Locator
from ...documents.derivation import RESOLVED_WITH, outdated
from ...documents.document import Document, Marks
from ...documents.edition import Break, Edition
from ...documents.landmarks import landmarks, moved_pauses
from ...documents.marks import Mark, Span
from ...documents.passages import with_passages
from ...documents.running_text import RunningText, fingerprint
from ...documents.source import MAX_BYTES
from ...documents.stored_decisions import (
    FORMAT_VERSION,
    UNPLACED,
    Record,
    anchored,
    decision_record,
    objects,
    read_anchor,
    read_decision,
    read_verdicts,
    span_record,
    version_of,
)
from ...errors import GujiNerError
from ..jsonl_marks import mark_keys, read_span, take_marks

logger = logging.getLogger(__name__)

_OPENING = "<?guji-ner-verdicts "
_INSTRUCTION = re.compile(re.escape(_OPENING) + r"(\{[^<>]*\})\s*\?>(\r?\n)?")


def instruction(documents: Sequence[Document]) -> str:
    """Empty if there is nothing to keep. Its offsets are those of the running text."""
    settings = next((d.extra[RESOLVED_WITH] for d in documents if RESOLVED_WITH in d.extra), None)
    unplaced = [record for each in documents for record in each.extra.get(UNPLACED) or ()]
    record: Record = {RESOLVED_WITH: settings} if settings else {}
    is_decided = bool(unplaced) or any(document.decisions for document in documents)
    has_breaks = any(p.breaks for d in documents if d.edition for p in d.edition.passages)
    if is_decided or has_breaks or any(each.pauses or each.facts for each in documents):
        running = RunningText(documents)
        record |= {"breaks": list(_break_records(running))} if has_breaks else {}
        marks: Marks = {name: tuple(running.marks(name)) for name in ("pauses", "facts")}
        record |= mark_keys(replace(Document(""), **marks))
        if marks["pauses"]:
            record |= {"length": len(running.text), "landmarks": landmarks(running.text)}
        if is_decided:
            decisions, overruled = running.marks("decisions"), running.marks("overruled")
            record["decisions"] = [anchored(decision_record(d), d, running.text) for d in decisions]
            record["decisions"] += unplaced
            record["overruled"] = [anchored(span_record(s), s, running.text) for s in overruled]
    if not record:
        return ""
    record = {"format_version": FORMAT_VERSION, "fingerprint": fingerprint(documents)} | record
    content = json.dumps(record).replace("<", "\\u003c").replace(">", "\\u003e")
    return f"{_OPENING}{content}?>\n"


def _break_records(running: RunningText) -> Iterator[Record]:
    """Only a print's layout showed these paragraphs and titles, which tell its lives apart."""
    for number, passage in enumerate(running.passages):
        for offset, level in passage.breaks:
            start, _ = running.extent(number, offset, offset)
            if start < running.starts[number + 1]:
                first_character = Span(start, start + 1, "")
                yield anchored({"start": start, "level": level}, first_character, running.text)


def restore_breaks(edition: Edition, source: str, where: str) -> None:
    found = find_instruction(source)
    records = objects(_content(found, where), "breaks", where) if found else []
    if not records:
        return
    running = RunningText([Document(source, edition=edition)])
    locate = Locator(running.text)
    for record in records:
        if extent := locate(read_anchor(record, where)):
            number, offset, _ = next(running.pieces(*extent))
            level = record["level"] if isinstance(record.get("level"), int) else None
            passage = edition.passages[number]
            passage.breaks = sorted({*passage.breaks, Break(offset, level)}, key=itemgetter(0))


def _content(found: re.Match[str], where: str) -> Record:
    try:
        return json.loads(found[1])
    except ValueError as error:
        raise GujiNerError(f"{where}: the record of its decisions is damaged ({error})") from None


def find_instruction(source: str) -> re.Match[str] | None:
    start = source.rfind(_OPENING)
    return _INSTRUCTION.match(source, start) if start >= 0 else None


def with_instruction(document: Document) -> Document:
    """A TEI file as it was read, with what its instruction keeps."""
    found = find_instruction(document.text)
    if not found:
        return document
    where = document.where(found.start())
    record = _content(found, where)
    is_emended = record.get("fingerprint") != fingerprint([document])
    if version_of(record, where) == 1:
        return _with_first_verdicts(document, record, is_emended, where)

    if isinstance(record.get(RESOLVED_WITH), dict):
        document = replace(document, extra={RESOLVED_WITH: record[RESOLVED_WITH]})
    document = outdated(document) if is_emended else document
    if not any(map(record.get, ("decisions", "pauses", "facts"))):
        return document
    text = RunningText([document])
    marks = _found_and_derived(record, text.text, is_emended, where)
    decisions, unplaced = _placed(record, "decisions", text, where)
    if unplaced:
        document = replace(document, extra={**document.extra, UNPLACED: unplaced})
        logger.warning(
            "%s: %d decisions are on words that it no longer has, such as %s; "
            "they are kept, and hold again if the words come back",
            *(where, len(unplaced), unplaced[0]["words"][:20]),
        )
    marks |= {"decisions": decisions, "overruled": _placed(record, "overruled", text, where)[0]}
    return _with_marks(document, text, marks)


def _found_and_derived(record: Record, text: str, is_emended: bool, where: str) -> Marks:
    """The facts of an emended text are derived again, and for that the rules need its pauses."""
    if not is_emended:
        return take_marks({key: record.get(key) for key in ("pauses", "facts")}, text, where)
    match record:
        case {"length": int(length), "landmarks": list(marks)} if 0 < length <= MAX_BYTES:
            earlier = take_marks({"pauses": record.get("pauses")}, " " * length, where)
            pauses = moved_pauses(earlier.get("pauses", ()), list(map(str, marks)), length, text)
            return {"pauses": [pause for pause in pauses if 0 < pause.end <= len(text)]}
    return {}


def _placed(
    record: Record, key: str, text: RunningText, where: str
) -> tuple[list[Mark], list[Record]]:
    read = read_decision if key == "decisions" else read_span
    locate = Locator(text.text)
    placed: list[Mark] = []
    unplaced = []
    for item in objects(record, key, where):
        extent = locate(read_anchor(item, where))
        if extent:
            own = {name: item[name] for name in item if name not in ("before", "words", "after")}
            placed.append(read(own | {"start": extent[0], "end": extent[1]}, where))
        else:
            unplaced.append(item)
    return placed, unplaced


def _with_first_verdicts(
    document: Document, record: Record, is_emended: bool, where: str
) -> Document:
    """Format 1 kept only offsets, which mean nothing in another text."""
    if is_emended:
        logger.warning(
            "%s: the text has changed since release 0.1 wrote it, so its deleted entities and "
            "checked passages cannot be placed; to keep them, convert the unchanged file first",
            where,
        )
        return document
    text = RunningText([document])
    return _with_marks(document, text, {"verdicts": read_verdicts(record, len(text.text), where)})


def _with_marks(document: Document, text: RunningText, marks: Marks) -> Document:
    by_name = {name: text.by_passage(own) for name, own in marks.items()}

    def marked(number: int, passage: Document) -> Document:
        own: Marks = {name: tuple(each[number]) for name, each in by_name.items() if number in each}
        return replace(passage, **own) if own else passage

    return with_passages(document, (marked(*each) for each in enumerate(text.passages)))
