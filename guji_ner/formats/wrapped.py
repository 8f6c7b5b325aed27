"""Hard-wrapped plain text: lines run on, and a blank or further indented one starts a paragraph."""

import re

from ..documents.document import Document
from ..documents.edition import MAIN, Edition, Passage
from ..documents.passages import edition_document
from ..documents.source import Source


def read(source: Source) -> list[Document]:
    return [edition_document(source.text, parse(source.text, source.name), source.name)]


def parse(text: str, name: str) -> Edition:
    """The running text. Any text has one, so `name` is needed for no message."""
    edition = Edition("wrapped")
    paragraph = Passage(MAIN)
    previous_indent = 0
    for line in re.finditer(".*\n?", text):
        content = line.group().strip()
        indent = len(line.group()) - len(line.group().lstrip())
        if not content or indent > previous_indent:
            paragraph = Passage(MAIN)
        if content:
            edition.add(paragraph, content, line.start() + indent)
        previous_indent = indent
    return edition
