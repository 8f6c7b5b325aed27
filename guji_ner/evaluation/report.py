"""Scores as Markdown tables, aligned so that they also read well in a terminal."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from ..system.terminal_width import terminal_width
from ..tags import OUTSIDE
from .scores import METRICS, Scores


def as_json(found: object) -> str:
    return json.dumps(found, ensure_ascii=False, indent=2)


def percent(share: float) -> str:
    return f"{100 * share:.2f}"


def table(header: Sequence[str], rows: Sequence[Sequence[object]], text_columns: int = 1) -> str:
    """The first `text_columns` are aligned left, and the figures after them right."""
    lines = [[escape(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(terminal_width, column)) for column in zip(*lines, strict=True)]
    rule = []
    for column, width in enumerate(widths):
        is_text = column < text_columns
        rule.append("-" * width if is_text else "-" * (width - 1) + ":")
        for line in lines:
            padding = " " * (width - terminal_width(line[column]))
            line[column] = line[column] + padding if is_text else padding + line[column]
    lines.insert(1, rule)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def escape(text: str) -> str:
    """Keep a user's type or file name from being read as Markdown or HTML."""
    return "".join(f"\\{c}" if c in "\\`*[]<>|&" else c for c in " ".join(text.splitlines()))


class Table(NamedTuple):
    """One table of an analysis. The text report and the page have the same ones."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def _figures(name: str, heading: str, named: Sequence[tuple[str, Scores]]) -> Table:
    rows = [
        [title, *(percent(row[metric]) for metric in METRICS), row["gold"], row["predicted"]]
        for title, row in named
    ]
    header = [heading, "Precision", "Recall", "F1", "Gold", "Predicted"]
    return Table(name, f"Scores by {heading.lower()}", header, rows)


def _by_type(scores: Scores) -> Table:
    return _figures("types", "Type", [*scores["per_type"].items(), ("all", scores)])


def analysis_tables(scores: Scores) -> list[Table]:
    tables = []
    if "sets" in scores:
        named = [(each["file"], each) for each in scores["sets"]]
        tables.append(_figures("sets", "Set", [*named, ("total", scores)]))
    tables.append(_by_type(scores))
    errors = list(scores["errors"].items())
    tables.append(Table("errors", "Kinds of error", ["Error", "Count"], errors))
    labels, confusion = [*scores["per_type"], OUTSIDE], scores["confusion"]
    rows = [[gold, *(confusion.get(gold, {}).get(p, 0) for p in labels)] for gold in labels]
    tables.append(Table("confusion", "Confusion of types", ["Gold, taken for", *labels], rows))
    if "seen" in scores:
        rows = [
            [f"{name} in training", percent(scores[name]["recall"]), scores[name]["gold"]]
            for name in ("seen", "unseen")
        ]
        header = ["Names", "Recall", "Gold"]
        tables.append(Table("familiarity", "Known and new names", header, rows))
    return tables


def ill_formed_remark(scores: Scores) -> str:
    broken = scores["ill_formed"]
    return (
        f"Ill-formed runs, counted as no entity: {broken['predicted']} predicted, "
        f"{broken['gold']} in the gold."
    )


def calibration_remark(scores: Scores) -> str:
    return f"Expected calibration error of the scores: {scores['calibration']['error']:.3f}."


def score_report(scores: Scores) -> str:
    """Each type and all together, as training prints them."""
    by_type = _by_type(scores)
    return f"{table(by_type.header, by_type.rows)}\n\n{ill_formed_remark(scores)}"


def analysis_report(scores: Scores) -> str:
    """The scores, then whichever parts of an error analysis they hold."""
    parts = [
        score_report(scores) if each.name == "types" else table(each.header, each.rows)
        for each in analysis_tables(scores)
    ]
    if "calibration" in scores:
        parts.append(calibration_remark(scores))
    if scores.get("mistakes"):
        parts.append("\n".join(f"- {escape(mistake_line(each))}" for each in scores["mistakes"]))
    return "\n\n".join(parts)


def mistake_line(mistake: Scores) -> str:
    gold, predicted = (
        "{word} {label}".format_map(mistake[side]) if mistake[side] else "none"
        for side in ("gold", "predicted")
    )
    context = "{before}【{text}】{after}".format_map(mistake)
    return f"{mistake['where']} {mistake['kind']}: {context} (gold {gold}, predicted {predicted})"
