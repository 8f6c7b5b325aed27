"""The text that the bundled model learns from, with its tags and its pauses."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guji_ner import Document, Span
from guji_ner.tags import IGNORED, tag_names, write_tags

from .labelled_passages import training_passages
from .overlap import Overlap, measuring_texts
from .records import ALL_TYPES, DOUBTFUL, read_records
from .vocabulary import PARAGRAPH_END, PAUSE_MARKS, Rows, Vocabulary

Classes = NDArray[np.int8]

LIBRARY = "library"  # which has no labels
NO_PAUSE, ANY_PAUSE = 0, len(PAUSE_MARKS) + 1  # between them are the classes of the marks
FOLDS, _FOLD_STRETCH = 4, 8192  # stretches of so many characters go to each fold in turn

# The files in corpora/, which people labelled, and the types that each marks.
MARKED_TYPES = {
    "dila": ("NR", "NS", "T"),
    "nikh": ("NR", "NS", "NB"),
    "goryeosa": ("NR", "NS", "NO", "NB"),
    "sillok": ("NR", "NS", "NB"),
}
# These draw their edges otherwise than the labelling guide, so each has a head of its own.
OWN_HEADS = ("nikh", "goryeosa", "sillok")

_DATE = re.compile("[年月日載初中末間朔歲甲乙丙丁戊己庚辛壬癸]")
_AGE = re.compile("^.?年.?[一二三四五六七八九十廿]|^.?[一二三四五六七八九十]+歲|冠")
_LONGEST_CLAUSE = 24  # where no mark is this near on one side, the editor has left the text bare
_COMMA_REACH = 100  # where no comma is this near, the editor writes 。 for every pause


@dataclass(frozen=True)
class Corpus:
    """Paragraphs end to end, each followed by PARAGRAPH_END. IGNORED is an unknown class."""

    name: str
    rows: Rows
    tags: Classes
    pauses: Classes
    folds: Classes  # the part of the library that each character is in: see phrases.PhraseTable


def pauses_after(rows: Rows, vocabulary: Vocabulary) -> Classes:
    """The class of the first pause mark between each character and the next."""
    class_of = np.zeros(len(vocabulary.tokens), np.int8)
    class_of[vocabulary.encode(PAUSE_MARKS)] = range(1, ANY_PAUSE)
    class_of[PARAGRAPH_END] = ANY_PAUSE
    found, between = np.zeros(len(rows), np.int8), np.ones(len(rows), bool)
    for distance in 1, 2, 3:  # as far as the 。 of 》」。
        following = np.roll(rows, -distance)
        between &= vocabulary.is_silent[following]
        found = np.where(between & (found == NO_PAUSE), class_of[following], found)

    commas = rows == vocabulary.row_of["，"]
    has_commas = _any_within(commas, -_COMMA_REACH, _COMMA_REACH)
    found[(found != NO_PAUSE) & ~has_commas] = ANY_PAUSE
    marks = vocabulary.is_pause[rows]
    is_punctuated = _any_within(marks, -_LONGEST_CLAUSE, 0) & _any_within(marks, 0, _LONGEST_CLAUSE)
    return np.where(is_punctuated, found, IGNORED).astype(np.int8)


def _any_within(flags: NDArray[np.bool_], first: int, last: int) -> NDArray[np.bool_]:
    """For each place, whether a flag is set from `first` (at most 0) to `last` places after it."""
    so_far = np.cumsum(np.pad(flags, (1 - first, last)), dtype=np.int32)
    return so_far[last - first + 1 :] > so_far[: len(flags)]


def encode(name: str, documents: Iterable[Document], vocabulary: Vocabulary) -> Corpus:
    tag_ids = {tag: index for index, tag in enumerate(tag_names(ALL_TYPES))}
    tag_ids |= dict.fromkeys(tag_names([DOUBTFUL])[1:], IGNORED)
    parts, tags, places = [], list[int](), []
    for document in documents:
        length = len(document.text) + 1
        entities = ((span.start, span.end, span.label) for span in document.spans)
        parts += [vocabulary.encode(document.text), np.array([PARAGRAPH_END], np.int16)]
        places.append(document.extra.get("start", len(tags)) + np.arange(length))
        tags.extend(map(tag_ids.__getitem__, write_tags(length, entities)))
    rows = np.concatenate(parts)
    pauses, folds = pauses_after(rows, vocabulary), _folds(np.concatenate(places))
    return Corpus(name, rows, np.array(tags, np.int8), pauses, folds)


def _folds(places: NDArray[np.int64]) -> Classes:
    return (places // _FOLD_STRETCH % FOLDS).astype(np.int8)


def with_dates_only(biography: Document) -> Document:
    """DILA also marks ages, events and dynasties as times. Those become doubtful."""

    def judged(span: Span) -> Span:
        words = biography.text[span.start : span.end]
        is_date = "月" in words or (_DATE.search(words) and not _AGE.search(words))
        return replace(span, label=DOUBTFUL) if span.label == "T" and not is_date else span

    return replace(biography, spans=tuple(map(judged, biography.spans)))


class Corpora:
    """Each corpus by name, without the paragraphs that overlap a measuring set."""

    def __init__(self, data: Path, vocabulary: Vocabulary) -> None:
        self.data, self.vocabulary = data, vocabulary
        self.overlap = Overlap(measuring_texts(data, vocabulary), vocabulary)

    def read(self, name: str) -> Corpus:
        if name == LIBRARY:
            rows = self.vocabulary.library
            tags, pauses = np.full(len(rows), IGNORED, np.int8), pauses_after(rows, self.vocabulary)
            whole = Corpus(name, rows, tags, pauses, _folds(np.arange(len(rows))))
        else:
            whole = encode(name, self._documents(name), self.vocabulary)
        if name != LIBRARY and name not in MARKED_TYPES:
            # These passages come round many times, and the library teaches their pauses once.
            whole.pauses[:] = IGNORED
        kept = self.overlap.clear(whole.rows)
        return Corpus(
            name, whole.rows[kept], whole.tags[kept], whole.pauses[kept], whole.folds[kept]
        )

    def _documents(self, name: str) -> Sequence[Document]:
        if name in MARKED_TYPES:
            records = read_records(self.data / f"corpora/{name}.jsonl.gz")
            return list(map(with_dates_only, records)) if name == "dila" else records
        if name in ("histories", "medicine"):
            medicine, wanted = self.vocabulary.medicine(), name == "medicine"
            passages = training_passages(self.vocabulary, "histories_and_medicine")
            return [p for p in passages if (p.extra["start"] in medicine) == wanted]
        return [
            p for file in ("genres", "unsure") for p in training_passages(self.vocabulary, file)
        ]
