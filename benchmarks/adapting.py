"""What `guji-ner train --adapt` gains from a simulated person's corrections.

    python -m benchmarks.adapting [--model MODEL] [--seeds 1 2 3] [--form labelled]

The person corrects the first characters of an EvaHan training file to its gold labels. The adapted
model is scored on that set's dev file, and on DILA's for what it forgot, as bundle/measure.py
scores. It is also scored on the text that follows in the training file, as a reader would go on.
GUJI_NER_DATA holds evahan2025/ and open/. Runs that the results already have for these weights are
skipped. Times leave out Python's start and its imports.
"""

import argparse
import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import mean

import torch

from bundle.measure import Sets, comparable, dev_sets, predictions
from guji_ner import Document, load, read, score, write
from guji_ner.bundled import located
from guji_ner.cli.main import main as guji_ner
from guji_ner.documents.keys import DECIDED
from guji_ner.documents.marking import KEY as MARKED_TYPES
from guji_ner.documents.marks import CHECKED, REJECTED, Verdict
from guji_ner.evaluation.report import percent, table
from guji_ner.studies.results import Row, append_rows, read_rows

RESULTS = Path(__file__).with_name("results") / "adapting.jsonl"
_MOST_CORRECTED = _FOLLOWING = 10_000  # characters
FORMS = {
    "labelled": "the gold labels alone",
    "checked": "a tagged file, corrected and marked as checked",
    "mistakes": "a tagged file with its mistakes corrected, and nothing confirmed or checked",
}


def beginning(documents: Sequence[Document], characters: int) -> Iterator[Document]:
    """An entity that the end would cut is left out with its text."""
    for document in documents:
        cut = (span.start for span in document.spans if span.start < characters < span.end)
        end = next(cut, min(characters, len(document.text)))
        if end > 0:
            yield document.part(0, end)
        characters -= len(document.text)


def following(data: Path, name: str, dev: Sets) -> list[Document]:
    """The text after all that any run corrects, from the next full stop."""
    rest, skipped = [], _MOST_CORRECTED
    for document in map(comparable, read(data / f"evahan2025/{name}_train.txt")):
        if skipped <= 0:
            rest.append(document)
        elif "。" in document.text[skipped:]:
            rest.append(document.part(document.text.index("。", skipped) + 1, len(document.text)))
        skipped -= len(document.text)
    return [replace(each, extra=dev[name][0].extra) for each in beginning(rest, _FOLLOWING)]


def corrected(gold: Document, tagged: Document, is_checked: bool) -> Document:
    """As `guji-ner correct` would leave it."""
    unchanged = [] if is_checked else [span for span in tagged.spans if span in gold.spans]
    decided = [replace(span, extra={DECIDED: True}) for span in gold.spans if span not in unchanged]
    verdicts = [
        Verdict(span.start, span.end, REJECTED)
        for span in tagged.spans
        if not any(own.start < span.end and span.start < own.end for own in gold.spans)
    ]
    if is_checked:
        verdicts.append(Verdict(0, len(gold.text), CHECKED))
    return replace(gold, spans=tuple(sorted(unchanged + decided)), verdicts=tuple(sorted(verdicts)))


def users_file(data: Path, dev: Sets, run: Row, model: str) -> list[Document]:
    whole = list(map(comparable, read(data / f"evahan2025/{run['set']}_train.txt")))
    gold = list(beginning(whole, run["characters"]))
    if run["form"] == "labelled":
        return gold
    types = {MARKED_TYPES: dev[run["set"]][0].extra[MARKED_TYPES]}
    gold = [replace(document, extra=types) for document in gold]
    pairs = zip(gold, predictions(gold, load(model)), strict=True)
    return [corrected(wanted, tagged, run["form"] == "checked") for wanted, tagged in pairs]


def dev_f1(model: str, dev: Sets, names: Sequence[str]) -> dict[str, float]:
    ner = load(model)
    return {name: score(dev[name], predictions(dev[name], ner))["f1"] for name in names}


