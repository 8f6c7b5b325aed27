"""What a person decides, and how the decisions of several files or people go together.

| `about`            | `value`      | It says                                                    |
|--------------------|--------------|------------------------------------------------------------|
| entity             | a type       | An entity has these edges and this type                    |
| entity             | None         | No entity has just these edges                             |
| seen               | a type       | The entity was let stand. It yields to any `entity` above  |
| checked            | None         | A model may add nothing to this stretch                    |
| a settable key     | a value/None | The entity here has this identity, id or day, or has none  |
| fact ...           |              | Something of a fact: see fact_decisions.py                 |
| withdrawn          | None         | Nothing. It only replaces other decisions                  |

Nothing is ever changed or removed, only replaced by a decision that names it. So merging is a
union, in any order, and an old file undoes nothing. The page's script keeps the same rules, and
tests/corrections/cases.json tests both.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .document import Document
from .fact_decisions import conflicts_on_facts, is_on_fact, supersedes_on_fact
from .keys import SETTABLE_KEYS, checksum
from .marks import CHECKED, Decision, Overlaps, Span, Stretch, extent_of, overlap

ENTITY, SEEN, WITHDRAWN = "entity", "seen", "withdrawn"
ABOUT = (ENTITY, SEEN, CHECKED, WITHDRAWN, *SETTABLE_KEYS)

Conflict = tuple[Decision, Decision]

# The id of one person says nothing of another, nor the coordinates of one place.
_OUTDATED_BY = {"identity": ("id", "latitude", "longitude"), "id": ("latitude", "longitude")}


def has_decisions(document: Document) -> bool:
    decided = (span.is_decided for span in document.spans)
    return bool(document.decisions or document.verdicts) or any(decided)


def is_rejection(decision: Decision) -> bool:
    """Whether it says that no entity has just its edges."""
    return decision.about == ENTITY and decision.value is None


def decide(
    text: str,
    stretch: Stretch,
    about: str,
    value: str | None,
    known: Iterable[Decision] = (),
    shift: int = 0,
) -> Decision:
    """A new decision on a running text, in place of those `known` ones that it speaks to.

    Its id follows from what it says, so a file that is applied twice decides once. `shift` is how
    far emendations have moved the stretch since that file was written.
    """
    new = Decision(stretch.start, stretch.end, about, value, "")
    replaced = [old for old in known if _supersedes(new, old)]
    return replacing(new, replaced, f"{new.start - shift}-{new.end - shift}{text[new.start]}")


def replacing(decision: Decision, replaced: Iterable[Decision], maker: str) -> Decision:
    """`decision` with an id of its own. That ends in its content, so an edit by hand shows."""
    replaces = frozenset(each for old in replaced for each in (old.id, *old.replaces))
    if replaces:
        maker += f"+{checksum(' '.join(sorted(replaces)))}"
    return decision._replace(id=maker + _content(decision), replaces=replaces)


def as_it_now_reads(decision: Decision) -> Decision:
    """One whose value was edited after it got its id is a new decision, and replaces the old."""
    if decision.id.endswith(_content(decision)):
        return decision
    return replacing(decision, [decision], decision.id.partition(":")[0].partition("+")[0])


def withdrawal(decision: Decision) -> Decision:
    return replacing(decision._replace(about=WITHDRAWN, value=None), [decision], "w")


def standing(decisions: Iterable[Decision]) -> list[Decision]:
    """Those that none replaces, each once, in an order that does not depend on the given one."""
    distinct = set(decisions)
    replaced = {each for decision in distinct for each in decision.replaces}
    kept = (decision for decision in distinct if decision.id not in replaced)
    return sorted(kept, key=lambda decision: (decision.start, decision.end, decision.id))


def decided_entities(decisions: Sequence[Decision]) -> list[Span]:
    """The edges and types that standing decisions call for."""
    stated = [each for each in decisions if each.about == ENTITY] + _not_outranked(decisions)
    return sorted({Span(each.start, each.end, each.value) for each in stated if each.value})


def heir(stretch: Stretch, entities: Overlaps[Span]) -> Span | None:
    """The entity that what was said of `stretch` now holds for, if its edges have been moved."""
    length = stretch.end - stretch.start
    holding_half = [each for each in entities(stretch) if 2 * overlap(each, stretch) >= length]
    return holding_half[0] if len(holding_half) == 1 else None


def conflicts(decisions: Sequence[Decision]) -> list[Conflict]:
    """The pairs of standing decisions that cannot both hold. Only a person may settle them."""
    stated = [each for each in decisions if each.about == ENTITY]
    on_entities = [*_contradictions(stated), *_contradictions(_not_outranked(decisions))]
    # Which entity a key is for is known only once the entities are.
    on_spans = on_entities or list(_conflicts_of_keys(decisions, Overlaps(stated)))
    return on_spans + conflicts_on_facts(decisions)


def _content(decision: Decision) -> str:
    return f":{decision.about}:{decision.value or ''}"


def _supersedes(new: Decision, old: Decision) -> bool:
    if not overlap(new, old):
        return False
    if is_on_fact(new):
        return supersedes_on_fact(new, old)
    if new.about == ENTITY and old.about == ENTITY:
        return _are_rivals(new, old)
    if new.about == ENTITY:  # an entity that is deleted takes its keys with it
        return new.value is None and old.about in SETTABLE_KEYS
    outdated = (new.about, *_OUTDATED_BY.get(new.about, ()))
    return new.about in SETTABLE_KEYS and old.about in outdated


def _are_rivals(first: Decision, second: Decision) -> bool:
    """Whether two overlapping decisions on entities answer the same question."""
    return extent_of(first) == extent_of(second) or bool(first.value and second.value)


def _not_outranked(decisions: Sequence[Decision]) -> list[Decision]:
    stated = Overlaps(each for each in decisions if each.about == ENTITY)
    seen = (each for each in decisions if each.about == SEEN)
    return [each for each in seen if not any(_are_rivals(each, other) for other in stated(each))]


def _contradictions(decisions: Iterable[Decision]) -> Iterator[Conflict]:
    earlier: Overlaps[Decision] = Overlaps()
    for decision in decisions:
        for other in earlier(decision):
            if _are_rivals(other, decision) and other[:4] != decision[:4]:
                yield other, decision
        earlier.add(decision)


def _conflicts_of_keys(
    decisions: Sequence[Decision], stated: Overlaps[Decision]
) -> Iterator[Conflict]:
    entities = Overlaps(decided_entities(decisions))
    said: dict[tuple[Span, str], list[Decision]] = defaultdict(list)
    for decision in decisions:
        if decision.about not in SETTABLE_KEYS:
            continue
        entity = heir(decision, entities)
        if entity:
            earlier = said[entity, decision.about]
            yield from ((other, decision) for other in earlier if other.value != decision.value)
            earlier.append(decision)
        elif decision.value:  # another has deleted or split the entity that it is for
            yield from ((other, decision) for other in stated(decision))
