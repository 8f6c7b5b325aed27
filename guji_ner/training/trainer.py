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
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)
from transformers.trainer import DEFAULT_PROGRESS_CALLBACK

from ..characters import CharacterIds
from ..documents.document import Document
from ..evaluation.scores import METRICS, Scores, score
from ..hub.saving import saving_into
from ..jobs.finding import tag_documents
from ..modeling import RobertaForBMESTagging
from ..tagging import Tagger
from .examples import Examples, LengthSampler
from .progress import TrainingProgress

_SMALL_HEAD_RATE = 10  # a companion's encoder stands to the heads as it would if trained alone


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
    """`head_rate` multiplies the learning rate of the head, and `crf_rate` that of its CRF."""

    def __init__(
        self,
        model: RobertaForBMESTagging,
        tokenizer: PreTrainedTokenizerFast,
        arguments: TrainingArguments,
        examples: Examples,
        dev: Sequence[Document],
        head_rate: float = 1.0,
        crf_rate: float = 1.0,
    ) -> None:
        if model.pause_classifier is not None:  # several processes would wait for its gradient
            model.pause_classifier.requires_grad_(False)
        super().__init__(
            model=model,
            args=arguments,
            data_collator=examples.collate,
            train_dataset=examples,
            eval_dataset=dev or None,
            callbacks=[_SaveAfterEvaluating(), TrainingProgress()],
        )
        self.remove_callback(
            PrinterCallback if arguments.disable_tqdm else DEFAULT_PROGRESS_CALLBACK
        )
        self.tagging_model = model  # `self.model` may be wrapped
        self.character_tokenizer = tokenizer  # not given to Trainer: checkpoints need none
        self.examples = examples
        self.dev = dev
        self.head_rate = head_rate
        self.crf_rate = crf_rate
        if arguments.use_cpu and arguments.world_size == 1 and not arguments.torch_compile:
            self.add_callback(_ReuseEmbeddingGradient(model.get_input_embeddings()))

    def create_optimizer(self, *args: Any, **kwargs: Any) -> torch.optim.Optimizer:
        """Each of Trainer's groups, with and without weight decay, is split by learning rate."""
        is_new = self.optimizer is None
        optimizer = super().create_optimizer(*args, **kwargs)
        if is_new:
            _speed_up(optimizer, _head_parameters(self.tagging_model), self.head_rate)
            if companion := self.tagging_model.companion:
                its_encoder = set(companion.parameters()) - set(companion.classifier.parameters())
                _speed_up(optimizer, its_encoder, max(1, self.head_rate / _SMALL_HEAD_RATE))
            if self.tagging_model.crf is not None:
                _speed_up(optimizer, set(self.tagging_model.crf.parameters()), self.crf_rate)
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


def _head_parameters(model: RobertaForBMESTagging) -> set[nn.Parameter]:
    """All after the encoder. A lexicon comes before it, and is trained already."""
    companions_head = model.companion and model.companion.classifier
    layers = filter(None, (model.bilstm, model.classifier, companions_head, model.crf))
    return {parameter for layer in layers for parameter in layer.parameters()}


def _speed_up(optimizer: torch.optim.Optimizer, chosen: set[nn.Parameter], times: float) -> None:
    """Move the `chosen` parameters to groups of their own, which learn `times` as fast."""
    if times == 1:
        return
    for group in list(optimizer.param_groups):
        moved = [parameter for parameter in group["params"] if parameter in chosen]
        group["params"] = [parameter for parameter in group["params"] if parameter not in chosen]
        optimizer.add_param_group(group | {"params": moved, "lr": group["lr"] * times})
