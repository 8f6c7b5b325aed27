"""The licence and the credit that come with a trained model, and pass to those made from it."""

from pathlib import Path

from huggingface_hub import ModelCard
from transformers.utils import cached_file

from .. import bundled
from ..errors import as_user_error
from ..system.outputs import BASE_TERMS
from .card import point_snippet_at


def license_of(model: str) -> str:
    """As its card gives it."""
    with as_user_error(f"cannot read the card of {model}"):
        card = _read(model, "README.md")
        return (card and ModelCard(card).data.get("license")) or "unknown"


def terms_of(model: str) -> str:
    """Its card and licences, as one text. Empty if it has none."""
    card = point_snippet_at(_read(model, "README.md"), public_name(model))
    licences = (_read(model, file) for file in license_files(model))
    return "\n\n".join(filter(None, [card, *licences]))


def license_files(model: str) -> list[str]:
    """The names that its licences may have. Of a model on the Hub, only the usual ones."""
    own_files = (path.name for path in Path(bundled.located(model)).glob("LICENSE*"))
    return sorted({"LICENSE", BASE_TERMS, *own_files})


def public_name(model: str) -> str:
    """Fit to publish: a folder is given without its path."""
    path = Path(model)
    if path == bundled.FOLDER:
        return bundled.NAME
    return path.resolve().name if path.is_dir() else model


def _read(model: str, file: str) -> str:
    """Empty if the model has no such file."""
    found = cached_file(bundled.located(model), file, _raise_exceptions_for_missing_entries=False)
    return Path(found).read_text("utf-8", errors="replace") if found else ""
