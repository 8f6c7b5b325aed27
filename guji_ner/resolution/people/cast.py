"""Everyone whom a scope names, and the identity that each ends up with."""

from collections import Counter
from collections.abc import Hashable

from ...documents.days import iso_year
from ...documents.kinds import DATE
from ..scope import Scope
from .person import Person, numbered
from .personal_names import Name
from .rulers import ruler_meant


class Cast:
    """It knows people only by the names that mean them in any section."""

    def __init__(self, scope: Scope) -> None:
        self.people: dict[Person, None] = {}  # a set that keeps their order
        self._by_name: dict[Hashable, Person] = {}
        self._keys: dict[Name, Hashable] = {}
        years = (iso_year(date.value("from")) for date in scope.of_kind(DATE))
        self._years = {year for year in years if year is not None}

    def known_as(self, name: Name) -> Person | None:
        person = self._by_name.get(self._key(name))
        return person if person in self.people else None

    def add(self, name: Name) -> Person:
        person = Person()
        self.people[person] = None
        self.enter(person, name)
        return person

    def enter(self, person: Person, name: Name) -> None:
        key = self._key(name)
        if key:
            self._by_name[key] = person

    def _key(self, name: Name) -> Hashable:
        """What identifies the bearer of `name` anywhere in the scope, if anything does."""
        if name not in self._keys:
            own = name.core if name.is_distinctive and not name.is_bare_title else None
            ruler = ruler_meant(name, self._years) if name.is_ruler else None
            self._keys[name] = ruler or own
        return self._keys[name]

    def name_everyone(self) -> None:
        """Namesakes are numbered, as in 太子 (2), so that an identity is one person's alone."""
        bearers: Counter[str] = Counter()
        for person in self.people:
            name = person.fullest_name
            bearers[name] += 1
            person.identity = numbered(name, bearers[name])
