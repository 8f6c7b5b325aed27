"""JSON Lines: {"text", "spans": [{"start", "end", "label"}]}. Other keys pass through."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from ..documents.document import Document, Span
from ..documents.passages import with_spans
from ..documents.source import Source
from ..errors import GujiNerError
from . import kanripo, tei_reader, wrapped

_EDITION = "edition_format"  # says how to find the running text in a record's text
_EDITIONS = {"kanripo": kanripo.parse, "wrapped": wrapped.parse, "tei": tei_reader.parse}
_SPAN_KEYS = {"start": int, "end": int, "label": str}


def read(source: Source) -> Iterator[Document]:
    for number, record in records(source):
        yield from_record(record, source.name, number, source.labelled)


def records(source: Source) -> Iterator[tuple[int, Any]]:
    """Each record and its line, or its place if the records are saved as one JSON array."""
    if source.text.lstrip().startswith("["):
        yield from enumerate(parse_json(source.text, source.name, 1), 1)
        return
    for number, line in enumerate(source.lines, 1):
        if line.strip():
            yield number, parse_json(line, source.name, number)


def parse_json(text: str, name: str, line: int) -> Any:
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise GujiNerError(f"{name}:{line}: a \\u escape is half a surrogate pair") from None
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise GujiNerError(f"{name}:{line}: not JSON ({getattr(error, 'msg', error)})") from None
    return value


def from_record(record: Any, source: str, line: int, labelled: bool) -> Document:
    where = f"{source}:{line}"
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise GujiNerError(f'{where}: expected an object with a string under "text"')
    extra = dict(record)
    text, listed = extra.pop("text"), extra.pop("spans", None if labelled else [])
    if not isinstance(listed, list):
        raise GujiNerError(f'{where}: expected a list under "spans" ([] if there is no entity)')
    spans = tuple(_span(item, where) for item in listed)
    edition = None
    if isinstance(kind := extra.get(_EDITION), str) and kind in _EDITIONS:
        edition = _EDITIONS[extra.pop(_EDITION)](text, f"{where}, in its text")
    document = Document(text, extra=extra, source=source, line=line, edition=edition)
    document = with_spans(document, spans)
    for span in spans:
        found = text[span.start : span.end]
        if span.extra.get("word", found) != found:
            raise GujiNerError(
                f"{where}: span {span.start}-{span.end} covers {found!r} but its word is "
                f"{span.extra['word']!r}; offsets count code points, end exclusive"
            )
    return document


def _span(item: Any, where: str) -> Span:
    if not isinstance(item, dict) or any(type(item.get(k)) is not t for k, t in _SPAN_KEYS.items()):
        raise GujiNerError(
            f'{where}: a span needs whole numbers "start" and "end" and a string "label", '
            f"not {str(item)[:80]}"
        )
    extra = {key: value for key, value in item.items() if key not in _SPAN_KEYS}
    return Span(item["start"], item["end"], item["label"], extra)


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        spans = [
            {"start": span.start, "end": span.end, "label": span.label, **span.extra}
            for span in document.spans
        ]
        edition = {_EDITION: document.edition.kind} if document.edition else {}
        record = {**document.extra, **edition, "text": document.text, "spans": spans}
        yield json.dumps(record, ensure_ascii=False) + "\n"
