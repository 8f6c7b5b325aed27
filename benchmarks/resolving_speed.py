"""What resolving costs beside tagging, how it grows, and how fast lists load and `find` answers.

    python benchmarks/resolving_speed.py BOOK [--characters 50000] [--library 30000000]

The start of BOOK is tagged by the bundled model. Longer books and the library repeat that tagged
text, so every name in them recurs, which is the hard case for `find`. The authority list is made
up. Times are the process's CPU time, but for `find`, which is timed as a whole command.
"""

import argparse
import csv
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import accumulate, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import xlsxwriter
from tqdm import tqdm

import guji_ner
from guji_ner import Document
from guji_ner.lists.authority import AuthorityList
from guji_ner.resolution.calendar.reigns import reign_table

Result = TypeVar("Result")


def timed(label: str, work: Callable[[], Result]) -> Result:
    start = time.process_time()
    result = work()
    print(f"{label}: {time.process_time() - start:.2f} s", flush=True)
    return result


def opening(book: Path, characters: int) -> list[Document]:
    lines = guji_ner.read(book)
    lengths = accumulate(len(line.text) for line in lines)
    return lines[: len(list(takewhile(lambda length: length <= characters, lengths))) or 1]


def made_up_rows(count: int) -> Iterator[list[object]]:
    draw = random.Random(0)
    yield ["name", "id", "aliases", "from", "to", "dynasty", "note"]
    for number in range(count):
        letters = "".join(chr(draw.randrange(0x4E00, 0x6000)) for _ in range(5))
        born = draw.randrange(1, 1900)
        yield [letters[:3], number, letters[3:], born, born + 60, "宋", "made up"]


def time_lists(folder: Path, count: int) -> None:
    with (folder / "list.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(made_up_rows(count))
    with xlsxwriter.Workbook(folder / "list.xlsx", {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(made_up_rows(count)):
            sheet.write_row(number, 0, row)
    timed(f"load {count:,} rows of CSV", lambda: AuthorityList(folder / "list.csv"))
    timed(f"load {count:,} rows of XLSX", lambda: AuthorityList(folder / "list.xlsx"))


def multiply(library: Path, copies: int) -> None:
    """The rows that adding the one file again under other names would make, but much sooner."""
    with closing(sqlite3.connect(library)) as database, database:
        for table in "files", "texts", "folded_texts", "mentions", "names":
            database.execute(f"CREATE TEMP TABLE first AS SELECT * FROM {table}")
            for copy in tqdm(range(2, copies + 1), desc=table, leave=False, disable=None):
                renaming = f", file = '{copy}.txt'" if table in ("files", "mentions") else ""
                database.execute(f"UPDATE first SET file_id = {copy}{renaming}")
                database.execute(f"INSERT INTO {table} SELECT * FROM first")
            database.execute("DROP TABLE first")


def time_find(folder: Path, resolved: list[Document], copies: int) -> None:
    library = folder / "library.sqlite"
    timed("write them to a library", lambda: guji_ner.write(resolved, library))
    multiply(library, copies)
    print(f"library: {library.stat().st_size / 1e6:.0f} MB")

    spans = (span for line in resolved for span in line.spans)
    people = Counter(span.extra["identity"] for span in spans if "identity" in span.extra)
    by_frequency = [name for name, _ in people.most_common()]
    commonest, typical = by_frequency[0], by_frequency[len(by_frequency) // 2]
    for query in [typical], [commonest], [commonest, "--near", typical]:
        command = [sys.executable, "-m", "guji_ner", "find", query[0], str(library), *query[1:]]
        start, cpu = time.perf_counter(), children_cpu()
        output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
        took = f"{time.perf_counter() - start:.2f} s ({children_cpu() - cpu:.2f} s of CPU)"
        print(f"find {' '.join(query)}: {took}, {output.splitlines()[-1]}")


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("--characters", type=int, default=50_000, help="to tag")
    parser.add_argument("--rows", type=int, default=500_000, help="of the authority list")
    parser.add_argument("--library", type=int, default=30_000_000, help="its characters")
    options = parser.parse_args()

    book = opening(options.book, options.characters)
    characters = sum(len(line.text) for line in book)
    model = guji_ner.load()
    tagged = timed(f"tag {characters:,} characters", lambda: guji_ner.tag(book, model))
    timed("load the calendar, once", reign_table)
    resolved = timed("resolve them", lambda: guji_ner.resolve(tagged))
    timed("resolve 10 times as many, in one file", lambda: guji_ner.resolve(tagged * 10))

    with TemporaryDirectory() as folder:
        if options.rows:
            time_lists(Path(folder), options.rows)
        if options.library:
            time_find(Path(folder), resolved, -(-options.library // characters))


if __name__ == "__main__":
    main()
