"""How a document's derived values were worked out, so that they can be worked out again."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from ..errors import GujiNerError
from .document import Document
from .keys import SEAL

RESOLVED_WITH = "resolved_with"  # the key of a document under which this is stored
FORMAT_VERSION = 1

OwnReign = tuple[str, str, int, int]
"""A reign from the user's own table: its name, its state, and its first and last year."""
Ending = tuple[str, int, int, int, int]
"""Where a narrative ends: the name and first year of its reign, its year, how much of that is
known, and the first day of its month or 0."""


@dataclass(frozen=True)
class Derivation:
    years: tuple[int, int] | None = None
    scope: str | None = None
    authority: tuple[tuple[str, str | None], ...] = ()
    """The path and encoding of each list."""
    reigns: tuple[OwnReign, ...] = ()
    """Those of the user's own reigns that the text names, so that it needs the table no more."""
    follows: Ending | None = None
    """Where the chapter before it ended."""
    unknown_lists: bool = False
    """Some ids came from lists that were not recorded, as release 0.1 recorded none."""
    outdated: bool = False
    """The text has been emended or a value edited since."""

    def record(self) -> dict[str, Any]:
        settings = {key: _in_json(value) for key, value in asdict(self).items() if value}
        return {"format_version": FORMAT_VERSION, **settings}


def derivation_of(document: Document) -> Derivation | None:
    """None if the document does not say."""
    record = document.extra.get(RESOLVED_WITH)
    if not isinstance(record, dict):
        return None
    if record.get("format_version") != FORMAT_VERSION:
        raise GujiNerError(
            f"{document.where()}: {RESOLVED_WITH} has format version "
            f"{record.get('format_version')}, and this release reads {FORMAT_VERSION}; "
            "upgrade guji-ner"
        )
    names = (field.name for field in fields(Derivation))
    return Derivation(**{name: _in_python(record[name]) for name in names if record.get(name)})


def outdated(document: Document) -> Document:
    """With a note that its derived values may no longer follow from the rest."""
    settings = derivation_of(document)
    if settings is None:
        return document
    record = replace(settings, outdated=True).record()
    return replace(document, extra={**document.extra, RESOLVED_WITH: record})


def is_resolved(document: Document) -> bool:
    return RESOLVED_WITH in document.extra or any(SEAL in span.extra for span in document.spans)


def _in_json(value: Any) -> Any:
    return list(map(_in_json, value)) if isinstance(value, tuple) else value


def _in_python(value: Any) -> Any:
    return tuple(map(_in_python, value)) if isinstance(value, list) else value
