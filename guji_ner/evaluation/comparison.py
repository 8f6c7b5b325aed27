"""The score page: the report, and the text with gold above prediction wherever they differ."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from ..documents.document import Document, entity_names
from ..documents.marks import Span
from ..page.content import content
from ..page.rendering import render
from ..page.section import sections_of
from .analysis import KINDS, ScoredSet
from .report import analysis_tables, calibration_remark, ill_formed_remark, mistake_line, percent
from .scores import Scores, judged_spans, running_text

_LINE = 20  # characters; a line ends with the first sentence that reaches this


def comparison_page(sets: Sequence[ScoredSet], scores: Scores) -> str:
    """HTML with a section for each gold file, under the report of their total `scores`."""
    gold: list[Span] = []
    predicted: list[Span] = []
    extents = []
    start = 0
    for each in sets:
        text = running_text(each.gold)
        gold += _gold_spans(each, text, start)
        for span in judged_spans(each.predicted, each.gold):
            keys = {"score": span.score}
            predicted.append(Span(start + span.start, start + span.end, span.label, keys))
        extents.append({"start": start, "end": start + len(text)})
        start += len(text)

    sections = sections_of(file for each in sets for file in _gold_files(each))
    data = content(sections, predicted, _LINE, gold=gold)
    data["comparison"] = {"sets": extents, "labels": list(scores["per_type"]), "kinds": KINDS}
    return render(sections, predicted, data, _report(scores))


def _gold_files(scored: ScoredSet) -> Iterator[tuple[str, str, list[Document]]]:
    for file, documents in groupby(scored.gold_as_read, key=attrgetter("source")):
        yield file, f"{scored.predicted_path} against {file}", list(documents)


def _gold_spans(scored: ScoredSet, text: str, start: int) -> Iterator[Span]:
    """By their positions on the page, where this set's `text` is at `start`."""
    seen = set(entity_names(scored.training or ()))
    for span in judged_spans(scored.gold, scored.gold):
        keys: dict[str, object] = {}
        if span.extra.get("ref"):
            keys["ref"] = str(span.extra["ref"])
        if scored.training is not None:
            keys["seen"] = text[span.start : span.end] in seen
        yield Span(start + span.start, start + span.end, span.label, keys)


def _report(scores: Scores) -> dict[str, object]:
    figures = ", ".join(f"{k} {percent(scores[k.lower()])}" for k in ("Precision", "Recall", "F1"))
    remarks = [ill_formed_remark(scores)]
    if "calibration" in scores:
        remarks.append(f"{calibration_remark(scores)} That is of all predictions.")
    return {
        "summary": f"{figures}.",
        "tables": analysis_tables(scores),
        "remarks": remarks,
        "mistakes": list(map(mistake_line, scores["mistakes"])) if "mistakes" in scores else None,
    }
