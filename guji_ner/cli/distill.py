"""Teach a student from a trained tagger and raw text. TrainingArguments flags apply."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import GujiNerError
from ..formats import LABELLED
from ..system.outputs import refuse_inputs
from .options import add_input, add_type_flags, type_map
from .training_flags import add_run_flags, add_settings, marked_types, overrides

_SETTINGS = (
    "dropout",
    "window",
    "dev_fraction",
    "context",
    "drop_punctuation",
    "head_rate",
    "fold",
    "calibrate",
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("teacher", help="a trained or exported folder, or its name on the Hub")
    corpora = {
        "raw": "unlabelled files or folders",
        "train": "labelled ones, to learn from as well",
        "dev": "labelled ones, to score both on (default: agreement on some of the raw text)",
    }
    for name, about in corpora.items():
        parser.add_argument(
            f"--{name}", nargs="+", action="extend", default=[], required=name == "raw", type=Path,
            metavar="FILE", help=about,
        )  # fmt: skip
    parser.add_argument(
        "--backbone", help="an encoder or a tagger to teach (default: a new, small encoder)"
    )
    parser.add_argument("--layers", type=int, help="default: 4, or all of the backbone's")
    parser.add_argument("--width", type=int, help="of a new encoder; default: 256")
    parser.add_argument(
        "--cache", type=Path, metavar="DIR", help="keep the teacher's labels for other students"
    )
    add_run_flags(parser)
    add_type_flags(parser)
    add_input(parser, LABELLED)
    add_settings(parser, _SETTINGS)


def run(options: Namespace) -> None:
    from ..distillation.distilling import distill
    from ..distillation.lessons import read_corpora_for_student
    from ..distillation.student import StudentSize
    from ..hub.card import student_beside_teacher
    from ..training.folder import RunFolder

    models = filter(None, (options.teacher, options.backbone))
    refuse_inputs([options.output], list(map(Path, models)))
    typed = overrides(options)
    if "resume_from_checkpoint" in typed:
        raise GujiNerError("leave out --resume_from_checkpoint: the same command resumes by itself")
    types = type_map(options)
    given = {"layers": options.layers, "width": options.width}
    size = {name: value for name, value in given.items() if value is not None}
    if options.backbone and "width" in size:
        raise GujiNerError("--width cannot be used with --backbone, which has a width of its own")
    if options.backbone and "layers" in size:
        typed["encoder_layers"] = options.layers
    student = options.backbone or StudentSize(**size)
    folder = RunFolder(options.output, options.overwrite)
    corpora = read_corpora_for_student(
        options.raw,
        options.train,
        options.dev,
        form=options.source_format,
        encoding=options.encoding,
        type_map=types,
        marked=marked_types(options),
    )
    record = distill(
        options.teacher, corpora, types, student, typed, folder, options.cache, options.license
    )
    print(student_beside_teacher(record))
