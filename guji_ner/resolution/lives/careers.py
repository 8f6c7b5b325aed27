"""The posts, titles and honours that people are given."""

import re
from collections.abc import Sequence

from ...documents.keys import Keys
from ...documents.variants import folded
from ..calendar.states import states_called
from .holders import Holder, holders_of, is_known, is_only_said
from .patterns import rule
from .posts import Post, before_the_next_holder, is_title, posts_at
from .story import Figure, Story

_OPENING_POSTS = 120  # characters
_AFTER_DEATH = 60  # characters, within which a title is still that of the one who died
_SAME_OCCASION = 12  # characters after a post, within which 加 or 兼 adds to it

Verb = tuple[int, int]
"""Where it stands. It is empty before a post such as 知杭州, which is its own verb."""


def read_appointment(story: Story, match: re.Match[str]) -> None:
    prose = story.prose
    group = next(filter(match.group, ("verb", "head_verb", "late_verb")), None)
    verb = match.span(group) if group else (match.end(), match.end())
    if verb[0] < story.read_to:
        return
    meant = story.meant(verb[0])
    name = prose.follows("object_name", verb[1]) if group else None
    holders = _named_after_verb(story, verb, name) if name else []
    at = name.end() if name and holders else verb[1]
    posts = posts_at(prose, at, meant.given_name if meant else "")
    posts = posts if story.is_life else before_the_next_holder(prose, posts)
    is_transfer = not posts and _is_transfer(story, verb)
    if not (holders and posts) and not is_transfer and not _are_posts(story, verb, group, posts):
        return
    holders = [] if is_only_said(story, verb[0]) else holders or holders_of(story, *verb)
    if not holders:
        return
    if not posts:
        _add_transfer(story, holders[0].figure, verb)
        return

    story.read_to = posts[-1].end
    kind = "honour" if prose.follows("declined", posts[-1].end) else "office"
    *others, (last, last_name) = holders
    if not last_name and last.died not in (None, verb[0]) and not story.is_epitaph:
        if not last.doubtful_death:
            return
        story.revive(last)
    add_posts(story, last, posts, kind, verb)
    for figure, words in others:  # the post's own words stand for the last holder's fact
        add_posts(story, figure, posts[:1], kind, verb, words)
    if last_name and last is not story.subject and last is not meant:
        story.digress(last, posts[-1].end)


def read_held_post(story: Story, match: re.Match[str]) -> None:
    """A post that a life mentions only when it is left or added to, as in 自侍御史出為晉州司馬."""
    prose, holder = story.prose, story.meant(match.start())
    posts = posts_at(prose, match.end())
    if not (holder and holder.is_family and posts and posts[0].is_tagged):
        return
    if prose.follows("leaves_held_post", posts[0].end) and not is_only_said(story, match.start()):
        story.read_to = posts[0].end
        name = prose.words[posts[0].start : posts[0].end]
        earlier = (folded(str(value)) for kind, value in holder.known if kind == "office" and value)
        is_new = not any(each.endswith(name) or name.endswith(each) for each in earlier)
        if is_new and not prose.ends_in("student", posts[0].start, posts[0].end):
            add_posts(story, holder, posts[:1], "office", match.span("verb"), is_dated=False)


def read_opening_posts(story: Story, subject: Figure, at: int) -> None:
    """An epitaph may open with the last posts of its subject, who is named after them."""
    prose = story.prose
    lead = prose.follows("named_by_posts", at)
    end = story.next_naming(subject, at, at + _OPENING_POSTS)
    if not lead or end == at + _OPENING_POSTS or folded("贈") in prose.shape[at:end]:
        return
    at = lead.end()
    while at < end and prose.letter(at) != "P":
        is_post = prose.follows("opens_post", at) or prose.follows("governs", at)
        posts = [each for each in posts_at(prose, at) if each.end <= end] if is_post else []
        add_posts(story, subject, posts, "office")
        at = posts[-1].end if posts else prose.end_of(at)
    story.read_to = at


