"""How well the facts of lives are found, what that costs beside tagging, and how it grows.

    python benchmarks/facts.py FOLDER [--model MODEL] [--misses]

FOLDER has Kanripo chapters and lives.jsonl. Each line of that gives one life: its `file`, its first
and last `lines`, and its subject's `name`, `courtesy`, `origin`, `died` (a year), `age`, `kin` as
[relation, name] and `offices` as [post, year or null]. Times are the process's CPU time.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import guji_ner
from guji_ner import Document
from guji_ner.documents.days import iso_day
from guji_ner.documents.edition import MAIN
from guji_ner.documents.marks import Fact
from guji_ner.documents.passages import passages
from guji_ner.documents.variants import folded
from guji_ner.resolution.lives.fact_finding import with_facts

GROUPS = {"office": "offices", "kin": "kin"} | dict.fromkeys(
    ("courtesy", "origin", "died", "age"), "particulars"
)
LUNAR_NEW_YEAR = "01-15", "02-25"  # its earliest and its latest day
EARLY_YEARS = range(690, 701)  # Empress Wu began them with the eleventh month


class Label(NamedTuple):
    kind: str
    value: Any
    detail: Any = None
    """A relation, or the year of a post."""


def labels(life: dict[str, Any]) -> Iterator[Label]:
    yield from (Label("office", post, year) for post, year in life["offices"])
    yield from (Label("kin", name, relation) for relation, name in life["kin"])
    yield from (Label(kind, life[kind]) for kind in list(GROUPS)[2:] if life[kind])


def is_in_year(fact: Fact, year: int) -> bool:
    first = f"{year - 1:04}-11-20" if year in EARLY_YEARS else f"{year:04}-{LUNAR_NEW_YEAR[0]}"
    days = map(iso_day, (first, fact.keys.get("from"), f"{year + 1:04}-{LUNAR_NEW_YEAR[1]}"))
    begins, day, ends = (each or 0 for each in days)
    return begins <= day <= ends


def fits(fact: Fact, label: Label) -> bool:
    """A post or a place may be given with more or fewer of the words before it."""
    found, wanted = folded(str(fact.value)), folded(str(label.value))
    if fact.kind != label.kind:
        return False
    if fact.kind == "died":
        return is_in_year(fact, label.value)
    if fact.kind == "kin":
        return fact.keys.get("relation") == label.detail and found.endswith(wanted)
    shorter, longer = sorted((found, wanted), key=len)
    may_be_cut = fact.kind in ("office", "origin") and len(shorter) > 1
    return longer.endswith(shorter) if may_be_cut else found == wanted


def facts_of(life: dict[str, Any], chapter: Document) -> list[Fact]:
    """A death counts only where the labels give its year."""
    first, last = life["lines"]
    return [
        fact
        for fact in chapter.facts
        if first <= chapter.line_at(fact.start) <= last
        and folded(fact.person.partition(" (")[0]) == folded(life["name"])
        and fact.kind in GROUPS
        and (fact.kind != "died" or life["died"])
    ]


def score(lives: list[dict[str, Any]], chapters: dict[str, Document], misses: bool) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    years: Counter[str] = Counter()
    for life in lives:
        left = facts_of(life, chapters[life["file"]])
        for fact in left:
            counts[GROUPS[fact.kind]]["found"] += 1
        for label in labels(life):
            match = next((fact for fact in left if fits(fact, label)), None)
            counts[GROUPS[label.kind]].update(labelled=1, right=bool(match))
            if match:
                left.remove(match)
            elif misses:
                print(life["name"], "missed:", *label)
            if label.kind == "office" and label.detail:
                is_dated = match and match.keys.get("from")
                is_right = match and is_in_year(match, label.detail)
                years["right" if is_right else "wrong" if is_dated else "undated or missed"] += 1
        for fact in left if misses else ():
            print(life["name"], "wrong:", fact.kind, fact.value)
    for group, own in counts.items():
        precision, recall = (100 * own["right"] / own[of] for of in ("found", "labelled"))
        print(f"{group}: precision {precision:.1f}, recall {recall:.1f} of {own['labelled']}")
    shares = (f"{name} {100 * count / years.total():.1f}" for name, count in years.most_common())
    print(f"years of {years.total()} dated posts: {', '.join(shares)}")


def resolved(documents: list[Document]) -> tuple[list[Document], float]:
    """With the seconds that finding their facts took."""
    spent = 0.0

    def timed(*arguments: Any) -> list[Document]:
        nonlocal spent
        start = time.process_time()
        found = with_facts(*arguments)
        spent += time.process_time() - start
        return found

    with patch("guji_ner.resolution.resolver.with_facts", timed):
        return list(guji_ner.resolve(documents)), spent


def as_one_text(documents: list[Document]) -> list[Document]:
    main_text = (each for each in passages(documents) if each.extra["layer"] == MAIN)
    return [replace(each, extra={}, source="text.txt") for each in main_text]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", help="by default the bundled one")
    parser.add_argument("--misses", action="store_true", help="list what is missed or wrong")
    options = parser.parse_args()
    lives = list(map(json.loads, (options.folder / "lives.jsonl").read_text("utf-8").splitlines()))
    files = sorted({life["file"] for life in lives})

    model = guji_ner.load(options.model)
    raw = [guji_ner.read(options.folder / file)[0] for file in files]
    start = time.process_time()
    tagged = list(guji_ner.tag(raw, model))
    tagging = time.process_time() - start
    chapters, finding = resolved(tagged)
    score(lives, dict(zip(files, chapters, strict=True)), options.misses)

    print(f"tagging {tagging:.1f} s, facts {finding:.2f} s: {100 * finding / tagging:.1f}%")
    for copies in 1, 4:
        text = as_one_text(tagged) * copies
        length = sum(len(passage.text) for passage in text)
        each = 1e6 * resolved(text)[1] / length
        print(f"one text of {length:,} characters: {each:.1f} microseconds for each")


if __name__ == "__main__":
    main()
