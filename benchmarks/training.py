"""An epoch with the CRF, against BertForTokenClassification under Trainer's defaults.

    python benchmarks/training.py CORPUS --backbone NAME

Both sides load the backbone, encode the corpus, train in batches of 16 and save the weights.
"""

import argparse
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch
from timing import medians
from transformers import (
    AutoModelForTokenClassification,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
)

from guji_ner import Document, character_tokenizer, train
from guji_ner.characters import position_starts
from guji_ner.corpus.document import entity_types, tag_sequence
from guji_ner.corpus.formats import read_labelled
from guji_ner.evaluation.report import table
from guji_ner.hub.loading import quietly
from guji_ner.tags import IGNORED, tag_names

SHARED: dict[str, Any] = {
    "num_train_epochs": 1,
    "per_device_train_batch_size": 16,
    "save_strategy": "no",
    "use_cpu": not torch.accelerator.is_available(),
}


def stock(sentences: list[Document], backbone: str, layers: int, output: str) -> None:
    tags, tokenizer = tag_names(entity_types(sentences)), character_tokenizer(backbone)
    rows = []
    for sentence in sentences:
        labels = map(tags.index, tag_sequence(sentence, position_starts(sentence.text)))
        rows.append({**tokenizer(sentence.text), "labels": [IGNORED, *labels, IGNORED]})
    with quietly(), redirect_stdout(sys.stderr):
        model = AutoModelForTokenClassification.from_pretrained(
            backbone, num_labels=len(tags), num_hidden_layers=layers
        )
        collator = DataCollatorForTokenClassification(tokenizer)
        Trainer(model, TrainingArguments(output, **SHARED), collator, rows).train()
        model.save_pretrained(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="one sentence in each block")
    parser.add_argument("--backbone", required=True)
    parser.add_argument("--encoder-layers", type=int, default=12)
    parser.add_argument("--every", type=int, default=1, help="use every Nth sentence")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    sentences = read_labelled(options.corpus)[:: options.every]
    backbone, layers = options.backbone, options.encoder_layers
    ours = {"backbone": backbone, "encoder_layers": layers, "dev_fraction": 0, "bf16": False}
    with tempfile.TemporaryDirectory() as output:
        sides = {
            "stock": lambda: stock(sentences, backbone, layers, output),
            "ours": lambda: train(sentences, output, overwrite=True, **ours, **SHARED),
        }
        slow, fast = medians(sides, options.repeats).values()
    row = [layers, len(sentences), f"{slow:.0f}", f"{fast:.0f}", f"{slow / fast:.2f}×"]
    print(table(["Layers", "Sentences", "Stock, seconds", "Ours, seconds", "Ratio"], [row]))


if __name__ == "__main__":
    main()
