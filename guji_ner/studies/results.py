"""A study's results file: one line of JSON for each dataset, cell and seed."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import GujiNerError
from .grids import Cell, Grid

FORMAT_VERSION = 2
# Version 1 left these settings out of a row's setup where they had these values.
_UNSTATED_IN_VERSION_1 = {
    "context": False,
    "drop_punctuation": 0.0,
    "head_rate": 1.0,
    "crf_rate": 1.0,
    "fold": False,
    "calibrate": False,
    "companion": False,
}

Row = dict[str, Any]
PRECISIONS = {"bf16", "fp16"}  # these follow the hardware, on which a study need not stay


def results_path(folder: Path, grid: Grid) -> Path:
    return folder / f"{grid.name}.jsonl"


def cell_of(grid: Grid, row: Row) -> Cell:
    return tuple(row[factor] for factor in grid.factors)


def key_of(score: str, figure: str) -> str:
    """A row has "f1" and "by_sentence" for the strict score, "lenient_f1" and so on for others."""
    return figure if score == "strict" else f"{score}_{figure}"


def read_rows(path: Path) -> list[Row]:
    """Empty if there is no file yet."""
    rows = []
    lines = path.read_bytes().splitlines() if path.exists() else []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            newer = row["format_version"] > FORMAT_VERSION
        except (ValueError, KeyError, TypeError):
            raise GujiNerError(f"{path}:{number}: not a study's result; remove this line") from None
        if newer:
            raise GujiNerError(f"{path}:{number}: written by a later guji-ner; upgrade it")
        if row["format_version"] == 1 and "setup" in row:  # the benchmarks' rows have none
            row["setup"] = _UNSTATED_IN_VERSION_1 | row["setup"]
        rows.append(row)
    return rows


def append_rows(path: Path, rows: Sequence[Row]) -> None:
    """In one write, so that studies of several datasets can share the file."""
    versioned = ({**row, "format_version": FORMAT_VERSION} for row in rows)
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in versioned)
    text = "".join(lines)
    if path.exists() and path.read_bytes()[-1:] not in (b"", b"\n"):  # as an editor may leave it
        text = "\n" + text
    with path.open("ab", buffering=0) as file:
        file.write(text.encode())
        os.fsync(file.fileno())
