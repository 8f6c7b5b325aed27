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
from .scores import Scores, running_spans, running_text

_LINE = 20  # characters; a line ends with the first sentence that reaches this

Side = Sequence[Document]


def comparison_page(sets: Sequence[ScoredSet], scores: Scores) -> str:
    types = Counter({label: row["gold"] for label, row in scores["per_type"].items()})
    figures = ", ".join(f"{k} {percent(scores[k.lower()])}" for k in ("Precision", "Recall", "F1"))
    summary = f"{figures}. The legend counts gold entities. Those underlined in red differ."
    sections = {
        f"{s.predicted_path} against {s.gold_path.name}": list(_lines(s.gold, s.predicted, types))
        for s in sets
    }
    return render(sections, types, summary)


def _lines(gold: Side, predicted: Side, types: Mapping[str, int]) -> Iterator[str]:
    text = running_text(gold)
    refs = [span_reference(d, s) for d in gold for s in d.spans]
    wanted, found = (Document(text, tuple(running_spans(side))) for side in (gold, predicted))
    ref_at = {span.start: ref for span, ref in zip(wanted.spans, refs, strict=True)}
    inside = {at for span in found.spans for at in range(span.start + 1, span.end)}
    start = end = 0
    for document in gold:
        end += len(visible(document.text))
        if end in inside:
            continue
        sides = wanted.part(start, end), found.part(start, end)
        for first, last in cuts(sides[0].text, sides[0].spans + sides[1].spans, _LINE):
            upper, lower = (side.part(first, last) for side in sides)
            place = reference(document, first)
            refs_here = {s.start: ref_at[start + first + s.start] for s in upper.spans}
            yield _line(upper, lower, types, refs_here, place)
        start = end


def _line(
    gold: Document,
    predicted: Document,
    types: Mapping[str, int],
    refs: Mapping[int, str],
    place: str,
) -> str:
    def row(side: Document, other: Document, agreeing: str) -> str:
        marks = (
            mark(
                span,
                types,
                refs.get(span.start, place),
                agreeing if span in other.spans else "wrong",
            )
            for span in side.spans
        )
        return marked_up(side.text, marks, escape)

    if gold.spans == predicted.spans:
        return f'<div class="block">{row(predicted, gold, "")}</div>'
    unscored = replace(gold, spans=tuple(replace(span, extra={}) for span in gold.spans))
    rows = {"gold": row(unscored, predicted, "echo"), "predicted": row(predicted, gold, "")}
    both = "".join(
        f'<div><span class="side">{side}</span>{html}</div>' for side, html in rows.items()
    )
    return f'<div class="block differs">{both}</div>'
