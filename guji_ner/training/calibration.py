"""Fitting the temperature under which a span's score is the chance that it is right."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from transformers import PreTrainedTokenizerBase

from ..characters import CharacterIds, visible
from ..documents.document import Document
from ..documents.marking import marked_types
from ..emissions import ScoredStretch
from ..evaluation.scores import running_spans
from ..jobs.finding import progress_bar
from ..modeling import RobertaForBMESTagging
from ..tagging import Tagger
from ..tags import read_runs
from .data import as_tagging_reads

logger = logging.getLogger(__name__)

_MOST_POSITIONS = 100_000
_FEWEST = 20  # right entities, and as many wrong ones
_FIRST_GUESSES = 2.0 ** np.arange(-1, 2.5, 0.5)  # from 0.5 to 4
_REFINEMENTS = 2.0 ** (np.arange(-3, 4) / 12)  # factors that reach halfway to the next guess


def fit_temperature(
    model: RobertaForBMESTagging,
    tokenizer: PreTrainedTokenizerBase,
    dev: Sequence[Document],
    show_progress: bool = True,
) -> float | None:
    """The one with the least Brier score. None if `dev` has too few entities to tell.

    The encoder runs once. Only decoding is repeated for each temperature.
    """
    dev = list(map(as_tagging_reads, dev))
    texts = [visible(document.text) for document in dev]
    ends = np.cumsum([len(text) for text in texts])
    tagger = Tagger(model, CharacterIds(tokenizer))
    with progress_bar("calibrating", min(ends[-1], _MOST_POSITIONS), show_progress) as bar:
        stretches = list(_up_to_limit(tagger.stretches(texts, bar.update)))
    gold = {(span.start, span.end, span.label) for span in running_spans(dev)}

    def outcomes(temperature: float) -> Iterator[tuple[float, bool]]:
        """The score of each entity that the dev data can judge, and whether it is right."""
        before = 0
        for path in replace(tagger.decoder, temperature=temperature).paths(stretches):
            marked = marked_types(dev[int(ends.searchsorted(before, "right"))])
            for start, end, label, is_whole in read_runs(path.tags):
                if is_whole and (marked is None or label in marked):
                    is_right = (before + start, before + end, label) in gold
                    yield path.probability(start, end), is_right
            before += len(path.tags)

    def brier_score(temperature: float) -> float:
        return sum((score - is_right) ** 2 for score, is_right in outcomes(temperature))

    verdicts = [is_right for _, is_right in outcomes(1.0)]
    if min(verdicts.count(True), verdicts.count(False)) < _FEWEST:
        needs = f"{_FEWEST} right and {_FEWEST} wrong entities in the dev data"
        logger.info("scores stay uncalibrated: that needs %s", needs)
        return None
    rough = min(_FIRST_GUESSES, key=brier_score)
    return round(float(min(rough * _REFINEMENTS, key=brier_score)), 3)


def _up_to_limit(stretches: Iterator[ScoredStretch]) -> Iterator[ScoredStretch]:
    positions = 0
    for stretch in stretches:
        yield stretch
        positions += len(stretch.characters)
        if positions >= _MOST_POSITIONS:
            return
