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
_ROWS = 20  # of each list in the printed report

Audit = dict[str, Any]
"""A report, or a part of one, as `guji-ner check --json` prints it."""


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
        found["overlap"] = _overlap(corpus, dev)
    return found


def _overlap(corpus: Sequence[Document], dev: Sequence[Document]) -> Audit:
    """What would flatter a score on `dev`: the sentences and names that training also has."""
    known = {text for text, _ in _sentences(corpus) if len(text) >= _SHORTEST_SHARED}
    names = set(entity_names(corpus))
    return {
        "sentences": [{"where": at, "text": text} for text, at in _sentences(dev) if text in known],
        "entities_seen": sum(name in names for name in entity_names(dev)),
    }


def _sentences(documents: Sequence[Document]) -> Iterator[tuple[str, str]]:
    """Each sentence, and its file and line."""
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
    for name, document, offset in _unmarked_uses(set(uses), documents):
        count(name, OUTSIDE, document, offset)

    def how_contested(name: str) -> tuple[bool, int]:
        """Whether it has several types, and how many of its uses differ from the commonest."""
        counts = sorted(use["count"] for use in uses[name].values())
        return len(uses[name].keys() - {OUTSIDE}) > 1, sum(counts[:-1])

    contested = [name for name in uses if len(uses[name]) > 1]
    contested.sort(key=how_contested, reverse=True)
    return [{"name": name, "labels": uses[name]} for name in contested]


def _unmarked_uses(
    names: set[str], documents: Sequence[Document]
) -> Iterator[tuple[str, Document, int]]:
    """Where one of `names` stands wholly in plain text: the name, its document and its offset."""
    # A single character is a common word too often for its unmarked uses to mean anything.
    lengths_by_opening = defaultdict(set)
    for name in names:
        if len(name) > 1:
            lengths_by_opening[name[:2]].add(len(name))

    for document in documents:
        text, starts = visible(document.text), position_starts(document.text)
        marked = [covered(starts, span) for span in document.spans]
        marked += [covered(starts, run) for run in document.broken]
        plain_from = 0
        for plain_until, mark_end in [*sorted(marked), (len(text), len(text))]:
            for at in range(plain_from, plain_until - 1):
                for length in lengths_by_opening.get(text[at : at + 2], ()):
                    if at + length <= plain_until and text[at : at + length] in names:
                        yield text[at : at + length], document, int(starts[at])
            plain_from = mark_end


def audit_report(found: Audit) -> str:
    """As Markdown, with long lists cut short."""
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
    if "overlap" in found:
        overlap = found["overlap"]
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
