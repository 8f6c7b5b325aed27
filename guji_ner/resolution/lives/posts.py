"""Reading a row of posts, such as 檢校工部尚書，兼太原尹、北都留守, each whole with its place."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from .patterns import rule
from .prose import Prose

CONCURRENT, ACTING = "concurrent", "acting"
_FORMS = ("tagged_post", "governed_post", "governed_place", "untagged_post", "bare_bureau")
_LONGEST_ROW = 30
_MOST_UNTAGGED = {True: 4, False: 8}  # characters in a post, by whether an office is tagged in it


class Post(NamedTuple):
    start: int
    end: int
    manner: str | None = None
    is_tagged: bool = False
    """Whether the model found an office in it."""
    has_place: bool = False
    is_joined: bool = False
    """Whether a word such as 兼 joins it to the last."""
    is_apart: bool = False
    """Whether a new clause begins with it, with no such word."""


def posts_at(prose: Prose, at: int, holder: str = "") -> list[Post]:
    """The row that begins here, without those that were held already or are someone else's.

    `holder` is the given name of the likely holder, with which the next sentence may begin.
    """
    posts: list[Post] = []
    for post in islice(_row(prose, at), _LONGEST_ROW):
        if prose.follows("unchanged", post.end):
            while len(posts) > 1 and "，" not in prose.shape[posts[-1].end : post.start]:
                post = posts.pop()
            break
        name = prose.follows("before_name", post.end) if posts else None
        if name and not (holder and prose.words.startswith(holder, name.end())):
            is_divided = prose.letter(post.end) == "、" or prose.letter(post.start - 1) == "O"
            if name.end() == post.end or not is_divided:
                break
        posts.append(post)
    return posts


def before_the_next_holder(prose: Prose, posts: list[Post]) -> list[Post]:
    """In annals, one holder's new posts run on into the old posts of the next.

    Nothing shows where, so only the first is sure, and those that a word joins to it.
    """
    if not posts or not prose.follows("runs_into_name", posts[-1].end):
        return posts
    return [posts[0], *takewhile(lambda post: post.is_joined, posts[1:])]


def is_title(prose: Prose, post: Post) -> bool:
    """Whether it is a rank of nobility, such as 魏國公, and no post."""
    return prose.ends_in("rank", post.start, post.end)


def _row(prose: Prose, at: int) -> Iterator[Post]:
    is_first = True
    while (lead := prose.follows("post_lead", at)) and (end := _end_of_post(prose, lead.end())):
        start, shape = lead.end(), prose.shape[lead.end() : end]
        manner = ACTING if lead["acting"] else CONCURRENT if lead["concurrent"] else None
        is_joined = is_first or bool(manner or lead["joined"])
        is_apart = not is_joined and lead[0].startswith("，")
        post = Post(start, end, manner, "O" in shape, "L" in shape, is_joined, is_apart)
        is_after_pause = is_first and lead[0] in ("，", "、")
        if (is_after_pause or not is_joined) and not _stands_alone(prose, post):
            return
        if within := rule("manner_within").match(prose.words, start, end):
            post = post._replace(
                start=start + 1, manner=CONCURRENT if within["concurrent"] else ACTING
            )
        yield post
        at, is_first = end, False


def _stands_alone(prose: Prose, post: Post) -> bool:
    """With no word to join it to the last, a post must not be part of some other clause."""
    if rule("governs").match(prose.words, post.start):
        return post.is_tagged or post.has_place or prose.letter(post.start - 1) == "、"
    is_clause = prose.follows("opens_post", post.start) and prose.follows("after_post", post.end)
    return bool(is_clause and (post.is_tagged or prose.letter(post.start) == "L"))


def _end_of_post(prose: Prose, at: int) -> int | None:
    if command := rule("command").match(prose.words, at, at + 40):
        return command.end()
    for form in _FORMS:
        if found := prose.follows(form, at):
            # A long run of untagged characters before an office is a clause of its own.
            untagged = rule("not_its_own").sub("", found[0])
            if len(untagged) <= _MOST_UNTAGGED["O" in found[0]]:
                return _extended(prose, at, found.end())
    return None


def _extended(prose: Prose, start: int, end: int) -> int:
    """The model ends an office too soon in 通判永州 and in 司空參軍."""
    own = prose.follows("its_place", end) if prose.ends_in("goes_on_to_place", start, end) else None
    if own and (not own["duty"] or prose.reads("duty", *own.span("duty"))):
        return own.end()
    if prose.shape[end : end + 1] == "O" and prose.ends_in("has_staff", start, end):
        following = prose.end_of(end)
        return following if prose.reads("staff", end, following) else end
    return end
