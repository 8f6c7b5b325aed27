"""Trainer, with batches by length and evaluation on whole documents."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from safetensors.torch import load_model
from torch import nn
from transformers import (
    PreTrainedTokenizerFast,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)

from ..characters import CharacterIds
from ..documents.document import Document
from ..documents.tagging import tag_documents
from ..evaluation.scores import METRICS, Scores, score
from ..hub.saving import saving_into
from ..modeling import RobertaForBMESTagging
from ..tagging import Tagger
from .examples import Examples, LengthSampler


class _SaveAfterEvaluating(TrainerCallback):
    """Every evaluation is followed by a checkpoint, so that the best one can be kept."""

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        # Saved now, a checkpoint would be written twice, and resuming would skip its evaluation.
        ends_epoch = float(state.epoch).is_integer() or control.should_training_stop
        if ends_epoch and args.eval_strategy == "epoch":
            control.should_save = False

    def on_evaluate(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        control.should_save = args.save_strategy != "no"


class _ReuseEmbeddingGradient(TrainerCallback):
    """Adds a batch's few rows into one lasting gradient. The update is the same.

    Otherwise every batch allocates and clears a gradient as large as the vocabulary, which on a
    CPU takes as long as a layer or two.
    """

    def __init__(self, embeddings: nn.Embedding) -> None:
        self.embeddings = embeddings
        self.gradient = torch.zeros_like(embeddings.weight)

    def on_step_begin(self, *args: object, **kwargs: object) -> None:
        self.embeddings.sparse = True
        self.embeddings.weight.grad = self.gradient.zero_()

    def on_pre_optimizer_step(self, *args: object, **kwargs: object) -> None:
        self.embeddings.sparse = False


class TaggingTrainer(Trainer):
    """Everything after the encoder learns `head_rate` times as fast as the encoder."""

    def __init__(
        self,
        model: RobertaForBMESTagging,
        tokenizer: PreTrainedTokenizerFast,
        arguments: TrainingArguments,
        examples: Examples,
        dev: Sequence[Document],
        head_rate: float = 1.0,
    ) -> None:
        super().__init__(
            model=model,
            args=arguments,
            data_collator=examples.collate,
            train_dataset=examples,
            eval_dataset=dev or None,
            callbacks=[_SaveAfterEvaluating()],
        )
        self.tagging_model = model  # `self.model` may be wrapped
        self.character_tokenizer = tokenizer  # not given to Trainer: checkpoints need none
        self.examples = examples
        self.dev = dev
        self.head_rate = head_rate
        if arguments.use_cpu and arguments.world_size == 1 and not arguments.torch_compile:
            self.add_callback(_ReuseEmbeddingGradient(model.get_input_embeddings()))

    def create_optimizer(self, *args: Any, **kwargs: Any) -> torch.optim.Optimizer:
        """Each of Trainer's groups, with and without weight decay, is split in two."""
        is_new = self.optimizer is None
        optimizer = super().create_optimizer(*args, **kwargs)
        if is_new and self.head_rate != 1:
            model = self.tagging_model
            slow = set(model.encoder.parameters())
            if model.lexicon is not None:  # it feeds the encoder, and is trained already
                slow |= set(model.lexicon.parameters())
            for group in list(optimizer.param_groups):
                head = [parameter for parameter in group["params"] if parameter not in slow]
                group["params"] = [parameter for parameter in group["params"] if parameter in slow]
                faster = {"params": head, "lr": group["lr"] * self.head_rate}
                optimizer.add_param_group(group | faster)
        return optimizer

    def _get_train_sampler(self, train_dataset: object = None) -> LengthSampler:
        arguments = self.args
        per_step = self._train_batch_size * arguments.world_size
        return LengthSampler(
            self.examples,
            per_update=per_step * arguments.gradient_accumulation_steps,
            multiple_of=per_step if arguments.world_size > 1 else 1,
            seed=arguments.seed if arguments.data_seed is None else arguments.data_seed,
            epoch=lambda: int(self.state.epoch or 0),
        )

    def _save_checkpoint(self, *args: Any, **kwargs: Any) -> None:
        with saving_into(Path(str(self.args.output_dir))):
            super()._save_checkpoint(*args, **kwargs)

    def evaluate(self, *args: object, **kwargs: object) -> dict[str, float]:
        """In place of Trainer's loop over batches, which could not score whole documents."""
        scores = self.score_dev()
        metrics = {f"eval_{name}": scores[name] for name in METRICS}
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(
            self.args, self.state, self.control, metrics
        )
        return metrics

    def score_dev(self) -> Scores:
        """Tag the dev documents exactly as the pipeline would, shared among the processes."""
        show_progress = self.is_local_process_zero() and not self.args.disable_tqdm
        tagger = Tagger(self.tagging_model, CharacterIds(self.character_tokenizer))
        with self.accelerator.split_between_processes(list(self.dev)) as share:
            predicted = list(tag_documents(share, tagger, show_progress))
        return score(self.dev, gather_object(predicted))

    def history(self) -> list[dict[str, float]]:
        """The dev F1 at each evaluation."""
        evaluations = (entry for entry in self.state.log_history if "eval_f1" in entry)
        return [{"epoch": e["epoch"], "step": e["step"], "f1": e["eval_f1"]} for e in evaluations]

    def load_best(self) -> float | None:
        """Go back to the best checkpoint, if there is one, and give its epoch."""
        self.accelerator.wait_for_everyone()
        if not self.state.best_model_checkpoint:
            return None
        load_model(self.tagging_model, Path(self.state.best_model_checkpoint, "model.safetensors"))
        return next(e["epoch"] for e in self.history() if e["step"] == self.state.best_global_step)
