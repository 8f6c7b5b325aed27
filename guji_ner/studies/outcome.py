"""The results of one dataset, gathered by cell."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from .grids import Cell, Grid
from .results import Row, cell_of, key_of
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

    def mean_f1(self, cells: Sequence[Cell], score: str = "strict") -> Estimate | None:
        """None until all of the cells have been run. Older rows have only the strict counts."""
        if not set(cells) <= set(self.rows):
            return None
        if not all(key_of(score, "by_sentence") in row for c in cells for row in self.rows[c]):
            return None
        if score == "strict":
            return mean([self.f1[cell] for cell in cells])
        return mean([bootstrap(self.rows[cell], score) for cell in cells])

    def f1_by_seed(self, cells: Sequence[Cell], score: str = "strict") -> dict[int, float]:
        """The mean of the cells, for each seed with which all of them have been run."""
        figures = defaultdict(list)
        for cell in cells:
            for row in self.rows[cell]:
                figures[row["seed"]].append(row[key_of(score, "f1")])
        return {seed: fmean(own) for seed, own in figures.items() if len(own) == len(cells)}

    def paper_f1(self, cells: Sequence[Cell]) -> float | None:
        """Their mean in the paper, from 0 to 1. None for a dataset or cell that it lacks."""
        figures = self.grid.published.get(self.dataset)
        if not figures or not set(cells) <= set(self.grid.cells):
            return None
        return fmean(figures[self.grid.cells.index(cell)] for cell in cells) / 100


def outcomes(grid: Grid, rows: Sequence[Row]) -> list[Outcome]:
    """One for each dataset. Of rows that repeat a cell and seed, the last counts."""
    found: dict[str, dict[Cell, dict[int, Row]]] = {}
    for row in rows:
        found.setdefault(row["dataset"], {}).setdefault(cell_of(grid, row), {})[row["seed"]] = row
    return [
        Outcome(grid, dataset, {c: list(cells[c].values()) for c in grid.all_cells if c in cells})
        for dataset, cells in sorted(found.items())
    ]
