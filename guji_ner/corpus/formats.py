"""From a file to documents and back, in any format."""

import gzip
import logging
import re
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from ..characters import visible
from ..errors import GujiNerError
from . import conll, jsonl, text
from .document import Document

logger = logging.getLogger(__name__)

FORMATS = {"text": text, "conll": conll, "jsonl": jsonl}
LABELLED_FORMATS = ("conll", "jsonl")
SUFFIXES = {
    ".txt": None,  # the shared task's column files are .txt too
    ".jsonl": "jsonl",
    ".json": "jsonl",
    **dict.fromkeys((".conll", ".bmes", ".bio", ".bioes", ".tsv"), "conll"),
}


def read_file(
    path: Path, form: str | None = None, *, labelled: bool = False, keep_layout: bool = False
) -> list[Document]:
    """`labelled` refuses a file without labels. `keep_layout` keeps a column file's blank lines."""
    lines = _read_lines(path)
    form = form or SUFFIXES.get(suffix(path)) or _recognise(lines, labelled)
    documents = FORMATS[form].read(lines, str(path), labelled)
    return [d for d in documents if d.text or keep_layout or form != "conll"]


def read_labelled(path: Path, form: str | None = None) -> list[Document]:
    return require_text(read_file(path, form, labelled=True), str(path))


def require_text(documents: Iterable[Document], source: str) -> list[Document]:
    if kept := [document for document in documents if visible(document.text)]:
        return kept
    raise GujiNerError(f"{source}: the corpus is empty")


def warn_of_broken_runs(documents: Iterable[Document]) -> None:
    for document in documents:
        for run in document.broken:
            logger.warning(
                "%s: ill-formed run of tags, which is no entity: %s (%s)",
                document.where(run.start),
                document.text[run.start : run.end],
                " ".join(run.tags.values()),
            )


def write(documents: Iterable[Document], form: str, stream: TextIO) -> None:
    stream.writelines(FORMATS[form].write(documents))


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _read_lines(path: Path) -> list[str]:
    try:
        data = path.read_bytes()
        content = (gzip.decompress(data) if path.suffix.lower() == ".gz" else data).decode("utf-8")
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
        raise GujiNerError(
            f"{path}:{line}: byte 0x{error.object[error.start]:02x} is not UTF-8; "
            "save the file as UTF-8"
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise GujiNerError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    # Files joined with `cat` have a byte order mark wherever one of them began.
    lines = [line.removeprefix("\ufeff") for line in re.split("\r\n|\r|\n", content)]
    return lines if lines[-1] else lines[:-1]


def _recognise(lines: Sequence[str], labelled: bool) -> str:
    sample = list(islice(filter(None, map(str.split, lines)), 50))
    if sample and re.match(r'\{"', "".join(sample[0][:2])):
        return "jsonl"
    tagged = sum(len(row) > 1 and bool(conll.TAG.fullmatch(row[-1])) for row in sample)
    one_character_a_line = len(sample) > 1 and all(len(visible("".join(r))) == 1 for r in sample)
    return "conll" if labelled or 2 * tagged > len(sample) or one_character_a_line else "text"
