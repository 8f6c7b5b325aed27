"""Plain text: each line is a document."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator

from ..documents.document import Document
from ..documents.source import Source

logger = logging.getLogger(__name__)


def read(source: Source) -> Iterator[Document]:
    """Warns if most lines are of one length and stop without punctuation, as wrapped ones do."""
    lines = source.lines
    ending_in_a_word = Counter(len(line) for line in map(str.rstrip, lines) if line[-1:].isalpha())
    if len(lines) >= 10 and 2 * max(ending_in_a_word.values(), default=0) > len(lines):
        logger.warning(
            "%s looks hard-wrapped; with --from wrapped, names are found across lines", source.name
        )
    return (Document(line, source=source.name, line=n) for n, line in enumerate(lines, 1))


def write(documents: Iterable[Document]) -> Iterator[str]:
    return (document.text + "\n" for document in documents)
