"""What to know about a corpus before training on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from ..characters import position_starts, visible
from ..documents.document import Document, covered, entity_names
from ..tags import OUTSIDE
from ..windows import CLOSING_MARKS, SENTENCE_ENDS, sentences
from .report import escape, percent, table

_SHORTEST_SHARED = 8  # characters; shorter sentences, such as 從之。, recur by nature
_ROWS = 20

Audit = dict[str, Any]


def audit(corpus: Sequence[Document], dev: Sequence[Document] = ()) -> Audit:
    """The documents are clean passages."""
    everything = [*corpus, *dev]
    parts = {"corpus": corpus, **({"dev": dev} if dev else {})}
    found: Audit = {
        "sizes": {name: _sizes(documents) for name, documents in parts.items()},
        "ill_formed": [
            {"where": d.where(r.start), "text": d.text[r.start : r.end], "tags": [*r.tags.values()]}
            for d in everything
            for r in d.broken
        ],
        "inconsistent": _inconsistent(everything),
    }
    if dev:
        known, names = {text for text, _ in _sentences(corpus)}, set(entity_names(corpus))
        shared = (s for s in _sentences(dev) if s[0] in known and len(s[0]) >= _SHORTEST_SHARED)
        found["overlap"] = {
            "sentences": [{"where": where, "text": text} for text, where in shared],
            "entities_seen": sum(name in names for name in entity_names(dev)),
        }
    return found


def _sentences(documents: Sequence[Document]) -> Iterator[tuple[str, str]]:
    for document in documents:
        text, starts = visible(document.text), position_starts(document.text)
        for start, end in sentences(text, SENTENCE_ENDS, CLOSING_MARKS):
            yield text[start:end], document.where(int(starts[start]))


def _sizes(documents: Sequence[Document]) -> Audit:
    lengths = [len(text) for text, _ in _sentences(documents)]
    types = Counter(span.label for document in documents for span in document.spans)
    return {
        "documents": len(documents),
        "sentences": len(lengths),
        "characters": sum(lengths),
        "longest_sentence": max(lengths, default=0),
        "entities": types.total(),
        "distinct_names": len(set(entity_names(documents))),
        "types": dict(sorted(types.items())),
    }


def _inconsistent(documents: Sequence[Document]) -> list[Audit]:
    """Names with several types, or that also stand unmarked. The most contested come first."""
    uses: dict[str, dict[str, Audit]] = defaultdict(dict)

    def count(name: str, label: str, document: Document, offset: int) -> None:
        uses[name].setdefault(label, {"count": 0, "first": document.where(offset)})["count"] += 1

    for document in documents:
        for span in document.spans:
            count(visible(document.text[span.start : span.end]), span.label, document, span.start)
    # A single character is a common word too often for its unmarked uses to mean anything.
    lengths = defaultdict(set)
    for name in uses:
        if len(name) > 1:
            lengths[name[:2]].add(len(name))
    for document in documents:
        text, starts = visible(document.text), position_starts(document.text)
        marks = sorted(
            [covered(starts, s) for s in document.spans]
            + [covered(starts, r) for r in document.broken]
        )
        for start, end in zip(
            [0, *(e for _, e in marks)], [*(s for s, _ in marks), len(text)], strict=True
        ):
            for at in range(start, end - 1):
                for length in lengths.get(text[at : at + 2], ()):
                    if at + length <= end and (name := text[at : at + length]) in uses:
                        count(name, OUTSIDE, document, int(starts[at]))

    def minority(labels: dict[str, Audit]) -> tuple[int, int]:
        counts = sorted(use["count"] for use in labels.values())
        return len(labels.keys() - {OUTSIDE}) > 1, sum(counts[:-1])

    contested = sorted(
        (n for n in uses if len(uses[n]) > 1), key=lambda n: minority(uses[n]), reverse=True
    )
    return [{"name": name, "labels": uses[name]} for name in contested]


def audit_report(found: Audit) -> str:
    sizes = found["sizes"].values()
    measures = [key for key in found["sizes"]["corpus"] if key != "types"]
    rows = [[key.replace("_", " "), *(size[key] for size in sizes)] for key in measures]
    labels = sorted({label for size in sizes for label in size["types"]})
    rows += [
        [f"type {label}", *(size["types"].get(label, 0) for size in sizes)] for label in labels
    ]

    def uses(labels: Audit) -> str:
        return "; ".join(
            f"{'unmarked' if label == OUTSIDE else label} {use['count']}, first at {use['first']}"
            for label, use in labels.items()
        )

    parts = [
        table(["", *found["sizes"]], rows),
        _section(
            "Ill-formed runs",
            [f"{r['where']} {r['text']} ({' '.join(r['tags'])})" for r in found["ill_formed"]],
        ),
        _section(
            "Names labelled in different ways",
            [f"{n['name']}: {uses(n['labels'])}" for n in found["inconsistent"]],
        ),
    ]
    if overlap := found.get("overlap"):
        seen, entities = overlap["entities_seen"], found["sizes"]["dev"]["entities"]
        shared = [
            f"{sentence['where']} {sentence['text'][:40]}" for sentence in overlap["sentences"]
        ]
        parts.append(_section("Dev sentences that are also in the corpus", shared))
        share = percent(seen / max(entities, 1))
        parts.append(f"Dev entities whose name is an entity in the corpus: {seen} ({share}%)")
    if "coverage" in found:
        parts += _coverage_report(found["coverage"])
    return "\n\n".join(parts)


def _coverage_report(coverage: Audit) -> list[str]:
    folded, missing = (sum(c["count"] for c in coverage[key]) for key in ("folded", "missing"))
    counts = {"in it": coverage["known"], "in it as a variant": folded, "missing": missing}
    rows = [[name, n, percent(n / (sum(counts.values()) or 1))] for name, n in counts.items()]
    return [
        table(["Characters, by the vocabulary", "Count", "Percent"], rows),
        _section(
            "Variants", ["{character} as {form}: {count}".format_map(c) for c in coverage["folded"]]
        ),
        _section("Missing", ["{character}: {count}".format_map(c) for c in coverage["missing"]]),
    ]


def _section(title: str, lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - _ROWS} more, which --json lists"] if len(lines) > _ROWS else []
    return "\n".join(
        [f"{title}: {len(lines)}", *(f"- {escape(x)}" for x in [*lines[:_ROWS], *more])]
    )
