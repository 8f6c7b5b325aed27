"""From the user's corpora to sentences for training and for development."""

import logging
import os
import random
from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from ..characters import position_starts, visible
from ..corpus.dataset import SOURCE, read_dataset
from ..corpus.document import Document, covered, warn_of_broken_runs
from ..corpus.folders import find_files
from ..corpus.formats import read_labelled, require_text
from ..corpus.passages import passages
from ..errors import GujiNerError
from ..windows import sentences

logger = logging.getLogger(__name__)


def read_corpora(
    corpora: Any, form: str | None = None, encoding: str | None = None
) -> list[Document]:
    """A file, a folder, a `datasets.Dataset` or a document, or a list of them."""
    documents = []
    for corpus in corpora if isinstance(corpora, list | tuple) else [corpora]:
        if isinstance(corpus, str | os.PathLike):
            for path in find_files([Path(corpus)]):
                documents += read_labelled(path, form, encoding)
        elif isinstance(corpus, Document):
            documents += passages([corpus.checked()])
        elif isinstance(corpus, list):
            documents += read_corpora(corpus, form, encoding)
        else:
            documents += require_text(passages(read_dataset(corpus)), SOURCE)
    warn_of_broken_runs(documents)
    return require_text(documents, "the data given")


def source_names(documents: Sequence[Document]) -> list[str]:
    return list(dict.fromkeys(Path(document.source).name for document in documents))


def cut(
    document: Document, sentence_ends: str, closing_marks: str, window: int | None = None
) -> Iterator[Document]:
    """Sentences, and even parts of those longer than `window`. No cut falls inside an entity."""
    starts = position_starts(document.text)
    inside = np.zeros(len(starts) + 1, dtype=bool)  # a cut before this position splits an entity
    for span in document.spans:
        first, last = covered(starts, span)
        inside[first + 1 : last] = True
        if window and last - first > window:
            raise GujiNerError(
                f"{document.where(span.start)}: an entity of {last - first} characters does not "
                f"fit the window of {window}; correct it or raise --window"
            )

    bounds = [0, *starts[1:].tolist(), len(document.text)]
    start = 0
    for _, end in sentences(visible(document.text), sentence_ends, closing_marks):
        while start < end and not inside[end]:
            stop = end
            if window and end - start > window:
                even = start + ceil((end - start) / ceil((end - start) / window))
                free = (at for at in range(start + 1, start + window + 1) if not inside[at])
                stop = min(free, key=lambda at: abs(at - even))
            yield document.part(bounds[start], bounds[stop])
            start = stop


def hold_out(
    pieces: Sequence[Document], fraction: float, seed: int
) -> tuple[list[Document], list[Document]]:
    """A random split in which copies of one sentence stay on the same side."""
    texts = list(dict.fromkeys(visible(piece.text) for piece in pieces))
    if len(texts) < 2:
        raise GujiNerError(
            f"{pieces[0].source}: one sentence cannot be split into train and dev; "
            "pass --dev FILE or --dev-fraction 0"
        )
    count = min(max(1, round(fraction * len(texts))), len(texts) - 1)
    held = set(random.Random(seed).sample(texts, count))
    return (
        [piece for piece in pieces if visible(piece.text) not in held],
        [piece for piece in pieces if visible(piece.text) in held],
    )
