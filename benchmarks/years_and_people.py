"""The years, and who each ruler and short name is, in lives that stand in whole real chapters.

    python benchmarks/years_and_people.py FOLDER [--model MODEL | --tagged FILE] [--misses]

FOLDER has Kanripo chapters and lives.jsonl. Each line of that gives one life: its `file`, its
`dates` as [line, words, year or null] and its `people` as [line, words, name]. The chapters are
tagged and resolved as `tag --resolve` does it, so a name that the tagger misses counts as
unanswered. With --tagged, the entities come from a file of JSON Lines and are only resolved.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import guji_ner
from guji_ner import Document, Span
from guji_ner.documents.days import iso_day
from guji_ner.documents.document import origin
from guji_ner.documents.variants import folded
from guji_ner.evaluation.report import percent, table
from guji_ner.jobs.rereading import RereadingTagStep
from guji_ner.resolution.people.namesakes import unnumbered
from guji_ner.resolution.people.ruler_titles import bearers
from guji_ner.resolution.resolver import Resolver

RIGHT, WRONG, UNANSWERED = "right", "wrong", "unanswered"
OTHER_TITLE = "another title of the right ruler"
EARLY_YEARS = range(690, 701)  # Empress Wu began them with the eleventh month


class Chapter:
    def __init__(self, document: Document) -> None:
        self._by_line: dict[int, list[tuple[str, Span]]] = defaultdict(list)
        line, counted = 1, 0
        for span in document.spans:
            line += document.text.count("\n", counted, span.start)
            counted = span.start
            name = span.extra.get("name") or document.text[span.start : span.end]
            self._by_line[line].append((folded(name), span))

    def span(self, line: int, words: str, label: str) -> Span:
        """The shortest that holds the words, which may have begun on the line before."""
        for own in self._by_line[line], self._by_line[line - 1]:
            fitting = [each for each in own if each[1].label == label and folded(words) in each[0]]
            if fitting:
                return min(fitting, key=lambda each: len(each[0]))[1]
        return Span(0, 0, label)


def judge_year(found: str | None, year: int | None) -> str | None:
    """None for a duration that has rightly got no date."""
    if not found or year is None:
        return WRONG if found else UNANSWERED if year else None
    first = f"{year - 1:04}-11-20" if year in EARLY_YEARS else f"{year:04}-01-15"
    begins, day, ends = (iso_day(each) or 0 for each in (first, found, f"{year + 1:04}-02-25"))
    return RIGHT if begins <= day <= ends else WRONG


def judge_person(found: str | None, words: str, name: str) -> str:
    """The labels call a ruler by the title that the text uses, and we by his usual one."""
    said, words, name = map(folded, (unnumbered(found or ""), words, name))
    if said == name or (name[0] in said[:2] and words[-2:] in said and len(said) > len(words)):
        return RIGHT
    if said in name or said == words:
        return UNANSWERED
    return OTHER_TITLE if set(bearers(said)) & set(bearers(name)) else WRONG


def results(life: dict[str, Any], chapter: Chapter) -> Iterator[tuple[str, str | None, object]]:
    for line, words, year in life["dates"]:
        day = chapter.span(line, words, "T").first_day
        yield "years", judge_year(day, year), (line, words, year, day)
    for line, words, name in life["people"]:
        identity = chapter.span(line, words, "NR").identity
        yield "people", judge_person(identity, words, name), (line, words, name, identity)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--tagged", type=Path)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()

    lives = list(map(json.loads, (options.folder / "lives.jsonl").read_text("utf-8").splitlines()))
    if options.tagged:
        tagged = list(guji_ner.read(options.tagged))
    else:
        files = sorted({options.folder / life["file"] for life in lives})
        step = RereadingTagStep(options.model, {})
        tagged = [document for file in files for document in step(guji_ner.read(file))]
    chapters = {Path(origin(each)).name: Chapter(each) for each in Resolver(afresh=True)(tagged)}

    counts: dict[str, Counter[str | None]] = defaultdict(Counter)
    for life in lives:
        for group, result, details in results(life, chapters[life["file"]]):
            counts[group][result] += 1
            if options.misses and result not in (RIGHT, None):
                print(life["file"], result, details)
    totals = {
        "years": sum(year is not None for life in lives for _, _, year in life["dates"]),
        "people": counts["people"].total(),
    }
    kinds = RIGHT, OTHER_TITLE, WRONG, UNANSWERED
    rows = [
        [group, total, *(percent(counts[group][kind] / total) for kind in kinds)]
        for group, total in totals.items()
    ]
    print(table(["", "count", *kinds], rows))


if __name__ == "__main__":
    main()
