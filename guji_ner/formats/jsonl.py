"""JSON Lines: {"text", "spans": [{"start", "end", "label"}]}. Other keys pass through."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..documents.document import Document
from ..documents.edition import Edition
from ..documents.passages import with_spans
from ..documents.source import Source
from ..documents.stored_decisions import span_record
from ..errors import GujiNerError
from . import cbeta, docusky, kanripo, korean_annals, markus, tei, wikitext, wrapped
from .json_records import Record, looks_like_json, records
from .jsonl_marks import mark_keys, read_span, take_marks, with_edits_noted

logger = logging.getLogger(__name__)

_EDITION = "edition_format"  # says how to find the running text in a record's text
_EDITIONS: dict[str, Callable[[str, str], Edition]] = {
    cbeta.KIND: cbeta.parse,
    cbeta.FIRST_KIND: partial(cbeta.parse, kind=cbeta.FIRST_KIND),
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
_SPANS_AT_ONCE = 500  # starting the encoder for each would take as long as encoding it
_PIECE = 100_000  # characters of a text that are written at once

_dump = json.JSONEncoder(ensure_ascii=False).encode


def recognise(source: Source) -> bool:
    return looks_like_json(source)


def read(source: Source) -> Iterator[Document]:
    return RecordReader(source.name, source.labelled)(records(source))


@dataclass
class RecordReader:
    """Makes documents of the numbered records of one file, which may come a few at a time."""

    name: str
    labelled: bool = False
    has_warned: bool = False

    def __call__(self, numbered: Iterable[tuple[int, object]]) -> Iterator[Document]:
        for number, record in numbered:
            yield from_record(record, self.name, number, self.labelled)
            assert isinstance(record, dict)  # or it would have been refused
            unread = None if self.has_warned else _key_with_unread_labels(record)
            if unread:
                self.has_warned = True
                logger.warning(
                    '%s:%d: "%s" looks like labels, but only "spans" is read as entities',
                    *(self.name, number, unread),
                )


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
    spans = with_edits_noted((read_span(item, where) for item in listed), extra, text)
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
        keys = _further_keys(document)
        yield "{" + "".join(f"{_dump(key)}: {_dump(value)}, " for key, value in keys.items())
        yield '"text": "'
        for start in range(0, len(document.text), _PIECE):
            yield _dump(document.text[start : start + _PIECE])[1:-1]
        yield '", "spans": ['
        for first in range(0, len(document.spans), _SPANS_AT_ONCE):
            some = document.spans[first : first + _SPANS_AT_ONCE]
            yield (", " if first else "") + _dump(list(map(span_record, some)))[1:-1]
        yield "]}\n"


def to_record(document: Document) -> Record:
    spans = list(map(span_record, document.spans))
    return _further_keys(document) | {"text": document.text, "spans": spans}


def _further_keys(document: Document) -> Record:
    keys = {
        str(key): value for key, value in document.extra.items() if key not in ("text", "spans")
    }
    if document.edition:
        keys[_EDITION] = document.edition.kind
    return keys | mark_keys(document)
