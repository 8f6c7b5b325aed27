"""The lines of a file or a pipe of any length, with only a few of them in memory."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..documents.source import MAX_BYTES
from ..errors import GujiNerError

Line = tuple[int, str]
"""Its number, and its text without the line break."""

_CHUNK = 1 << 19


def lines_in(path: Path, encoding: str | None) -> Iterator[Line]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for lines in lines_as_they_come(file, str(path), encoding):
                yield from lines
    except (OSError, EOFError, zlib.error) as error:
        raise GujiNerError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def lines_as_they_come(
    stream: io.BufferedIOBase, name: str, encoding: str | None
) -> Iterator[list[Line]]:
    """Each list has the lines that were there to be read, so a pipe is never waited on for more."""
    try:
        "".encode(encoding or "utf-8")  # fails for codecs such as zlib too
    except LookupError:
        raise GujiNerError(f"unknown --encoding {encoding!r}") from None
    codec = codecs.getincrementaldecoder(encoding or "utf-8")()
    decoder = io.IncrementalNewlineDecoder(codec, translate=True)
    number, pieces, waiting = 1, [], 0
    while True:
        chunk = stream.read1(_CHUNK)
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object[: error.start].count(b"\n")
            raise GujiNerError(
                f"{name}:{number}: is not {encoding or 'UTF-8'}; name its encoding with "
                "--encoding, such as gb18030, big5 or utf-16"
            ) from None
        pieces.append(text)
        waiting += len(chunk)
        if "\n" in text or not chunk:
            *lines, rest = "".join(pieces).split("\n")
            if rest and not chunk:
                lines.append(rest)
            if lines:
                yield [(n, line.removeprefix("\ufeff")) for n, line in enumerate(lines, number)]
            number, pieces, waiting = number + len(lines), [rest], 0
        if not chunk:
            return
        if waiting > MAX_BYTES:
            raise GujiNerError(
                f"{name}:{number}: a line is over the limit of {MAX_BYTES // 10**6} MB"
            )
