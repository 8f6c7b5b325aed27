"""The data and settings of one adaptation, checked before anything is trained."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields
from statistics import mean
from typing import Any

from ...characters import visible
from ...configuration import RobertaForBMESTaggingConfig
from ...documents.document import Document, entity_types
from ...documents.marking import Declared, declare
from ...documents.marks import Span
from ...documents.type_map import TypeMap
from ...errors import GujiNerError
from ..data import cut_by_rule, hold_out, source_names
from ..plan import Plan, data_seed
from ..settings import Settings, apply_recipe, split_settings
from .before_and_after import FEWEST_DECISIONS
from .known import count_decisions, known_parts, says_something
from .learning import with_rehearsal

logger = logging.getLogger(__name__)

_DEFAULTS = {
    "dev_fraction": 0.2,
    "calibrate": True,
    "dropout": 0.0,  # the earlier answers, to which the model is held, were given without it
    "head_rate": 1.0,
    "num_train_epochs": 3,
    "lr_scheduler_type": "linear",
    "warmup_steps": 0.1,
}
_WITH_NEW_TYPES = {"head_rate": 10.0, "num_train_epochs": 5}
_BATCH_CHARACTERS = 450

_OPEN_SETTINGS = ("dropout", "head_rate", "dev_fraction", "calibrate")
_OF_CHOOSING_AN_EPOCH = (
    "load_best_model_at_end",
    "metric_for_best_model",
    "greater_is_better",
    "eval_strategy",
    "eval_steps",
    "eval_delay",
    "eval_on_start",
)


def refuse_unusable(overrides: Mapping[str, Any], type_map: TypeMap) -> None:
    """What adapting cannot honour."""
    fixed = {setting.name for setting in fields(Settings)} - set(_OPEN_SETTINGS)
    for name in overrides:
        if name in fixed:
            raise GujiNerError(
                f"--{name.replace('_', '-')} cannot be used with --adapt, which keeps the model's "
                "layers, vocabulary and way of reading text; use --backbone to change them"
            )
        if name in _OF_CHOOSING_AN_EPOCH:
            raise GujiNerError(
                f"--{name} cannot be used with --adapt, which scores once and keeps the last epoch"
            )
    if type_map.keep or type_map.drop:
        raise GujiNerError(
            "--keep-types and --drop-types cannot be used with --adapt, which keeps all the "
            "model's types; `guji-ner tag --entity-types` leaves some out of the results"
        )


def plan_adaptation(
    name: str,
    config: RobertaForBMESTaggingConfig,
    train: Sequence[Document],
    dev: Sequence[Document],
    type_map: TypeMap,
    marked: Declared,
    overrides: Mapping[str, Any],
) -> tuple[Plan, list[Document]]:
    """The plan, and what is known of `dev`. The plan has no dev data, so it chooses no epoch."""
    # With this among the corpora, a file may be said to mark a type that only the model has.
    of_the_model = Document("", tuple(Span(0, 0, label) for label in config.entity_types))
    train, dev, _ = declare(marked, train, dev, [of_the_model])
    train, dev = map(known_parts, type_map.apply(train, dev))
    added = [label for label in entity_types(train) if label not in config.entity_types]
    if added:
        logger.info("adding %s to the model's types", ", ".join(added))
    windows = list(filter(says_something, cut_by_rule(train, config, config.context)[0]))
    if not windows:
        raise GujiNerError(f"{', '.join(source_names(train))}: no decision lies within a sentence")

    chosen = {
        **_own_settings(config),
        **_DEFAULTS,
        **(_WITH_NEW_TYPES if added else {}),
        "learning_rate": _learning_rate(config, has_new_types=bool(added)),
        "per_device_train_batch_size": _batch_size(with_rehearsal(windows, config)),
        **overrides,
    }
    settings, arguments = split_settings(chosen)
    types = [*config.entity_types, *added]
    dev_name = ", ".join(source_names(dev))
    plan = Plan(
        name,
        "adapt",
        settings,
        arguments,
        type_map,
        types,
        windows,
        [],
        dev_name,
        backbone_is_tagger=True,
    )
    return plan, dev


def trial_split(plan: Plan) -> tuple[list[Document], list[Document]] | None:
    """Windows to learn from and windows to hold out. None if the second would say nothing."""
    if not plan.settings.dev_fraction or len({visible(w.text) for w in plan.windows}) < 2:
        return None
    kept, held_out = hold_out(plan.windows, plan.settings.dev_fraction, data_seed(plan.arguments))
    return (kept, held_out) if count_decisions(held_out) >= FEWEST_DECISIONS else None


def _own_settings(config: RobertaForBMESTaggingConfig) -> dict[str, Any]:
    """For the record, and so for the card."""
    return {
        "head": "crf" if config.use_crf else "softmax",
        "bilstm": config.use_bilstm,
        "decoding": config.decoding,
        "loss": "legal" if config.decoding == "constrained" else "plain",
        "sentence_ends": config.sentence_ends,
        "closing_marks": config.closing_marks,
        "window": config.window,
        "context": config.context,
    }


def _learning_rate(config: RobertaForBMESTaggingConfig, has_new_types: bool) -> float:
    """That of fine-tuning a tagger of this size or, for new types, a bare encoder."""
    encoder = config.encoder_config
    size = {"layers": encoder.num_hidden_layers, "width": encoder.hidden_size}
    _, arguments = apply_recipe("default", {}, [], **size, is_tagger=not has_new_types)
    return arguments["learning_rate"]


def _batch_size(windows: Sequence[Document]) -> int:
    length = mean(len(visible(window.text)) for window in windows)
    return min(max(round(_BATCH_CHARACTERS / length), 2), 16)
