"""The characters that the bundled model knows, and the library of raw books written in them."""

import bz2
import hashlib
import json
import unicodedata
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from guji_ner.documents.variants import old_forms

Rows = NDArray[np.int16]
"""A text as rows of the embeddings, one for each character."""

UNKNOWN, PARAGRAPH_END, CLS, SEP, MASK = range(5)  # a paragraph ends with the row of the padding
PAUSE_MARKS = "，。、：；？！"


class Vocabulary:
    """Most characters share the row of their simplified form.

    Those that it would merge with another word, as 後 with 后, keep a row of their own.
    """

    def __init__(self, data: Path) -> None:
        self._books = data / "books"
        listed = json.loads((self._books / "vocabulary.json").read_text("utf-8"))
        self._library_tokens: list[str] = listed["tokens"]
        padding, unknown, *others = self._library_tokens
        self.tokens = [unknown, padding, *others]  # as the model numbers its rows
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
        self.is_pause = np.isin(self.tokens, list(PAUSE_MARKS))
        self.is_letter = kinds == "Lo"
        self.is_silent = self.is_mark.copy()  # what an unpunctuated edition does not print
        self.is_silent[PARAGRAPH_END] = True

    def encode(self, characters: str | list[str]) -> Rows:
        return np.array([self.row_of.get(c, UNKNOWN) for c in characters], dtype=np.int16)

    def decode(self, rows: Rows) -> str:
        tokens = (self.tokens[row] for row in rows.tolist())
        return "".join(token if len(token) == 1 else "□" for token in tokens)

    @cached_property
    def library(self) -> Rows:
        """All the raw books in a row, with PARAGRAPH_END after each paragraph."""
        stream = bz2.decompress((self._books / "stream.bz2").read_bytes())
        return self.encode(self._library_tokens)[np.frombuffer(stream, ">u2")]

    def library_checksum(self) -> str:
        return hashlib.sha256((self._books / "stream.bz2").read_bytes()).hexdigest()

    def section(self, name: str) -> range:
        """Where a kind of book, such as 正史 or medicine, stands in the library."""
        end = self.section_ends[name]
        start = max((other for other in self.section_ends.values() if other < end), default=0)
        return range(start, end)

    def medicine(self) -> range:
        """The medical books, with the materia medica that stands just before them."""
        return range(self.section("本草纲目").start, self.section("medicine").stop)
