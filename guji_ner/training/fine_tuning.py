"""Fine-tuning a backbone, from corpora to a folder that is ready for the Hub."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..bundled import located
from ..characters import CharacterIds
from ..documents.marking import Declared
from ..documents.type_map import TypeMap
from ..errors import GujiNerError
from ..evaluation.scores import Scores
from ..system.outputs import refuse_inputs
from ..tags import OUTSIDE
from .adapting.adaptation import adapt as adapt_model
from .data import Corpus, read_corpora
from .examples import Examples
from .folder import RunFolder
from .plan import Plan, make_plan
from .settings import DEFAULT_BACKBONE
from .starting_model import starting_model
from .trainer import TaggingTrainer
from .training_run import TrainingRun, describe_data

logger = logging.getLogger(__name__)

# Where a type is unmarked, its tags are as right as O, and whichever leads at first is reinforced.
# O must lead, or the model can settle on calling all plain text an entity of an unmarked type.
_HEAD_START = 5.0


def train(
    train: Corpus,
    output: str | os.PathLike[str],
    *,
    dev: "Corpus | None" = None,
    backbone: str | os.PathLike[str] | None = None,
    adapt: str | os.PathLike[str] | None = None,
    recipe: str = "default",
    format: str | None = None,
    encoding: str | None = None,
    license: str = "unknown",
    overwrite: bool = False,
    keep_types: Sequence[str] = (),
    drop_types: Sequence[str] = (),
    rename_types: Mapping[str, str] | None = None,
    marked_types: Declared | None = None,
    **overrides: Any,
) -> Scores | None:
    """Train a tagger into the folder `output`, and return its scores on the dev data.

    A call that was interrupted resumes when it is made again.

    Args:
        train, dev: A file, a folder, a `datasets.Dataset` or documents, or a list of them. Without
            `dev`, a seeded share of the training sentences is held out.
        backbone: The encoder to put a new head on. By default GujiRoBERTa_jian_fan.
        adapt: In place of `backbone`, a trained tagger to go on from, such as "bundled". It keeps
            its types and learns from a person's decisions only. The scores then have those of the
            starting model as `before`, and a `summary`. They are None if too little is held out.
        format, encoding: For files whose name and content do not tell, or that are not UTF-8.
        license: The Hub's name for the licence of the weights, for the model card. By default that
            of any trained tagger that the weights start from.
        keep_types, drop_types, rename_types: Applied to both corpora, renaming first.
        marked_types: For a file or folder that marks only some of the types, which those are.
        overrides: Any flag of `guji-ner train` or field of `TrainingArguments`.
    """
    folder = RunFolder(Path(output), overwrite)
    checkpoint = _named_checkpoint(overrides.pop("resume_from_checkpoint", None))
    type_map = TypeMap(keep_types, drop_types, rename_types or {})
    if adapt is not None:
        if backbone is not None or recipe != "default":
            raise GujiNerError(
                "--adapt goes on from a model as it is, so it takes no --backbone and no --recipe"
            )
        refuse_inputs([folder.path], [Path(located(str(adapt)))])
        documents = read_corpora(train, format, encoding)
        dev_documents = [] if dev is None else read_corpora(dev, format, encoding)
        data = documents, dev_documents, type_map, marked_types or {}
        return adapt_model(str(adapt), *data, overrides, folder, license, checkpoint)
    backbone = DEFAULT_BACKBONE if backbone is None else backbone
    plan = make_plan(
        train, dev, str(backbone), recipe, overrides, format, encoding, type_map, marked_types
    )
    return fit(plan, folder, license, checkpoint)


def fit(
    plan: Plan, folder: RunFolder, license: str = "unknown", named_checkpoint: Path | None = None
) -> Scores | None:
    """Carry out a plan, and give the dev scores."""
    if plan.settings.head == "auto":
        head, reason = plan.choose_head()
        logger.info("Γ(L, N) chooses the %s head, because %s", head, reason)
        plan = replace(plan, settings=replace(plan.settings, head=head))
    settings = plan.settings
    run = TrainingRun(plan, folder)

    model, tokenizer = starting_model(plan)
    plan = plan.within(model.config)
    ids = CharacterIds(tokenizer)
    data = describe_data(plan, ids)
    examples = Examples(plan.windows, ids, model.config, settings.drop_punctuation)
    has_new_head = not model.classifier.bias.any()
    if examples.has_unmarked_types and has_new_head:
        model.classifier.bias.data[model.config.tag_ids[OUTSIDE]] = _HEAD_START
    trainer = TaggingTrainer(
        model, tokenizer, run.arguments, examples, plan.dev, settings.head_rate, settings.crf_rate
    )

    trainer.accelerator.wait_for_everyone()  # all have looked at the folder before it changes
    run.claim(keep_checkpoints=named_checkpoint is not None)
    trainer.accelerator.wait_for_everyone()
    best_epoch = run.learn(trainer, named_checkpoint)
    record = run.record(trainer, best_epoch, data)
    run.save(trainer, record, license)
    return record.scores


def _named_checkpoint(value: str | os.PathLike[str] | bool | None) -> Path | None:
    """`True` asks for the folder's last checkpoint, which is used in any case."""
    if str(value).lower() in ("none", "true", "false"):
        return None
    checkpoint = Path(str(value))
    if not (checkpoint / "trainer_state.json").is_file():
        raise GujiNerError(f"{value} is not a whole checkpoint: it has no trainer_state.json")
    return checkpoint
