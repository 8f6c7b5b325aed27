"""Finding the files that a user means by a list of files and folders."""

import logging
from collections.abc import Iterable
from pathlib import Path

from ..documents.source import suffix
from ..errors import GujiNerError
from . import SUFFIXES

logger = logging.getLogger(__name__)


def find_files(inputs: Iterable[Path], output: Path | None = None) -> dict[Path, Path]:
    """Each file, and its name within the folder that it was found in. `output` is passed over."""
    files = {}
    for given in inputs:
        if not given.is_dir():
            files[given] = Path(given.name)
            continue
        found = {}
        for path in sorted(filter(Path.is_file, given.rglob("*"))):
            name = path.relative_to(given)
            places = [(given / place).resolve() for place in (name, *name.parents[:-1])]
            earlier_result = output is not None and output.resolve() in places
            brat_text = path.suffix == ".txt" and path.with_suffix(".ann").is_file()
            if earlier_result or brat_text or any(part.startswith(".") for part in name.parts):
                continue
            if suffix(path) in SUFFIXES:
                found[path] = name
            else:
                logger.warning("%s is skipped: its suffix names no known format", path)
        if not found:
            raise GujiNerError(f"{given} holds no {', '.join(SUFFIXES)} file")
        files |= found
    return files
