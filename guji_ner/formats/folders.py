"""Finding the files that a user means by a list of files and folders."""

import gzip
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..documents.source import beside, suffix
from ..errors import GujiNerError
from . import brat
from .catalogue import FORMATS, SUFFIXES

logger = logging.getLogger(__name__)

# What a downloaded repository has beside its texts, by name in lower case without a suffix.
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "copying", "thumbs", "desktop")


def find_files(inputs: Iterable[Path], output: Path | None = None) -> dict[Path, Path]:
    """Each file, and its name within the folder that it was found in.

    What an earlier run wrote to `output` is passed over.
    """
    files = {}
    for given in inputs:
        if not given.is_dir():
            files[given] = Path(given.name)
            continue
        found = {path: path.relative_to(given) for path in _texts_in(given, output)}
        if not found:
            raise GujiNerError(f"{given} holds no {', '.join(SUFFIXES)} file")
        files |= found
    return files


def with_companions(files: Iterable[Path]) -> Iterator[Path]:
    """All that is read for these files: brat's come in pairs."""
    for path in files:
        yield path
        if path.suffix.lower() == ".ann":
            yield beside(path, ".txt")
        elif brat.is_text_of_a_pair(path):
            yield beside(path, ".ann")


def _texts_in(folder: Path, output: Path | None) -> Iterator[Path]:
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        name = path.relative_to(folder)
        if any(part.startswith(".") for part in name.parts):
            continue
        if output is not None and _is_earlier_result(path, folder, output):
            continue
        if brat.is_text_of_a_pair(path):  # it is read with its .ann
            continue
        if path.stem.lower() in _ABOUT_THE_FOLDER:
            logger.info("%s is passed over", path)
        elif suffix(path) in SUFFIXES:
            yield path
        elif suffix(path) in FORMATS["html"].suffixes:
            logger.warning("%s is skipped: a page is read only if it is named", path)
        else:
            logger.warning("%s is skipped: its suffix names no format that is read", path)


def _is_earlier_result(path: Path, folder: Path, output: Path) -> bool:
    """Whether `path` is in the output folder, or is the output file and none of the texts."""
    parents = [(folder / parent).resolve() for parent in path.relative_to(folder).parents[:-1]]
    if output.resolve() in parents:
        return True
    if output.resolve() != path.resolve():
        return False
    if suffix(path) not in SUFFIXES:
        return True
    # In a result of several files, the first record names the one that it came from.
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        made_from = re.search(rb'"file": "([^"]+)"', file.read(2000))
    if not made_from:
        return False
    source = Path(made_from[1].decode(errors="replace")).resolve()
    return source != path.resolve() and source.is_relative_to(folder.resolve())
