"""A few pages of several genres, by which training keeps or checks what a model knew before.

No label trains the head for pauses, so it works only while the encoder stays near its start.
"""

import logging
import unicodedata
from pathlib import Path

from ..characters import CharacterIds, wording
from ..modeling import RobertaForBMESTagging
from ..tagging import Tagger

logger = logging.getLogger(__name__)

_LEAST_KEPT = 0.9  # of the F1 of the pauses before training


def rehearsal_passages() -> list[str]:
    lines = Path(__file__).with_name("rehearsal.txt").read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def pause_f1(model: RobertaForBMESTagging, ids: CharacterIds) -> float:
    """How well the model finds the places of the passages' marks, once these are taken out."""
    texts, marked = [], []
    for passage in rehearsal_passages():
        bare, places = "", set()
        for character in wording(passage):
            if character in model.config.pause_marks:
                places.add(len(bare))
            elif unicodedata.category(character)[0] != "P":
                bare += character
        texts.append(bare)
        marked.append(places)
    found = [{end for end, _ in each.pauses or ()} for each in Tagger(model, ids).tag(texts)]
    right = sum(len(own & wanted) for own, wanted in zip(found, marked, strict=True))
    return 2 * right / max(sum(map(len, found + marked)), 1)


def drop_pauses_if_worse(model: RobertaForBMESTagging, before: float, after: float) -> None:
    if after < _LEAST_KEPT * before:
        logger.warning(
            "the model will find no pauses: training lowered their F1 from %.0f to %.0f, so that "
            "head is dropped. A lower learning rate or fewer epochs would keep it",
            *(100 * before, 100 * after),
        )
        model.pause_classifier, model.config.pause_marks = None, ""
