"""One adaptation, from a trained tagger and a user's files to a folder that is ready for the Hub.

Corrections are too few to give any up for scoring. So a trial learns from most of them and is
scored on the rest, and the model that is saved then starts afresh and learns from all.
"""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from transformers import TrainingArguments, set_seed

from ...characters import CharacterIds
from ...documents.document import Document
from ...documents.marking import Declared
from ...documents.type_map import TypeMap
from ...evaluation.scores import Scores
from ...hub.card import Adaptation
from ...system.processes import require_one
from ...tagging import Tagger
from ..arguments import training_arguments
from ..calibration import fit_temperature
from ..folder import RunFolder
from ..plan import Plan
from ..training_run import TrainingRun, describe_data
from .before_and_after import FEWEST_DECISIONS, compare, wholly_checked
from .known import count_decisions
from .learning import AdaptingExamples, AdaptingTrainer, with_rehearsal
from .preparation import plan_adaptation, refuse_unusable, trial_split
from .retreat import retreat
from .start import Start

logger = logging.getLogger(__name__)


def adapt(
    name: str,
    train: Sequence[Document],
    dev: Sequence[Document],
    type_map: TypeMap,
    marked: Declared,
    overrides: Mapping[str, Any],
    folder: RunFolder,
    license: str,
    checkpoint: Path | None,
) -> Scores | None:
    """Go on from the model `name`, and give what `compare` does, if anything was held out."""
    require_one("adapting")
    refuse_unusable(overrides, type_map)
    start = Start.load(name)
    plan, dev = plan_adaptation(name, start.model.config, train, dev, type_map, marked, overrides)
    run = TrainingRun(plan, folder, verdicts=_verdicts_digest(plan.windows))
    data = describe_data(plan, CharacterIds(start.tokenizer))
    adapter = _Adapter(start, plan)
    run.claim(keep_checkpoints=checkpoint is not None)

    scores = temperature = None
    split = None if dev else trial_split(plan)
    if split:
        scores, temperature = adapter.trial(*split, folder.path)
        data["dev"] = f"{len(split[1])} windows held out of a trial run"
    logger.info("learning from all %d decisions", count_decisions(plan.windows))
    trainer = adapter.trainer(plan.windows, run.arguments)
    run.learn(trainer, checkpoint)
    adapter.retreat(trainer, plan.windows)
    record = run.record(trainer, None, data)
    if dev:
        scores, temperature = adapter.judge(trainer, dev)
    if temperature:
        trainer.tagging_model.config.score_temperature = temperature

    adaptation = Adaptation(
        added_types=plan.types[len(start.model.config.entity_types) :],
        summary=scores["summary"] if scores else _why_unscored(plan),
        scored_in_trial=split is not None,
        recalibrated=temperature is not None,
    )
    record = replace(record, scores=scores, adaptation=adaptation)
    run.save(trainer, record, license)
    if not scores:
        logger.warning("%s", adaptation.summary)
    return scores


@dataclass(frozen=True)
class _Adapter:
    """What the trial and the final training share."""

    start: Start
    plan: Plan

    def trainer(self, windows: Sequence[Document], arguments: TrainingArguments) -> AdaptingTrainer:
        """For a fresh copy of the starting model."""
        set_seed(arguments.seed)
        tokenizer = self.start.tokenizer
        model = self.start.copy(self.plan.types, self.plan.settings.dropout).to(arguments.device)
        epoch, shown = with_rehearsal(windows, model.config), not arguments.disable_tqdm
        examples = AdaptingExamples(epoch, CharacterIds(tokenizer), model, shown)
        head_rate = self.plan.settings.head_rate
        trainer = AdaptingTrainer(model, tokenizer, arguments, examples, [], head_rate)
        trainer.earlier_tags = len(self.start.model.config.tags)
        return trainer

    def trial(
        self, kept: Sequence[Document], held_out: Sequence[Document], folder: Path
    ) -> tuple[Scores, float | None]:
        """It leaves no checkpoint, so a run that is resumed makes its trial again."""
        logger.info("a trial, with %d decisions held out", count_decisions(held_out))
        unsaved = {**self.plan.arguments, "save_strategy": "no"}
        trainer = self.trainer(kept, training_arguments(unsaved, folder, has_dev=False))
        trainer.train()
        self.retreat(trainer, kept)
        return self.judge(trainer, held_out)

    def retreat(self, trainer: AdaptingTrainer, windows: Sequence[Document]) -> None:
        """Not with a new type, of which the starting weights know nothing."""
        if self.plan.types == self.start.model.config.entity_types:
            ids = CharacterIds(self.start.tokenizer)
            share = retreat(windows, self.start.model, trainer.tagging_model, ids)
            logger.info("keeping %.0f%% of the change to the weights", 100 * share)

    def judge(
        self, trainer: AdaptingTrainer, held_out: Sequence[Document]
    ) -> tuple[Scores, float | None]:
        """The comparison, and the temperature of the scores if there is enough to fit one."""
        model, tokenizer = trainer.tagging_model, self.start.tokenizer
        shown = not trainer.args.disable_tqdm
        ids = CharacterIds(tokenizer)
        scores = compare(held_out, Tagger(self.start.model, ids), Tagger(model, ids), shown)
        checked = wholly_checked(held_out)
        if not (checked and self.plan.settings.calibrate):
            return scores, None
        return scores, fit_temperature(model, tokenizer, checked, shown)


def _why_unscored(plan: Plan) -> str:
    if not plan.settings.dev_fraction:
        return "Nothing was held out, so it is not known whether the model did better."
    return (
        f"Too few decisions ({count_decisions(plan.windows)}) to tell whether the model did "
        f"better: that needs {FEWEST_DECISIONS} in the {plan.settings.dev_fraction:.0%} of the "
        "text that a trial holds out, or --dev."
    )


def _verdicts_digest(windows: Sequence[Document]) -> str:
    """The plan's own digest has only text and spans. With this, other verdicts are another run."""
    verdicts = repr([window.verdicts for window in windows])
    return hashlib.sha256(verdicts.encode()).hexdigest()[:16]
