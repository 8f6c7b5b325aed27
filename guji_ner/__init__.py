"""Named entities in Classical Chinese. Names load on first use, so this needs no torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import (
        check,
        correct,
        load,
        punctuate,
        read,
        resolve,
        score,
        show,
        tag,
        tag_files,
        write,
    )
    from .configuration import RobertaForBMESTaggingConfig
    from .documents.document import Document
    from .documents.marks import Span
    from .errors import GujiNerError
    from .evaluation.metric import EntityMetric
    from .hub.columns import pipeline_features
    from .hub.tokenizer import character_tokenizer
    from .modeling import RobertaForBMESTagging
    from .training.features import compute_metrics, training_features
    from .training.fine_tuning import train

__version__ = "0.2.0"
__all__ = [
    "Document",
    "EntityMetric",
    "GujiNerError",
    "RobertaForBMESTagging",
    "RobertaForBMESTaggingConfig",
    "Span",
    "character_tokenizer",
    "check",
    "compute_metrics",
    "correct",
    "load",
    "pipeline_features",
    "punctuate",
    "read",
    "resolve",
    "score",
    "show",
    "tag",
    "tag_files",
    "train",
    "training_features",
    "write",
]

# Where each name of `__all__` lives, if not in api.py.
_MODULES = {
    "Document": "documents.document",
    "EntityMetric": "evaluation.metric",
    "GujiNerError": "errors",
    "RobertaForBMESTagging": "modeling",
    "RobertaForBMESTaggingConfig": "modeling",  # which registers the Auto classes
    "Span": "documents.marks",
    "character_tokenizer": "hub.tokenizer",
    "compute_metrics": "training.features",
    "pipeline_features": "hub.columns",
    "train": "training.fine_tuning",
    "training_features": "training.features",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES.get(name, 'api')}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
