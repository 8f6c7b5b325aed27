"""Scores as Markdown tables, aligned so that they also read well in a terminal."""

import json
from collections.abc import Sequence

from ..tags import OUTSIDE
from .scores import METRICS, Scores


def as_json(found: object) -> str:
    return json.dumps(found, ensure_ascii=False, indent=2)


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def table(header: Sequence[str], rows: Sequence[Sequence[object]], text_columns: int = 1) -> str:
    """The first `text_columns` are aligned left, and the figures after them right."""
    lines = [[escape(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    rule = []
    for column, width in enumerate(widths):
        is_text = column < text_columns
        rule.append("-" * width if is_text else "-" * (width - 1) + ":")
        for line in lines:
            line[column] = line[column].ljust(width) if is_text else line[column].rjust(width)
    lines.insert(1, rule)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def escape(text: str) -> str:
    """Keep a user's type or file name from being read as Markdown or HTML."""
    return "".join(f"\\{c}" if c in "\\`*[]<>|&" else c for c in " ".join(text.splitlines()))


def _figures_table(heading: str, named: Sequence[tuple[str, Scores]]) -> str:
    rows = [
        [name, *(percent(row[metric]) for metric in METRICS), row["gold"], row["predicted"]]
        for name, row in named
    ]
    return table([heading, "Precision", "Recall", "F1", "Gold", "Predicted"], rows)


def score_report(scores: Scores) -> str:
    """Each type and all together, as training prints them."""
    broken = scores["ill_formed"]
    return (
        _figures_table("Type", [*scores["per_type"].items(), ("all", scores)])
        + f"\n\nIll-formed runs, counted as no entity: {broken['predicted']} predicted, "
        f"{broken['gold']} in the gold."
    )


def analysis_report(scores: Scores) -> str:
    """The scores, then whichever parts of an error analysis they hold."""
    parts = []
    if "sets" in scores:
        named = [(each["file"], each) for each in scores["sets"]]
        parts.append(_figures_table("Set", [*named, ("total", scores)]))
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
