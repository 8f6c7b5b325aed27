"""An entity as a reader meets it: a clean name with its context, its place, and who or what it is.

Tables, networks, maps and the library are all made from these.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .days import Years
from .edition import Location
from .keys import FOUND_KEYS, PLACE_KEYS, RESOLVED_KEYS, SEAL, Keys
from .marks import Decision

_NOT_FURTHER = frozenset((*FOUND_KEYS, SEAL, *PLACE_KEYS, *RESOLVED_KEYS))


@dataclass(frozen=True, slots=True)
class Mention:
    file: str
    place: Location
    layer: str
    type: str
    kind: str
    before: str
    name: str
    after: str
    context: str | None
    """All three with the model's pauses, if the passage has any."""
    score: float | None
    keys: Mapping[str, object]
    line: int
    """That of its document in the file that was read."""
    start: int
    end: int
    """In its document, as JSON Lines has them."""
    offset: int
    """Where it begins in the running text of its file."""
    words: str
    """The name as it stands there, with any reading marks and invisible characters."""
    decisions: Sequence[Decision]
    """Those on it, and the rejections within its context, in that running text."""
    paragraph: str
    """The same for the mentions of one paragraph, and for no others."""
    position: int
    """In its paragraph."""
    years: Years | None
    """Those of the date itself, or else of the last date before it in its section."""
    entity: str
    """The same for all mentions of one person, place or date, in any file."""

    @property
    def citation(self) -> str:
        return f"{self.file}, {self.place.reference}"

    @property
    def year(self) -> int | None:
        return self.years[0] if self.years and self.years[0] == self.years[1] else None

    @property
    def further_keys(self) -> Keys:
        """Those from an authority list, or from the user's own files."""
        return {key: value for key, value in self.keys.items() if key not in _NOT_FURTHER}


@dataclass
class Referent:
    """All the mentions of one person, place or date."""

    first: Mention
    forms: Counter[str] = field(default_factory=Counter)
    files: set[str] = field(default_factory=set)
    keys: Keys = field(default_factory=dict)
    """Each as the first mention to have it gives it."""

    @property
    def name(self) -> str:
        return str(self.keys.get("identity") or self.forms.most_common(1)[0][0])

    @property
    def count(self) -> int:
        return self.forms.total()

    @property
    def forms_used(self) -> str:
        return "; ".join(form for form, _ in self.forms.most_common())

    @property
    def further_keys(self) -> Keys:
        return {key: value for key, value in self.keys.items() if key not in _NOT_FURTHER}


class Referents(dict[str, Referent]):
    """By `Mention.entity`."""

    def add(self, mention: Mention) -> None:
        if mention.entity not in self:
            self[mention.entity] = Referent(mention)
        entity = self[mention.entity]
        entity.forms[mention.name] += 1
        entity.files.add(mention.file)
        entity.keys = {**mention.keys, **entity.keys}

    def by_frequency(self) -> list[Referent]:
        return sorted(self.values(), key=lambda entity: -entity.count)
