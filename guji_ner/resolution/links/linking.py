"""Giving names the id and further columns of their row, or else `candidates`."""

from collections import defaultdict
from collections.abc import Sequence

from ...documents.days import Years
from ...documents.kinds import DATE, PERSON
from ...documents.variants import folded
from ...lists.authority import AuthorityList
from ...lists.summary import note_use
from ..dates.timeline import Timeline
from ..people.person import Person
from ..scope import Scope
from .listed_people import ListedPeople, join
from .listed_places import choose_places
from .lookup import Lookup
from .periods import Periods


def link(
    scope: Scope,
    people: list[Person],
    lists: Sequence[AuthorityList],
    timeline: Timeline,
    years: Years | None,
) -> None:
    """A mention whose id a person has cleared gets nothing from any list."""
    for each in lists:
        note_use(each)
    lookup, periods = Lookup(scope, lists), Periods(scope, timeline, years)
    _link_people(people, ListedPeople(scope, lookup, periods), lookup)

    others = [each for each in scope.occurrences if each.kind not in (PERSON, DATE)]
    others = [each for each in others if not each.is_cleared("id")]
    choices = choose_places(scope, others, lookup, periods)
    for mention in others:
        choice = choices.get(mention)
        lookup.note(mention.name, mention.kind, choice)
        if choice:
            choice.give_to(mention)


def _link_people(people: list[Person], listed: ListedPeople, lookup: Lookup) -> None:
    by_row: dict[tuple[str, str], list[Person]] = defaultdict(list)
    listed_names: dict[tuple[str, str], str] = {}
    for person in people:
        mentions = [each for each in person.mentions if not each.is_cleared("id")]
        if not mentions:
            continue
        choice = listed.choose(person)
        lookup.note(folded(person.identity), PERSON, choice)
        if choice is None:
            continue
        for mention in mentions:
            choice.give_to(mention)
        if choice.is_settled:
            row = choice.entry.source, choice.entry.id or repr(choice.entry)
            by_row[row].append(person)
            listed_names.setdefault(row, choice.entry.name)
    for row, same_person in by_row.items():
        join(same_person, listed_names[row])
