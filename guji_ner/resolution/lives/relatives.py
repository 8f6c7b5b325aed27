"""Who a relative is, and for how long the text turns to speak of them."""

from ...documents.variants import folded
from ..people.personal_names import analysed
from .careers import add_posts
from .patterns import relations_of, rule
from .posts import posts_at
from .story import LONGEST_DIGRESSION, Figure, Story

FOREBEARS = ("father", "grandfather", "great-grandfather", "ancestor")
_SHORT_DIGRESSION = 80  # characters
_APPENDIX = 150
_OWN_DEATH = 20

Words = tuple[int, int]


def relative_name(story: Story, at: int) -> Words | None:
    """One that the model has tagged, or one or two characters before a pause or a post."""
    prose = story.prose
    if tagged := prose.follows("person", at):
        return tagged.span()
    found = prose.follows("untagged_name", at)
    return found.span() if found and not prose.ends_in("is_no_relative", *found.span()) else None


def identified(story: Story, name: Words, surname: str | None) -> Figure | None:
    """With the surname that the relation implies. One who has another surname is no such kin."""
    prose = story.prose
    written = prose.written(*name)
    mention = prose.entity(name[0]) if prose.shape[name[0]] == "P" else None
    if mention and mention.is_cleared("identity"):
        return None
    identity = str(mention.value("identity") or written) if mention else written
    parts = analysed(written)
    if "某" in written:
        return None
    is_sovereign = parts.is_ruler or prose.letter(name[0] - 1) == "帝"
    is_sovereign |= len(written) > 1 and prose.ends_in("sovereign", *name)
    if not surname or is_sovereign or (mention and mention.decided("identity")):
        return story.figure(identity, name[0])
    # After 諱 stands the given name itself, whomever the mention was taken for.
    is_taboo_name = prose.words[name[0] - 1] == folded("諱")
    is_another = is_taboo_name and folded(written) not in folded(identity)
    if folded(identity).startswith(folded(surname)) and identity != surname and not is_another:
        return story.figure(identity, name[0], surname)
    if (parts.title and story.is_epitaph) or prose.ends_in("no_given_name", *name):
        return None
    if len(written) > 2:  # without a surname, it is a Mongol's or a Jurchen's
        is_title = parts.title or prose.ends_in("rank", *name)
        return None if parts.surname or is_title else story.figure(identity, name[0])
    return story.figure(surname + written, name[0], surname)


def add_relative(
    story: Story,
    person: Figure,
    name: Words,
    term: Words,
    relation: str | None = None,
    shares_surname: bool = True,
) -> Figure | None:
    prose = story.prose
    relative = identified(story, name, person.surname if shares_surname else None)
    if relative and shares_surname and not person.surname and len(person.name) > 1:
        # The mention may have been given the surname of someone else's family.
        written = prose.written(*name)
        is_unlike = relative.name[1:] == written and relative.name[0] != person.name[0]
        if is_unlike and not person.is_ruler and not prose.entity(name[0]).decided("identity"):
            relative = story.figure(written, name[0], "")
    if not relative or relative is person:
        return None
    relation = relation or relations_of(prose.words[slice(*term)])[0]
    story.last_relative = name[1], relative
    if person.is_family and shares_surname:
        story.adopt(relative)
    if relation == "son":
        relative.parent = person
    # Nobody has two fathers, so the second belongs to someone else's story.
    is_second = relation in FOREBEARS[:3] and person.has(relation)
    if ("kin", relative.identity) not in person.known and not is_second:
        person.known |= {(relation, relative.identity), (relation, None)}
        relative.known.add(("kin", person.identity))
        keys = {"relation": relation, "term": prose.written(*term)}
        story.add(person, "kin", relative.identity, name, **keys)
    return relative


def speak_of(story: Story, relative: Figure, at: int, relation: str) -> None:
    """What follows a relative's name is about them, for as long as the text stays with them."""
    prose, subject = story.prose, story.subject
    relative.introduced = at
    story.read_to = read_own_posts(story, relative, at)
    if not subject:
        story.digress(relative, at)
    elif relation not in FOREBEARS and (story.has_ended or _is_appendix(story, subject, at)):
        story.turn_to(relative)
    else:
        end, far = prose.sentence(story.read_to).stop, min(at + LONGEST_DIGRESSION, story.end)
        returns = story.next_naming(subject, at, far)
        is_named_again = story.next_naming(relative, at, returns) < returns
        is_soon = prose.follows("youth", returns) or returns - at < _SHORT_DIGRESSION
        has_not_begun = not subject.has("office") and not story.is_epitaph
        if is_named_again or (is_soon and returns < far and has_not_begun):
            end = returns
        story.digress(relative, at, end)


def _is_appendix(story: Story, subject: Figure, at: int) -> bool:
    """Whether a biography has come to the family, although no death was found in it."""
    if story.is_epitaph or not subject.has("office"):
        return False
    is_near_end = story.end - at < _APPENDIX
    # A death some way further on is still the subject's, as a life tells it before the family.
    dies_later = is_near_end and rule("dies").search(story.prose.shape, at + _OWN_DEATH, story.end)
    is_last = is_near_end and not dies_later
    is_last = is_last and story.next_naming(subject, at, story.end) == story.end
    return is_last or bool(story.prose.precedes("opens_paragraph", at))


def read_own_posts(story: Story, relative: Figure, at: int) -> int:
    """Those that stand after a name with no verb, as in 父澤，右補闕. It gives their end."""
    prose = story.prose
    lead = prose.follows("posts_after_name", at)
    own_name = story.subject.given_name if story.subject else ""
    posts = posts_at(prose, lead.end(), own_name) if lead else []
    if not posts or not posts[0].is_tagged:
        return at
    if prose.letter(posts[0].end) == "P" and prose.letter(at) == "、":  # the next in a list
        return at
    add_posts(story, relative, posts, "office")
    return posts[-1].end
