"""A study's results as a picture: one panel for each dataset."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from .grids import Grid
from .outcome import Outcome


def save_plot(grid: Grid, outcomes: Sequence[Outcome], path: Path) -> None:
    """A line for each cell: our F1 with its interval, and the paper's."""
    cells = [c for c in grid.all_cells if c in grid.cells or any(c in o.rows for o in outcomes)]
    figure = Figure(figsize=(2 + 3 * len(outcomes), 4), layout="constrained")
    (panels,) = figure.subplots(1, len(outcomes), sharey=True, squeeze=False)
    for panel, outcome in zip(panels, outcomes, strict=True):
        rows = [cells.index(cell) for cell in outcome.f1]
        low, high = zip(*(f1.interval() for f1 in outcome.f1.values()), strict=True)
        panel.hlines(rows, [100 * x for x in low], [100 * x for x in high], color="C0")
        ours = [100 * f1.value for f1 in outcome.f1.values()]
        panel.plot(ours, rows, "o", color="C0", label="ours, with 95% interval")
        if outcome.dataset in grid.published:
            published = grid.published[outcome.dataset]
            panel.plot(published, range(len(published)), "x", color="C1", label=grid.paper)
        panel.set_title(outcome.dataset, parse_math=False)
        panel.set_xlabel("F1, %")
        panel.grid(alpha=0.3)
    panels[0].set_yticks(range(len(cells)), [grid.label(cell) for cell in cells])
    panels[0].set_ylim(len(cells) - 0.5, -0.5)
    legend = {line.get_label(): line for panel in panels for line in panel.get_lines()}
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)
