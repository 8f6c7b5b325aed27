"""Processor time of each command and Python function, on a sentence, a chapter and a history.

    python benchmarks/commands.py CHAPTER HISTORY [--against FOLDER] [--skip-models]

`train` and `distill` make one pass over the text, with the bundled model and its entities.
FOLDER holds another release's `guji_ner`, whose commands are timed just before ours. Each side
works on the files that it wrote itself from the same entities.
"""

import argparse
import csv
import logging
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from costs import cost_of

import guji_ner
from guji_ner.documents.passages import passage_texts
from guji_ner.evaluation.report import table

SENTENCE = "元祐四年，蘇軾知杭州。"
WRITTEN = ("jsonl", "parquet", "csv", "xlsx", "xml", "html", "sqlite")
COMPARED = ("resolve", "correct", "convert")

Timings = Iterator[tuple[str, float]]


def edit(table_of_mentions: Path, edited: Path) -> str:
    """Changes the type of one row in a hundred, and gives a name to search for."""
    with table_of_mentions.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows[::100]:
        row["type"] = "NG"
    with edited.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return next(row["name"] for row in rows if row["type"] == "NR")


def functions(text: Path, folder: Path) -> Timings:
    """In a process that has its model and tables loaded. It leaves tagged.jsonl in `folder`."""
    seconds: dict[str, float] = {}

    def timed(name: str, function: Callable[..., object], *arguments: object) -> object:
        start = time.process_time()
        result = function(*arguments)
        seconds[name] = time.process_time() - start
        return result

    tagged = timed("tag", guji_ner.tag, timed("read", guji_ner.read, text))
    assert isinstance(tagged, list)
    guji_ner.write(tagged, folder / "tagged.jsonl")
    timed("punctuate", guji_ner.punctuate, guji_ner.read(text))
    timed("tag_files", partial(guji_ner.tag_files, output=folder / "files.jsonl"), text)
    resolved = timed("resolve", guji_ner.resolve, tagged)
    for ending in WRITTEN:
        timed(f"write {ending}", guji_ner.write, resolved, folder / f"python.{ending}")
    timed("read jsonl", guji_ner.read, folder / "python.jsonl")
    edit(folder / "python.csv", folder / "edited.csv")
    timed("correct", guji_ner.correct, resolved, folder / "edited.csv")
    timed("score", guji_ner.score, tagged, tagged)
    timed("check", guji_ner.check, tagged)
    yield from seconds.items()


def commands(text: Path, tagged: Path, folder: Path, package: Path | None, model: bool) -> Timings:
    """Another release runs only those of `COMPARED`."""

    def timed(name: str, *arguments: object) -> Timings:
        if package is None or (name.split()[0] in COMPARED and "parquet" not in name):
            yield name, cost_of(name.split()[0], *arguments, package=package).seconds

    resolved = folder / "resolved.jsonl"
    if model:
        yield from timed("tag", text, "--output", folder / "1.jsonl")
        yield from timed("tag --resolve", text, "--resolve", "--output", folder / "2.jsonl")
        yield from timed("punctuate", text, "--output", folder / "3.txt")
        once = "--num_train_epochs=1", "--dev-fraction=0", "--overwrite", "--output", folder / "new"
        yield from timed("train", "--train", tagged, "--backbone", "bundled", *once)
        if text.stat().st_size > len(SENTENCE.encode()):  # which is too short for a student
            yield from timed("distill", "bundled", "--raw", text, *once)
    yield from timed("resolve", tagged, "--output", resolved)
    for ending in WRITTEN:
        yield from timed(f"convert to {ending}", resolved, "--output", folder / f"out.{ending}")
    name = edit(folder / "out.csv", folder / "edited.csv")
    yield from timed("correct", resolved, folder / "edited.csv", "--output", folder / "4.jsonl")
    yield from timed("find", name, folder / "out.sqlite")
    yield from timed("score", tagged, tagged)
    yield from timed("check", tagged)


def publishing(folder: Path) -> Timings:
    """The commands that read no text."""
    yield "export --int8", cost_of("export", "bundled", "--int8", "--output", folder / "8").seconds
    yield "push --dry-run", cost_of("push", "bundled", "someone/model", "--dry-run").seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--skip-models", action="store_true", help="the commands that need one")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    guji_ner.resolve(guji_ner.tag(SENTENCE))

    with tempfile.TemporaryDirectory() as scratch:
        sentence = Path(scratch, "sentence.txt")
        sentence.write_text(SENTENCE, "utf-8")
        for text in sentence, *options.texts:
            python, ours, theirs = (Path(tempfile.mkdtemp(dir=scratch)) for _ in range(3))
            rows = [[f"{name}()", f"{s:.3f}", "", ""] for name, s in functions(text, python)]
            tagged = python / "tagged.jsonl"
            other = (
                commands(text, tagged, theirs, options.against, False) if options.against else ()
            )
            earlier = dict(other)
            for name, seconds in commands(text, tagged, ours, None, not options.skip_models):
                then = earlier.get(name)
                beside = [f"{then:.2f}", f"{seconds / then:.2f}"] if then else ["", ""]
                rows.append([name, f"{seconds:.2f}", *beside])
            size = sum(map(len, passage_texts(guji_ner.read(text))))
            headings = [f"{text.name}, {size:,} characters", "Seconds", "Other release", "Ratio"]
            print(table(headings, rows), end="\n\n", flush=True)
        if not options.skip_models:
            rows = [[name, f"{seconds:.2f}"] for name, seconds in publishing(Path(scratch))]
            print(table(["The bundled model", "Seconds"], rows))


if __name__ == "__main__":
    main()
