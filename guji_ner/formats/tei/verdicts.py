"""What a person has rejected or checked, kept in a processing instruction after the root element.

No element could say it without changing the edition, and no schema minds an instruction.
"""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...documents.decisions import read_verdicts, verdicts_record
from ...documents.document import Document, Verdict
from ...documents.passages import with_passages
from ...documents.running_text import RunningText

logger = logging.getLogger(__name__)

_OPENING = "<?guji-ner-verdicts "
_INSTRUCTION = re.compile(re.escape(_OPENING) + r"(\{[^<>]*\})\s*\?>(\r?\n)?")


def instruction(documents: Sequence[Document]) -> str:
    """Empty if there is nothing to keep. Its offsets are those of the running text."""
    if not any(document.verdicts for document in documents):
        return ""
    text = RunningText(documents)
    verdicts = [
        Verdict(*text.extent(number, verdict.start, verdict.end), verdict.kind)
        for number, passage in enumerate(text.passages)
        for verdict in passage.verdicts
    ]
    record = verdicts_record(verdicts) | {"fingerprint": text.fingerprint}
    return f"{_OPENING}{json.dumps(record)}?>\n"


def find_instruction(source: str) -> re.Match[str] | None:
    start = source.rfind(_OPENING)
    return _INSTRUCTION.match(source, start) if start >= 0 else None


def with_verdicts(document: Document) -> Document:
    """A TEI file as it was read, with the verdicts that it keeps."""
    found = find_instruction(document.text)
    if not found:
        return document
    where = document.where(found.start())
    text = RunningText([document])
    try:
        record = json.loads(found[1])
    except ValueError:
        record = {}
    if record.get("fingerprint") != text.fingerprint:
        logger.warning(
            "%s: the text has changed since it was corrected, so its deleted entities and checked "
            "passages are forgotten; the names that a person marked stay",
            where,
        )
        return document

    by_passage = defaultdict(list)
    for verdict in read_verdicts(record, len(text.text), where):
        for number, start, end in text.pieces(verdict.start, verdict.end):
            by_passage[number].append(Verdict(start, end, verdict.kind))
    numbered = enumerate(text.passages)
    return with_passages(document, (replace(p, verdicts=tuple(by_passage[n])) for n, p in numbered))
