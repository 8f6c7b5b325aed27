"""Training with the default recipe, against BertForTokenClassification.

    python benchmarks/training.py CORPUS --backbone NAME [--whole]

Both sides load the backbone, encode the corpus, train in batches of 16 and save the weights.
They train for one epoch, and the stock side has Trainer's defaults. With --whole, the stock side
is the accuracy baseline, 3 epochs grouped by length, and ours is the whole recipe, with its
companion, evaluations, checkpoints and calibration.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from baseline import BASELINE, train_stock
from timing import medians

from guji_ner import Document, train
from guji_ner.evaluation.report import table
from guji_ner.formats import read_labelled

ONE_EPOCH = {"num_train_epochs": 1, "save_strategy": "no"}


def stock(
    sentences: list[Document], backbone: str, layers: int, output: str, **arguments: Any
) -> None:
    train_stock(sentences, backbone, layers, output, **arguments).save_pretrained(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="one sentence in each block")
    parser.add_argument("--backbone", required=True)
    parser.add_argument("--encoder-layers", type=int, default=12)
    parser.add_argument("--every", type=int, default=1, help="use every Nth sentence")
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--bf16", action="store_true", help="on both sides")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--processor-time", action="store_true", help="for a machine that is busy")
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
        clock = time.process_time if options.processor_time else time.perf_counter
        slow, fast = medians(sides, options.repeats, clock).values()
    row = [layers, len(sentences), f"{slow:.0f}", f"{fast:.0f}", f"{slow / fast:.2f}×"]
    print(table(["Layers", "Sentences", "Stock, seconds", "Ours, seconds", "Our speed"], [row]))


if __name__ == "__main__":
    main()
