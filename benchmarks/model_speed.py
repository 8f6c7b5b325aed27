"""A model against its int8 copy, on a punctuated book and on the same book without its marks.

    python benchmarks/model_speed.py BOOK [--model NAME]

The clock is processor time, on one thread. Loading and exporting are left out.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from timing import medians

import guji_ner
from guji_ner.characters import wording
from guji_ner.documents.punctuation import unpunctuated
from guji_ner.documents.source import load
from guji_ner.evaluation.report import table
from guji_ner.export.onnx import export


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--characters", type=int, default=30_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()

    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        export(options.model, Path(folder), int8=True, overwrite=False)
        models = {"fp32": guji_ner.load(options.model, device="cpu"), "int8": guji_ner.load(folder)}
    book = guji_ner.Document(load(options.book).text[: options.characters])
    texts = {"punctuated": wording(book.text), "unpunctuated": wording(unpunctuated(book).text)}

    sides: dict[str, Callable[[], object]] = {
        f"{model} {kind}": partial(ner, text)
        for model, ner in models.items()
        for kind, text in texts.items()
    }
    seconds = medians(sides, options.repeats, time.process_time)
    rates = [
        [len(text) / seconds[f"{model} {kind}"] for kind, text in texts.items()] for model in models
    ]
    rows = [
        [model, f"{marked:,.0f}", f"{bare:,.0f}", f"{bare / marked:.2f}×"]
        for model, (marked, bare) in zip(models, rates, strict=True)
    ]
    rows.append(["int8 over fp32", *(f"{b / a:.2f}×" for a, b in zip(*rates, strict=True)), ""])
    print(table(["Characters a second", "Punctuated", "Unpunctuated", "Their ratio"], rows))


if __name__ == "__main__":
    main()
