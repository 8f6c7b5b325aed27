"""Strict entity precision, recall and F1 of predictions against gold labels, and their errors."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..corpus.formats import read_labelled, warn_of_broken_runs
from ..errors import GujiNerError
from ..evaluation.analysis import analyse, total
from ..evaluation.report import analysis_report
from ..outputs import output_file
from .options import add_output, add_type_flags, type_map


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="GOLD PREDICTED", help="several pairs add a total"
    )
    parser.add_argument(
        "--train", nargs="+", action="append", default=[], type=Path, metavar="FILE",
        help="adds recall on seen and unseen names; give it once, or once for each pair",
    )  # fmt: skip
    parser.add_argument("--mistakes", action="store_true", help="list each mistake in context")
    parser.add_argument("--json", action="store_true", help="give JSON, with figures from 0 to 1")
    add_output(parser)
    add_type_flags(parser)


def run(options: Namespace) -> None:
    count, odd = divmod(len(options.files), 2)
    if odd:
        raise GujiNerError("files come in pairs: GOLD PREDICTED [GOLD PREDICTED]...")
    if len(options.train) not in (0, 1, count):
        raise GujiNerError(f"give --train once, or once for each of the {count} pairs")
    corpora = type_map(options).apply(
        *map(read_labelled, options.files),
        *([d for path in paths for d in read_labelled(path)] for paths in options.train),
    )
    trainings = corpora[2 * count :]
    sets = []
    for n in range(count):
        gold, predicted = corpora[2 * n : 2 * n + 2]
        training = trainings[n % len(trainings)] if trainings else None
        sets.append(analyse(gold, predicted, training, options.mistakes))
        warn_of_broken_runs(gold)
    scores = total(sets)
    if count > 1:
        named = zip(options.files[1::2], sets, strict=True)
        scores["sets"] = [{"file": str(path), **each} for path, each in named]
    with output_file(options.output, options.overwrite) as stream:
        as_json = json.dumps(scores, ensure_ascii=False, indent=2)
        print(as_json if options.json else analysis_report(scores), file=stream)
