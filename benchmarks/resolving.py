"""How well `resolve` joins people and converts dates, against DILA's linked biographies.

    python benchmarks/resolving.py [DATA] [--mistakes development]

DATA (default: $GUJI_NER_DATA) holds open/dila_linked_dev.jsonl.gz. `resolve` is given the gold
spans without their keys. The first, third, fifth... biography are the development half.
"""

import argparse
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from guji_ner.documents.days import iso_day, iso_year
from guji_ner.documents.document import Document
from guji_ner.documents.marks import Span
from guji_ner.evaluation.report import percent, table
from guji_ner.formats import read_file
from guji_ner.resolution.resolver import Resolver

NUMBERS_A_YEAR = re.compile("[元一二三四五六七八九十][年載]")
LONGEST_YEAR = 400  # days; a lunar year with a leap month has up to 385

Pair = tuple[Document, Document]
"""A biography with DILA's keys, and with ours."""


def without_keys(document: Document) -> Document:
    return replace(document, spans=tuple(Span(s.start, s.end, s.label) for s in document.spans))


def b_cubed(pair: Pair) -> Iterator[tuple[Span, float, float]]:
    """Each mention's precision and recall. One with no identity is a person of its own."""
    gold, ours = pair
    mentions = [
        (span, span.extra["key"], found.extra.get("identity", span.start))
        for span, found in zip(gold.spans, ours.spans, strict=True)
        if span.label == "NR" and "key" in span.extra
    ]
    same_key = Counter(key for _, key, _ in mentions)
    same_identity = Counter(identity for _, _, identity in mentions)
    same_both = Counter((key, identity) for _, key, identity in mentions)
    for span, key, identity in mentions:
        shared = same_both[key, identity]
        yield span, shared / same_identity[identity], shared / same_key[key]


def numbered_years(pair: Pair) -> Iterator[tuple[str, Span, Span]]:
    """The dates that number a year and last a year at most: their words, DILA's and ours."""
    gold, ours = pair
    for span, found in zip(gold.spans, ours.spans, strict=True):
        words = gold.text[span.start : span.end]
        first, last = iso_day(span.extra.get("from")), iso_day(span.extra.get("to"))
        if first and last and last - first <= LONGEST_YEAR and NUMBERS_A_YEAR.search(words):
            yield words, span, found


def same_year(gold: Span, ours: Span) -> bool:
    return iso_year(gold.extra["from"]) == iso_year(ours.extra.get("from"))


def people_row(pairs: list[Pair]) -> list[object]:
    scores = [score for pair in pairs for score in b_cubed(pair)]
    precision = fmean(precision for _, precision, _ in scores)
    recall = fmean(recall for _, _, recall in scores)
    f1 = 2 * precision * recall / (precision + recall)
    return [len(scores), *map(percent, (precision, recall, f1))]


def dates_row(pairs: list[Pair]) -> list[object]:
    dates = [(gold, ours) for pair in pairs for _, gold, ours in numbered_years(pair)]
    answers = sum("from" in ours.extra for _, ours in dates)
    right = sum(same_year(*date) for date in dates)
    same_day = sum(gold.extra["from"] == ours.extra.get("from") for gold, ours in dates)
    single_days = [(gold, ours) for gold, ours in dates if gold.extra["from"] == gold.extra["to"]]
    same_single = sum(gold.extra["from"] == ours.extra.get("from") for gold, ours in single_days)
    shares = right / len(dates), right / answers, same_day / len(dates)
    return [len(dates), *map(percent, shares), f"{same_single} of {len(single_days)}"]


def print_mistakes(pairs: list[Pair]) -> None:
    for pair in pairs:
        gold = pair[0]
        for words, span, ours in numbered_years(pair):
            if not same_year(span, ours):
                found = ours.extra.get("from"), ours.extra.get("basis")
                print(gold.extra["id"], words, span.extra["from"], *found, sep="\t")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("GUJI_NER_DATA"))
    parser.add_argument("--mistakes", choices=["development", "confirmation", "all"])
    options = parser.parse_args()
    if options.data is None:
        parser.error("give the data folder, or set GUJI_NER_DATA")

    gold = read_file(options.data / "open" / "dila_linked_dev.jsonl.gz")
    pairs = list(zip(gold, Resolver()(map(without_keys, gold)), strict=True))
    parts = {"development": pairs[::2], "confirmation": pairs[1::2], "all": pairs}
    people = [[name, *people_row(part)] for name, part in parts.items()]
    dates = [[name, *dates_row(part)] for name, part in parts.items()]
    print(table(["people", "mentions", "B³ precision", "recall", "F1"], people), end="\n\n")
    heading = ["dates", "count", "right year", "of answers", "right first day", "of single days"]
    print(table(heading, dates))
    if options.mistakes:
        print_mistakes(parts[options.mistakes])


if __name__ == "__main__":
    main()
