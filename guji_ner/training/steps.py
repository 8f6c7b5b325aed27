"""The steps that every kind of training goes through: claim a folder, learn, record, save."""

import json
import logging
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from transformers import set_seed

from .. import __version__
from ..bundled import located
from ..characters import CharacterIds
from ..documents.document import Document
from ..evaluation.scores import running_text
from ..hub.card import Training, build_card
from ..hub.tokenizer import save_tokenizer
from .arguments import keeps_checkpoints, training_arguments
from .calibration import fit_temperature
from .data import source_names
from .folder import RunFolder
from .plan import Plan
from .trainer import TaggingTrainer

logger = logging.getLogger(__name__)


class TrainingRun:
    """Making one checks the arguments and the folder, and sets the seed."""

    def __init__(self, plan: Plan, folder: RunFolder, **further_settings: Any) -> None:
        self.plan, self.folder = plan, folder
        self.arguments = training_arguments(plan.arguments, folder.path, has_dev=bool(plan.dev))
        launch = {"seed": self.arguments.seed, "processes": self.arguments.world_size}
        self._settings = plan.described() | further_settings | launch
        self._request = self._settings | {"backbone": plan.backbone, "data": plan.digest()}
        self._continues = folder.continues(self._request)
        set_seed(self.arguments.seed)

    def claim(self, keep_checkpoints: bool = False) -> None:
        if self.arguments.should_save:
            self.folder.claim(self._request, keep_checkpoints or self._continues)

    def learn(self, trainer: TaggingTrainer, checkpoint: Path | None = None) -> float | None:
        """Give the epoch that the dev data chose, if it did."""
        if checkpoint := checkpoint or self.folder.last_checkpoint(self.arguments.world_size):
            logger.info("resuming from %s", checkpoint)
        with redirect_stdout(sys.stderr):  # where Trainer prints its progress
            trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
        keeps_best = self.plan.arguments.get("load_best_model_at_end", True)
        return trainer.keep_best() if keeps_best else None

    def record(self, trainer: TaggingTrainer, kept: float | None, data: dict[str, Any]) -> Training:
        plan, arguments = self.plan, self.arguments
        if not all(parameter.isfinite().all() for parameter in trainer.tagger.parameters()):
            raise FloatingPointError("the model's weights are not finite: its training diverged")
        return Training(
            backbone=plan.backbone_name(),
            backbone_is_local=Path(located(plan.backbone)).is_dir(),
            data=data,
            settings=self._settings | {"fp16": arguments.fp16, "bf16": arguments.bf16},
            kept_epoch=round(kept or trainer.state.epoch or 0, 2),
            chosen_by_dev=kept is not None and len(trainer.history()) > 1,
            history=trainer.history(),
            scores=trainer.score_dev() if plan.dev else None,
            versions={
                "guji-ner": __version__,
                **{n: version(n) for n in ("torch", "transformers")},
            },
        )

    def save(
        self, trainer: TaggingTrainer, training: Training, license: str, weights: Any = None
    ) -> None:
        plan, model, tokenizer = self.plan, trainer.tagger, trainer.characters
        trainer.accelerator.wait_for_everyone()
        if self.arguments.should_save:
            if plan.dev and plan.settings.calibrate:
                shows = not self.arguments.disable_tqdm
                fitted = fit_temperature(model, tokenizer, plan.dev, shows)
                model.config.score_temperature = fitted or 1.0
            with self.folder.finishing(keeps_checkpoints(plan.arguments)) as staging:
                model.save_pretrained(staging, state_dict=weights)
                save_tokenizer(tokenizer, staging)
                card = build_card(model.config, training, self.folder.path, license)
                card.save(staging / "README.md")
                record = json.dumps(asdict(training), indent=2, ensure_ascii=False)
                (staging / "training.json").write_text(record + "\n", "utf-8")
            logger.info("saved the model of epoch %g in %s", training.kept_epoch, self.folder.path)
        trainer.accelerator.wait_for_everyone()


def describe(sentences: Sequence[Document], ids: CharacterIds, dev_name: str) -> dict[str, Any]:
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
