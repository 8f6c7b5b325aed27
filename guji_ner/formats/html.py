"""The page as a format. It carries its documents, since it is the only file that many users have.

They stand at its end, as gzipped JSON Lines in base64. The first line has what a record leaves
out: for each document its source, its lines and its broken runs of tags.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ..documents.decisions import has_decisions
from ..documents.document import Document
from ..documents.hand_edits import with_hand_edits
from ..documents.marks import BrokenRun
from ..documents.source import MAX_BYTES, Source, require_size
from ..errors import GujiNerError
from ..page import page_of
from . import first_page, jsonl

FORMAT_VERSION = 1

_OPENING = '<script id="documents" type="application/gzip" data-format-version='
_COPY = re.compile(r'"(\d+)">([^<]*)</script>')
_GZIP = 16 + zlib.MAX_WBITS
_FASTEST = 1  # of the levels of compression


def write(documents: Iterable[Document]) -> Iterator[str]:
    listed = list(documents)
    if any(map(has_decisions, listed)):
        # The page goes by decisions alone, which a span that a script marked as decided may lack.
        listed = with_hand_edits(listed)
    copy = base64.b64encode(b"".join(_packed(listed))).decode()
    yield page_of(listed, f'{_OPENING}"{FORMAT_VERSION}">{copy}</script>')


def read(source: Source) -> list[Document]:
    _, opening, rest = source.raw.rpartition(_OPENING)
    if not opening:
        return first_page.read(source)
    copy = _COPY.match(rest)
    if copy and int(copy[1]) > FORMAT_VERSION:
        raise GujiNerError(
            f"{source.name}: its documents have format version {copy[1]}, "
            f"and this release reads up to {FORMAT_VERSION}; upgrade guji-ner"
        )
    try:
        places, *records = map(json.loads, _unpacked(copy[2] if copy else "", source).splitlines())
        return [_document(*pair) for pair in zip(records, places, strict=True)]
    except GujiNerError:
        raise
    except (ValueError, TypeError, zlib.error):
        raise GujiNerError(
            f"{source.name}: the page is cut short or damaged, so its documents cannot be read"
        ) from None


def _packed(documents: Sequence[Document]) -> Iterator[bytes]:
    places = [[each.source, each.line, list(each.line_ends), each.broken] for each in documents]
    pieces = chain([json.dumps(places, default=dict), "\n"], jsonl.write(documents))
    packer = zlib.compressobj(_FASTEST, wbits=_GZIP)
    for piece in pieces:
        yield packer.compress(piece.encode(errors="surrogatepass"))
    yield packer.flush()


def _unpacked(copy: str, source: Source) -> bytes:
    unpacker = zlib.decompressobj(_GZIP)
    data = unpacker.decompress(base64.b64decode(copy), MAX_BYTES + 1)
    require_size(source.path, len(data), MAX_BYTES)
    if not unpacker.eof:
        raise ValueError("it ends too soon")
    return data


def _document(record: object, place: tuple[str, int, list[int], list[BrokenRun]]) -> Document:
    source, line, line_ends, runs = place
    broken = tuple(
        BrokenRun(start, end, label, {int(at): tag for at, tag in tags.items()})
        for start, end, label, tags in runs
    )
    document = jsonl.from_record(record, source, line, labelled=True, line_ends=line_ends)
    return replace(document, broken=broken)
