"""Everyone whom a scope names, and the identity that each ends up with."""

from collections import Counter
from collections.abc import Hashable

from ...documents.days import iso_year
from ...documents.kinds import DATE
from ..scope import Occurrence, Scope
from .person import Person
from .personal_names import Name
from .rulers import ruler_meant


class Cast:
    """It knows people only by the names that mean them in any section."""

    def __init__(self, scope: Scope) -> None:
        self.people: dict[Person, None] = {}  # a set that keeps their order
        self.grounds: dict[Occurrence, str] = {}
        """Why each mention was taken for its person."""
        self.by_decision: dict[str, Person] = {}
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
        given = {person: _given(person, "identity") for person in self.people}
        bearers = Counter(identity for identity in given.values() if identity)
        for person in self.people:
            name, given_id = person.fullest_name, _given(person, "id")
            identity = given[person] or name
            if not given[person]:
                bearers[identity] += 1
                if bearers[identity] > 1:
                    identity = f"{identity} ({bearers[identity]})"
            for mention in person.mentions:
                grounds = self.grounds[mention] if mention.written != name else ""
                mention.found["identity"] = identity
                if given_id:
                    mention.found["id"] = given_id
                mention.explain(f"{grounds} {name}" if grounds else "as written")


def _given(person: Person, key: str) -> str | None:
    given = (mention.decided(key) for mention in person.mentions)
    return next((str(value) for value in given if value), None)
