"""Strict F1 of a saved model through `transformers.pipeline`, run as a downloader would run it.

    python benchmarks/accuracy.py MODEL GOLD

The pipeline runs in a process that cannot import guji_ner. It tags the file block by block, and
again with all blocks joined into one string, with and without its punctuation.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from guji_ner.documents.document import Document, read_tags
from guji_ner.documents.punctuation import unpunctuated
from guji_ner.evaluation.report import percent, table
from guji_ner.evaluation.scores import running_spans, running_text, score
from guji_ner.formats import read_labelled

TAG = """
import json, sys
sys.modules["guji_ner"] = None
from transformers import pipeline
ner = pipeline("token-classification", model=sys.argv[1], trust_remote_code=True)
jobs, options = json.load(sys.stdin), {"aggregation_strategy": "none", "ignore_labels": []}
json.dump([ner(texts, stride=stride, **options) for texts, stride in jobs], sys.stdout)
"""


def as_document(text: str, characters: list[dict[str, Any]]) -> Document:
    """From each character's tag, so that an ill-formed run would be seen."""
    offsets = [(character["start"], character["end"]) for character in characters]
    return Document(text, *read_tags([character["entity"] for character in characters], offsets))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("gold", type=Path)
    parser.add_argument("--strides", nargs="+", type=int, default=[None])
    options = parser.parse_args()

    blocks = read_labelled(options.gold)
    joined = Document(running_text(blocks), tuple(running_spans(blocks)))
    inputs = {"block by block": (blocks, None), "one string": ([joined], None)}
    for stride in options.strides:
        name = "unpunctuated" if stride is None else f"unpunctuated, stride {stride}"
        inputs[name] = [unpunctuated(joined)], stride
    jobs = [([document.text for document in gold], stride) for gold, stride in inputs.values()]
    command = [sys.executable, "-c", TAG, options.model]
    results = json.loads(subprocess.check_output(command, input=json.dumps(jobs), text=True))

    rows = []
    for (name, (gold, _)), found in zip(inputs.items(), results, strict=True):
        scores = score(gold, list(map(as_document, (document.text for document in gold), found)))
        shares = [percent(scores[key]) for key in ("precision", "recall", "f1")]
        rows.append([name, *shares, scores["gold"], scores["ill_formed"]["predicted"]])
    print(table(["Input", "Precision", "Recall", "F1", "Gold", "Ill-formed"], rows))


if __name__ == "__main__":
    main()
