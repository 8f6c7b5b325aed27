"""Coloured text for a terminal."""

import os
import re
from collections.abc import Iterable, Iterator

from ..documents.document import Document, entity_types
from ..documents.edition import NOTE
from ..documents.inline import Wrap, marked_up
from ..documents.passages import passages
from .colours import colours


def write(documents: Iterable[Document]) -> Iterator[str]:
    """A line for each passage, with notes in brackets and a heading for each of several files."""
    listed = list(passages(documents))
    palette = colours(entity_types(listed))
    file = None
    for passage in listed:
        if passage.extra.get("file") != file:
            file = passage.extra.get("file")
            yield f"== {_harmless(str(file))}\n"
        wraps = [Wrap(s.start, s.end, *_around(s.label, palette[s.label])) for s in passage.spans]
        line = marked_up(passage.text, wraps, _harmless)
        yield f"  ({line})\n" if passage.extra.get("layer") == NOTE else f"{line}\n"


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
