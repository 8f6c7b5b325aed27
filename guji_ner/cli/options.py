"""Flags that several commands share."""

from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path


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
