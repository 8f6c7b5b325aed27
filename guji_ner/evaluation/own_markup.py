"""Keeping what people have marked from being scored as a model's work."""

from collections.abc import Sequence

from ..documents.document import Document
from ..documents.passages import passages
from ..errors import GujiNerError
from .scores import running_spans


def refuse_own_markup(gold: Sequence[Document], predicted: Sequence[Document]) -> None:
    """Tagging keeps a file's own names and a person's corrections, and predicts nothing there.

    So a tagged copy of the gold can be scored neither with them nor without them. A file that
    another tool or person has marked is fine.
    """
    own = _own_names(predicted)
    if not own and not any(span.is_decided for each in predicted for span in each.spans):
        return
    wanted, found = (running_spans(list(passages(each))) for each in (gold, predicted))
    is_tagged = any(span.score is not None for span in found)
    is_a_copy = _own_names(gold) and set(wanted) <= {span for span in found if span.score is None}
    decided = {s for s in wanted if s.is_decided} & {s for s in found if s.is_decided}
    if decided or (own and (is_tagged or is_a_copy)):
        raise GujiNerError(
            f"{predicted[0].source}: {own or len(decided)} of its entities are its own markup or a "
            "person's corrections, which no model found; to score a model, convert the gold to "
            "text, tag that, and score the result"
        )


def _own_names(documents: Sequence[Document]) -> int:
    marks = (m for d in documents if d.edition for p in d.edition.passages for m in p.marked)
    return sum(bool(mark.label) and not mark.is_ours for mark in marks)
