"""The `guji-ner` command."""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..errors import GujiNerError
from ..lists.summary import reporting_on_lists
from ..system.processes import is_first

COMMANDS = (
    "train tag punctuate resolve correct find score convert check study distill export push"
).split()
"""Each is the module of that name."""

logger = logging.getLogger("guji_ner")


class _Formatter(logging.Formatter):
    """Progress stands bare, and a warning or an error says which it is."""

    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        return level + record.getMessage()


def program() -> int:
    """`main` in a process of its own, which may therefore tune the garbage collector.

    Importing torch and transformers makes a million objects that live until the end. By default
    the collector walks them many times while they are made, and again at exit.
    """
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status. What the user can put right gives no traceback."""
    options = _parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # whatever the system's code page
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO if is_first() else logging.ERROR)
    try:
        with reporting_on_lists():
            import_module(f".{options.command}", __package__).run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; Python would flush into the pipe again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (GujiNerError, OSError, FloatingPointError) as error:
        logger.error("%s", error)
        return 1
    except MemoryError:
        logger.error("memory ran out; give fewer or smaller files at a time")
        return 1
    except KeyboardInterrupt:
        logger.error("interrupted")
        return 130
    finally:
        logger.removeHandler(handler)
    return 0


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="guji-ner", description="Entities in Classical Chinese.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    named = [name for name in COMMANDS if name in argv[:1]]  # the others need not be imported
    for name in named or COMMANDS:
        module = import_module(f".{name}", __package__)
        about = module.__doc__
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        module.configure(command)

    # The commands that train take TrainingArguments' flags too. Listing those would load torch.
    options, unknown = parser.parse_known_args(argv)
    if unknown and not hasattr(options, "trainer_flags"):
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    options.trainer_flags = unknown
    return options
