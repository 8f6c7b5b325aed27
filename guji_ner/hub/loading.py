"""Loading for the commands: quiet when it works, one clear line when it does not."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, pipeline
from transformers.utils import logging as transformers_logging

from ..bundled import located
from ..errors import GujiNerError, as_user_error
from ..modeling import RobertaForBMESTagging
from ..routing import TASK


@contextmanager
def hide_load_report() -> Iterator[None]:
    """Hide the table of unused checkpoint weights. Missing ones are an error anyway."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)


def load_model(name: str) -> tuple[Any, Any]:
    """A model and its tokenizer, run by the installed code and never by its own."""
    name = located(name)
    if Path(name).is_dir() and not Path(name, "config.json").is_file():
        raise GujiNerError(f"{name} holds no model (no config.json); did its training finish?")
    advice = "--model takes a folder written by `guji-ner train`, or its name on the Hub"
    with as_user_error(f"cannot load the model {name}", advice), hide_load_report():
        require_folder_or_repository(name)
        model = RobertaForBMESTagging.from_pretrained(name)
        return model, AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_pipeline(name: str, device: str | None = None) -> Any:
    model, tokenizer = load_model(name)
    with as_user_error(f"cannot use the device {device}"):
        chosen = int(device) if device and device.lstrip("-").isdigit() else device
        return pipeline(TASK, model=model, tokenizer=tokenizer, device=chosen)


def require_folder_or_repository(name: str) -> None:
    """Keep a mistyped path from being reported as a bad repository name."""
    path = Path(name)
    if not path.is_dir() and (path.is_absolute() or name.startswith(".") or len(path.parts) > 2):
        raise FileNotFoundError("there is no such folder")
