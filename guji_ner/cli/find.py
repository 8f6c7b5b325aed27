"""List every mention of a name in a library, under any alias, script or variant form."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..formats import terminal
from ..library.search import NEARBY, Query, find
from ..system.outputs import check_writable, output_file, refuse_inputs
from ..tables.rows import MENTION_COLUMNS, csv_lines
from .plain_flags import add_output, report_format, words

logger = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", help="a name, an alias or an id")
    parser.add_argument("library", type=Path, help="made with --output NAME.sqlite")
    parser.add_argument("--type", action="append", default=[], help="only this type, such as NR")
    parser.add_argument(
        "--years", nargs=2, type=int, metavar=("FROM", "TO"), help="only under dates of these years"
    )
    parser.add_argument("--near", metavar="NAME", help="only with this name in the same paragraph")
    parser.add_argument(
        "--within",
        type=int,
        default=NEARBY,
        metavar="N",
        help=f"how many characters away --near may be (default: {NEARBY})",
    )
    parser.add_argument("--to", choices=("text", "csv"), help="default: by the suffix of --output")
    add_output(parser)


def run(options: Namespace) -> None:
    years = tuple(options.years) if options.years else None
    query = Query(options.name, tuple(words(options.type)), years, options.near, options.within)
    if options.output is not None:
        refuse_inputs([options.output], [options.library])
        check_writable(options.output, options.overwrite)
    findings = find(query, options.library)

    with output_file(options.output, options.overwrite) as stream:
        if report_format(options, options.to, "csv") == "csv":
            stream.writelines(csv_lines(MENTION_COLUMNS, findings.mentions))
            logger.info("%s", findings.summary)
        else:
            stream.writelines(terminal.concordance(findings.mentions))
            print(findings.summary, file=stream)
