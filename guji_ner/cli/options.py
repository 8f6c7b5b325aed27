"""Flags that several commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from ..corpus.type_map import TypeMap
from ..errors import GujiNerError


def add_source_format(parser: ArgumentParser, choices: Iterable[str]) -> None:
    parser.add_argument(
        "--from",
        dest="source_format",
        choices=list(choices),
        help="the input's format (default: told from its name and first lines)",
    )


def add_output(parser: ArgumentParser, help: str = "write here, not to standard output") -> None:
    parser.add_argument("--output", type=Path, metavar="PATH", help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")


def add_type_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("entity types, changed while reading (renaming comes first)")
    for verb, metavar in ("keep", "TYPE"), ("drop", "TYPE"), ("rename", "OLD=NEW"):
        group.add_argument(
            f"--{verb}-types", nargs="+", action="extend", default=[], metavar=metavar
        )


def type_map(options: Namespace) -> TypeMap:
    keep, drop, pairs = (
        " ".join(words).replace(",", " ").split()
        for words in (options.keep_types, options.drop_types, options.rename_types)
    )
    if bad := [pair for pair in pairs if pair.count("=") != 1]:
        raise GujiNerError(f"--rename-types takes OLD=NEW, not {bad[0]!r}")
    return TypeMap(keep, drop, dict(pair.split("=") for pair in pairs))
