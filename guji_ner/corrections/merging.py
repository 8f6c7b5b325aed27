"""Documents and files of corrections in, and the corrected documents out."""

import logging
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from ..documents.document import Document, origin
from ..documents.passages import count_passages, with_passages
from ..documents.source import load, suffix
from ..errors import GujiNerError
from ..formats.recognition import is_corrections_file, is_index_of_names
from ..lists.sheets import WORKBOOKS, delimiter_of
from . import edited_table, exports, page_file
from .applying import Tally, apply
from .table_rows import are_headings
from .texts import Corrections, TaggedText, tagged_texts

logger = logging.getLogger(__name__)


def correct(
    documents: Sequence[Document], paths: Iterable[Path], encoding: str | None = None
) -> list[Document]:
    """Each file is compared with the documents as given. Where two disagree, the later wins."""
    texts = tagged_texts(documents)
    if not texts:
        raise GujiNerError("there is no text to correct")
    by_path = [(path, _read(path, encoding, texts)) for path in paths]
    for path, corrections in by_path:
        tally = sum((apply(each, str(path)) for each in corrections), Tally())
        if not any(each.entities or each.verdicts for each in corrections):
            logger.warning("%s changes nothing", path)
            continue
        counts = (f"{tally[kind]} {kind}" for kind in ("added", "changed", "deleted", "confirmed"))
        logger.info("%s: %s", path, ", ".join(counts))

    remaining = {text.file: iter(text.passages) for text in texts}
    corrected = []
    for document in documents:
        count = count_passages(document)
        corrected.append(with_passages(document, islice(remaining[origin(document)], count)))
    return corrected


def _read(path: Path, encoding: str | None, texts: list[TaggedText]) -> list[Corrections]:
    if path.suffix.lower() in WORKBOOKS:
        return edited_table.read(path, encoding, texts)
    source = load(path, encoding, labelled=True)
    if is_corrections_file(source):
        return page_file.read(source, texts)
    if is_index_of_names(source):
        raise GujiNerError(f"{path}: an index has no row for each mention; edit the csv or xlsx")
    if suffix(path) == ".csv" or delimiter_of(source.text, are_headings):
        return edited_table.read(path, encoding, texts)
    return exports.read(source, texts)
