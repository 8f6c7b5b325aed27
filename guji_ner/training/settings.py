"""What a run is asked to do: a recipe, overridden by the caller. Importing this needs no torch."""

import math
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..errors import GujiNerError
from ..tags import DECODINGS
from ..windows import CLOSING_MARKS, SENTENCE_ENDS, WINDOW

DEFAULT_BACKBONE = "hsc748NLP/GujiRoBERTa_jian_fan"
RECIPES: dict[str, dict[str, Any]] = tomllib.loads(
    Path(__file__).with_name("recipes.toml").read_text("utf-8")
)


def _setting(default: Any, help: str, **argparse_options: Any) -> Any:
    """A field that carries what argparse needs to make a flag of it."""
    return field(default=default, metadata={"help": help, **argparse_options})


@dataclass(frozen=True)
class Settings:
    """All that is not a TrainingArguments field. Each is also a flag of `guji-ner train`."""

    head: str = _setting(
        "crf", "auto chooses by Hua and Xu's rule", choices=("crf", "softmax", "auto")
    )
    bilstm: bool = _setting(False, "put a BiLSTM after the encoder")
    decoding: str = _setting("constrained", "the decoding saved with the model", choices=DECODINGS)
    loss: str = _setting(
        "plain", "normalise over all paths or legal ones", choices=("plain", "legal")
    )
    encoder_layers: int | None = _setting(
        None, "keep only the first N layers", type=int, metavar="N"
    )
    dropout: float = _setting(0.1, "the rate of every dropout", type=float, metavar="RATE")
    sentence_ends: str = _setting(SENTENCE_ENDS, "cut text after these", metavar="MARKS")
    closing_marks: str = _setting(CLOSING_MARKS, "keep these with a sentence end", metavar="MARKS")
    window: int = _setting(WINDOW, "the most characters read at once", type=int, metavar="N")
    dev_fraction: float = _setting(
        0.1, "the share of sentences held out when there is no --dev", type=float, metavar="SHARE"
    )
    context: bool = _setting(False, "read neighbouring sentences together, up to the window")
    drop_punctuation: float = _setting(
        0.0,
        "the share of examples seen without punctuation in an epoch",
        type=float,
        metavar="SHARE",
    )
    head_rate: float = _setting(
        1.0, "the head's learning rate, as a multiple of the encoder's", type=float, metavar="TIMES"
    )
    crf_rate: float = _setting(
        1.0, "the CRF's learning rate, as a multiple of the head's", type=float, metavar="TIMES"
    )
    fold: bool = _setting(False, "fold variant characters, and add the rest to the vocabulary")
    calibrate: bool = _setting(False, "fit the scores' temperature on the dev data")
    companion: bool = _setting(False, "train the bundled model beside the encoder, and use both")

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, choices = getattr(self, setting.name), setting.metadata.get("choices")
            if choices and value not in choices:
                raise GujiNerError(
                    f"{setting.name} must be one of {', '.join(choices)}, not {value!r}"
                )
        for name in ("dropout", "dev_fraction"):
            value = getattr(self, name)
            if not 0 <= value < 1:
                raise GujiNerError(f"{name} must be at least 0 and less than 1, not {value}")
        if not 0 <= self.drop_punctuation <= 1:
            raise GujiNerError(f"drop_punctuation must be from 0 to 1, not {self.drop_punctuation}")
        for name in ("head_rate", "crf_rate"):
            value = getattr(self, name)
            if not 0 < value < math.inf:
                raise GujiNerError(f"{name} must be more than 0, not {value}")
        for name in ("window", "encoder_layers"):
            value = getattr(self, name)
            if value is not None and value < 1:
                raise GujiNerError(f"{name} must be at least 1, not {value}")


def apply_recipe(
    recipe: str,
    overrides: Mapping[str, Any],
    types: Collection[str],
    context: bool = False,
    layers: float = math.inf,
    width: float = math.inf,
    is_tagger: bool = False,
) -> tuple[Settings, dict[str, Any]]:
    """Our settings, and those meant for TrainingArguments, for a corpus of these entity types.

    `context` is whether its sentences turned out to be read together. `layers`, `width` and
    `is_tagger` describe the backbone.
    """
    if recipe not in RECIPES:
        raise GujiNerError(f"unknown recipe {recipe!r}; choose from {', '.join(RECIPES)}")
    chosen = dict(RECIPES[recipe])
    layers = overrides.get("encoder_layers") or layers
    for case in chosen.pop("cases", ()):  # a condition that a case leaves out is met
        if (
            set(types) <= set(case.get("types", types))
            and case.get("context", context) == context
            and case.get("is_tagger", is_tagger) == is_tagger
            and layers <= case.get("layers_at_most", layers)
            and width <= case.get("width_at_most", width)
        ):
            chosen |= case["settings"]
    if "metric_for_best_model" in overrides:  # whoever names one wants an epoch chosen by it
        chosen["load_best_model_at_end"] = True
    return split_settings({**chosen, **overrides})


def split_settings(chosen: Mapping[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """Ours, and the rest, which are meant for TrainingArguments."""
    theirs = dict(chosen)
    ours = {f.name: theirs.pop(f.name) for f in fields(Settings) if f.name in chosen}
    return Settings(**ours), theirs


def choose_head(types: int, sentences: int) -> tuple[str, str]:
    """Hua and Xu's Γ(L, N), equation 3, with the published constants: the head, and why."""
    tags = 4 * types + 1
    threshold = 0.16 * tags**2.8
    if tags < 20:
        return "crf", f"L = {tags} tags is under 20"
    if sentences <= threshold:
        return "crf", f"N = {sentences} sentences is at most 0.16 × {tags}^2.8 = {threshold:.0f}"
    return "softmax", (
        f"L = {tags} tags is at least 20, and N = {sentences} sentences is over "
        f"0.16 × {tags}^2.8 = {threshold:.0f}"
    )
