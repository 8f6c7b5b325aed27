"""The report and the plot that stand beside a study's results."""

from pathlib import Path

from ..errors import GujiNerError
from ..system.outputs import output_file
from .grids import Grid
from .outcome import outcomes
from .plot import save_plot
from .results import read_rows, results_path
from .write_up import markdown


def check_report_is_ours(grid: Grid, folder: Path) -> None:
    """A study replaces its report and plot, but not someone else's files of the same names."""
    results = results_path(folder, grid)
    for path in results.with_suffix(".md"), results.with_suffix(".png"):
        if path.exists() and not results.exists():
            raise GujiNerError(f"{path} exists and is no study's; choose another --output")


def write_report(grid: Grid, folder: Path) -> str:
    """Write both from the results so far, and give the report."""
    results = results_path(folder, grid)
    found = outcomes(grid, read_rows(results))
    if not found:
        raise GujiNerError(f"{results} has no results; give --train to make some")
    report = markdown(grid, found)
    with output_file(results.with_suffix(".md"), overwrite=True) as stream:
        stream.write(report)
    save_plot(grid, found, results.with_suffix(".png"))
    return report
