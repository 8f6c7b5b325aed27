"""Gold against prediction, as a page: one line where they agree, and two where they differ."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from html import escape

from ..characters import visible
from ..documents.document import Document
from ..documents.inline import marked_up
from ..documents.passages import reference, span_reference
from ..views.page import cuts, mark, render
from .analysis import ScoredSet
from .report import percent
from .scores import Scores, judged_spans, running_spans, running_text

_LINE = 20  # characters; a line ends with the first sentence that reaches this

Side = Sequence[Document]


def comparison_page(sets: Sequence[ScoredSet], scores: Scores) -> str:
    """HTML with a section for each set, under their total `scores`."""
    types = Counter({label: row["gold"] for label, row in scores["per_type"].items()})
    figures = ", ".join(f"{k} {percent(scores[k.lower()])}" for k in ("Precision", "Recall", "F1"))
    summary = f"{figures}. The legend counts gold entities. Those underlined in red differ."
    sections = {
        f"{s.predicted_path} against {s.gold_path.name}": list(_lines(s.gold, s.predicted, types))
        for s in sets
    }
    return render(sections, types, summary)


def _lines(gold: Side, predicted: Side, types: Mapping[str, int]) -> Iterator[str]:
    """The text is divided as the gold file divides it, unless that would cut a prediction."""
    text = running_text(gold)
    wanted = Document(text, tuple(judged_spans(gold, gold)))
    found = Document(text, tuple(judged_spans(predicted, gold)))
    starts = (span.start for span in running_spans(gold))
    references = (span_reference(document, span) for document in gold for span in document.spans)
    reference_at = dict(zip(starts, references, strict=True))
    inside_prediction = {at for span in found.spans for at in range(span.start + 1, span.end)}

    start = end = 0
    for document in gold:
        end += len(visible(document.text))
        if end in inside_prediction:
            continue
        gold_part, predicted_part = wanted.part(start, end), found.part(start, end)
        for first, last in cuts(gold_part.text, gold_part.spans + predicted_part.spans, _LINE):
            upper, lower = gold_part.part(first, last), predicted_part.part(first, last)
            refs = {span.start: reference_at[start + first + span.start] for span in upper.spans}
            yield _line(upper, lower, types, refs, reference(document, first))
        start = end


def _line(
    gold: Document,
    predicted: Document,
    types: Mapping[str, int],
    refs: Mapping[int, str],
    place: str,
) -> str:
    """`refs` has the references of the gold spans by their start. Other spans get `place`."""

    def row(side: Document, other: Document, class_if_agreed: str) -> str:
        marks = []
        for span in side.spans:
            css_class = class_if_agreed if span in other.spans else "wrong"
            marks.append(mark(span, types, refs.get(span.start, place), css_class))
        return marked_up(side.text, marks, escape)

    if gold.spans == predicted.spans:
        return f'<div class="block">{row(predicted, gold, "")}</div>'
    unscored = replace(gold, spans=tuple(replace(span, extra={}) for span in gold.spans))
    rows = {"gold": row(unscored, predicted, "echo"), "predicted": row(predicted, gold, "")}
    both = "".join(
        f'<div><span class="side">{side}</span>{html}</div>' for side, html in rows.items()
    )
    return f'<div class="block differs">{both}</div>'
