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
_ADVICE = "name its encoding with --encoding, such as gb18030, big5 or utf-16"


@dataclass(frozen=True)
class Source:
    path: Path
    raw: str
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


def load(path: Path, encoding: str | None = None, labelled: bool = False) -> Source:
    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)
    except LookupError:
        raise GujiNerError(f"unknown --encoding {encoding!r}") from None
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise GujiNerError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > MAX_BYTES:
        raise GujiNerError(f"{path}: over the limit of {MAX_BYTES // 10**6} MB; split it")
    try:
        raw = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = len((data[: error.start] + b".").splitlines())
        raise GujiNerError(
            f"{path}:{line}: byte 0x{data[error.start]:02x} is not {encoding or 'UTF-8'}; {_ADVICE}"
        ) from None
    if "\0" in raw:
        raise GujiNerError(f"{path}: has NUL bytes; if it is text, {_ADVICE}")
    return Source(path, raw, encoding, labelled)


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
