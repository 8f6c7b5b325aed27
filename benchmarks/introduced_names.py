"""What the second reading of `tag --resolve` gains, in which a bare 諤 is favoured after 李諤.

    python -m benchmarks.introduced_names DATA [MODEL]

DATA holds open/dila_linked_dev.jsonl.gz and evahan2025/. Each of DILA's biographies is a document,
and so is each EvaHan file. Scores are strict, and taken as `bundle.measure` takes them.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from time import process_time

import numpy as np
from numpy.typing import NDArray

from bundle.measure import comparable
from guji_ner import Document, bundled, read
from guji_ner.documents.document import entity_types
from guji_ner.evaluation.report import percent, table
from guji_ner.evaluation.scores import running_spans, running_text
from guji_ner.jobs.rereading import RereadingTagStep
from guji_ner.jobs.tag_step import TagStep

# The bundled model has seen none of these. B is a control: its sentences are unconnected.
EVAHAN = ("A_train", "A_dev", "B_dev")
BLOCK = 1000  # characters that the bootstrap draws together
DRAWS = 2000

Counts = NDArray[np.int64]
"""Right, predicted and gold entities, in the last dimension."""


def gold_sets(data: Path) -> Iterator[tuple[str, list[Document]]]:
    yield "DILA", read(data / "open/dila_linked_dev.jsonl.gz")
    for name in EVAHAN:
        blocks = read(data / f"evahan2025/{name}.txt")
        whole = Document(running_text(blocks), tuple(running_spans(blocks)))
        yield f"EvaHan {name}", [comparable(whole)]


def counts(gold: Sequence[Document], found: Sequence[Document], types: Sequence[str]) -> Counts:
    """A row for each block of each document."""
    rows = []
    for pair in zip(gold, found, strict=True):
        spans = [comparable(document, types).spans for document in pair]
        for start, end in pairwise(range(0, len(pair[0].text) + BLOCK, BLOCK)):
            wanted, predicted = ({s for s in own if start <= s.start < end} for own in spans)
            rows.append((len(wanted & predicted), len(predicted), len(wanted)))
    return np.array(rows)


def f1(totals: Counts) -> NDArray[np.float64]:
    return 2 * totals[..., 0] / (totals[..., 1] + totals[..., 2])


def change(before: Counts, after: Counts) -> list[str]:
    """F1 before and after, and the middle 95% of its gain in a paired bootstrap."""
    chances = np.full(len(before), 1 / len(before))
    weights = np.random.default_rng(0).multinomial(len(before), chances, size=DRAWS)
    low, high = 100 * np.percentile(f1(weights @ after) - f1(weights @ before), (2.5, 97.5))
    shares = (percent(float(f1(each.sum(0)))) for each in (before, after))
    return [*shares, f"{low:+.2f} to {high:+.2f}"]


def row(gold: Sequence[Document], step: RereadingTagStep) -> list[str]:
    started = process_time()
    first = list(TagStep.__call__(step, [Document(document.text) for document in gold]))
    halfway = process_time()
    second = list(step.reread(first))
    added_time = (process_time() - halfway) / (halfway - started)

    every, people = (
        change(counts(gold, first, types), counts(gold, second, types))
        for types in (entity_types(gold), ["NR"])
    )
    return [f"{len(running_text(gold)):,}", *every, *people[:2], f"{added_time:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", nargs="?", default=str(bundled.FOLDER))
    options = parser.parse_args()

    step = RereadingTagStep(options.model, {})
    list(step([Document("蘇軾")]))  # loads the model, which is not to be timed
    heading = ["Text", "Characters", "F1: once", "Twice", "Gain", "People: once", "Twice", "Time"]
    print(table(heading, [[name, *row(gold, step)] for name, gold in gold_sets(options.data)]))


if __name__ == "__main__":
    main()
