"""Strict F1 of the bundled model, or of another, on the dev files and the held-out genres.

    python -m bundle.measure DATA [MODEL]

DATA holds books/, open/, evahan2025/ and raw/. Each set is scored on the types that it marks, with
NG counted as NS and touching times joined.
"""

import argparse
import gzip
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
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

from .labelled_passages import held_out_passages
from .records import ALL_TYPES, MEDICAL_TYPES, read_records
from .vocabulary import PAUSE_MARKS, Vocabulary

if TYPE_CHECKING:
    from guji_ner.pipelines import BMESTaggingPipeline

Sets = Mapping[str, Sequence[Document]]

_HISTORY, _HISTORY_CHARACTERS = "raw/xinwudaishi.trad.punct.txt.gz", 100_000
_SCORE_BINS = 10
_GENRE_TYPES = ["NR", "NS", "T", "NO", "NB"]
_LONGEST_MEAN_CLAUSE = 15  # a record with fewer pauses than that implies has not been punctuated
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


def genre_sets(data: Path) -> Sets:
    def scored(passage: Document) -> Document:
        return replace(comparable(passage, _GENRE_TYPES), extra={MARKED_TYPES: _GENRE_TYPES})

    held_out = held_out_passages(Vocabulary(data))
    return {genre: list(map(scored, passages)) for genre, passages in held_out.items()}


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


AS_IT_IS, UNPUNCTUATED = "As it is", "Unpunctuated"
EDITIONS: dict[str, Callable[[Document], Document]] = {
    AS_IT_IS: lambda document: document,
    "Simplified": simplified,
    "。 only": with_stops_only,
    UNPUNCTUATED: unpunctuated,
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


def without_marks(text: str) -> tuple[str, dict[int, str]]:
    """The bare text, and the first pause mark that stood at each offset within it."""
    bare, pauses = list[str](), dict[int, str]()
    for character in visible(text):
        if unicodedata.category(character)[0] != "P":
            bare.append(character)
        elif character in PAUSE_MARKS:
            pauses.setdefault(len(bare), character)
    return "".join(bare), {at: mark for at, mark in pauses.items() if 0 < at < len(bare)}


def pause_scores(texts: Iterable[str], ner: "BMESTaggingPipeline") -> tuple[float, float] | None:
    """F1 of the pauses' places, and of place and mark together. The end of a text is no test."""
    records = [
        (bare, pauses)
        for bare, pauses in map(without_marks, texts)
        if len(pauses) * _LONGEST_MEAN_CLAUSE >= len(bare) > 0
    ]
    if not records:
        return None
    gold = {(n, *pause) for n, (_, pauses) in enumerate(records) for pause in pauses.items()}
    found = {
        (n, pause.end, pause.mark)
        for n, document in enumerate(tag([bare for bare, _ in records], ner))
        for pause in document.pauses
        if pause.end < len(document.text)
    }
    places = {pause[:2] for pause in gold} & {pause[:2] for pause in found}
    halved = (len(gold) + len(found)) / 2
    return len(places) / halved, len(gold & found) / halved


@dataclass(frozen=True)
class Figures:
    entities: dict[
        str, dict[str, float]
    ]  # F1 by edition and set, for the sets that people labelled
    pauses: dict[str, float]  # F1 of their places, for EvaHan's sets
    markdown: str


def _entity_tables(
    sets: Sets, editions: Iterable[str], ner: "BMESTaggingPipeline"
) -> tuple[dict[str, dict[str, float]], list[str]]:
    f1, by_type = {}, []
    for edition in editions:
        golds = [list(map(EDITIONS[edition], documents)) for documents in sets.values()]
        found = [predictions(gold, ner) for gold in golds]
        scores = list(map(score, golds, found))
        f1[edition] = {name: each["f1"] for name, each in zip(sets, scores, strict=True)}
        if edition == AS_IT_IS:
            per_type = [each["per_type"] for each in scores]
            for label in ALL_TYPES:
                cells = [percent(own[label]["f1"]) if label in own else "" for own in per_type]
                by_type += [[label, *cells]] if any(cells) else []
            errors = map(calibration_error, golds, found)
            by_type.append(["Calibration error", *(f"{error:.2f}" for error in errors)])
    by_edition = [
        [edition, *map(percent, [*own.values(), mean(own.values())])] for edition, own in f1.items()
    ]
    return f1, [table(["Text", *sets, "Mean"], by_edition), table(["Type", *sets], by_type)]


def _pause_table(sets: Sets, ner: "BMESTaggingPipeline") -> tuple[dict[str, float], str]:
    scores = {name: pause_scores((d.text for d in own), ner) for name, own in sets.items()}
    scored = {name: pair for name, pair in scores.items() if pair}
    rows = [
        [title, *map(percent, [*own, mean(own)])]
        for title, own in zip(
            ("Place", "Place and mark"), zip(*scored.values(), strict=True), strict=True
        )
    ]
    return {name: pair[0] for name, pair in scored.items()}, table(
        ["Pauses", *scored, "Mean"], rows
    )


def figures(data: Path, ner: "BMESTaggingPipeline") -> Figures:
    dev, genres = dev_sets(data), genre_sets(data)
    entities, dev_tables = _entity_tables(dev, EDITIONS, ner)
    _, genre_tables = _entity_tables(genres, (AS_IT_IS, UNPUNCTUATED), ner)
    pauses: dict[str, float] = {}
    if ner.model.config.pause_marks:
        # DILA writes 。 for every pause, so it cannot test the marks.
        pauses, pause_table = _pause_table({name: dev[name] for name in "ABC"}, ner)
        dev_tables.append(pause_table)
        genre_tables.append(_pause_table(genres, ner)[1])
    terms = medical_terms_in_history(data, ner)
    parts = [
        "### Labelled by people",
        *dev_tables,
        f"In the Xin Wudaishi it finds {terms:.2f} medical terms in 1,000 characters.",
        "### Other genres, with entities labelled by a language model",
        *genre_tables,
    ]
    return Figures(entities, pauses, "\n\n".join(parts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", nargs="?")
    options = parser.parse_args()
    print(figures(options.data, load(options.model)).markdown)


if __name__ == "__main__":
    main()
