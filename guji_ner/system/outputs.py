"""Writing results so that nothing is overwritten by accident or left half-written."""

import gzip
import io
import shutil
import sys
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from ..errors import GujiNerError
from ..origin import BASE_TERMS

_STAGING = ".staging"


def check_writable(path: Path, overwrite: bool) -> None:
    if path.exists() and not path.is_file():
        raise GujiNerError(f"{path} is not a regular file, so it cannot be written to")
    if path.exists() and not overwrite:
        raise GujiNerError(f"{path} exists; choose another name or pass --overwrite")


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the inputs, under whatever name or link."""
    existing = {_identity(output): output for output in outputs if output.exists()}
    for path in inputs if existing else ():
        if path.exists() and _identity(path) in existing:
            raise GujiNerError(
                f"{existing[_identity(path)]} is an input, so not even --overwrite replaces it; "
                "choose another --output"
            )


def _identity(path: Path) -> object:
    status = path.stat()
    # Some network drives number no file.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


@contextmanager
def binary_output(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    """A file that gets its name only once it is complete. A name that ends in .gz is gzipped."""
    check_writable(path, overwrite)
    is_gzipped = path.suffix.lower() == ".gz"
    given, path = path, path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(_draft_name(path, uuid.uuid4().hex))
    try:
        with draft.open("wb") as file:
            _keep_mode(path, draft)  # before any content, which may be private
            if is_gzipped:
                # With no name and no time in its header, equal content gives equal files.
                with gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
                    yield cast(BinaryIO, packed)
            else:
                yield file
        check_writable(path, overwrite)  # another job may have written it meanwhile
        draft.replace(path)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft)):
            raise
        # A full disk names no file, and the draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, str(given)) from None
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def output_file(path: Path | None, overwrite: bool = False) -> Iterator[TextIO]:
    """`binary_output` for text, which is written as UTF-8. No path means standard output."""
    if path is None:
        yield sys.stdout
        return
    with (
        binary_output(path, overwrite) as file,
        io.TextIOWrapper(file, encoding="utf-8", errors="replace", newline="\n") as stream,
    ):
        yield stream


def _keep_mode(old: Path, new: Path) -> None:
    with suppress(OSError):  # there is no old file, or the drive has no modes
        shutil.copymode(old, new)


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
    for file in staging.iterdir():
        _keep_mode(folder / file.name, file)
    # Without config.json nothing loads, so old and new files are never read together.
    (folder / "config.json").unlink(missing_ok=True)
    (folder / BASE_TERMS).unlink(missing_ok=True)  # the new model may have none
    for file in sorted(staging.iterdir(), key=lambda file: file.name == "config.json"):
        file.replace(folder / file.name)
    staging.rmdir()
