"""Documents with a model's entities in place of their own."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from tqdm import tqdm

from ..characters import CharacterIds, visible
from ..corpus.document import Document, covered, read_tags
from ..corpus.passages import passages, with_entities
from ..tagging import Tagger


def predict(
    model: Any,
    tokenizer: Any,
    documents: Sequence[Document],
    *,
    show_progress: bool = True,
    **options: Any,
) -> Iterator[Document]:
    """Tag as the pipeline does, keeping broken runs too. `options` are those of `Tagger`."""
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
    with tqdm(
        total=total, desc="tagging", unit="char", delay=2, leave=False, disable=not show_progress
    ) as bar:
        tagger = Tagger(model, CharacterIds(tokenizer), progress=bar.update, **options)
        for document, tagging in zip(documents, tagger(d.text for d in documents), strict=True):
            spans, broken = read_tags(tagging.tags, tagging.offsets)
            starts = tagging.offsets[:, 0].copy()  # contiguous, as `covered` needs
            scored = []
            for span in spans:
                word = document.text[span.start : span.end]
                score = tagging.probability(*covered(starts, span))
                scored.append(replace(span, extra={"word": word, "score": score}))
            yield replace(document, spans=tuple(scored), broken=broken)
