"""A labelled text as an unpunctuated edition would have it."""

import unicodedata
from dataclasses import replace

from ..characters import visible
from .document import Document


def unpunctuated(document: Document) -> Document:
    """Marks become spaces, which no model sees, so that every offset stays."""
    text = "".join(" " if unicodedata.category(c)[0] == "P" else c for c in document.text)
    spans = tuple(span for span in document.spans if visible(text[span.start : span.end]))
    return replace(document, text=text, spans=spans)
