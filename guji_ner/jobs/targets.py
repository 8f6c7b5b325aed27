"""Where each result stands in an output folder."""

import re
from collections.abc import Iterable
from itertools import count, takewhile
from pathlib import Path

from .. import formats
from ..errors import GujiNerError
from .parts import Shard

_NOT_IN_A_NAME = re.compile('[\0-\x1f<>:"|?*]')
_LONGEST_NAME = 60  # characters, which take up to 240 bytes


def one_target_each(
    names: dict[Path, Path], folder: Path, form: str
) -> dict[Path | None, list[Path]]:
    """Each result stands in `folder` where its input stood in the folder that it was found in."""
    row = formats.FORMATS[form]
    if row.gathers:
        raise GujiNerError(f"{form} gathers all inputs in one file, but {folder} is a folder")
    inputs: dict[Path | None, list[Path]] = {}
    for path, name in names.items():
        target = (folder / _unzipped(name)).with_suffix(row.suffix)
        if target in inputs:
            raise GujiNerError(f"{inputs[target][0]} and {path} would both be written to {target}")
        inputs[target] = [path]
    return inputs


def targets_of_held_files(files: Iterable[str], folder: Path, suffix: str) -> dict[str, Path]:
    """For the files that the records of one input name, below the folder that all of them share.

    A record may say anything, so only plain names are taken from it and none leads out of `folder`.
    """
    steps = {file: _plain_steps(file) for file in files}
    levels = zip(*(own[:-1] for own in steps.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    targets, taken = {}, set()
    for file, own in steps.items():
        stem = folder.joinpath(*own[shared:-1], _unzipped(Path(own[-1])).stem)
        names = (f"{stem}{'' if n == 1 else f'-{n}'}{suffix}" for n in count(1))
        name = next(each for each in names if each.casefold() not in taken)
        taken.add(name.casefold())
        targets[file] = Path(name)
    return targets


def with_shard_name(name: Path, shard: Shard) -> Path:
    plain = _unzipped(name)
    return plain.with_name(f"{plain.stem}-{shard.name}{plain.suffix}")


def _plain_steps(file: str) -> list[str]:
    steps = (_NOT_IN_A_NAME.sub("_", step)[:_LONGEST_NAME] for step in re.split(r"[/\\]", file))
    return [plain for step in steps if (plain := step.strip(". "))] or ["text"]


def _unzipped(name: Path) -> Path:
    return name.with_suffix("") if name.suffix.lower() == ".gz" else name
