"""Where the chapter before a text ends, so that annals can run on from one file to the next.

An ending is read from the chapter's text and from what people have decided in it, and not from a
model's spans. So a run that skips the chapter, being resumed or one of several, finds the same.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import NamedTuple

from ...documents.derivation import Derivation, Ending
from ...documents.document import Document
from ...documents.passages import passages
from ...errors import GujiNerError
from ..bare_wording import BareWording
from ..scope import Scope
from .dating import reigns_named, resolve_dates
from .numerals import number

_NUMBER = re.compile("[0-9]{1,9}|[一二三四五六七八九十百]{1,6}")
_CORPORA = {".jsonl", ".json", ".parquet"}


class Chapter(NamedTuple):
    """KR2a0026_003.txt and 卷三.txt are each the third of the files of such a name in a folder."""

    book: tuple[str, str, str]
    number: int

    @property
    def before(self) -> "Chapter":
        return Chapter(self.book, self.number - 1)


def chapter_of(file: str) -> Chapter | None:
    """By the last number in the file's name."""
    path = PurePath(file)
    last = [*_NUMBER.finditer(path.name)][-1:]
    if not last:
        return None
    book = path.parent.as_posix(), path.name[: last[0].start()], path.name[last[0].end() :]
    return Chapter(book, number(last[0][0]))


class Chapters:
    """Those of one run."""

    def __init__(self) -> None:
        self._files: dict[Chapter, Path] = {}
        self._read: Callable[[Path], list[Document]] = lambda _: []
        self._endings: dict[Chapter, Ending | None] = {}
        self._last_chapter: Chapter | None = None
        self._last: tuple[list[Document], Derivation] | None = None

    def know_of(self, files: Iterable[Path], read: Callable[[Path], list[Document]]) -> None:
        """All the inputs of a run that may not resolve all of them itself."""
        texts = (file for file in files if _CORPORA.isdisjoint(file.suffixes))
        self._files = {chapter: f for f in texts if (chapter := chapter_of(f.as_posix()))}
        self._read = read

    def following_on(
        self, file: str, documents: list[Document], settings: Derivation
    ) -> Derivation:
        """The settings for the next text of the run. If the chapter before is not part of the
        run, what was recorded of it holds."""
        chapter, last_chapter, last = chapter_of(file), self._last_chapter, self._last
        self._last_chapter, self._last = chapter, None
        if chapter is None or chapter == last_chapter:  # a corpus's records stand alone
            return settings
        if last and chapter.before == last_chapter:
            own = _ending(last[0], replace(last[1], follows=None))
            self._endings[chapter.before] = own or (last[1].follows and _ending(*last))
        if chapter.before in self._endings or chapter.before in self._files:
            settings = replace(settings, follows=self._ending_of(chapter.before, settings))
        self._last = documents, settings
        return settings

    def _ending_of(self, chapter: Chapter, settings: Derivation) -> Ending | None:
        """One that names no reign leans on the chapter before it in turn."""
        leaning = []
        while chapter not in self._endings and chapter in self._files:
            ending = _ending(self._documents(chapter), replace(settings, follows=None))
            if ending:
                self._endings[chapter] = ending
            else:
                leaning.append(chapter)
                chapter = chapter.before
        ending = self._endings.get(chapter)
        for chapter in reversed(leaning):
            ending = ending and _ending(self._documents(chapter), replace(settings, follows=ending))
            self._endings[chapter] = ending
        return ending

    def _documents(self, chapter: Chapter) -> list[Document]:
        try:
            return self._read(self._files[chapter])
        except GujiNerError:  # the run that takes the file reports this
            return []


def _ending(documents: list[Document], settings: Derivation) -> Ending | None:
    texts = [
        replace(
            passage,
            spans=tuple(span for span in passage.spans if span.is_decided or span.given("from")),
            pauses=(),
        )
        for passage in passages(documents)
    ]
    scope = Scope(BareWording(texts).passages, only_given=True)
    reigns = reigns_named(settings.reigns, scope, settings.follows)
    return resolve_dates(scope, (), settings.years, reigns, settings.follows).ending
