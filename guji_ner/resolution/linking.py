"""Which row of the user's authority lists a person, a place or any other name is."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..documents.days import Years, years_between
from ..documents.keys import Keys
from ..documents.kinds import DATE, PERSON, PLACE
from ..documents.variants import folded
from ..lists.authority import AuthorityList, Entry
from .calendar.tables import gap
from .people.person import Person
from .people.personal_names import analysed
from .scope import Occurrence, Scope

_LIFETIME = 80  # years, for a person of whom a list has only the birth or the death
_REMEMBERED = 30  # years after a death for which a person still belongs to a text's time
_MOST_CANDIDATES = 20
_UNITS = folded("縣州府郡軍路國")  # gazetteers list 錢塘縣 where texts say 錢塘


class _Choice(NamedTuple):
    entries: list[Entry]
    basis: str
    is_settled: bool


def link(
    scope: Scope, people: list[Person], lists: Sequence[AuthorityList], years: Years | None
) -> None:
    """Give names the id and further columns of their row, or else `candidates`."""
    linker = _Linker(scope, lists, years)
    by_row: dict[tuple[str, str, str], list[Person]] = defaultdict(list)
    for person in people:
        entry = linker.link_person(person)
        if entry:
            by_row[entry.name, entry.source, str(entry.keys.get("id", entry))].append(person)
    for (listed_name, _, _), same_person in by_row.items():
        _join(same_person, listed_name)

    for occurrence in scope.occurrences:
        if occurrence.kind not in (PERSON, DATE):
            linker.link_other(occurrence)


class _Linker:
    def __init__(self, scope: Scope, lists: Sequence[AuthorityList], years: Years | None) -> None:
        self._lists, self._years = lists, years
        self._known: dict[tuple[str, str], list[Entry]] = {}
        self._dated: list[tuple[Occurrence, Years]] = []
        for date in scope.of_kind(DATE):
            period = years_between(date.value("from"), date.value("to"))
            if period:
                self._dated.append((date, period))
        periods = [period for _, period in self._dated]
        self._span = (min(periods)[0], max(last for _, last in periods)) if periods else None

    def link_person(self, person: Person) -> Entry | None:
        """By their fullest name. Their other names count if the lists lack that one."""
        fullest = analysed(person.fullest_name)
        names = sorted(person.names, key=lambda name: name != fullest)
        # A listed 士恢 is somebody else if the text has 李諤字士恢 and the list has no 李諤.
        if fullest.is_surname_and_given_name:
            names = [name for name in names if name.surname == fullest.surname]
        forms = (form for name in names for form in (folded(person.names[name]), name.core))
        listed = (self._entries(form, PERSON) for form in forms if len(form) > 1)
        entries: list[Entry] = next(filter(None, listed), [])

        # Among namesakes, the text's 字 or 號 may be listed for only one.
        others = {folded(person.names[name]) for name in person.other_names}
        confirmed = [entry for entry in entries if others & entry.aliases]
        return self._link(person.mentions, confirmed or entries)

    def link_other(self, occurrence: Occurrence) -> None:
        entries = self._entries(occurrence.name, occurrence.kind)
        if not entries and occurrence.kind == PLACE and len(occurrence.name) > 1:
            entries = [e for unit in _UNITS for e in self._entries(occurrence.name + unit, PLACE)]
        self._link([occurrence], entries)

    def _link(self, mentions: list[Occurrence], entries: list[Entry]) -> Entry | None:
        given = next((m.decided("id") for m in mentions if m.decided("id")), None)
        if given:  # the id stands, and brings its row's columns if a list has it
            entries = [entry for entry in entries if entry.keys.get("id") == str(given)]
        if not entries:
            return None

        entries, basis, is_settled = self._choose(entries, mentions[0], is_given=bool(given))
        for mention in mentions:
            if is_settled:
                mention.found.update(entries[0].keys)
            else:
                mention.found["candidates"] = list(map(_candidate, entries[:_MOST_CANDIDATES]))
            mention.explain(basis)
        return entries[0] if is_settled else None

    def _choose(self, entries: list[Entry], mention: Occurrence, is_given: bool) -> _Choice:
        """Namesakes are tried against the nearest date, then all the scope's, then `years`."""
        periods = [p for p in (self._period_near(mention), self._span, self._years) if p]
        source = entries[0].source
        are_namesakes = not _are_one(entries)
        fitting = (
            [entry for entry in entries if _may_be_of(entry, period, mention.kind)]
            for period in periods
        )
        entries = next(filter(None, fitting), entries)
        if not _are_one(entries):
            return _Choice(entries, f"{len(entries)} namesakes in {source}", is_settled=False)

        # A text may mention anyone from the past, but nobody who was born long after it.
        born = entries[0].first_year if mention.kind == PERSON and not is_given else None
        if born and periods and all(born > last + _LIFETIME for _, last in periods):
            return _Choice(entries, f"the one in {source} lived later", is_settled=False)
        basis = f"in {source}, by the dates" if are_namesakes else f"in {source}"
        return _Choice(entries, basis, is_settled=True)

    def _period_near(self, mention: Occurrence) -> Years | None:
        """That of the last date before it in its section, or else of the next one."""
        at = bisect_left(self._dated, mention.start, key=lambda dated: dated[0].start)
        nearby = self._dated[max(at - 1, 0) : at + 1]
        return next((period for date, period in nearby if date.section == mention.section), None)

    def _entries(self, name: str, kind: str) -> list[Entry]:
        """From the first list that has the name, so that the user's own can go before CBDB."""
        if (name, kind) not in self._known:
            listed = (
                [entry for entry in each.entries(name) if entry.kind in (None, kind)]
                for each in self._lists
            )
            entries = next(filter(None, listed), [])
            # One who has it as their name goes before those who have it as an alias.
            named = [entry for entry in entries if folded(entry.name) == name]
            self._known[name, kind] = named or entries
        return self._known[name, kind]


def _are_one(entries: list[Entry]) -> bool:
    """Exports repeat an id for each alias, posting or period."""
    first = entries[0]
    if "id" in first.keys:
        return all(entry.keys.get("id") == first.keys["id"] for entry in entries)
    return all(entry == first for entry in entries)


def _may_be_of(entry: Entry, period: Years, kind: str) -> bool:
    """An entry without years may be of any time."""
    first, last = entry.first_year, entry.last_year
    if kind == PERSON:
        if first is None and last is not None:
            first = last - _LIFETIME
        if first is not None:
            last = (first + _LIFETIME if last is None else last) + _REMEMBERED
    return gap((-9999 if first is None else first, 9999 if last is None else last), [period]) == 0


def _candidate(entry: Entry) -> Keys:
    return {"name": entry.name, **entry.keys}


def _join(people: list[Person], listed_name: str) -> None:
    """蘇軾 and 東坡 are one person if a list says so. The user's own identities stay."""
    named = [person for person in people if person.decision or person.has_full_name]
    leader = max(named, key=lambda person: bool(person.decision), default=None)
    identity = leader.mentions[0].found["identity"] if leader else listed_name
    for person in people:
        if person.decision is None:
            for mention in person.mentions:
                mention.found["identity"] = identity
