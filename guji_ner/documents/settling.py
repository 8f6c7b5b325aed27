"""From what was found and what was decided to the spans that a document shows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from .decisions import decided_entities, heir, is_rejection, standing
from .document import Document
from .keys import (
    DECIDED,
    DECISIVE_KEYS,
    FOUND_KEYS,
    PLACE_KEYS,
    SETTABLE_KEYS,
    Keys,
    edited_keys,
    only_derived,
    with_derived,
    without_derived,
)
from .kinds import kind_of
from .marks import CHECKED, REJECTED, Decision, Overlaps, Span, Verdict, extent_of
from .variants import folded

_COORDINATES = ("latitude", "longitude")
_OF_THE_NAME_ITSELF = (DECIDED, *FOUND_KEYS, *PLACE_KEYS)

DecidedKeys = dict[str, str | None]
"""None stands for a key that a person has cleared."""


def decided_keys(decisions: Sequence[Decision]) -> dict[Span, DecidedKeys]:
    """Each entity that standing decisions call for, with the keys that they give it."""
    keys: dict[Span, DecidedKeys] = {entity: {} for entity in decided_entities(decisions)}
    entities = Overlaps(keys)
    for decision in decisions:
        if decision.about in SETTABLE_KEYS and (entity := heir(decision, entities)):
            keys[entity][decision.about] = decision.value
    return keys


class Settler:
    """Settles the passages of one document, whose other passages say whom an id stands for."""

    def __init__(self, document: Document) -> None:
        self._document = document

    def __call__(self, passage: Document, decisions: Iterable[Decision]) -> Document:
        """`passage` under just these decisions, whatever was decided on it before."""
        decisions = standing(decisions)
        keys = decided_keys(decisions)
        entities = Overlaps(keys)
        checked = Overlaps(each for each in decisions if each.about == CHECKED)
        rejected = {extent_of(each) for each in decisions if is_rejection(each)}

        # A decided entity of the edition's own is both among the spans and overruled.
        hidden = set(passage.overruled)
        shown = (span for span in passage.spans if not span.is_decided and span not in hidden)
        kept: list[Span] = []
        overruled: list[Span] = []
        taken: Overlaps[Span] = Overlaps()
        for span in *shown, *passage.overruled:
            # Checking does not outrank the edition's markup, which has no score.
            is_passed_over = span.score is not None and checked(span)
            if entities(span) or extent_of(span) in rejected or is_passed_over or taken(span):
                overruled.append(_as_found(span))
            else:
                kept.append(span if span not in hidden else _with_word(span, passage))
                taken.add(span)

        current = {span: span for span in passage.spans}
        ancestors = _ancestors(overruled, entities)
        earlier = decided_keys(passage.decisions)
        for entity, own in keys.items():
            is_news = own != earlier.get(entity)
            merged = self._keys(own, ancestors.get(entity, {}), current.get(entity), is_news)
            kept.append(_with_word(entity.with_keys(merged), passage))

        rejections = (Verdict(*extent, REJECTED) for extent in rejected)
        verdicts = {verdict for verdict in rejections if not entities(verdict)}
        verdicts |= {Verdict(*extent_of(d), CHECKED) for d in decisions if d.about == CHECKED}
        return replace(
            passage,
            spans=tuple(sorted(kept)),
            broken=tuple(run for run in passage.broken if not entities(run) and not checked(run)),
            verdicts=tuple(sorted(verdicts)),
            decisions=tuple(decisions),
            overruled=tuple(sorted(overruled)),
        )

    def _keys(
        self, decided: DecidedKeys, inherited: Keys, current: Span | None, is_news: bool
    ) -> Keys:
        now = current.extra if current else {}
        not_notes = {*_OF_THE_NAME_ITSELF, *SETTABLE_KEYS, *inherited}
        notes = {key: value for key, value in without_derived(now).items() if key not in not_notes}
        place = {key: now[key] for key in PLACE_KEYS if key in now}
        if self._is_another(decided, inherited):
            inherited = {}
        elif "id" in decided and decided["id"] != inherited.get("id"):
            inherited = {key: inherited[key] for key in ("identity",) if key in inherited}
        given = inherited | notes | {key: _typed(key, value) for key, value in decided.items()}
        given = {key: value for key, value in given.items() if value is not None}

        # What was derived holds until it is derived again, unless it was of someone else.
        changed = (key for key in DECISIVE_KEYS if key in decided)
        is_the_same = not is_news or all(decided[key] == now.get(key) for key in changed)
        return with_derived(
            given | place | {DECIDED: True}, only_derived(now) if is_the_same else {}
        )

    def _is_another(self, decided: DecidedKeys, inherited: Keys) -> bool:
        """Whether a decided identity is someone other than the edition took the name for."""
        identity = decided.get("identity", inherited.get("identity"))
        if identity == inherited.get("identity") and (identity or "identity" not in decided):
            return False
        name = folded(str(identity))
        known = self._names_by_id.get(str(inherited.get("id")), ())
        return not any(name == each or (len(each) > 1 and _nest(name, each)) for each in known)

    @cached_property
    def _names_by_id(self) -> Mapping[str, set[str]]:
        names: dict[str, set[str]] = defaultdict(set)
        text = self._document.text
        for span in *self._document.spans, *self._document.overruled:
            if span.given("id") and not span.is_decided:
                written = span.extra.get("name") or text[span.start : span.end]
                names[str(span.id)].update(map(folded, filter(None, (written, span.identity))))
        return names


def _nest(first: str, second: str) -> bool:
    """As 湛然 and 釋湛然 do."""
    return first in second or second in first


def _ancestors(overruled: Iterable[Span], entities: Overlaps[Span]) -> dict[Span, Keys]:
    """The keys that each decided entity takes from the one that it confirms or moves."""
    displaced: dict[Span, list[Span]] = defaultdict(list)
    for span in overruled:
        entity = heir(span, entities)
        if entity and kind_of(entity.label) == kind_of(span.label):
            displaced[entity].append(span)
    return {
        entity: {k: value for k, value in spans[0].extra.items() if k not in _OF_THE_NAME_ITSELF}
        for entity, spans in displaced.items()
        if len(spans) == 1
    }


def _as_found(span: Span) -> Span:
    dropped = {*PLACE_KEYS, *edited_keys(span.extra)}
    return span.with_keys(
        {k: v for k, v in without_derived(span.extra).items() if k not in dropped}
    )


def _with_word(span: Span, passage: Document) -> Span:
    return span.with_keys({"word": passage.text[span.start : span.end], **span.extra})


def _typed(key: str, value: str | None) -> object:
    try:
        return float(value) if value and key in _COORDINATES else value
    except ValueError:
        return value
