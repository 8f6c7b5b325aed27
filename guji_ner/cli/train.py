"""Train a tagger. Any flag of transformers.TrainingArguments can be added."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..evaluation.report import score_report
from ..system.outputs import refuse_inputs
from ..system.processes import is_first
from ..training.settings import RECIPES
from .options import type_map
from .training_flags import add_run_flags, add_training_flags, marked_types, overrides


def configure(parser: ArgumentParser) -> None:
    add_training_flags(parser, train_required=True)
    parser.set_defaults(backbone=None)  # so that one typed beside --adapt can be refused
    parser.add_argument(
        "--adapt", metavar="MODEL",
        help="go on from a trained tagger, such as bundled: learn from corrections, keep its types",
    )  # fmt: skip
    parser.add_argument("--recipe", default="default", choices=list(RECIPES))
    add_run_flags(parser)


def run(options: Namespace) -> None:
    from ..training.fine_tuning import train

    if options.backbone:
        refuse_inputs([options.output], [Path(options.backbone)])
    types = type_map(options)
    scores = train(
        options.train,
        options.output,
        dev=options.dev,
        backbone=options.backbone,
        adapt=options.adapt,
        recipe=options.recipe,
        format=options.source_format,
        encoding=options.encoding,
        license=options.license,
        overwrite=options.overwrite,
        keep_types=types.keep,
        drop_types=types.drop,
        rename_types=types.rename,
        marked_types=marked_types(options),
        **overrides(options),
    )
    if scores and is_first():
        print(score_report(scores))
        if options.adapt:
            print(f"\n{scores['summary']}")
