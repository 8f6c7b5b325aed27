"""Which mentions are the same person. The text is read in order, as a reader would read it.

A full name holds throughout the scope. A short form, such as 諤 for 李諤, holds only within a
section, and only while its bearer is fresh in the mind. In doubt, nothing is joined.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import groupby
from typing import NamedTuple

from .calendars import iso_year
from .introductions import (
    is_in_title,
    is_title_of_biography,
    names_after,
    naming_between,
    naming_of_subject,
    opens_biography,
)
from .kinds import DATE, PERSON
from .person import Person
from .personal_names import Name, Tie, analysed, is_dynasty, short_forms
from .rulers import ruler_meant
from .scope import Occurrence, Scope, pattern

# For how many characters after someone's last mention each kind of form can still mean them.
_REACH = {
    Tie.SAME: 5000,
    Tie.GIVEN_NAME: 3000,
    Tie.ENDING: 2000,
    Tie.OPENING: 2000,
    Tie.SURNAME: 500,
}
_OPENING_LINES = 30  # characters after the name that opens a biography
_SPEAKS = pattern("[曰云謂注]|以為")


class _Match(NamedTuple):
    person: Person
    grounds: str
    """Such as "given name of", to be followed by the person's fullest name."""


def resolve_people(scope: Scope) -> list[Person]:
    """Give each mention `identity` and `basis`, or else `candidates`. Dates go first."""
    cast = _Cast(scope)
    for _, mentions in groupby(scope.of_kind(PERSON), key=lambda mention: mention.section):
        _Section(scope, cast).read(list(mentions))
    cast.name_everyone()
    return list(cast.people)


class _Cast:
    """Everyone in the scope, and the names that mean them in any section."""

    def __init__(self, scope: Scope) -> None:
        self.people: dict[Person, None] = {}  # a set that keeps their order
        self.grounds: dict[Occurrence, str] = {}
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


