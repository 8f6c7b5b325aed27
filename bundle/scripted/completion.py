"""The mentions that NIKH's markup skips, filled in from those that it has."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from guji_ner import Document, Span

from .dates import REIGN_LABEL
from .matching import DOUBTFUL

_LONGEST_NAME = 9
# A name is completed if it is marked this often, and in more than this share of its mentions.
_SURE_COUNT = 4
_SURE_SHARE = 0.5
_DOUBTFUL_SHARE = 0.04  # below which it is mostly an ordinary word
_LONGER_NAME_ENDINGS = "道府郡縣軍使"


def complete(documents: Iterable[Document]) -> Iterator[Document]:
    """Give it a whole corpus, since it goes by how often each name is marked there."""
    corpus = [_with_shipped_types(document) for document in documents]
    marked = Counter(
        (document.text[span.start : span.end], span.label)
        for document in corpus
        for span in document.spans
        if span.end - span.start > 1 and span.label != DOUBTFUL
    )
    usual: dict[str, tuple[str, int]] = {}  # each name's commonest label, and its count
    for (name, label), count in marked.most_common():
        usual.setdefault(name, (label, count))

    openings = {name[:2] for name in usual}
    skipped = [list(_unmarked(document, usual, openings)) for document in corpus]
    times_skipped = Counter(name for mentions in skipped for _, name in mentions)

    for document, mentions in zip(corpus, skipped, strict=True):
        spans = list(document.spans)
        for start, name in mentions:
            end = start + len(name)
            label, count = usual[name]
            share = count / (count + times_skipped[name])
            may_go_on = end == len(document.text) or document.text[end] in _LONGER_NAME_ENDINGS
            if share > _SURE_SHARE and count >= _SURE_COUNT and not may_go_on:
                spans.append(Span(start, end, label))
            elif share > _DOUBTFUL_SHARE:
                spans.append(Span(start, end, DOUBTFUL))
        yield replace(document, spans=tuple(sorted(spans)))


def _with_shipped_types(document: Document) -> Document:
    """States count as places, and reigns are left to the labeller of dates."""
    spans = (
        replace(span, label="NS") if span.label == "NG" else span
        for span in document.spans
        if span.label != REIGN_LABEL
    )
    return replace(document, spans=tuple(spans))


def _unmarked(
    document: Document, names: Container[str], openings: Container[str]
) -> Iterator[tuple[int, str]]:
    """Each name between the spans, and its start. The names' two-character `openings` save time."""
    text = document.text
    gap_starts = [0, *(span.end for span in document.spans)]
    gap_ends = [*(span.start for span in document.spans), len(text)]
    for start, gap_end in zip(gap_starts, gap_ends, strict=True):
        while start < gap_end:
            name = ""
            if text[start : start + 2] in openings:
                ends = range(min(start + _LONGEST_NAME, gap_end), start + 1, -1)
                name = next((text[start:end] for end in ends if text[start:end] in names), "")
            if name:
                yield start, name
            start += len(name) or 1
