"""JSON Lines: {"text", "spans": [{"start", "end", "label"}]}. Other keys pass through."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..documents.document import Document
from ..documents.passages import with_spans
from ..documents.source import Source, load
from ..documents.stored_decisions import span_record
from ..errors import GujiNerError
from . import cbeta, docusky, kanripo, korean_annals, markus, tei, wikitext, wrapped
from .json_records import Record, looks_like_json, records
from .jsonl_marks import mark_keys, read_span, take_marks

logger = logging.getLogger(__name__)

_EDITION = "edition_format"  # says how to find the running text in a record's text
_EDITIONS = {
    "cbeta": cbeta.parse,
    "kanripo": kanripo.parse,
    "tei": tei.parse,
    "wikitext": wikitext.parse,
    "wrapped": wrapped.parse,
    wrapped.FIXED_WIDTH: wrapped.parse_fixed_width,
    docusky.KIND: docusky.parse,
    korean_annals.KIND: korean_annals.parse,
    markus.KIND: markus.parse,
}
_OTHER_TOOLS_KEYS = "label labels entities entity_list annotations ner ner_tags tags ents".split()
_PIECE = 100_000  # characters of a text that are written at once

_dump = json.JSONEncoder(ensure_ascii=False).encode


def recognise(source: Source) -> bool:
    return looks_like_json(source)


def read(source: Source) -> Iterator[Document]:
    warned = False
    for number, record in records(source):
        yield from_record(record, source.name, number, source.labelled)
        assert isinstance(record, dict)  # or it would have been refused
        unread = None if warned else _key_with_unread_labels(record)
        if unread:
            warned = True
            logger.warning(
                '%s:%d: "%s" looks like labels, but only "spans" is read as entities',
                source.name,
                number,
                unread,
            )


def files_in(path: Path, encoding: str | None) -> list[str]:
    """The files that the records say they came from. Any fault is left for the reader to name."""
    try:
        source = load(path, encoding)
        if '"file"' not in source.text:
            return []
        named = (each.get("file") for _, each in records(source) if isinstance(each, dict))
        return list(dict.fromkeys(str(file or path) for file in named))
    except GujiNerError:
        return []


def _key_with_unread_labels(record: Record) -> str | None:
    if "spans" in record:
        return None
    for key, value in record.items():
        if not value or not isinstance(value, list | dict):
            continue
        first = value[0] if isinstance(value, list) else None
        if key in _OTHER_TOOLS_KEYS or (isinstance(first, dict) and "start" in first):
            return key
    return None


def from_record(
    record: object, source: str, line: int, labelled: bool, line_ends: Sequence[int] = ()
) -> Document:
    """Check a record and make it a document. `labelled` requires "spans"."""
    where = f"{source}:{line}"
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise GujiNerError(f'{where}: expected an object with a string under "text"')
    extra = dict(record)
    text = extra.pop("text")
    listed = extra.pop("spans", None if labelled else [])
    if not isinstance(listed, list):
        raise GujiNerError(f'{where}: expected a list under "spans" ([] if there is no entity)')
    spans = tuple(read_span(item, where) for item in listed)
    edition = None
    kind = extra.get(_EDITION)
    if isinstance(kind, str) and kind in _EDITIONS:
        del extra[_EDITION]
        edition = _EDITIONS[kind](text, f"{where}, in its text")
    marks = take_marks(extra, text, where)
    document = Document(text, extra=extra, source=source, line=line, edition=edition, **marks)
    document = with_spans(replace(document, line_ends=line_ends), spans)
    for span in spans:
        found = text[span.start : span.end]
        if span.extra.get("word", found) != found:
            raise GujiNerError(
                f"{where}: span {span.start}-{span.end} covers {found!r} but its word is "
                f"{span.extra['word']!r}; offsets count code points, end exclusive"
            )
    return document


def write(documents: Iterable[Document]) -> Iterator[str]:
    """A record goes out piece by piece, since that of an edition holds a whole book."""
    for document in documents:
        keys = {key: value for key, value in document.extra.items() if key not in ("text", "spans")}
        if document.edition:
            keys[_EDITION] = document.edition.kind
        keys |= mark_keys(document)
        yield "{" + "".join(f"{_dump(str(key))}: {_dump(value)}, " for key, value in keys.items())
        yield '"text": "'
        for start in range(0, len(document.text), _PIECE):
            yield _dump(document.text[start : start + _PIECE])[1:-1]
        yield '", "spans": ['
        for index, span in enumerate(document.spans):
            yield (", " if index else "") + _dump(span_record(span))
        yield "]}\n"
