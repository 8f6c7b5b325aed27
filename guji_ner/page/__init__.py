"""One self-contained HTML page, in which to read, search and correct the entities of some files.

Python cuts the text into blocks and describes it as data. The modules in `script/` show that.
"""

from collections.abc import Iterable, Iterator

from ..documents.document import Document, by_origin
from .content import content
from .entities import entities_and_verdicts
from .rendering import render
from .section import sections_of

_BLOCK = 600  # characters: about as much as one reads before ticking it off as checked


def write(documents: Iterable[Document]) -> Iterator[str]:
    """A section for each file."""
    sections = sections_of((file, file, own) for file, own in by_origin(documents).items())
    entities, verdicts = entities_and_verdicts(sections)
    yield render(sections, entities, content(sections, entities, _BLOCK, verdicts=verdicts))
