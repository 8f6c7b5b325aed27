"""Everyone whom a scope names, and the identity that each ends up with."""

from collections import Counter, defaultdict

from ...documents.variants import is_traditional
from ..calendar.rulers import Ruler
from ..scope import Scope
from .namesakes import numbered
from .person import Person
from .personal_names import Name, analysed


class Cast:
    """It knows people only by the names that mean them in any section."""

    def __init__(self, scope: Scope) -> None:
        self.people: dict[Person, None] = {}  # a set that keeps their order
        self.is_traditional = is_traditional(scope.written)
        self._by_name: dict[str, list[Person]] = defaultdict(list)
        self._rulers: dict[Ruler, Person] = {}
        self._merged: dict[Person, Person] = {}

    def known_as(self, written: str, year: int | None = None) -> Person | None:
        """Of namesakes, the one last named who can have been alive in `year`."""
        bearers = map(self.now, self._by_name.get(analysed(written).core, ()))
        suiting = (
            person
            for person in bearers
            if person.may_live_in(year) and person.may_be_spelt(written, self.is_traditional)
        )
        return max(suiting, key=lambda person: person.last_seen, default=None)

    def add(self, name: Name | None = None) -> Person:
        person = Person()
        self.people[person] = None
        if name:
            self.enter(person, name)
        return person

    def enter(self, person: Person, name: Name) -> None:
        if name.is_distinctive and not name.is_bare_title:
            bearers = self._by_name[name.core]
            # A long book has many lives under one name, and only the latest are looked for.
            bearers[:] = [*(each for each in bearers[-8:] if each is not person), person]

    def ruler(self, ruler: Ruler) -> Person:
        if ruler not in self._rulers:
            self._rulers[ruler] = self.add()
            self._rulers[ruler].ruler = ruler
        return self.now(self._rulers[ruler])

    def merge(self, other: Person, person: Person, grounds: str) -> None:
        person.absorb(other, grounds)
        del self.people[other]
        self._merged[other] = person

    def now(self, person: Person) -> Person:
        """Whom they have turned out to be."""
        while person in self._merged:
            person = self._merged[person]
        return person

    def name_everyone(self) -> None:
        """Namesakes are numbered, as in 太子 (2), so that an identity is one person's alone."""
        bearers: Counter[str] = Counter()
        for person in sorted(self.people, key=lambda each: not (each.ruler or each.has_biography)):
            name = person.fullest_name
            bearers[name] += 1
            person.identity = numbered(name, bearers[name])
