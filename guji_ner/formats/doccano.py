"""doccano's JSON Lines for sequence labelling. Its offsets count UTF-16 units."""

import json
import logging
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

from ..documents.document import Document
from ..documents.source import Source
from ..errors import GujiNerError
from ..tables.as_written import passage_keys
from .json_records import Record, as_type, first_record, records
from .jsonl import from_record

logger = logging.getLogger(__name__)

# The keys differ by version, and by whether the project has relations.
_TEXT_KEYS = ("text", "data")
_LABEL_KEYS = ("label", "labels", "entities", "annotations")


def recognise(source: Source) -> bool:
    return _label_key(first_record(source)) is not None


def _label_key(record: Record) -> str | None:
    """The key that holds entities. A list of strings holds the categories of the whole text."""
    if "spans" in record:
        return None
    keys = [
        key
        for key in _LABEL_KEYS
        if isinstance(record.get(key), list)
        and all(isinstance(item, list | dict) for item in record[key])
    ]
    return max(keys, key=lambda key: len(record[key]), default=None)


def read(source: Source) -> Iterator[Document]:
    with_relations = 0
    label_ids: set[int] = set()
    for number, given in records(source):
        where = f"{source.name}:{number}"
        record = dict(given) if isinstance(given, dict) else {}
        text_key = next((key for key in _TEXT_KEYS if isinstance(record.get(key), str)), None)
        label_key = _label_key(record)
        if not text_key or not label_key:
            raise GujiNerError(
                f'{where}: expected "text", and "label" with [start, end, type] lists'
            )
        text = record.pop(text_key)
        units = _units(text)
        # The annotators of one text are exported together, and often agree.
        entities = dict.fromkeys(_entity(item, units, where) for item in record.pop(label_key))
        label_ids.update(label for _, _, label in entities if isinstance(label, int))
        spans = [
            {"start": start, "end": end, "label": as_type(str(label))}
            for start, end, label in entities
        ]
        with_relations += bool(record.pop("relations", None))
        yield from_record({**record, "text": text, "spans": spans}, source.name, number, True)
    if with_relations:
        logger.warning("%s: the relations of %d texts are not read", source.name, with_relations)
    if label_ids:
        logger.warning(
            "%s: the export has the labels' ids, not their names, so the types are %s; "
            "name them as in --rename-types %d=NR",
            source.name,
            ", ".join(map(str, sorted(label_ids))),
            min(label_ids),
        )


def _units(text: str) -> list[int]:
    """The UTF-16 offset of each code point, and of the end."""
    return [0, *accumulate(1 + (character > "\uffff") for character in text)]


def _entity(item: object, units: list[int], where: str) -> tuple[int, int, str | int]:
    """Start and end in code points, and the label's name or id."""
    fields = item
    if isinstance(item, dict):
        fields = [item.get(key) for key in ("start_offset", "end_offset", "label")]
    if not isinstance(fields, list) or [*map(type, fields)] not in ([int, int, str], [int] * 3):
        raise GujiNerError(
            f"{where}: expected [start, end, type], or start_offset, end_offset and label, "
            f"not {str(item)[:80]}"
        )
    first, last, label = fields
    start, end = bisect_left(units, first), bisect_left(units, last)
    if units[start : start + 1] != [first] or units[end : end + 1] != [last]:
        raise GujiNerError(
            f"{where}: span {first}-{last} is outside the text or splits a character; "
            "doccano's offsets count UTF-16 units"
        )
    return start, end, label


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        units = _units(document.text)
        labels = [[units[span.start], units[span.end], span.label] for span in document.spans]
        record = {**passage_keys(document), "text": document.text, "label": labels}
        yield json.dumps(record, ensure_ascii=False) + "\n"
