"""A date as a text mentions it, with the senses that its words may have."""

import math
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ..calendar.reigns import Reign
from ..scope import Occurrence
from .owners import Meant
from .phrases import Phrase


class Cue(Enum):
    """What the words around a date say of its place in the narrative."""

    NONE = auto()
    LOOK_BACK = auto()
    """After 初 or 先是, the text tells of earlier times for a while."""
    CITED = auto()
    """Someone only refers to it, as in 如貞觀故事."""


class Sense(NamedTuple):
    """One way to take the words."""

    phrase: Phrase
    reigns: list[Meant] | None = None
    """None if it leans on the dates before it."""
    name: str = ""
    """That of the reign or ruler."""
    is_second_best: bool = False
    """It is for when the reign that seems to be named has nothing to support it."""
    cost: float = 0.0
    is_tail: bool = False
    """The span joins the end of one clause to the date that opens the next: 給復三年己亥."""


class Given(NamedTuple):
    """The days that a person or the edition has set."""

    first: int
    last: int
    precision: str


@dataclass(eq=False, slots=True)
class Mention:
    start: int
    end: int
    words: str
    pieces: list[Occurrence]
    """A date may be tagged as touching spans, such as 開皇 and 三年, or not at all."""
    senses: list[Sense] = field(default_factory=list)
    as_no_date: float = math.inf
    """The cost of taking it for none. It is finite for what may be a length of time."""
    is_doubtful: bool = False
    """It is a date only if the text around it is about that time."""
    may_be_words: bool = False
    """It is a reign's name with no ruler, year, 初 or 中. Many are plain words too, as 治平 is."""
    refusal: str = ""
    """Why it cannot be read, though it is a date. What follows cannot lean on what went before."""
    lets_time_pass: bool = False
    accession: dict[Reign, int] | None = None
    """If it tells of an accession or a new reign name, the year in which each reign came in."""
    is_proclaimed: bool = False
    """It names the reign that begins here, as in 改元天順."""
    given: Given | None = None
    cue: Cue = Cue.NONE
    aside: range | None = None
    opens_paragraph: bool = False
    opens_clause: bool = False
    opens_section: bool = False
    in_annals: bool = False
    may_be_guessed: bool = False
    """It is among its section's first bare years, before any paragraph opens with a reign."""
    next_named: "Mention | None" = None
    """The next in its section or life that names a reign."""
    days_ahead: int = 0
    """How many cyclical days follow in its section, to check a guess at the year by."""

    @property
    def is_certain(self) -> bool:
        """Whether it names a reign that has no namesake, and can be nothing else."""
        is_alone = len(self.last_sense.reigns or ()) == 1
        return is_alone and not self.is_doubtful

    @property
    def has_first_month(self) -> bool:
        return "正月" in self.words or "春" in self.words

    @property
    def last_sense(self) -> Sense:
        """Of those that take all its words, the one that assumes least."""
        return self.senses[-1 - self.senses[-1].is_tail]
