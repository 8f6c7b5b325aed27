"""What a training recipe scores on EvaHan's three sets, and what it gains over another.

    python benchmarks/recipe.py NAME [--against NAME] [--sets B] [--seeds 1 2] [flags of train]
    python benchmarks/recipe.py

GUJI_NER_DATA/evahan2025 holds X_train.txt and X_dev.txt. Training is given only the first.
Finished runs are skipped, and a killed training resumes. Without a name, only the report is
written.
"""

import argparse
import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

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
from guji_ner.training.plan import DEFAULT_SEED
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


def earlier_runs() -> list[Row]:
    return [{"seed": DEFAULT_SEED} | row for row in read_rows(RESULTS / "recipe.jsonl")]


def by_set(rows: Sequence[Row]) -> dict[str, list[Row]]:
    names = sorted({row["dataset"] for row in rows})
    return {name: [row for row in rows if row["dataset"] == name] for name in names}


def estimate(rows: Sequence[Row]) -> Estimate:
    """The mean over the sets, of each one's mean over its seeds."""
    return mean([bootstrap(own) for own in by_set(rows).values()])


def unseen_recall(rows: Sequence[Row]) -> Estimate:
    """Of one set."""
    recall, names = fmean(row["unseen"]["recall"] for row in rows), rows[0]["unseen"]["gold"]
    generator = np.random.default_rng(SETS.index(rows[0]["dataset"]))
    return Estimate(recall, generator.binomial(names, recall, DRAWS) / names)


def with_interval(figure: Estimate, sign: str = "") -> str:
    value, low, high = (f"{100 * each:{sign}.2f}" for each in (figure.value, *figure.interval()))
    return f"{value} ({low} to {high})"


def report() -> str:
    runs: dict[str, list[Row]] = defaultdict(list)
    for row in earlier_runs():
        runs[row["name"]].append(row)

    def gain(rows: Sequence[Row]) -> str:
        sets = by_set(rows).keys()
        other = [row for row in runs.get(rows[0]["against"], ()) if row["dataset"] in sets]
        if by_set(other).keys() != sets:
            return ""
        return with_interval(estimate(rows).minus(estimate(other)), "+")

    def line(name: str, rows: Sequence[Row]) -> list[str]:
        bare, error = (
            np.mean([row.get(key, np.nan) for row in rows])
            for key in ("unpunctuated_f1", "calibration_error")
        )
        sets = by_set(rows)
        figures = [with_interval(estimate(rows)), rows[0]["against"] or "", gain(rows)]
        figures.append(with_interval(mean([unseen_recall(own) for own in sets.values()])))
        figures += [
            "" if np.isnan(bare) else percent(bare),
            "" if np.isnan(error) else f"{error:.3f}",
        ]
        return [name, ", ".join(sets), *figures, str(len({row["seed"] for row in rows}))]

    heads = ["Run", "Sets", "F1", "Against", "Gain", "Unseen recall", "Unpunctuated F1"]
    heads += ["Calibration error", "Seeds"]
    each_set = [line(name, own) for name, rows in runs.items() for own in by_set(rows).values()]
    parts = [
        "# Recipes",
        "Written by `benchmarks/recipe.py`. Intervals are 95%, from a bootstrap over sentences "
        "and seeds that is paired for gains. With one seed they leave out the noise of training. "
        "Those of unseen recall take mentions as independent. Runs with `--dev-fraction 0` are "
        "not calibrated.",
        "## Means over the sets",
        table(heads, [line(name, rows) for name, rows in runs.items()]),
        "## Each set",
        table(heads, each_set),
        "## Flags",
        table(["Run", "Flags"], [[name, rows[0]["flags"]] for name, rows in runs.items()]),
    ]
    return "\n\n".join(parts) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("name", nargs="?")
    parser.add_argument("--against", metavar="NAME")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--seeds", "--seed", nargs="+", type=int, default=[DEFAULT_SEED])
    options, flags = parser.parse_known_args()

    done = {(row["name"], row["seed"], row["dataset"]) for row in earlier_runs()}
    for seed, dataset in product(options.seeds, options.sets) if options.name else ():
        if (options.name, seed, dataset) in done:
            continue
        folder = Path("runs", f"{options.name}-{dataset}-{seed}")
        command = ["train", "--train", str(corpus(dataset, "train")), "--output", str(folder)]
        is_trained = (folder / "config.json").exists()
        if not is_trained and guji_ner([*command, "--seed", str(seed), *flags]):
            raise SystemExit(1)
        row = {"name": options.name, "dataset": dataset, "seed": seed, "against": options.against}
        row |= {"flags": " ".join(flags), **measure(load_pipeline(str(folder)), dataset)}
        append_rows(RESULTS / "recipe.jsonl", [row])
    (RESULTS / "recipe.md").write_text(report(), "utf-8")


if __name__ == "__main__":
    main()
