"""One self-contained HTML page, in which to read, search and correct the entities of some files.

Python cuts the text into blocks and describes it as data. The modules in `script/` show that.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...documents.document import Document
from .content import content
from .entities import entities_and_verdicts
from .rendering import render
from .section import sections_of

_BLOCK = 600  # characters: about as much as one reads before ticking it off as checked


def write(documents: Iterable[Document]) -> Iterator[str]:
    """A section for each file."""
    files: dict[str, list[Document]] = defaultdict(list)
    for document in documents:
        files[str(document.extra.get("file", document.source))].append(document)
    sections = sections_of((file, file, own) for file, own in files.items())
    entities, verdicts = entities_and_verdicts(sections)
    yield render(sections, entities, content(sections, entities, _BLOCK, verdicts=verdicts))
