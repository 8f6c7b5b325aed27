"""Strict entity precision, recall and F1 of predictions against gold labels."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..corpus.formats import read_labelled, warn_of_broken_runs
from ..evaluation.report import score_report
from ..evaluation.scores import score
from ..outputs import output_file
from .options import add_output


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("gold", type=Path, metavar="GOLD")
    parser.add_argument("predicted", type=Path, metavar="PREDICTED")
    parser.add_argument("--json", action="store_true", help="give JSON, with figures from 0 to 1")
    add_output(parser)


def run(options: Namespace) -> None:
    gold = read_labelled(options.gold)
    scores = score(gold, read_labelled(options.predicted))
    warn_of_broken_runs(gold)
    report = (
        json.dumps(scores, ensure_ascii=False, indent=2) if options.json else score_report(scores)
    )
    with output_file(options.output, options.overwrite) as stream:
        print(report, file=stream)
