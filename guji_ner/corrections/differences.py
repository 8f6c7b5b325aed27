"""From the entities that a table or an export had, and those that it has now, to decisions."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from ..documents.decisions import ENTITY, decide, heir
from ..documents.marks import Decision, Overlaps, Span, extent_of


def differences(
    text: str,
    written: Collection[Span],
    now: Collection[Span],
    known: Iterable[Decision],
    shifts: Mapping[Span, int],
) -> Iterator[Decision]:
    """`known` are the decisions that the file was written with, which its edits may replace.

    `shifts` are as `decide` takes them.
    """
    near, entities = Overlaps(known), Overlaps(now)
    extents = set(map(extent_of, now))
    for span in now:
        if span not in written:
            yield decide(text, span, ENTITY, span.label, near(span), shifts.get(span, 0))
    for span in written:
        if extent_of(span) not in extents:
            # An entity whose edge is moved keeps the person or the date that it was given.
            has_heir = heir(span, entities) is not None
            replaced = (each for each in near(span) if each.about == ENTITY or not has_heir)
            yield decide(text, span, ENTITY, None, replaced, shifts.get(span, 0))
