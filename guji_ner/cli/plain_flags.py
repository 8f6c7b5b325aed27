"""Shared flags that need no format's reader or writer, so that `find` starts without them."""

import logging
import os
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from ..documents.source import suffix

logger = logging.getLogger(__name__)


def words(typed: Iterable[str]) -> list[str]:
    """A flag's values, separated by spaces or commas."""
    return " ".join(typed).replace(",", " ").split()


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


def report_format(options: Namespace, named: str | None, *others: str) -> str:
    """For a report, which is text unless it is `named` or its suffix stands for one of `others`."""
    ending = suffix(options.output) if options.output else ""
    by_suffix = "html" if ending == ".htm" else ending.removeprefix(".")
    if named or by_suffix in others:
        return named or by_suffix
    if ending not in ("", ".txt", ".md", ".log"):
        logger.warning("%s: no report has the suffix %s, so it gets text", options.output, ending)
    return "text"
