"""What a file is called, and where its headings stand and its lives begin."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from html import unescape
from operator import attrgetter

from ..documents.marks import Fact, Span
from ..documents.variants import folded
from ..resolution.scope import find_headings
from .section import Section

_TITLES = {
    "kanripo": re.compile(r"^#\+TITLE:[ \t]*(\S.*)", re.MULTILINE),
    "tei": re.compile(r"<titleStmt>.*?<title\b[^>]*>([^<]+)</title>", re.DOTALL),
}
_HEADER = 5000  # characters, within which an edition names itself
_OPENS_A_LIFE = ("courtesy", "origin")
_MANY_FACTS = 10
_NAME_TO_FACT = 6  # characters at most between a subject's name and the first fact


def book_title(section: Section) -> str:
    """Empty unless the edition gives one."""
    document = section.documents[0]
    pattern = _TITLES.get(document.edition.kind) if document.edition else None
    found = pattern and pattern.search(document.text, 0, _HEADER)
    return " ".join(unescape(found[1]).split()) if found else ""


def heading_levels(section: Section) -> dict[int, int]:
    """By the positions at which they begin. 0 is for a paragraph that begins within a passage."""
    levels = {}
    are_headings = find_headings(section.running.passages)
    for passage, is_heading in zip(section.passages(), are_headings, strict=True):
        plain = passage.plain
        own = plain.extra.get("heading_level", int(is_heading))
        if own and passage.start < passage.end:
            levels[passage.start] = own if isinstance(own, int) else 1
        for offset, level in plain.breaks:
            levels[section.position(passage, offset)] = level or 0
    return levels


def lives(section: Section, facts: Sequence[Fact], entities: Sequence[Span]) -> Iterator[Fact]:
    """For each life, its first fact. That begins at the subject's full name, if it stands before.

    Documents store only the facts, so a life is known by a courtesy name or a native place, or
    else by having many.
    """
    first, last = (
        bisect_right(facts, at, key=attrgetter("end")) for at in (section.start, section.end)
    )
    own = facts[first:last]
    counts = Counter(fact.person for fact in own)
    introduced = {fact.person for fact in own if fact.kind in _OPENS_A_LIFE}
    for fact in own:
        is_long = fact.person not in introduced and counts[fact.person] >= _MANY_FACTS
        if (is_long or fact.kind in _OPENS_A_LIFE) and counts.pop(fact.person, 0) > 1:
            at = bisect_right(entities, fact.start, key=attrgetter("end"))
            near = (e for e in entities[max(at - 3, 0) : at] if fact.start - e.end <= _NAME_TO_FACT)
            named = (each.start for each in near if _is_named(section, each, fact.person))
            yield fact._replace(start=next(named, fact.start))


def _is_named(section: Section, entity: Span, person: str) -> bool:
    name = section.running.text[entity.start - section.start : entity.end - section.start]
    return entity.start >= section.start and folded(name) == folded(person.partition(" ")[0])
