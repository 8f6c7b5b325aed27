"""The mentions of some documents, each with the year in force and the one whom it stands for."""

from collections import Counter
from collections.abc import Iterable, Iterator

from ..characters import visible
from ..documents.days import Years, years_between
from ..documents.decisions import ENTITY
from ..documents.document import Document, origin
from ..documents.edition import MAIN
from ..documents.kinds import DATE, PERSON
from ..documents.marks import CHECKED, Decision, Extent, Overlaps, Span, extent_of, overlap
from ..documents.mention import Mention
from ..documents.passages import place
from ..documents.running_text import RunningText
from ..documents.variants import folded
from .people.namesakes import holds_across_texts
from .scope import Occurrence, Scope, by_scope

CONTEXT = 15


def mentions(documents: Iterable[Document]) -> Iterator[Mention]:
    """Passage by passage, so a paragraph's notes follow it."""
    lengths: Counter[str] = Counter()  # of each file's running text so far
    for together in by_scope(documents):
        text, file = RunningText(together), origin(together[0])
        yield from _mentions_in_scope(together, text, lengths[file])
        lengths[file] += len(text.text)


def _mentions_in_scope(
    documents: list[Document], text: RunningText, begins: int
) -> Iterator[Mention]:
    scope = Scope(text.passages)
    file = origin(documents[0])
    scope_name = f"{file}:{documents[0].line}"
    occurrences = zip(scope.occurrences, _years_in_force(scope), strict=True)
    owners = (
        (document, in_source)
        for document in documents
        for in_source in (document.edition.passages if document.edition else [None])
    )
    for number, (document, in_source) in enumerate(owners):
        passage = text.passages[number]
        layer = str(passage.extra.get("layer", MAIN))
        near = Overlaps(each for each in passage.decisions if each.about != CHECKED)

        def in_file(start: int, end: int, number: int = number) -> Extent:
            first, last = text.extent(number, start, end)
            return begins + first, begins + last

        for span in passage.spans:
            occurrence, years = next(occurrences)
            start, end = in_source.extent(span.start, span.end) if in_source else extent_of(span)
            decisions = _decisions_near(span, near) if passage.decisions else ()
            yield Mention(
                file=file,
                place=place(passage, span),
                layer=layer,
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
                offset=in_file(span.start, span.end)[0],
                words=visible(passage.text[span.start : span.end]),
                decisions=[decision.moved(in_file) for decision in decisions],
                paragraph=f"{scope_name}:{occurrence.paragraph.start}",
                position=occurrence.start - occurrence.paragraph.start,
                years=years,
                entity=_entity(span, occurrence, scope_name),
            )


def _decisions_near(span: Span, near: Overlaps[Decision]) -> list[Decision]:
    """Those that an edit of its row may replace: its own, and the rejections in its context."""
    context = Span(span.start - CONTEXT, span.end + CONTEXT, "")
    return [each for each in near(context) if overlap(each, span) or each[2:4] == (ENTITY, None)]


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
        return f"{occurrence.kind} id {keys['id']} in {keys.get('list', '')}"
    if not keys.get("identity"):
        return f"{span.label} {occurrence.written}"

    identity = str(keys["identity"])
    if occurrence.kind != PERSON or holds_across_texts(identity):
        return f"{occurrence.kind} named {folded(identity)}"
    return f"{occurrence.kind} named {identity} in {scope_name}"


def _unspaced(text: str) -> str:
    return "".join(text.split())
