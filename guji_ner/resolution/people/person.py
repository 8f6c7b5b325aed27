"""A person, as far as a text has made them known."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ..scope import Occurrence
from .personal_names import Name, Tie, analysed, short_forms

_NUMBER = re.compile(r" \(\d+\)$")


def numbered(name: str, number: int) -> str:
    """The identity of a scope's first, second or later bearer of a name."""
    return name if number == 1 else f"{name} ({number})"


def unnumbered(identity: str) -> str:
    return _NUMBER.sub("", identity)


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

    @property
    def decision(self) -> str | None:
        """The identity or id that the user or the edition gave."""
        return self.given_identity or self.given_id

    @property
    def last_seen(self) -> int:
        return self.mentions[-1].end

    @property
    def fullest_name(self) -> str:
        """A model may take in too much, as in 拜李諤, so the longest is not always the one."""
        if self.given_identity:
            return unnumbered(self.given_identity)
        uses = Counter(analysed(mention.written) for mention in self.mentions)

        def fullness(name: Name) -> tuple[int, ...]:
            longer = (o for o in self.names if name.core in o.core and name.core != o.core)
            is_cut_short = any(uses[other] > uses[name] for other in longer)  # 呂不 for 突呂不
            return (
                len(name.core) > 1 and not name.is_form_of_address,
                name not in self.other_names,
                name.is_full and not is_cut_short,
                len(name.core),
                len(self.names[name]),
                uses[name],
            )

        return self.names[max(self.names, key=fullness)]

    @property
    def has_full_name(self) -> bool:
        return any(name.is_full for name in self.names)

    def learn(self, written: str, is_other_name: bool = False) -> bool:
        """Add a name, and say whether it is new."""
        name = analysed(written)
        if name in self.names:
            return False
        self.names[name] = written
        if is_other_name:
            self.other_names.add(name)
        for form, tie in short_forms(name).items():
            if is_other_name and tie is Tie.SURNAME:  # a 字 such as 文舉 has none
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

    def describe_mentions(self) -> None:
        name = unnumbered(self.identity)
        for mention in self.mentions:
            grounds = self.grounds[mention] if mention.written != name else ""
            mention.found["identity"] = mention.decided("identity") or self.identity
            if self.given_id:
                mention.found["id"] = self.given_id
            mention.explain(f"{grounds} {name}" if grounds else "as written")
