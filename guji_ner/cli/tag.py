"""Find the entities in files, folders or a piece of text."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .. import bundled, formats
from ..documents.document import Document
from ..errors import GujiNerError
from ..jobs.job import Step, apply_steps
from ..jobs.rereading import RereadingTagStep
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
from .resolve import add_resolving_flags, list_encoding, make_resolver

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
    for flag in "authority", "years", "scope", "afresh":
        if getattr(options, flag) and not options.resolve:
            raise GujiNerError(f"--{flag} needs --resolve")
    tag = _tag_step(options)
    later_steps: list[Step] = [partial(map, tag.types.changed)]
    later_steps.append(make_resolver(options) if options.resolve else Resolver().again)
    if reads_files(options):
        run_tagging(make_job(options, for_tagging=True), tag, *later_steps)
    elif tag.processes.rank == 0:
        run_on_texts(options, [tag, *later_steps])


def reads_files(options: Namespace) -> bool:
    return options.inputs not in ([], [_STANDARD_INPUT])


def run_on_texts(options: Namespace, steps: list[Step]) -> None:
    """--text, or the lines of standard input."""
    check_output(options)
    form = output_format(options)
    texts = _lines(options.encoding) if options.inputs else [Document(options.text, source="text")]
    tagged = (document for text in texts for document in apply_steps([text], steps))
    if form == "terminal" and options.output is None:  # its writer would wait for the last line
        for document in tagged:
            formats.write([document], form, None)
    else:
        formats.write(tagged, form, options.output, options.overwrite)


def _lines(encoding: str | None) -> Iterator[Document]:
    """Those of standard input, each as it comes."""
    try:
        lines = io.TextIOWrapper(sys.stdin.buffer, encoding or "utf-8")
        for number, line in enumerate(lines, 1):
            text = line.removesuffix("\n").removeprefix("\ufeff")
            yield Document(text, source="standard input", line=number)
            sys.stdout.flush()  # its result has been written, and the caller may be waiting for it
    except (LookupError, UnicodeError) as error:
        raise GujiNerError(f"standard input: {error}; name its encoding with --encoding") from None


def check_sources(options: Namespace) -> None:
    if (options.text is None) == (not options.inputs):
        raise GujiNerError("give either files and folders or --text; - stands for standard input")
    is_plain_text = options.source_format in (None, "text")
    if _STANDARD_INPUT in options.inputs and (len(options.inputs) > 1 or not is_plain_text):
        raise GujiNerError("standard input is read alone, and only as plain text")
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
