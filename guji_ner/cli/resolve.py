"""Say who each person is, when each date was, and where each place lies."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from .. import formats
from ..documents.document import Document
from ..jobs.parts import Cutter
from ..lists.authority import AuthorityList
from ..resolution.calendar.own_reigns import read_reigns
from ..resolution.resolver import SCOPES, Resolver
from .options import add_job_flags, make_job, type_map

logger = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="FILE|FOLDER", help="labelled")
    add_job_flags(parser, (name for name in formats.WRITABLE if name != "text"))
    add_resolving_flags(parser)


def add_resolving_flags(parser: ArgumentParser) -> None:
    """`tag --resolve` takes these too."""
    group = parser.add_argument_group("resolving")
    group.add_argument(
        "--authority",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a CSV, TSV or XLSX of names with ids, years or coordinates; earlier lists go first",
    )
    group.add_argument(
        "--list-encoding",
        metavar="ENCODING",
        help="of authority lists and name lists (default: that of --encoding)",
    )
    group.add_argument(
        "--years",
        nargs=2,
        type=int,
        metavar=("FROM", "TO"),
        help="the Western years that the text is about, to tell namesakes apart (1 BC is 0)",
    )
    group.add_argument(
        "--reigns",
        type=Path,
        metavar="FILE",
        help="a CSV, TSV or XLSX of further reigns, with the columns name, state, from and to",
    )
    group.add_argument(
        "--scope",
        choices=SCOPES,
        help="whether a JSON Lines file is one text, or each record is (default: as tagged)",
    )
    group.add_argument(
        "--afresh", action="store_true", help="forget the settings of an earlier run"
    )


def list_encoding(options: Namespace) -> str | None:
    return options.list_encoding or options.encoding


def make_resolver(options: Namespace) -> Resolver:
    return Resolver(
        [AuthorityList(path, list_encoding(options)) for path in options.authority],
        tuple(options.years) if options.years else None,
        options.scope,
        options.afresh,
        read_reigns(options.reigns, list_encoding(options)) if options.reigns else (),
    )


def make_cutter(options: Namespace) -> Cutter:
    return Cutter(resolves=True, scope=options.scope or ("" if options.afresh else None))


def run(options: Namespace) -> None:
    types = type_map(options)
    job = make_job(options, cutter=make_cutter(options))
    job.check_targets()  # before a long list is loaded

    def change_types(documents: Iterable[Document]) -> list[Document]:
        listed = list(documents)
        if listed and not any(document.spans for document in listed):
            logger.warning("%s has no entities; `tag --resolve` finds them", listed[0].source)
        elif not job.has_several and not job.inputs.is_cut:  # any one file or part may lack a type
            return types.apply(listed)[0]
        return [types.changed(document) for document in listed]

    job.run(change_types, make_resolver(options))
