"""Whether two texts are one book in one edition, whatever their files are called."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from ..characters import visible
from ..documents.document import Document

if TYPE_CHECKING:  # commands that need no numpy start sooner without it
    import numpy as np
    from numpy.typing import NDArray

_GRAM = 4  # Texts are compared by their runs of this many characters.
_SAMPLES = 24
_PAGE_OPENING = 8
_STATEMENTS = {
    "kanripo": re.compile(r"^#\+PROPERTY: *(?:BASEEDITION|WITNESS) +(?P<said>\w+)", re.MULTILINE),
    "tei": re.compile(r"<(edition|bibl|biblStruct|msIdentifier)\b[^>]*>(?P<said>.*?)</\1>", re.S),
}


class Difference(NamedTuple):
    characters: int
    places: int


@dataclass(frozen=True)
class Witness:
    """A book's text, and what shows the edition that it follows."""

    name: str
    text: str
    """The running text, without whitespace."""
    pages: dict[str, str]
    """The first words of each page, or an empty string if they are not known."""
    stated: dict[str, str]
    """What the file's header says of its edition, under the name of the file's format."""

    @cached_property
    def samples(self) -> list[int]:
        """Its smallest hashes, of which an emended copy has most too. They find it in an index."""
        import numpy as np

        own = self._grams
        few = np.partition(own, 20 * _SAMPLES)[: 20 * _SAMPLES] if len(own) > 20 * _SAMPLES else own
        return sorted(set(few.tolist()))[:_SAMPLES]

    def difference(self, other: "Witness") -> Difference:
        if self.text == other.text:
            return Difference(0, 0)
        mine, theirs = self._absent_from(other), other._absent_from(self)
        longer_by = abs(len(self.text) - len(other.text))
        return Difference(
            max(mine.characters, theirs.characters, longer_by, 1),
            max(mine.places, theirs.places, 1),
        )

    def is_same_book(self, other: "Witness") -> bool:
        """A person emends a text in a few places, whereas two editions differ all through."""
        if self.is_other_edition(other):
            return False
        characters, places = self.difference(other)
        length = min(len(self.text), len(other.text))
        is_namesake = PurePath(self.name).stem == PurePath(other.name).stem
        if characters > length // (6 if is_namesake else 10):
            return False
        have_same_pages = len(self.pages) > 1 and len(other.pages) > 1
        return have_same_pages or places <= 10 + length // 200

    def is_other_edition(self, other: "Witness") -> bool:
        """Whether their headers or their pages show it. A file that has neither shows nothing."""
        if any(other.stated.get(form, said) != said for form, said in self.stated.items()):
            return True
        shared = self.pages.keys() & other.pages.keys()
        agreeing = sum(_open_alike(self.pages[page], other.pages[page]) for page in shared)
        return 3 * agreeing < 2 * min(len(self.pages), len(other.pages))

    @cached_property
    def _grams(self) -> "NDArray[np.int64]":
        """A hash of each run. Libraries store some of these, so the formula must never change."""
        import numpy as np

        padded = "\0" * (_GRAM - 1) + self.text + "\0" * (_GRAM - 1)
        codes = np.frombuffer(padded.encode("utf-32-le", "surrogatepass"), dtype="<u4")
        hashes = np.zeros(len(codes) - _GRAM + 1, dtype=np.uint64)
        for at in range(_GRAM):
            hashes += codes[at : at + len(hashes)]
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
        return hashes.view(np.int64)

    def _absent_from(self, other: "Witness") -> Difference:
        """A changed character spoils the run that it begins, and those that reach into it."""
        import numpy as np

        absent = ~np.isin(self._grams, other._grams)
        places = int(absent[0] + np.count_nonzero(absent[1:] & ~absent[:-1]))
        return Difference(int(absent.sum()) - places * (_GRAM - 1), places)


def witness_of(name: str, text: str, documents: Iterable[Document]) -> Witness:
    pages: dict[str, str] = {}
    stated = {}
    for document in documents:
        if not document.edition or not document.edition.passages:
            continue
        pages |= _page_openings(document)
        if pattern := _STATEMENTS.get(document.edition.kind):
            header = document.text[: document.edition.passages[0].starts[0]]
            said = (visible(re.sub("<[^>]*>", "", m["said"])) for m in pattern.finditer(header))
            if statement := " ".join(said).strip():
                stated[document.edition.kind] = statement
    return Witness(name, text, pages, stated)


def _page_openings(document: Document) -> Iterator[tuple[str, str]]:
    edition = document.edition
    assert edition
    by_page = groupby(edition.milestones, key=lambda milestone: milestone.page)
    turns = [(page, next(lines).offset) for page, lines in by_page]
    for (page, start), (_, end) in pairwise([*turns, (None, len(document.text))]):
        owners = edition.passage_between(start, end)
        if page and owners:
            first = bisect_left(owners[0].starts, start)
            yield page, visible(owners[0].text[first : first + _PAGE_OPENING])


def _open_alike(first: str, second: str) -> bool:
    """Half of the characters are enough, since these too may have been emended."""
    return 2 * len(set(first) & set(second)) >= min(len(set(first)), len(set(second)))
