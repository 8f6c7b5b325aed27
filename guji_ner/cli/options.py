"""Flags that several commands share."""

import os
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..documents.type_map import TypeMap
from ..errors import GujiNerError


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


class _Output(Action):
    """A Path forgets the slash that marks a folder yet to be made."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        namespace.output, namespace.into_folder = Path(values), values.endswith(("/", os.sep))


def add_output(parser: ArgumentParser, help: str = "write here, not to standard output") -> None:
    parser.add_argument("--output", action=_Output, metavar="PATH", help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")


def add_type_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("entity types, changed while reading (renaming comes first)")
    for verb, metavar in ("keep", "TYPE"), ("drop", "TYPE"), ("rename", "OLD=NEW"):
        group.add_argument(
            f"--{verb}-types", nargs="+", action="extend", default=[], metavar=metavar
        )


def words(typed: Iterable[str]) -> list[str]:
    """A flag's values, separated by spaces or commas."""
    return " ".join(typed).replace(",", " ").split()


def type_map(options: Namespace) -> TypeMap:
    keep, drop, pairs = map(words, (options.keep_types, options.drop_types, options.rename_types))
    if bad := [pair for pair in pairs if pair.count("=") != 1]:
        raise GujiNerError(f"--rename-types takes OLD=NEW, not {bad[0]!r}")
    return TypeMap(keep, drop, dict(pair.split("=") for pair in pairs))
