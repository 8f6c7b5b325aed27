"""The ways in which a text says who is whose relative."""

import re

from ..people.personal_names import analysed
from .deaths import number_of
from .holders import is_known, is_only_said
from .patterns import relations_of, rule
from .relatives import (
    FOREBEARS,
    Words,
    add_relative,
    identified,
    read_own_posts,
    relative_name,
    speak_of,
)
from .story import Figure, Story

_OPENING = 80  # characters, within which a life says whose son its subject is
_PEDIGREE = 400  # characters, within which it names the forebears
_LONGEST_LIST = 200
_TO_NEXT_LINK = 60
_LONGEST_LINEAGE = 30  # generations


def read_relative(story: Story, match: re.Match[str]) -> None:
    """父澤, 其弟幾道, 和璧子顥, 曾祖諱輝"""
    prose, term = story.prose, match.span("term")
    relation, _ = relations_of(prose.words[slice(*term)])
    if prose.reads("is_female", *term):
        return
    opens_clause = prose.precedes("opens_with_owner", term[0])
    name = _name_after(story, term[1], is_forebear=relation in FOREBEARS)
    person = _whose(story, term, name, relation) if name else None
    shares_surname = not prose.reads("has_another_surname", *term)
    relative = person and name and add_relative(story, person, name, term, None, shares_surname)
    if not (person and name and relative):
        if opens_clause and (name or prose.follows("unnamed_relative", term[1])):
            story.digress(None, term[1], story.end if story.has_ended else None)
        return
    last = name[1] if relation in FOREBEARS else _read_siblings(story, person, relative, name, term)
    if last > name[1]:
        story.read_to = last
        story.digress(None, last, story.end if story.has_ended else None)
    elif opens_clause:
        speak_of(story, relative, last, relation)


def read_named_forebear(story: Story, match: re.Match[str]) -> None:
    """諱弘愈，公之曾祖也"""
    relation, _ = relations_of(match["term"])
    name = match.span("name" if match["name"] else "clan")
    is_mother = relation == "mother" and story.prose.reads("clan", *name)
    if story.subject and story.is_epitaph and (relation in FOREBEARS or is_mother):
        add_relative(story, story.subject, name, match.span("term"), shares_surname=not is_mother)
        story.read_to = match.end()


def read_children(story: Story, match: re.Match[str]) -> None:
    """子男三人：曰隅，曰除，曰隮"""
    prose, at = story.prose, match.end()
    term = match.span(next(filter(match.group, ("term", "term_alone", "term_last"))))
    person = _head_of_family(story, match.start(), at)
    if prose.letter(match.start() - 1) == "P":
        named = story.named(match.start() - 1)
        is_own = named and (named.is_family or not story.is_life) and is_known(named)
        is_mother = prose.words[match.start() - 1] == "氏" or story.is_epitaph
        person = named if is_own else person if is_mother else None
    if not person or is_only_said(story, match.start()):
        return
    limit = min(at + _LONGEST_LIST, story.end)
    ends = rule("end_of_children").search(prose.shape, at + 1, limit)
    end = ends.start() if ends else limit
    for number in range(number_of(match["count"] or match["count_first"] or "十")):
        lead = rule("child").match(prose.shape, at, end)
        if not lead and number:
            lead = rule("next_child").search(prose.shape, at, min(at + 40, end))
        name = relative_name(story, lead.end()) if lead else None
        if name and not number and name[1] - name[0] == 2 and prose.follows("of_several", name[1]):
            break
        child = add_relative(story, person, name, term) if name else None
        if not name or not child:
            break
        at = read_own_posts(story, child, name[1])
    # The rest of an epitaph's list may hold names such as 子駿, in which 子 is no word of kinship.
    story.read_to = max(end, at) if story.is_epitaph and at > match.end() and ends else at
    story.digress(None, at, max(end, at) if story.is_epitaph else None)


