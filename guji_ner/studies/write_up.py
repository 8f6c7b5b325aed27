"""A study's results as Markdown tables, ours beside the paper's."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from statistics import stdev

from ..evaluation.report import escape, percent, table
from .grids import ABLATION, Cell, Grid
from .outcome import Outcome
from .results import PRECISIONS
from .statistics import DRAWS, Estimate

Sides = tuple[tuple[Outcome, list[Cell]], tuple[Outcome, list[Cell]]]
"""The cells that a claim says are better, and those that it says are worse."""

_METHOD = f"""\
F1 is strict, in percent, from the last epoch's weights, and the mean over seeds. Intervals are 95%
bootstrap intervals, from {DRAWS} draws of the dev sentences and of the seeds; with one seed they
leave out the noise of training. Differences use the same draws on both sides, and p is the
two-sided paired bootstrap test, not corrected for the number of comparisons. "Ill-formed" is the
share of sentences with a broken run of tags. "Lenient" is the F1 of seqeval's default mode, which
takes such runs for guesses. "Constrained" is the F1 of the same weights under the best legal path.
"Spread" is the standard deviation of F1 over the seeds. "Largest transition" is the size of the
CRF's largest score, which starts at 0. A fast CRF is our own cell, whose transitions learn 300
times as fast as the rest. The paper's figures come from another backbone and split: compare
differences, not levels."""

_HOW_CLAIMS_ARE_JUDGED = """\
A claim is held if the interval of its gain is above 0, and not held if it is below. "Ahead" counts
the seeds with which the gain is above 0. The last columns judge the claim by the lenient F1."""


def markdown(grid: Grid, outcomes: Sequence[Outcome]) -> str:
    """The method, a table for each dataset, the paper's claims, and how its rule Γ chose."""
    parts = [f"# The {grid.name} grid of {grid.paper}", _METHOD]
    parts.append(f"![F1 of each cell, ours and the paper's]({grid.name}.png)")
    for outcome in outcomes:
        parts += [f"## {escape(outcome.dataset)}", _setup(outcome), _cells(outcome)]
    claims = [row for outcome in outcomes for row in _claims(outcome)]
    if grid is ABLATION:
        claims += _more_data(outcomes)
    if claims:
        header = ["Claim", "Dataset", "Verdict", "Gain", "95% interval", "p", "Paper's gain"]
        header += ["Ahead", "Lenient verdict", "Lenient gain", "95% interval"]
        parts += ["## Claims", _HOW_CLAIMS_ARE_JUDGED, table(header, claims, text_columns=3)]
    choices = [row for o in outcomes for row in _selection(o)] if grid is ABLATION else []
    if choices:
        header = ["Dataset", "Γ chooses", "Because", "Best cell", "F1 lost", "95% interval"]
        caveat = "The best cell is picked on the same dev data, which overstates the loss."
        parts += [
            "## Model selection",
            caveat,
            table([*header, "p", "Lost in the paper"], choices, 4),
        ]
    return "\n\n".join(parts) + "\n"


def _setup(outcome: Outcome) -> str:
    setup = outcome.setup
    depth = (
        f"cut to {setup['encoder_layers']} layers" if setup["encoder_layers"] else "at full depth"
    )
    steps = setup.get("max_steps", -1)
    length = f"{steps} steps" if steps > 0 else f"{setup['num_train_epochs']:g} epochs"
    head = " with a new head" if setup.get("new_head") else ""
    cells = outcome.grid.cells
    return escape(
        f"{setup['backbone']} {depth}{head}, recipe {setup['recipe']}, {length} on "
        f"{setup['sentences']} sentences, scored on {setup['dev_name']}. "
        f"{len(outcome.rows.keys() & cells)} of {len(cells)} cells have been run{_bf16(outcome)}."
    )


def _bf16(outcome: Outcome) -> str:
    """A clause on the precision of training, unless all of it was in fp32."""
    used = {cell: [row["setup"].get("bf16") for row in rows] for cell, rows in outcome.rows.items()}
    if all(map(all, used.values())):
        return ", in bf16"
    some = [outcome.grid.label(cell) for cell, seeds in used.items() if any(seeds)]
    return f", in differing precisions (bf16 for {', '.join(some)})" if some else ""


