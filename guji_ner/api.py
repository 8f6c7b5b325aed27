"""The commands' work, from Python."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from . import bundled, formats
from .documents.document import Document, Span
from .documents.passages import passages
from .errors import GujiNerError
from .evaluation.analysis import analyse
from .evaluation.audit import audit
from .formats.folders import find_files
from .views.notebook import snippet

StrPath = str | os.PathLike[str]


class Documents(list[Document]):
    """A list that a notebook shows in colour."""

    def _repr_html_(self) -> str:
        return snippet(self)


def read(*paths: StrPath, format: str | None = None, encoding: str | None = None) -> Documents:
    """Files and folders, in any readable format."""
    files = find_files(map(Path, paths))
    return Documents(d for file in files for d in formats.read_file(file, format, encoding))


def load(model: StrPath | None = None, **options: Any) -> Any:
    """The pipeline of a folder, a Hub name or the bundled model, with any of its `options`."""
    from transformers import pipeline

    from .hub.loading import load_model

    tagger, tokenizer = load_model(str(bundled.FOLDER if model is None else model))
    return pipeline("token-classification", tagger, tokenizer=tokenizer, **options)


@cache
def _bundled() -> Any:
    return load()


def tag(documents: str | Iterable[str | Document], model: Any = None) -> Documents:
    """Documents with the entities found by `model`: a pipeline, or what `load` takes."""
    from .evaluation.predictions import predict

    ner = _bundled() if model is None else model
    ner = load(ner) if isinstance(ner, str | os.PathLike) else ner
    given = [documents] if isinstance(documents, str) else documents
    listed = [Document(each) if isinstance(each, str) else each for each in given]
    if strange := [each for each in listed if not isinstance(each, Document)]:
        raise TypeError(f"expected texts or documents, not {type(strange[0]).__name__}; see read()")
    options = {**ner._forward_params, "threshold": ner._postprocess_params.get("threshold", 0.0)}
    return Documents(predict(ner.model, ner.tokenizer, listed, device=ner.device, **options))


def write(
    documents: Iterable[Document], path: StrPath, format: str | None = None, overwrite: bool = False
) -> None:
    """One file, in the format given or the one that its suffix stands for."""
    if not (form := format or formats.format_for(Path(path))):
        raise GujiNerError(f"{path}: the suffix does not tell the format, so name it")
    formats.write(map(Document.checked, documents), form, Path(path), overwrite)


def score(
    gold: Iterable[Document], predicted: Iterable[Document], train: Iterable[Document] | None = None
) -> dict[str, Any]:
    """What `guji-ner score --json --mistakes` gives."""
    sides = (
        formats.require_text(_plain(gold), "gold"),
        formats.require_text(_plain(predicted), "predicted"),
    )
    return analyse(*sides, None if train is None else _plain(train), list_mistakes=True)


def check(corpus: Iterable[Document], dev: Iterable[Document] = ()) -> dict[str, Any]:
    """What `guji-ner check --json` gives."""
    return audit(_plain(corpus), _plain(dev))


def show(text: str, entities: Iterable[Mapping[str, Any]]) -> Documents:
    """A text and the pipeline's results for it, for a notebook to show in colour."""
    spans = (Span(e["start"], e["end"], e["entity_group"], {"score": e["score"]}) for e in entities)
    return Documents([Document(text, tuple(span for span in spans if span.label != "O")).checked()])


def _plain(documents: Iterable[Document]) -> list[Document]:
    return list(passages(map(Document.checked, documents)))
