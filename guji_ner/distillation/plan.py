"""The text that a student learns from and is scored on, checked before any long work."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..documents.document import Document, entity_types
from ..documents.marking import KEY, Declared, declare, marked_types
from ..documents.passages import passages
from ..documents.tagging import tag_documents
from ..documents.type_map import TypeMap
from ..errors import GujiNerError
from ..formats import read_file, require_text
from ..formats.folders import find_files
from ..training.data import cut_by_rule, hold_out, read_corpora, source_names
from ..training.plan import Plan, data_seed
from ..training.settings import split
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
_PASSAGE = 1024  # the teacher reads this much in one go, so that few names are cut


class Corpora(NamedTuple):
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


def make_plan(
    name: str,
    teacher: Teacher,
    corpora: Corpora,
    type_map: TypeMap,
    overrides: Mapping[str, Any],
) -> tuple[Plan, list[Document]]:
    """The plan, and the text of its sentences in longer passages, for the teacher."""
    config = teacher.model.config
    rule = {"sentence_ends": config.sentence_ends, "closing_marks": config.closing_marks}
    settings, arguments = split({**RECIPE, **rule, **overrides})
    gold, dev = (_marking(own, config.entity_types) for own in (corpora.train, corpora.dev))
    long = replace(settings, window=max(_PASSAGE, settings.window))
    raw, gold = (cut_by_rule(own, long, context=True)[0] for own in (corpora.raw, gold))

    dev_name = ", ".join(source_names(dev))
    if not dev:
        settings = replace(settings, calibrate=False)  # only gold labels tell what is right
    if not dev and settings.dev_fraction:
        raw, held = hold_out(raw, settings.dev_fraction, data_seed(arguments))
        unmarked = [replace(passage, extra={}) for passage in held]
        dev = list(tag_documents(unmarked, teacher.tagger))
        dev_name = f"{len(dev)} passages held out of the raw text, model-labelled by the teacher"
    pieces, context = cut_by_rule([*raw, *gold], settings, settings.context)
    settings = replace(settings, context=context)
    types = config.entity_types
    plan = Plan(name, "distill", settings, arguments, type_map, types, pieces, dev, dev_name)
    return plan, [*raw, *gold]


def _marking(documents: list[Document], known: list[str]) -> list[Document]:
    """A type of the teacher's that a corpus never uses is one that it does not mark."""
    for document in documents:
        if strange := [span for span in document.spans if span.label not in known]:
            raise GujiNerError(
                f"{document.where(strange[0].start)}: the teacher has no type {strange[0].label} "
                f"(it has {', '.join(known)}); use --drop-types or --rename-types"
            )
    present = entity_types(documents)
    return [
        replace(d, extra={**d.extra, KEY: present}) if marked_types(d) is None else d
        for d in documents
    ]
