"""The rows of the tables: our own beside this file, and those of the package sanmiao."""

import csv
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path


def own_rows(name: str) -> Iterator[list[str]]:
    """The columns of each line that is no comment. A dash gives an empty one."""
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            yield ["" if cell == "-" else cell for cell in line.split()]


def listed(cell: str) -> tuple[str, ...]:
    return tuple(cell.split(",")) if cell else ()


def sanmiao_file(name: str) -> Path:
    """Found without importing sanmiao, whose pandas would take longer than all the resolving."""
    package = find_spec("sanmiao")
    assert package is not None and package.origin  # noqa: PT018
    return Path(package.origin).with_name("data") / f"{name}.csv"


def sanmiao_rows(name: str) -> list[dict[str, str]]:
    with sanmiao_file(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def whole(cell: str) -> int:
    """sanmiao writes many whole numbers as 437.0."""
    return int(float(cell))
