"""Plain text: each line is a document."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from .document import Document

logger = logging.getLogger(__name__)


def read(lines: Sequence[str], source: str, labelled: bool) -> Iterator[Document]:
    return (Document(line, source=source, line=number) for number, line in enumerate(lines, 1))


def write(documents: Iterable[Document]) -> Iterator[str]:
    lost = 0
    for document in documents:
        lost += len(document.spans)
        yield document.text + "\n"
    if lost:
        logger.warning("plain text holds no entities: %d are left out", lost)
