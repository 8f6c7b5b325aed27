"""Find the entities in files, folders or a piece of text."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from ..corpus import formats
from ..corpus.document import Document
from ..errors import GujiNerError
from ..outputs import check_writable, output_file
from ..tags import DECODINGS
from .options import add_output, add_source_format

logger = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", type=Path, metavar="FILE|FOLDER")
    parser.add_argument("--text", help="tag this instead of files")
    parser.add_argument("--model", required=True, help="a trained folder, or its name on the Hub")
    add_source_format(parser, formats.FORMATS)
    parser.add_argument("--to", choices=formats.LABELLED_FORMATS, default="jsonl")
    add_output(parser, "a file, or a folder for one result per input (default: standard output)")
    parser.add_argument("--decoding", choices=DECODINGS, help="default: the model's own")
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")


def run(options: Namespace) -> None:
    if (options.text is None) == (not options.inputs):
        raise GujiNerError("give either files and folders or --text")
    files = _find(options.inputs, options.output)
    several = len(files) > 1 or any(path.is_dir() for path in options.inputs)
    plan = _plan(files, options.output, options.to, several)
    for file in filter(None, plan):
        check_writable(file, options.overwrite)

    failures = 0
    model = cache(lambda: _load(options))

    def readable(paths: list[Path]) -> Iterator[list[Document]]:
        nonlocal failures
        for path in paths:
            try:
                yield _read(path, options, several)
            except GujiNerError as error:
                if not several:
                    raise
                logger.error("%s", error)
                failures += 1

    for target, paths in plan.items():
        corpora = readable(paths) if paths else iter([[_typed(options.text)]])
        if (first := next(corpora, None)) is not None:
            tagged = (d for corpus in chain([first], corpora) for d in model()(corpus))
            with output_file(target, options.overwrite) as stream:
                formats.write(tagged, options.to, stream)
    if failures:
        raise GujiNerError(f"{failures} of {len(files)} files could not be read")


def _load(options: Namespace) -> Any:
    from ..evaluation.predictions import predict
    from ..hub.loading import load_pipeline

    ner = load_pipeline(options.model, options.device)
    return partial(predict, ner.model, ner.tokenizer, decoding=options.decoding)


def _typed(text: str) -> Document:
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise GujiNerError("--text is not UTF-8; check the terminal's encoding")
    return Document(text)


def _read(path: Path, options: Namespace, several: bool) -> list[Document]:
    documents = formats.read_file(path, options.source_format, keep_layout=options.to == "conll")
    if not several:
        return documents
    logger.info("%s", path)
    return [replace(d, extra={"file": path.as_posix(), **d.extra}) for d in documents]


def _find(inputs: list[Path], output: Path | None) -> dict[Path, Path]:
    """Each file to tag, and its name below an output folder."""
    files = {}
    for given in inputs:
        if not given.is_dir():
            files[given] = Path(given.name)
            continue
        found = {}
        for path in sorted(filter(Path.is_file, given.rglob("*"))):
            name = path.relative_to(given)
            places = [(given / place).resolve() for place in (name, *name.parents[:-1])]
            earlier_result = output is not None and output.resolve() in places
            if earlier_result or any(part.startswith(".") for part in name.parts):
                continue
            if formats.suffix(path) in formats.SUFFIXES:
                found[path] = name
            else:
                logger.warning("%s is skipped: its suffix names no known format", path)
        if not found:
            raise GujiNerError(f"{given} holds no {', '.join(formats.SUFFIXES)} file")
        files |= found
    return files


def _plan(
    files: dict[Path, Path], output: Path | None, form: str, several: bool
) -> dict[Path | None, list[Path]]:
    """Which inputs go to which output."""
    if not files or output is None or not (output.is_dir() or (several and not output.suffix)):
        return {output: list(files)}
    plan: dict[Path | None, list[Path]] = {}
    for path, name in files.items():
        target = (output / str(name).removesuffix(".gz")).with_suffix(f".{form}")
        if target in plan:
            raise GujiNerError(f"{plan[target][0]} and {path} would both be written to {target}")
        plan[target] = [path]
    return plan
