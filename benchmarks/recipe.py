"""What a training recipe scores on EvaHan's three sets, and what it gains over another.

    python benchmarks/recipe.py NAME [--against NAME] [--sets B] [flags of guji-ner train]
    python benchmarks/recipe.py

GUJI_NER_DATA/evahan2025 holds X_train.txt and X_dev.txt. Training is given only the first.
Finished sets are skipped, and a killed training resumes. Without a name, only the report is
written.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from guji_ner import Document, Span, score, tag
from guji_ner.characters import visible
from guji_ner.cli.main import main as guji_ner
from guji_ner.documents.punctuation import unpunctuated
from guji_ner.evaluation.report import percent, table
from guji_ner.evaluation.scores import running_spans, running_text
from guji_ner.formats import read_labelled
from guji_ner.hub.loading import load_pipeline
from guji_ner.pipelines import BMESTaggingPipeline
from guji_ner.studies.results import Row, append_rows, read_rows
from guji_ner.studies.statistics import DRAWS, Estimate, bootstrap, mean
from guji_ner.training.data import cut
from guji_ner.training.settings import apply_recipe

RESULTS = Path(__file__).with_name("results")
SETS = ("A", "B", "C")


def corpus(dataset: str, part: str) -> Path:
    return Path(os.environ["GUJI_NER_DATA"], "evahan2025", f"{dataset}_{part}.txt")


def by_sentence(gold: Sequence[Document], predicted: Sequence[Document]) -> dict[str, list[int]]:
    """Over the sentences of the papers' grid, so that the two can be paired."""
    rule, _ = apply_recipe("hua2025", {}, {span.label for span in running_spans(gold)})
    sentences = (s for each in gold for s in cut(each, rule.sentence_ends, rule.closing_marks))
    ends = np.cumsum([len(visible(sentence.text)) for sentence in sentences])

    def counts(spans: Sequence[Span]) -> list[int]:
        places = ends.searchsorted([span.start for span in spans], "right")
        return np.bincount(places, minlength=len(ends)).tolist()

    wanted, found = running_spans(gold), running_spans(predicted)
    return {"correct": counts(list(set(wanted) & set(found))), "both": counts([*wanted, *found])}


def measure(ner: BMESTaggingPipeline, dataset: str) -> Row:
    gold = read_labelled(corpus(dataset, "dev"))
    bare = [unpunctuated(Document(running_text(gold), tuple(running_spans(gold))))]
    predicted = tag(gold, ner)
    scores = score(gold, predicted, read_labelled(corpus(dataset, "train")))
    return {
        **{name: scores[name] for name in ("precision", "recall", "f1", "seen", "unseen")},
        "calibration_error": scores["calibration"]["error"],
        "unpunctuated_f1": score(bare, tag(bare, ner))["f1"],
        "by_sentence": by_sentence(gold, predicted),
    }


def estimate(rows: Sequence[Row]) -> Estimate:
    return mean([bootstrap([row | {"seed": 0}]) for row in rows])


def unseen_recall(row: Row) -> Estimate:
    recall, names = row["unseen"]["recall"], row["unseen"]["gold"]
    generator = np.random.default_rng(SETS.index(row["dataset"]))
    return Estimate(recall, generator.binomial(names, recall, DRAWS) / names)


def with_interval(figure: Estimate, sign: str = "") -> str:
    value, low, high = (f"{100 * each:{sign}.2f}" for each in (figure.value, *figure.interval()))
    return f"{value} ({low} to {high})"


def best_cells() -> Iterator[Row]:
    cells = [
        row for grid in ("ablation", "schedulers") for row in read_rows(RESULTS / f"{grid}.jsonl")
    ]
    for dataset in SETS:
        best = max((row for row in cells if row["dataset"] == dataset), key=lambda row: row["f1"])
        yield best | {"name": "papers", "against": None, "flags": "the best cell of their grids"}


def report() -> str:
    runs: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in [*best_cells(), *read_rows(RESULTS / "recipe.jsonl")]:
        runs[row["name"]][row["dataset"]] = row

    def gain(rows: Sequence[Row]) -> str:
        if not (other := runs.get(rows[0]["against"])):
            return ""
        before = estimate([other[row["dataset"]] for row in rows])
        return with_interval(estimate(rows).minus(before), "+")

    def line(name: str, rows: Sequence[Row]) -> list[str]:
        bare, error = (
            np.mean([row.get(key, np.nan) for row in rows])
            for key in ("unpunctuated_f1", "calibration_error")
        )
        sets = ", ".join(row["dataset"] for row in rows)
        figures = [with_interval(estimate(rows)), rows[0]["against"] or "", gain(rows)]
        figures.append(with_interval(mean([unseen_recall(row) for row in rows])))
        figures += [
            "" if np.isnan(bare) else percent(bare),
            "" if np.isnan(error) else f"{error:.3f}",
        ]
        return [name, sets, *figures]

    heads = ["Run", "Sets", "F1", "Against", "Gain", "Unseen recall", "Unpunctuated F1"]
    heads.append("Calibration error")
    listed = {name: sorted(own.values(), key=lambda r: r["dataset"]) for name, own in runs.items()}
    parts = [
        "# Recipes",
        "Written by `benchmarks/recipe.py`. Intervals are 95%, from a bootstrap over sentences "
        "that is paired for gains. They leave out the seed's share of the noise, and those of "
        "unseen recall take mentions as independent. Runs with `--dev-fraction 0` are not "
        "calibrated.",
        "## Means over the sets",
        table(heads, [line(name, rows) for name, rows in listed.items()]),
        "## Each set",
        table(heads, [line(name, [row]) for name, rows in listed.items() for row in rows]),
        "## Flags",
        table(["Run", "Flags"], [[name, rows[0]["flags"]] for name, rows in listed.items()]),
    ]
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("name", nargs="?")
    parser.add_argument("--against", metavar="NAME")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    options, flags = parser.parse_known_args()

    results = RESULTS / "recipe.jsonl"
    done = {(row["name"], row["dataset"]) for row in read_rows(results)}
    for dataset in options.sets if options.name else ():
        if (options.name, dataset) in done:
            continue
        folder = Path("runs", f"{options.name}-{dataset}")
        data = ["--train", str(corpus(dataset, "train"))]
        if not (folder / "config.json").exists() and guji_ner(
            ["train", *data, "--output", str(folder), *flags]
        ):
            raise SystemExit(1)
        row = {"name": options.name, "dataset": dataset, "against": options.against}
        row |= {"flags": " ".join(flags), **measure(load_pipeline(str(folder)), dataset)}
        append_rows(results, [row])
    (RESULTS / "recipe.md").write_text(report(), "utf-8")


if __name__ == "__main__":
    main()
