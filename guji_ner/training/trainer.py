"""Trainer, with batches by length and evaluation on whole documents."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from safetensors.torch import load_model
from torch import nn
from transformers import Trainer, TrainerCallback, TrainingArguments

from ..characters import CharacterIds
from ..documents.document import Document
from ..documents.marking import only_marked
from ..documents.tagging import tag_documents
from ..evaluation.scores import Scores, score
from ..tagging import Tagger
from .arguments import METRICS
from .examples import Examples, LengthSampler


class _SaveAfterEvaluating(TrainerCallback):
    """Every evaluation is followed by a checkpoint, so that the best one can be kept."""

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        # Saved now, a checkpoint would be written twice, and resuming would skip its evaluation.
        ends_epoch = float(state.epoch).is_integer() or control.should_training_stop
        if ends_epoch and args.eval_strategy == "epoch":
            control.should_save = False

    def on_evaluate(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        control.should_save = args.save_strategy != "no"


class _ReuseEmbeddingGradient(TrainerCallback):
    """Adds a batch's few rows into one lasting gradient. The update is the same.

    Otherwise every batch allocates and clears a gradient as large as the vocabulary, which on a
    CPU takes as long as a layer or two.
    """

    def __init__(self, embeddings: nn.Embedding) -> None:
        self.embeddings, self.gradient = embeddings, torch.zeros_like(embeddings.weight)

    def on_step_begin(self, *args: Any, **kwargs: Any) -> None:
        self.embeddings.sparse, self.embeddings.weight.grad = True, self.gradient.zero_()

    def on_pre_optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        self.embeddings.sparse = False


class TaggingTrainer(Trainer):
    def __init__(
        self,
        model: Any,
        tokenizer: Any,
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
        if arguments.use_cpu and arguments.world_size == 1 and not arguments.torch_compile:
            self.add_callback(_ReuseEmbeddingGradient(model.get_input_embeddings()))
        self.tagger, self.characters, self.examples, self.dev = model, tokenizer, examples, dev
        self.head_rate = head_rate

    def create_optimizer(self, *args: Any, **kwargs: Any) -> torch.optim.Optimizer:
        """Everything after the encoder learns `head_rate` times as fast."""
        is_new = self.optimizer is None
        optimizer = super().create_optimizer(*args, **kwargs)
        if is_new and self.head_rate != 1:
            encoder = set(self.tagger.encoder.parameters())
            if self.tagger.lexicon is not None:  # it feeds the encoder, and is trained already
                encoder |= set(self.tagger.lexicon.parameters())
            for group in list(optimizer.param_groups):
                head = [parameter for parameter in group["params"] if parameter not in encoder]
                group["params"] = [each for each in group["params"] if each in encoder]
                faster = {"params": head, "lr": group["lr"] * self.head_rate}
                optimizer.add_param_group(group | faster)
        return optimizer

    def _get_train_sampler(self, train_dataset: Any = None) -> LengthSampler:
        arguments = self.args
        per_step = self._train_batch_size * arguments.world_size
        return LengthSampler(
            self.examples,
            per_update=per_step * arguments.gradient_accumulation_steps,
            multiple_of=per_step if arguments.world_size > 1 else 1,
            seed=arguments.seed if arguments.data_seed is None else arguments.data_seed,
            epoch=lambda: int(self.state.epoch or 0),
        )

    def score_dev(self) -> Scores:
        """Tag the dev documents exactly as the pipeline would, shared among the processes."""
        show = self.is_local_process_zero() and not self.args.disable_tqdm
        tagger = Tagger(self.tagger, CharacterIds(self.characters))
        with self.accelerator.split_between_processes(list(self.dev)) as share:
            predicted = list(tag_documents(share, tagger, show_progress=show))
        return score(
            *(only_marked(self.dev, side) for side in (self.dev, gather_object(predicted)))
        )

    def history(self) -> list[dict[str, float]]:
        evaluations = (entry for entry in self.state.log_history if "eval_f1" in entry)
        return [{"epoch": e["epoch"], "step": e["step"], "f1": e["eval_f1"]} for e in evaluations]

    def keep_best(self) -> float | None:
        """Go back to the best checkpoint, if there is one, and give its epoch."""
        self.accelerator.wait_for_everyone()
        if not self.state.best_model_checkpoint:
            return None
        load_model(self.tagger, Path(self.state.best_model_checkpoint, "model.safetensors"))
        return next(e["epoch"] for e in self.history() if e["step"] == self.state.best_global_step)

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        scores = self.score_dev()
        metrics = {f"eval_{name}": scores[name] for name in METRICS}
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(
            self.args, self.state, self.control, metrics
        )
        return metrics
