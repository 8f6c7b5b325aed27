"""doccano's JSON Lines for sequence labelling. Its offsets count UTF-16 units."""

import json
import logging
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from ..documents.document import Document
from ..documents.source import Source
from ..errors import GujiNerError
from .jsonl import from_record, records

logger = logging.getLogger(__name__)

_KEYS = ("label", "labels", "entities")  # by version, and by whether relations are switched on


def recognise(record: Any) -> bool:
    if not isinstance(record, dict) or "spans" in record:
        return False
    lists = (record[key] for key in _KEYS if isinstance(record.get(key), list))
    return any(all(isinstance(item, list | dict) for item in items) for items in lists)


def _units(text: str) -> list[int]:
    """The UTF-16 offset of each code point, and of the end."""
    return [0, *accumulate(1 + (character > "\uffff") for character in text)]


def read(source: Source) -> Iterator[Document]:
    relations = 0
    for number, record in records(source):
        where = f"{source.name}:{number}"
        if not recognise(record) or not isinstance(record.get("text"), str):
            raise GujiNerError(
                f'{where}: expected "text", and "label" with [start, end, type] lists'
            )
        key = next(key for key in _KEYS if isinstance(record.get(key), list))
        units = _units(record["text"])
        spans = [_span(item, units, where) for item in record.pop(key)]
        relations += bool(record.pop("relations", None))
        yield from_record({**record, "spans": spans}, source.name, number, labelled=True)
    if relations:
        logger.warning("%s: the relations of %d texts are not read", source.name, relations)


def _span(item: Any, units: list[int], where: str) -> dict[str, Any]:
    if isinstance(item, dict):
        item = [item.get(key) for key in ("start_offset", "end_offset", "label")]
    if not isinstance(item, list) or list(map(type, item)) != [int, int, str]:
        raise GujiNerError(f"{where}: expected [start, end, type], not {str(item)[:80]}")
    start, end = (bisect_left(units, offset) for offset in item[:2])
    if units[start : start + 1] + units[end : end + 1] != item[:2]:
        raise GujiNerError(
            f"{where}: span {item[0]}-{item[1]} is outside the text or splits a character; "
            "doccano's offsets count UTF-16 units"
        )
    return {"start": start, "end": end, "label": item[2]}


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        units = _units(document.text)
        labels = [[units[span.start], units[span.end], span.label] for span in document.spans]
        record = {**document.extra, "text": document.text, "label": labels}
        yield json.dumps(record, ensure_ascii=False) + "\n"
