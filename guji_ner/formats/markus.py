"""The HTML that MARKUS saves: a `div` of class `doc`, with a `span` for each passage and name."""

import html
import re
from html.parser import HTMLParser

from ..documents.document import Document
from ..documents.edition import Edition
from ..documents.source import Source
from .markup import Element, MarkupBuilder, own_label, read_marked_up

KIND = "markus"
_TYPES_BY_LABEL = {
    "NR": "fullName partialName ddbcPerson dilaPerson koreanPerson",
    "NS": "placeName ddbcPlace dilaPlace koreanPlace",
    "NO": "officialTitle koreanOfficialTitle",
    "NB": "koreanBook",
    "T": "timePeriod",
}
_TYPES = {kind: label for label, kinds in _TYPES_BY_LABEL.items() for kind in kinds.split()}
_NO_TEXT = frozenset(("commentContainer", "hiddenChar", "MetaTags", "metadata"))
_WITHOUT_END_TAG = frozenset("area base br col embed hr img input link meta source wbr".split())
_DOCUMENT = re.compile(r"""<div\b[^>]*\bclass=["']?doc["' ][^>]*>\s*<pre\b""", re.IGNORECASE)
_REFERENCE = re.compile(r"&#?\w+;?")


def recognise(source: Source) -> bool:
    return source.text.lstrip().startswith("<") and bool(_DOCUMENT.search(source.text[:200_000]))


def read(source: Source) -> list[Document]:
    return read_marked_up(source, parse)


def parse(text: str, name: str) -> Edition:
    """Any HTML can be parsed, so `name` is needed for no message."""
    reader = _Reader(text)
    reader.feed(text)
    reader.close()
    return reader.builder.edition


class _Reader(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__(convert_charrefs=False)
        self.builder = MarkupBuilder(KIND)
        self._text = text
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self._open: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.builder.open(_describe(tag, {key: value or "" for key, value in attrs}), self._at())
        self._open.append(tag)
        if tag in _WITHOUT_END_TAG:
            self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        """It also ends any elements within it that were left open."""
        while tag in self._open:
            self.builder.close(self._at())
            if self._open.pop() == tag:
                break

    def handle_data(self, data: str) -> None:
        """The text is within `pre`, so a line break is one."""
        start = self._at()
        for number, line in enumerate(data.split("\n")):
            if number:
                self.builder.new_passage()
            self.builder.add(line, start)
            start += len(line) + 1

    def handle_entityref(self, name: str) -> None:
        reference = _REFERENCE.match(self._text, self._at())
        character = html.unescape(reference[0]) if reference else ""
        if reference and len(character) == 1:
            self.builder.add_spelt(character, *reference.span())
        elif reference:
            self.builder.add(reference[0], reference.start())

    handle_charref = handle_entityref

    def _at(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column


def _describe(tag: str, attributes: dict[str, str]) -> Element:
    classes, kind = attributes.get("class", "").split(), attributes.get("type", "")
    if tag == "span" and "markup" in classes and kind != "comparativeus":
        given = attributes.get("cbdbid") or attributes.get(f"{kind.lower()}_id") or ""
        # MARKUS lists all the ids that a name may have until its user picks one.
        is_one_id = given and "|" not in given and _TYPES.get(kind) != "T"
        keys = {"id": given} if is_one_id else {}
        return Element(label=_TYPES.get(kind) or own_label(kind), keys=keys)
    return Element(
        is_text=True if tag == "div" and "doc" in classes else None,
        is_hidden=tag in ("script", "style") or not _NO_TEXT.isdisjoint(classes),
        is_block=tag in ("div", "p", "br", "pre") or kind == "passage",
        page=attributes.get("key") if tag == "pb" else None,
        line=attributes.get("key") if tag == "lb" else None,
    )
