"""Fitting the temperature under which a span's score is the chance that it is right."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..characters import CharacterIds, visible
from ..documents.document import Document
from ..documents.marking import marked_types
from ..documents.tagging import progress_bar
from ..emissions import Stretch
from ..evaluation.scores import running_spans
from ..tagging import Tagger
from ..tags import read_runs

logger = logging.getLogger(__name__)

_MOST_POSITIONS = 100_000
_FEWEST = 20  # right entities, and as many wrong ones
_FIRST_GUESSES = 2.0 ** np.arange(-1, 2.5, 0.5)
_REFINEMENTS = 2.0 ** (np.array([-3, -2, -1, 0, 1, 2, 3]) / 12)


def fit_temperature(
    model: Any, tokenizer: Any, dev: Sequence[Document], show_progress: bool = True
) -> float | None:
    """The one with the least Brier score. None if `dev` has too few entities to tell."""
    texts = [visible(document.text) for document in dev]
    ends = np.cumsum([len(text) for text in texts])
    tagger = Tagger(model, CharacterIds(tokenizer))
    with progress_bar("calibrating", min(ends[-1], _MOST_POSITIONS), show_progress) as bar:
        stretches = list(_first(tagger.stretches(texts, bar.update)))
    gold = {(span.start, span.end, span.label) for span in running_spans(dev)}

    def outcomes(temperature: float) -> Iterator[tuple[float, bool]]:
        before = 0
        for path in replace(tagger.decoder, temperature=temperature).paths(stretches):
            judged = marked_types(dev[int(ends.searchsorted(before, "right"))])
            for start, end, label, whole in read_runs(path.tags):
                if whole and (judged is None or label in judged):
                    yield (
                        path.probability(start, end),
                        (before + start, before + end, label) in gold,
                    )
            before += len(path.tags)

    def brier(temperature: float) -> float:
        return sum((score - right) ** 2 for score, right in outcomes(temperature))

    rights = [right for _, right in outcomes(1.0)]
    if min(rights.count(True), rights.count(False)) < _FEWEST:
        logger.info(
            "scores stay uncalibrated: that needs %d right and %d wrong entities in the dev data",
            *(_FEWEST, _FEWEST),
        )
        return None
    return round(float(min(min(_FIRST_GUESSES, key=brier) * _REFINEMENTS, key=brier)), 3)


def _first(stretches: Iterator[Stretch]) -> Iterator[Stretch]:
    positions = 0
    for stretch in stretches:
        yield stretch
        if (positions := positions + len(stretch.characters)) >= _MOST_POSITIONS:
            return
