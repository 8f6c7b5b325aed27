"""Passages of the library that a language model labelled, by model_labels/guide.md.

The file holds only places in the library and labels, and none of the text.
"""

import gzip
import json
from pathlib import Path

from guji_ner import Document, Span

from .vocabulary import Vocabulary

FILE = Path(__file__).with_name("model_labels") / "labels.json.gz"
VERSION = 1
_SHIPPED_AS = {"NG": "NS", "RANK": "NO"}  # the guide tells these apart, and the model does not


def labelled_passages(vocabulary: Vocabulary, path: Path = FILE) -> list[Document]:
    """In the order in which they were labelled. Each says whether it is `medical`."""
    saved = json.loads(gzip.decompress(path.read_bytes()))
    if saved["version"] != VERSION:
        raise ValueError(f"{path} is of version {saved['version']}, and this code reads {VERSION}")
    if saved["checksum"] != vocabulary.library_checksum():
        raise ValueError(f"{path} labels another library than the one in the data folder")
    library, medicine = vocabulary.library(), vocabulary.medicine()
    passages = []
    for start, length, spans in saved["passages"]:
        entities = tuple(Span(first, end, _SHIPPED_AS.get(k, k)) for first, end, k in spans)
        text = vocabulary.decode(library[start : start + length])
        medical = medicine.start <= start < medicine.stop
        passages.append(Document(text, entities, extra={"medical": medical}))
    return passages