def read_wife(story: Story, match: re.Match[str]) -> None:
    """娶范陽盧氏, 母曰獨孤氏"""
    prose, at, name = story.prose, match.start(), match.span("name")
    if prose.letter(name[1] - 1) == "氏" and name[1] - name[0] > 3:  # the model has read 太原王
        name = name[1] - 2, name[1]
    if not prose.reads("clan", *name) or prose.precedes("of_another_generation", at):
        return
    is_mother = prose.letter(at - 1) == "太"
    relation = "mother" if is_mother else relations_of(prose.words[slice(*match.span("term"))])[0]
    person, subject = story.meant(at), story.subject
    is_in_a_row = story.last_relative[0] == at or prose.words[at - 1] == "氏"
    if prose.letter(at - 1) == "P" and not is_in_a_row:
        person = story.named(at - 1)
    elif not prose.precedes("opens_with_wife", at, 4) and not is_in_a_row:
        return
    elif subject and person is not subject:
        is_father = person and ("father", person.identity) in subject.known
        is_own = story.is_epitaph and relation == "wife" and not prose.follows("is_among_them", at)
        if person is None or is_own or (is_father and relation == "mother"):
            person = subject
        elif relation == "mother":  # 妣 after a grandfather's name is his wife
            return
    woman = prose.written(*name)
    if person and is_known(person) and woman != person.name and ("kin", woman) not in person.known:
        term = prose.written(*match.span("term"))
        story.add(person, "kin", woman, name, relation=relation, term=term)
        story.read_to, story.last_relative = name[1], (name[1], None)
        if story.meant(name[1]) is subject and story.is_epitaph:
            story.digress(None, name[1])


def read_marriage(story: Story, match: re.Match[str]) -> None:
    """女四人，長適太常博士胡宗愈"""
    prose, name = story.prose, match.span("name")
    person = story.subject
    if not (person and story.is_epitaph and prose.precedes("among_daughters", match.start(), 92)):
        return
    while analysed(prose.written(*name)).is_surname_and_given_name:
        add_relative(story, person, name, match.span("term"), shares_surname=False)
        story.read_to = name[1]
        story.digress(None, name[1])
        if not (following := prose.follows("next_husband", name[1])):
            break
        name = following.span("name")


def read_descent(story: Story, match: re.Match[str]) -> None:
    """崔敦禮，隋禮部尚書仲方孫也"""
    prose, term = story.prose, match.span("term")
    name = prose.start_of(match.start() - 1), match.start()
    person = story.meant(name[0])
    is_in_opening = person and 0 < name[0] - person.introduced < _OPENING * (1 + story.is_epitaph)
    if not is_in_opening or (person and person.has("office") and not story.is_epitaph):
        named = prose.precedes("descendant", name[0], 30)
        is_polite = story.is_epitaph and prose.precedes("polite_descendant", name[0], 16)
        person = story.subject if is_polite else story.named(named.start("name")) if named else None
        if not match[0].endswith("也"):
            return
    is_clause = match[0].endswith("也") or prose.precedes("before_forebear", name[0], 1)
    if person and is_known(person) and is_clause and not prose.precedes("is_married", name[0], 24):
        add_relative(story, person, name, term, relations_of(prose.words[slice(*term)])[1])
        story.read_to = match.end()


def read_lineage(story: Story, match: re.Match[str]) -> None:
    """烈生禎，禎生忠，忠生公"""
    prose, subject = story.prose, story.subject
    verb = match.end() - 1, match.end()
    names, reaches_subject = _lineage(story, match)
    if prose.reads("clan", *names[0]) or not (reaches_subject or names[1:]):
        return
    if reaches_subject and subject:
        for steps, name in enumerate(reversed(names)):
            add_relative(story, subject, name, verb, FOREBEARS[min(steps, len(FOREBEARS) - 1)])
    elif not subject or subject.surname:  # a monk's forebears have one that his life may not give
        father = identified(story, names[0], subject.surname if subject else None)
        for name in names[1:]:
            is_somebody = father and is_known(father)
            father = (
                add_relative(story, father, name, verb, "son") if father and is_somebody else None
            )
    story.read_to = names[-1][1]
    story.digress(None, story.read_to)


def _read_siblings(story: Story, person: Figure, first: Figure, name: Words, term: Words) -> int:
    """The further names after one word of kinship, as in 子宣道、宣敏. It gives their end."""
    prose, relative, end = story.prose, first, name[1]
    at = end
    while True:
        lead = prose.follows("next_name", at)
        if not lead and (story.is_epitaph or story.has_ended):
            lead = prose.follows("next_name", read_own_posts(story, relative, at))
        name = (lead.end(), prose.end_of(lead.end())) if lead else name
        known = story.named(name[0]) if lead else None
        is_listed = lead and lead[0] == "、" and lead.start() == at
        is_full = not is_listed and known and known.surname not in ("", person.surname)
        if not lead or is_full or (known and known.is_family) or name[1] - name[0] > 2:
            return read_own_posts(story, relative, at) if relative is not first else end
        if not (following := add_relative(story, person, name, term)):
            return at
        relative, at = following, name[1]


