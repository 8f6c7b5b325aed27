"""Teach a small, fast student from a trained tagger and raw text. TrainingArguments flags apply."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..documents.marking import declare
from ..errors import GujiNerError
from ..formats import LABELLED
from .options import add_input, add_type_flags, type_map
from .train import add_run_flags, add_settings, marked_types, overrides

_SETTINGS = (
    "dropout",
    "window",
    "dev_fraction",
    "context",
    "drop_punctuation",
    "fold",
    "calibrate",
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("teacher", help="a trained or exported folder, or its name on the Hub")
    for name, about in {
        "raw": "unlabelled files or folders",
        "train": "labelled ones, to learn from as well",
        "dev": "labelled ones, to score both on (default: agreement on some of the raw text)",
    }.items():
        parser.add_argument(
            f"--{name}", nargs="+", action="extend", default=[], required=name == "raw", type=Path,
            metavar="FILE", help=about,
        )  # fmt: skip
    parser.add_argument("--layers", type=int, default=4, help="default: %(default)s")
    parser.add_argument("--width", type=int, default=256, help="default: %(default)s")
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help="keep the teacher's labels for other students"
    )
    add_run_flags(parser)
    add_type_flags(parser)
    add_input(parser, LABELLED)
    add_settings(parser, _SETTINGS)


def run(options: Namespace) -> None:
    from ..distillation.plan import Corpora, read_raw
    from ..distillation.run import distill
    from ..distillation.student import Size
    from ..hub.card import comparison
    from ..training.data import read_corpora
    from ..training.folder import RunFolder

    chosen, types, size = overrides(options), type_map(options), Size(options.layers, options.width)
    if "resume_from_checkpoint" in chosen:
        raise GujiNerError("leave out --resume_from_checkpoint: the same command resumes by itself")
    folder = RunFolder(options.output, options.overwrite)
    labelled = (
        read_corpora(paths, options.source_format, options.encoding) if paths else []
        for paths in (options.train, options.dev)
    )
    gold = types.apply(*declare(marked_types(options), *labelled))
    corpora = Corpora(read_raw(options.raw, options.encoding), *gold)
    training = distill(
        options.teacher, corpora, types, size, chosen, folder, options.cache, options.license
    )
    print(comparison(training))