def adapt_and_score(documents: Sequence[Document], dev: Sets, run: Row, model: str) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        file, folder = f"{scratch}/corrected.jsonl", f"{scratch}/model"
        write(documents, file)
        command = ["train", "--adapt", model, "--train", file, "--output", folder]
        started, cpu_started = time.perf_counter(), time.process_time()
        with redirect_stdout(sys.stderr):
            if guji_ner([*command, "--seed", str(run["seed"])]):
                raise SystemExit(1)
        return {
            "seconds": round(time.perf_counter() - started, 1),
            "core_seconds": round(time.process_time() - cpu_started, 1),
            "threads": torch.get_num_threads(),
            "after": dev_f1(folder, dev, [run["set"], f"{run['set']} next", "DILA"]),
        }


def report(rows: Sequence[Row]) -> str:
    def line(characters: int, name: str, own: Sequence[Row]) -> list[object]:
        before, after = ([row[when][row["set"]] for row in own] for when in ("before", "after"))
        next_text = (
            percent(mean(row[when][f"{row['set']} next"] for row in own))
            for when in ("before", "after")
        )
        removed = mean((new - old) / (1 - old) for old, new in zip(before, after, strict=True))
        on_dila = mean(row["after"]["DILA"] - row["before"]["DILA"] for row in own)
        seeds = len({row["seed"] for row in own})
        scores = percent(mean(before)), percent(mean(after)), f"{removed:.1%}"
        times = (round(mean(row[key] for row in own)) for key in ("seconds", "core_seconds"))
        return [
            f"{characters:,}",
            name,
            seeds,
            *scores,
            f"{100 * on_dila:+.2f}",
            *next_text,
            *times,
        ]

    lines = []
    for characters in sorted({row["characters"] for row in rows}):
        of_size = [row for row in rows if row["characters"] == characters]
        for name in sorted({row["set"] for row in of_size}):
            lines.append(line(characters, name, [row for row in of_size if row["set"] == name]))
        lines.append(line(characters, "Mean", of_size))
    heads = ["Characters", "Set", "Seeds", "F1 before", "F1 after", "Errors removed", "DILA"]
    heads += ["Next text, before", "After"]
    return table([*heads, "Seconds", "Core-seconds"], lines, text_columns=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="bundled", help="or a model's folder")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--sets", nargs="+", choices=list("ABC"), default=list("ABC"))
    parser.add_argument("--characters", nargs="+", type=int, default=[2_000, 10_000])
    parser.add_argument("--form", choices=list(FORMS), default="labelled", help=str(FORMS))
    parser.add_argument("--results", type=Path, default=RESULTS)
    options = parser.parse_args()

    data = Path(os.environ["GUJI_NER_DATA"])
    if max(options.characters) > _MOST_CORRECTED:
        parser.error(f"the text after {_MOST_CORRECTED:,} characters is kept for scoring")
    dev = dev_sets(data)
    dev = {**dev, **{f"{name} next": following(data, name, dev) for name in "ABC"}}
    weights = Path(located(options.model), "model.safetensors").read_bytes()
    shared = {"weights": hashlib.sha256(weights).hexdigest()[:16], "form": options.form}

    def rows_with(values: Row) -> list[Row]:
        return [row for row in read_rows(options.results) if values.items() <= row.items()]

    before = next((row["before"] for row in rows_with({"weights": shared["weights"]})), None)
    for seed, characters, name in product(options.seeds, options.characters, options.sets):
        run = shared | {"set": name, "characters": characters, "seed": seed}
        if not rows_with(run):
            before = before or dev_f1(options.model, dev, list(dev))
            documents = users_file(data, dev, run, options.model)
            outcome = adapt_and_score(documents, dev, run, options.model)
            append_rows(options.results, [run | {"before": before} | outcome])
    print(report(rows_with(shared)))


if __name__ == "__main__":
    main()
