"""Strict F1 of the bundled model, or of others, on text as different editions would have it.

    python bundle/measure.py DATA [MODEL...]

DATA holds open/ and, for the rows on histories, evahan2025/.
"""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from corpora import labelled, with_stops_only
from opencc import OpenCC

from guji_ner import Document, load, read, score, tag
from guji_ner.documents.punctuation import unpunctuated
from guji_ner.documents.type_map import TypeMap
from guji_ner.evaluation.report import percent, table

_TO_SIMPLIFIED = OpenCC("t2s")


def simplified(document: Document) -> Document:
    text = _TO_SIMPLIFIED.convert(document.text)
    if len(text) != len(document.text):
        raise ValueError(f"{document.where()}: converting it would move its entities")
    return replace(document, text=text)


EDITIONS: dict[str, Callable[[Document], Document]] = {
    "As it is": lambda document: document,
    "Simplified": simplified,
    "。 only": with_stops_only,
    "Unpunctuated": unpunctuated,
}


def figures(data: Path, models: Mapping[str, str]) -> str:
    texts = {"dila_dev": (labelled(data / "open/dila_dev.jsonl.gz"), "NR NS T")}
    if (histories := data / "evahan2025/B_dev.txt").exists():
        texts["EvaHan B_dev.txt, people and places"] = read(histories), "NR NS"
    pipelines = {name: load(model) for name, model in models.items()}
    rows = []
    for text, (documents, types) in texts.items():
        kept = TypeMap(keep=types.split()).changed
        golds = [[kept(change(d)) for d in documents] for change in EDITIONS.values()]
        for name, ner in pipelines.items():
            scores = (score(gold, list(map(kept, tag(gold, ner)))) for gold in golds)
            rows.append([text, name, *(percent(each["f1"]) for each in scores)])
    return table(["Text", "Model", *EDITIONS], rows, text_columns=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="*", default=["bundled"])
    options = parser.parse_args()
    print(figures(options.data, {model: model for model in options.models}))


if __name__ == "__main__":
    main()
