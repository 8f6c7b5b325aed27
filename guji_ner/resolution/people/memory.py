"""Whom a reader has in mind between one heading and the next, and so whom a short form means."""

from collections import defaultdict
from typing import NamedTuple

from ..scope import Occurrence, Scope, pattern
from .cast import Cast
from .person import Person
from .personal_names import Name, Tie, analysed, short_forms
from .ruler_titles import is_title

# For how many characters after someone's last mention each kind of form can still mean them.
REACH = {
    Tie.SAME: 5000,
    Tie.GIVEN_NAME: 3000,
    Tie.ENDING: 2000,
    Tie.OPENING: 2000,
    Tie.SURNAME: 500,
}
_SPEAKS = pattern("[曰云謂注]|以為")
_OF_EMPEROR = pattern("[祖宗帝]$")


class Match(NamedTuple):
    person: Person
    grounds: str
    """Such as "given name of", to be followed by the person's fullest name."""


class Memory:
    def __init__(self, scope: Scope, cast: Cast) -> None:
        self._scope, self._cast = scope, cast
        self._called: dict[str, dict[Person, None]] = defaultdict(dict)
        """Who may be meant by each form."""
        self.subject: Person | None = None
        """Whose biography this is."""
        self.in_focus: Person | None = None
        """Whom the story is about at present."""
        self.with_biography: set[str] = set()
        """The names with which a biography opens somewhere in this section."""

    @property
    def subject_in_focus(self) -> Person | None:
        return self.subject if self.subject is self.in_focus else None

    def remember(self, person: Person) -> None:
        for form in person.short_forms:
            self._called[form][person] = None

    def likeliest(self, mention: Occurrence, year: int | None) -> list[Match]:
        """Who is meant: nobody known so far, one person, or several if the text leaves it open.

        `year` is one in which they are alive, if the text shows any.
        """
        name = analysed(mention.written)
        if name.is_form_of_address:
            subject = self.subject_in_focus
            return [Match(subject, "form of address for")] if subject else []

        ties = {
            person: person.short_forms[name.core]
            for person in self.in_mind(name.core, mention.start)
            if person.may_live_in(year) and self._may_be_called(person, name, mention)
        }
        known = self._cast.known_as(mention.written, year) if name.is_distinctive else None
        if known and known not in ties:
            # Two biographies under one name are of two people.
            is_namesake = known.has_biography and name.core in self.with_biography
            if not is_namesake and (not ties or name.surname or name.is_ruler):
                ties = {known: Tie.SAME}

        # A surname is the weakest tie. A whole name beats the end of a longer one.
        people = [person for person in ties if ties[person] is not Tie.SURNAME] or list(ties)
        if len(name.core) > 1:
            people = [person for person in people if ties[person] is Tie.SAME] or people
            people = [person for person in people if len(person.names) > 1] or people
        return [Match(each, ties[each].value) for each in self._foremost(people, mention.start)]

    def in_mind(self, form: str, offset: int) -> list[Person]:
        """Those whom `form` may still mean. Forgetting the others keeps a long text linear."""
        self._called[form] = {
            person: None
            for person in self._called[form]
            if person in self._cast.people
            and (
                offset - person.last_seen <= REACH[person.short_forms[form]]
                or (person is self.subject and person.short_forms[form] is not Tie.SURNAME)
            )
        }
        return list(self._called[form])

    def learn(self, person: Person, written: str, is_other_name: bool = False) -> None:
        """A new name takes over anyone nearby who was known only by a short form of it."""
        if not person.learn(written, is_other_name):
            return
        new, here = analysed(written), person.last_seen
        for form, tie in short_forms(new).items():
            # Of a 字 or 號, only the whole is safe.
            if tie is Tie.SURNAME or (is_other_name and (tie is not Tie.SAME or len(form) == 1)):
                continue
            reach = REACH[Tie.ENDING] if len(form) > 1 else REACH[Tie.SURNAME]
            for other in self.in_mind(form, here):
                is_settled = other is person or other.ruler or other.stated_name
                if is_settled or here - other.last_seen > reach:
                    continue
                if not other.mentions or not self._may_be_the_same(other, person, new):
                    continue
                if is_other_name:
                    self.merge(other, person, "other name of")
                elif other.mentions[0].start >= self._scope.section_at(here - 1).start:
                    self.merge(other, person, tie.value)

    def merge(self, other: Person, person: Person, grounds: str) -> None:
        self._cast.merge(other, person, grounds)
        self.remember(person)
        if self.subject is other:
            self.subject = person

    def _may_be_the_same(self, other: Person, person: Person, new: Name) -> bool:
        """One who has any name besides is somebody else, so a shared 字 joins nobody."""
        if person.ruler and any(map(is_title, (name.core for name in other.names))):
            return False
        traditional = self._cast.is_traditional
        return other.may_live_in(person.year_alive) and all(
            _is_form_of(name, new) and person.may_be_spelt(written, traditional)
            for name, written in other.names.items()
        )

    def _may_be_called(self, person: Person, name: Name, mention: Occurrence) -> bool:
        tie = person.short_forms[name.core]
        if person.ruler and _OF_EMPEROR.search(name.core) and is_title(mention.name):
            return False  # the year has not chosen him
        if not person.may_be_spelt(mention.written, self._cast.is_traditional):
            return False
        if name.title == "氏":  # 李氏 is as often a wife or a clan, so it must be seen to speak
            speaks = bool(_SPEAKS.match(self._scope.after(mention)))
            return speaks if tie is Tie.SURNAME else name in person.names
        if name in person.names:
            return True
        if any(_differ_in_rank(name, known) for known in person.names):
            return False
        if name.clerical and name.is_full:  # 釋法朗 is not 康法朗
            return tie not in (Tie.ENDING, Tie.GIVEN_NAME)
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
        are_namesakes = not people[0].may_live_in(people[1].year_alive)
        is_clearly_latest = are_namesakes or next_latest > 2 * latest + 20
        if self.subject in people and not (is_clearly_latest and people[0].has_full_name):
            return [self.subject]
        return people[:1] if is_clearly_latest else people


def _is_form_of(name: Name, fuller: Name) -> bool:
    tie = short_forms(fuller).get(name.core)
    if tie is None or _differ_in_rank(name, fuller):
        return False
    is_monks_own = name.clerical and name.is_full
    return not is_monks_own or tie is Tie.SAME


def _differ_in_rank(name: Name, other: Name) -> bool:
    """The duke 隴西公 need not be the prince 隴西王: a fief passes to others."""
    return name.title == "公" and other.core == name.core + "王"
