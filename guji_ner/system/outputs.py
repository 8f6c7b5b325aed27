"""Writing results so that nothing is overwritten by accident or left half-written."""

import shutil
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import GujiNerError

_STAGING = ".staging"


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
    draft = path.with_name(_draft_name(path, uuid.uuid4().hex))
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Those of this file that a killed process left behind."""
    path = path.resolve()
    for draft in path.parent.glob(_draft_name(path, "*")):
        draft.unlink()


def _draft_name(path: Path, own: str) -> str:
    return f".guji-ner-{zlib.crc32(bytes(Path(path.name))):x}-{own}.part"


def require_empty(folder: Path, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise GujiNerError(f"{folder} is a file; the output must be a folder")
    if not overwrite and any(path.name != _STAGING for path in folder.glob("*")):
        raise GujiNerError(f"{folder} is not empty; choose another or pass --overwrite")


@contextmanager
def replacing_model(folder: Path) -> Iterator[Path]:
    """A place to write a model. It replaces the one in `folder` only once it is all there."""
    staging = folder / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    yield staging
    # Without config.json nothing loads, so old and new files are never read together.
    (folder / "config.json").unlink(missing_ok=True)
    for file in sorted(staging.iterdir(), key=lambda file: file.name == "config.json"):
        file.replace(folder / file.name)
    staging.rmdir()
