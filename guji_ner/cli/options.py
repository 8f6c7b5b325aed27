"""Flags that several commands share, and what they stand for."""

import sys
from argparse import ArgumentParser, Namespace, _ArgumentGroup
from collections.abc import Iterable, Iterator
from pathlib import Path

from .. import formats
from ..documents.type_map import TypeMap
from ..errors import GujiNerError
from ..formats.folders import with_companions
from ..jobs.job import Job
from ..jobs.parts import Cutter, Shard
from ..system.outputs import check_writable, refuse_inputs
from .plain_flags import add_output, words


def add_input(parser: ArgumentParser, choices: Iterable[str]) -> None:
    names = list(choices)
    parser.add_argument(
        "--from",
        dest="source_format",
        choices=names,
        metavar="FORMAT",
        help=f"default: told from the input's name and first lines. {formats.describe(names)}",
    )
    parser.add_argument(
        "--encoding", help="of the input, such as gb18030, big5 or utf-16 (default: UTF-8)"
    )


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
    names = list(output_formats)
    parser.add_argument(
        "--to",
        choices=names,
        metavar="FORMAT",
        help="default: by the suffix of --output, coloured text in a terminal, and else jsonl. "
        + formats.describe(names),
    )
    add_output(parser, "a file, or a folder for one result per input (default: standard output)")
    add_type_flags(parser)


def add_threshold(parser: ArgumentParser | _ArgumentGroup) -> None:
    parser.add_argument("--threshold", type=float, default=0.0, help="leave out lower scores")


def threshold(options: Namespace) -> float:
    if not 0 <= options.threshold <= 1:
        raise GujiNerError(f"--threshold must be from 0 to 1, not {options.threshold}")
    return options.threshold


def output_format(options: Namespace) -> str:
    """For a command with one output, which is no folder."""
    if options.output is None:
        return options.to or ("terminal" if sys.stdout.isatty() else "jsonl")
    return options.to or formats.format_or_default(options.output)


def check_output(options: Namespace, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, an output file that exists, or is among `inputs` or the flags'."""
    if options.output is not None:
        refuse_inputs([options.output], [*with_companions(inputs), *_files_in_flags(options)])
        check_writable(options.output, options.overwrite)


def _files_in_flags(options: Namespace) -> Iterator[Path]:
    """Each file that a flag other than --output names, and the files of a model."""
    for name, value in vars(options).items():
        if name in ("model", "vocabulary") and value:
            yield from Path(value).iterdir() if Path(value).is_dir() else [Path(value)]
        elif name != "output":
            values = value if isinstance(value, list) else [value]
            yield from (each for each in values if isinstance(each, Path) and each.is_file())


def make_job(
    options: Namespace,
    for_tagging: bool = False,
    cutter: Cutter | None = None,
    shard: Shard | None = None,
) -> Job:
    """From `inputs` and the flags of `add_job_flags`."""
    return Job(
        options.inputs,
        options.output,
        options.to if options.output else output_format(options),
        source_format=options.source_format,
        encoding=options.encoding,
        overwrite=options.overwrite,
        into_folder=options.into_folder,
        for_tagging=for_tagging,
        cutter=cutter,
        shard=shard,
        other_inputs=_files_in_flags(options),
    )
