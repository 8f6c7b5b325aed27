"""The mentions of some documents, each with the year in force and the one whom it stands for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ..characters import visible
from ..documents.days import Years, years_between
from ..documents.decisions import is_rejection
from ..documents.document import Document, origin
from ..documents.edition import MAIN
from ..documents.keys import FLOURISHED
from ..documents.kinds import DATE, PERSON
from ..documents.marks import CHECKED, Decision, Extent, Overlaps, Span, extent_of, overlap
from ..documents.mention import Mention
from ..documents.passages import place
from ..documents.punctuation import text_with_pauses
from ..documents.running_text import RunningText
from ..documents.variants import folded, is_traditional, may_be_one
from .people.namesakes import Namesakes, holds_across_texts, unnumbered
from .scope import Occurrence, Scope, by_scope

CONTEXT = 15
NAMED_PERSON = f"{PERSON} named"  # how the entity of a person with an identity and no id begins


def mentions(
    documents: Iterable[Document], namesakes: Namesakes | None = None
) -> Iterator[Mention]:
    """Passage by passage, so a paragraph's notes follow it."""
    namesakes = namesakes or Namesakes()
    lengths: Counter[str] = Counter()  # of each file's running text so far
    for together in by_scope(documents):
        text, file = RunningText(together), origin(together[0])
        yield from _mentions_in_scope(together, text, lengths[file], namesakes)
        lengths[file] += len(text.text)


def _mentions_in_scope(
    documents: list[Document], text: RunningText, begins: int, namesakes: Namesakes
) -> Iterator[Mention]:
    scope = Scope(text.passages)
    file = origin(documents[0])
    scope_name = f"{file}:{documents[0].line}"
    entities = _Entities(scope, scope_name, namesakes)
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
                context=_with_pauses(passage, span) if passage.pauses else None,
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
                entity=entities.of(span, occurrence),
            )


def _with_pauses(passage: Document, span: Span) -> str:
    before = text_with_pauses(passage, span.start - CONTEXT, span.start)
    name = passage.text[span.start : span.end]
    onwards = text_with_pauses(passage, span.start, span.end + CONTEXT)  # no pause is in a name
    return _unspaced(f"{before}【{name}】{onwards[len(name) :]}")


def _decisions_near(span: Span, near: Overlaps[Decision]) -> list[Decision]:
    """Those that an edit of its row may replace: its own, and the rejections in its context."""
    context = Span(span.start - CONTEXT, span.end + CONTEXT, "")
    return [each for each in near(context) if overlap(each, span) or is_rejection(each)]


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


class _Entities:
    """`Mention.entity` for the mentions of one scope."""

    def __init__(self, scope: Scope, scope_name: str, namesakes: Namesakes) -> None:
        self._scope_name, self._namesakes = scope_name, namesakes
        self._is_traditional = (is_traditional(scope.written),) * 2
        self._years = {
            str(each.given.get("identity")): year
            for each in scope.occurrences
            if FLOURISHED in each.given and (year := year_alive(each.given)) is not None
        }
        self._known: dict[tuple[str, str], str] = {}
        self._spellings: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        """For each kind and folded name, the entity of each of its spellings."""

    def of(self, span: Span, occurrence: Occurrence) -> str:
        keys = span.extra
        if occurrence.kind == DATE:
            return f"{span.label} {occurrence.name} {keys.get('from', '')} {keys.get('to', '')}"
        if keys.get("id"):
            return f"{occurrence.kind} id {keys['id']} in {keys.get('list', '')}"
        identity = keys.get("identity")
        key = (
            (f"{occurrence.kind} named", str(identity))
            if identity
            else (span.label, occurrence.written)
        )
        if key not in self._known:
            self._known[key] = self._new(*key)
        return self._known[key]

    def _new(self, kind: str, identity: str) -> str:
        name, year = identity, None
        if kind == NAMED_PERSON:
            year = self._years.get(identity)
            name = identity if year is None else unnumbered(identity)
            if not holds_across_texts(name):
                return f"{kind} {identity} in {self._scope_name}"
        spellings = self._spellings[kind, folded(name)]
        others = {
            entity
            for other, entity in spellings.items()
            if len(other) != len(identity)
            or name != identity
            or not may_be_one(other, name, self._is_traditional)
        }
        spellings[identity] = self._namesakes.entity(kind, name, year, others)
        return spellings[identity]


def year_alive(keys: Mapping[str, object]) -> int | None:
    """The key `flourished`, which pandas may have saved as 813.0."""
    year = keys.get(FLOURISHED)
    return int(year) if isinstance(year, int | float) and abs(year) < 10_000 else None


def _unspaced(text: str) -> str:
    return "".join(text.split())
