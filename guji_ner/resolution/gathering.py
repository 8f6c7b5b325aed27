"""The mentions of some documents, each with the year in force and the one whom it stands for."""

from collections.abc import Iterable, Iterator

from ..documents.days import Years, years_between
from ..documents.document import Document, Span, origin
from ..documents.edition import MAIN
from ..documents.kinds import DATE, PERSON
from ..documents.mention import Mention
from ..documents.passages import passages, place
from ..documents.variants import folded
from .people.rulers import holds_across_texts
from .scope import Occurrence, Scope, by_scope

CONTEXT = 15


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
