"""The text that a student learns from and is scored on, checked before any long work."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..documents.document import Document, entity_types
from ..documents.marking import KEY, Declared, declare, marked_types
from ..documents.passages import passages
from ..documents.type_map import TypeMap
from ..errors import GujiNerError
from ..formats import read_file, require_text
from ..formats.folders import find_files
from ..jobs.finding import tag_documents
from ..training.backbone import Backbone, describe_backbone
from ..training.data import cut_by_rule, hold_out, read_corpora, source_names
from ..training.plan import Plan, data_seed
from ..training.settings import apply_recipe, split_settings
from .teacher import Teacher

RECIPE = {
    "head": "softmax",
    "context": True,
    "drop_punctuation": 0.25,
    "fold": True,
    "calibrate": True,
    "dev_fraction": 0.02,
    "num_train_epochs": 6,
    "per_device_train_batch_size": 16,
    "learning_rate": 1e-3,
    "lr_scheduler_type": "linear",
    "warmup_steps": 0.05,
    "weight_decay": 0.01,
}
# A backbone has less to learn than a new encoder. It takes these settings from fine-tuning.
_FROM_FINE_TUNING = ("learning_rate", "head_rate", "dropout", "per_device_train_batch_size")
_TEACHER_READS = 1024  # characters in one go, so that few names are cut


class Corpora(NamedTuple):
    """Raw text, and labelled text to learn from as well and to be scored on. Those can be empty."""

    raw: list[Document]
    train: list[Document]
    dev: list[Document]


def read_corpora_for_student(
    raw: Sequence[Path],
    train: Sequence[Path],
    dev: Sequence[Path],
    *,
    form: str | None,
    encoding: str | None,
    type_map: TypeMap,
    marked: Declared,
) -> Corpora:
    """Raw text becomes a corpus that marks no type, whatever labels its files have."""
    labelled = [read_corpora(paths, form, encoding) if paths else [] for paths in (train, dev)]
    gold, gold_dev = type_map.apply(*declare(marked, *labelled))
    unlabelled = [
        replace(passage, spans=(), broken=(), extra={KEY: []})
        for path in find_files(raw)
        for passage in require_text(passages(read_file(path, None, encoding)), str(path))
    ]
    return Corpora(unlabelled, gold, gold_dev)


def plan_distillation(
    name: str,
    teacher: Teacher,
    backbone: str | None,
    corpora: Corpora,
    type_map: TypeMap,
    overrides: Mapping[str, Any],
) -> tuple[Plan, list[Document]]:
    """The plan, and the text of its windows in longer pieces, for the teacher.

    Without a `backbone`, the plan's is `name`: a new student starts from the teacher's embeddings.
    """
    config = teacher.model.config
    types = config.entity_types
    rule = {"sentence_ends": config.sentence_ends, "closing_marks": config.closing_marks}
    start = describe_backbone(backbone or name)
    recipe = RECIPE | (_for_backbone(start, overrides) if backbone else {})
    settings, arguments = split_settings(recipe | rule | dict(overrides))
    long_pieces = replace(settings, window=max(_TEACHER_READS, settings.window))
    raw, _ = cut_by_rule(corpora.raw, long_pieces, context=True)
    gold, _ = cut_by_rule(_with_marked_types(corpora.train, types), long_pieces, context=True)

    dev = _with_marked_types(corpora.dev, types)
    dev_name = ", ".join(source_names(dev))
    if not dev:
        settings = replace(settings, calibrate=False)  # only gold labels tell what is right
    if not dev and settings.dev_fraction:
        raw, held = hold_out(raw, settings.dev_fraction, data_seed(arguments))
        marking_all = [replace(piece, extra={}) for piece in held]
        dev = list(tag_documents(marking_all, teacher.tagger))
        dev_name = f"{len(dev)} pieces held out of the raw text, model-labelled by the teacher"

    windows, context = cut_by_rule([*raw, *gold], settings, settings.context)
    settings = replace(settings, context=context)
    data = type_map, types, windows, dev, dev_name
    plan = Plan(backbone or name, "distill", settings, arguments, *data, start.is_tagger)
    return plan, [*raw, *gold]


def _for_backbone(backbone: Backbone, overrides: Mapping[str, Any]) -> dict[str, Any]:
    settings, arguments = apply_recipe(
        "default", overrides, [], True, backbone.layers, backbone.width, backbone.is_tagger
    )
    fine_tuning = asdict(settings) | arguments
    return {name: fine_tuning[name] for name in _FROM_FINE_TUNING} | {"num_train_epochs": 1}


def _with_marked_types(documents: list[Document], known: list[str]) -> list[Document]:
    """A type of the teacher's that a corpus never uses is one that it does not mark."""
    for document in documents:
        for span in document.spans:
            if span.label not in known:
                raise GujiNerError(
                    f"{document.where(span.start)}: the teacher has no type {span.label} "
                    f"(it has {', '.join(known)}); use --drop-types or --rename-types"
                )
    present = entity_types(documents)
    return [
        replace(d, extra={**d.extra, KEY: present}) if marked_types(d) is None else d
        for d in documents
    ]
