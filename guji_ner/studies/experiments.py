"""Training and scoring the cells of a grid that its results file does not have yet."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, product
from pathlib import Path
from typing import Any

from seqeval.metrics.sequence_labeling import get_entities

from ..characters import position_starts
from ..documents.document import Document, tag_sequence
from ..documents.marking import marked_types
from ..documents.marks import Span
from ..errors import GujiNerError
from ..evaluation.analysis import analyse
from ..evaluation.report import percent
from ..evaluation.scores import METRICS, figures, score
from ..formats.conll import with_inside
from ..hub.loading import load_pipeline
from ..jobs.finding import tag_documents
from ..origin import public_name
from ..system.processes import require_one
from ..training.data import cut
from ..training.fine_tuning import fit
from ..training.folder import RunFolder
from ..training.plan import Plan, digest
from .grids import Cell, Grid, settings_of
from .results import PRECISIONS, Row, append_rows, cell_of, read_rows, results_path

logger = logging.getLogger(__name__)


def chosen_cells(grid: Grid, overrides: Mapping[str, Any], fast_crf: bool) -> list[Cell]:
    """A flag for something that the grid varies narrows the grid."""
    cells = [
        cell
        for cell in (grid.all_cells if fast_crf else grid.cells)
        if all(overrides.get(k, v) == v for k, v in settings_of(grid.levels(cell)).items())
    ]
    if not cells:
        raise GujiNerError(f"no cell of the {grid.name} grid has these settings")
    return cells


def run_study(
    grid: Grid, cells: Sequence[Cell], plan: Plan, dataset: str, seeds: Sequence[int], folder: Path
) -> None:
    """Append a row to the results for each seed and cell that has none for this `dataset`."""
    _check_plan(plan)
    # A trained head would favour the cells that can take it over, those without a BiLSTM.
    plan = replace(plan, keeps_head=not plan.backbone_is_tagger)
    rule = plan.settings.sentence_ends, plan.settings.closing_marks
    dev = [sentence for document in plan.dev for sentence in cut(document, *rule)]
    setup = _setup(grid, plan, dev)
    path = results_path(folder, grid)
    earlier = [row for row in read_rows(path) if row["dataset"] == dataset]
    _require_same_setup(earlier, setup, path)

    done = {(row["seed"], cell_of(grid, row)) for row in earlier}
    wanted = list(product(dict.fromkeys(seeds), cells))
    left = [job for job in wanted if job not in done]
    logger.info("%s: %d of %d cells are left to run", dataset, len(left), len(wanted))
    for (seed, training), jobs in groupby(left, lambda job: (job[0], _training(grid, job[1]))):
        logger.info("%s: training %s, seed %d", dataset, training, seed)
        name = hashlib.sha256(json.dumps([dataset, setup, seed, training]).encode()).hexdigest()
        work = folder / "unfinished" / name[:12]
        if not (work / "config.json").exists():
            fit(_varied(plan, training, seed), RunFolder(work, overwrite=True))
        ner = load_pipeline(str(work), "cpu" if plan.arguments.get("use_cpu") else None)
        constrained = list(tag_documents(dev, ner.tagger(decoding="constrained")))
        crf = ner.model.crf
        moved = {"largest_transition": crf.transitions.abs().max().item()} if crf else {}
        for _, cell in jobs:
            decoding = settings_of(grid.levels(cell))["decoding"]
            predicted = list(tag_documents(dev, ner.tagger(decoding=decoding)))
            row = {"dataset": dataset, **grid.levels(cell), "seed": seed}
            row |= measure(dev, predicted, constrained, plan.windows) | moved | {"setup": setup}
            append_rows(path, [row])
            logger.info("%s: %s has F1 %s", dataset, grid.label(cell), percent(row["f1"]))
        shutil.rmtree(work)
        with suppress(OSError):  # another study may be at work there
            work.parent.rmdir()


def _check_plan(plan: Plan) -> None:
    if not plan.dev:
        raise GujiNerError("a study needs --dev, or a --dev-fraction above 0")
    if plan.settings.loss != "plain":
        raise GujiNerError("a study needs the plain loss, which alone suits every decoding")
    require_one("a study", "; give each GPU a dataset of its own")
    if plan.settings.context:
        raise GujiNerError("a study scores sentence by sentence, so it cannot use --context")
    if any(marked_types(document) is not None for document in plan.dev):
        raise GujiNerError("a study's dev data must mark every type")


def _require_same_setup(earlier: Sequence[Row], setup: dict[str, Any], path: Path) -> None:
    """Cells can be compared only if nothing else differs between them."""
    for row in earlier:
        compared = (row["setup"] | setup).keys() - PRECISIONS
        changed = sorted(key for key in compared if row["setup"].get(key) != setup.get(key))
        if changed:
            raise GujiNerError(
                f"{path} has results for {row['dataset']} with other {', '.join(changed)}; "
                "choose another --dataset or --output"
            )


def _training(grid: Grid, cell: Cell) -> dict[str, Any]:
    """What must be trained for a cell. One training serves every decoding."""
    return {k: v for k, v in settings_of(grid.levels(cell)).items() if k != "decoding"}


def _varied(plan: Plan, training: Mapping[str, Any], seed: int) -> Plan:
    """With no dev data, the last epoch is kept, and nothing is chosen by the figures reported."""
    ours = {name: value for name, value in training.items() if hasattr(plan.settings, name)}
    theirs = {name: value for name, value in training.items() if name not in ours}
    return replace(
        plan,
        settings=replace(plan.settings, **ours),
        arguments={**plan.arguments, **theirs, "seed": seed},
        dev=[],
    )


def _setup(grid: Grid, plan: Plan, dev: Sequence[Document]) -> dict[str, Any]:
    """What all cells of a dataset share."""
    varied = {*settings_of(grid.levels(grid.cells[0])), "seed", "load_best_model_at_end"}
    head, reason = plan.choose_head()
    return {
        "backbone": public_name(plan.backbone),
        **{name: value for name, value in plan.described().items() if name not in varied},
        **({} if plan.keeps_head else {"new_head": True}),
        "train": digest(plan.windows),
        "dev": digest(dev),
        "dev_name": plan.dev_name,
        "sentences": len(plan.windows),
        "gamma": {"head": head, "reason": reason},
    }


def measure(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    constrained: Sequence[Document],
    training: Sequence[Document],
) -> Row:
    """One cell's figures. The documents are the same sentences, three times."""
    scores = analyse(gold, predicted, training)
    wanted, found = [_lenient(replace(s, broken=())) for s in gold], list(map(_lenient, predicted))
    lenient = _counts(wanted, found)
    totals = sum(lenient["correct"]), sum(map(len, found)), sum(map(len, wanted))
    return {
        **{name: scores[name] for name in METRICS},
        "lenient_f1": figures(*totals)["f1"],
        "constrained_f1": score(gold, constrained)["f1"],
        "ill_formed_sentences": sum(bool(s.broken) for s in predicted) / len(predicted),
        **{name: scores[name] for name in ("seen", "unseen", "errors", "confusion")},
        "by_sentence": _counts(map(_strict, gold), map(_strict, predicted)),
        "lenient_by_sentence": lenient,
        "constrained_by_sentence": _counts(map(_strict, gold), map(_strict, constrained)),
    }


def _counts(wanted: Iterable[set[Any]], found: Iterable[set[Any]]) -> dict[str, list[int]]:
    """For each sentence, what the bootstrap resamples: F1 = 2 × correct / both."""
    pairs = list(zip(wanted, found, strict=True))
    return {
        "correct": [len(gold & guessed) for gold, guessed in pairs],
        "both": [len(gold) + len(guessed) for gold, guessed in pairs],
    }


def _strict(sentence: Document) -> set[Span]:
    return set(sentence.spans)


def _lenient(sentence: Document) -> set[tuple[str, int, int]]:
    """Entities as seqeval's default mode reads them: a broken run is a guess too."""
    tags = tag_sequence(sentence, position_starts(sentence.text))
    return set(get_entities(with_inside(tags, "I")))
