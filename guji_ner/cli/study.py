"""Rerun a paper's grid of experiments. Without --train, only write the report again."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import GujiNerError
from ..studies.grids import GRIDS, Grid
from .options import type_map
from .training_flags import add_training_flags, overrides


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "grid",
        choices=list(GRIDS),
        help="Hua and Xu's BiLSTM × CRF × LC, or Lin et al.'s scheduler × head",
    )
    parser.add_argument(
        "--dataset", metavar="NAME", help="a name for the data; A, B, C and hybrid are the papers'"
    )
    parser.add_argument("--seeds", "--seed", nargs="+", type=int, default=[42], metavar="N")
    parser.add_argument(
        "--output", required=True, type=Path, metavar="DIR", help="results here are kept, not rerun"
    )
    parser.add_argument(
        "--fast-crf", action="store_true", help="add a cell whose CRF learns 300 times as fast"
    )
    add_training_flags(parser, train_required=False)


def run(options: Namespace) -> None:
    from ..studies.files import check_report_is_ours, write_report

    grid = GRIDS[options.grid]
    check_report_is_ours(grid, options.output)
    if options.train:
        _train(grid, options)
    elif options.trainer_flags:
        raise GujiNerError(f"without --train there is no use for {' '.join(options.trainer_flags)}")
    print(write_report(grid, options.output), end="")


def _train(grid: Grid, options: Namespace) -> None:
    from ..studies.experiments import chosen_cells, run_study
    from ..training.plan import make_plan

    typed = overrides(options)
    typed.pop("resume_from_checkpoint", None)  # a study always resumes
    cells = chosen_cells(grid, typed, options.fast_crf)
    plan = make_plan(
        options.train,
        options.dev,
        options.backbone,
        grid.recipe,
        typed,
        options.source_format,
        options.encoding,
        type_map(options),
    )
    dataset = options.dataset or "+".join(path.name.partition(".")[0] for path in options.train)
    run_study(grid, cells, plan, dataset, options.seeds, options.output)
