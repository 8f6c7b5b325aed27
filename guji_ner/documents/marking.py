"""Corpora that mark only some types: what they leave unmarked may still be an entity."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..errors import GujiNerError
from .document import Document, entity_types

KEY = "marked_types"

Declared = Mapping[str | os.PathLike[str], Iterable[str]]
"""For a file, a file's name or a folder, the types that it marks."""


def marked_types(document: Document) -> list[str] | None:
    """None if the document marks all."""
    types = document.extra.get(KEY)
    if types is None or (isinstance(types, list) and all(isinstance(t, str) for t in types)):
        return types
    raise GujiNerError(f"{document.where()}: {KEY} must be a list of types, not {types!r}")


def declare(declared: Declared, *corpora: Sequence[Document]) -> list[list[Document]]:
    """Put the declarations into the documents, and check those that the documents bring."""
    used = set()

    @cache
    def types_of(source: str) -> list[str] | None:
        path = Path(source).resolve()
        named = [
            name
            for name in declared
            if str(name) == path.name or path.is_relative_to(Path(name).resolve())
        ]
        used.update(named)
        if not named:
            return None
        types = declared[max(named, key=lambda name: len(Path(name).resolve().parts))]
        return [types] if isinstance(types, str) else list(types)

    def with_types(document: Document) -> Document:
        types = types_of(document.source)
        return (
            document if types is None else replace(document, extra={**document.extra, KEY: types})
        )

    changed = [list(map(with_types, corpus)) for corpus in corpora]
    unused = [name for name in declared if name not in used]
    if unused:
        raise GujiNerError(f"{unused[0]} is given marked types, but is none of the corpora")
    documents = [document for corpus in changed for document in corpus]
    present = entity_types(documents)
    for document in documents:
        unknown = [label for label in marked_types(document) or () if label not in present]
        if unknown:
            raise GujiNerError(
                f"{document.where()} is said to mark {unknown[0]!r}, but no entity has that type; "
                f"the types are {', '.join(present)}"
            )
    return changed
