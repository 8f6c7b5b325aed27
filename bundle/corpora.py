"""The text that the bundled model and its teacher learn from. None of it is EvaHan's."""

import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from opencc import OpenCC
from treebank import passages

from guji_ner import Document, Span
from guji_ner.characters import visible
from guji_ner.documents.punctuation import unpunctuated
from guji_ner.training.data import cut_by_rule
from guji_ner.training.settings import Settings

# The most characters taken of each book. The medical ones teach what is not a name.
BOOKS = {
    "hanshu.trad.punct": 600_000,
    "xinwudaishi.trad.punct": 400_000,
    "liaoshi.trad.punct": 300_000,
    "zizhitongjian.trad.unpunct": 300_000,
    "suwen.trad.punct": 20_000,
    "shanghanlun.trad.unpunct": 20_000,
}
TEACHERS_DILA = 380_000  # characters
_STOPS_ONLY, _SIMPLIFIED = 0.15, 0.2  # shares of the passages
_OWN_WORD = 50  # uses in traditional text, for a simplified form to count as a word of its own


def labelled(path: Path) -> list[Document]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    return [Document(r["text"], tuple(Span(**span) for span in r["spans"])) for r in records]


def with_stops_only(document: Document) -> Document:
    """。 for every pause, and no other mark. Offsets stay."""
    bare = unpunctuated(document)
    marks = zip(document.text, bare.text, strict=True)
    return replace(bare, text="".join("。" if a in "，、；：。！？" else b for a, b in marks))


def sample(documents: Sequence[Document], characters: int) -> Iterator[Document]:
    for document in random.Random(0).sample(documents, len(documents)):
        if characters <= 0:
            return
        characters -= len(visible(document.text))
        yield document


def books(folder: Path) -> Iterator[Document]:
    for name, characters in BOOKS.items():
        text = gzip.decompress((folder / f"{name}.txt.gz").read_bytes()).decode()
        whole = Document(re.sub(r"\s", "", text))
        yield from sample(cut_by_rule([whole], Settings(window=1000), True)[0], characters)


def respelt(corpora: dict[str, list[Document]]) -> dict[str, list[Document]]:
    """In one script, so that a model folds the other onto it and learns each character once.

    That script is simplified, except where it would merge two words, as 後 and 后. Some passages
    merge those too, and some have 。 for their only mark.
    """
    counts = Counter("".join(d.text for corpus in corpora.values() for d in corpus))
    convert = OpenCC("t2s").convert
    merging = {c: s for c in counts if len(s := convert(c)) == 1}
    keeping = {c: s for c, s in merging.items() if counts[s] < max(_OWN_WORD, counts[c] / 50)}
    tables, generator = [str.maketrans(keeping), str.maketrans(merging)], random.Random(0)

    def varied(document: Document) -> Document:
        text = document.text.translate(tables[generator.random() < _SIMPLIFIED])
        document = replace(document, text=text)
        return with_stops_only(document) if generator.random() < _STOPS_ONLY else document

    return {name: list(map(varied, corpus)) for name, corpus in corpora.items()}


def prepare(data: Path) -> dict[str, list[Document]]:
    clauses = labelled(data / "open/kyoto.jsonl.gz")
    corpora = respelt(
        {
            "dila_train": labelled(data / "open/dila_train.jsonl.gz"),
            # Twice, cut and punctuated differently: no other labelled text is like the histories.
            "kyoto": [*passages(clauses), *passages(clauses[30:])],
            "books": list(books(data / "raw")),
        }
    )
    return corpora | {
        "dila_part": list(sample(corpora["dila_train"], TEACHERS_DILA)),
        "dila_dev": labelled(data / "open/dila_dev.jsonl.gz"),
    }
