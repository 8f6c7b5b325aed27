"""Write files or folders in another format."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .. import formats
from ..documents.document import Document
from . import batch
from .options import type_map


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="FILE|FOLDER")
    batch.configure(parser, formats.WRITABLE)


def run(options: Namespace) -> None:
    types = type_map(options)
    first, *others = options.inputs

    def convert(documents: list[Document]) -> list[Document]:
        if others or first.is_dir():  # any one of many files may lack a type, or be empty
            return list(map(types.changed, documents))
        formats.require_text(documents, str(first))
        return types.apply(documents)[0]

    batch.Job(options).run(convert)
