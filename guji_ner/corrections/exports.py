"""Labelled passages as corrections: an annotation tool's export, or a file that was corrected."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from .. import formats
from ..characters import visible
from ..documents.decisions import has_decisions
from ..documents.document import CHECKED, REJECTED, Document, Span, Verdict, origin
from ..documents.keys import DECISIVE_KEYS, is_decided
from ..documents.marking import marked_types
from ..documents.running_text import RunningText
from ..documents.source import Source
from ..errors import GujiNerError
from ..formats import label_studio
from .texts import Corrections, TaggedText, refuse_other_texts


class _Place(NamedTuple):
    """Where a labelled passage stands in the running text."""

    text: TaggedText
    start: int
    end: int

    def passages(self) -> list[tuple[Document, int]]:
        """The tagged passages that have some of it, and where each begins."""
        pieces = self.text.pieces(self.start, self.end)
        return [(self.text.passages[number], self.text.starts[number]) for number, _, _ in pieces]


def read(source: Source, texts: list[TaggedText]) -> list[Corrections]:
    labelled = formats.read_labelled(source.path, encoding=source.encoding)
    has_predictions = any(span.score is not None for each in labelled for span in each.spans)
    was_corrected = any(map(has_decisions, labelled))
    # Label Studio alone says which tasks a person has submitted, and only those are read.
    is_checked = label_studio.recognise(source)
    if (is_checked and not label_studio.has_annotations(source)) or (
        has_predictions and not was_corrected and not _has_unscored(labelled)
    ):
        raise GujiNerError(f"{source.name}: has only a model's predictions, and no correction")

    by_text: dict[TaggedText, Corrections] = {}
    unplaced = []
    places = _Places(texts)
    for passage in labelled:
        place = places.take(passage)
        if place is None:
            unplaced.append(passage)
            continue
        corrections = by_text.setdefault(place.text, Corrections(place.text))
        spans, verdicts = _moved(passage, place.start)
        if has_predictions or was_corrected:
            corrections.entities += (_as_set(span) for span in spans if span.score is None)
            corrections.verdicts += verdicts
        else:
            _add_differences(corrections, place, passage, spans, is_checked)

    placed = list(by_text.values())
    for passage in unplaced:
        is_of_another_file = "file" in passage.extra and not places.has_placed(origin(passage))
        if not is_of_another_file:
            raise GujiNerError(
                f"{passage.where()}: {visible(passage.text)[:20]}… does not stand just once in "
                f"{texts[0].file}{' or the others' * (len(texts) > 1)}; corrections that were "
                "made on another text are not applied"
            )
    refuse_other_texts(source.path, dict.fromkeys(map(origin, unplaced)), placed, texts)
    return placed


def _has_unscored(labelled: Iterable[Document]) -> bool:
    return any(span.score is None for passage in labelled for span in passage.spans)


def _add_differences(
    corrections: Corrections, place: _Place, passage: Document, spans: list[Span], is_checked: bool
) -> None:
    """An entity that was left as it was stays the model's, unless the passage is checked."""
    tagged = (span for each in place.passages() for span in _moved(*each)[0])
    within = (span for span in tagged if place.start <= span.start and span.end <= place.end)
    types = marked_types(passage)
    old = {span for span in within if types is None or span.label in types}
    is_checked = is_checked and types is None
    corrections.entities += (_as_set(span) for span in spans if is_checked or span not in old)
    corrections.verdicts += (Verdict(span.start, span.end, REJECTED) for span in old - set(spans))
    if is_checked:
        corrections.verdicts.append(Verdict(place.start, place.end, CHECKED))


def _moved(passage: Document, start: int) -> tuple[list[Span], list[Verdict]]:
    """Its spans and verdicts, with the offsets of a running text in which it begins at `start`."""
    own = RunningText([passage])

    def extent(stretch: Span | Verdict) -> tuple[int, int]:
        first, last = own.extent(0, stretch.start, stretch.end)
        return start + first, start + last

    spans = [Span(*extent(span), span.label, span.extra) for span in passage.spans]
    return spans, [Verdict(*extent(verdict), verdict.kind) for verdict in passage.verdicts]


def _as_set(span: Span) -> Span:
    keys = (key for key in DECISIVE_KEYS if key in span.extra and is_decided(span.extra, key))
    return replace(span, extra={key: span.extra[key] for key in keys})


class _Places:
    """Finds passages by their text, since an export has lost the edition's offsets."""

    def __init__(self, texts: Sequence[TaggedText]) -> None:
        self._texts = texts
        self._files: set[str] = set()
        self._taken: set[_Place] = set()
        self._last: _Place | None = None
        self._by_wording = defaultdict(list)
        for text in texts:
            for start, end in pairwise(text.starts):
                self._by_wording[text.text[start:end]].append(_Place(text, start, end))

    def has_placed(self, file: str) -> bool:
        return file in self._files

    def take(self, passage: Document) -> _Place | None:
        """Of passages that read the same, it gives the next that has the same file and page."""
        wording = visible(passage.text)
        places = [place for place in self._by_wording.get(wording, ()) if place not in self._taken]
        if not places:
            places = self._within_passages(wording)
        if not places:
            return None

        def fit(place: _Place) -> tuple[bool, bool, bool]:
            tagged, _ = place.passages()[0]
            has_ref = tagged.extra.get("ref") == passage.extra.get("ref")
            last = self._last
            follows = last is not None and last.text is place.text and last.start < place.start
            return place.text.is_called(origin(passage)), has_ref, follows

        self._last = max(places, key=fit)
        self._taken.add(self._last)
        self._files.add(origin(passage))
        return self._last

    def _within_passages(self, wording: str) -> list[_Place]:
        """A tool may cut a passage into sentences. One must then follow the last, or be unique."""
        last = self._last
        if last and last.text.text.startswith(wording, last.end):
            text, start = last.text, last.end
        else:
            holders = [text for text in self._texts if wording in text.text]
            if len(holders) != 1 or holders[0].text.count(wording) != 1:
                return []
            text, start = holders[0], holders[0].text.index(wording)
        return [_Place(text, start, start + len(wording))]
