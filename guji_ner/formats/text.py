"""Plain text: each line is a document."""

from collections.abc import Iterable, Iterator

from ..documents.document import Document
from ..documents.source import Source


def read(source: Source) -> Iterator[Document]:
    return (Document(line, source=source.name, line=n) for n, line in enumerate(source.lines, 1))


def write(documents: Iterable[Document]) -> Iterator[str]:
    return (document.text + "\n" for document in documents)
