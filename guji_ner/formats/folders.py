"""Finding the files that a user means by a list of files and folders."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..documents.source import suffix
from ..errors import GujiNerError
from . import brat
from .table import SUFFIXES

logger = logging.getLogger(__name__)

# What a downloaded repository has beside its texts, by name in lower case without a suffix.
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "copying", "thumbs", "desktop")


def find_files(inputs: Iterable[Path], output: Path | None = None) -> dict[Path, Path]:
    """Each file, and its name within the folder that it was found in. `output` is passed over."""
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


def _texts_in(folder: Path, output: Path | None) -> Iterator[Path]:
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        name = path.relative_to(folder)
        if any(part.startswith(".") for part in name.parts):
            continue
        places = [(folder / place).resolve() for place in (name, *name.parents[:-1])]
        if output is not None and output.resolve() in places:
            continue
        if brat.is_text_of_a_pair(path):  # it is read with its .ann
            continue
        if path.stem.lower() in _ABOUT_THE_FOLDER:
            logger.info("%s is passed over", path)
        elif suffix(path) in SUFFIXES:
            yield path
        else:
            logger.warning("%s is skipped: its suffix names no format that is read", path)
