"""Search a library for the mentions of a name, the facts of a life, or an office's holders."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..formats import terminal
from ..library.fact_search import CERTAINTY, find_facts, find_holders
from ..library.search import NEARBY, Query, find
from ..system.outputs import check_writable, output_file, refuse_inputs
from ..tables.as_written import AS_WRITTEN
from ..tables.facts import COLUMNS, FACTS
from ..tables.rows import MENTION_COLUMNS, columns_of, csv_lines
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
    instead = parser.add_mutually_exclusive_group()
    for flag, search, about in (
        ("--holders", find_holders, "the name is an office: list who was given it"),
        ("--facts", find_facts, "list what the books say of this person's life"),
    ):
        instead.add_argument(flag, dest="search", action="store_const", const=search, help=about)
    parser.add_argument("--to", choices=("text", "csv"), help="default: by the suffix of --output")
    add_output(parser)


def run(options: Namespace) -> None:
    years = tuple(options.years) if options.years else None
    query = Query(options.name, tuple(words(options.type)), years, options.near, options.within)
    if options.output is not None:
        refuse_inputs([options.output], [options.library])
        check_writable(options.output, options.overwrite)
    if options.search:
        facts = options.search(query, options.library)
        columns, rows, summary = COLUMNS[FACTS], facts.rows, facts.summary
        lines = terminal.fact_lines(rows, CERTAINTY)
    else:
        findings = find(query, options.library)
        columns, rows, summary = MENTION_COLUMNS, findings.mentions, findings.summary
        lines = terminal.concordance(rows, findings.contexts, findings.people)

    with output_file(options.output, options.overwrite) as stream:
        if report_format(options, options.to, "csv") == "csv":
            stream.writelines(csv_lines(columns_of((*columns, AS_WRITTEN), rows), rows))
            logger.info("%s", summary)
        else:
            stream.writelines(lines)
            print(summary, file=stream)
