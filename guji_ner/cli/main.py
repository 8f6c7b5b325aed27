"""The `guji-ner` command."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import GujiNerError
from ..system.processes import is_first
from . import (
    check,
    convert,
    correct,
    distill,
    export,
    find,
    push,
    resolve,
    score,
    study,
    tag,
    train,
)

COMMANDS = {
    "train": train,
    "tag": tag,
    "resolve": resolve,
    "correct": correct,
    "find": find,
    "score": score,
    "convert": convert,
    "check": check,
    "study": study,
    "distill": distill,
    "export": export,
    "push": push,
}

logger = logging.getLogger("guji_ner")


class _Formatter(logging.Formatter):
    """Progress stands bare, and a warning or an error says which it is."""

    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        return level + record.getMessage()


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status. What the user can put right gives no traceback."""
    options = _parse(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the system's code page
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if is_first() else logging.ERROR)
    try:
        COMMANDS[options.command].run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; Python would flush into the pipe again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (GujiNerError, OSError, FloatingPointError) as error:
        logger.error("%s", error)
        return 1
    except KeyboardInterrupt:
        logger.error("interrupted")
        return 130
    finally:
        logger.removeHandler(handler)
    return 0


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="guji-ner", description="Entities in Classical Chinese.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        about = module.__doc__
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        module.configure(command)

    # The commands that train take TrainingArguments' flags too. Listing those would load torch.
    options, unknown = parser.parse_known_args(argv)
    if unknown and not hasattr(options, "trainer_flags"):
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    options.trainer_flags = unknown
    return options
