"""Training with the default recipe, against BertForTokenClassification.

    python benchmarks/training.py CORPUS --backbone NAME [--whole]

Both sides load the backbone, encode the corpus, train in batches of 16 and save the weights.
They train for one epoch, and the stock side has Trainer's defaults. With --whole, the stock side
is the accuracy baseline, 3 epochs grouped by length, and ours is the whole recipe, with its
evaluations, checkpoints and calibration.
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
from guji_ner.documents.document import entity_types, tag_sequence
from guji_ner.evaluation.report import table
from guji_ner.formats import read_labelled
from guji_ner.hub.loading import hide_load_report
from guji_ner.tags import IGNORED, tag_names

ONE_EPOCH = {"num_train_epochs": 1, "save_strategy": "no"}
BASELINE = {**ONE_EPOCH, "num_train_epochs": 3, "train_sampling_strategy": "group_by_length"}


def stock(
    sentences: list[Document], backbone: str, layers: int, output: str, **chosen: Any
) -> None:
    tags, tokenizer = tag_names(entity_types(sentences)), character_tokenizer(backbone)
    rows = []
    for sentence in sentences:
        labels = map(tags.index, tag_sequence(sentence, position_starts(sentence.text)))
        rows.append({**tokenizer(sentence.text), "labels": [IGNORED, *labels, IGNORED]})
    with hide_load_report(), redirect_stdout(sys.stderr):
        model = AutoModelForTokenClassification.from_pretrained(
            backbone, num_labels=len(tags), num_hidden_layers=layers
        )
        collator = DataCollatorForTokenClassification(tokenizer)
        Trainer(model, TrainingArguments(output, **chosen), collator, rows).train()
        model.save_pretrained(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="one sentence in each block")
    parser.add_argument("--backbone", required=True)
    parser.add_argument("--encoder-layers", type=int, default=12)
    parser.add_argument("--every", type=int, default=1, help="use every Nth sentence")
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--bf16", action="store_true", help="on both sides")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    sentences = read_labelled(options.corpus)[:: options.every]
    backbone, layers = options.backbone, options.encoder_layers
    on_cpu = not torch.accelerator.is_available()
    both = {"per_device_train_batch_size": 16, "use_cpu": on_cpu, "bf16": options.bf16}
    theirs = both | (BASELINE if options.whole else ONE_EPOCH)
    ours: dict[str, Any] = both | {"backbone": backbone, "encoder_layers": layers}
    if not options.whole:
        ours |= ONE_EPOCH | {"dev_fraction": 0}
    with tempfile.TemporaryDirectory() as output:
        sides = {
            "stock": lambda: stock(sentences, backbone, layers, output, **theirs),
            "ours": lambda: train(sentences, output, overwrite=True, **ours),
        }
        slow, fast = medians(sides, options.repeats).values()
    row = [layers, len(sentences), f"{slow:.0f}", f"{fast:.0f}", f"{slow / fast:.2f}×"]
    print(table(["Layers", "Sentences", "Stock, seconds", "Ours, seconds", "Our speed"], [row]))


if __name__ == "__main__":
    main()
