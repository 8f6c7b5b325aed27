"""What `tag` and `convert` share: many inputs, their outputs, and going on after a bad file."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..corpus import formats
from ..corpus.document import Document
from ..corpus.folders import find_files
from ..corpus.formats.tei_writer import CANNOT_JOIN
from ..corpus.source import suffix
from ..errors import GujiNerError
from ..outputs import check_writable
from .options import add_input, add_output, add_type_flags

logger = logging.getLogger(__name__)

Work = Callable[[list[Document]], Iterable[Document]]


class Reading:
    """Reads file after file. Among several, one that is bad is reported and counted."""

    def __init__(self, read: Callable[[Path], list[Document]], several: bool) -> None:
        self.read, self.several, self.failures = read, several, 0

    def __call__(self, paths: Iterable[Path]) -> Iterator[list[Document]]:
        for path in paths:
            try:
                yield self.read(path)
            except GujiNerError as error:
                if not self.several:
                    raise
                logger.error("%s", error)
                self.failures += 1

    def finish(self, files: int) -> None:
        if self.failures:
            raise GujiNerError(f"{self.failures} of {files} files could not be read")


def configure(parser: ArgumentParser, choices: Iterable[str]) -> None:
    add_input(parser, formats.READABLE)
    parser.add_argument(
        "--to", choices=list(choices),
        help="default: by the suffix of --output, coloured text in a terminal, and else jsonl",
    )  # fmt: skip
    add_output(parser, "a file, or a folder for one result per input (default: standard output)")
    add_type_flags(parser)


def output_format(options: Namespace) -> str:
    on_screen = options.output is None and sys.stdout.isatty()
    return (
        options.to or formats.format_for(options.output) or ("terminal" if on_screen else "jsonl")
    )


def process(options: Namespace, work: Work, keep_layout: bool = False) -> None:
    form = output_format(options)
    files = find_files(options.inputs, options.output)
    several = len(files) > 1 or any(path.is_dir() for path in options.inputs)
    output = options.output
    plan: dict[Path | None, list[Path]] = {output: list(files)}
    if output and (
        output.is_dir()
        or options.into_folder
        or ((several or form == "brat") and not output.suffix)
    ):
        plan = _one_each(files, output, form)
    elif (
        form == "tei" and len(files) > 1 and "tei" in map(formats.SUFFIXES.get, map(suffix, files))
    ):
        raise GujiNerError(CANNOT_JOIN)  # now, and not after all the tagging
    for file in (file for target in plan for file in formats.targets(target, form)):
        check_writable(file, options.overwrite)

    def read(path: Path) -> list[Document]:
        documents = formats.read_file(
            path,
            options.source_format,
            options.encoding,
            keep_layout=keep_layout and form == "conll",
        )
        if not any(document.text.strip() for document in documents):
            logger.warning("%s holds no text", path)
        if not several:
            return documents
        logger.info("%s", path)
        if "keys" in formats.FORMATS[form].lacks:
            return documents
        return [replace(d, extra={"file": path.as_posix(), **d.extra}) for d in documents]

    reading = Reading(read, several)
    for target, paths in plan.items():
        corpora = map(work, reading(paths))
        if (first := next(corpora, None)) is not None:
            formats.write(
                chain(first, chain.from_iterable(corpora)), form, target, options.overwrite
            )
    reading.finish(len(files))


def _one_each(files: dict[Path, Path], output: Path, form: str) -> dict[Path | None, list[Path]]:
    plan: dict[Path | None, list[Path]] = {}
    for path, name in files.items():
        target = (output / str(name).removesuffix(".gz")).with_suffix(formats.FORMATS[form].suffix)
        if target in plan:
            raise GujiNerError(f"{plan[target][0]} and {path} would both be written to {target}")
        plan[target] = [path]
    return plan
