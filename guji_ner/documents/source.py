"""A file's text, before any format is read from it."""

import codecs
import gzip
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import GujiNerError

MAX_BYTES = 200_000_000  # after decompression; the Twenty-Four Histories take about 120 million
ENCODING, LIST_ENCODING = "--encoding", "--list-encoding"
_ZIP = b"PK\x03\x04"


@dataclass(frozen=True)
class Source:
    """`raw` is the text as it was saved, and `size` its length in bytes."""

    path: Path
    raw: str
    size: int
    encoding: str | None = None
    labelled: bool = False  # the caller needs labels, so their absence is an error

    @property
    def name(self) -> str:
        return str(self.path)

    @cached_property
    def text(self) -> str:
        """With plain newlines, and no byte order marks, not even those of files joined by `cat`."""
        return re.sub("\r\n?", "\n", self.raw).replace("\n\ufeff", "\n").removeprefix("\ufeff")

    @cached_property
    def lines(self) -> list[str]:
        lines = self.text.split("\n")
        return lines if lines[-1] else lines[:-1]

    def line_at(self, offset: int) -> int:
        """The number of the line that has this offset of `text`."""
        return self.text.count("\n", 0, offset) + 1


def load(
    path: Path,
    encoding: str | None = None,
    labelled: bool = False,
    limit: int = MAX_BYTES,
    flag: str = ENCODING,
) -> Source:
    """Read a file, gzipped or not, in UTF-8 or the encoding that is named. Nothing is guessed.

    `flag` is the one that names this file's encoding.
    """
    advice = f"name its encoding with {flag}, such as gb18030, big5 or utf-16"
    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)  # fails for codecs such as zlib
    except LookupError:
        raise GujiNerError(f"unknown {flag} {encoding!r}") from None
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise GujiNerError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    if data.startswith(_ZIP):
        raise GujiNerError(f"{path}: is a zip archive or an Office file; unzip it, or save as text")
    require_size(path, len(data), limit)
    try:
        raw = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        raise GujiNerError(
            f"{path}:{line}: byte 0x{data[error.start]:02x} is not {encoding or 'UTF-8'}; {advice}"
        ) from None
    if "\0" in raw:
        raise GujiNerError(f"{path}: has NUL bytes; if it is text, {advice}")
    return Source(path, raw, len(data), encoding, labelled)


def require_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise GujiNerError(f"{path}: over the limit of {limit // 10**6} MB; split it")


def suffix(path: Path) -> str:
    """The suffix that tells the format: in lower case, and before any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def beside(path: Path, ending: str) -> Path:
    """The file with the same name and another suffix, which may be saved in capitals."""
    capitals = path.with_suffix(ending.upper())
    usual = path.with_suffix(ending)
    return capitals if capitals.is_file() and not usual.is_file() else usual
