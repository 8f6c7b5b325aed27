"""A person's other names, home and degree."""

import re

from ...documents.variants import folded
from .holders import is_known, is_only_said
from .patterns import rule
from .story import Figure, Story

_OPENING = 60  # characters after the name, within which a life gives other names
_LONGEST_HOME = 10


def read_opening(story: Story, figure: Figure) -> None:
    """What follows the name with which a life opens, even if the model has missed that name."""
    if courtesy := story.prose.follows("untagged_courtesy", figure.introduced):
        _add_courtesy(story, figure, courtesy.end())
    read_home(story, figure, figure.introduced)


def read_courtesy(story: Story, match: re.Match[str]) -> None:
    end, relative = story.last_relative
    figure = relative if end == match.start() else story.named(match.start() - 1)
    if figure and is_known(figure) and not is_only_said(story, match.start()):
        _add_courtesy(story, figure, match.end())
        is_between_lives = story.is_life and (story.has_ended or not story.subject)
        if is_between_lives and story.prose.precedes("opens_life", match.start()):
            story.adopt(figure)
            figure.introduced = match.start()
            story.turn_to(figure)


def read_last_home(story: Story, subject: Figure) -> None:
    """If the opening gave none: where the family lives now, or else where it came from."""
    prose, start = story.prose, story.dates.stretch.start
    named_to = min(subject.introduced + _OPENING, story.end)
    reach = story.end if story.is_epitaph else named_to
    found = rule("later_home").search(prose.shape, start, reach)
    found = found or rule("ancestral_home").search(prose.shape, start, reach)
    found = found or rule("residence").search(prose.shape, subject.introduced, named_to)
    if not found and story.is_epitaph:
        named = prose.words.find(folded(subject.surname), story.body, story.body + 2 * _OPENING)
        ends = named + len(subject.surname) + 1
        found = prose.precedes("home_before_name", ends) if subject.surname and named > 0 else None
    _add_home(story, subject, found)


def read_alias(story: Story, match: re.Match[str]) -> None:
    prose, at = story.prose, match.start()
    figure = story.meant(at)
    reach = _OPENING // 4 if prose.words[slice(*match.span("term"))] == folded("號") else _OPENING
    is_in_opening = figure and at - figure.introduced < reach
    if not is_in_opening and not prose.follows("alias_anywhere", at):
        return
    if prose.letter(at - 1) == "P" and not is_in_opening:
        figure = story.named(at - 1)
    name = name_at(story, match.end(), "longer_name")
    is_too_long = name and name[1] - name[0] > 3 and "名" in match["term"]  # a book's, or a hall's
    if figure and name and not is_too_long:
        add_name(story, figure, "alias", name, term=prose.written(*match.span("term")))


def read_home(story: Story, figure: Figure, at: int) -> None:
    """In the clauses that follow a name."""
    prose = story.prose
    # The model may take a place for a person or an office.
    _add_home(story, figure, prose.follows("home", at) or prose.follows("mistagged_home", at))


def _add_home(story: Story, figure: Figure, found: re.Match[str] | None) -> None:
    prose = story.prose
    if not found or figure.has("origin"):
        return
    start, end = found.span("home")
    end -= prose.letter(end - 1) in "，、"
    home = prose.written(start, end)
    is_place = "L" in found["home"] or (len(home) > 1 and figure is story.subject)
    if is_place and len(home) <= _LONGEST_HOME and not prose.ends_in("home_is_unknown", start, end):
        story.add(figure, "origin", home, (start, end), **story.place_keys(start, end))


def read_degree(story: Story, match: re.Match[str]) -> None:
    prose, words = story.prose, match.span("degree" if match["degree"] else "passed")
    figure, value = doer_of(story, match.start()), prose.written(*words)
    if figure and not figure.has("office") and ("degree", value) not in figure.known:
        dates = story.dates.in_a_life(words[0])
        story.add(figure, "degree", value, words, **(dates if dates.get("from") else {}))


def doer_of(story: Story, at: int, is_sure: bool = False) -> Figure | None:
    """The one of whom a verb such as 卒 is said.

    Unless the event `is_sure` to belong in a life, another name in the sentence leaves it open.
    """
    prose = story.prose
    if named := prose.in_sentence("dying_person", at, 30):
        return story.named(named.start("name"))
    if prose.in_sentence("dying_other", at, 8) or (not is_sure and is_only_said(story, at)):
        return None
    meant = story.meant(at)
    if meant and prose.in_sentence("of_his_wife", at, 60) and not rule("lady").search(meant.name):
        return None
    doers = list(rule("doer").finditer(prose.shape, max(prose.sentence(at).start, at - 60), at))
    other = story.named(doers[-1].start("name")) if doers and not is_sure else meant
    return meant if other is meant or (other and other.is_ruler) else None


def name_at(story: Story, at: int, untagged: str) -> tuple[int, int] | None:
    """A name that the model has tagged, or else one that fits the pattern `untagged`."""
    prose = story.prose
    if tagged := prose.follows("tagged_name", at):
        return tagged.span()
    found = prose.follows(untagged, at)
    return found.span() if found and not prose.ends_in("is_no_name", *found.span()) else None


def add_name(story: Story, figure: Figure, kind: str, name: tuple[int, int], **keys: str) -> None:
    value = story.prose.written(*name)
    if (kind, value) not in figure.known:
        story.add(figure, kind, value, name, **keys)


def _add_courtesy(story: Story, figure: Figure, at: int) -> None:
    """It has two characters unless a pause says otherwise, whatever the model has tagged."""
    prose = story.prose
    name = name_at(story, at, "short_name")
    if name and name[1] - at != 2 and prose.letter(name[1]) not in "，。、L":
        short = prose.follows("short_name", at)
        name = short.span() if short else None
    if name and not figure.has("courtesy"):
        add_name(story, figure, "courtesy", name)
        read_home(story, figure, name[1])
