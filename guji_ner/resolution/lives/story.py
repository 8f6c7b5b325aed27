"""Whom the text is speaking of, as a reader follows it, and the facts that are read so far."""

from collections import Counter
from dataclasses import dataclass, field

from ...documents.keys import Keys
from ...documents.marks import Fact
from ...documents.variants import folded
from ..people.personal_names import analysed
from .fact_dates import FactDates
from .patterns import rule
from .prose import Prose

LONGEST_DIGRESSION = 800  # characters
_MEMORY, _MEMORY_OF_A_SON = 300, 150  # characters, for which a subject need not be named
_MENTIONS_OF_A_SUBJECT = 3


@dataclass(eq=False)
class Figure:
    """Someone of whom the text may speak without naming them."""

    identity: str
    surname: str
    introduced: int
    """Where their name ends at the opening of their life, or else where they are first named."""
    called: str = ""
    """Their given name in the text, if their identity has another, as after a correction."""
    parent: "Figure | None" = None
    """Set for one who was introduced as a son."""
    is_family: bool = False
    """Whether this is the subject of the life, or was introduced as a relative."""
    died: int | None = None
    """Where the text tells of their death."""
    doubtful_death: Fact | None = None
    """One that nothing confirms. It was another's, if they are promoted or die afterwards."""
    last_post: tuple[str, str] | None = None
    """The words before and after the place in their last post, such as 知 or 刺史."""
    last_dated: int = -1
    """Where the last date stands that one of their posts, or their birth, has taken."""
    dated_to: int = -1
    """Where the posts end that took it."""
    known: set[tuple[str, object]] = field(default_factory=set)
    """The kinds and values of their facts."""

    @property
    def name(self) -> str:
        """Without the number that tells namesakes apart."""
        return self.identity.partition(" (")[0]

    @property
    def given_name(self) -> str:
        """Folded, and as the text has it."""
        return self.called or folded(self.name.removeprefix(self.surname))

    @property
    def is_ruler(self) -> bool:
        return analysed(self.name).is_ruler

    def has(self, kind: str) -> bool:
        return (kind, None) in self.known


