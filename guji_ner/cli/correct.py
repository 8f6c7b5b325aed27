"""Make a person's corrections in tagged files."""

from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path

from .. import formats
from ..corrections import correct
from ..formats.folders import find_files, with_companions
from ..system.outputs import refuse_inputs
from .options import add_job_flags, make_job, type_map


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs=1, type=Path, metavar="TAGGED", help="a file or a folder")
    parser.add_argument(
        "corrections",
        nargs="+",
        type=Path,
        metavar="CORRECTIONS",
        help="saved by the page, an edited csv or xlsx of mentions, or an annotation tool's export",
    )
    add_job_flags(parser, (name for name in formats.WRITABLE if name != "text"))
    parser.add_argument(
        "--corrections-encoding",
        metavar="ENCODING",
        help="of the corrections, as a spreadsheet may save them (default: UTF-8)",
    )
    parser.add_argument(
        "--prefer",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="TAGGED or one of the corrections, which wins any conflict; the first goes first",
    )


def run(options: Namespace) -> None:
    job = make_job(options)
    paths = list(find_files(options.corrections))
    refuse_inputs(job.all_outputs(), with_companions(paths))
    job.check_targets()

    # All is read first, so that nothing is written unless every correction has found its place.
    by_target = {
        target: [document for path in files for document in job.inputs.whole(path)]
        for target, files in job.inputs_by_target.items()
    }
    tagged = [document for documents in by_target.values() for document in documents]
    # The documents in a page keep the names of the files that it was made from.
    is_page = formats.format_for(options.inputs[0]) == "html"
    sources = {options.inputs[0].resolve(): [Path(d.source) for d in tagged]} if is_page else {}
    prefer = [each for path in options.prefer for each in sources.get(path.resolve(), [path])]
    merged = correct(tagged, paths, options.corrections_encoding, list(dict.fromkeys(prefer)))
    (corrected,) = type_map(options).apply(merged)
    remaining = iter(corrected)
    for target, documents in by_target.items():
        job.write(target, iter([islice(remaining, len(documents))]))
