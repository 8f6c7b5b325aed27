"""Strict entity scores: a prediction is right if its start, end and type all are."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, zip_longest
from typing import Any

from ..characters import position_starts, positions, visible
from ..documents.document import Document, covered
from ..documents.marking import marked_types
from ..documents.marks import Span
from ..errors import GujiNerError

METRICS = ("precision", "recall", "f1")

Scores = dict[str, Any]
"""A report, as `guji-ner score --json` prints it."""


def figures(correct: int, predicted: int, gold: int) -> Scores:
    """From numbers of entities. A share of nothing is 0."""
    return {
        "precision": correct / predicted if predicted else 0.0,
        "recall": correct / gold if gold else 0.0,
        "f1": 2 * correct / (predicted + gold) if correct else 0.0,
        "correct": correct,
        "predicted": predicted,
        "gold": gold,
    }


def summarise(
    correct: Counter[str], predicted: Counter[str], gold: Counter[str], ill_formed: dict[str, int]
) -> Scores:
    """The report, from counts by type."""
    return {
        **figures(correct.total(), predicted.total(), gold.total()),
        "per_type": {
            label: figures(correct[label], predicted[label], gold[label])
            for label in sorted(gold | predicted)
        },
        "ill_formed": ill_formed,
    }


def score(gold: Sequence[Document], predicted: Sequence[Document]) -> Scores:
    """The two may be divided into documents, and spaced, differently."""
    _require_same_characters(gold, predicted)
    wanted, found = set(judged_spans(gold, gold)), set(judged_spans(predicted, gold))
    ill_formed = {
        "gold": sum(len(document.broken) for document in gold),
        "predicted": sum(len(document.broken) for document in predicted),
    }
    return summarise(_by_type(wanted & found), _by_type(found), _by_type(wanted), ill_formed)


def _by_type(spans: Iterable[Span]) -> Counter[str]:
    return Counter(span.label for span in spans)


def judged_spans(documents: Sequence[Document], gold: Sequence[Document]) -> list[Span]:
    """The `running_spans` of `documents`, but for types that the gold does not mark there."""
    marked = [marked_types(document) for document in gold]
    ends = list(accumulate(len(visible(document.text)) for document in gold))

    def is_judged(span: Span) -> bool:
        types = marked[bisect_right(ends, span.start)]
        return types is None or span.label in types

    return list(filter(is_judged, running_spans(documents)))


def running_spans(documents: Sequence[Document]) -> list[Span]:
    """Spans as offsets into `running_text`."""
    spans = []
    before = 0
    for document in documents:
        starts = position_starts(document.text)
        for span in document.spans:
            first, last = covered(starts, span)
            spans.append(Span(before + first, before + last, span.label, span.extra))
        before += len(starts)
    return spans


def running_text(documents: Sequence[Document]) -> str:
    """All the characters, in which two files agree however they divide and space them."""
    return "".join(visible(document.text) for document in documents)


def _locate(documents: Sequence[Document], position: int) -> str:
    """The file and line of an offset into `running_text`, and the character there."""
    for document in documents:
        offsets = positions(document.text)
        if position < len(offsets):
            start, end = offsets[position]
            return f"{document.where(start)} has {document.text[start:end]!r}"
        position -= len(offsets)
    return f"{documents[-1].where(len(documents[-1].text) - 1)} is the end of the text"


def _require_same_characters(gold: Sequence[Document], predicted: Sequence[Document]) -> None:
    texts = [running_text(gold), running_text(predicted)]
    if texts[0] != texts[1]:
        at = next(n for n, (a, b) in enumerate(zip_longest(*texts)) if a != b)
        raise GujiNerError(f"the texts differ: {_locate(gold, at)}, but {_locate(predicted, at)}")
