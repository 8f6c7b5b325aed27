"""Going on after a file that cannot be read."""

import logging
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

from ..documents.document import Document
from ..errors import GujiNerError

logger = logging.getLogger(__name__)


_Read = TypeVar("_Read", bound=Iterable[Any])


class FileReader(Generic[_Read]):
    """Reads file after file. If it `goes_on`, a bad one is reported, counted and passed over."""

    def __init__(self, read: Callable[[Path], _Read], goes_on: bool) -> None:
        self._read = read
        self._goes_on = goes_on
        self.failed: set[Path] = set()

    def each(self, paths: Iterable[Path]) -> Iterator[tuple[Path, _Read]]:
        for path in paths:
            try:
                documents = self._read(path)
            except GujiNerError as error:
                if not self._goes_on:
                    raise
                logger.error("%s", error)
                self.failed.add(path)
            else:
                yield path, documents

    def all(self, paths: Iterable[Path]) -> list[Document]:
        return [document for _, documents in self.each(paths) for document in documents]

    def raise_if_any_failed(self, files: int) -> None:
        """For the very end, once the good files have been done."""
        if self.failed:
            raise GujiNerError(f"{len(self.failed)} of {files} files could not be read")
