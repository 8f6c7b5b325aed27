"""From the user's corpora to windows for training and for development."""

import logging
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..characters import PASSED_OVER, position_starts, visible
from ..documents.document import Document, covered, warn_of_broken_runs
from ..documents.passages import passages
from ..errors import GujiNerError
from ..formats import read_labelled, require_text
from ..formats.dataset import SOURCE, read_dataset
from ..formats.folders import find_files
from ..windows import joined, sentences

if TYPE_CHECKING:
    from datasets import Dataset

logger = logging.getLogger(__name__)

_WORTH_JOINING = 0.8  # with more pieces left than this, the corpus is one of separate sentences

Corpus: TypeAlias = "str | os.PathLike[str] | Dataset | Document | Sequence[Corpus]"


class CuttingRule(Protocol):
    """How text is cut: a run's settings and a model's config both say."""

    @property
    def sentence_ends(self) -> str: ...
    @property
    def closing_marks(self) -> str: ...
    @property
    def window(self) -> int: ...


def read_corpora(
    corpora: Corpus, form: str | None = None, encoding: str | None = None
) -> list[Document]:
    """A file, a folder, a `datasets.Dataset` or a document, or a list of them, as passages."""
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
    """File names without their folders, which are not for a model card."""
    return list(dict.fromkeys(Path(document.source).name for document in documents))


def cut(
    document: Document, sentence_ends: str, closing_marks: str, window: int | None = None
) -> Iterator[Document]:
    """Sentences, and even parts of those longer than `window`. No cut falls inside an entity."""
    starts = position_starts(document.text)
    splits_entity = _inside_entities(document, starts, window)
    offsets = [0, *starts[1:].tolist(), len(document.text)]  # of a cut before each position
    start = 0
    for _, end in sentences(visible(document.text), sentence_ends, closing_marks):
        if splits_entity[end]:
            continue  # this sentence stays with the next
        while start < end:
            stop = end
            if window and end - start > window:
                parts = ceil((end - start) / window)
                even = start + ceil((end - start) / parts)
                free = (at for at in range(start + 1, start + window + 1) if not splits_entity[at])
                stop = min(free, key=lambda at: abs(at - even))
            yield document.part(offsets[start], offsets[stop])
            start = stop


def _inside_entities(
    document: Document, starts: NDArray[np.int64], window: int | None
) -> NDArray[np.bool_]:
    """For each position, and for the end: whether a cut before it would split an entity."""
    inside = np.zeros(len(starts) + 1, dtype=bool)
    for span in document.spans:
        first, stop = covered(starts, span)
        inside[first + 1 : stop] = True
        if window and stop - first > window:
            raise GujiNerError(
                f"{document.where(span.start)}: an entity of {stop - first} characters does not "
                f"fit the window of {window}; correct it or raise --window"
            )
    return inside


def cut_by_rule(
    documents: Sequence[Document], rule: CuttingRule, context: bool
) -> tuple[list[Document], bool]:
    """The windows, and whether they join sentences: `context` needs a corpus with neighbours."""
    single: list[Document] = []
    together: list[Document] = []
    for document in map(as_tagging_reads, documents):
        pieces = list(cut(document, rule.sentence_ends, rule.closing_marks, rule.window))
        single += pieces
        if context:
            together += _joined(document, pieces, rule.window)
    if context and len(together) <= _WORTH_JOINING * len(single):
        return together, True
    return single, False


def as_tagging_reads(document: Document) -> Document:
    """With a space for each character that tagging passes over, so that no offset moves."""
    text = PASSED_OVER.sub(" ", document.text)
    if text == document.text:
        return document
    # A name that is all in kana is out of any model's reach.
    spans = tuple(span for span in document.spans if visible(text[span.start : span.end]))
    return replace(document, text=text, spans=spans)


def _joined(document: Document, pieces: Sequence[Document], window: int) -> Iterator[Document]:
    """The window is measured in positions, and the document is cut by offsets."""
    positions = [0, *accumulate(len(visible(piece.text)) for piece in pieces)]
    offsets = [0, *accumulate(len(piece.text) for piece in pieces)]
    offset_at = dict(zip(positions, offsets, strict=True))
    for start, end in joined(pairwise(positions), window):
        yield document.part(offset_at[start], offset_at[end])


def hold_out(
    pieces: Sequence[Document], fraction: float, seed: int
) -> tuple[list[Document], list[Document]]:
    """A random split in which copies of one text stay on the same side. The second is held out."""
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
