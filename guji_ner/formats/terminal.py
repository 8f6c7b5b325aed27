"""Coloured text for a terminal."""

import os
import re
from collections.abc import Iterable, Iterator

from ..documents.days import iso_year
from ..documents.document import Document, entity_types
from ..documents.edition import NOTE
from ..documents.inline import Wrap, marked_up
from ..documents.marks import Span
from ..documents.passages import passages
from ..page.colours import colours
from ..resolution.gathering import CONTEXT
from ..system.terminal_width import terminal_width
from ..tables.facts import when
from ..tables.rows import Row

_WIDE_SPACE = "\u3000"  # as wide as a Chinese character, so that names line up
_BOUNDS = "not before", "not after"


def write(documents: Iterable[Document]) -> Iterator[str]:
    """A line for each passage, with notes in brackets and a heading for each of several files."""
    listed = list(passages(documents))
    palette = colours(entity_types(listed))
    file = None
    for passage in listed:
        if passage.extra.get("file") != file:
            file = passage.extra.get("file")
            yield f"== {_harmless(str(file))}\n"
        wraps = [
            Wrap(s.start, s.end, *_around(_caption(passage, s), palette[s.label]))
            for s in passage.spans
        ]
        line = marked_up(passage.text, wraps, _harmless)
        yield f"  ({line})\n" if passage.extra.get("layer") == NOTE else f"{line}\n"


def concordance(
    rows: Iterable[Row], contexts: Iterable[tuple[str, str]], people: Iterable[str | None]
) -> Iterator[str]:
    """A line for each mention: the name in its context, its year and where to look it up."""
    for row, (before, after), person in zip(rows, contexts, people, strict=True):
        before, rest = before[-CONTEXT:], f"【{row['name']}】{after[:CONTEXT]}"
        before, rest = _padding(before, CONTEXT) + before, rest + _padding(rest, CONTEXT + 6)
        who = person if person != row["name"] else None
        place = (str(row[key]) for key in ("file", "chapter", "heading", "reference") if row[key])
        cells = before + rest, row["type"], who, row["year"], ", ".join(place)
        yield _harmless("\t".join("" if cell is None else str(cell) for cell in cells)) + "\n"


def fact_lines(rows: Iterable[Row], note: str) -> Iterator[str]:
    """A line for each fact: who, what, when and where to look it up. `note` is a further column."""
    for row in rows:
        bounds = [iso_year(row[key]) for key in ("not_before", "not_after")]
        between = (f"{word} {year}" for word, year in zip(_BOUNDS, bounds, strict=True) if year)
        what = (row[key] for key in ("relation", "verb", "value", "manner"))
        place = (str(row[key]) for key in ("file", "chapter", "reference") if row[key])
        cells = [row["person"], row["kind"], " ".join(str(each) for each in what if each)]
        cells += when(row) or ", ".join(between), *filter(None, [row.get(note)]), ", ".join(place)
        yield _harmless("\t".join(map(str, cells))) + "\n"


def _padding(text: str, characters: int) -> str:
    """What the text lacks of the width of so many Chinese characters."""
    wide, narrow = divmod(max(2 * characters - terminal_width(text), 0), 2)
    return _WIDE_SPACE * wide + " " * narrow


def _caption(passage: Document, span: Span) -> str:
    """The type, and what resolving added that the words do not show."""
    first, last, identity = span.first_day, span.last_day, span.identity
    parts = [
        span.label,
        identity if identity != passage.text[span.start : span.end] else None,
        f"{first}/{last}" if first and last and first != last else first or last,
        span.id,
        "?" if span.extra.get("candidates") else None,
    ]
    return " ".join(str(part) for part in parts if part)


def _around(label: str, colour: str) -> tuple[str, str]:
    """What stands before and after an entity."""
    if os.environ.get("NO_COLOR"):
        return "[", f" {_harmless(label)}]"
    red, green, blue = (round(int(colour[at : at + 2], 16) / 51) for at in (1, 3, 5))
    background = 16 + 36 * red + 6 * green + blue  # the 256-colour cube, which all terminals have
    return f"\x1b[38;5;16;48;5;{background}m", f"\x1b[0;2m{_harmless(label)}\x1b[0m"


def _harmless(text: str) -> str:
    """Control characters in a text must not command the terminal."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
