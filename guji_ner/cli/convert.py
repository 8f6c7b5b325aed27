"""Write files or folders in another format, or with fewer or renamed entities."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from .. import formats
from ..documents.derivation import derivation_of
from ..documents.document import Document
from ..resolution.resolver import Resolver
from .options import add_job_flags, add_threshold, make_job, threshold, type_map

logger = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="FILE|FOLDER")
    add_job_flags(parser, formats.WRITABLE)
    add_threshold(parser)


def run(options: Namespace) -> None:
    types = type_map(options)
    lowest = threshold(options)
    job = make_job(options)

    def change_types(documents: Iterable[Document]) -> list[Document]:
        listed = list(documents)
        # Any one file or part may lack a type, or be empty.
        if job.has_several or job.inputs.is_cut:
            return [types.changed(document) for document in listed]
        formats.require_text(listed, str(job.files[0]))
        return types.apply(listed)[0]

    job.run(_derived_again_if_edited, change_types, partial(_without_lower_scores, lowest))


def _derived_again_if_edited(documents: Iterable[Document]) -> Iterable[Document]:
    """Or else a year would be printed that the emended text, or a person's edit, has outdated."""
    listed = list(documents)
    is_outdated = any(each and each.outdated for each in map(derivation_of, listed))
    return Resolver()(listed) if is_outdated else listed


def _without_lower_scores(lowest: float, documents: Iterable[Document]) -> list[Document]:
    """An entity with no score is a person's, and stays."""
    listed = list(documents)
    if not lowest:
        return listed
    spans = [span for document in listed for span in document.spans]
    if spans and all(span.score is None for span in spans):
        logger.warning("%s: no entity has a score, so --threshold drops none", listed[0].source)
    return [
        replace(d, spans=tuple(s for s in d.spans if s.score is None or s.score >= lowest))
        for d in listed
    ]
