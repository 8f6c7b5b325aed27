"""Where a text may name somebody whom it has introduced, whether or not a tagger saw it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ...documents.document import Document
from ...documents.kinds import PERSON
from ...documents.marks import Extent
from ...documents.variants import folded
from ..scope import Scope, pattern
from .identifying import resolve_people
from .memory import REACH
from .namesakes import unnumbered
from .person import Person
from .personal_names import Tie, analysed, short_forms

_SAID_TWICE = pattern(r"(\w{1,2})\1(?=生)")


def expected_names(passages: Sequence[Document]) -> list[list[Extent]]:
    """For each tagged passage of one scope, the starts and ends of such names, in order."""
    scope = Scope(passages)
    found: set[Extent] = set()
    for person in resolve_people(scope):
        forms = set(_forms(person))
        for start, end in _remembered(person, scope) if forms else ():
            for form in forms:
                found.update(_occurrences(form, scope.text, start, end))
    found.update(_of_subjects(scope), _in_pedigrees(scope))

    starts = list(accumulate((len(passage.text) + 1 for passage in passages), initial=0))
    by_passage: list[list[Extent]] = [[] for _ in passages]
    for start, end in sorted(found):
        number = bisect_right(starts, start) - 1
        by_passage[number].append((start - starts[number], end - starts[number]))
    return by_passage


def _of_subjects(scope: Scope) -> Iterator[Extent]:
    """A life calls its subject by his given name from beginning to end."""
    for life in scope.lives:
        name, surname = folded(unnumbered(life.identity)), folded(life.surname)
        given = name.removeprefix(surname)
        if surname and given != name and given.isalpha() and not analysed(name).title:
            for form in name, given:
                yield from _occurrences(form, scope.text, life.start, life.end)


def _in_pedigrees(scope: Scope) -> Iterator[Extent]:
    """In 烈生禎禎生忠, a tagger takes the son and the father that he became for one name."""
    for mention in scope.of_kind(PERSON):
        match = _SAID_TWICE.match(scope.text, mention.start)
        if match and match.end() == mention.end:
            yield from (match.span(1), (match.end(1), match.end()))


def _forms(person: Person) -> Iterator[str]:
    """Of someone with a full name: all that they are called, and 諤 for 李諤 or 道安 for 釋道安.

    The longer names must be among them, or else the 諤 in 李諤 would be favoured over the whole.
    """
    if not person.has_full_name:
        return
    for name, written in person.names.items():
        yield folded(written)
        if name.is_full and name not in person.other_names:
            for form, tie in short_forms(name).items():
                if tie is Tie.GIVEN_NAME or (name.clerical and tie is Tie.SAME):
                    yield form


def _remembered(person: Person, scope: Scope) -> list[Extent]:
    """The stretches in which a given name can mean them: after a mention, up to a heading."""
    stretches: list[Extent] = []
    for mention in person.mentions:
        following = scope.section_starts[mention.section + 1 : mention.section + 2]
        end = min([mention.end + REACH[Tie.GIVEN_NAME], *following])
        if stretches and mention.start <= stretches[-1][1]:
            stretches[-1] = stretches[-1][0], end
        else:
            stretches.append((mention.start, end))
    return stretches


def _occurrences(form: str, text: str, start: int, end: int) -> Iterator[Extent]:
    at = text.find(form, start, end)
    while at >= 0:
        yield at, at + len(form)
        at = text.find(form, at + 1, end)
