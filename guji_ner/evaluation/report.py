"""Scores as Markdown tables, aligned so that they also read well in a terminal."""

import json
from collections.abc import Sequence

from ..tags import OUTSIDE
from .scores import Scores


def as_json(found: object) -> str:
    return json.dumps(found, ensure_ascii=False, indent=2)


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def table(header: Sequence[str], rows: Sequence[Sequence[object]], text_columns: int = 1) -> str:
    """The first `text_columns` are aligned left, and the figures after them right."""
    cells = [[escape(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * (w - 1) + "-:"[i >= text_columns] for i, w in enumerate(widths)])
    aligned = (
        (c.ljust(widths[i]) if i < text_columns else c.rjust(widths[i]) for i, c in enumerate(row))
        for row in cells
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in aligned)


def escape(text: str) -> str:
    """Keep a user's type or file name from being read as Markdown or HTML."""
    return "".join(f"\\{c}" if c in "\\`*[]<>|&" else c for c in " ".join(text.splitlines()))


def figures_table(heading: str, rows: Sequence[tuple[str, Scores]]) -> str:
    return table(
        [heading, "Precision", "Recall", "F1", "Gold", "Predicted"],
        [
            [
                name,
                *(percent(s[k]) for k in ("precision", "recall", "f1")),
                s["gold"],
                s["predicted"],
            ]
            for name, s in rows
        ],
    )


def score_report(scores: Scores) -> str:
    broken = scores["ill_formed"]
    return (
        figures_table("Type", [*scores["per_type"].items(), ("all", scores)])
        + f"\n\nIll-formed runs, counted as no entity: {broken['predicted']} predicted, "
        f"{broken['gold']} in the gold."
    )


def analysis_report(scores: Scores) -> str:
    """The scores, then whichever parts of an error analysis they hold."""
    parts = []
    if "sets" in scores:
        named = [(each["file"], each) for each in scores["sets"]]
        parts.append(figures_table("Set", [*named, ("total", scores)]))
    parts += [score_report(scores), table(["Error", "Count"], list(scores["errors"].items()))]
    labels, confusion = [*scores["per_type"], OUTSIDE], scores["confusion"]
    rows = [[gold, *(confusion.get(gold, {}).get(p, 0) for p in labels)] for gold in labels]
    parts.append(table(["Gold, taken for", *labels], rows))
    if "seen" in scores:
        rows = [
            [f"{name} in training", percent(scores[name]["recall"]), scores[name]["gold"]]
            for name in ("seen", "unseen")
        ]
        parts.append(table(["Names", "Recall", "Gold"], rows))
    if "calibration" in scores:
        parts.append(
            f"Expected calibration error of the scores: {scores['calibration']['error']:.3f}."
        )
    if scores.get("mistakes"):
        parts.append("\n".join(map(_mistake, scores["mistakes"])))
    return "\n\n".join(parts)


def _mistake(mistake: Scores) -> str:
    gold, predicted = (
        "{word} {label}".format_map(mistake[side]) if mistake[side] else "none"
        for side in ("gold", "predicted")
    )
    context = "{before}【{text}】{after}".format_map(mistake)
    return "- " + escape(
        f"{mistake['where']} {mistake['kind']}: {context} (gold {gold}, predicted {predicted})"
    )
