"""Making corrections in the passages of a text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ..documents.decisions import Decisions
from ..documents.document import CHECKED, DECIDED, REJECTED, Document, Span, Verdict
from ..documents.keys import Keys, is_decided
from ..errors import GujiNerError
from .texts import Corrections

_OF_THE_PREDICTION = ("score", "alternatives", "word")

Tally = Counter[str]
"""How many entities were added, changed, confirmed and deleted."""


def apply(corrections: Corrections, source: str) -> Tally:
    """Change the passages of their text. `source` is the file that the corrections came from."""
    text = corrections.text
    entities, verdicts = defaultdict(list), defaultdict(list)
    for entity in corrections.entities:
        (number, start, end), *others = text.pieces(entity.start, entity.end)
        if others:
            name = text.text[entity.start : entity.end]
            raise GujiNerError(f"{source}: {name} runs on from one paragraph or note into the next")
        entities[number].append(replace(entity, start=start, end=end))
    for verdict in corrections.verdicts:
        for number, start, end in text.pieces(verdict.start, verdict.end):
            verdicts[number].append(Verdict(start, end, verdict.kind))

    tally = Tally()
    for number in sorted({*entities, *verdicts}):
        before = text.passages[number]
        _refuse_overlaps(before, entities[number], source)
        after = _corrected(before, entities[number], verdicts[number])
        try:
            text.passages[number] = after.checked()
        except GujiNerError as error:
            raise GujiNerError(f"{source}: at {error}") from None
        tally += _tally(before, after, entities[number])
    return tally


def _refuse_overlaps(passage: Document, entities: Iterable[Span], source: str) -> None:
    for first, second in pairwise(sorted(entities)):
        if second.start < first.end:
            names = " and ".join(
                f"{passage.text[s.start : s.end]} ({s.label})" for s in (first, second)
            )
            raise GujiNerError(f"{source}: {names} overlap, at {passage.where(second.start)}")


def _corrected(
    passage: Document, entities: Sequence[Span], verdicts: Sequence[Verdict]
) -> Document:
    """The new decisions also outrank any earlier ones."""
    old = _by_character(passage.spans)
    decided = [_decided(entity, _overlapped(entity, old), passage.text) for entity in entities]
    decisions = Decisions(decided, verdicts)
    kept = [span for span in passage.spans if not decisions.rule_out(span.start, span.end)]
    broken = [run for run in passage.broken if not decisions.rule_out(run.start, run.end)]

    # An edition's own name comes back with its source unless it is rejected in so many words.
    gone = set(passage.spans) - {*kept, *decided}
    rejections = (Verdict(s.start, s.end, REJECTED) for s in gone if s.score is None)
    # Where an entity has been decided on, a rejection has nothing more to say.
    taken = _by_character(decided)
    all_verdicts = {
        verdict
        for verdict in (*passage.verdicts, *verdicts, *rejections)
        if verdict.kind == CHECKED or not _overlapped(verdict, taken)
    }
    return replace(
        passage,
        spans=(*kept, *decided),
        broken=tuple(broken),
        verdicts=tuple(sorted(all_verdicts)),
    )


def _decided(entity: Span, displaced: Sequence[Span], text: str) -> Span:
    """`entity` with the keys that still hold of the one that it confirms or moves."""
    keys: Keys = {}
    if len(displaced) == 1 and displaced[0].label == entity.label:
        (old,) = displaced
        has_moved = old != entity  # what was inferred from the old name may not hold for the new
        for key, value in old.extra.items():
            if key not in _OF_THE_PREDICTION and (not has_moved or is_decided(old.extra, key)):
                keys[key] = value
    keys = _with_set_keys(keys, entity.extra)
    return replace(entity, extra={"word": text[entity.start : entity.end], **keys, DECIDED: True})


def _with_set_keys(old: Keys, set_by_person: Mapping[str, object]) -> Keys:
    if set_by_person.get("identity", old.get("identity")) != old.get("identity"):
        old = {}  # the id, and all else that was known, were another person's
    keys = {key: value for key, value in (old | dict(set_by_person)).items() if value is not None}
    if keys.get("basis"):  # which must now tell the person's keys from the inferred ones
        inferred = (key for key in set_by_person if key in keys and not is_decided(keys, key))
        keys["basis"] = "; ".join([*(f"{key} given" for key in inferred), str(keys["basis"])])
    return keys


def _tally(before: Document, after: Document, entities: Iterable[Span]) -> Tally:
    old, new = _by_character(before.spans), _by_character(after.spans)
    tally = Tally(deleted=sum(not _overlapped(span, new) for span in before.spans))
    for entity in entities:
        displaced = _overlapped(entity, old)
        if not displaced:
            tally["added"] += 1
        elif displaced == [entity] and not entity.extra:
            tally["confirmed"] += 1
        else:
            tally["changed"] += 1
    return tally


def _by_character(spans: Iterable[Span]) -> dict[int, Span]:
    return {at: span for span in spans for at in range(span.start, span.end)}


def _overlapped(stretch: Span | Verdict, spans: Mapping[int, Span]) -> list[Span]:
    return sorted({spans[at] for at in range(stretch.start, stretch.end) if at in spans})
