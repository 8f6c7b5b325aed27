"""The results of one dataset, gathered by cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from .grids import Cell, Grid
from .results import Row, cell_of
from .statistics import Estimate, bootstrap, mean


@dataclass(frozen=True)
class Outcome:
    """One dataset's rows. A cell has one for each seed."""

    grid: Grid
    dataset: str
    rows: dict[Cell, list[Row]]  # the cells that have been run, in the grid's order

    @property
    def setup(self) -> dict[str, Any]:
        """The settings and data, which all its rows share."""
        return next(iter(self.rows.values()))[0]["setup"]

    @cached_property
    def f1(self) -> dict[Cell, Estimate]:
        return {cell: bootstrap(rows) for cell, rows in self.rows.items()}

    def average(self, cell: Cell, figure: str) -> float:
        return fmean(row[figure] for row in self.rows[cell])

    def mean_f1(self, cells: Sequence[Cell]) -> Estimate | None:
        """None until all of the cells have been run."""
        return mean([self.f1[cell] for cell in cells]) if set(cells) <= set(self.rows) else None

    def paper_f1(self, cells: Sequence[Cell]) -> float | None:
        """Their mean in the paper, from 0 to 1. None for a dataset that it does not have."""
        figures = self.grid.published.get(self.dataset)
        return fmean(figures[self.grid.cells.index(c)] for c in cells) / 100 if figures else None


def outcomes(grid: Grid, rows: Sequence[Row]) -> list[Outcome]:
    """One for each dataset. Of rows that repeat a cell and seed, the last counts."""
    found: dict[str, dict[Cell, dict[int, Row]]] = {}
    for row in rows:
        found.setdefault(row["dataset"], {}).setdefault(cell_of(grid, row), {})[row["seed"]] = row
    return [
        Outcome(grid, dataset, {c: list(cells[c].values()) for c in grid.cells if c in cells})
        for dataset, cells in sorted(found.items())
    ]
