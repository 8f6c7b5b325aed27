"""Finding the passages of an annotation tool's export in the tagged texts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..characters import visible
from ..documents.document import Document, origin
from .texts import TaggedText


class PassagePlace(NamedTuple):
    """Where a labelled passage stands in a running text."""

    text: TaggedText
    start: int
    end: int


class PassageFinder:
    """Finds passages by their text, since an export has lost the edition's offsets."""

    def __init__(self, texts: Sequence[TaggedText]) -> None:
        self._texts = texts
        self._files: set[str] = set()
        self._taken: set[PassagePlace] = set()
        self._last: PassagePlace | None = None
        self._by_wording = defaultdict(list)
        for text in texts:
            for start, end in pairwise(text.starts):
                self._by_wording[text.text[start:end]].append(PassagePlace(text, start, end))

    def has_placed(self, file: str) -> bool:
        return file in self._files

    def take(self, passage: Document) -> PassagePlace | None:
        """Of passages that read the same, it gives the next that has the same file and page."""
        wording = visible(passage.text)
        places = [place for place in self._by_wording.get(wording, ()) if place not in self._taken]
        if not places:
            places = self._within_passages(wording)
        if not places:
            return None

        def fit(place: PassagePlace) -> tuple[bool, bool, bool]:
            tagged = place.text.passages[next(place.text.numbers(place.start, place.end))]
            has_ref = tagged.extra.get("ref") == passage.extra.get("ref")
            last = self._last
            follows = last is not None and last.text is place.text and last.start < place.start
            return place.text.is_called(origin(passage)), has_ref, follows

        self._last = max(places, key=fit)
        self._taken.add(self._last)
        self._files.add(origin(passage))
        return self._last

    def _within_passages(self, wording: str) -> list[PassagePlace]:
        """A tool may cut a passage into sentences. One must then follow the last, or be unique."""
        last = self._last
        if last and last.text.text.startswith(wording, last.end):
            text, start = last.text, last.end
        else:
            holders = [text for text in self._texts if wording in text.text]
            if len(holders) != 1 or holders[0].text.count(wording) != 1:
                return []
            text, start = holders[0], holders[0].text.index(wording)
        return [PassagePlace(text, start, start + len(wording))]
