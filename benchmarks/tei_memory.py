"""Peak memory and CPU time of the commands on TEI files of given sizes. It needs Linux.

    python benchmarks/tei_memory.py BOOK --megabytes 3.2 32 --commands convert tag

BOOK is plain text. It is repeated to fill a file of each layout: `prose` has only paragraphs, and
so the most text and entities for its size; `lines` has a line mark after every 17 characters, as
CBETA's files do; `words` has an element for each character.

Tagging tens of megabytes takes long, and it is the entities that fill the memory, not the encoder.
So only the first 100,000 characters of BOOK are used, and the bundled model reads each paragraph
once: its repeats get the same entities again. The times of `tag` therefore say nothing.
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import cycle
from pathlib import Path
from xml.sax.saxutils import escape

from guji_ner.cli.main import main as guji_ner_main
from guji_ner.documents.source import load

LAYOUTS = ("prose", "lines", "words")
LINE = 17
RUN_COMMAND = "--run-command"


def paragraph(text: str, layout: str, number: int) -> str:
    if layout == "words":
        return "".join(f"<w>{escape(character)}</w>" for character in text)
    if layout == "lines":
        lines = (text[start : start + LINE] for start in range(0, len(text), LINE))
        return "".join(f'<lb n="{number}a{n}" ed="T"/>{escape(t)}\n' for n, t in enumerate(lines))
    return escape(text)


def write_tei(path: Path, book: list[str], layout: str, megabytes: float) -> None:
    with path.open("wb") as file:
        # One character beyond U+FFFF, as every large edition has, doubles the size of a string.
        file.write('<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>𠮷</p>'.encode())
        for number, text in enumerate(cycle(book)):
            content = f"<p>{paragraph(text, layout, number)}</p>\n".encode()
            if file.tell() + len(content) + 100 > megabytes * 10**6:
                break
            file.write(content)
        file.write(b"</body></text></TEI>")


def measure(*arguments: str) -> tuple[float, float]:
    """The peak in MB, and the seconds of CPU time."""
    command = [sys.executable, __file__, RUN_COMMAND, *arguments]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_maxrss * 1024 / 10**6, usage.ru_utime + usage.ru_stime


def run_command(arguments: list[str]) -> int:
    """In a process of its own: a command of guji-ner whose tagger remembers what it has found."""
    if arguments[0] == "tag":
        from guji_ner.emissions import Progress
        from guji_ner.tagging import FoundInText, Tagger

        tag = Tagger.tag

        def tag_once(
            tagger: Tagger, texts: Iterable[str], progress: Progress
        ) -> Iterator[FoundInText]:
            listed = list(texts)
            distinct = list(dict.fromkeys(listed))
            found = dict(zip(distinct, map(pickle.dumps, tag(tagger, distinct)), strict=True))
            return (pickle.loads(found[text]) for text in listed)  # copies, which share no memory

        Tagger.tag = tag_once  # type: ignore[method-assign, assignment]
    return guji_ner_main(arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path)
    parser.add_argument("--megabytes", nargs="+", type=float, default=[3.2, 32])
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=LAYOUTS)
    parser.add_argument("--commands", nargs="+", choices=("convert", "tag"), default=["convert"])
    parser.add_argument("--to", nargs="+", default=["tei"])
    options = parser.parse_args()
    book = load(options.book).text[:100_000].split()

    print("layout\tfile MB\tcommand\tpeak MB\tCPU s")
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "book.xml"), Path(scratch, "output")
        for layout in options.layouts:
            for megabytes in options.megabytes:
                write_tei(source, book, layout, megabytes)
                for command in options.commands:
                    for form in options.to:
                        flags = "--to", form, "--output", str(output), "--overwrite"
                        peak, seconds = measure(command, str(source), *flags)
                        row = layout, f"{megabytes:g}", f"{command} --to {form}"
                        print(*row, f"{peak:.0f}", f"{seconds:.1f}", sep="\t", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == [RUN_COMMAND]:
        sys.exit(run_command(sys.argv[2:]))
    main()
