"""Which mentions are the same person. The text is read in order, as a reader would read it.

A full name holds throughout the scope. A short form, such as 諤 for 李諤, holds only within a
section, and only while its bearer is fresh in the mind. In doubt, nothing is joined.
"""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from ...documents.days import Years
from ...documents.kinds import PERSON
from ...documents.variants import folded
from ..dates.timeline import Timeline
from ..scope import Life, Occurrence, Scope, Section, pattern
from .biographies import appraisals, openings
from .cast import Cast
from .given_people import with_decisions
from .introductions import (
    is_forebear,
    is_in_title,
    is_title_of_biography,
    names_after,
    naming_between,
    naming_of_subject,
)
from .kinship import Kinships
from .later_names import LaterName, later_names
from .lifetimes import Lifetimes
from .memory import Match, Memory
from .opening import Opening
from .person import Person
from .personal_names import Tie, analysed, are_both_given_names
from .ruler_choice import RulerChooser
from .ruler_titles import bearers, is_title
from .stated_names import StatedNames

_OPENING_LINES = 30  # characters after the name that opens a biography
_LONGEST_STYLE = 24
_END_OF_STYLE = pattern("皇帝，?[諱姓]")
_GIVES_OWN_NAME = pattern("[名諱]$")
_NEXT_FOREBEAR = pattern("[祖父考]諱")
_GIVES_TEMPLE_NAME = pattern("廟號曰?$")


class _Appraisal(NamedTuple):
    start: int


_Event = Opening | _Appraisal | LaterName | Occurrence


def resolve_people(
    scope: Scope,
    timeline: Timeline | None = None,
    lives: list[Opening] | None = None,
    years: Years | None = None,
) -> list[Person]:
    """Give each mention `identity` and `basis`, or else `candidates`. Dates go first.

    `years` are those in which the user has said that the text is set.
    """
    rulers = RulerChooser(scope, timeline or Timeline(), years is not None)
    book = _Book(scope, rulers, openings(scope) if lives is None else lives)
    mentions = scope.of_kind(PERSON)
    events: dict[Section, list[_Event]] = defaultdict(list)
    found: list[_Event] = [*book.openings, *book.appraisals, *mentions]
    for event in found:
        events[scope.section_at(event.start)].append(event)
    for section in sorted(events):
        own = [*later_names(scope, section, book.names), *events[section]]
        _Reader(book).read(sorted(own, key=lambda event: event.start))

    book.cast.name_everyone()
    people = with_decisions([each for each in book.cast.people if each.mentions], mentions)
    for person in people:
        person.describe_mentions()
    scope.lives = book.lives()
    return people


class _Book:
    """What holds from one section to the next."""

    def __init__(self, scope: Scope, rulers: RulerChooser, lives: list[Opening]) -> None:
        self.scope, self.cast = scope, Cast(scope)
        self.rulers = rulers
        self.names, self.kinships = StatedNames(scope), Kinships(scope)
        self.lifetimes = Lifetimes(scope)
        self.openings = lives
        self.appraisals = list(map(_Appraisal, appraisals(scope)))
        self.subjects: dict[int, Person] = {}
        """By where their lives begin."""
        starts = [each.start for each in lives] + [each.start for each in self.appraisals]
        self._turns = sorted({*starts, len(scope.text)})

    def end_of_life(self, start: int) -> int:
        following = self._turns[bisect_right(self._turns, start)]
        return min(following, self.scope.section_at(start).end)

    def lives(self) -> list[Life]:
        lives: list[Life] = []
        for start, subject in self.subjects.items():
            person = self.cast.now(subject)
            identity = person.identity_as_decided
            end = self.end_of_life(start)
            if lives and (lives[-1].identity, lives[-1].end) == (identity, start):
                start = lives.pop().start
            lives.append(Life(start, end, identity, person.surname))
        return lives


