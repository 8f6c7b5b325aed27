"""From the user's corpora to sentences for training and for development."""

import logging
import os
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, pairwise
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from ..characters import position_starts, visible
from ..documents.document import Document, covered, warn_of_broken_runs
from ..documents.passages import passages
from ..errors import GujiNerError
from ..formats import read_labelled, require_text
from ..formats.dataset import SOURCE, read_dataset
from ..formats.folders import find_files
from ..windows import joined, sentences

logger = logging.getLogger(__name__)

_WORTH_JOINING = 0.8  # with more pieces left than this, the corpus is one of separate sentences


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


def cut_by_rule(
    documents: Sequence[Document], rule: Any, context: bool
) -> tuple[list[Document], bool]:
    """By the settings or config `rule`, and whether the corpus had the neighbours for `context`."""
    pieces = [
        list(cut(document, rule.sentence_ends, rule.closing_marks, rule.window))
        for document in documents
    ]
    single = list(chain.from_iterable(pieces))
    if not context:
        return single, False
    together = list(chain.from_iterable(map(partial(_joined, rule.window), documents, pieces)))
    if len(together) > _WORTH_JOINING * len(single):
        return single, False
    return together, True


def _joined(window: int, document: Document, pieces: Sequence[Document]) -> Iterator[Document]:
    positions = [0, *accumulate(len(visible(piece.text)) for piece in pieces)]
    offsets = dict(zip(positions, [0, *accumulate(len(p.text) for p in pieces)], strict=True))
    for start, end in joined(pairwise(positions), window):
        yield document.part(offsets[start], offsets[end])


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
