"""Reading a scope from beginning to end, and putting its facts on its passages."""

import heapq
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain

from ...documents.document import Document
from ...documents.edition import MAIN
from ...documents.fact_decisions import settled_facts
from ...documents.marks import Fact
from ...documents.variants import folded
from ..dates.timeline import Timeline
from ..scope import Scope
from . import careers, deaths, kin, particulars
from .fact_dates import FactDates
from .patterns import rule
from .prose import Prose
from .story import Figure, Story

_FRONT_MATTER = "0"  # Kanripo's chapter with the table of contents, whose rows read like kinship


def with_facts(passages: Sequence[Document], scope: Scope, timeline: Timeline) -> list[Document]:
    """The passages that `scope` was made of, once its dates, people and places are resolved."""
    starts = [0, *accumulate(len(passage.text) + 1 for passage in passages)]
    notes = (
        range(starts[number], starts[number + 1])
        for number, passage in enumerate(passages)
        if passage.extra.get("layer", MAIN) != MAIN
    )
    apparatus = (
        range(section.start, section.end)
        for section in scope.sections
        if section.chapter == _FRONT_MATTER or rule("apparatus").fullmatch(folded(section.heading))
    )
    prose = Prose(scope, chain(notes, apparatus))
    by_passage: dict[int, list[Fact]] = defaultdict(list)
    for story in _stories(prose, timeline):
        for fact in _read(story):
            start, end = prose.extent(fact.start, fact.end)
            number = bisect_right(starts, start) - 1
            if end < starts[number + 1]:
                begins = starts[number]
                by_passage[number].append(fact._replace(start=start - begins, end=end - begins))
    settled = (settled_facts(by_passage[n], each.decisions) for n, each in enumerate(passages))
    return [replace(each, facts=tuple(own)) for each, own in zip(passages, settled, strict=True)]


def _stories(prose: Prose, timeline: Timeline) -> Iterator[Story]:
    """The lives, and the text between them."""
    done = 0
    for life in prose.scope.lives:
        start, end = prose.place_of(life.start), prose.place_of(life.end)
        yield Story(prose, FactDates(prose, timeline, range(done, start)), None)
        subject = Figure(life.identity, life.surname, start)
        yield Story(prose, FactDates(prose, timeline, range(start, end)), subject)
        done = end
    yield Story(prose, FactDates(prose, timeline, range(done, len(prose.shape))), None)


def _read(story: Story) -> list[Fact]:
    def matches(number: int) -> Iterator[tuple[int, int, re.Match[str]]]:
        pattern = rule(_READERS[number][0])
        found = pattern.finditer(story.prose.shape, story.dates.stretch.start, story.end)
        return ((match.start(), number, match) for match in found)

    subject = story.first_subject
    if subject:
        particulars.read_opening(story, subject)
        if story.is_epitaph:
            careers.read_opening_posts(story, subject, story.body)
    for _, number, match in heapq.merge(*map(matches, range(len(_READERS)))):
        if match.end() > story.read_to:
            _READERS[number][1](story, match)
    if subject:
        particulars.read_last_home(story, subject)
    return story.facts()


def _leave_life(story: Story, match: re.Match[str]) -> None:
    """The historian's verdict and the verses of an epitaph are no part of the life."""
    if story.subject and match.start() > story.subject.introduced:
        story.turn_to(None)


def _begin_annals(story: Story, match: re.Match[str]) -> None:
    """Once a ruler is on the throne, the posts in his annals are those of others."""
    if story.subject and story.subject.is_ruler:
        story.turn_to(None)
        story.is_life = False


def _lose_track(story: Story, match: re.Match[str]) -> None:
    """Another life may have begun. If its subject can be named, the next reader turns to them."""
    subject = story.subject
    is_under_way = subject and subject.has("office") and match.start() > subject.introduced
    if (is_under_way or story.has_ended) and not story.is_epitaph:
        story.turn_to(None)


def _follow_name(story: Story, match: re.Match[str]) -> None:
    """A sentence that opens with one of the family is about them."""
    figure = story.named(match.start())
    if story.is_life and figure and figure.is_family and figure is not story.meant(match.start()):
        is_first_subject = figure is story.first_subject
        if story.has_ended or (not story.is_epitaph and (is_first_subject or not story.subject)):
            story.turn_to(figure)
        elif figure.parent and story.is_epitaph:
            story.digress(figure, match.end())


# Each pattern of the table, and what reads its matches. They are read in the order of the text,
# and in this order where two begin at one place.
_READERS: tuple[tuple[str, Callable[[Story, re.Match[str]], None]], ...] = (
    ("judgement", _leave_life),
    ("accession", _begin_annals),
    ("opening_name", _follow_name),
    ("another_life", _lose_track),
    ("courtesy", particulars.read_courtesy),
    ("alias", particulars.read_alias),
    ("children", kin.read_children),
    ("descent", kin.read_descent),
    ("named_forebear", kin.read_named_forebear),
    ("begets", kin.read_lineage),
    ("introduces", kin.read_relative),
    ("wife", kin.read_wife),
    ("marries", kin.read_marriage),
    ("degree", particulars.read_degree),
    ("born", deaths.read_birth),
    ("dies", deaths.read_death),
    ("age_at_death", deaths.read_age),
    ("buried", deaths.read_burial),
    ("posthumous_name", deaths.read_posthumous_name),
    ("honour", careers.read_honour),
    ("enfeoffment", careers.read_title),
    ("held_post", careers.read_held_post),
    ("appointment", careers.read_appointment),
)
