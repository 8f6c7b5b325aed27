"""The labelled files of the data folder, and the types that the bundled model finds."""

import gzip
import json
from pathlib import Path

from guji_ner import Document, Span

DOUBTFUL = "?"  # the label of a span that is neither an entity nor O
MEDICAL_TYPES = ("ZD", "ZZ", "ZF", "ZP", "ZS", "ZA")
ALL_TYPES = ("NR", "NS", "T", "NO", "NB", *MEDICAL_TYPES)


def read_records(path: Path) -> list[Document]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    return [Document(r["text"], tuple(Span(**span) for span in r["spans"])) for r in records]