def _cells(outcome: Outcome) -> str:
    """Each cell's figures, and its gain over the first."""
    reference = next(iter(outcome.rows))
    rows = []
    for cell, f1 in outcome.f1.items():
        paper = outcome.paper_f1([cell])
        gain = _difference(f1.minus(outcome.f1[reference])) if cell != reference else [""] * 3
        further = ("ill_formed_sentences", "lenient_f1", "constrained_f1")
        by_seed = outcome.f1_by_seed([cell]).values()
        transitions = [row.get("largest_transition") for row in outcome.rows[cell]]
        rows.append(
            [
                outcome.grid.label(cell),
                len(outcome.rows[cell]),
                percent(f1.value),
                " to ".join(map(percent, f1.interval())),
                "" if paper is None else percent(paper),
                *gain,
                *(percent(outcome.average(cell, figure)) for figure in further),
                percent(stdev(by_seed)) if len(by_seed) > 1 else "",
                "" if None in transitions else f"{outcome.average(cell, 'largest_transition'):.2f}",
            ]
        )
    header = ["Cell", "Seeds", "F1", "95% interval", "Paper", "Gain on first", "95% interval", "p"]
    header += ["Ill-formed", "Lenient", "Constrained", "Spread", "Largest transition"]
    return table(header, rows)


def _claims(outcome: Outcome) -> Iterator[list[str]]:
    """For the paper's own datasets, what it claims of them. For any other, every claim."""
    grid = outcome.grid
    for claim in grid.claims:
        if outcome.dataset in claim.datasets or outcome.dataset not in grid.published:
            sides = (outcome, grid.matching(claim.better)), (outcome, grid.matching(claim.worse))
            yield from _claim(claim.statement, outcome.dataset, sides, claim.score)


def _more_data(outcomes: Sequence[Outcome]) -> Iterator[list[str]]:
    """Datasets that differ only in their training data, as the hybrid set does from B."""
    may_differ = {"train", "sentences", "gamma", "keep_types", "drop_types", "rename_types"}

    def shared(outcome: Outcome) -> dict[str, object]:
        return {key: outcome.setup[key] for key in outcome.setup.keys() - may_differ - PRECISIONS}

    for more, less in permutations(outcomes, 2):
        cells = [cell for cell in more.grid.cells if cell in more.rows and cell in less.rows]
        has_more = more.setup["sentences"] > less.setup["sentences"]
        if cells and has_more and shared(more) == shared(less):
            both = f"{more.dataset} against {less.dataset}"
            yield from _claim("More data helps", both, ((more, cells), (less, cells)))


def _claim(
    statement: str, dataset: str, sides: Sides, score: str = "strict"
) -> Iterator[list[str]]:
    """One row, or none until all the cells of both sides have been run."""
    gain = _gain(sides, score)
    if not gain:
        return
    high, low = (outcome.paper_f1(cells) for outcome, cells in sides)
    paper = _signed(high - low) if high and low else ""
    better, worse = (outcome.f1_by_seed(cells, score) for outcome, cells in sides)
    seeds = better.keys() & worse.keys()
    ahead = f"{sum(better[seed] > worse[seed] for seed in seeds)} of {len(seeds)}"
    lenient = _gain(sides, "lenient") if score == "strict" else None
    leniently = [lenient.verdict(), *_difference(lenient)[:2]] if lenient else [""] * 3
    yield [statement, dataset, gain.verdict(), *_difference(gain), paper, ahead, *leniently]


def _gain(sides: Sides, score: str) -> Estimate | None:
    better, worse = (outcome.mean_f1(cells, score) for outcome, cells in sides)
    return better.minus(worse) if better and worse else None


def _selection(outcome: Outcome) -> Iterator[list[str]]:
    """The cell that Γ chooses against the best one. No row until all that it could choose ran."""
    grid, gamma = outcome.grid, outcome.setup["gamma"]
    (choice,) = grid.matching({"bilstm": False, "crf": gamma["head"] == "crf", "lc": True})
    if outcome.mean_f1(grid.matching({"bilstm": False})):
        best = max(
            (c for c in grid.cells if c in outcome.f1), key=lambda cell: outcome.f1[cell].value
        )
        lost = outcome.f1[best].minus(outcome.f1[choice])
        theirs = outcome.paper_f1([choice])
        paper = _signed(max(grid.published[outcome.dataset]) / 100 - theirs) if theirs else ""
        names = [outcome.dataset, grid.label(choice), gamma["reason"], grid.label(best)]
        yield [*names, *_difference(lost), paper]


def _difference(gain: Estimate) -> list[str]:
    return [
        _signed(gain.value),
        " to ".join(map(_signed, gain.interval())),
        f"{gain.p_value():.3f}",
    ]


def _signed(share: float) -> str:
    return f"{100 * share:+.2f}"
