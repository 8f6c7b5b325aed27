"""One training run, from corpora to a folder that is ready for the Hub."""

import hashlib
import json
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from safetensors.torch import load_model
from transformers import set_seed

from .. import __version__
from ..characters import CharacterIds, visible
from ..corpus.document import Document, entity_types
from ..errors import GujiNerError, explained
from ..evaluation.scores import Scores, running_spans, running_text
from ..hub.card import Training, build_card
from ..hub.loading import quietly, require_folder_or_repository
from ..hub.tokenizer import character_tokenizer, save_tokenizer
from ..modeling import RobertaForBMESTagging
from .arguments import keeps_checkpoints, training_arguments
from .batching import Examples
from .data import cut, hold_out, read_corpora, source_names
from .folder import RunFolder
from .settings import DEFAULT_BACKBONE, Settings, resolve
from .trainer import TaggingTrainer

logger = logging.getLogger(__name__)

# These change how a run is watched or stored, not what it learns.
_INCIDENTAL = ("logging_", "log_", "save_", "report_to", "disable_tqdm", "run_name", "dataloader_n")


def train(
    train: Any,
    output: str | os.PathLike[str],
    *,
    dev: Any = None,
    backbone: str | os.PathLike[str] = DEFAULT_BACKBONE,
    recipe: str = "default",
    format: str | None = None,
    license: str = "unknown",
    overwrite: bool = False,
    **overrides: Any,
) -> Scores | None:
    """Train a tagger into the folder `output`, and return its scores on the dev data.

    A call that was interrupted resumes when it is made again.

    Args:
        train, dev: A path, a `datasets.Dataset`, or a list of them. Without `dev`, a seeded share
            of the training sentences is held out.
        format: "conll" or "jsonl", for files whose name and content do not tell.
        license: The Hub's name for the licence of the weights, for the model card.
        overrides: Any flag of `guji-ner train` or field of `TrainingArguments`.
    """
    folder = RunFolder(Path(output), overwrite)
    named_checkpoint = _named_checkpoint(overrides.pop("resume_from_checkpoint", None))
    documents = read_corpora(train, format)
    dev_documents = [] if dev is None else read_corpora(dev, format)
    settings, chosen = resolve(recipe, overrides)
    types = _checked_types(documents, dev_documents)
    arguments = training_arguments(
        chosen, folder.path, bool(dev_documents or settings.dev_fraction)
    )

    shown = {"recipe": recipe, **asdict(settings), **chosen, "seed": arguments.seed}
    shown = {key: value for key, value in shown.items() if not key.startswith(_INCIDENTAL)}
    shown = json.loads(json.dumps(shown | {"processes": arguments.world_size}, default=str))
    request = {**shown, "backbone": str(backbone), "data": _digest(documents, dev_documents)}
    continues = folder.continues(request)

    set_seed(arguments.seed)
    model, tokenizer = _new_model(str(backbone), types, settings)
    rule = settings.sentence_ends, settings.closing_marks, model.config.window
    sentences = [sentence for document in documents for sentence in cut(document, *rule)]
    dev_name = ", ".join(source_names(dev_documents))
    if not dev_documents and settings.dev_fraction:
        sentences, dev_documents = hold_out(sentences, settings.dev_fraction, arguments.seed)
        dev_name = f"{len(dev_documents)} sentences held out of the training data"
    ids = CharacterIds(tokenizer)
    data = _describe(sentences, ids, dev_name)
    examples = Examples(sentences, ids, model.config.label2id)
    trainer = TaggingTrainer(model, tokenizer, arguments, examples, dev_documents)

    trainer.accelerator.wait_for_everyone()  # all have looked at the folder before it changes
    if arguments.should_save:
        folder.claim(request, keep_checkpoints=continues or named_checkpoint is not None)
    trainer.accelerator.wait_for_everyone()
    checkpoint = named_checkpoint or folder.last_checkpoint(arguments.world_size)
    if checkpoint:
        logger.info("resuming from %s", checkpoint)
    with redirect_stdout(sys.stderr):  # where Trainer prints its progress
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)

    state = trainer.state
    history = [
        {"epoch": entry["epoch"], "step": entry["step"], "f1": entry["eval_f1"]}
        for entry in state.log_history
        if "eval_f1" in entry
    ]
    best = state.best_model_checkpoint if chosen.get("load_best_model_at_end", True) else None
    kept_epoch = state.epoch
    trainer.accelerator.wait_for_everyone()
    if best:
        load_model(model, Path(best, "model.safetensors"))
        kept_epoch = next(e["epoch"] for e in history if e["step"] == state.best_global_step)
    if not all(parameter.isfinite().all() for parameter in model.parameters()):
        raise FloatingPointError("the model's weights are not finite: its training diverged")
    scores = trainer.score_dev() if dev_documents else None
    trainer.accelerator.wait_for_everyone()

    if arguments.should_save:
        local = Path(backbone).is_dir()
        training = Training(
            backbone=Path(backbone).resolve().name if local else str(backbone),
            backbone_is_local=local,
            data=data,
            settings=shown | {"fp16": arguments.fp16, "bf16": arguments.bf16},
            kept_epoch=round(kept_epoch or 0, 2),
            chosen_by_dev=bool(best) and len(history) > 1,
            history=history,
            scores=scores,
            versions={
                "guji-ner": __version__,
                **{n: version(n) for n in ("torch", "transformers")},
            },
        )
        with folder.finishing(keeps_checkpoints(chosen)) as staging:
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


def _checked_types(documents: Sequence[Document], dev: Sequence[Document]) -> list[str]:
    types = entity_types(documents)
    if not types:
        raise GujiNerError(f"{', '.join(source_names(documents))}: no entity is marked")
    unknown = {
        s.label: d.where(s.start) for d in dev[::-1] for s in d.spans[::-1] if s.label not in types
    }
    for label, where in unknown.items():
        logger.warning("%s: the type %s is not in the training data, so it is missed", where, label)
    return types


def _digest(*corpora: Sequence[Document]) -> str:
    content = [
        (running_text(c), [len(visible(d.text)) for d in c], running_spans(c)) for c in corpora
    ]
    return hashlib.sha256(ascii(content).encode()).hexdigest()


def _new_model(backbone: str, types: list[str], settings: Settings) -> tuple[Any, Any]:
    advice = "Name a BERT-type or RoBERTa-type model, on the Hub or in a folder, with --backbone"
    with explained(f"cannot load the backbone {backbone}", advice), quietly():
        require_folder_or_repository(backbone)
        model = RobertaForBMESTagging.from_encoder_pretrained(
            backbone,
            types,
            encoder_layers=settings.encoder_layers,
            dropout=settings.dropout,
            use_crf=settings.head == "crf",
            use_bilstm=settings.bilstm,
            decoding=settings.decoding,
            constrained_loss=settings.loss == "legal",
            sentence_ends=settings.sentence_ends,
            closing_marks=settings.closing_marks,
            window=settings.window,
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
    logger.info(
        "training on {sentences} sentences, {characters} characters and {entities} entities; "
        "{unknown_share:.1%} of the characters are outside the vocabulary".format(**data)
    )
    return data
