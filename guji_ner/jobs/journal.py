"""What a run over many files has finished, kept in a hidden folder until every file is done."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..documents.document import Document, Marks
from ..documents.marks import BrokenRun, Pause, Span
from ..formats.folders import with_companions
from ..system.outputs import output_file
from .parts import Part, Shard

_FOLDER = ".guji-ner-unfinished"


def file_stamp(path: Path) -> list[object]:
    """Changes when the file does."""
    if not path.is_file():
        return [path.as_posix()]
    status = path.stat()
    return [path.as_posix(), status.st_size, status.st_mtime_ns]


class Journal:
    """An input's entry holds its entities, and is emptied once its own output file is written.

    `request` is all that decides the results besides the inputs. Entries are named after it and the
    input's stamp, so that the work of another model, release or text is never taken for finished.
    """

    def __init__(
        self, output: Path, into_folder: bool, request: object, shard: Shard | None = None
    ) -> None:
        name = f"{_FOLDER}-{shard.name}" if shard else _FOLDER
        self.folder = output / name if into_folder else output.with_name(f"{name}-{output.name}")
        self._request = _digest(request)
        self._entries: dict[Path, Path] = {}

    def has(self, path: Path) -> bool:
        return self._entry(path).exists()

    def is_written(self, path: Path) -> bool:
        return self.has(path) and self._entry(path).stat().st_size == 0

    def record(self, path: Path, part: Part, tagged: list[Document]) -> None:
        entry = [
            {
                "spans": [(s.start, s.end, s.label, s.extra) for s in document.spans],
                "overruled": [(s.start, s.end, s.label, s.extra) for s in document.overruled],
                "pauses": document.pauses,
                # As pairs, because JSON would turn the offsets of a dict into strings.
                "broken": [(r.start, r.end, r.label, [*r.tags.items()]) for r in document.broken],
            }
            for document in tagged
        ]
        with output_file(self._entry_of(path, part), overwrite=True) as stream:
            stream.write(json.dumps(entry, ensure_ascii=False))

    def recall(self, path: Path, part: Part) -> list[Document] | None:
        """Its documents with their recorded entities, if there are any to recall."""
        entry = self._entry_of(path, part)
        if not entry.exists() or not entry.stat().st_size:
            return None
        recalled = []
        for document, found in zip(part.documents, json.loads(entry.read_bytes()), strict=True):
            marks: Marks = {
                name: tuple(kind(*mark) for mark in found[name])
                for name, kind in (("spans", Span), ("overruled", Span), ("pauses", Pause))
            }
            broken = (BrokenRun(a, b, label, dict(tags)) for a, b, label, tags in found["broken"])
            recalled.append(replace(document, broken=tuple(broken), **marks))
        return recalled

    def mark_written(self, path: Path) -> None:
        self._entry(path).write_bytes(b"")

    def mark_gathered(self, outputs: Iterable[Path]) -> None:
        """Note that the one output was written, though without the files that could not be read."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._gathered(outputs).touch()

    def has_gathered(self, outputs: Iterable[Path]) -> bool:
        """Whether the one output is still just as this run wrote it."""
        return self._gathered(outputs).exists()

    def _gathered(self, outputs: Iterable[Path]) -> Path:
        return self.folder / _digest([self._request, "gathered", *map(file_stamp, outputs)])

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _entry_of(self, path: Path, part: Part) -> Path:
        """The last part has the file's own entry, which thus shows that all of it is done."""
        entry = self._entry(path)
        return entry if part.is_last else entry.with_suffix(f".{part.number}")

    def _entry(self, path: Path) -> Path:
        """Named once, so that an input that changes during the run keeps its entry."""
        if path not in self._entries:
            sources = with_companions([path])
            self._entries[path] = self.folder / _digest([self._request, *map(file_stamp, sources)])
        return self._entries[path]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:32]
