"""The strict scores as an `evaluate.Metric`, for tag sequences. It needs no network."""

import logging
from collections import Counter
from itertools import pairwise

import datasets
import evaluate
from seqeval.scheme import IOB2, IOBES, Entities, Entity

from ..errors import GujiNerError
from ..formats.conll import parse_tag, with_inside
from ..tags import OUTSIDE, read_runs
from .scores import Scores, summarise

logger = logging.getLogger(__name__)

Sequences = list[list[str]]


class EntityMetric(evaluate.Metric):
    """Strict entity precision, recall and F1 of BMES, BIOES or BIO tags, overall and by type."""

    def _info(self) -> evaluate.MetricInfo:
        tags = datasets.Sequence(datasets.Value("string"))
        return evaluate.MetricInfo(
            description=self.__doc__ or "",
            citation="",
            inputs_description="predictions and references: a list of tag names for each text.",
            features=datasets.Features({"predictions": tags, "references": tags}),
        )

    def _compute(self, predictions: Sequences, references: Sequences) -> Scores:
        for number, (found, wanted) in enumerate(zip(predictions, references, strict=True), 1):
            if len(found) != len(wanted):
                raise GujiNerError(f"text {number}: {len(found)} tags for {len(wanted)} references")
        predictions, references = _parsed(predictions), _parsed(references)
        # B alone could be either scheme, and B I could be BIOES cut short, so both sides count.
        predicted_uses, gold_uses = _prefixes(predictions), _prefixes(references)
        gold_is_bio = gold_uses == {"B", "I"} or (gold_uses, predicted_uses) == ({"B"}, {"B", "I"})
        predicted_is_bio = predicted_uses <= {"B", "I"} and (
            gold_is_bio or "I" in predicted_uses - gold_uses
        )

        predicted, predicted_broken = _entities(predictions, predicted_is_bio)
        gold, gold_broken = _entities(references, gold_is_bio)
        if gold_broken and not gold:
            logger.warning("the references hold no entity, only %d ill-formed runs", gold_broken)
        ill_formed = {"gold": gold_broken, "predicted": predicted_broken}
        correct = predicted & gold
        return summarise(_by_type(correct), _by_type(predicted), _by_type(gold), ill_formed)


def _parsed(sequences: Sequences) -> Sequences:
    return [[parse_tag(tag, f"text {n}") for tag in tags] for n, tags in enumerate(sequences, 1)]


def _prefixes(sequences: Sequences) -> set[str]:
    return {tag[0] for tags in sequences for tag in tags if tag != OUTSIDE}


def _entities(sequences: Sequences, is_bio: bool) -> tuple[set[Entity], int]:
    """The whole entities, and the number of ill-formed runs."""
    if is_bio:
        found = Entities(sequences, IOB2)
        neighbours = (pair for tags in sequences for pair in pairwise([OUTSIDE, *tags]))
        broken = sum(tag[0] == "I" and tag[2:] != previous[2:] for previous, tag in neighbours)
    else:
        # seqeval knows only I, and misreads M.
        found = Entities([with_inside(tags, "I") for tags in sequences], IOBES)
        runs = (run for tags in sequences for run in read_runs(with_inside(tags, "M")))
        broken = sum(not run.whole for run in runs)
    return {entity for entities in found.entities for entity in entities}, broken


def _by_type(entities: set[Entity]) -> Counter[str]:
    return Counter(entity.tag for entity in entities)
