"""The strict scores as an `evaluate.Metric`, for tag sequences. It needs no network."""

from collections import Counter
from typing import Any

import datasets
import evaluate
from seqeval.scheme import IOBES, Entities

from ..errors import GujiNerError
from ..formats.conll import parse_tag, with_inside
from ..tags import read_runs
from .scores import Scores, summarise


class EntityMetric(evaluate.Metric):
    """Strict entity precision, recall and F1 of BMES or BIOES tags, overall and for each type."""

    def _info(self) -> evaluate.MetricInfo:
        tags = datasets.Sequence(datasets.Value("string"))
        return evaluate.MetricInfo(
            description=self.__doc__ or "",
            citation="",
            inputs_description="predictions and references: a list of tag names for each text.",
            features=datasets.Features({"predictions": tags, "references": tags}),
        )

    def _compute(self, predictions: list[list[str]], references: list[list[str]]) -> Scores:
        for number, (found, wanted) in enumerate(zip(predictions, references, strict=True), 1):
            if len(found) != len(wanted):
                raise GujiNerError(f"text {number}: {len(found)} tags for {len(wanted)} references")
        found_set, found_broken = _entities(predictions)
        wanted_set, wanted_broken = _entities(references)
        correct, predicted, gold = (
            Counter(entity.tag for entity in entities)
            for entities in (found_set & wanted_set, found_set, wanted_set)
        )
        return summarise(
            correct, predicted, gold, {"gold": wanted_broken, "predicted": found_broken}
        )


def _entities(sequences: list[list[str]]) -> tuple[set[Any], int]:
    parsed = [[parse_tag(tag, f"text {n}") for tag in tags] for n, tags in enumerate(sequences, 1)]
    # seqeval knows only I, and misreads M.
    found = Entities([with_inside(tags, "I") for tags in parsed], IOBES).entities
    broken = sum(not run.whole for tags in parsed for run in read_runs(with_inside(tags, "M")))
    return {entity for entities in found for entity in entities}, broken
