"""What a person has said in a corpus, apart from what a model predicted there.

Corrected and fully labelled files are both brought to one form. Its spans are all a person's, its
`CHECKED` stretches hide no further entity of the `marked_types`, and the rest is unknown.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...characters import position_starts
from ...documents.decisions import has_decisions
from ...documents.document import Document, entity_types
from ...documents.marking import KEY, marked_types
from ...documents.marks import CHECKED, REJECTED, Verdict
from ...errors import GujiNerError

logger = logging.getLogger(__name__)


def known_parts(documents: Sequence[Document]) -> list[Document]:
    """The passages of which something is known. Each file is judged as a whole."""
    files: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        files[document.source].append(document)
    known: list[Document] = []
    for source, passages in files.items():
        has_scores = any(span.score is not None for each in passages for span in each.spans)
        if has_scores or any(map(has_decisions, passages)):
            corrected = list(filter(says_something, map(_without_predictions, passages)))
            if not corrected:
                raise GujiNerError(
                    f"{source} has only a model's predictions, which would teach it nothing; "
                    "put your corrections into it with `guji-ner correct`, or leave it out"
                )
            known += corrected
        else:
            known += _fully_labelled(passages)
    if files and not known:
        raise GujiNerError(f"{', '.join(files)}: no entity is marked")
    return known


def says_something(passage: Document) -> bool:
    return bool(passage.spans or passage.verdicts)


def count_decisions(passages: Sequence[Document]) -> int:
    """Entities and rejections."""
    return sum(len(passage.spans) + len(stretches(passage, REJECTED)) for passage in passages)


def stretches(passage: Document, kind: str) -> list[tuple[int, int]]:
    """Those with this verdict, counted in the model's positions."""
    edges = [(verdict.start, verdict.end) for verdict in passage.verdicts if verdict.kind == kind]
    in_positions = position_starts(passage.text).searchsorted(edges).tolist()
    return [(first, stop) for first, stop in in_positions if first < stop]


def checked_positions(passage: Document) -> NDArray[np.bool_]:
    is_checked = np.zeros(len(position_starts(passage.text)), dtype=bool)
    for first, stop in stretches(passage, CHECKED):
        is_checked[first:stop] = True
    return is_checked


def _without_predictions(passage: Document) -> Document:
    """A span with no score is the edition's own markup, which is a person's work too."""
    spans = tuple(span for span in passage.spans if span.is_decided or span.score is None)
    return replace(passage, spans=spans, broken=())


def _fully_labelled(passages: Sequence[Document]) -> Iterator[Document]:
    """Unless it says which types it marks, a file is taken to mark those that it shows."""
    shown = entity_types(passages)
    if not shown and not any(map(marked_types, passages)):
        logger.warning("%s marks no entity, so it is left out", passages[0].source)
    for passage in passages:
        declared = marked_types(passage)
        types = shown if declared is None else declared
        if types or passage.spans:
            checked = Verdict(0, len(passage.text), CHECKED)
            yield replace(passage, extra={**passage.extra, KEY: types}, verdicts=(checked,))
