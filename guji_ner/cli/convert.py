"""Write a corpus in another format."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..corpus import formats
from ..outputs import output_file
from .options import add_output, add_source_format, add_type_flags, type_map


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    add_source_format(parser, formats.FORMATS)
    parser.add_argument("--to", required=True, choices=list(formats.FORMATS))
    add_output(parser)
    add_type_flags(parser)


def run(options: Namespace) -> None:
    documents = formats.read_file(options.file, options.source_format)
    formats.require_text(documents, str(options.file))
    (documents,) = type_map(options).apply(documents)
    with output_file(options.output, options.overwrite) as stream:
        formats.write(documents, options.to, stream)
