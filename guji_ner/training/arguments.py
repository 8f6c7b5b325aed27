"""TrainingArguments that suit this model and this machine, or a refusal."""

import os
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from transformers import TrainingArguments

from ..errors import GujiNerError, as_user_error
from ..evaluation.scores import METRICS
from ..system.processes import require_all

_REFUSED = {
    "label_smoothing_factor": "it bypasses the model's loss, so the CRF would never train",
    "push_to_hub": "it uploads pickled checkpoints; use push_to_hub.py on the finished folder",
    "output_dir": "the folder is given as output",
    "train_sampling_strategy": "batches are always grouped by length, so as to resume exactly",
}


def training_arguments(chosen: Mapping[str, Any], output: Path, has_dev: bool) -> TrainingArguments:
    """Our defaults, under what was `chosen`, under what the run itself must decide."""
    _check_choices(chosen)
    # Left unset on a machine with no accelerator, two processes train two separate models.
    use_cpu = chosen.get("use_cpu", not torch.accelerator.is_available())
    values: dict[str, Any] = {
        "use_cpu": use_cpu,
        "eval_strategy": "steps" if "eval_steps" in chosen else "epoch",
        "save_strategy": "steps" if "save_steps" in chosen else "epoch",
        "save_total_limit": None if keeps_checkpoints(chosen) else 1,
        "logging_steps": 50,
        "disable_tqdm": False,
        "report_to": "none",
        "dataloader_pin_memory": not use_cpu,
        "ddp_find_unused_parameters": False,
        **chosen,
        **mixed_precision(chosen, cuda=not use_cpu and torch.cuda.is_available()),
        "output_dir": str(output),
        "metric_for_best_model": chosen.get("metric_for_best_model", "f1") if has_dev else None,
        "remove_unused_columns": False,
        # The run loads the best checkpoint itself, which frees saving from evaluation's schedule.
        "load_best_model_at_end": False,
    }
    if not has_dev:
        values["eval_strategy"] = "no"
    with as_user_error("bad training arguments"):
        arguments = TrainingArguments(**values)
    _check_ranges(arguments)
    require_all(arguments.world_size)
    return arguments


def _check_choices(chosen: Mapping[str, Any]) -> None:
    unknown = sorted(set(chosen) - {field.name for field in fields(TrainingArguments)})
    if unknown:
        raise GujiNerError(f"unknown settings: {', '.join(unknown)}")
    for name, reason in _REFUSED.items():
        if chosen.get(name):
            raise GujiNerError(f"{name} cannot be used: {reason}")
    if chosen.get("metric_for_best_model", "f1").removeprefix("eval_") not in METRICS:
        raise GujiNerError(f"metric_for_best_model must be one of {', '.join(METRICS)}")


def _check_ranges(arguments: TrainingArguments) -> None:
    """TrainingArguments lets these through, to fail obscurely later or to train nothing."""
    for name in ("per_device_train_batch_size", "gradient_accumulation_steps"):
        if getattr(arguments, name) < 1:
            raise GujiNerError(f"{name} must be at least 1")
    if arguments.num_train_epochs <= 0 and arguments.max_steps <= 0:
        raise GujiNerError("num_train_epochs must be more than 0")
    if not arguments.learning_rate >= 0:
        raise GujiNerError("learning_rate must not be negative")


def keeps_checkpoints(chosen: Mapping[str, Any]) -> bool:
    """Checkpoints outlive the run only for someone who has said how they want them."""
    return any(name in chosen for name in ("save_strategy", "save_steps", "save_total_limit"))


def mixed_precision(chosen: Mapping[str, Any], cuda: bool) -> dict[str, bool]:
    """On a GPU, bf16 where it is native and else fp16, unless chosen. On a CPU, never fp16."""
    fp16, bf16 = bool(chosen.get("fp16")), bool(chosen.get("bf16"))
    launcher_chose = os.environ.get("ACCELERATE_MIXED_PRECISION", "no") != "no"
    if cuda and not launcher_chose and not {"fp16", "bf16"} & set(chosen):
        bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        fp16 = not bf16
    return {"fp16": fp16 and cuda and not bf16, "bf16": bf16}
