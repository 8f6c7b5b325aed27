"""Documents from standard input, in parts that are given as soon as they have arrived."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BufferedIOBase
from tempfile import TemporaryFile
from typing import cast

from ..documents.document import Document
from ..formats import jsonl, parquet
from ..formats.json_records import line_records
from ..formats.lines import lines_as_they_come
from .inputs import TAGGED_AT_ONCE
from .parts import Cutter, edited_by_hand, with_cuts

STREAMED = ("text", "jsonl", "parquet")
_NAME = "standard input"


def parts_of_standard_input(
    form: str, encoding: str | None, cutter: Cutter
) -> Iterator[list[Document]]:
    stream = cast(BufferedIOBase, sys.stdin.buffer)
    if form == "text":
        parts = _texts(stream, encoding, one_by_one=cutter.resolves)
    else:
        parts = edited_by_hand(cutter(_records(stream, form, encoding)))
    for part in parts:
        yield part
        sys.stdout.flush()  # its results have been written, and the caller may be waiting for them


def _texts(
    stream: BufferedIOBase, encoding: str | None, one_by_one: bool
) -> Iterator[list[Document]]:
    """Lines that are resolved go one by one, so that it matters not which arrived together."""
    for lines in lines_as_they_come(stream, _NAME, encoding):
        texts = [Document(line, source=_NAME, line=number) for number, line in lines]
        yield from ([text] for text in texts) if one_by_one else [texts]


def _records(stream: BufferedIOBase, form: str, encoding: str | None) -> Iterator[Document | None]:
    name = f"stdin.{form}"  # by its suffix, `resolve` will know that each record stands alone

    def named(documents: Iterable[Document]) -> Iterator[Document]:
        return (replace(each, extra={"file": name, **each.extra}) for each in documents)

    if form == "parquet":  # which is read from its end
        with TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield from with_cuts(named(parquet.read_from(copy, name)), TAGGED_AT_ONCE)
        return
    reader = jsonl.RecordReader(name)
    for lines in lines_as_they_come(stream, name, encoding):
        yield from named(reader(line_records(lines, name)))
        yield None
