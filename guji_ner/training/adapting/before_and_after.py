"""Whether the adapted model did better, on decisions that it did not learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import sqrt

from ...documents.document import Document
from ...documents.marking import KEY, marked_types
from ...documents.marks import CHECKED, REJECTED, Span
from ...evaluation.report import percent
from ...evaluation.scores import Scores, running_spans, score
from ...jobs.finding import tag_documents
from ...tagging import Tagger
from .known import checked_positions, count_decisions

FEWEST_DECISIONS = 30
"""With fewer held out, a score says nothing."""


def compare(held_out: Sequence[Document], before: Tagger, after: Tagger, shown: bool) -> Scores:
    """The scores of `after`, with those of `before`, the mistakes that differ, and a summary."""
    # `_judged` has left out the unmarked types, but not where a person's entity is in their way.
    gold = [replace(passage, extra={**passage.extra, KEY: None}) for passage in held_out]
    scores, wrong = [], []
    for tagger in before, after:
        predicted = list(_judged(held_out, tagger, shown))
        scores.append(score(gold, predicted))
        wrong.append(_differences(gold, predicted))
    mended, made = len(wrong[0] - wrong[1]), len(wrong[1] - wrong[0])
    compared = scores[1] | {"before": scores[0], "mistakes_mended": mended, "mistakes_made": made}
    return compared | {"summary": _summary(compared, held_out)}


def mistakes(passages: Sequence[Document], tagger: Tagger) -> set[Span]:
    """The entities that it misses, and those that it finds against a person's word."""
    return _differences(passages, list(_judged(passages, tagger, shown=False)))


def _differences(gold: Sequence[Document], predicted: Sequence[Document]) -> set[Span]:
    return set(running_spans(gold)) ^ set(running_spans(predicted))


def wholly_checked(passages: Sequence[Document]) -> list[Document]:
    return [passage for passage in passages if checked_positions(passage).all()]


def _judged(held_out: Sequence[Document], tagger: Tagger, shown: bool) -> Iterator[Document]:
    """The model's entities, without those that nobody has said to be right or wrong."""
    bare = [Document(passage.text) for passage in held_out]
    for passage, found in zip(held_out, tag_documents(bare, tagger, shown), strict=True):
        spans = tuple(span for span in found.spans if _can_judge(passage, span))
        yield replace(found, spans=spans)


def _can_judge(passage: Document, span: Span) -> bool:
    def overlaps(start: int, end: int) -> bool:
        return start < span.end and span.start < end

    if (span.start, span.end, REJECTED) in passage.verdicts:
        return True
    if any(overlaps(own.start, own.end) for own in passage.spans):
        return True
    marked = marked_types(passage)
    is_checked = any(kind == CHECKED and overlaps(*edges) for *edges, kind in passage.verdicts)
    return is_checked and (marked is None or span.label in marked)


def _summary(scores: Scores, held_out: Sequence[Document]) -> str:
    mended, made = scores["mistakes_mended"], scores["mistakes_made"]
    decisions = count_decisions(held_out)
    if decisions < FEWEST_DECISIONS:
        verdict = "Too few decisions to tell whether it did better"
    elif abs(mended - made) <= 2 * sqrt(mended + made):  # a sign test, at about 5%
        verdict = "It did neither clearly better nor clearly worse"
    else:
        verdict = "It did better" if mended > made else "It did worse"
    summary = (
        f"{verdict}: on {decisions} held-out decisions, F1 went from "
        f"{percent(scores['before']['f1'])} to {percent(scores['f1'])}, "
        f"with {mended} mistakes mended and {made} made."
    )
    if len(wholly_checked(held_out)) < len(held_out):
        summary += (
            " That flatters it: outside checked passages only corrected places are judged, "
            "so new mistakes there go unseen."
        )
    return summary
