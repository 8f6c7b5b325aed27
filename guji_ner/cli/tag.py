"""Find the entities in files, folders or a piece of text."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from .. import bundled, formats
from ..documents.document import Document
from ..errors import GujiNerError
from ..jobs.job import Step, apply_steps
from ..jobs.parts import Cutter, Shard
from ..jobs.rereading import RereadingTagStep
from ..jobs.standard_input import STREAMED, parts_of_standard_input
from ..jobs.tag_step import TagStep, run_tagging
from ..lists.name_lists import read_names
from ..resolution.resolver import Resolver
from ..tags import DECODINGS
from .options import (
    add_job_flags,
    add_threshold,
    check_output,
    make_job,
    output_format,
    threshold,
    type_map,
)
from .plain_flags import words
from .resolve import add_resolving_flags, list_encoding, make_cutter, make_resolver

_STANDARD_INPUT = Path("-")
_NAME_LISTS = {
    "names": "to favour",
    "force_names": "to tag everywhere",
    "forbid_names": "never to tag",
}


def add_sources(parser: ArgumentParser) -> None:
    """The text and the model, which `punctuate` takes in the same way."""
    parser.add_argument(
        "inputs",
        nargs="*",
        type=Path,
        metavar="FILE|FOLDER",
        help="- for standard input, line by line",
    )
    parser.add_argument("--text", help="read this instead of files")
    parser.add_argument(
        "--model",
        default=str(bundled.FOLDER),
        help="a trained folder, or its name on the Hub (default: the bundled model)",
    )
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")


def configure(parser: ArgumentParser) -> None:
    add_sources(parser)
    add_job_flags(parser, (name for name in formats.WRITABLE if name != "text"))
    parser.add_argument("--decoding", choices=DECODINGS, help="default: the model's own")
    parser.add_argument(
        "--shard",
        metavar="I/N",
        help="do only the Ith of N shares of the files, or of one file's records, counted from 1",
    )
    group = parser.add_argument_group("what to find (a list has one name a line, and maybe types)")
    for name, purpose in _NAME_LISTS.items():
        group.add_argument(
            f"--{name.replace('_', '-')}", action="append", default=[], type=Path, metavar="FILE",
            help=f"a list of names {purpose}",
        )  # fmt: skip
    group.add_argument(
        "--entity-types", nargs="+", action="extend", metavar="TYPE", help="decode with only these"
    )
    add_threshold(group)
    group.add_argument("--alternatives", action="store_true", help="list other likely readings")
    parser.add_argument(
        "--resolve",
        action="store_true",
        help="favour the names of people whom the text has introduced, then do what `resolve` does",
    )
    add_resolving_flags(parser)


def run(options: Namespace) -> None:
    check_sources(options)
    for flag in "authority", "years", "reigns", "scope", "afresh":
        if getattr(options, flag) and not options.resolve:
            raise GujiNerError(f"--{flag} needs --resolve")
    tag = _tag_step(options)
    later_steps: list[Step] = [partial(map, tag.types.changed)]
    later_steps.append(make_resolver(options) if options.resolve else Resolver().again)
    cutter = make_cutter(options) if options.resolve else Cutter()
    if reads_files(options):
        shard = None if options.shard is None else Shard.parse(options.shard)
        run_tagging(make_job(options, True, cutter, shard), tag, *later_steps)
    elif options.shard is not None:
        raise GujiNerError("--shard needs files, since the length of standard input is not known")
    elif tag.processes.rank == 0:
        run_on_texts(options, [tag, *later_steps], cutter)


def reads_files(options: Namespace) -> bool:
    return options.inputs not in ([], [_STANDARD_INPUT])


def run_on_texts(options: Namespace, steps: list[Step], cutter: Cutter | None = None) -> None:
    """--text, or standard input."""
    check_output(options)
    form = output_format(options)
    parts: Iterable[list[Document]] = [[Document(options.text or "", source="text")]]
    if options.inputs:
        source_format = options.source_format or "text"
        parts = parts_of_standard_input(source_format, options.encoding, cutter or Cutter())
    tagged = (document for part in parts for document in apply_steps(part, steps))
    if form == "terminal" and options.output is None:  # its writer would wait for the last line
        for document in tagged:
            formats.write([document], form, None)
    else:
        formats.write(tagged, form, options.output, options.overwrite)


def check_sources(options: Namespace) -> None:
    if (options.text is None) == (not options.inputs):
        raise GujiNerError("give either files and folders or --text; - stands for standard input")
    is_streamed = options.source_format in (None, *STREAMED)
    if _STANDARD_INPUT in options.inputs and (len(options.inputs) > 1 or not is_streamed):
        raise GujiNerError("standard input is read alone, and only as plain text, jsonl or parquet")
    # Python hands over the bytes that it could not decode as lone surrogates.
    if any("\ud800" <= character <= "\udfff" for character in options.text or ""):
        raise GujiNerError("--text is not UTF-8; check the terminal's encoding")


def _tag_step(options: Namespace) -> TagStep:
    pipeline_options = {
        "entity_types": words(options.entity_types) if options.entity_types else None,
        "decoding": options.decoding,
        "threshold": threshold(options),
        "alternatives": options.alternatives,
    }
    encoding = list_encoding(options)
    lists = {name: read_names(getattr(options, name), encoding) for name in _NAME_LISTS}
    settings = options.model, pipeline_options, lists, type_map(options), options.device
    if options.resolve:
        return RereadingTagStep(*settings, scope=options.scope)
    return TagStep(*settings)
