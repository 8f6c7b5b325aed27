"""Who is given a post: those named before the verb, or else the one whom the text is about."""

from typing import NamedTuple

from .patterns import rule
from .story import Figure, Story

_NAMES = 40  # characters before the verb, in which its holders are named
_NEXT_CLAUSE = 12
_OLD_POSTS = 120  # characters before a name, which may all be the posts that its bearer had


class Holder(NamedTuple):
    figure: Figure
    name: tuple[int, int] | None = None
    """Where the clause names them, if it does."""


def holders_of(story: Story, verb_start: int, verb_end: int) -> list[Holder]:
    prose = story.prose
    meant = story.meant(verb_start)
    is_by_another = rule("by_another").match(prose.words, verb_start, verb_end)
    if is_by_another and meant and not meant.is_family:  # the patron was just given a post himself
        meant = story.subject
        story.turn_to(meant)
    unnamed = [Holder(meant)] if meant else []
    is_near = "P" in prose.shape[max(verb_start - _NAMES // 2, 0) : verb_start]
    names = prose.precedes("holder_names", verb_start, _NAMES) if is_near else None
    if not names:
        return unnamed if _may_be_meant(story, verb_start, verb_end) else []

    extents = [each.span() for each in rule("person").finditer(prose.shape, *names.span("names"))]
    is_list = prose.precedes("list_of_names", extents[-1][1], _NAMES)
    if not is_list and not prose.precedes("all_of_them", verb_start):
        extents = [each for each in extents if each[1] >= extents[-1][0]]
    last = story.named(extents[-1][0])
    if last and last is story.subject and len(extents) == 1:
        story.turn_to(last)
        return [Holder(last, extents[-1])]

    if story.last_relative[0] == extents[-1][1] and story.last_relative[1] and len(extents) == 1:
        return [Holder(story.last_relative[1], extents[-1])]

    unread = min(_OLD_POSTS, max(extents[0][0] - story.read_to, 0))
    old_posts = prose.precedes("old_posts", extents[0][0], unread)
    lead = old_posts.start() if old_posts else extents[0][0]
    is_divided = prose.letter(extents[-1][1]) in "，、者T"
    if is_by_another or prose.precedes("succeeds", lead):
        return unnamed
    if not prose.precedes("takes_object", lead, 1):
        is_appointed = prose.reads("appoints", verb_start, verb_end)
        if last and last.is_ruler:
            is_reign = prose.follows("in_the_time_of", extents[-1][1])
            return unnamed if is_appointed or is_divided or is_reign else []
        opens = lead == story.read_to or prose.precedes("opens_with_name", lead, 2)
        if not opens or (last and not is_known(last)):  # the name ends the clause before
            return unnamed if is_appointed or is_divided else []
        if is_divided and meant and last is not meant and not (last and last.is_family):
            return unnamed if prose.letter(extents[0][0] - 1) == "、" else []
    # Of a title and a name side by side, as in 晉王昭, the name says who it is.
    named = (
        (story.named(start), (start, end)) for start, end in extents if prose.letter(end) != "P"
    )
    return [Holder(figure, name) for figure, name in named if figure and is_known(figure)]


def is_known(figure: Figure) -> bool:
    """One character that nothing explains is too often no name, or only part of one."""
    return len(figure.name) > 1


def is_only_said(story: Story, at: int) -> bool:
    """Whether the words stand in a speech, or say what someone wished."""
    prose = story.prose
    return bool(prose.in_sentence("in_speech", at, 80) or prose.in_sentence("proposal", at, 30))


def _may_be_meant(story: Story, verb_start: int, verb_end: int) -> bool:
    """Whether a verb with no name before it is said of the one whom the text is about."""
    prose = story.prose
    if other := prose.in_sentence("anothers_grounds", verb_start, _NAMES):
        figure, meant = story.named(other.start("name")), story.meant(verb_start)
        is_named = meant and meant.given_name in prose.words[other.start() : verb_start]
        is_patron = rule("by_another").match(prose.words, verb_start, verb_end)
        if figure is not meant and not (is_named or is_patron or (figure and figure.is_ruler)):
            return False
    is_far_in_annals = not story.is_life and verb_start - story.read_to > _NEXT_CLAUSE
    if is_far_in_annals or prose.precedes("is_not_said_of_them", verb_start, 5):
        return False
    return prose.reads("appoints", verb_start, verb_end) or not prose.precedes(
        "looks_back", verb_start
    )
