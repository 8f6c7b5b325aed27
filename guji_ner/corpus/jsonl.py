"""JSON Lines: {"text", "spans": [{"start", "end", "label"}]}. Other keys pass through."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..errors import GujiNerError
from .document import Document, Span

logger = logging.getLogger(__name__)

_SPAN_KEYS = {"start": int, "end": int, "label": str}


def read(lines: Sequence[str], source: str, labelled: bool) -> Iterator[Document]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            json.dumps(record, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise GujiNerError(
                f"{source}:{number}: a \\u escape is half a surrogate pair"
            ) from None
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise GujiNerError(
                f"{source}:{number}: not JSON ({cause}); each line must be one whole object"
            ) from None
        yield from_record(record, source, number, labelled)


def from_record(record: Any, source: str, line: int, labelled: bool) -> Document:
    where = f"{source}:{line}"
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise GujiNerError(f'{where}: expected an object with a string under "text"')
    extra = dict(record)
    text, listed = extra.pop("text"), extra.pop("spans", None if labelled else [])
    if not isinstance(listed, list):
        raise GujiNerError(f'{where}: expected a list under "spans" ([] if there is no entity)')
    spans = tuple(_span(item, where) for item in listed)
    document = Document(text, spans, extra=extra, source=source, line=line).checked()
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
        for run in document.broken:
            logger.warning("%s: an ill-formed run of tags is left out", document.where(run.start))
        spans = [
            {"start": span.start, "end": span.end, "label": span.label, **span.extra}
            for span in document.spans
        ]
        record = {**document.extra, "text": document.text, "spans": spans}
        yield json.dumps(record, ensure_ascii=False) + "\n"
