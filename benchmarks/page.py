"""How long the page of a whole book takes to open, and to answer, in Chromium.

    python benchmarks/page.py TAGGED [--characters 1000000] [--repeats 3]

TAGGED is a tagged file, such as the jsonl of some chapters. It is repeated, as further files, until
the book is long enough, so every name recurs, which is the hard case for applying a decision to all
its occurrences. Each action is timed until the browser has drawn the next frame. The time that its
main thread was on a processor is given too, since that depends less on what else is running.
"""

import argparse
import os
import shutil
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

import guji_ner
from guji_ner import Document
from guji_ner.documents.running_text import RunningText

NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def repeated(documents: list[Document], characters: int) -> Iterator[Document]:
    lengths = [len(RunningText([document]).text) for document in documents]
    for copy in count(1):
        for document, length in zip(documents, lengths, strict=True):
            file = f"{copy}/{document.extra.get('file', document.source)}"
            yield replace(document, extra={**document.extra, "file": file})
            characters -= length
            if characters <= 0:
                return


def actions(page: Page, path: Path) -> dict[str, Callable[[], object]]:
    """In the order in which they are done. They avoid Playwright's own searching of the page."""

    def click(selector: str) -> Callable[[], object]:
        return lambda: page.evaluate("s => document.querySelector(s).click()", selector)

    def enter(control: str, value: str) -> Callable[[], object]:
        script = f"""const field = document.getElementById("{control}");
            field.value = {value}; field.dispatchEvent(new Event("input"))"""
        return lambda: page.evaluate(f"() => {{ {script} }}")

    return {
        "open": lambda: page.goto(path.as_uri()),
        "scroll to the middle": lambda: page.evaluate("text.scrollTop = text.scrollHeight / 2"),
        "go to the last chapter": click("#chapters > :last-child > button"),
        "move the slider": enter("threshold", "0.5"),
        "first search": enter("search", "document.querySelector('#index .name').textContent"),
        "later search": enter("search", "'之'"),
        "clear the search": enter("search", "''"),
        "open the commonest name": click("#index button"),
        "previous mention, at the book's end": click("#previous"),
        "open a person's card": click("#open-life"),
        "show the controls": click("#correct"),
        "confirm it": click("#confirm"),
        "preview its occurrences": click("#everywhere"),
        "apply to them": click("#preview-apply"),
        "undo": click("#undo"),
        "begin a review": click("#review"),
        "decide and go on": lambda: page.keyboard.press("Enter"),
    }


def measure(page: Page, path: Path) -> Iterator[tuple[str, float, float]]:
    """Each action, with its seconds by the clock and on the processor."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def processor_time() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "ThreadTime"))

    for name, action in actions(page, path).items():
        # Opening may start a new process, whose count begins at 0.
        used_before = 0.0 if name == "open" else processor_time()
        start = time.perf_counter()
        action()
        page.evaluate(NEXT_FRAME)
        yield name, time.perf_counter() - start, processor_time() - used_before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tagged", type=Path)
    parser.add_argument("--characters", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    book = list(repeated(list(guji_ner.read(options.tagged)), options.characters))

    times: dict[str, list[list[float]]] = defaultdict(list)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "book.html")
        start = time.process_time()
        guji_ner.write(book, path)
        entities = sum(len(document.spans) for document in book)
        print(f"{entities} entities, {path.stat().st_size / 1e6:.1f} MB,", end=" ")
        print(f"written in {time.process_time() - start:.1f} s of processor time")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(options.repeats):
            page = browser.new_page()
            page.set_default_timeout(300_000)
            for name, *seconds in measure(page, path):
                times[name].append(seconds)
            page.close()

    print(f"Medians of {options.repeats}; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for name, runs in times.items():
        clock, processor = map(statistics.median, zip(*runs, strict=True))
        print(f"{name:36} {clock:5.2f} s  (main thread {processor:.2f} s)")


if __name__ == "__main__":
    main()
