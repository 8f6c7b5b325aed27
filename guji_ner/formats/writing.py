"""Writing documents in any format, and reporting what that format cannot hold."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..documents.derivation import RESOLVED_WITH
from ..documents.document import DATASET, FOUND, Document
from ..documents.keys import DECIDED, EDITED, GROUNDS, PLACE_KEYS, SEAL, seal_of
from ..documents.passages import passages
from ..documents.source import suffix
from ..documents.stored_decisions import UNPLACED
from ..errors import GujiNerError
from ..resolution.scope import IS_LINE
from ..system.outputs import binary_output, check_writable, output_file
from ..tables.as_written import AS_WRITTEN
from .catalogue import BY_SUFFIX, FORMATS, WRITABLE, Content, Format
from .json_records import as_json

logger = logging.getLogger(__name__)

_IDS_AND_DATES = {"id", "identity", "uri", "from", "to"}
_OUR_TEXT_KEYS = {"file", FOUND, IS_LINE, RESOLVED_WITH, UNPLACED, AS_WRITTEN}
_NOT_FURTHER_KEYS = {"score", EDITED, DECIDED, SEAL, *GROUNDS, *PLACE_KEYS, *_IDS_AND_DATES}
_MARKUP = {"tei": Content.TEI_MARKUP, "wikitext": Content.WIKI_MARKUP} | dict.fromkeys(
    ("docusky", "korean-annals", "markus"), Content.TOOL_MARKUP
)


def format_for(path: Path | None) -> str | None:
    """The format that an output's suffix stands for. `.txt` serves too many to stand for one."""
    row = BY_SUFFIX.get(suffix(path)) if path else None
    return row.name if row and row.is_writable and row.name != "text" else None


def format_or_default(path: Path) -> str:
    """As `format_for`, or jsonl with a warning where the suffix says nothing, as .txt does."""
    form = format_for(path)
    if form:
        return form
    if suffix(path) not in ("", ".txt"):
        raise GujiNerError(
            f"{path}: no format that is written has the suffix {suffix(path)}; name one with --to"
        )
    logger.warning("%s: its name tells no format, so it gets jsonl; --to names another", path)
    return "jsonl"


def targets(path: Path | None, form: str) -> list[Path]:
    """The files that writing to `path` makes."""
    row = FORMATS[form]
    if path is None:
        if not row.write:
            raise GujiNerError(f"{form} cannot go to standard output; give --output")
        return []
    if (row.write_pair or row.write_into or row.update) and path.suffix.lower() == ".gz":
        raise GujiNerError(f"{path}: {form} cannot be gzipped")
    if not row.write_pair:
        return [path]
    pair = ".txt", row.suffix
    stem = path.stem if path.suffix.lower() in pair else path.name
    return [
        path if path.name.lower() == stem.lower() + s else path.with_name(stem + s) for s in pair
    ]


def write(
    documents: Iterable[Document], form: str, path: Path | None, overwrite: bool = False
) -> None:
    """To standard output if there is no path. What the format cannot hold is reported."""
    if form not in WRITABLE:
        raise GujiNerError(f"cannot write the format {form!r}; choose from {', '.join(WRITABLE)}")
    row = FORMATS[form]
    files = targets(path, form)
    for file in files:
        check_writable(file, overwrite or bool(row.update))
    counts: Counter[Content] = Counter()
    documents = _counted(documents, row, counts)
    if not row.write_into:
        documents = map(_with_keys_of_json, documents)
    if row.takes_passages:
        documents = passages(documents)

    if row.write:
        with output_file(path, overwrite) as stream:
            stream.writelines(row.write(documents))
    elif row.write_bytes:
        with binary_output(files[0], overwrite) as file_of_bytes:
            file_of_bytes.write(row.write_bytes(documents))
    elif row.write_into:
        with binary_output(files[0], overwrite) as file_of_bytes:
            row.write_into(documents, file_of_bytes)
    elif row.write_pair:
        # Nested, so that neither file is replaced unless both could be written.
        with output_file(files[0], overwrite) as first, output_file(files[1], overwrite) as second:
            for stream, content in zip((first, second), row.write_pair(documents), strict=True):
                stream.write(content)
                stream.flush()
    elif row.update:
        row.update(documents, files[0], overwrite)

    lost = [
        f"{counts[each]} {each.value}" for each in Content if counts[each] and each not in row.holds
    ]
    if lost:
        logger.warning("%s cannot hold, and leaves out: %s", form, ", ".join(lost))


def _with_keys_of_json(document: Document) -> Document:
    """The cells of a table may hold times or bytes, which only Parquet can store as they are."""
    if document.source != DATASET and not document.source.lower().endswith(".parquet"):
        return document

    def plain(keys: Mapping[str, object]) -> dict[str, object]:
        return json.loads(json.dumps(keys, default=as_json))

    spans = tuple(span.with_keys(plain(span.extra)) for span in document.spans)
    return replace(document, extra=plain(document.extra), spans=spans)


def _counted(
    documents: Iterable[Document], row: Format, counts: Counter[Content]
) -> Iterator[Document]:
    """Pass the documents on, counting what they have. Broken runs are reported one by one."""
    holds_spans_whole = row.holds >= set(Content) - {Content.BROKEN_RUNS}
    for document in documents:
        if Content.BROKEN_RUNS not in row.holds:
            for run in document.broken:
                where = document.where(run.start)
                logger.warning("%s: an ill-formed run of tags is left out", where)
        counts[Content.TEXT_KEYS] += bool(document.extra.keys() - _OUR_TEXT_KEYS)
        counts[Content.DECISIONS] += len(document.verdicts)
        if document.edition:
            counts[_MARKUP.get(document.edition.kind, Content.EDITION_MARKS)] += 1
        for span in () if holds_spans_whole else document.spans:
            counts[Content.ENTITIES] += 1
            counts[Content.SCORES] += span.score is not None
            counts[Content.DECISIONS] += span.is_decided
            counts[Content.IDS_AND_DATES] += not _IDS_AND_DATES.isdisjoint(span.extra)
            counts[Content.SPAN_KEYS] += bool(
                span.extra.keys() - _NOT_FURTHER_KEYS - seal_of(span.extra).keys()
            )
        yield document
