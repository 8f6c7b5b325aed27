"""The step `tag`: documents with a model's entities in place of all but a person's corrections."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from tqdm import tqdm

from ..characters import wording
from ..documents.document import Document
from ..documents.marks import BrokenRun, Pause, Span
from ..documents.passages import count_passages, passage_texts, passages
from ..documents.retagging import retagged
from ..tagging import Entity, FoundInText, Tagger
from ..tags import OUTSIDE


def tag_documents(
    documents: Sequence[Document], tagger: Tagger, show_progress: bool = True
) -> Iterator[Document]:
    """An edition is tagged passage by passage, and gets the entities back in its own offsets."""
    characters = sum(len(wording(text)) for text in passage_texts(documents))
    with progress_bar("tagging", characters, show_progress) as bar:
        found = tagger.tag(passage_texts(documents), bar.update)
        tagged = map(_with_found, passages(documents), found)  # one passage in memory at a time
        for document in documents:
            count = count_passages(document)
            yield retagged(document, islice(tagged, count))


def progress_bar(doing: str, characters: int, shown: bool) -> tqdm:
    """It appears only if the work takes a while."""
    is_terminal = sys.stderr is not None and sys.stderr.isatty()  # pythonw has no stderr
    return tqdm(
        total=characters,
        desc=doing,
        unit="char",
        delay=2,
        mininterval=0.1 if is_terminal else 5,  # a job's log keeps every redrawing
        leave=False,
        disable=not shown,
    )


def _with_found(passage: Document, found: FoundInText) -> Document:
    found = FoundInText(*found)  # the code in an older model's folder gives fewer fields
    pauses = passage.pauses if found.pauses is None else tuple(map(Pause._make, found.pauses))
    spans = (entity_span(entity) for entity in found.entities if entity["entity_group"] != OUTSIDE)
    broken = (BrokenRun(*run) for run in found.broken)
    return replace(passage, spans=tuple(spans), broken=tuple(broken), pauses=pauses)


def entity_span(entity: Entity) -> Span:
    extra = {"word": entity["word"], "score": entity["score"]}
    if entity.get("alternatives"):
        # Without offsets, which in an edition would be those of the passage and not of the source.
        extra["alternatives"] = [
            {"label": other["entity_group"], "word": other["word"], "score": other["score"]}
            for other in entity["alternatives"]
        ]
    return Span(entity["start"], entity["end"], entity["entity_group"], extra)
