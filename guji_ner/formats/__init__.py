"""From a file to documents and back, in any format."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..characters import visible
from ..documents.document import Document
from ..documents.passages import DERIVED, passages
from ..documents.source import Source, load, suffix
from ..errors import GujiNerError
from ..system.outputs import check_writable, output_file
from ..views import page, tables, terminal
from . import (
    brat,
    conll,
    doccano,
    guner,
    jsonl,
    kanripo,
    label_studio,
    tei_reader,
    tei_writer,
    text,
    wrapped,
)
from .recognition import recognise

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Format:
    suffix: str
    read: Callable[[Source], Iterable[Document]] | None = None
    write: Callable[[Iterable[Document]], Iterable[str]] | None = None
    lacks: tuple[str, ...] = ()  # keys of _LOSSES
    takes_passages: bool = False  # its writer gets an edition's clean passages, not its source


_LOSSES = {
    "entities": "entities",
    "scores": "scores",
    "keys": "texts' further keys",
    "span keys": "entities' further keys",
    "tei": "TEI files' markup",
    "edition": "editions' page, line and note marks",
}
_BARE = ("scores", "keys", "span keys", "tei")

FORMATS = {
    "text": Format(".txt", text.read, text.write, ("entities", "keys", "tei", "edition"), True),
    "wrapped": Format(".txt", wrapped.read),
    "kanripo": Format(".txt", kanripo.read),
    "conll": Format(".conll", conll.read, conll.write, (*_BARE, "edition"), True),
    "jsonl": Format(".jsonl", jsonl.read, jsonl.write),
    "guner": Format(".guner", guner.read, guner.write, _BARE),
    "tei": Format(".xml", tei_reader.read, tei_writer.write, ("keys", "span keys")),
    "brat": Format(".ann", brat.read, None, _BARE),
    "label-studio": Format(
        ".json", label_studio.read, label_studio.write, ("span keys", "tei", "edition"), True
    ),
    "doccano": Format(
        ".jsonl", doccano.read, doccano.write, ("scores", "span keys", "tei", "edition"), True
    ),
    "csv": Format(".csv", write=tables.write_mentions),
    "index": Format(".csv", write=tables.write_index),
    "html": Format(".html", write=page.write),
    "terminal": Format(".txt", write=terminal.write),
}
READABLE = [name for name, form in FORMATS.items() if form.read]
WRITABLE = [name for name, form in FORMATS.items() if form.write or name == "brat"]
LABELLED = [name for name in READABLE if name not in ("text", "wrapped", "kanripo")]
SUFFIXES = {
    **dict.fromkeys((".txt", ".json", ".jsonl")),  # each serves several formats
    **dict.fromkeys((".conll", ".bmes", ".bio", ".bioes", ".tsv"), "conll"),
    **{".guner": "guner", ".xml": "tei", ".tei": "tei", ".ann": "brat"},
}


def read_file(
    path: Path,
    form: str | None = None,
    encoding: str | None = None,
    *,
    labelled: bool = False,
    keep_layout: bool = False,
) -> list[Document]:
    """`labelled` refuses a file without labels. `keep_layout` keeps a column file's blank lines."""
    source = load(path, encoding, labelled)
    form = form or SUFFIXES.get(suffix(path)) or recognise(source)
    if form not in FORMATS or not (read := FORMATS[form].read):
        raise GujiNerError(f"cannot read the format {form!r}; choose from {', '.join(READABLE)}")
    if labelled and form not in LABELLED:
        raise GujiNerError(f"{path}: {form} files hold no labels")
    keeps_blank = keep_layout or form not in ("conll", "guner", "brat")
    return [document for document in read(source) if keeps_blank or document.text.strip()]


def read_labelled(
    path: Path, form: str | None = None, encoding: str | None = None
) -> list[Document]:
    """Clean passages, as they are trained on and scored."""
    return require_text(passages(read_file(path, form, encoding, labelled=True)), str(path))


def require_text(documents: Iterable[Document], source: str) -> list[Document]:
    if kept := [document for document in documents if visible(document.text)]:
        return kept
    raise GujiNerError(f"{source}: the corpus is empty")


def format_for(path: Path | None) -> str | None:
    """The format that an output's suffix stands for."""
    named = (name for name in WRITABLE if path and FORMATS[name].suffix == path.suffix.lower())
    form = next(named, None)
    return None if form == "text" else "jsonl" if form == "label-studio" else form


def targets(path: Path | None, form: str) -> list[Path]:
    """The files that writing to `path` makes."""
    if form != "brat":
        return [path] if path else []
    if path is None:
        raise GujiNerError("brat is a pair of files, so it needs --output")
    stem = path.with_suffix("") if path.suffix in (".txt", ".ann") else path
    return [stem.with_name(stem.name + ending) for ending in (".txt", ".ann")]


def write(
    documents: Iterable[Document], form: str, path: Path | None, overwrite: bool = False
) -> None:
    """To standard output if there is no path. What the format cannot hold is reported."""
    if form not in WRITABLE:
        raise GujiNerError(f"cannot write the format {form!r}; choose from {', '.join(WRITABLE)}")
    for target in targets(path, form):
        check_writable(target, overwrite)
    lost: Counter[str] = Counter()
    counted, spec = _counting(documents, form, lost), FORMATS[form]
    if spec.write:
        with output_file(path, overwrite) as stream:
            stream.writelines(spec.write(passages(counted) if spec.takes_passages else counted))
    else:
        for target, content in zip(targets(path, form), brat.write(counted), strict=True):
            with output_file(target, overwrite) as stream:
                stream.write(content)
    if losses := [f"{lost[key]} {_LOSSES[key]}" for key in spec.lacks if lost[key]]:
        logger.warning("%s cannot hold, and leaves out: %s", form, ", ".join(losses))


def _counting(documents: Iterable[Document], form: str, lost: Counter[str]) -> Iterator[Document]:
    for document in documents:
        for run in document.broken if form != "conll" else ():
            logger.warning("%s: an ill-formed run of tags is left out", document.where(run.start))
        lost["keys"] += bool(document.extra)
        if document.edition:
            lost["tei" if document.edition.kind == "tei" else "edition"] += 1
        for span in document.spans:
            lost["entities"] += 1
            lost["scores"] += span.score is not None
            lost["span keys"] += bool(span.extra.keys() - {"score", *DERIVED})
        yield document
