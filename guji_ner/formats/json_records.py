"""What the JSON formats share: records on lines of their own, or all in one array."""

import json
import logging
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from ..documents.source import Source
from ..errors import GujiNerError

logger = logging.getLogger(__name__)

Record = dict[str, Any]
"""A JSON object, whose values each reader checks for itself."""

_START = re.compile(r"\s*(?:\[\s*)?(?=\{\s*\")")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def looks_like_json(source: Source) -> bool:
    return bool(_START.match(source.text))


def first_record(source: Source) -> Record:
    """Empty if there is none. The reader of jsonl then says what is wrong."""
    start = _START.match(source.text)
    try:
        return json.JSONDecoder().raw_decode(source.text, start.end())[0] if start else {}
    except (ValueError, RecursionError):
        return {}


def records(source: Source) -> Iterator[tuple[int, object]]:
    """Each record and its line, or its place if the file is one JSON value over many lines."""
    if re.match(r"\s*(\[|\{[ \t]*\n)", source.text) or _is_one_record(source.text):
        whole = _parse(source.text, source.name, 1)
        yield from enumerate(whole if isinstance(whole, list) else [whole], 1)
        return
    yield from line_records(enumerate(source.lines, 1), source.name)


def line_records(lines: Iterable[tuple[int, str]], name: str) -> Iterator[tuple[int, object]]:
    return ((number, _parse(line, name, number)) for number, line in lines if line.strip())


def as_json(value: object) -> str:
    """For a value of a Parquet file or a Dataset, such as a time, that JSON has no type for."""
    _warn_of_type(type(value).__name__)
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


@cache
def _warn_of_type(name: str) -> None:
    form = "base64" if name == "bytes" else "text"
    logger.warning("JSON has no type for %s values, so they are written as %s", name, form)


def _is_one_record(text: str) -> bool:
    """Whether the text is a single object with line breaks in it, wherever these stand."""
    try:
        return "\n" in text.strip() and isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):  # JSON Lines fail at their second record
        return False


def as_type(label: object) -> object:
    """An annotation tool's label may have spaces, but a type is one word."""
    return "_".join(label.split()) if isinstance(label, str) else label


def _parse(text: str, name: str, line: int) -> object:
    try:
        value = json.loads(text)
        if _SURROGATE_ESCAPE.search(text):
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise GujiNerError(f"{name}:{line}: a \\u escape is half a surrogate pair") from None
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise GujiNerError(f"{name}:{line}: not JSON ({getattr(error, 'msg', error)})") from None
    return value
