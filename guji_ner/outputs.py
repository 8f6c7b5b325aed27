"""Writing results so that nothing is overwritten by accident or left half-written."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from .errors import GujiNerError


def check_writable(path: Path, overwrite: bool) -> None:
    if path.exists() and not path.is_file():
        raise GujiNerError(f"{path} is not a regular file, so it cannot be written to")
    if path.exists() and not overwrite:
        raise GujiNerError(f"{path} exists; choose another name or pass --overwrite")


@contextmanager
def output_file(path: Path | None, overwrite: bool = False) -> Iterator[TextIO]:
    """A file that gets its name only once it is complete. No path means standard output."""
    if path is None:
        yield sys.stdout
        return
    check_writable(path, overwrite)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".guji-ner-{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
