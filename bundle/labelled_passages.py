"""Passages of the library that a language model labelled, by model_labels/guide.md.

The files hold only places in the library and labels, and none of the text.
"""

import gzip
import json
from dataclasses import replace
from pathlib import Path

from guji_ner import Document, Span

from .vocabulary import PARAGRAPH_END, Vocabulary

FOLDER = Path(__file__).with_name("model_labels")
VERSION = 1
_SHIPPED_AS = {"NG": "NS", "RANK": "NO"}  # the guide tells these apart, and the model does not

# Stretches of the library whose labels only measure. A book's passages stand together in the
# library, so only the books at the two ends of a stretch can also have labels that are trained on.
HELD_OUT = {
    "Gazetteers": range(21_894_000, 22_200_000),
    "Catalogues": range(27_117_000, 27_225_000),
    "Collected works": range(33_266_000, 34_034_000),
    "Anthologies": range(38_041_000, 38_470_000),
}


def labelled_passages(vocabulary: Vocabulary, path: Path) -> list[Document]:
    """In the order in which they were labelled. Each has its `start` in the library."""
    saved = json.loads(gzip.decompress(path.read_bytes()))
    if saved["version"] != VERSION:
        raise ValueError(f"{path} is of version {saved['version']}, and this code reads {VERSION}")
    if saved["checksum"] != vocabulary.library_checksum():
        raise ValueError(f"{path} labels another library than the one in the data folder")
    passages = []
    for start, length, spans in saved["passages"]:
        entities = tuple(Span(first, end, _SHIPPED_AS.get(k, k)) for first, end, k in spans)
        text = vocabulary.decode(vocabulary.library[start : start + length])
        passages.append(Document(text, entities, extra={"start": start}))
    return passages


def training_passages(vocabulary: Vocabulary, name: str) -> list[Document]:
    passages = labelled_passages(vocabulary, FOLDER / f"{name}.json.gz")
    return [p for p in passages if not any(p.extra["start"] in r for r in HELD_OUT.values())]


def held_out_passages(vocabulary: Vocabulary) -> dict[str, list[Document]]:
    """By genre, with their line breaks. No bundled model has been trained on these labels."""

    def with_line_breaks(passage: Document) -> Document:
        rows = vocabulary.library[passage.extra["start"] :]
        pairs = zip(passage.text, rows[: len(passage.text)], strict=True)
        return replace(passage, text="".join("\n" if r == PARAGRAPH_END else c for c, r in pairs))

    passages = labelled_passages(vocabulary, FOLDER / "genres.json.gz")
    return {
        genre: [with_line_breaks(p) for p in passages if p.extra["start"] in stretch]
        for genre, stretch in HELD_OUT.items()
    }
