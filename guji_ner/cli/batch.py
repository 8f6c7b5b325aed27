"""What `tag` and `convert` share: many inputs, their outputs, and going on after a bad file."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from itertools import chain, starmap
from pathlib import Path

from .. import formats
from ..documents.document import Document
from ..documents.source import suffix
from ..errors import GujiNerError
from ..formats.folders import find_files
from ..formats.tei_writer import CANNOT_JOIN
from ..system.outputs import check_writable
from .options import add_input, add_output, add_type_flags

logger = logging.getLogger(__name__)

Work = Callable[[list[Document]], Iterable[Document]]


class Reading:
    """Reads file after file. Among several, one that is bad is reported and counted."""

    def __init__(self, read: Callable[[Path], list[Document]], several: bool) -> None:
        self.read, self.several = read, several
        self.failed: list[Path] = []

    def __call__(self, paths: Iterable[Path]) -> Iterator[list[Document]]:
        return (documents for _, documents in self.each(paths))

    def each(self, paths: Iterable[Path]) -> Iterator[tuple[Path, list[Document]]]:
        for path in paths:
            try:
                yield path, self.read(path)
            except GujiNerError as error:
                if not self.several:
                    raise
                logger.error("%s", error)
                self.failed.append(path)

    def finish(self, files: int) -> None:
        if self.failed:
            raise GujiNerError(f"{len(self.failed)} of {files} files could not be read")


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


class Job:
    """The input files of a command, and the file that each goes to."""

    def __init__(self, options: Namespace, keep_layout: bool = False) -> None:
        self.options, self.form = options, output_format(options)
        self.keep_layout = keep_layout and self.form == "conll"
        self.output: Path | None = options.output
        names = find_files(options.inputs, self.output)
        self.files = list(names)
        self.several = len(names) > 1 or any(path.is_dir() for path in options.inputs)
        self.into_folder = self.output is not None and (
            self.output.is_dir()
            or options.into_folder
            or ((self.several or self.form == "brat") and not self.output.suffix)
        )
        self.plan: dict[Path | None, list[Path]] = {self.output: self.files}
        if self.into_folder:
            self.plan = _one_each(names, options.output, self.form)
        elif self.form == "tei" and len(names) > 1 and "tei" in map(_known_format, names):
            raise GujiNerError(CANNOT_JOIN)  # now, and not after all the tagging

    def check_targets(self, ours: Container[Path | None] = ()) -> None:
        for target in self.plan:
            for file in formats.targets(target, self.form):
                check_writable(file, self.options.overwrite or target in ours)

    def read(self, path: Path) -> list[Document]:
        options = self.options
        documents = formats.read_file(
            path, options.source_format, options.encoding, keep_layout=self.keep_layout
        )
        if not any(document.text.strip() for document in documents):
            logger.warning("%s holds no text", path)
        if not self.several or "keys" in formats.FORMATS[self.form].lacks:
            return documents
        return [replace(d, extra={"file": path.as_posix(), **d.extra}) for d in documents]

    def write(
        self, target: Path | None, corpora: Iterator[Iterable[Document]], ours: bool = False
    ) -> bool:
        """Whether there was anything to write."""
        if (first := next(corpora, None)) is not None:
            documents = chain(first, chain.from_iterable(corpora))
            formats.write(documents, self.form, target, self.options.overwrite or ours)
        return first is not None

    def run(self, work: Work) -> None:
        def done(path: Path, documents: list[Document]) -> Iterable[Document]:
            if self.several:
                logger.info("%s", path)
            return work(documents)

        self.check_targets()
        reading = Reading(self.read, self.several)
        for target, paths in self.plan.items():
            self.write(target, starmap(done, reading.each(paths)))
        reading.finish(len(self.files))


def _known_format(path: Path) -> str | None:
    return formats.SUFFIXES.get(suffix(path))


def _one_each(files: dict[Path, Path], output: Path, form: str) -> dict[Path | None, list[Path]]:
    plan: dict[Path | None, list[Path]] = {}
    for path, name in files.items():
        target = (output / str(name).removesuffix(".gz")).with_suffix(formats.FORMATS[form].suffix)
        if target in plan:
            raise GujiNerError(f"{plan[target][0]} and {path} would both be written to {target}")
        plan[target] = [path]
    return plan
