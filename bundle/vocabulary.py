"""The characters that the bundled model knows, and the library of raw books written in them."""

import bz2
import hashlib
import json
import unicodedata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guji_ner.documents.variants import old_forms
from guji_ner.lexicon import NO_LETTER

Rows = NDArray[np.int16]
"""A text as rows of the embeddings, one for each character."""

PARAGRAPH_END, UNKNOWN, CLS, SEP, MASK = range(5)


class Vocabulary:
    """Most characters share the row of their simplified form.

    Those that it would merge with another word, as 後 with 后, keep a row of their own.
    """

    def __init__(self, data: Path) -> None:
        self._books = data / "books"
        listed = json.loads((self._books / "vocabulary.json").read_text("utf-8"))
        self.tokens: list[str] = listed["tokens"]
        self.section_ends: dict[str, int] = listed["ends"]

        own_row = {token: row for row, token in enumerate(self.tokens)}
        usual = {form: listed["fold"].get(form, form) for form in [*own_row, *listed["fold"]]}
        modern = {form: usual[new] for form, new in old_forms().items() if new in usual}
        folded = {form: modern.get(token, token) for form, token in usual.items()} | modern
        self.row_of = {form: own_row[token] for form, token in folded.items()}

        # Each of these is indexed by row.
        self.simplified = self.encode([listed["merge"].get(t, t) for t in self.tokens])
        kinds = np.array([unicodedata.category(t) if len(t) == 1 else "" for t in self.tokens])
        self.is_mark = np.char.startswith(kinds, "P")
        self.is_stop = np.isin(self.tokens, list("。！？"))
        self.is_pause = np.isin(self.tokens, list("。！？，、；："))
        self.letters = np.where(kinds == "Lo", self.simplified, NO_LETTER).astype(np.int16)

    def encode(self, characters: str | list[str]) -> Rows:
        return np.array([self.row_of.get(c, UNKNOWN) for c in characters], dtype=np.int16)

    def decode(self, rows: Rows) -> str:
        tokens = (self.tokens[row] for row in rows.tolist())
        return "".join(token if len(token) == 1 else "□" for token in tokens)

    def library(self) -> Rows:
        """All the raw books in a row, with PARAGRAPH_END after each paragraph."""
        stream = bz2.decompress((self._books / "stream.bz2").read_bytes())
        return self.encode(self.tokens)[np.frombuffer(stream, ">u2")]

    def library_checksum(self) -> str:
        return hashlib.sha256((self._books / "stream.bz2").read_bytes()).hexdigest()

    def section(self, name: str) -> slice:
        """Where a kind of book, such as 正史 or medicine, stands in the library."""
        end = self.section_ends[name]
        start = max((other for other in self.section_ends.values() if other < end), default=0)
        return slice(start, end)

    def medicine(self) -> slice:
        """The medical books, with the materia medica that stands just before them."""
        return slice(self.section("本草纲目").start, self.section("medicine").stop)
