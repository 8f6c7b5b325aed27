"""Entities as a reader meets them: a clean name, its place and its context."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..characters import visible
from .document import Document
from .edition import MAIN
from .passages import passages, span_reference

CONTEXT = 15


class Mention(NamedTuple):
    file: str
    reference: str
    layer: str
    type: str
    before: str
    name: str
    after: str
    score: float | None


def mentions(documents: Iterable[Document]) -> Iterator[Mention]:
    """Passage by passage, so a paragraph's notes follow it."""
    for passage in passages(documents):
        for span in passage.spans:
            yield Mention(
                str(passage.extra.get("file", passage.source)),
                span_reference(passage, span),
                str(passage.extra.get("layer", MAIN)),
                span.label,
                "".join(passage.text[max(span.start - CONTEXT, 0) : span.start].split()),
                visible(passage.text[span.start : span.end]),
                "".join(passage.text[span.end : span.end + CONTEXT].split()),
                span.score,
            )