def _lineage(story: Story, match: re.Match[str]) -> tuple[list[Words], bool]:
    """The names from father to son, and whether the last is the subject's father."""
    prose, at = story.prose, match.end()
    names = [(prose.start_of(match.start() - 1), match.start())]
    while len(names) < _LONGEST_LINEAGE and (link := prose.follows("begotten", at)):
        if link["subject"]:
            return names, story.is_epitaph
        if story.subject and story.named(link.start("name")) is story.subject:
            return names, True
        names.append(link.span("name"))
        again = prose.words[slice(*names[-1])] + "生"
        at = prose.words.find(again, link.end(), link.end() + _TO_NEXT_LINK) + len(again)
        if at < len(again):
            break
    return names, False


def _name_after(story: Story, at: int, is_forebear: bool) -> Words | None:
    prose = story.prose
    if lead := prose.follows("taboo_name", at) or prose.follows("titled_name", at):
        name = relative_name(story, lead.end())
        is_title = name and prose.letter(name[1]) == "P" and prose.ends_in("rank", *name)
        return relative_name(story, name[1]) if name and is_title else name
    if is_forebear and (cut_short := prose.follows("name_with_zi", at)):
        return cut_short.span()
    is_untagged = is_forebear and prose.follows("untagged_forebear", at)
    return relative_name(story, at) if is_untagged else None


def _whose(story: Story, term: Words, name: Words, relation: str) -> Figure | None:
    """The person whose relative this word introduces."""
    prose, at = story.prose, term[0]
    subject, meant = story.subject, story.meant(at)
    if subject and meant and not meant.is_family:
        meant = subject
    is_at_forebear = bool(subject and meant and _is_forebear(meant, subject))
    follows_relative = story.last_relative[0] == at
    # In 祖懷父纂, the name before 父 is the last in a row, and not that of the son.
    is_in_a_row = follows_relative and (relation in FOREBEARS or story.is_epitaph)
    is_in_a_row |= is_at_forebear and relation in FOREBEARS and not story.has_ended
    if is_only_said(story, at) or (follows_relative and not is_in_a_row and relation != "son"):
        return None
    if not is_in_a_row:
        if owner := prose.precedes("owner", at):
            figure = story.named(owner.start())
            return figure if figure and is_known(figure) else None
        if untagged := story.called_before(at):
            return untagged
        if prose.precedes("favours", at) and "P" not in prose.shape[max(at - 4, 0) : at]:
            return meant
        if prose.precedes("his", at):
            return _antecedent(story, at)
        if prose.follows("inherits", name[1]):
            return meant
        is_pedigree = relation in FOREBEARS[1:3] and subject and not subject.has("office")
        if not is_pedigree and not prose.precedes("opens_with_relative", at, 3):
            return None
    if story.is_epitaph:
        return _head_of_family(story, at, term[1]) if relation == "son" else subject
    if relation in FOREBEARS:
        return subject if subject and at - subject.introduced < _PEDIGREE else None
    if relation != "son" and (is_at_forebear or (subject and not story.has_ended)):
        return subject
    if meant and meant.parent:  # after a son, the text may go on with his family or his father's
        if prose.follows("younger_son", at) or relation in ("grandson", "nephew"):
            return meant.parent
        return meant if relation == "son" else None
    return meant


def _antecedent(story: Story, at: int) -> Figure | None:
    """Whom 其 means in 其子, or who is with a brother in 與弟."""
    prose = story.prose
    start = max(prose.sentence(at).start, at - 40)
    last_name = prose.shape.rfind("P", start, at)
    if last_name < 0:
        return None if rule("of_others").search(prose.shape, start, at) else story.meant(at)
    figure = story.named(last_name)
    is_doer = prose.in_sentence("doer_and_his", at, 40)
    return (
        figure if figure and (figure is story.subject or (is_doer and is_known(figure))) else None
    )


def _head_of_family(story: Story, at: int, end: int) -> Figure | None:
    """In an epitaph, children are the subject's, unless the subject turns out to be among them."""
    meant = story.meant(at)
    if not story.is_epitaph or (meant and meant.parent):
        return meant.parent if story.is_epitaph and meant else meant
    is_forebears = story.prose.follows("is_among_them", end)
    return (None if meant is story.subject else meant) if is_forebears else story.subject


def _is_forebear(figure: Figure, subject: Figure) -> bool:
    return any((relation, figure.identity) in subject.known for relation in FOREBEARS)