class _Section:
    """What a reader keeps in mind between one heading and the next."""

    def __init__(self, scope: Scope, cast: _Cast) -> None:
        self._scope, self._cast = scope, cast
        self._called: dict[str, dict[Person, None]] = defaultdict(dict)
        """Who may be meant by each form."""
        self._subject: Person | None = None
        """Whose biography this is."""
        self._introduced_at = 0
        self._previous: Person | None = None
        self._in_focus: Person | None = None
        self._with_biography: set[str] = set()

    def read(self, mentions: list[Occurrence]) -> None:
        introduced = [each for each in mentions if opens_biography(self._scope, each)]
        self._with_biography = {analysed(each.written).core for each in introduced}
        introductions = set(introduced)
        for mention in mentions:
            person = self._identify(mention)
            in_title = self._subject is None and is_in_title(self._scope, mention)
            if person:
                self._adopt_from_title(person, mention)
            if person and mention in introductions:
                person.has_biography = True
            if person and (mention in introductions or in_title):
                self._subject, self._introduced_at = person, mention.end
            self._previous = person
            is_ruler = analysed(mention.written).is_ruler
            if person and (person is self._subject or (len(person.mentions) > 1 and not is_ruler)):
                self._in_focus = person

    def _identify(self, mention: Occurrence) -> Person | None:
        written = self._with_dynasty(mention)
        name, decision = analysed(written), _decision(mention)

        stated = self._stated_bearer(mention)
        if decision in self._cast.by_decision:
            matches = [_Match(self._cast.by_decision[decision], "given as")]
        elif stated and stated.person.may_be(decision):
            matches = [stated]
        else:
            matches = self._likeliest(mention, name, decision)
        if len(matches) > 1 and not decision:
            mention.found["candidates"] = [{"identity": m.person.fullest_name} for m in matches]
            mention.explain("several people nearby have this name")
            return None

        person, grounds = matches[0] if len(matches) == 1 else (self._cast.add(name), "")
        person.mentions.append(mention)
        self._cast.grounds[mention] = grounds
        if decision:
            person.decision, self._cast.by_decision[decision] = decision, person
        self._learn(person, written, is_other_name=[stated] == matches)
        for other in names_after(self._scope, mention):
            self._learn(person, other.written, is_other_name=not other.is_proper)
            if other.is_proper:
                self._cast.enter(person, analysed(other.written))
        for form in person.short_forms:
            self._called[form][person] = None
        return person

    def _with_dynasty(self, mention: Occurrence) -> str:
        """梁太祖 is one name, though a model may tag 梁 as a state."""
        is_title = analysed(mention.written).is_bare_title
        if is_title and is_dynasty(self._scope.before(mention, 1)):
            return self._scope.written[mention.start - 1] + mention.written
        return mention.written

    def _stated_bearer(self, mention: Occurrence) -> _Match | None:
        """Whose other name the text says that this is."""
        previous, subject = self._previous, self._subject
        if previous:
            words = naming_between(self._scope, previous.mentions[-1], mention)
            if words:
                return _Match(previous, f"stated ({words}) for")
        if subject and self._is_about_subject():
            in_opening = mention.start - self._introduced_at < _OPENING_LINES
            words = naming_of_subject(self._scope, mention, in_opening and previous is subject)
            if words:
                return _Match(subject, f"stated ({words}) for")
        return None

    def _is_about_subject(self) -> bool:
        """Whether the story has not turned to another. Passers-by and rulers do not count."""
        return self._subject is self._in_focus

    def _likeliest(self, mention: Occurrence, name: Name, decision: str | None) -> list[_Match]:
        """Who is meant: nobody known so far, one person, or several if the text leaves it open."""
        if name.is_form_of_address:
            subject = self._subject
            if subject and subject.may_be(decision) and self._is_about_subject():
                return [_Match(subject, "form of address for")]
            return []

        ties = {
            person: person.short_forms[name.core]
            for person in self._in_mind(name.core, mention.start)
            if person.may_be(decision) and self._may_be_called(person, name, mention)
        }
        known = self._cast.known_as(name)
        if known and known not in ties and known.may_be(decision):
            # Two biographies under one name are of two people.
            is_namesake = known.has_biography and name.core in self._with_biography
            if not is_namesake and (not ties or name.surname or name.is_ruler):
                ties = {known: Tie.SAME}

        people = [person for person in ties if ties[person] is not Tie.SURNAME] or list(ties)
        if len(name.core) > 1:
            people = [person for person in people if ties[person] is Tie.SAME] or people
            people = [person for person in people if len(person.names) > 1] or people
        return [_Match(each, ties[each].value) for each in self._foremost(people, mention.start)]

    def _in_mind(self, form: str, offset: int) -> list[Person]:
        """Those whom `form` may still mean. Forgetting the others keeps a long text linear."""
        self._called[form] = {
            person: None
            for person in self._called[form]
            if person in self._cast.people
            and (
                offset - person.last_seen <= _REACH[person.short_forms[form]]
                or (person is self._subject and person.short_forms[form] is not Tie.SURNAME)
            )
        }
        return list(self._called[form])

    def _may_be_called(self, person: Person, name: Name, mention: Occurrence) -> bool:
        tie = person.short_forms[name.core]
        if name.title == "氏":  # 李氏 is as often a wife or a clan, so it must be seen to speak
            speaks = bool(_SPEAKS.match(self._scope.after(mention)))
            return speaks if tie is Tie.SURNAME else name in person.names
        if name in person.names:
            return True
        if tie is Tie.SURNAME:
            return not name.clerical
        if name.title and len(name.core) == 1:  # only a monk, such as 道安, is called 安公
            return not all(known.surname for known in person.names)
        return True

    def _foremost(self, people: list[Person], offset: int) -> list[Person]:
        """The one who was named much more recently than the rest, or else the subject."""
        if len(people) < 2:
            return people
        people = sorted(people, key=lambda person: -person.last_seen)
        latest, next_latest = (offset - person.last_seen for person in people[:2])
        is_clearly_latest = next_latest > 2 * latest + 20
        if self._subject in people and not (is_clearly_latest and people[0].has_full_name):
            return [self._subject]
        return people[:1] if is_clearly_latest else people

    def _learn(self, person: Person, written: str, is_other_name: bool) -> None:
        """A new name takes over anyone nearby who was known only by a short form of it."""
        if not person.learn(written, is_other_name):
            return
        name = analysed(written)
        forms = short_forms(name)
        for form, tie in forms.items():
            if tie is Tie.SURNAME or (is_other_name and len(form) == 1):
                continue
            reach = _REACH[Tie.ENDING] if len(form) > 1 else _REACH[Tie.SURNAME]
            for other in self._in_mind(form, person.last_seen):
                if other is person or person.last_seen - other.last_seen > reach:
                    continue
                only_short = all(known.core in forms for known in other.names)
                spans_sections = other.mentions[0].section != other.mentions[-1].section
                if is_other_name and tie is Tie.SAME:
                    if person.last_seen - other.last_seen <= _OPENING_LINES or only_short:
                        self._merge(other, person, "other name of")
                elif only_short and not spans_sections and not is_other_name:
                    self._merge(other, person, tie.value)

    def _adopt_from_title(self, person: Person, mention: Occurrence) -> None:
        """The biography of the monk 道簡 may be entitled 雲居簡傳, or 長水法師傳."""
        entitled = self._subject
        if entitled is None or entitled is person:
            return
        are_two = entitled.has_full_name and person.has_full_name
        if not are_two and is_title_of_biography(self._scope, entitled.mentions[-1], mention):
            entitled.other_names.update(entitled.names)
            self._merge(entitled, person, "title of the biography of")

    def _merge(self, other: Person, person: Person, grounds: str) -> None:
        if not person.may_be(other.decision):
            return
        self._cast.grounds.update(dict.fromkeys(other.mentions, grounds))
        person.absorb(other)
        del self._cast.people[other]
        if person.decision:
            self._cast.by_decision[person.decision] = person
        for form in person.short_forms:
            self._called[form][person] = None
        if self._subject is other:
            self._subject = person


def _decision(mention: Occurrence) -> str | None:
    given = mention.decided("identity") or mention.decided("id")
    return str(given) if given else None


def _given(person: Person, key: str) -> str | None:
    given = (mention.decided(key) for mention in person.mentions)
    return next((str(value) for value in given if value), None)
