"""What can be said about a stretch of text. Offsets count code points, and the end is exclusive.

Every kind of mark has `moved`, so that one function takes them all to other offsets.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from .keys import DECIDED, given_value

REJECTED, CHECKED = "rejected", "checked"

Extent = tuple[int, int]
Move = Callable[[int, int], Extent]
"""From the start and end of a stretch to those that it has in other offsets."""


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Mark(Stretch, Protocol):
    def moved(self, move: Move) -> Self: ...


_Mark = TypeVar("_Mark", bound=Stretch)


@dataclass(frozen=True, order=True, slots=True)
class Span:
    """An entity: its offsets, its type, and in `extra` its further keys, as JSON Lines has them.

    Two spans are equal if their edges and types are, which is what scoring compares.
    """

    start: int
    end: int
    label: str
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def score(self) -> float | None:
        """None if it has no score, or a file gives one that is no finite number."""
        score = self.extra.get("score")
        return float(score) if isinstance(score, int | float) and abs(score) < 1e300 else None

    @property
    def is_decided(self) -> bool:
        """Whether a person added, changed or confirmed it while correcting."""
        return self.extra.get(DECIDED) is True

    @property
    def identity(self) -> str | None:
        """Who a person is: the same for all mentions of that person."""
        return self._string("identity")

    @property
    def id(self) -> str | None:
        """Its id in an authority list or in the edition."""
        return self._string("id")

    @property
    def first_day(self) -> str | None:
        """The key `from` of a date, in ISO 8601."""
        return self._string("from")

    @property
    def last_day(self) -> str | None:
        """The key `to` of a date, in ISO 8601."""
        return self._string("to")

    @property
    def basis(self) -> str | None:
        """The resolver's grounds. They are prose for people, and no code reads them."""
        return self._string("basis")

    def given(self, key: str) -> object:
        """The value that a person or the edition gave to a key, or None if it is only derived."""
        return given_value(self.extra, key)

    def moved(self, move: Move) -> "Span":
        return Span(*move(self.start, self.end), self.label, self.extra)

    def with_keys(self, keys: Mapping[str, Any]) -> "Span":
        return Span(self.start, self.end, self.label, keys)

    def _string(self, key: str) -> str | None:
        value = self.extra.get(key)
        return None if value in (None, "") else str(value)


class BrokenRun(NamedTuple):
    """Tags that form no entity. They are kept, by offset, to be counted and written back."""

    start: int
    end: int
    label: str
    tags: Mapping[int, str]

    def moved(self, move: Move) -> "BrokenRun":
        within = (at for at in self.tags if self.start <= at < self.end)
        extents = {at: move(at, at + 1) for at in within}
        tags = {start: self.tags[at] for at, (start, end) in extents.items() if start < end}
        return BrokenRun(*move(self.start, self.end), self.label, tags)


class Verdict(NamedTuple):
    """What the decisions on a stretch of text come to, where no span can say it.

    `REJECTED`: no entity has just these edges. `CHECKED`: a model may add no entity to it.
    """

    start: int
    end: int
    kind: str

    def moved(self, move: Move) -> "Verdict":
        return Verdict(*move(self.start, self.end), self.kind)


class Decision(NamedTuple):
    """One small statement that a person has made. decisions.py says what each `about` means."""

    start: int
    end: int
    about: str
    value: str | None
    id: str
    replaces: frozenset[str] = frozenset()
    """The ids of the decisions that it takes the place of, and of all that those replaced."""

    def moved(self, move: Move) -> "Decision":
        start, end = move(self.start, self.end)
        return Decision(start, end, *self[2:])


class Pause(NamedTuple):
    """The punctuation mark that a model would put at the offset `end`, in text that has none."""

    end: int
    mark: str

    @property
    def start(self) -> int:
        """A pause moves with the character that it follows."""
        return self.end - 1

    def moved(self, move: Move) -> "Pause":
        return Pause(move(self.end - 1, self.end)[1], self.mark)


class Fact(NamedTuple):
    """What the words `start:end` say of someone's life."""

    start: int
    end: int
    person: str
    """An identity."""
    kind: str
    value: str | int
    keys: Mapping[str, Any] = MappingProxyType({})
    """Those of its kind, and its dates."""

    def moved(self, move: Move) -> "Fact":
        start, end = move(self.start, self.end)
        return Fact(start, end, *self[2:])


def overlap(first: Stretch, second: Stretch) -> int:
    """How many characters two marks share."""
    return max(min(first.end, second.end) - max(first.start, second.start), 0)


def extent_of(mark: Stretch) -> Extent:
    return mark.start, mark.end


class Overlaps(Generic[_Mark]):
    """Marks by the characters that they cover, so that a book's are searched in linear time."""

    def __init__(self, marks: Iterable[_Mark] = ()) -> None:
        self._by_character: dict[int, list[_Mark]] = {}
        for mark in marks:
            self.add(mark)

    def add(self, mark: _Mark) -> None:
        for at in range(mark.start, mark.end):
            self._by_character.setdefault(at, []).append(mark)

    def __call__(self, stretch: Stretch) -> list[_Mark]:
        """Those that share a character with `stretch`."""
        own = (self._by_character.get(at, ()) for at in range(stretch.start, stretch.end))
        return list({id(mark): mark for marks in own for mark in marks}.values())
