"""How far training has come, in place of the dictionaries that Trainer prints."""

import logging
from typing import Any

from tqdm import tqdm
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

logger = logging.getLogger(__name__)


class TrainingProgress(TrainerCallback):
    """A bar in a terminal. Elsewhere, as in the log of a job, a line at every `logging_steps`."""

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        is_hidden = args.disable_tqdm or not state.is_world_process_zero
        self.bar = tqdm(
            total=state.max_steps,
            initial=state.global_step,
            desc="training",
            unit="step",
            leave=False,
            disable=is_hidden or None,  # None hides it outside a terminal
        )

    def on_step_end(self, *args: Any, **kwargs: Any) -> None:
        self.bar.update()

    def on_log(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **given: Any
    ) -> None:
        logs = given["logs"]
        if "eval_f1" in logs:
            self.bar.clear()
            logger.info("epoch %.3g: dev F1 %.2f", state.epoch, 100 * logs["eval_f1"])
        elif "loss" in logs and self.bar.disable:
            logger.info(
                "step %d of %d: loss %.3g", state.global_step, state.max_steps, logs["loss"]
            )
        elif "loss" in logs:
            self.bar.set_postfix_str(f"loss {logs['loss']:.3g}")

    def on_train_end(self, *args: Any, **kwargs: Any) -> None:
        self.bar.close()
