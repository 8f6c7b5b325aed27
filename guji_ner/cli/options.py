"""Flags that several commands share, and what they stand for."""

import os
import sys
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from .. import formats
from ..documents.type_map import TypeMap
from ..errors import GujiNerError
from ..jobs.job import Job


def words(typed: Iterable[str]) -> list[str]:
    """A flag's values, separated by spaces or commas."""
    return " ".join(typed).replace(",", " ").split()


def add_input(parser: ArgumentParser, choices: Iterable[str]) -> None:
    parser.add_argument(
        "--from",
        dest="source_format",
        choices=list(choices),
        help="the input's format (default: told from its name and first lines)",
    )
    parser.add_argument(
        "--encoding", help="of the input, such as gb18030, big5 or utf-16 (default: UTF-8)"
    )


class _OutputAction(Action):
    """Also sets `into_folder`, because a Path forgets the slash of a folder yet to be made."""

    def __call__(
        self, parser: ArgumentParser, options: Namespace, typed: object, flag: str | None = None
    ) -> None:
        options.output = Path(str(typed))
        options.into_folder = str(typed).endswith(("/", os.sep))


def add_output(parser: ArgumentParser, help: str = "write here, not to standard output") -> None:
    parser.add_argument("--output", action=_OutputAction, metavar="PATH", help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")
    parser.set_defaults(into_folder=False)


def add_type_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("entity types, changed while reading (renaming comes first)")
    metavars = {"--keep-types": "TYPE", "--drop-types": "TYPE", "--rename-types": "OLD=NEW"}
    for flag, metavar in metavars.items():
        group.add_argument(flag, nargs="+", action="extend", default=[], metavar=metavar)


def type_map(options: Namespace) -> TypeMap:
    """From the flags of `add_type_flags`."""
    renames = {}
    for pair in words(options.rename_types):
        if pair.count("=") != 1:
            raise GujiNerError(f"--rename-types takes OLD=NEW, not {pair!r}")
        old, new = pair.split("=")
        renames[old] = new
    return TypeMap(words(options.keep_types), words(options.drop_types), renames)


def add_job_flags(parser: ArgumentParser, output_formats: Iterable[str]) -> None:
    """For a command that reads documents and writes them again."""
    add_input(parser, formats.READABLE)
    parser.add_argument(
        "--to",
        choices=list(output_formats),
        help="default: by the suffix of --output, coloured text in a terminal, and else jsonl",
    )
    add_output(parser, "a file, or a folder for one result per input (default: standard output)")
    add_type_flags(parser)


def output_format(options: Namespace) -> str:
    on_screen = options.output is None and sys.stdout.isatty()
    default = "terminal" if on_screen else "jsonl"
    return options.to or formats.format_for(options.output) or default


def make_job(options: Namespace, keep_layout: bool = False) -> Job:
    """From `inputs` and the flags of `add_job_flags`."""
    return Job(
        options.inputs,
        options.output,
        output_format(options),
        source_format=options.source_format,
        encoding=options.encoding,
        overwrite=options.overwrite,
        into_folder=options.into_folder,
        keep_layout=keep_layout,
    )
