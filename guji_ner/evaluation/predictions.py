"""Documents with a model's entities in place of their own."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from tqdm import tqdm

from ..characters import CharacterIds, visible
from ..documents.document import BrokenRun, Document, Span, read_tags
from ..documents.passages import passages, with_entities
from ..tagging import Tagger, Tagging
from ..tags import read_runs


def predict(
    model: Any,
    tokenizer: Any,
    documents: Sequence[Document],
    *,
    show_progress: bool = True,
    **options: Any,
) -> Iterator[Document]:
    """Tag as the pipeline does, keeping broken runs. `options`: `threshold` and `Tagger`'s."""
    with closing(
        _predict(model, tokenizer, list(passages(documents)), show_progress, options)
    ) as tagged:
        for document in documents:
            count = len(document.edition.passages) if document.edition else 1
            yield with_entities(document, list(islice(tagged, count)))


def _predict(
    model: Any, tokenizer: Any, documents: Sequence[Document], show_progress: bool, options: Any
) -> Generator[Document, None, None]:
    total = sum(len(visible(document.text)) for document in documents)
    threshold = options.pop("threshold", 0.0)
    with tqdm(
        total=total, desc="tagging", unit="char", delay=2, leave=False, disable=not show_progress
    ) as bar:
        tagger = Tagger(model, CharacterIds(tokenizer), progress=bar.update, **options)
        for document, taggings in zip(documents, tagger(d.text for d in documents), strict=True):
            spans: list[Span] = []
            broken: list[BrokenRun] = []
            for tagging in taggings:
                runs = list(read_runs(tagging.path.tags))
                whole = (_span(tagging, *run[:3]) for run in runs if run.whole)
                spans += (span for span in whole if span.extra["score"] >= threshold)
                if not all(run.whole for run in runs):
                    broken += read_tags(tagging.path.tags, tagging.offsets)[1]
            yield replace(document, spans=tuple(spans), broken=tuple(broken))


def _span(tagging: Tagging, first: int, last: int, label: str) -> Span:
    def word(first: int, last: int) -> str:
        return tagging.text[slice(*tagging.bounds(first, last))]

    extra = {"word": word(first, last), "score": tagging.path.probability(first, last)}
    if others := tagging.path.alternatives(first, last, label):
        extra["alternatives"] = [
            {"label": r.label, "word": word(r.start, r.end), "score": r.probability} for r in others
        ]
    return Span(*tagging.bounds(first, last), label, extra)
