"""Labelled documents from text that marks [people], <dates>, {places} and (offices)."""

import re
from dataclasses import replace

from guji_ner.documents.document import Document
from guji_ner.documents.marks import Span
from guji_ner.resolution.resolver import Resolver

_TYPES = {"[": "NR", "<": "T", "{": "NS", "(": "NO"}


def marked(text, **fields):
    plain, spans = "", []
    for piece in re.split(r"([\[<{(].+?[\]>})])", text):
        label = _TYPES.get(piece[:1])
        if label:
            piece = piece[1:-1]
            spans.append(Span(len(plain), len(plain) + len(piece), label))
        plain += piece
    return Document(plain, tuple(spans), **fields)


def book(text, name="book.txt"):
    """As a file of running text is read: a document for each line."""
    return [marked(line, source=name, line=n) for n, line in enumerate(text.split("\n"), 1)]


def with_keys(document, number, **keys):
    """`document` with these keys set on one of its spans. `from_` stands for `from`."""
    spans = list(document.spans)
    keys = {key.rstrip("_"): value for key, value in keys.items()}
    spans[number] = replace(spans[number], extra={**spans[number].extra, **keys})
    return replace(document, spans=tuple(spans))


def resolved(given, **settings):
    """Marked text, a document or several, resolved."""
    given = marked(given) if isinstance(given, str) else given
    return list(Resolver(**settings)([given] if isinstance(given, Document) else given))


def values(key, documents, label=None):
    spans = (span for document in documents for span in document.spans)
    return [span.extra.get(key) for span in spans if label in (None, span.label)]
