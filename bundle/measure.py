"""Strict F1 of the bundled model, or of another, on the dev files.

    python -m bundle.measure DATA [MODEL]

DATA holds open/, evahan2025/ and raw/. Each set is scored on the types that it marks, with NG
counted as NS and touching times joined.
"""

import argparse
import gzip
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING

import numpy as np
from opencc import OpenCC

from guji_ner import Document, Span, load, read, score, tag
from guji_ner.characters import visible
from guji_ner.documents.marking import KEY as MARKED_TYPES
from guji_ner.documents.punctuation import unpunctuated
from guji_ner.evaluation.report import percent, table

from .corpora import ALL_TYPES, MEDICAL_TYPES, read_records

if TYPE_CHECKING:
    from guji_ner.pipelines import BMESTaggingPipeline

Sets = Mapping[str, Sequence[Document]]

_HISTORY, _HISTORY_CHARACTERS = "raw/xinwudaishi.trad.punct.txt.gz", 100_000
_SCORE_BINS = 10
_TO_SIMPLIFIED = OpenCC("t2s")


def comparable(document: Document, types: Iterable[str] = ALL_TYPES) -> Document:
    """With only these types. EvaHan marks a reign and its year apart, and states as NG."""
    spans: list[Span] = []
    for span in document.spans:
        label = "NS" if span.label == "NG" else span.label
        if label == "T" and spans and (spans[-1].end, spans[-1].label) == (span.start, "T"):
            spans[-1] = replace(spans[-1], end=span.end)
        elif label in types:
            spans.append(replace(span, label=label))
    return replace(document, spans=tuple(spans))


def dev_sets(data: Path) -> Sets:
    sets: dict[str, list[Document]] = {
        name: read(data / f"evahan2025/{name}_dev.txt") for name in "ABC"
    }
    sets["DILA"] = read_records(data / "open/dila_dev.jsonl.gz")
    return {name: _with_marked_types(list(map(comparable, own))) for name, own in sets.items()}


def _with_marked_types(documents: list[Document]) -> list[Document]:
    types = sorted({span.label for document in documents for span in document.spans})
    return [replace(document, extra={MARKED_TYPES: types}) for document in documents]


def simplified(document: Document) -> Document:
    return replace(document, text="".join(map(_TO_SIMPLIFIED.convert, document.text)))


def with_stops_only(document: Document) -> Document:
    """。 for every pause, and no other mark. Offsets stay."""
    bare = unpunctuated(document)
    marks = zip(document.text, bare.text, strict=True)
    return replace(bare, text="".join("。" if a in "，、；：。！？" else b for a, b in marks))


AS_IT_IS = "As it is"
EDITIONS: dict[str, Callable[[Document], Document]] = {
    AS_IT_IS: lambda document: document,
    "Simplified": simplified,
    "。 only": with_stops_only,
    "Unpunctuated": unpunctuated,
}


def predictions(gold: Sequence[Document], ner: "BMESTaggingPipeline") -> list[Document]:
    found = tag([document.text for document in gold], ner)
    return [comparable(document, gold[0].extra[MARKED_TYPES]) for document in found]


def calibration_error(gold: Sequence[Document], predicted: Sequence[Document]) -> float:
    """How far an entity's score is, on average, from the share of such entities that are right."""
    scores, rights = [], []
    for wanted, found in zip(gold, predicted, strict=True):
        answers = {(span.start, span.end, span.label) for span in wanted.spans}
        scores += [span.extra["score"] for span in found.spans]
        rights += [(span.start, span.end, span.label) in answers for span in found.spans]
    bins = np.minimum(np.array(scores) * _SCORE_BINS, _SCORE_BINS - 1).astype(int)
    return np.abs(np.bincount(bins, np.array(scores) - rights)).sum() / max(len(scores), 1)


def medical_terms_in_history(data: Path, ner: "BMESTaggingPipeline") -> float:
    """In 1,000 characters."""
    history = visible(gzip.decompress((data / _HISTORY).read_bytes()).decode())
    found = ner(history[:_HISTORY_CHARACTERS])
    terms = sum(entity["entity_group"] in MEDICAL_TYPES for entity in found)
    return 1000 * terms / _HISTORY_CHARACTERS


def figures(data: Path, ner: "BMESTaggingPipeline") -> str:
    """Two tables and a line, in Markdown."""
    sets = dev_sets(data)
    by_edition, by_type = [], []
    for edition, change in EDITIONS.items():
        golds = [list(map(change, documents)) for documents in sets.values()]
        found = [predictions(gold, ner) for gold in golds]
        scores = list(map(score, golds, found))
        f1 = [each["f1"] for each in scores]
        by_edition.append([edition, *map(percent, [*f1, mean(f1)])])
        if edition == AS_IT_IS:
            per_type = [each["per_type"] for each in scores]
            for label in ALL_TYPES:
                cells = (percent(own[label]["f1"]) if label in own else "" for own in per_type)
                by_type.append([label, *cells])
            errors = map(calibration_error, golds, found)
            by_type.append(["Calibration error", *(f"{error:.2f}" for error in errors)])
    terms = medical_terms_in_history(data, ner)
    return "\n\n".join(
        [
            table(["Text", *sets, "Mean"], by_edition),
            table(["Type", *sets], by_type),
            f"In the Xin Wudaishi it finds {terms:.2f} medical terms in 1,000 characters.",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", nargs="?")
    options = parser.parse_args()
    print(figures(options.data, load(options.model)))


if __name__ == "__main__":
    main()
