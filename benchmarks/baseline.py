"""The stock baseline: transformers' own token classifier, trained and scored on one corpus.

    python benchmarks/baseline.py TRAIN DEV --backbone NAME [--encoder-layers N] [--max-steps N]

It reads one sentence at a time, with one id for each character, and learns by cross-entropy under
the stock Trainer. Nothing is chosen by the dev file. Its logits are then decoded in three ways.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch
from transformers import (
    AutoModelForTokenClassification,
    DataCollatorForTokenClassification,
    PreTrainedModel,
    Trainer,
    TrainingArguments,
    set_seed,
)

from guji_ner import (
    Document,
    RobertaForBMESTagging,
    RobertaForBMESTaggingConfig,
    character_tokenizer,
    score,
)
from guji_ner.characters import CharacterIds, position_starts
from guji_ner.documents.document import entity_types, tag_sequence
from guji_ner.evaluation.report import percent, table
from guji_ner.formats import read_labelled
from guji_ner.hub.quiet import quietly
from guji_ner.jobs.finding import tag_documents
from guji_ner.tagging import Tagger
from guji_ner.tags import IGNORED, tag_names
from guji_ner.training.data import cut
from guji_ner.windows import CLOSING_MARKS, SENTENCE_ENDS

BASELINE = {
    "num_train_epochs": 3,
    "per_device_train_batch_size": 16,
    "train_sampling_strategy": "group_by_length",
    "learning_rate": 5e-5,
    "lr_scheduler_type": "linear",
    "warmup_steps": 0.1,
    "save_strategy": "no",
}
LONGEST = 510  # characters, between BERT's [CLS] and [SEP]
DECODINGS = {"unconstrained": "Argmax", "greedy": "Greedy", "constrained": "Best legal path"}


def train_stock(
    sentences: Sequence[Document], backbone: str, layers: int, output: str, **arguments: Any
) -> PreTrainedModel:
    """`arguments` are those of TrainingArguments."""
    tags = tag_names(entity_types(sentences))
    tokenizer = character_tokenizer(backbone)
    rows = []
    for sentence in sentences:
        labels = map(tags.index, tag_sequence(sentence, position_starts(sentence.text)))
        rows.append({**tokenizer(sentence.text), "labels": [IGNORED, *labels, IGNORED]})
    with quietly():
        model = AutoModelForTokenClassification.from_pretrained(
            backbone, num_labels=len(tags), num_hidden_layers=layers
        )
    collator = DataCollatorForTokenClassification(tokenizer)
    with redirect_stdout(sys.stderr):  # Trainer prints its progress, and stdout is for the table
        Trainer(model, TrainingArguments(output, **arguments), collator, rows).train()
    return model


def with_our_decoding(stock: PreTrainedModel, types: Sequence[str]) -> RobertaForBMESTagging:
    """The same weights, and so the same logits, in a model that can search for the legal path."""
    config = RobertaForBMESTaggingConfig(stock.config, types, use_crf=False, window=LONGEST)
    model = RobertaForBMESTagging(config)
    model.encoder.load_state_dict(stock.base_model.state_dict())
    model.classifier.load_state_dict(stock.get_submodule("classifier").state_dict())
    torch.nn.Module.to(model, stock.device)
    return model.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--backbone", required=True)
    parser.add_argument("--encoder-layers", type=int, default=12)
    parser.add_argument("--max-steps", type=int, default=-1, help="stop early, for a trial")
    parser.add_argument("--seed", type=int, default=42)
    options = parser.parse_args()

    corpus, gold = read_labelled(options.train), read_labelled(options.dev)
    sentences = [s for each in corpus for s in cut(each, SENTENCE_ENDS, CLOSING_MARKS, LONGEST)]
    arguments = BASELINE | {"max_steps": options.max_steps, "seed": options.seed}
    arguments["use_cpu"] = not torch.accelerator.is_available()
    set_seed(options.seed)  # before the new head is drawn
    with tempfile.TemporaryDirectory() as output:
        stock = train_stock(
            sentences, options.backbone, options.encoder_layers, output, **arguments
        )

    model = with_our_decoding(stock, entity_types(corpus))
    ids = CharacterIds(character_tokenizer(options.backbone))
    rows = []
    for decoding, name in DECODINGS.items():
        scores = score(gold, tag_documents(gold, Tagger(model, ids, decoding=decoding)), corpus)
        shares = [scores["f1"], scores["seen"]["recall"], scores["unseen"]["recall"]]
        error = f"{scores['calibration']['error']:.3f}" if "calibration" in scores else ""
        rows.append([name, *map(percent, shares), error, scores["ill_formed"]["predicted"]])
    header = ["Decoding", "F1", "Seen recall", "Unseen recall", "Calibration error", "Ill-formed"]
    print(table(header, rows))


if __name__ == "__main__":
    main()
