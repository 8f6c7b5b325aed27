"""What kinds of mistake a tagger makes, between which types, and on which names."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..characters import position_starts
from ..documents.document import Document, entity_names
from ..documents.marks import Span
from ..tags import OUTSIDE
from .scores import Scores, judged_spans, running_text, score, summarise

KINDS = ("type", "boundary", "type and boundary", "missed", "spurious")
_CONTEXT = 8  # characters on each side of a mistake

Key = TypeVar("Key")


class Pair(NamedTuple):
    """A gold entity and the prediction that answers it. One of the two can be missing."""

    gold: Span | None
    predicted: Span | None

    @property
    def kind(self) -> str:
        """One of `KINDS`, or "correct"."""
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
        first = bisect_right(predicted, wanted.start, key=lambda span: span.end)
        for at in range(first, len(predicted)):
            found = predicted[at]
            if found.start >= wanted.end:
                break
            overlap = min(wanted.end, found.end) - max(wanted.start, found.start)
            candidates.append((-overlap, wanted.label != found.label, wanted, found))

    pairs = []
    free_gold, free_predicted = set(gold), set(predicted)
    for *_, wanted, found in sorted(candidates):
        if wanted in free_gold and found in free_predicted:
            free_gold.remove(wanted)
            free_predicted.remove(found)
            pairs.append(Pair(wanted, found))
    pairs += [Pair(span, None) for span in free_gold]
    pairs += [Pair(None, span) for span in free_predicted]
    return sorted(pairs, key=lambda pair: pair.extent)


def analyse(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    training: Sequence[Document] | None = None,
    list_mistakes: bool = False,
) -> Scores:
    """`score`, with the kinds of error and the confusion of types.

    `training` adds recall on the names that it has as entities, of any type, and on the others.
    """
    scores = score(gold, predicted)
    text = running_text(gold)
    pairs = pair_up(judged_spans(gold, gold), judged_spans(predicted, gold))
    kinds = Counter(pair.kind for pair in pairs)
    scores["errors"] = {kind: kinds[kind] for kind in KINDS}
    scores["confusion"] = _confusion(Counter(_labels(pair) for pair in pairs))
    bins = _score_bins(pairs)
    if bins:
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
    gold_as_read: Sequence[Document]
    """`gold` is the passages of these. Only an edition knows its notes, pages and lines."""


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

    def by_type(count: str) -> Counter[str]:
        return _added({label: row[count] for label, row in s["per_type"].items()} for s in sets)

    ill_formed = dict(_added(s["ill_formed"] for s in sets))
    scores = summarise(by_type("correct"), by_type("predicted"), by_type("gold"), ill_formed)
    scores["errors"] = dict(_added(s["errors"] for s in sets))
    confused = (
        {(gold, predicted): count}
        for s in sets
        for gold, row in s["confusion"].items()
        for predicted, count in row.items()
    )
    scores["confusion"] = _confusion(_added(confused))
    for name in "seen", "unseen":
        if name in sets[0]:
            counts = _added(s[name] for s in sets)
            scores[name] = _recall(counts["correct"], counts["gold"])
    if all("calibration" in s for s in sets):
        same_bins = zip(*(s["calibration"]["bins"] for s in sets), strict=True)
        scores["calibration"] = _calibration([dict(_added(bins)) for bins in same_bins])
    if "mistakes" in sets[0]:
        scores["mistakes"] = [mistake for s in sets for mistake in s["mistakes"]]
    return scores


def _added(tables: Iterable[Mapping[Key, int]]) -> Counter[Key]:
    """Unlike `+` on Counters, this keeps the keys whose count is 0."""
    counts: Counter[Key] = Counter()
    for table in tables:
        counts.update(table)
    return counts


def _score_bins(pairs: Sequence[Pair]) -> list[Scores] | None:
    """For each tenth of the scores' range. None unless every prediction has a score."""
    bins: list[Scores] = [{"predicted": 0, "correct": 0, "summed_scores": 0.0} for _ in range(10)]
    for pair in pairs:
        if pair.predicted:
            given = pair.predicted.score
            if given is None or not 0 <= given <= 1:
                return None
            counts = bins[min(int(10 * given), 9)]
            counts["predicted"] += 1
            counts["correct"] += pair.kind == "correct"
            counts["summed_scores"] += given
    return bins if any(counts["predicted"] for counts in bins) else None


def _calibration(bins: list[Scores]) -> Scores:
    """The expected calibration error: each bin's gap between score and precision, by its size."""
    gap = sum(abs(counts["summed_scores"] - counts["correct"]) for counts in bins)
    return {"error": gap / sum(counts["predicted"] for counts in bins), "bins": bins}


def _labels(pair: Pair) -> tuple[str, str]:
    gold, predicted = (span.label if span else OUTSIDE for span in pair)
    return gold, predicted


def _confusion(counts: Counter[tuple[str, str]]) -> dict[str, dict[str, int]]:
    """Counts by gold type, and then by predicted type."""
    table: dict[str, dict[str, int]] = {}
    for (gold, predicted), count in sorted(counts.items()):
        table.setdefault(gold, {})[predicted] = count
    return table


def _recall(correct: int, gold: int) -> Scores:
    return {"recall": correct / gold if gold else 0.0, "correct": correct, "gold": gold}


def _mistakes(pairs: Sequence[Pair], gold: Sequence[Document], text: str) -> Iterator[Scores]:
    """Each with its line in the gold file, and context from its own document."""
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
