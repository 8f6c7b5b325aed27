"""The flags that `train`, `distill` and `study` share."""

import os
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Container
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..documents.marking import Declared
from ..errors import GujiNerError
from ..formats import LABELLED
from ..training.settings import DEFAULT_BACKBONE, Settings
from .options import add_input, add_type_flags
from .plain_flags import words


def add_run_flags(parser: ArgumentParser) -> None:
    """For a command that saves a model."""
    parser.add_argument(
        "--marked-types", nargs="+", action="extend", default=[], metavar="FILE=TYPE,TYPE",
        help="this file or folder marks only these types, so others are not trained as O",
    )  # fmt: skip
    parser.add_argument("--output", "--output_dir", required=True, type=Path, metavar="DIR")
    parser.add_argument("--overwrite", action="store_true", help="replace a model in --output")
    parser.add_argument("--license", default="unknown", help="of the weights, for the model card")


def add_training_flags(parser: ArgumentParser, train_required: bool) -> None:
    """For a command that fine-tunes a backbone."""
    parser.add_argument(
        "--train", required=train_required, nargs="+", action="extend", type=Path, metavar="FILE",
        help="labelled files or folders, in any format",
    )  # fmt: skip
    parser.add_argument(
        "--dev", nargs="+", type=Path, metavar="FILE", help="default: a seeded split"
    )
    add_type_flags(parser)
    add_input(parser, LABELLED)
    parser.add_argument("--backbone", default=DEFAULT_BACKBONE, help=f"default: {DEFAULT_BACKBONE}")
    add_settings(parser, [setting.name for setting in fields(Settings)])


def add_settings(parser: ArgumentParser, names: Container[str]) -> None:
    """A flag for each of these fields of `Settings`, which is absent unless it is typed."""
    group = parser.add_argument_group("settings, which override the recipe")
    for setting in fields(Settings):
        if setting.name not in names:
            continue
        action = {"action": BooleanOptionalAction} if setting.type is bool else {}
        # TrainingArguments' flags take either spelling too.
        spellings = dict.fromkeys((f"--{setting.name.replace('_', '-')}", f"--{setting.name}"))
        group.add_argument(*spellings, default=SUPPRESS, **{**action, **setting.metadata})
    parser.set_defaults(trainer_flags=[])


def overrides(options: Namespace) -> dict[str, Any]:
    """The settings and TrainingArguments that were typed, and no defaults."""
    from transformers import HfArgumentParser, TrainingArguments

    parser = HfArgumentParser(TrainingArguments, allow_abbrev=False, usage=SUPPRESS)  # type: ignore[arg-type]
    for action in parser._actions:
        action.default = SUPPRESS
        if action.dest == "resume_from_checkpoint":  # alone, it means the last checkpoint
            action.nargs, action.const = "?", "true"
    typed, unknown = parser.parse_known_args(options.trainer_flags)
    if unknown:
        raise GujiNerError(
            f"neither a flag of this command nor of TrainingArguments: {' '.join(unknown)}"
        )
    ours = {f.name: getattr(options, f.name) for f in fields(Settings) if hasattr(options, f.name)}
    return ours | vars(typed)


def marked_types(options: Namespace) -> Declared:
    marked: dict[str | os.PathLike[str], list[str]] = {}
    for pair in options.marked_types:
        name, _, types = pair.rpartition("=")
        if not name or not words([types]):
            raise GujiNerError(f"--marked-types takes FILE=TYPE,TYPE, not {pair!r}")
        marked.setdefault(name, []).extend(words([types]))
    return marked
