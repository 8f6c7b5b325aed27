"""Parquet, with a row for each record of JSON Lines. parquet_rows.py says how they correspond.

pyarrow takes a while to load, so it is imported only when a file is read or written.
"""

import pickle
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

from ..documents.document import Document
from ..documents.source import suffix
from ..errors import GujiNerError
from . import jsonl
from .dataset import documents_in_rows
from .json_records import Record

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT_VERSION = 1
SUFFIX = ".parquet"
_VERSION_KEY = b"guji_ner_format_version"
_ROW_GROUP = 300_000  # characters
_ROWS_READ_AT_ONCE = 32


def read(path: Path, labelled: bool = False) -> Iterator[Document]:
    try:
        with path.open("rb") as file:
            yield from read_from(file, str(path), labelled)
    except OSError as error:
        raise GujiNerError(f"{path}: {error.strerror or error}") from None


def read_from(file: IO[bytes], name: str, labelled: bool = False) -> Iterator[Document]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # With a buffer, a column is read page by page, however large its row groups are.
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        schema = table.schema_arrow
        version = (schema.metadata or {}).get(_VERSION_KEY, b"1")
        if not version.isdigit() or int(version) > FORMAT_VERSION:
            raise GujiNerError(f"{name}: a later release wrote this; upgrade guji-ner")
        batches = table.iter_batches(_ROWS_READ_AT_ONCE, use_threads=False)
        rows = chain.from_iterable(batch.to_pylist() for batch in batches)
        yield from documents_in_rows(rows, _features(schema), name, labelled)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise GujiNerError(f"{name}: cannot be read as Parquet ({error})") from None


def write(documents: Iterable[Document], file: IO[bytes]) -> None:
    """The columns are known only at the end, so the records wait on disk rather than in memory."""
    import pyarrow.parquet as pq

    from .parquet_rows import Columns

    columns, groups = Columns(), 0
    sources: set[str] = set()
    with TemporaryFile() as waiting:
        for group in _groups(documents):
            for source in {document.source for document in group} - sources:
                sources.add(source)
                if suffix(Path(source)) == SUFFIX and Path(source).is_file():
                    columns.inherit(pq.read_schema(source))
            records: list[Record] = list(map(jsonl.to_record, group))
            columns.learn(records)
            pickle.dump(records, waiting)
            groups += 1
        waiting.seek(0)
        schema = columns.schema().with_metadata({_VERSION_KEY: str(FORMAT_VERSION)})
        with pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for _ in range(groups):
                writer.write_table(columns.table(pickle.load(waiting)))


def _groups(documents: Iterable[Document]) -> Iterator[list[Document]]:
    group, size = [], 0
    for document in documents:
        group.append(document)
        size += len(document.text) + 20
        if size >= _ROW_GROUP:
            yield group
            group, size = [], 0
    if group:
        yield group


def _features(schema: "pa.Schema") -> dict[str, object]:
    """`datasets` saves the names of numbered labels beside the schema."""
    if b"ClassLabel" not in (schema.metadata or {}).get(b"huggingface", b""):
        return dict.fromkeys(schema.names)
    from datasets import Features

    return dict(Features.from_arrow_schema(schema))
