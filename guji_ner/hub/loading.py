"""Loading a model with the installed code: quiet when it works, one clear line when it does not."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer

from ..bundled import located
from ..checkpoints import HUB_ARGUMENTS
from ..errors import GujiNerError, as_user_error
from ..modeling import RobertaForBMESTagging
from ..pipeline_registration import TASK
from ..pipelines import BMESTaggingPipeline
from .quiet import quietly

_WEIGHT_ARGUMENTS = ("dtype", "torch_dtype", "device_map")


def load_pipeline(
    name: str, device: str | int | torch.device | None = None, **options: Any
) -> BMESTaggingPipeline:
    """`options` are those of `transformers.pipeline`: where to load from, how, and how to tag."""
    name = located(name)
    for moot in ("trust_remote_code", "code_revision", "use_fast"):  # code and tokenizer are ours
        options.pop(moot, None)
    model_options = {**(options.pop("model_kwargs", None) or {})}
    model_options |= _take(options, (*HUB_ARGUMENTS, *_WEIGHT_ARGUMENTS))
    where = {key: value for key, value in model_options.items() if key in HUB_ARGUMENTS}
    if Path(name).is_dir() and not Path(name, where.get("subfolder", ""), "config.json").is_file():
        raise GujiNerError(f"{name} holds no model (no config.json); did its training finish?")

    advice = "--model takes a folder written by `guji-ner train`, or its name on the Hub"
    with as_user_error(f"cannot load the model {name}", advice), quietly():
        require_folder_or_repository(name)
        model = RobertaForBMESTagging.from_pretrained(name, **model_options)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **where)
    with quietly():
        return BMESTaggingPipeline(model, tokenizer, task=TASK, device=_usable(device), **options)


def require_folder_or_repository(name: str) -> None:
    """Keep a mistyped path from being reported as a bad repository name."""
    path = Path(name)
    if not path.is_dir() and (path.is_absolute() or name.startswith(".") or len(path.parts) > 2):
        raise FileNotFoundError("there is no such folder")


def _take(options: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Remove these from `options`, and give those that have a value."""
    taken = {name: options.pop(name, None) for name in names}
    return {name: value for name, value in taken.items() if value is not None}


def _usable(device: str | int | torch.device | None) -> str | int | torch.device | None:
    """As for any pipeline, a number names a GPU, and -1 the CPU."""
    if isinstance(device, str) and device.lstrip("-").isdigit():
        return int(device)
    if isinstance(device, str | torch.device):
        with as_user_error(f"cannot use the device {device}"):
            torch.empty(0, device=device)
    return device
