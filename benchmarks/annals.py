"""The years of the cyclical days in whole chapters of annals, and what resolving costs.

    python benchmarks/annals.py FOLDER [--model MODEL] [--also FOLDER] [--misses]

FOLDER has Kanripo chapters and years.json, which lists for each file its days as [line, words,
year]. The chapters are tagged and resolved as `tag --resolve` does it, so a day that the tagger
misses counts as untagged. Times are the process's CPU time, and --also times further chapters.
"""

import argparse
import gc
import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import guji_ner
from guji_ner import Document, Span
from guji_ner.documents.kinds import DATE, kind_of
from guji_ner.evaluation.report import percent, table
from guji_ner.jobs.rereading import RereadingTagStep
from guji_ner.resolution.resolver import Resolver

RESULTS = RIGHT, WRONG, UNANSWERED, UNTAGGED = "right", "wrong", "unanswered", "untagged"

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def results(chapter: Document, days: list[tuple[int, str, int]]) -> Iterator[tuple[str, str]]:
    text = chapter.text
    dates: dict[tuple[int, str], Span] = {
        (text.count("\n", 0, at) + 1, text[at : at + 2]): span
        for span in chapter.spans
        if kind_of(span.label) == DATE
        for at in range(span.start, span.end - 1)
    }
    for line, words, year in days:
        span = dates.get((line, words))
        if span is None or span.first_day is None:
            yield UNANSWERED if span else UNTAGGED, f"line {line}: {words}"
        else:
            # A lunar year begins between these two days.
            is_right = f"{year:04}-01-15" <= span.first_day <= f"{year + 1:04}-02-25"
            yield RIGHT if is_right else WRONG, f"line {line}: {words} {span.first_day}, not {year}"


def tag_and_resolve(
    files: list[Path], step: RereadingTagStep
) -> tuple[list[Document], list[object]]:
    """The resolved chapters, and a row for the table of times."""
    read = [guji_ner.read(file) for file in files]
    tagged, tagging = timed(lambda: [document for each in read for document in step(each)])
    resolved, resolving = timed(lambda: list(Resolver()(tagged)))
    row = [len(files), f"{tagging:.2f}", f"{resolving:.2f}", f"{resolving / tagging:.2f}"]
    return resolved, row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--also", type=Path)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    gc.set_threshold(100_000)  # as the commands do

    days = json.loads((options.folder / "years.json").read_text("utf-8"))
    files = [options.folder / name for name in days]
    step = RereadingTagStep(options.model, {})
    list(step([Document("開皇三年")]))  # loads the model
    times = [["the first, with loading the tables", *tag_and_resolve(files[:1], step)[1]]]
    chapters, row = tag_and_resolve(files, step)
    times.append([options.folder.name, *row])
    if options.also:
        others = sorted(options.also.glob("*.txt"))
        times.append([options.also.name, *tag_and_resolve(others, step)[1]])

    counts: Counter[str] = Counter()
    for name, chapter in zip(days, chapters, strict=True):
        for result, details in results(chapter, days[name]):
            counts[result] += 1
            if options.misses and result != RIGHT:
                print(name, result, details)
    shares = [percent(counts[result] / counts.total()) for result in RESULTS]
    print(table(["days", *RESULTS], [[counts.total(), *shares]]), end="\n\n")
    print(table(["", "chapters", "tagging, s", "resolving, s", "ratio"], times))


if __name__ == "__main__":
    main()
