"""One self-contained HTML page, in which to read, search and correct the entities of some files.

Python cuts the text into blocks and describes it as data. The modules in `script/` show that.
"""

from collections.abc import Iterable

from ..documents.document import Document, by_origin
from .content import content
from .positions import placed_marks
from .rendering import render
from .section import sections_of

_BLOCK = 600  # characters: about as much as one reads before ticking it off as checked


def page_of(documents: Iterable[Document], attachment: str) -> str:
    """A section for each file. `attachment` is markup that the page carries and does not show."""
    sections = sections_of((file, file, own) for file, own in by_origin(documents).items())
    marks = placed_marks(sections)
    data = content(sections, marks.entities, _BLOCK, marks=marks)
    return render(sections, marks.entities, data, attachment=attachment)
