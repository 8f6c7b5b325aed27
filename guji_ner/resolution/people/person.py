"""A person, as far as a text has made them known."""

from collections import Counter
from dataclasses import dataclass, field

from ...documents.keys import FLOURISHED
from ...documents.variants import folded, may_be_one
from ..calendar.rulers import Ruler
from ..scope import Occurrence
from .namesakes import LIFETIMES_APART, unnumbered
from .personal_names import Name, Tie, analysed, short_forms
from .ruler_titles import bearers, other_names


@dataclass(eq=False)
class Person:
    mentions: list[Occurrence] = field(default_factory=list)
    names: dict[Name, str] = field(default_factory=dict)
    """Each name that the text has given them, and how it was written."""
    other_names: set[Name] = field(default_factory=set)
    """Those of the names that are a 字, a 號 or the like."""
    short_forms: dict[str, Tie] = field(default_factory=dict)
    grounds: dict[Occurrence, str] = field(default_factory=dict)
    """Why each mention was taken for them, such as "given name of"."""
    identity: str = ""
    """It is settled once the whole scope has been read."""
    given_identity: str | None = None
    given_id: str | None = None
    has_biography: bool = False
    ruler: Ruler | None = None
    stated_name: str = ""
    """That which the opening of their life gives them."""
    stated_surname: str = ""
    year_alive: int | None = None
    last_seen: int = 0
    """Where the text last named them, tagged or not."""

    @property
    def decision(self) -> str | None:
        """The identity or id that the user or the edition gave."""
        return self.given_identity or self.given_id

    @property
    def identity_as_decided(self) -> str:
        """That which most of their mentions have been given."""
        found = Counter(mention.value("identity") for mention in self.mentions)
        return next((str(each) for each, _ in found.most_common() if each), self.identity)

    @property
    def surname(self) -> str:
        """As written, or empty if it is unknown."""
        own = (name for name in self.names if name not in self.other_names)
        full = next((name for name in own if name.is_full and name.surname), None)
        return self.stated_surname or (self.names[full][: len(full.surname)] if full else "")

    @property
    def fullest_name(self) -> str:
        """A model may take in too much, as in 拜李諤, so the longest is not always the one."""
        if self.given_identity:
            return unnumbered(self.given_identity)
        if self.ruler:
            return self.ruler.identity
        if self.stated_name:
            return self.stated_name
        if len(self.names) == 1:
            return next(iter(self.names.values()))
        surname = folded(self.stated_surname)
        uses = Counter(analysed(mention.written) for mention in self.mentions)

        def fullness(name: Name) -> tuple[int, ...]:
            longer = (o for o in self.names if name.core in o.core and name.core != o.core)
            is_cut_short = any(uses[other] > uses[name] for other in longer)  # 呂不 for 突呂不
            return (
                not name.is_form_of_address,
                name not in self.other_names,
                len(name.core) > 1,
                bool(surname) and name.core.startswith(surname) and not name.title,
                name.is_full and not is_cut_short,
                len(name.core),
                len(self.names[name]),
                uses[name],
            )

        return self.names[max(self.names, key=fullness)]

    @property
    def has_full_name(self) -> bool:
        return any(name.is_full for name in self.names)

    def may_live_in(self, year: int | None) -> bool:
        own = self.ruler.first_year if self.ruler else self.year_alive
        return year is None or own is None or abs(year - own) < LIFETIMES_APART

    def note_alive(self, year: int | None) -> None:
        if self.year_alive is None:
            self.year_alive = year

    def may_be_spelt(self, written: str, is_traditional: bool) -> bool:
        """王乾 is not 王幹, though they fold alike. A monk's 惠 may be 慧, but not that of 楊惠."""
        if any(written in own for own in self.names.values()):
            return True
        places = [(own, folded(own).find(folded(written))) for own in self.names.values()]
        alike = [own[at:] for own, at in places if at >= 0]
        if not alike:
            return len(written) > 1 or not self.surname
        return any(may_be_one(written, own, (is_traditional,) * 2) for own in alike)

    def add_mention(self, mention: Occurrence, grounds: str) -> None:
        self.mentions.append(mention)
        self.grounds[mention] = grounds
        self.last_seen = max(self.last_seen, mention.end)

    def learn(self, written: str, is_other_name: bool = False) -> bool:
        """Add a name, and say whether it is new."""
        name = analysed(written)
        if name in self.names:
            return False
        self.names[name] = written
        if is_other_name:
            self.other_names.add(name)
        is_rulers_title = (
            self.ruler
            and (name.is_ruler or self.ruler in bearers(folded(written)))
            and folded(written) not in map(folded, self.ruler.names)
        )
        for form, tie in short_forms(name).items():
            if is_other_name and tie is Tie.SURNAME:  # a 字 such as 文舉 has none
                continue
            if is_rulers_title and tie is not Tie.SAME:  # the table of rulers has its short forms
                continue
            if form not in self.short_forms or (tie is Tie.SAME and len(form) > 1):
                self.short_forms[form] = tie
        return True

    def absorb(self, other: "Person", grounds: str) -> None:
        self.grounds |= dict.fromkeys(other.mentions, grounds)
        self.mentions = sorted([*other.mentions, *self.mentions], key=lambda each: each.start)
        for name, written in other.names.items():
            self.learn(written, name in other.other_names)
        self.has_biography |= other.has_biography
        self.stated_surname = self.stated_surname or other.stated_surname
        self.note_alive(other.year_alive)

    def describe_mentions(self) -> None:
        name = unnumbered(self.identity)
        for mention in self.mentions:
            grounds = self.grounds[mention] if mention.written != name else ""
            mention.found["identity"] = mention.decided("identity") or self.identity
            if self.given_id:
                mention.found["id"] = self.given_id
            mention.explain(f"{grounds} {name}" if grounds else "as written")
            if self.ruler and other_names(self.ruler):
                mention.found["aliases"] = other_names(self.ruler)
        if self.year_alive is not None and not self.ruler and analysed(name).is_distinctive:
            self.mentions[0].found[FLOURISHED] = self.year_alive
