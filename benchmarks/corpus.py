"""Time and peak memory of `guji-ner tag` on one file of records, as that file grows.

    python benchmarks/corpus.py BOOK... --model FOLDER --sizes 3000000 30000000

The books' paragraphs are the records, and are repeated as often as a size needs.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from costs import cost_of

import guji_ner
from guji_ner.documents.passages import passage_texts


def records(paragraphs: Sequence[str], characters: int) -> Iterator[guji_ner.Document]:
    for number, text in enumerate(cycle(paragraphs)):
        yield guji_ner.Document(text[:characters], extra={"id": number})
        characters -= len(text)
        if characters <= 0:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", nargs="+", type=Path)
    parser.add_argument("--model", default="bundled")
    parser.add_argument("--sizes", nargs="+", type=int, default=[3_000_000, 30_000_000])
    parser.add_argument("--formats", nargs=2, default=["jsonl", "parquet"], metavar=("IN", "OUT"))
    options = parser.parse_args()
    paragraphs = list(filter(None, passage_texts(guji_ner.read(*options.books))))
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            given, result = (Path(folder, f"{n}.{form}") for n, form in enumerate(options.formats))
            guji_ner.write(records(paragraphs, size), given)
            cost = cost_of("tag", given, "--model", options.model, "--output", result)
            read, written = (path.stat().st_size / 1e6 for path in (given, result))
            print(
                f"{size:,} characters: {cost.seconds:.0f} s of processor time, "
                f"{cost.peak_megabytes:.0f} MB at the peak, {read:.0f} MB in, {written:.0f} MB out",
                flush=True,
            )


if __name__ == "__main__":
    main()
