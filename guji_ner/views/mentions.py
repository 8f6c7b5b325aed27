"""Entities as a reader meets them: a clean name with its context, its place, and who or what it is.

Tables, networks, maps and the library are all made from these.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ..documents.document import Document, Span, origin
from ..documents.edition import MAIN, Place
from ..documents.passages import DERIVED, passages, place
from ..documents.variants import folded
from ..resolution.calendars import Years, years_between
from ..resolution.keys import RESOLVED_KEYS, Keys
from ..resolution.kinds import DATE, PERSON
from ..resolution.rulers import holds_across_texts
from ..resolution.scope import Occurrence, Scope, by_scope

CONTEXT = 15
_NOT_FURTHER = frozenset(("score", "alternatives", *DERIVED, *RESOLVED_KEYS))


@dataclass(frozen=True, slots=True)
class Mention:
    file: str
    place: Place
    layer: str
    type: str
    kind: str
    before: str
    name: str
    after: str
    score: float | None
    keys: Mapping[str, object]
    line: int
    """That of its document in the file that was read."""
    start: int
    end: int
    """In its document, as JSON Lines has them."""
    paragraph: str
    """The same for the mentions of one paragraph, and for no others."""
    position: int
    """In its paragraph."""
    years: Years | None
    """Those of the date itself, or else of the last date before it in its section."""
    entity: str
    """The same for all mentions of one person, place or date, in any file."""

    @property
    def citation(self) -> str:
        return f"{self.file}, {self.place.reference}"

    @property
    def year(self) -> int | None:
        return self.years[0] if self.years and self.years[0] == self.years[1] else None

    @property
    def further_keys(self) -> Keys:
        """Those from an authority list, or from the user's own files."""
        return {key: value for key, value in self.keys.items() if key not in _NOT_FURTHER}


@dataclass
class Entity:
    """All the mentions of one person, place or date."""

    first: Mention
    forms: Counter[str] = field(default_factory=Counter)
    files: set[str] = field(default_factory=set)
    keys: Keys = field(default_factory=dict)
    """Each as the first mention to have it gives it."""

    @property
    def name(self) -> str:
        return str(self.keys.get("identity") or self.forms.most_common(1)[0][0])

    @property
    def count(self) -> int:
        return self.forms.total()

    @property
    def forms_used(self) -> str:
        return "; ".join(form for form, _ in self.forms.most_common())

    @property
    def further_keys(self) -> Keys:
        return {key: value for key, value in self.keys.items() if key not in _NOT_FURTHER}


class Entities(dict[str, Entity]):
    """By `Mention.entity`."""

    def add(self, mention: Mention) -> None:
        if mention.entity not in self:
            self[mention.entity] = Entity(mention)
        entity = self[mention.entity]
        entity.forms[mention.name] += 1
        entity.files.add(mention.file)
        entity.keys = {**mention.keys, **entity.keys}

    def by_frequency(self) -> list[Entity]:
        return sorted(self.values(), key=lambda entity: -entity.count)


def mentions(documents: Iterable[Document]) -> Iterator[Mention]:
    """Passage by passage, so a paragraph's notes follow it."""
    for together in by_scope(documents):
        yield from _mentions_in_scope(together)


def _mentions_in_scope(documents: list[Document]) -> Iterator[Mention]:
    plain = [(document, list(passages([document]))) for document in documents]
    scope = Scope(passage for _, its_passages in plain for passage in its_passages)
    file = origin(documents[0])
    scope_name = f"{file}:{documents[0].line}"
    occurrences = zip(scope.occurrences, _years_in_force(scope), strict=True)

    for document, its_passages in plain:
        for number, passage in enumerate(its_passages):
            for span in passage.spans:
                occurrence, years = next(occurrences)
                start, end = span.start, span.end
                if document.edition:
                    start, end = document.edition.passages[number].extent(start, end)
                yield Mention(
                    file=file,
                    place=place(passage, span),
                    layer=str(passage.extra.get("layer", MAIN)),
                    type=span.label,
                    kind=occurrence.kind,
                    before=_unspaced(passage.text[max(span.start - CONTEXT, 0) : span.start]),
                    name=occurrence.written,
                    after=_unspaced(passage.text[span.end : span.end + CONTEXT]),
                    score=span.score,
                    keys=span.extra,
                    line=document.line,
                    start=start,
                    end=end,
                    paragraph=f"{scope_name}:{occurrence.paragraph.start}",
                    position=occurrence.start - occurrence.paragraph.start,
                    years=years,
                    entity=_entity(span, occurrence, scope_name),
                )


def _years_in_force(scope: Scope) -> Iterator[Years | None]:
    """A date in a quotation or note dates only itself. One that could not be read ends the last."""
    section, in_force = 0, None
    for occurrence in scope.occurrences:
        if occurrence.section != section:
            section, in_force = occurrence.section, None
        if occurrence.kind != DATE:
            yield in_force
            continue
        own = years_between(occurrence.given.get("from"), occurrence.given.get("to"))
        if occurrence.aside is None and (own or occurrence.given.get("basis")):
            in_force = own
        yield own


def _entity(span: Span, occurrence: Occurrence, scope_name: str) -> str:
    keys = span.extra
    if occurrence.kind == DATE:
        return f"{span.label} {occurrence.written} {keys.get('from', '')} {keys.get('to', '')}"
    if keys.get("id"):
        return f"{occurrence.kind} id {keys['id']}"
    if not keys.get("identity"):
        return f"{span.label} {occurrence.written}"

    identity = str(keys["identity"])
    if occurrence.kind != PERSON or holds_across_texts(identity):
        return f"{occurrence.kind} named {folded(identity)}"
    return f"{occurrence.kind} named {identity} in {scope_name}"


def _unspaced(text: str) -> str:
    return "".join(text.split())
