"""Reading a page of release 0.1, which carries no documents, from the data that its script shows.

Each passage becomes a plain document. The running text is the same, so the page's corrections fit.
"""

import json
import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..characters import each_position
from ..documents.document import Document
from ..documents.edition import NOTE
from ..documents.marks import CHECKED, REJECTED
from ..documents.source import Source, suffix
from ..errors import GujiNerError
from .json_records import Record
from .jsonl import from_record

logger = logging.getLogger(__name__)

_DATA = re.compile(r'<script id="data" type="application/json">([^<]*)</script>')
_LINE = re.compile(r"line (\d+)")
_START = itemgetter(0)


def read(source: Source) -> list[Document]:
    found = _DATA.search(source.raw)
    if not found:
        raise GujiNerError(
            f"{source.name}: of web pages only those that guji-ner wrote are read; "
            "give the text itself, or --from text to take it as prose"
        )
    try:
        data = json.loads(found[1])
        if data["comparison"]:
            raise GujiNerError(f"{source.name}: a score page is written, not read")
        if "decisions" in data:
            raise ValueError("it is a later page, which has lost its end")
        documents = [each for file in data["files"] for each in _documents(file, data)]
    except GujiNerError:
        raise
    except (ValueError, TypeError, LookupError):
        raise GujiNerError(
            f"{source.name}: the page is cut short or damaged, so its documents cannot be read"
        ) from None
    logger.warning(
        "%s: a page of release 0.1 holds its text, entities and decisions, but no edition's markup",
        source.name,
    )
    return documents


def _documents(file: Record, data: Record) -> Iterator[Document]:
    notes = {start for block in file["blocks"] for start, _, is_note in block[0] if is_note}
    headings = {pieces[0][0] for pieces, is_heading, _ in file["blocks"] if is_heading}
    # Records that name a JSON Lines file would be resolved one by one, and not as its lines.
    is_bare = len(data["files"]) == 1 and suffix(Path(file["name"])) in (".jsonl", ".json")
    start = file["start"]
    for text in file["passages"]:
        positions = list(each_position(text))
        record = {"text": text} | _marks(file, data, start, positions)
        record |= {} if is_bare else {"file": file["name"]}
        record |= {"layer": NOTE} if start in notes else {}
        record |= {"heading_level": 1} if start in headings else {}
        place = _place(file, data, start)
        line = _LINE.fullmatch(place["ref"])
        if line:
            del place["ref"]
        elif (last := _place(file, data, start + len(positions) - 1)["ref"]) != place["ref"]:
            place["ref"] += f" to {last}"  # all that is known of an entity that is added later
        yield from_record(record | place, file["name"], int(line[1]) if line else 1, labelled=True)
        start += len(positions)


def _marks(file: Record, data: Record, begins: int, positions: list[tuple[int, int]]) -> Record:
    """The spans and verdicts of one passage, as JSON Lines of that release has them."""

    def within(key: str) -> Iterator[tuple[int, int, list[Any]]]:
        rows = data[key]
        first, last = (
            bisect_left(rows, at, key=_START) for at in (begins, begins + len(positions))
        )
        for row in rows[first:last]:
            if row[0] < row[1]:
                yield positions[row[0] - begins][0], positions[row[1] - begins - 1][1], row

    spans = []
    for start, end, (at, _, label, score, number) in within("entities"):
        keys = {key: value for key, value in data["keys"][number].items() if key != "scope"}
        place = _place(file, data, at)
        span = {"start": start, "end": end, "label": label}
        span |= {} if score is None else {"score": score}
        spans.append(span | ({} if _LINE.fullmatch(place["ref"]) else place) | keys)
    verdicts = {kind: [[s, e] for s, e, _ in within(kind)] for kind in (REJECTED, CHECKED)}
    stored = {"verdicts": {"format_version": 1, **verdicts}} if any(verdicts.values()) else {}
    return {"spans": spans} | stored


def _place(file: Record, data: Record, position: int) -> Record:
    places = file["places"]
    start, reference, titles = places[bisect_right(places, position, key=_START) - 1]
    if isinstance(reference, int):  # a column file has a line for each character
        reference = f"line {reference + position - start}"
    named = zip(("chapter", "heading"), data["titles"][titles], strict=False)
    return {"ref": reference, **dict(named)}
