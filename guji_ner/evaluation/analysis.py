"""What kinds of mistake a tagger makes, between which types, and on which names."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from ..characters import position_starts
from ..documents.document import Document, Span, entity_names
from ..tags import OUTSIDE
from .scores import Scores, running_spans, running_text, score, summarise

KINDS = ("type", "boundary", "type and boundary", "missed", "spurious")
_CONTEXT = 8


class Pair(NamedTuple):
    """A gold entity and the prediction that answers it. One of the two can be missing."""

    gold: Span | None
    predicted: Span | None

    @property
    def kind(self) -> str:
        gold, predicted = self
        if gold is None or predicted is None:
            return "missed" if gold else "spurious"
        wrong = {
            "type": gold.label != predicted.label,
            "boundary": (gold.start, gold.end) != (predicted.start, predicted.end),
        }
        return " and ".join(name for name in wrong if wrong[name]) or "correct"

    @property
    def extent(self) -> tuple[int, int]:
        spans = [span for span in self if span]
        return min(span.start for span in spans), max(span.end for span in spans)


def pair_up(gold: Sequence[Span], predicted: Sequence[Span]) -> list[Pair]:
    """One to one, the longest overlap first and then the same type, so every entity counts once."""
    candidates = []
    for wanted in gold:
        for at in range(bisect_right(predicted, wanted.start, key=lambda s: s.end), len(predicted)):
            found = predicted[at]
            if found.start >= wanted.end:
                break
            overlap = min(wanted.end, found.end) - max(wanted.start, found.start)
            candidates.append((-overlap, wanted.label != found.label, wanted, found))
    pairs, free_gold, free_predicted = [], set(gold), set(predicted)
    for *_, wanted, found in sorted(candidates):
        if wanted in free_gold and found in free_predicted:
            free_gold.remove(wanted)
            free_predicted.remove(found)
            pairs.append(Pair(wanted, found))
    pairs += [Pair(span, None) for span in free_gold] + [
        Pair(None, span) for span in free_predicted
    ]
    return sorted(pairs, key=lambda pair: pair.extent)


def analyse(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    training: Sequence[Document] | None = None,
    list_mistakes: bool = False,
) -> Scores:
    """`score`, with the kinds of error, the confusion of types and, given `training`, recall on
    the names that it has as entities, of whatever type, and on the others."""
    scores = score(gold, predicted)
    text = running_text(gold)
    pairs = pair_up(running_spans(gold), running_spans(predicted))
    kinds = Counter(pair.kind for pair in pairs)
    scores["errors"] = {kind: kinds[kind] for kind in KINDS}
    scores["confusion"] = _nested(Counter(_labels(pair) for pair in pairs))
    if bins := _score_bins(pairs):
        scores["calibration"] = _calibration(bins)
    if training is not None:
        seen = set(entity_names(training))
        outcomes = Counter(
            (text[pair.gold.start : pair.gold.end] in seen, pair.kind == "correct")
            for pair in pairs
            if pair.gold
        )
        for name, known in ("seen", True), ("unseen", False):
            found = outcomes[known, True]
            scores[name] = _recall(found, found + outcomes[known, False])
    if list_mistakes:
        scores["mistakes"] = list(_mistakes(pairs, gold, text))
    return scores


class ScoredSet(NamedTuple):
    """One test set with a tagger's answers, and what that tagger was trained on, if known."""

    gold_path: Path
    predicted_path: Path
    gold: Sequence[Document]
    predicted: Sequence[Document]
    training: Sequence[Document] | None


def analyse_sets(sets: Sequence[ScoredSet], list_mistakes: bool) -> Scores:
    """Their total and, under "sets" if there are several, the analysis of each."""
    each = [analyse(s.gold, s.predicted, s.training, list_mistakes) for s in sets]
    scores = total(each)
    if len(sets) > 1:
        named = zip(sets, each, strict=True)
        scores["sets"] = [{"file": str(s.predicted_path), **found} for s, found in named]
    return scores


def total(sets: Sequence[Scores]) -> Scores:
    """Several analyses as one. Entities are pooled, as in Lin et al.'s table 2."""

    def added(tables: Iterator[dict[Any, int]]) -> Counter[Any]:
        counts: Counter[Any] = Counter()
        for table in tables:
            counts.update(table)
        return counts

    correct, predicted, gold = (
        added({label: row[key] for label, row in s["per_type"].items()} for s in sets)
        for key in ("correct", "predicted", "gold")
    )
    scores = summarise(correct, predicted, gold, dict(added(s["ill_formed"] for s in sets)))
    scores["errors"] = dict(added(s["errors"] for s in sets))
    scores["confusion"] = _nested(
        added(
            {(g, p): n for g, row in s["confusion"].items() for p, n in row.items()} for s in sets
        )
    )
    for name in "seen", "unseen":
        if name in sets[0]:
            scores[name] = _recall(*(sum(s[name][k] for s in sets) for k in ("correct", "gold")))
    if all("calibration" in s for s in sets):
        columns = zip(*(s["calibration"]["bins"] for s in sets), strict=True)
        scores["calibration"] = _calibration([dict(added(iter(bins))) for bins in columns])
    if "mistakes" in sets[0]:
        scores["mistakes"] = [mistake for s in sets for mistake in s["mistakes"]]
    return scores


def _score_bins(pairs: Sequence[Pair]) -> list[Scores] | None:
    """For each tenth of the scores' range. None unless every prediction has a score."""
    bins: list[Scores] = [{"predicted": 0, "correct": 0, "summed_scores": 0.0} for _ in range(10)]
    for pair in pairs:
        if pair.predicted:
            if (given := pair.predicted.score) is None or not 0 <= given <= 1:
                return None
            counts = bins[min(int(10 * given), 9)]
            counts["predicted"] += 1
            counts["correct"] += pair.kind == "correct"
            counts["summed_scores"] += given
    return bins if any(counts["predicted"] for counts in bins) else None


def _calibration(bins: list[Scores]) -> Scores:
    gap = sum(abs(counts["summed_scores"] - counts["correct"]) for counts in bins)
    return {"error": gap / sum(counts["predicted"] for counts in bins), "bins": bins}


def _labels(pair: Pair) -> tuple[str, str]:
    gold, predicted = (span.label if span else OUTSIDE for span in pair)
    return gold, predicted


def _nested(counts: Counter[tuple[str, str]]) -> dict[str, dict[str, int]]:
    table: dict[str, dict[str, int]] = {}
    for (gold, predicted), count in sorted(counts.items()):
        table.setdefault(gold, {})[predicted] = count
    return table


def _recall(correct: int, gold: int) -> Scores:
    return {"recall": correct / gold if gold else 0.0, "correct": correct, "gold": gold}


def _mistakes(pairs: Sequence[Pair], gold: Sequence[Document], text: str) -> Iterator[Scores]:
    starts = [position_starts(document.text) for document in gold]
    bounds = [0, *accumulate(map(len, starts))]
    for pair in pairs:
        if pair.kind == "correct":
            continue
        start, end = pair.extent
        index = bisect_right(bounds, start) - 1
        yield {
            "where": gold[index].where(int(starts[index][start - bounds[index]])),
            "kind": pair.kind,
            **{
                side: span and {"word": text[span.start : span.end], "label": span.label}
                for side, span in pair._asdict().items()
            },
            "before": text[max(start - _CONTEXT, bounds[index]) : start],
            "text": text[start:end],
            "after": text[end : min(end + _CONTEXT, bounds[index + 1])],
        }
