"""The licence and the credit that come with a trained model, and pass to those made from it."""

from pathlib import Path

from huggingface_hub import ModelCard
from transformers.utils import cached_file

from ..bundled import located
from ..errors import as_user_error
from .card import BASE_TERMS, point_snippet_at


def license_of(model: str) -> str:
    """As its card gives it."""
    with as_user_error(f"cannot read the card of {model}"):
        card = _read(model, "README.md")
        return (card and ModelCard(card).data.get("license")) or "unknown"


def terms_of(model: str, public_name: str) -> str:
    """Its card and licences, as one text. Empty if it has none."""
    card = point_snippet_at(_read(model, "README.md"), public_name)
    own_files = (path.name for path in Path(located(model)).glob("LICENSE*"))
    licences = (_read(model, file) for file in sorted({"LICENSE", BASE_TERMS, *own_files}))
    return "\n\n".join(filter(None, [card, *licences]))


def _read(model: str, file: str) -> str:
    """Empty if the model has no such file."""
    found = cached_file(located(model), file, _raise_exceptions_for_missing_entries=False)
    return Path(found).read_text("utf-8", errors="replace") if found else ""
