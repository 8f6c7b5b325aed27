"""Putting the markup, the style, the script and the data into one file."""

import base64
import hashlib
import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from html import escape
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from ..documents.edition import NOTE
from ..documents.inline import Wrap, marked_up
from ..documents.marks import Span
from .bundling import script
from .colours import PALETTE, colours, for_dark_ground
from .section import Section

if TYPE_CHECKING:
    from jinja2 import Template

_HERE = Path(__file__).parent
_MOST_PLAIN_MARKS = 20_000  # more would slow the opening of the page for all who do run its script


def render(
    sections: Sequence[Section],
    entities: Sequence[Span],
    content: Mapping[str, object],
    report: Mapping[str, object] | None = None,
    attachment: str = "",
) -> str:
    """A `report`, which has the variables of `report.html.jinja`, makes it the score page.

    `attachment` is markup for the very end, where it does not delay the script.
    """
    code = script()
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    colour_of = colours(span.label for span in entities)
    plain_marks = entities[:_MOST_PLAIN_MARKS]
    return _template().render(
        title=_title([Path(section.file) for section in sections[:3]]),
        style=(_HERE / "page.css").read_text("utf-8"),
        palette=[(colour, for_dark_ground(colour)) for colour in PALETTE],
        report=report,
        without_script=[(s.heading, _paragraphs(s, plain_marks, colour_of)) for s in sections],
        data=data.replace("<", "\\u003c"),  # so that no text can end the element that holds it
        attachment=attachment,
        script=code,
        # The page's security policy lets only this script run, whatever the text holds.
        script_hash=base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(),
    )


@cache
def _template() -> "Template":
    from jinja2 import Environment, FileSystemLoader  # only here, since it is slow to load

    environment = Environment(
        loader=FileSystemLoader(_HERE / "markup"), autoescape=True, keep_trailing_newline=True
    )
    return environment.get_template("page.html.jinja")


def _title(files: Sequence[Path]) -> str:
    """With their folders, if that is all that tells them apart."""
    parts = 1 if len({file.name for file in files}) == len(set(files)) else 2
    return ", ".join("/".join(file.parts[-parts:]) for file in files)


def _paragraphs(
    section: Section, entities: Sequence[Span], colour_of: Mapping[str, str]
) -> Iterator[str]:
    """Each passage as HTML, for a viewer that runs no script, such as a preview in mail."""
    first, last = (
        bisect_left(entities, at, key=attrgetter("start")) for at in (section.start, section.end)
    )
    marks: dict[int, list[Wrap]] = defaultdict(list)
    for span in entities[first:last]:
        opening = f'<mark class="c{PALETTE.index(colour_of[span.label])}">'
        start, end = span.start - section.start, min(span.end, section.end) - section.start
        for number, *extent in section.running.pieces(start, end):
            marks[number].append(Wrap(extent[0], extent[1], opening, "</mark>"))
    for number, passage in enumerate(section.running.passages):
        html = marked_up(passage.text, marks[number], escape)
        yield f"<small>({html})</small>" if passage.extra.get("layer") == NOTE else html
