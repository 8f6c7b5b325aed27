"""Strict entity precision, recall and F1 of predictions against gold labels, and their errors."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..documents.document import Document, warn_of_broken_runs
from ..documents.passages import passages
from ..errors import GujiNerError
from ..evaluation.analysis import ScoredSet, analyse_sets
from ..evaluation.comparison import comparison_page
from ..evaluation.own_markup import refuse_own_markup
from ..evaluation.report import analysis_report, as_json
from ..formats import LABELLED
from ..formats.folders import find_files
from ..formats.reading import read_file, require_text
from ..system.outputs import output_file
from .options import add_input, add_type_flags, check_output, type_map
from .plain_flags import add_output, report_format


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="GOLD PREDICTED", help="several pairs add a total"
    )
    parser.add_argument(
        "--train", nargs="+", action="append", default=[], type=Path, metavar="FILE",
        help="adds recall on seen and unseen names; give it once, or once for each pair",
    )  # fmt: skip
    parser.add_argument("--mistakes", action="store_true", help="list each mistake in context")
    parser.add_argument(
        "--to",
        choices=("text", "json", "html"),
        help="html adds gold against prediction (default: by the suffix of --output, or text)",
    )
    parser.add_argument(
        "--json", dest="to", action="store_const", const="json", help="figures go from 0 to 1"
    )
    add_input(parser, LABELLED)
    add_output(parser)
    add_type_flags(parser)


def run(options: Namespace) -> None:
    form = report_format(options, options.to, "json", "html")
    sets = _read_sets(options)
    scores = analyse_sets(sets, options.mistakes)
    for each in sets:
        warn_of_broken_runs(each.gold)

    if form == "html":
        report = comparison_page(sets, scores)
    elif form == "json":
        report = as_json(scores)
    else:
        report = analysis_report(scores)
    with output_file(options.output, options.overwrite) as stream:
        print(report, file=stream)


def _read_sets(options: Namespace) -> list[ScoredSet]:
    count, odd = divmod(len(options.files), 2)
    if odd:
        raise GujiNerError("files come in pairs: GOLD PREDICTED [GOLD PREDICTED]...")
    if len(options.train) not in (0, 1, count):
        raise GujiNerError(f"give --train once, or once for each of the {count} pairs")

    groups = [find_files([path]) for path in options.files] + [*map(find_files, options.train)]
    check_output(options, [file for group in groups for file in group])

    as_read: list[list[Document]] = [[] for _ in groups]

    def read(index: int) -> list[Document]:
        plain = []
        for path in groups[index]:
            documents = read_file(path, options.source_format, options.encoding, labelled=True)
            as_read[index] += documents if index < 2 * count else []
            plain += require_text(passages(documents), str(path))
        return plain

    # All at once, because a type that is renamed or dropped need only be in one of them.
    corpora = type_map(options).apply(*map(read, range(len(groups))))
    for n in range(count):
        refuse_own_markup(as_read[2 * n], as_read[2 * n + 1])
    trainings = corpora[2 * count :]
    return [
        ScoredSet(
            gold_path=options.files[2 * n],
            predicted_path=options.files[2 * n + 1],
            gold=corpora[2 * n],
            predicted=corpora[2 * n + 1],
            training=trainings[n % len(trainings)] if trainings else None,
            gold_as_read=as_read[2 * n],
        )
        for n in range(count)
    ]
