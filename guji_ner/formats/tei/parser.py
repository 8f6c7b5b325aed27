"""Parsing XML so that each element and each piece of text is known by its offset in the source."""

import re
from typing import NoReturn
from xml.parsers import expat

from ...documents.edition import GLYPH
from ...errors import GujiNerError

MAX_DEPTH = 200
CDATA = "#cdata"
"""A CDATA section is reported as an element of this name."""

Attributes = dict[str, str]

_TAG = re.compile(r"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")


def end_of_tag(text: str, start: int) -> int:
    """The end of the tag that begins at `start` in well-formed XML."""
    tag = _TAG.match(text, start)
    assert tag
    return tag.end()


class OffsetParser:
    """A subclass is told of each element, by its name without a prefix, and of all text.

    Entities are never declared or fetched: a declaration is refused.
    """

    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.name = name

    def start_element(self, name: str, attributes: Attributes, start: int) -> None:
        raise NotImplementedError

    def end_element(self, name: str, end: int) -> None:
        raise NotImplementedError

    def characters(self, text: str, start: int) -> None:
        """`text` is as XML gives it, so `&amp;` is `&`, and CRLF is a newline."""

    def parse(self) -> None:
        self._data = self.text.encode()
        self._bytes_read = self._characters_read = 0
        self._starts: list[int] = []  # of the open elements
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = lambda text: self.characters(text, self._offset())
        parser.StartCdataSectionHandler = lambda: self._start(CDATA, {})
        parser.EndCdataSectionHandler = lambda: self._end(CDATA)
        parser.SkippedEntityHandler = self._entity_of_unread_dtd
        parser.EntityDeclHandler = lambda name, *_: self._refuse(
            f"declares the entity {name}, and entities are never expanded; replace it by its text"
        )
        try:
            parser.Parse(self._data, True)
        except expat.ExpatError as error:
            self._refuse(f"not well-formed XML: {expat.ErrorString(error.code)}")
        finally:
            # The handlers refer back to this object, which would keep both in memory for long.
            del self._parser, self._data

    def _refuse(self, problem: str) -> NoReturn:
        raise GujiNerError(f"{self.name}:{self._parser.CurrentLineNumber}: {problem}") from None

    def _offset(self) -> int:
        """Where the parser stands. It counts bytes, and we count code points."""
        reached = self._parser.CurrentByteIndex
        self._characters_read += len(self._data[self._bytes_read : reached].decode())
        self._bytes_read = reached
        return self._characters_read

    def _start(self, name: str, attributes: Attributes) -> None:
        if len(self._starts) >= MAX_DEPTH:
            self._refuse(f"elements are nested more than {MAX_DEPTH} deep")
        self._starts.append(self._offset())
        self.start_element(name.rpartition(":")[2], attributes, self._starts[-1])

    def _end(self, name: str) -> None:
        start = self._starts.pop()
        end = start if name == CDATA else end_of_tag(self.text, start)
        if name == CDATA or self.text[end - 2] != "/":  # or else the start tag was all of it
            end = self.text.index(">", self._offset()) + 1
        self.end_element(name.rpartition(":")[2], end)

    def _entity_of_unread_dtd(self, name: str, is_parameter: bool) -> None:
        if not is_parameter:
            self.characters(GLYPH, self._offset())
