"""Strict entity scores: a prediction is right if its start, end and type all are."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from ..characters import position_starts, positions, visible
from ..documents.document import Document, Span, covered
from ..errors import GujiNerError

Scores = dict[str, Any]


def figures(correct: int, predicted: int, gold: int) -> Scores:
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
    wanted, found = set(running_spans(gold)), set(running_spans(predicted))
    correct, predictions, golds = (
        Counter(span.label for span in spans) for spans in (wanted & found, found, wanted)
    )
    ill_formed = {
        "gold": sum(len(document.broken) for document in gold),
        "predicted": sum(len(document.broken) for document in predicted),
    }
    return summarise(correct, predictions, golds, ill_formed)


def running_spans(documents: Sequence[Document]) -> list[Span]:
    """Spans as offsets into `running_text`."""
    spans, before = [], 0
    for document in documents:
        starts = position_starts(document.text)
        for span in document.spans:
            first, last = covered(starts, span)
            spans.append(Span(before + first, before + last, span.label, span.extra))
        before += len(starts)
    return spans


def running_text(documents: Sequence[Document]) -> str:
    return "".join(visible(document.text) for document in documents)


def locate(documents: Sequence[Document], position: int) -> str:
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
        raise GujiNerError(f"the texts differ: {locate(gold, at)}, but {locate(predicted, at)}")
