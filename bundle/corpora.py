"""The labelled text that the bundled model learns from. None of it is EvaHan's."""

import gzip
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from guji_ner import Document, Span
from guji_ner.tags import IGNORED, tag_names, write_tags

from .labelled_passages import labelled_passages
from .vocabulary import Rows, Vocabulary

DOUBTFUL = "?"  # the label of a span that is neither an entity nor O
MEDICAL_TYPES = ("ZD", "ZZ", "ZF", "ZP", "ZS", "ZA")
ALL_TYPES = ("NR", "NS", "T", "NO", "NB", *MEDICAL_TYPES)

# The files in corpora/, and the types that each marks. A corpus says nothing of the others.
MARKED_TYPES = {
    "nikh": ("NR", "NS", "NB"),
    "goryeosa": ("NR", "NS", "NO", "NB"),
    "sillok": ("NR", "NS", "NB"),
    "samguksagi": ("NR", "NS", "NB"),
    "dila": ("NR", "NS", "T"),
    "kyoto": ("NR", "NS"),
    "dates": ("T",),
    "offices": ("NO",),
    "titles": ("NB",),
    "medicine": MEDICAL_TYPES,
}


SHIPPED = "shipped"  # the head that the bundled model keeps
HEADS = {**MARKED_TYPES, SHIPPED: ALL_TYPES}

_DATE = re.compile("[年月日載初中末間朔歲甲乙丙丁戊己庚辛壬癸]")
_AGE = re.compile("^.?年.?[一二三四五六七八九十廿]|^.?[一二三四五六七八九十]+歲|冠")


@dataclass(frozen=True)
class Corpus:
    """Passages end to end, and the tag that a head is to give each character."""

    head: str
    rows: Rows
    targets: Tensor
    unmarked: Sequence[str] = ()  # types of the head that the corpus labels as O


def read_records(path: Path) -> list[Document]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    return [Document(r["text"], tuple(Span(**span) for span in r["spans"])) for r in records]


def encode(documents: Iterable[Document], head: str, vocabulary: Vocabulary) -> Corpus:
    tag_ids = {tag: index for index, tag in enumerate(tag_names(HEADS[head]))}
    tag_ids |= dict.fromkeys(tag_names([DOUBTFUL])[1:], IGNORED)
    rows, targets = [], list[int]()
    for document in documents:
        entities = ((span.start, span.end, span.label) for span in document.spans)
        rows.append(vocabulary.encode(document.text))
        targets.extend(map(tag_ids.__getitem__, write_tags(len(document.text), entities)))
    return Corpus(head, np.concatenate(rows), torch.tensor(targets, dtype=torch.int8))


def with_dates_only(biography: Document) -> Document:
    """DILA also marks ages, events and dynasties as times. Those become doubtful."""

    def judged(span: Span) -> Span:
        words = biography.text[span.start : span.end]
        is_date = "月" in words or (_DATE.search(words) and not _AGE.search(words))
        return replace(span, label=DOUBTFUL) if span.label == "T" and not is_date else span

    return replace(biography, spans=tuple(map(judged, biography.spans)))


class Corpora:
    """Each corpus by name, read when a stage first asks for it."""

    def __init__(self, data: Path, vocabulary: Vocabulary) -> None:
        self.data, self.vocabulary = data, vocabulary

    @cached_property
    def _passages(self) -> list[Document]:
        return labelled_passages(self.vocabulary)

    def read(self, name: str) -> Corpus:
        if name in ("model-labelled history", "model-labelled medicine"):
            medical = name.endswith("medicine")
            chosen = (p for p in self._passages if p.extra["medical"] == medical)
            return encode(chosen, SHIPPED, self.vocabulary)
        if name == "biographies":
            biographies = map(with_dates_only, self._records("dila"))
            return replace(encode(biographies, SHIPPED, self.vocabulary), unmarked=("NO", "NB"))
        return encode(self._records(name), name, self.vocabulary)

    def _records(self, name: str) -> list[Document]:
        return read_records(self.data / f"corpora/{name}.jsonl.gz")
