"""Reading the text and names within another tool's XML or HTML.

A format says what each element is, as an `Element`. This builds the edition from that.
"""

import logging
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..characters import visible
from ..documents.document import Document
from ..documents.edition import GLYPH, MAIN, NOTE, Division, Edition, Marked, Passage
from ..documents.passages import edition_document
from ..documents.source import Source
from ..tags import OUTSIDE
from .tei.parser import CDATA, Attributes, OffsetParser

logger = logging.getLogger(__name__)

_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^\[>]|\[.*?\])*>)*+"
_ROOT = re.compile(rf"{_PROLOGUE}<(?:[\w.-]+:)?([\w.-]+)([^>]*)", re.DOTALL)


@dataclass(frozen=True)
class Element:
    """What an element is to the running text. By default it changes nothing."""

    is_text: bool | None = None
    """Whether what it holds is text. None leaves that as it is around it."""
    is_hidden: bool = False
    """Nothing within it is text, whatever the elements there say."""
    is_block: bool = False
    is_note: bool = False
    is_glyph: bool = False
    label: str | None = None
    keys: Mapping[str, object] = field(default_factory=dict)
    chapter: str | None = None
    page: str | None = None
    line: str | None = None


@dataclass
class _Open:
    element: Element
    start: int
    is_text: bool
    is_hidden: bool
    passage: Passage
    first: int  # the length of the passage when the element began
    in_name: bool


class MarkupBuilder:
    """It is told of each element as it opens and closes, and of the text between."""

    def __init__(self, kind: str) -> None:
        self.edition = Edition(kind)
        self._open = [_Open(Element(), 0, False, False, Passage(MAIN), 0, False)]

    def open(self, element: Element, start: int) -> None:
        outer = self._open[-1]
        is_hidden = outer.is_hidden or element.is_hidden
        is_text = not is_hidden and (outer.is_text if element.is_text is None else element.is_text)
        if not is_hidden:
            self._note_place(element, start)
        if element.is_block and not is_hidden:
            self.new_passage()
        passage = Passage(NOTE) if element.is_note else outer.passage
        in_name = (outer.in_name and not element.is_note) or bool(element.label)
        self._open.append(
            _Open(element, start, is_text, is_hidden, passage, len(passage.starts), in_name)
        )

    def close(self, end: int) -> None:
        inside = self._open.pop()
        element, passage = inside.element, inside.passage
        if element.is_glyph and self._open[-1].is_text:
            self.edition.add_spelt(passage, GLYPH, inside.start, end)
        if element.label and inside.is_text and not self._open[-1].in_name:  # the outermost counts
            name = passage.text[inside.first :]
            first = inside.first + len(name) - len(name.lstrip())
            if visible(name):
                last = first + len(name.strip())
                mark = Marked(first, last, element.label, element.keys, False, inside.start)
                passage.marked.append(mark)
        if element.is_block and not inside.is_hidden:
            self.new_passage()

    def add(self, text: str, start: int) -> None:
        """Without the spaces around it, which only lay out the source."""
        kept = text.strip(" \t\n")
        if kept and self._open[-1].is_text:
            self.edition.add(self._open[-1].passage, kept, start + text.index(kept))

    def add_spelt(self, character: str, start: int, end: int) -> None:
        if self._open[-1].is_text and character.strip(" \t\r\n"):
            self.edition.add_spelt(self._open[-1].passage, character, start, end)

    def new_passage(self) -> None:
        """Unless that would cut a name."""
        current = self._open[-1].passage
        if current.starts and not self._open[-1].in_name:
            fresh = Passage(current.layer)
            for each in self._open:
                if each.passage is current:
                    each.passage = fresh

    def _note_place(self, element: Element, start: int) -> None:
        if element.chapter:
            self.edition.chapters.append(Division(start, element.chapter))
        if element.page:
            self.edition.page, self.edition.line = element.page, None
        if element.line:
            self.edition.line = element.line


Describe = Callable[[str, Attributes], Element]


class XmlReader(OffsetParser):
    """`describe` says what an element with this name and these attributes is."""

    def __init__(self, text: str, name: str, kind: str, describe: Describe) -> None:
        super().__init__(text, name)
        self.builder, self._describe = MarkupBuilder(kind), describe
        self._in_cdata = False

    def read(self) -> Edition:
        self.parse()
        return self.builder.edition

    def start_element(self, name: str, attributes: Attributes, start: int) -> None:
        self._in_cdata = name == CDATA
        self.builder.open(self._describe(name, attributes), start)

    def end_element(self, name: str, end: int) -> None:
        self._in_cdata = False
        self.builder.close(end)

    def characters(self, text: str, start: int) -> None:
        if self.text[start] == "&" and not self._in_cdata:
            self.builder.add_spelt(text, start, self.text.index(";", start) + 1)
        else:
            self.builder.add(text, start)


def root_of(text: str) -> tuple[str, str]:
    """The name of an XML file's first element, and its attributes as they are written."""
    match = _ROOT.match(text[:100_000])
    return (match[1], match[2]) if match else ("", "")


def own_label(name: str) -> str | None:
    """A type of the tool's user, as one word."""
    label = "_".join(name.split())
    return label if label not in ("", OUTSIDE) else None


def read_marked_up(source: Source, parse: Callable[[str, str], Edition]) -> list[Document]:
    text = source.text.lstrip()
    document = edition_document(text, parse(text, source.name), source.name)
    own = Counter(span.label for span in document.spans if span.label not in _USUAL_TYPES)
    if own:
        counts = ", ".join(f"{count} {label}" for label, count in own.most_common())
        logger.info("%s: these keep the file's own type: %s", source.name, counts)
    return [document]


_USUAL_TYPES = frozenset(("NR", "NS", "NG", "NO", "NB", "T"))
