"""One training run, from corpora to a folder that is ready for the Hub."""

import json
import logging
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from transformers import set_seed

from .. import __version__
from ..characters import CharacterIds
from ..corpus.document import Document
from ..corpus.marking import Declared
from ..corpus.type_map import TypeMap
from ..errors import GujiNerError, explained
from ..evaluation.scores import Scores, running_text
from ..hub.card import Training, build_card
from ..hub.loading import quietly, require_folder_or_repository
from ..hub.tokenizer import character_tokenizer, save_tokenizer
from ..modeling import RobertaForBMESTagging
from .arguments import keeps_checkpoints, training_arguments
from .batching import Examples
from .calibration import fit_temperature
from .data import cut_by_rule, source_names
from .folder import RunFolder
from .plan import Plan, make_plan
from .settings import DEFAULT_BACKBONE
from .trainer import TaggingTrainer
from .vocabulary import fit_vocabulary

logger = logging.getLogger(__name__)

# Where a type is unmarked, its tags are as right as O, and whichever leads at first is reinforced.
# O must lead, or the model can settle on calling all plain text an entity of an unmarked type.
_HEAD_START = 5.0


def train(
    train: Any,
    output: str | os.PathLike[str],
    *,
    dev: Any = None,
    backbone: str | os.PathLike[str] = DEFAULT_BACKBONE,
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
        format, encoding: For files whose name and content do not tell, or that are not UTF-8.
        license: The Hub's name for the licence of the weights, for the model card.
        keep_types, drop_types, rename_types: Applied to both corpora, renaming first.
        marked_types: For a file or folder that marks only some of the types, which those are.
        overrides: Any flag of `guji-ner train` or field of `TrainingArguments`.
    """
    folder = RunFolder(Path(output), overwrite)
    checkpoint = _named_checkpoint(overrides.pop("resume_from_checkpoint", None))
    type_map = TypeMap(keep_types, drop_types, rename_types or {})
    plan = make_plan(
        train, dev, str(backbone), recipe, overrides, format, encoding, type_map, marked_types
    )
    return fit(plan, folder, license, checkpoint)


def fit(
    plan: Plan, folder: RunFolder, license: str = "unknown", named_checkpoint: Path | None = None
) -> Scores | None:
    if plan.settings.head == "auto":
        head, reason = plan.choose_head()
        logger.info("Γ(L, N) chooses the %s head, because %s", head, reason)
        plan = replace(plan, settings=replace(plan.settings, head=head))
    arguments = training_arguments(plan.arguments, folder.path, has_dev=bool(plan.dev))
    settings = plan.described() | {"seed": arguments.seed, "processes": arguments.world_size}
    request = settings | {"backbone": plan.backbone, "data": plan.digest()}
    continues = folder.continues(request)

    set_seed(arguments.seed)
    model, tokenizer = _new_model(plan)
    if plan.settings.fold:
        fit_vocabulary(model, tokenizer, running_text(plan.sentences))
    ids, pieces = CharacterIds(tokenizer), plan.sentences
    if model.config.window < plan.settings.window:  # the encoder takes less than was asked for
        pieces, _ = cut_by_rule(pieces, model.config, plan.settings.context)
    data = _describe(pieces, ids, plan.dev_name)
    examples = Examples(pieces, ids, model.config, plan.settings.drop_punctuation)
    if examples.partial:
        model.classifier.bias.data[0] = _HEAD_START
    trainer = TaggingTrainer(model, tokenizer, arguments, examples, plan.dev)

    trainer.accelerator.wait_for_everyone()  # all have looked at the folder before it changes
    if arguments.should_save:
        folder.claim(request, keep_checkpoints=continues or named_checkpoint is not None)
    trainer.accelerator.wait_for_everyone()
    checkpoint = named_checkpoint or folder.last_checkpoint(arguments.world_size)
    if checkpoint:
        logger.info("resuming from %s", checkpoint)
    with redirect_stdout(sys.stderr):  # where Trainer prints its progress
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)

    kept = trainer.keep_best() if plan.arguments.get("load_best_model_at_end", True) else None
    if not all(parameter.isfinite().all() for parameter in model.parameters()):
        raise FloatingPointError("the model's weights are not finite: its training diverged")
    scores = trainer.score_dev() if plan.dev else None
    trainer.accelerator.wait_for_everyone()

    if arguments.should_save:
        if plan.dev and plan.settings.calibrate:
            fitted = fit_temperature(model, tokenizer, plan.dev, not arguments.disable_tqdm)
            model.config.score_temperature = fitted or 1.0
        training = Training(
            backbone=plan.backbone_name(),
            backbone_is_local=Path(plan.backbone).is_dir(),
            data=data,
            settings=settings | {"fp16": arguments.fp16, "bf16": arguments.bf16},
            kept_epoch=round(kept or trainer.state.epoch or 0, 2),
            chosen_by_dev=kept is not None and len(trainer.history()) > 1,
            history=trainer.history(),
            scores=scores,
            versions={
                "guji-ner": __version__,
                **{n: version(n) for n in ("torch", "transformers")},
            },
        )
        with folder.finishing(keeps_checkpoints(plan.arguments)) as staging:
            model.save_pretrained(staging)
            save_tokenizer(tokenizer, staging)
            build_card(model.config, training, folder.path, license).save(staging / "README.md")
            record = json.dumps(asdict(training), indent=2, ensure_ascii=False)
            (staging / "training.json").write_text(record + "\n", "utf-8")
        logger.info("saved the model of epoch %g in %s", training.kept_epoch, folder.path)
    trainer.accelerator.wait_for_everyone()
    return scores


def _named_checkpoint(value: Any) -> Path | None:
    """`True` asks for the folder's last checkpoint, which is used in any case."""
    if str(value).lower() in ("none", "true", "false"):
        return None
    if not Path(value, "trainer_state.json").is_file():
        raise GujiNerError(f"{value} is not a whole checkpoint: it has no trainer_state.json")
    return Path(value)


def _new_model(plan: Plan) -> tuple[Any, Any]:
    backbone, settings = plan.backbone, plan.settings
    advice = "Name a BERT-type or RoBERTa-type model, on the Hub or in a folder, with --backbone"
    with explained(f"cannot load the backbone {backbone}", advice), quietly():
        require_folder_or_repository(backbone)
        model = RobertaForBMESTagging.from_encoder_pretrained(
            backbone,
            plan.types,
            encoder_layers=settings.encoder_layers,
            dropout=settings.dropout,
            use_crf=settings.head == "crf",
            use_bilstm=settings.bilstm,
            decoding=settings.decoding,
            constrained_loss=settings.loss == "legal",
            sentence_ends=settings.sentence_ends,
            closing_marks=settings.closing_marks,
            window=settings.window,
            context=settings.context,
        )
        tokenizer = character_tokenizer(backbone)
    tokenizer.model_max_length = model.config.max_window + 2
    return model, tokenizer


def _describe(sentences: Sequence[Document], ids: CharacterIds, dev_name: str) -> dict[str, Any]:
    characters = running_text(sentences)
    data = {
        "train": source_names(sentences),
        "dev": dev_name,
        "sentences": len(sentences),
        "characters": len(characters),
        "entities": sum(len(sentence.spans) for sentence in sentences),
        "unknown_share": ids.encode(characters).count(ids.unknown) / len(characters),
    }
    summary = (
        "training on {sentences} sentences, {characters} characters and {entities} entities; "
        "{unknown_share:.1%} of the characters are outside the vocabulary"
    )
    logger.info(summary.format_map(data))
    return data