def read_honour(story: Story, match: re.Match[str]) -> None:
    """A post that is given after death."""
    holder, at = _honoured(story, match)
    posts = posts_at(story.prose, at)
    if posts:
        story.read_to = posts[-1].end
        if holder and not story.prose.follows("is_a_forebears", posts[-1].end):
            add_posts(story, holder, posts, "honour", match.span("verb"), is_dated=False)
            if holder.died is None and holder.has("office") and not story.is_epitaph:
                holder.died = match.start()  # although no words of the death were found


def read_title(story: Story, match: re.Match[str]) -> None:
    """A rank of nobility, and any posts that come with it."""
    prose = story.prose
    holder, at = _honoured(story, match)
    posts = posts_at(prose, at)
    if not posts and (title := prose.follows("untagged_title", at)):
        posts = [Post(*title.span())]
    if posts and is_title(prose, posts[0]):
        story.read_to = posts[-1].end
        died = holder.died if holder and not story.is_epitaph else None
        is_anothers = died is not None and match.start() - died > _AFTER_DEATH
        is_anothers &= not match["verb"].startswith("追")
        if holder and not is_anothers and not is_only_said(story, match.start()):
            is_alive = holder.died is None
            kind = "office" if is_alive else "honour"
            add_posts(story, holder, posts, kind, match.span("verb"), is_dated=is_alive)


def add_posts(
    story: Story,
    holder: Figure,
    posts: Sequence[Post],
    kind: str,
    verb: Verb | None = None,
    words: tuple[int, int] | None = None,
    is_dated: bool = True,
) -> None:
    prose = story.prose
    written = prose.written(*verb) or None if verb else None
    dates = _dates(story, holder, verb) if verb and is_dated else {}
    is_career = verb and prose.reads("lists_a_career", *verb)
    clauses = 0
    for post in posts:
        clauses += post.is_apart
        if clauses == 2 and story.is_life and dates.get("from"):  # this is a career, and no one day
            dates = story.dates.bounds(post.start)
        if is_title(prose, post):
            title = prose.written(post.start, post.end)
            is_wifes = prose.ends_in("lady", *post[:2]) and not rule("lady").search(holder.name)
            if not is_wifes:
                story.add(holder, "title", title, words or post[:2], verb=written, **dates)
            continue
        start = post.start if verb and not is_career else _after_dynasty(story, post.start)
        keys = {"verb": written, "manner": post.manner, **dates}
        if places := rule("places").search(prose.shape, start, post.end):
            keys |= {"place": prose.written(*places.span()), **story.place_keys(*places.span())}
            sort = rule("sort_of_place").match(prose.words[places.end() : post.end])
            after = places.end() + (sort.end() if sort else 0)
            holder.last_post = prose.written(start, places.start()), prose.written(after, post.end)
        story.add(holder, kind, prose.written(start, post.end), words or (start, post.end), **keys)


def _honoured(story: Story, match: re.Match[str]) -> tuple[Figure | None, int]:
    """Who gets the honour or title, and where it begins."""
    prose, at = story.prose, match.end()
    if relative := prose.follows("honours_a_relative", at):
        return None, relative.end()
    if name := prose.follows("object_name", at):
        figure = story.named(name.start("name"))
        return figure if figure and is_known(figure) else None, name.end()
    holders = holders_of(story, *match.span("verb"))
    figure = holders[-1].figure if holders else None
    is_giver = figure and story.is_life and not figure.is_family and "封" not in match["verb"]
    return story.meant(at) if is_giver else figure, at


def _named_after_verb(story: Story, verb: Verb, name: re.Match[str]) -> list[Holder]:
    """As in 除秉左諫議大夫. In 授豫章王府記室 the name is part of the post."""
    figure, words = story.named(name.start("name")), name.span("name")
    is_own = figure and (figure.is_family or not story.is_life)
    takes_object = story.prose.precedes("takes_object", verb[1], 1)
    if not (figure and is_own and takes_object) or story.prose.ends_in("rank", *words):
        return []
    return [Holder(figure, words)] if is_known(figure) else []


