"""What fine-tuning, adapting and distillation go through: claim a folder, learn, record, save."""

import json
import logging
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from torch import Tensor
from transformers import set_seed

from .. import __version__
from ..bundled import located
from ..characters import CharacterIds, visible
from ..evaluation.scores import running_text
from ..hub.card import TrainingRecord, build_card
from ..hub.saving import saving_into
from ..hub.tokenizer import save_tokenizer
from ..origin import CARD, RECORD, UNKNOWN_LICENSE, license_in, public_name, terms_of
from ..windows import sentences
from .arguments import keeps_checkpoints, training_arguments
from .calibration import fit_temperature
from .data import source_names
from .folder import RunFolder
from .plan import Plan
from .rehearsal import drop_pauses_if_worse, pause_f1
from .trainer import TaggingTrainer

logger = logging.getLogger(__name__)


class TrainingRun:
    """Making one checks the arguments and the folder, and sets the seed.

    `further_settings` are whatever else decides what is learnt, such as a student's size.
    """

    def __init__(self, plan: Plan, folder: RunFolder, **further_settings: object) -> None:
        self.plan = plan
        self.folder = folder
        self.arguments = training_arguments(plan.arguments, folder.path, has_dev=bool(plan.dev))
        launch = {"seed": self.arguments.seed, "processes": self.arguments.world_size}
        self._settings = plan.described() | further_settings | launch
        self._request = self._settings | {"backbone": plan.backbone, "data": plan.digest()}
        self._resumes = folder.holds_unfinished(self._request)
        self._pause_f1_before: float | None = None
        set_seed(self.arguments.seed)

    def claim(self, keep_checkpoints: bool = False) -> None:
        """The first change to the folder, so all that can be refused comes before it."""
        if self.arguments.should_save:
            self.folder.claim(self._request, keep_checkpoints or self._resumes)

    def learn(self, trainer: TaggingTrainer, checkpoint: Path | None = None) -> float | None:
        """Train to the end, and give the epoch that the dev data chose, if it did."""
        checkpoint = checkpoint or self.folder.last_checkpoint(self.arguments.world_size)
        self._pause_f1_before = _pause_f1(trainer)
        if checkpoint:
            logger.info("resuming from %s", checkpoint)
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
        keeps_best = self.plan.arguments.get("load_best_model_at_end", True)
        return trainer.load_best() if keeps_best else None

    def record(
        self, trainer: TaggingTrainer, best_epoch: float | None, data: dict[str, Any]
    ) -> TrainingRecord:
        """Score the model as it now stands. `data` is from `describe_data`."""
        plan, arguments = self.plan, self.arguments
        if not all(weights.isfinite().all() for weights in trainer.tagging_model.parameters()):
            raise FloatingPointError("the model's weights are not finite: its training diverged")
        before, after, pauses = self._pause_f1_before, _pause_f1(trainer), None
        if before is not None and after is not None:
            drop_pauses_if_worse(trainer.tagging_model, before, after)
            pauses = {"before": before, "after": after}
        libraries = {name: version(name) for name in ("torch", "transformers")}
        window = trainer.tagging_model.config.window  # which the encoder may have lowered
        as_used = {"window": window, "fp16": arguments.fp16, "bf16": arguments.bf16}
        return TrainingRecord(
            backbone=public_name(plan.backbone),
            backbone_is_local=Path(located(plan.backbone)).is_dir(),
            data=data,
            settings=self._settings | as_used,
            kept_epoch=round(best_epoch or trainer.state.epoch or 0, 2),
            chosen_by_dev=best_epoch is not None and len(trainer.history()) > 1,
            history=trainer.history(),
            scores=trainer.score_dev() if plan.dev else None,
            versions={"guji-ner": __version__, **libraries},
            pause_f1=pauses,
        )

    def save(
        self,
        trainer: TaggingTrainer,
        record: TrainingRecord,
        license: str,
        weights: dict[str, Tensor] | None = None,
    ) -> None:
        """Calibrate, and fill the folder. `weights` are saved in place of the model's own.

        An unknown `license` is that of the trained tagger that the weights started from, if any.
        """
        plan, model, tokenizer = self.plan, trainer.tagging_model, trainer.character_tokenizer
        trainer.accelerator.wait_for_everyone()
        if self.arguments.should_save:
            if plan.dev and plan.settings.calibrate:
                show_progress = not self.arguments.disable_tqdm
                fitted = fit_temperature(model, tokenizer, plan.dev, show_progress)
                model.config.score_temperature = fitted or 1.0
            terms = terms_of(model.origins)
            license = license_in(terms) if license == UNKNOWN_LICENSE else license
            card = build_card(model.config, record, self.folder.path, license, terms)
            as_json = json.dumps(asdict(record), indent=2, ensure_ascii=False)
            with self.folder.finishing(keeps_checkpoints(plan.arguments)) as staging:
                with saving_into(self.folder.path):
                    model.save_pretrained(staging, state_dict=weights)
                    save_tokenizer(tokenizer, staging)
                card.save(staging / CARD)
                (staging / RECORD).write_text(as_json + "\n", "utf-8")
            logger.info("saved the model of epoch %g in %s", record.kept_epoch, self.folder.path)
        trainer.accelerator.wait_for_everyone()


def _pause_f1(trainer: TaggingTrainer) -> float | None:
    model, ids = trainer.tagging_model, CharacterIds(trainer.character_tokenizer)
    return pause_f1(model, ids) if model.config.pause_marks else None


def describe_data(plan: Plan, ids: CharacterIds) -> dict[str, Any]:
    """The sizes of the training data, for the log and the record."""
    characters = running_text(plan.windows)
    rule = plan.settings.sentence_ends, plan.settings.closing_marks
    data = {
        "train": source_names(plan.windows),
        "dev": plan.dev_name,
        "windows": len(plan.windows),
        # One that is longer than the window counts once for each of its parts.
        "sentences": sum(len(list(sentences(visible(w.text), *rule))) for w in plan.windows),
        "characters": len(characters),
        "entities": sum(len(window.spans) for window in plan.windows),
        "unknown_share": ids.encode(characters).count(ids.unknown) / len(characters),
    }
    summary = (
        "training on {windows} windows, {characters} characters and {entities} entities; "
        "{unknown_share:.1%} of the characters are outside the vocabulary"
    )
    logger.info(summary.format_map(data))
    return data
