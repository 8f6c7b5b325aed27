"""Which file is the chapter before which, so that annals can run on from one to the next."""

import re
from pathlib import PurePath
from typing import NamedTuple

from .numerals import number

_NUMBER = re.compile("[0-9]{1,9}|[一二三四五六七八九十百]{1,6}")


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
