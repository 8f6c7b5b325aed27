"""Write files or folders in another format."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from .. import formats
from ..documents.document import Document
from .options import add_job_flags, make_job, type_map


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="FILE|FOLDER")
    add_job_flags(parser, formats.WRITABLE)


def run(options: Namespace) -> None:
    types = type_map(options)
    job = make_job(options)

    def change_types(documents: Iterable[Document]) -> list[Document]:
        listed = list(documents)
        if job.has_several:  # any one of many files may lack a type, or be empty
            return [types.changed(document) for document in listed]
        formats.require_text(listed, str(job.files[0]))
        return types.apply(listed)[0]

    job.run(change_types)