class Story:
    """One life, or a stretch of text that is about nobody in particular."""

    def __init__(self, prose: Prose, dates: FactDates, subject: Figure | None) -> None:
        self.prose, self.dates = prose, dates
        self.end = dates.stretch.stop
        self.subject = subject
        """After their death, it may pass to a son. It is None where the reader has lost track."""
        self.first_subject = subject
        self.is_life = subject is not None
        """Otherwise the text is read as annals, where each clause names its people."""
        self.is_epitaph = bool(
            subject and rule("epitaph").search(prose.words, dates.stretch.start, self.end)
        )
        title = rule("title_of_epitaph").match(prose.words, dates.stretch.start)
        self.body = title.end() if title and self.is_epitaph else dates.stretch.start
        """Where the text beneath an epitaph's title begins."""
        self.read_to = self.body
        """The words before this are accounted for."""
        self.last_relative: tuple[int, Figure | None] = -1, None
        """The one who was introduced last, and where that name ends."""
        self._facts: dict[tuple[str, int], Fact] = {}  # by kind, and each of their characters
        self._figures: dict[str, Figure] = {}
        self._by_given_name: dict[str, Figure] = {}
        self._digression: tuple[Figure | None, int] = None, 0
        if subject:
            self._figures[subject.identity] = subject
            subject.called = self._name_in_text(subject)
            self.adopt(subject)
            named = prose.words.find(subject.given_name, self.body, self.end)
            subject.introduced = named + len(subject.given_name) if named >= 0 else self.body
            if prose.follows("of_a_wife", subject.introduced):
                self.subject = self.first_subject = None

    def _name_in_text(self, subject: Figure) -> str:
        prose = self.prose
        names = rule("person").finditer(prose.shape, self.body, self.end)
        mentions = (prose.entity(name.start()) for name in names)
        first = next(
            (each for each in mentions if each.value("identity") == subject.identity), None
        )
        if not first or prose.words.find(subject.given_name, self.body, self.end) >= 0:
            return ""
        return first.name[len(analysed(first.name).surname) :] or first.name

    @property
    def has_ended(self) -> bool:
        """Whether a biography is past its subject's death, where it goes on to their family."""
        subject = self.subject
        # A son who has no courtesy name has only a few words, and no life of his own.
        is_appended = subject and subject.parent and not subject.has("courtesy")
        is_over = is_appended or (subject and subject.died is not None)
        return bool(is_over) and not self.is_epitaph

    def facts(self) -> list[Fact]:
        """With the offsets of the prose."""
        return [fact for (_, at), fact in self._facts.items() if at == fact.start]

    def meant(self, at: int) -> Figure | None:
        """Who is meant by a clause that names nobody."""
        figure, until = self._digression
        if at < until:
            return figure
        return self.subject if self.subject and self._is_in_mind(self.subject, at) else None

    def _is_in_mind(self, subject: Figure, at: int) -> bool:
        """The text may have passed on to a life whose opening was missed."""
        is_appended = subject.parent is not None and not subject.has("courtesy")
        reach = _MEMORY_OF_A_SON if is_appended else _MEMORY
        start, end = max(at - reach, 0), at if is_appended else min(at + reach, self.end)
        if self.is_epitaph or self.prose.words.find(subject.given_name, start, end) >= 0:
            return True
        names = rule("person").finditer(self.prose.shape, start, end)
        people = filter(None, (self.named(name.start()) for name in names))
        counts = Counter(each for each in people if not each.is_ruler)
        if subject in counts:
            return True
        return not is_appended and max(counts.values(), default=0) < _MENTIONS_OF_A_SUBJECT

    def digress(self, figure: Figure | None, at: int, until: int | None = None) -> None:
        """Speak of someone else, by default to the end of the sentence.

        It ends sooner if the subject is named.
        """
        until = self.prose.sentence(at).stop if until is None else until
        self._digression = figure, self.next_naming(self.subject, at, until)

    def turn_to(self, figure: Figure | None) -> None:
        self.subject, self._digression = figure, (None, 0)

    def next_naming(self, figure: Figure | None, at: int, end: int) -> int:
        """Where the text next names someone, whether or not the model saw it, or else `end`."""
        end = min(end, at + LONGEST_DIGRESSION, self.end)
        if not figure or not figure.given_name:
            return end
        named = self.prose.words.find(figure.given_name, at, end)
        end = named if named >= 0 else end
        is_polite = self.is_epitaph and figure is self.subject
        polite = rule("polite").search(self.prose.shape, at, end) if is_polite else None
        return polite.start() if polite else end

    def named(self, at: int) -> Figure | None:
        """The person who has a letter at this place, unless it is open who that is."""
        mention = self.prose.entity(at)
        if mention.is_cleared("identity"):
            return None
        if not mention.decided("identity") and mention.name in self._by_given_name:
            return self._by_given_name[mention.name]
        identity, start = str(mention.value("identity") or ""), self.prose.start_of(at)
        if len(identity) == 1 and self.prose.letter(start - 1) == "P":  # as in 豫章王暕
            title = self.prose.start_of(start - 1), start
            identity = self.prose.written(*title) * self.prose.ends_in("rank", *title) + identity
        return self.figure(identity, at) if identity else None

    def called_before(self, at: int) -> Figure | None:
        """One of the family whose given name ends here, although the model has missed it."""
        names = (self.prose.words[max(at - length, 0) : at] for length in (2, 1))
        return next(filter(None, map(self._by_given_name.get, names)), None)

    def figure(self, identity: str, at: int, surname: str | None = None) -> Figure:
        if identity not in self._figures:
            if surname is None:
                surname = identity[: len(analysed(identity.partition(" (")[0]).surname)]
            self._figures[identity] = Figure(identity, surname, at)
        return self._figures[identity]

    def adopt(self, figure: Figure) -> None:
        """From now on their given name means them."""
        figure.is_family = True
        if figure.surname:
            self._by_given_name.setdefault(figure.given_name, figure)

    def add(
        self, figure: Figure, kind: str, value: str | int, words: tuple[int, int], **keys: object
    ) -> Fact | None:
        """No two facts of one kind share a character, as a decision could not tell them apart."""
        places = [(kind, at) for at in range(*words)]
        if any(place in self._facts for place in places):
            return None
        own: Keys = {key: each for key, each in keys.items() if each is not None}
        fact = Fact(*words, figure.identity, kind, value, own)
        self._facts.update(dict.fromkeys(places, fact))
        figure.known |= {(kind, None), (kind, value)}
        return fact

    def revive(self, figure: Figure) -> None:
        """Take back a doubtful death."""
        if death := figure.doubtful_death:
            for at in range(death.start, death.end):
                del self._facts[death.kind, at]
            figure.died = figure.doubtful_death = None
            figure.known.discard((death.kind, None))

    def place_keys(self, start: int, end: int) -> Keys:
        """What a list says of the last place that these words name, which is the narrowest."""
        at = self.prose.shape.rfind("L", start, end)
        place = self.prose.entity(at) if at >= 0 else None
        return {key: place.value(key) for key in ("id", "latitude", "longitude")} if place else {}
