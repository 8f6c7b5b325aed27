"""What a run over many files has finished, kept in a hidden folder until the run is complete."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..documents.document import BrokenRun, Document, Span
from ..system.outputs import output_file


def stamp(path: Path) -> list[Any]:
    """Changes when the file does."""
    if not path.is_file():
        return [path.as_posix()]
    return [path.as_posix(), path.stat().st_size, path.stat().st_mtime_ns]


class Journal:
    """An input's entry holds its entities, and is emptied once its own output file is written.

    Entries are named after the `request` and the input's stamp, so that no other model, flags or
    text can be taken for finished.
    """

    def __init__(self, output: Path, into_folder: bool, request: Any) -> None:
        name = ".guji-ner-unfinished"
        self.folder = output / name if into_folder else output.with_name(f"{name}-{output.name}")
        self._request = request
        self._entries: dict[Path, Path] = {}

    def has(self, path: Path) -> bool:
        return self._entry(path).exists()

    def is_written(self, path: Path) -> bool:
        return self.has(path) and not self._entry(path).stat().st_size

    def recall(self, path: Path, documents: list[Document]) -> list[Document] | None:
        if not self.has(path) or self.is_written(path):
            return None
        return [
            replace(
                document,
                spans=tuple(Span(*span) for span in spans),
                broken=tuple(BrokenRun(a, b, label, dict(tags)) for a, b, label, tags in broken),
            )
            for document, (spans, broken) in zip(
                documents, json.loads(self._entry(path).read_bytes()), strict=True
            )
        ]

    def record(self, path: Path, tagged: list[Document]) -> None:
        entities = [
            [
                [(span.start, span.end, span.label, span.extra) for span in document.spans],
                [(*run[:3], list(run.tags.items())) for run in document.broken],
            ]
            for document in tagged
        ]
        with output_file(self._entry(path), overwrite=True) as stream:
            stream.write(json.dumps(entities))

    def written(self, path: Path) -> None:
        self._entry(path).write_bytes(b"")

    def close(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _entry(self, path: Path) -> Path:
        if path not in self._entries:
            texts = [path, path.with_suffix(".txt")] if path.suffix == ".ann" else [path]
            key = json.dumps([self._request, *map(stamp, texts)], default=str)
            self._entries[path] = self.folder / hashlib.sha256(key.encode()).hexdigest()[:32]
        return self._entries[path]
