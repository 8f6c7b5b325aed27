"""The two grids, and what the papers report and claim about them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

Cell = tuple[Any, ...]
"""A value for each of a grid's factors."""

# Transitions start at 0, and at the papers' learning rates they stay near it. So we add a third
# value of the factor "crf": one whose transitions learn fast enough to matter.
FAST = "fast"
_FAST_RATE = 300.0


class Claim(NamedTuple):
    """The cells that match `better` score higher, on average, than those that match `worse`."""

    statement: str
    better: Mapping[str, Any]
    worse: Mapping[str, Any]
    datasets: tuple[str, ...]  # those for which the paper says so, or we ask
    score: str = "strict"  # or "constrained", which judges the weights under the best legal path


@dataclass(frozen=True)
class Grid:
    """One paper's experiment: every combination of its factors' values is a cell."""

    name: str
    paper: str
    recipe: str
    factors: Mapping[str, tuple[Any, ...]]  # the first value of each makes the reference cell
    published: Mapping[str, tuple[float, ...]]  # F1 in percent, in the order of `cells`
    claims: tuple[Claim, ...]
    fast_cells: tuple[Cell, ...]  # ours, and run only if asked for

    @property
    def cells(self) -> list[Cell]:
        """The paper's."""
        return list(product(*self.factors.values()))

    @property
    def all_cells(self) -> list[Cell]:
        return [*self.cells, *self.fast_cells]

    def levels(self, cell: Cell) -> dict[str, Any]:
        """The cell's value of each factor, by name."""
        return dict(zip(self.factors, cell, strict=True))

    def matching(self, levels: Mapping[str, Any]) -> list[Cell]:
        """The cells that have these values, whatever their others. Ours must be named."""
        cells = self.fast_cells if levels.get("crf") == FAST else self.cells
        return [cell for cell in cells if levels.items() <= self.levels(cell).items()]

    def label(self, cell: Cell) -> str:
        """Such as "CRF + LC": a factor that is on by its name, and a choice by its value."""
        levels = self.levels(cell).items()
        parts = (_LABELS.get((factor, value), value) for factor, value in levels if value)
        return " + ".join(parts) or "plain"


# LC is Hua and Xu's logits-constrained decoding, which is "greedy" here.
_LABELS: dict[tuple[str, object], str] = {
    ("bilstm", True): "BiLSTM",
    ("crf", True): "CRF",
    ("crf", FAST): "fast CRF",
    ("lc", True): "LC",
}
_PLAIN = {"bilstm": False, "crf": False, "lc": False}
_LC = _PLAIN | {"lc": True}
_CRF = _PLAIN | {"crf": True}
_BOTH = _CRF | {"lc": True}
_FAST_CRF = _PLAIN | {"crf": FAST}
_SETS = ("A", "B", "C")

ABLATION = Grid(
    name="ablation",
    paper="Hua and Xu",
    recipe="hua2025",
    factors=dict.fromkeys(("bilstm", "crf", "lc"), (False, True)),
    published={  # tables 2, 3, 4 and 6
        "A": (91.80, 92.69, 91.43, 92.13, 90.16, 89.76, 88.50, 89.47),
        "B": (92.36, 92.18, 92.78, 93.08, 86.17, 85.94, 91.00, 90.12),
        "C": (80.67, 82.62, 81.12, 83.14, 73.83, 75.47, 76.02, 78.04),
        "hybrid": (93.69, 93.95, 94.65, 94.39, 89.64, 89.57, 83.64, 94.01),
    },
    claims=(
        Claim("LC beats plain argmax", _LC, _PLAIN, ("A", "C")),
        Claim("LC beats a CRF", _LC, _CRF, ("A", "C")),
        Claim("A CRF beats plain argmax", _CRF, _PLAIN, ("B", "hybrid")),
        Claim("CRF + LC beats LC alone", _BOTH, _LC, ("B", "hybrid")),
        Claim("CRF + LC beats a CRF alone", _BOTH, _CRF, ("B", "hybrid")),
        Claim("LC alone beats CRF + LC", _LC, _BOTH, ("A", "C")),
        Claim(
            "Leaving out the BiLSTM helps", {"bilstm": False}, {"bilstm": True}, (*_SETS, "hybrid")
        ),
        Claim("A fast CRF beats plain argmax", _FAST_CRF, _PLAIN, _SETS),
        Claim("A fast CRF beats LC", _FAST_CRF, _LC, _SETS),
        Claim("A fast CRF beats the best legal path", _FAST_CRF, _PLAIN, _SETS, "constrained"),
    ),
    fast_cells=((False, FAST, False),),
)

SCHEDULERS = Grid(
    name="schedulers",
    paper="Lin et al.",
    recipe="lin2025",
    factors={"scheduler": ("linear", "cosine", "constant"), "crf": (False, True)},
    published={  # table 1
        "A": (92.21, 92.14, 91.98, 92.01, 88.03, 88.61),
        "B": (87.24, 89.03, 85.68, 85.70, 83.96, 83.22),
        "C": (80.67, 83.11, 79.50, 80.73, 77.71, 76.20),
    },
    claims=(
        Claim("Linear beats cosine", {"scheduler": "linear"}, {"scheduler": "cosine"}, _SETS),
        Claim("Linear beats constant", {"scheduler": "linear"}, {"scheduler": "constant"}, _SETS),
        Claim(
            "With linear, a CRF beats softmax",
            {"scheduler": "linear", "crf": True},
            {"scheduler": "linear", "crf": False},
            _SETS,
        ),
        Claim(
            "With linear, a fast CRF beats softmax",
            {"scheduler": "linear", "crf": FAST},
            {"scheduler": "linear", "crf": False},
            _SETS,
        ),
    ),
    fast_cells=(("linear", FAST),),
)

GRIDS = {grid.name: grid for grid in (ABLATION, SCHEDULERS)}


def settings_of(levels: Mapping[str, Any]) -> dict[str, Any]:
    """A cell in the words of `guji-ner train`."""
    settings: dict[str, Any] = {
        "head": "crf" if levels["crf"] else "softmax",
        "decoding": "greedy" if levels.get("lc") else "unconstrained",
    }
    if levels["crf"] == FAST:
        settings["crf_rate"] = _FAST_RATE
    names = {"bilstm": "bilstm", "scheduler": "lr_scheduler_type"}
    return settings | {name: levels[factor] for factor, name in names.items() if factor in levels}
