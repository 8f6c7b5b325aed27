"""Building an edition from a source in which notes interrupt paragraphs, but nothing nests."""

from ..characters import visible
from ..documents.edition import MAIN, NOTE, Division, Edition, Passage


class EditionBuilder:
    """Text goes to the present paragraph, or to the present note while `in_note` is set."""

    def __init__(self, kind: str) -> None:
        self.edition = Edition(kind)
        self.in_note = False
        self._paragraph = Passage(MAIN)
        self._note = Passage(NOTE)

    def add(self, text: str, start: int) -> None:
        self.edition.add(self._passage(), text, start)

    def add_spelt(self, character: str, start: int, end: int) -> None:
        self.edition.add_spelt(self._passage(), character, start, end)

    def new_note(self) -> None:
        """Without this, notes that have no main text between them are one."""
        if self._note.starts:
            self._note = Passage(NOTE)

    def new_paragraph(self, heading_level: int | None = None) -> None:
        """Within a note, only the note is divided, and the paragraph around it goes on."""
        self.new_note()
        if self.in_note:
            return
        ended = self._paragraph
        if ended.heading_level is not None and ended.starts:
            heading = Division(ended.starts[0], visible(ended.text), ended.heading_level)
            self.edition.headings.append(heading)
        self._paragraph = Passage(MAIN, heading_level)

    def new_chapter(self, title: str, offset: int) -> None:
        self.edition.chapters.append(Division(offset, title))

    def finish(self) -> Edition:
        self.in_note = False
        self.new_paragraph()
        return self.edition

    def _passage(self) -> Passage:
        if self.in_note:
            return self._note
        self.new_note()
        return self._paragraph
