"""What a row or an exported passage said when we wrote it, in a cell of its own.

A person's edit is the difference from this, whatever has happened to the tagged file since. The
cell is opaque, so that a search and replace over the whole sheet changes the row and not it.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

from ..characters import clean_name, visible
from ..documents.decisions import has_decisions
from ..documents.document import FOUND, Document
from ..documents.keys import SETTABLE_KEYS, checksum
from ..documents.marks import Decision, Span
from ..documents.running_text import RunningText
from ..errors import GujiNerError

AS_WRITTEN = "as_written"  # the heading of that cell, or its key
LENGTH = "end - start"  # watched as if it were a column, since offsets are not read
_VERSION = "v1."
_LONGEST_WATCHED = 1000  # characters; a spreadsheet may cut a longer cell

_dump = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class WrittenRow(NamedTuple):
    start: int
    """In the running text, as are the offsets of `decisions`."""
    type: str
    words: str
    values: Mapping[str, str]
    """The cells of `SETTABLE_KEYS` that were not empty."""
    decisions: list[Decision]
    """Those on the entity, and the rejections near it."""
    watched: str = ""
    """`watch` of each further cell, end to end."""

    @property
    def name(self) -> str:
        return clean_name(self.words)

    def cell(self) -> str:
        return _encoded([*self[:4], _listed(self.decisions), self.watched])

    def changed_columns(self, cells: Mapping[str, str]) -> list[str]:
        """Those that are watched and now say something else. One that was emptied is no loss."""
        watched = self.watched
        then = {watched[at : at + 5]: watched[at : at + 8] for at in range(0, len(watched), 8)}
        own = ((column, cell, then.get(_mark_of(column))) for column, cell in cells.items() if cell)
        return [
            column for column, cell, earlier in own if earlier and watch(column, cell) != earlier
        ]


class WrittenPassage(NamedTuple):
    spans: list[Span]
    """In the passage's visible characters, as are the offsets of `decisions`."""
    decisions: list[Decision]


@lru_cache(maxsize=1 << 16)
def watch(column: str, cell: str) -> str:
    """Eight characters for a column and its cell, or none if a spreadsheet might rewrite it."""
    cell = visible(cell).casefold()
    is_safe = column in ("year", LENGTH) or not cell.isascii() or not any(map(str.isdigit, cell))
    if not is_safe or len(cell) > _LONGEST_WATCHED:
        return ""
    return _mark_of(column) + checksum(cell)[:3]


@cache
def _mark_of(column: str) -> str:
    return checksum(column)[:5]


def settable_values(keys: Mapping[str, object]) -> dict[str, str]:
    return {key: str(keys[key]) for key in SETTABLE_KEYS if keys.get(key) not in (None, "")}


def read_row(cell: str, where: str) -> WrittenRow:
    start, label, words, values, decisions, watched = _decoded(cell, where)
    return WrittenRow(start, label, words, values, _decisions(decisions), watched)


def passage_keys(passage: Document) -> dict[str, Any]:
    """The keys that an annotation tool is given with a passage, and hands back in its export."""
    keys = {key: value for key, value in passage.extra.items() if key not in (AS_WRITTEN, FOUND)}
    if has_decisions(passage) or any(span.score is not None for span in passage.spans):
        text = RunningText([passage])
        spans = [(span.start, span.end, span.label) for span in text.marks("spans")]
        keys[AS_WRITTEN] = _encoded([spans, _listed(text.marks("decisions"))])
    return keys


def read_passage(passage: Document) -> WrittenPassage | None:
    cell = passage.extra.get(AS_WRITTEN)
    if not cell:
        return None
    spans, decisions = _decoded(str(cell), passage.where())
    return WrittenPassage([Span(*span) for span in spans], _decisions(decisions))


def _listed(decisions: Iterable[Decision]) -> list[list[object]]:
    return [[*decision[:5], sorted(decision.replaces)] for decision in decisions]


def _decisions(listed: Iterable[list[Any]]) -> list[Decision]:
    return [Decision._make([*each[:5], frozenset(each[5])]) for each in listed]


def _encoded(content: object) -> str:
    data = _dump(content).encode(errors="surrogatepass")
    return _VERSION + b64encode(data + crc32(data).to_bytes(4), b"_.").decode().rstrip("=")


def _decoded(cell: str, where: str) -> Any:
    if cell[:1] == "v" and cell[1:2].isdigit() and not cell.startswith(_VERSION):
        raise GujiNerError(f"{where}: a later release wrote this; upgrade guji-ner")
    try:
        data = b64decode(cell.removeprefix(_VERSION) + "==", b"_.")
        if crc32(data[:-4]).to_bytes(4) == data[-4:]:
            return json.loads(data[:-4].decode(errors="surrogatepass"))
    except ValueError:
        pass
    raise GujiNerError(
        f"{where}: its {AS_WRITTEN} has been changed, so your edits cannot be told from ours; "
        f"replace text only in the other columns, or else clear {AS_WRITTEN}"
    )