class _Reader:
    """Reads one section."""

    def __init__(self, book: _Book) -> None:
        self._book, self._scope, self._cast = book, book.scope, book.cast
        self._memory = Memory(book.scope, book.cast)
        self._opening: Opening | None = None
        self._introduced_at = 0
        self._last_mention: Occurrence | None = None
        self._people: dict[Occurrence, Person] = {}
        self._honoured: dict[str, Person] = {}
        """By folded styles, such as 荊公."""

    def read(self, events: list[_Event]) -> None:
        opening = (each.mention for each in events if isinstance(each, Opening) and each.mention)
        self._memory.with_biography = {analysed(each.written).core for each in opening}
        for event in events:
            if isinstance(event, Occurrence):
                self._read_mention(event)
            elif isinstance(event, Opening):
                self._open_life(event)
            elif isinstance(event, LaterName):
                self._learn_later_name(event)
            else:
                self._opening = self._memory.subject = None

    def _person_of(self, mention: Occurrence | None) -> Person | None:
        return self._cast.now(self._people[mention]) if mention in self._people else None

    def _year_of_life(self, opening: Opening) -> int | None:
        return self._book.lifetimes.of_life(opening.start, self._book.end_of_life(opening.start))

    def _open_life(self, opening: Opening) -> None:
        surname = self._memory.subject.surname if self._memory.subject else ""
        if opening.is_relatives and surname and not opening.name.startswith(surname):
            place = range(opening.start, opening.start + len(opening.name))
            opening = opening._replace(
                mention=None,
                name=surname + opening.name,
                surname=surname,
                places=(place, *opening.places),
            )
        self._opening = opening
        if opening.mention or not opening.name:
            return
        name, year = analysed(opening.name), self._year_of_life(opening)
        known = self._cast.known_as(opening.name, year) if name.is_distinctive else None
        # A collection may have an epitaph and a stele for one man. A history has one life.
        is_new = not known or (known.has_biography and not (opening.is_epitaph and year))
        person = known if known and not is_new else self._cast.add(name)
        person.last_seen = max(place.stop for place in opening.places)
        person.stated_name, person.stated_surname = opening.name, opening.surname
        self._memory.learn(person, opening.name)
        for other in opening.other_names:
            self._memory.learn(person, other, is_other_name=True)
            if opening.surname and not other.startswith(opening.surname):
                self._memory.learn(person, opening.surname + other, is_other_name=True)
        person.note_alive(year)
        self._memory.remember(person)
        self._become_subject(person, opening, person.last_seen)

    def _become_subject(self, person: Person, opening: Opening, named_at: int) -> None:
        person.has_biography = True
        if not opening.is_relatives:
            person.stated_surname = person.surname or opening.surname
        self._memory.subject = self._memory.in_focus = person
        self._book.subjects[opening.start] = person
        self._introduced_at = named_at

    def _read_mention(self, mention: Occurrence) -> None:
        memory, opening = self._memory, self._opening
        opens = opening if opening and opening.mention is mention else None
        year = self._year_of_life(opens) if opens else None
        if not opens and analysed(mention.written).is_surname_and_given_name:
            year = self._book.lifetimes.of_mention(mention)

        person = self._identify(mention, year)
        self._last_mention = mention
        if not person:
            return
        self._people[mention] = person
        self._adopt_from_title(person, mention)
        if opens:
            self._become_subject(person, opens, mention.end)
        elif memory.subject is None and is_in_title(self._scope, mention):
            memory.subject, self._introduced_at = person, mention.end
        # The story does not turn to someone named in passing, nor to the ruler who grants a title.
        recurs = len(person.mentions) > 1 and not analysed(mention.written).is_ruler
        if recurs or person is memory.subject:
            memory.in_focus = person

    def _identify(self, mention: Occurrence, year: int | None) -> Person | None:
        memory, opening = self._memory, self._opening
        if memory.subject and opening and _is_named_in(opening, mention):
            memory.subject.add_mention(mention, "named in the opening as")
            return memory.subject
        if honoured := self._honoured.get(mention.name):
            self._cast.now(honoured).add_mention(mention, "title of")
            return self._cast.now(honoured)

        previous = self._person_of(self._last_mention)
        if previous and previous.ruler and self._ends_full_style(mention):
            previous.add_mention(mention, "end of the full title of")
            return previous

        is_other_name = False
        matches = self._as_title(mention) if is_title(mention.name) else []
        if not matches and (words_and_bearer := self._stated_bearer(mention)):
            words, bearer = words_and_bearer
            matches = [Match(bearer, f"stated ({words}) for")]
            is_other_name = not _GIVES_OWN_NAME.fullmatch(folded(words))
        matches = matches or self._as_known(mention, year)
        if len(matches) > 1:
            mention.found["candidates"] = [{"identity": m.person.fullest_name} for m in matches]
            mention.explain("several people have this name")
            return None

        person, grounds = matches[0] if matches else (self._cast.add(analysed(mention.written)), "")
        person.add_mention(mention, grounds)
        person.note_alive(year)
        memory.learn(person, mention.written, is_other_name)
        for other in names_after(self._book.names, mention):
            memory.learn(person, other.written, is_other_name=not other.is_own)
            if other.is_own and other.surname:
                self._cast.enter(person, analysed(other.written))
            person.stated_surname = person.stated_surname or other.surname
        memory.remember(person)
        return person

    def _ends_full_style(self, mention: Occurrence) -> bool:
        """Annals open with a title of twenty characters, of which a tagger marks both ends."""
        last = self._last_mention
        between = range(last.end if last else 0, mention.start)
        is_close = len(between) <= _LONGEST_STYLE and not self._scope.has_own_marks(between)
        return is_close and bool(_END_OF_STYLE.match(self._scope.text, mention.end - 2))

    def _as_known(self, mention: Occurrence, year: int | None) -> list[Match]:
        matches = self._memory.likeliest(mention, year)
        relative = self._as_relative(mention, matches)
        if relative:
            return [relative]
        if matches or is_title(mention.name):
            return matches
        # Whoever opens a biography or acts long after a ruler's time only shares his name.
        rulers = self._as_ruler(mention)
        return [each for each in rulers if each.person.may_live_in(year)]

    def _as_title(self, mention: Occurrence) -> list[Match]:
        """敬宗 is 許敬宗 if he is in mind, and 子道宗 somebody's son. A 諱 settles any doubt."""
        name = analysed(mention.written).core
        for person in self._memory.in_mind(name, mention.start):
            if person.short_forms[name] is Tie.GIVEN_NAME and person.surname and not person.ruler:
                return [Match(person, Tie.GIVEN_NAME.value)]
        stated = [folded(each.written) for each in names_after(self._book.names, mention)]
        for ruler in bearers(mention.name) if stated else ():
            if any(folded(own) in stated for own in ruler.names):
                return [Match(self._cast.ruler(ruler), "title of")]
        rulers = self._as_ruler(mention)
        own = (each.person.ruler for each in rulers if each.person.ruler)
        if any(self._book.rulers.is_of_the_day(ruler, mention.start) for ruler in own):
            return rulers
        relative = self._as_relative(mention, [])
        return [relative] if relative else rulers

    def _as_ruler(self, mention: Occurrence) -> list[Match]:
        book, subject = self._book, self._memory.subject
        if subject and not subject.ruler and is_forebear(self._scope, mention, book.names):
            return []
        rulers = book.rulers.meant(mention)
        if _GIVES_TEMPLE_NAME.search(self._scope.before(mention, 3)):
            rulers = [each for each in rulers if book.rulers.is_of_the_day(each, mention.start)]
        grounds = "title of" if is_title(mention.name) else "name of"
        return [Match(self._cast.ruler(each), grounds) for each in rulers]

    def _as_relative(self, mention: Occurrence, matches: list[Match]) -> Match | None:
        """A bare name takes the surname of the one whose father, brother or son he is."""
        opening = self._opening
        kinship = self._book.kinships.of(mention, self._last_mention, opening)
        if not kinship:
            return None
        kin = self._person_of(kinship.relative)
        if not kinship.relative and opening and not (opening.is_womans and kinship.is_descendant):
            kin = self._memory.subject
        surname = kin.surname if kin and not kin.ruler else ""
        if not surname or (len(mention.name) > 1 and mention.name.startswith(folded(surname))):
            return None
        # A name that the text has just used for somebody with another surname is theirs.
        if any(
            m.person.has_full_name and mention.start - m.person.last_seen < 200 for m in matches
        ):
            return None
        # In 曾祖諱輝祖諱諒, a tagger may take the second 祖 for a part of the name.
        takes_in_term = _NEXT_FOREBEAR.match(self._scope.text, mention.end - 1)
        full = surname + (
            mention.written[:-1] if takes_in_term and len(mention.name) > 1 else mention.written
        )
        person = self._cast.known_as(full) or self._cast.add(analysed(full))
        person.last_seen, person.stated_surname = mention.end, surname
        self._memory.learn(person, full)
        return Match(person, "by the surname of a relative,")

    def _stated_bearer(self, mention: Occurrence) -> tuple[str, Person] | None:
        """The words that give this as another name, and whose."""
        last, subject = self._last_mention, self._memory.subject_in_focus
        previous = self._person_of(last)
        if last and previous and (words := naming_between(self._scope, last, mention)):
            # In an epitaph, 諱 after a title or another name brings in a forebear.
            is_epitaph = self._opening and self._opening.is_epitaph
            return None if is_epitaph and folded(words) == folded("諱") else (words, previous)
        if subject and not is_title(mention.name) and not self._follows_another(mention):
            in_opening = 0 <= mention.start - self._introduced_at < _OPENING_LINES
            words = naming_of_subject(self._scope, mention, in_opening and previous is subject)
            if words:
                return words, subject
        return None

    def _follows_another(self, mention: Occurrence) -> bool:
        """In 賊帥某自號光帝, the name is not the subject's."""
        last, previous = self._last_mention, self._person_of(self._last_mention)
        if (
            not last
            or previous is self._memory.subject
            or "自" not in self._scope.before(mention, 4)
        ):
            return False
        return self._scope.are_in_one_sentence(last.end, mention.start)

    def _learn_later_name(self, later: LaterName) -> None:
        """It is that of whoever was last named in its sentence, or else the subject's."""
        last, person = self._last_mention, self._memory.subject_in_focus
        if last and self._scope.are_in_one_sentence(last.end, later.start):
            previous = self._person_of(last)
            # A lone character that is not the subject's is too often no name at all.
            is_passed_over = previous and (previous.ruler or len(last.name) == 1)
            person = self._memory.subject if is_passed_over else previous
        if not person or person.ruler or not person.surname:
            return
        if later.given_name:
            has_none = are_both_given_names(person.fullest_name, later.given_name)
            full = later.given_name if has_none else person.surname + later.given_name
            person.stated_name = person.fullest_name if person.has_biography else full
            self._memory.learn(person, full)
            self._cast.enter(person, analysed(full))
            self._memory.remember(person)
        for style in later.styles:
            self._honoured[folded(person.surname) + style] = person
            if style.endswith("公"):
                self._honoured[style] = person

    def _adopt_from_title(self, person: Person, mention: Occurrence) -> None:
        """The biography of the monk 道簡 may be entitled 雲居簡傳, or 長水法師傳."""
        entitled = self._memory.subject
        if entitled is None or entitled is person or entitled.ruler or not entitled.mentions:
            return
        are_two = entitled.has_full_name and person.has_full_name
        if not are_two and is_title_of_biography(self._scope, entitled.mentions[-1], mention):
            entitled.other_names.update(entitled.names)
            self._memory.merge(entitled, person, "title of the biography of")


def _is_named_in(opening: Opening, mention: Occurrence) -> bool:
    return any(mention.start < place.stop and place.start < mention.end for place in opening.places)