def _are_posts(story: Story, verb: Verb, group: str | None, posts: list[Post]) -> bool:
    """The weaker the verb, the more the words must look like posts and nothing else."""
    prose = story.prose
    if not posts or prose.follows("is_no_appointment", posts[0].end):
        return False
    first = posts[0]
    is_styled = not prose.follows("opens_post", first.start) and first.is_tagged
    if is_styled and not story.is_life and prose.letter(first.end) == "P" and not first.manner:
        return False  # in 郭衍為前軍右武衛大將軍李景…, the office is the next man's
    if is_title(prose, first) and story.is_life:
        # 為秦王庫真 is a post in the prince's household.
        return bool(prose.follows("mark", first.end)) and prose.letter(verb[0] - 1) not in "，。"
    if prose.letter(first.start - 1) == "、" and group:
        return False
    takes_object = group and prose.precedes("takes_object", verb[1], 1)
    if takes_object and prose.follows("names_another", first.end):
        return False
    is_solid = first.is_tagged or first.has_place
    if group == "verb":
        return is_solid or not prose.reads("needs_a_tag", *verb)

    is_before_name = prose.letter(first.end) == "P" and prose.letter(verb[0] - 1) != "P"
    ends_clause = prose.follows("after_post", first.end)
    if group and prose.reads("must_be_plain", *verb):
        is_post = prose.follows("opens_post", first.start) or prose.follows("governs", first.start)
        return bool(is_solid and is_post and ends_clause and prose.letter(first.end) != "P")
    if group:
        is_passive = is_before_name and prose.words[slice(*verb)] == folded("為")
        is_bureau = rule("bureau").search(prose.shape, first.start, first.end)
        return bool(is_solid or is_bureau) and not is_passive
    if prose.letter(verb[0] - 1) == "、" and verb[0] - 1 != story.read_to:
        return False
    if prose.precedes("all_of_them", verb[0], 1) and prose.letter(verb[0] - 2) == "P":
        return first.is_tagged
    if first.manner or prose.follows("governs", first.start):
        return is_solid and not is_before_name
    is_verb = rule("is_verb_itself").match(prose.words, first.start)
    return bool(is_verb and ends_clause and not is_before_name)


def _after_dynasty(story: Story, at: int) -> int:
    """魏 is no part of the post in 魏中書令, but it is in 魏相 and in 魏、博節度使."""
    prose = story.prose
    if prose.letter(at) != "L":
        return at
    end = prose.end_of(at)
    is_state = states_called(prose.words[at:end]) and prose.follows("after_dynasty", end)
    is_local = prose.letter(end) == "O" and rule("local_office").match(prose.words, end)
    return end if is_state and not is_local else at


def _dates(story: Story, holder: Figure, verb: Verb) -> Keys:
    """In a life, a date is that of the first post after it. The next may be years later."""
    prose, at = story.prose, verb[0]
    if not story.is_life:
        return story.dates.in_annals(at)
    if holder.died is not None:
        return {}
    date, dates = story.dates.last_before(at), story.dates.in_a_life(at)
    goes_on = at - holder.dated_to < _SAME_OCCASION and prose.reads("goes_with_the_last", *verb)
    is_later = prose.reads("accumulates", *verb) and not prose.precedes("date", at, 8)
    is_later |= holder.last_dated == date and not goes_on
    if is_later or prose.reads("lists_a_career", *verb):
        dates = story.dates.bounds(at)
    holder.last_dated = date
    if dates.get("from"):
        holder.dated_to = story.read_to
    if holder is story.subject:
        return dates
    # Others are often spoken of out of turn.
    is_near = date >= prose.sentence(at).start
    return dates if is_near and dates.get("from") else {}


def _is_transfer(story: Story, verb: Verb) -> bool:
    prose = story.prose
    is_clause = prose.reads("transfer", *verb) and prose.follows("place_alone", verb[1])
    return bool(is_clause and prose.precedes("opens_with_verb", verb[0]))


def _add_transfer(story: Story, holder: Figure, verb: Verb) -> None:
    """In 知濠州，徙襄州, the second post is of the same kind as the first."""
    if not holder.last_post or (holder.died is not None and not story.is_epitaph):
        return
    prose, place = story.prose, (verb[1], story.prose.end_of(verb[1]))
    name, (before, after) = prose.written(*place), holder.last_post
    keys = {"verb": prose.written(*verb), "place": name, **story.place_keys(*place)}
    basis = "the text names only the place, so the post is of the same kind as the last"
    dates = _dates(story, holder, verb)
    story.add(holder, "office", before + name + after, place, basis=basis, **keys, **dates)
