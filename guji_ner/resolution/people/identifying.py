"""Which mentions are the same person. The text is read in order, as a reader would read it.

A full name holds throughout the scope. A short form, such as 諤 for 李諤, holds only within a
section, and only while its bearer is fresh in the mind. In doubt, nothing is joined.
"""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from ...documents.kinds import PERSON
from ..scope import Occurrence, Scope, pattern
from .cast import Cast
from .given_people import with_decisions
from .introductions import (
    is_in_title,
    is_title_of_biography,
    names_after,
    naming_between,
    naming_of_subject,
    opens_biography,
)
from .person import Person
from .personal_names import Name, Tie, analysed, is_dynasty, short_forms

# For how many characters after someone's last mention each kind of form can still mean them.
REACH = {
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
    cast = Cast(scope)
    for _, mentions in groupby(scope.of_kind(PERSON), key=lambda mention: mention.section):
        _Section(scope, cast).read(list(mentions))
    cast.name_everyone()
    people = with_decisions(list(cast.people), scope.of_kind(PERSON))
    for person in people:
        person.describe_mentions()
    return people


class _Section:
    """What a reader keeps in mind between one heading and the next."""

    def __init__(self, scope: Scope, cast: Cast) -> None:
        self._scope, self._cast = scope, cast
        self._called: dict[str, dict[Person, None]] = defaultdict(dict)
        """Who may be meant by each form."""
        self._subject: Person | None = None
        """Whose biography this is."""
        self._introduced_at = 0
        self._previous: Person | None = None
        self._in_focus: Person | None = None
        """Whom the story is about at present."""
        self._with_biography: set[str] = set()
        """The names with which a biography opens somewhere in this section."""

    def read(self, mentions: list[Occurrence]) -> None:
        introductions = {each for each in mentions if opens_biography(self._scope, each)}
        self._with_biography = {analysed(each.written).core for each in introductions}
        for mention in mentions:
            person = self._identify(mention)
            if person:
                self._adopt_from_title(person, mention)
                self._follow_story(person, mention, is_introduced=mention in introductions)
            self._previous = person

    def _follow_story(self, person: Person, mention: Occurrence, is_introduced: bool) -> None:
        person.has_biography |= is_introduced
        if is_introduced or (self._subject is None and is_in_title(self._scope, mention)):
            self._subject, self._introduced_at = person, mention.end
        # The story does not turn to someone named in passing, nor to the ruler who grants a title.
        recurs = len(person.mentions) > 1 and not analysed(mention.written).is_ruler
        if recurs or person is self._subject:
            self._in_focus = person

    def _identify(self, mention: Occurrence) -> Person | None:
        written = self._with_dynasty(mention)
        name = analysed(written)

        stated = self._stated_bearer(mention)
        matches = [stated] if stated else self._likeliest(mention, name)
        if len(matches) > 1:
            mention.found["candidates"] = [{"identity": m.person.fullest_name} for m in matches]
            mention.explain("several people nearby have this name")
            return None

        person, grounds = matches[0] if matches else (self._cast.add(name), "")
        person.mentions.append(mention)
        person.grounds[mention] = grounds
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
        if subject and subject is self._in_focus:
            in_opening = mention.start - self._introduced_at < _OPENING_LINES
            words = naming_of_subject(self._scope, mention, in_opening and previous is subject)
            if words:
                return _Match(subject, f"stated ({words}) for")
        return None

    def _likeliest(self, mention: Occurrence, name: Name) -> list[_Match]:
        """Who is meant: nobody known so far, one person, or several if the text leaves it open."""
        if name.is_form_of_address:
            subject = self._subject
            if subject and subject is self._in_focus:
                return [_Match(subject, "form of address for")]
            return []

        ties = {
            person: person.short_forms[name.core]
            for person in self._in_mind(name.core, mention.start)
            if self._may_be_called(person, name, mention)
        }
        known = self._cast.known_as(name)
        if known and known not in ties:
            # Two biographies under one name are of two people.
            is_namesake = known.has_biography and name.core in self._with_biography
            if not is_namesake and (not ties or name.surname or name.is_ruler):
                ties = {known: Tie.SAME}

        # A surname is the weakest tie. A whole name beats the end of a longer one.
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
                offset - person.last_seen <= REACH[person.short_forms[form]]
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
        is_clearly_latest = next_latest > 2 * latest + 20
        if self._subject in people and not (is_clearly_latest and people[0].has_full_name):
            return [self._subject]
        return people[:1] if is_clearly_latest else people

    def _learn(self, person: Person, written: str, is_other_name: bool) -> None:
        """A new name takes over anyone nearby who was known only by a short form of it."""
        if not person.learn(written, is_other_name):
            return
        new, here = analysed(written), person.last_seen
        for form, tie in short_forms(new).items():
            # Of a 字 or 號, only the whole is safe.
            if tie is Tie.SURNAME or (is_other_name and (tie is not Tie.SAME or len(form) == 1)):
                continue
            reach = REACH[Tie.ENDING] if len(form) > 1 else REACH[Tie.SURNAME]
            for other in self._in_mind(form, here):
                distance = here - other.last_seen
                if other is person or distance > reach:
                    continue
                has_no_other_name = all(_is_form_of(name, new) for name in other.names)
                is_of_this_section = other.mentions[0].section == person.mentions[-1].section
                if is_other_name and (has_no_other_name or distance <= _OPENING_LINES):
                    self._merge(other, person, "other name of")
                elif has_no_other_name and is_of_this_section:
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
        person.absorb(other, grounds)
        del self._cast.people[other]
        for form in person.short_forms:
            self._called[form][person] = None
        if self._subject is other:
            self._subject = person


def _is_form_of(name: Name, fuller: Name) -> bool:
    tie = short_forms(fuller).get(name.core)
    if tie is None or _differ_in_rank(name, fuller):
        return False
    is_monks_own = name.clerical and name.is_full
    return not is_monks_own or tie is Tie.SAME


def _differ_in_rank(name: Name, other: Name) -> bool:
    """The duke 隴西公 need not be the prince 隴西王: a fief passes to others."""
    return name.title == "公" and other.core == name.core + "王"
