"""Tagging a book, against the stock pipeline on the same weights.

    python benchmarks/tagging.py MODEL BOOK [EXPORTED...] --backbone NAME

Every side goes from a string to scored entities. Only loading is left out.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from timing import medians
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from guji_ner import RobertaForBMESTagging
from guji_ner.characters import visible
from guji_ner.documents.source import load
from guji_ner.evaluation.report import table
from guji_ner.hub.loading import load_pipeline
from guji_ner.windows import CLOSING_MARKS, SENTENCE_ENDS, sentences

WITH_OVERLAP = "Stock, whole text, stride=64"

Side = Callable[[str], object]


def stock_sides(model: RobertaForBMESTagging, backbone: str) -> dict[str, Side]:
    config = model.config.encoder_config
    config.id2label, config.label2id = model.config.id2label, model.config.label2id
    stock = AutoModelForTokenClassification.from_config(config)
    stock.base_model.load_state_dict(model.encoder.state_dict())
    stock.classifier.load_state_dict(model.classifier.state_dict())
    tokenizer = AutoTokenizer.from_pretrained(backbone)
    ner = pipeline("token-classification", stock.eval(), tokenizer=tokenizer, device=model.device)

    def by_sentence(text: str, **options: Any) -> object:
        return ner([text[a:b] for a, b in sentences(text, SENTENCE_ENDS, CLOSING_MARKS)], **options)

    whole = partial(ner, aggregation_strategy="simple")
    return {
        "Stock, sentences, defaults": by_sentence,
        "Stock, sentences, batch_size=16": partial(by_sentence, batch_size=16),
        WITH_OVERLAP: partial(whole, stride=64),
        "Stock, whole text, stride=0": partial(whole, stride=0),
        "Stock, whole text, stride=0, batch_size=4": partial(whole, stride=0, batch_size=4),
    }


def profile(side: Side, text: str) -> str:
    with torch.profiler.profile() as profiler:
        (seconds,) = medians({"": partial(side, text)}, 1).values()
    events = sorted(profiler.key_averages(), key=lambda event: -event.self_cpu_time_total)
    rows = [[event.key, f"{event.self_cpu_time_total / 1e6 / seconds:.1%}"] for event in events[:5]]
    return table(["Operation", "Share of our time in torch"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("book", type=Path)
    parser.add_argument("exported", nargs="*")
    parser.add_argument("--backbone", required=True, help="for the stock pipeline's tokenizer")
    parser.add_argument("--characters", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--whole-only", action="store_true", help="skip the slow stock settings")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()

    text = load(options.book).text[: options.characters]
    ours = {
        f"Ours, {Path(name).name}": load_pipeline(name, options.device)
        for name in (options.model, *options.exported)
    }
    stock = stock_sides(next(iter(ours.values())).model, options.backbone)
    if options.whole_only:
        stock = {name: side for name, side in stock.items() if "whole" in name}
    sides = stock | ours
    for side in sides.values():
        side(text[:100])
    seconds = medians({name: partial(side, text) for name, side in sides.items()}, options.repeats)
    against = seconds[WITH_OVERLAP], min(seconds[name] for name in stock)
    rows = [
        [name, f"{len(visible(text)) / spent:,.0f}", *(f"{base / spent:.2f}×" for base in against)]
        for name, spent in seconds.items()
    ]
    print(table(["Side", "Characters a second", "Against stride=64", "Against the fastest"], rows))
    print(profile(next(iter(ours.values())), text))


if __name__ == "__main__":
    main()
