"""The corrections file that the page saves. docs/corrections.md gives its format."""

from collections.abc import Iterator
from itertools import pairwise

from ..documents.decisions import ENTITY, SEEN, decide
from ..documents.marks import CHECKED, REJECTED, Decision, Overlaps, Span
from ..documents.source import Source
from ..documents.stored_decisions import Record, objects, read_anchor, read_decision, version_of
from ..errors import GujiNerError
from ..formats.json_records import records
from ..tags import OUTSIDE
from .texts import (
    Corrections,
    TaggedText,
    best_named,
    placed_decisions,
    refuse_other_texts,
    text_with,
)


def read(source: Source, texts: list[TaggedText]) -> Corrections:
    placed: Corrections = {}
    unplaced = []
    for _, saved in records(source):
        version = version_of(saved, source.name)
        assert isinstance(saved, dict)
        for record in objects(saved, "texts", source.name):
            file = str(record.get("file"))
            where = f"{source.name}, under {file}"
            anchored = [
                (read_decision(item, where), read_anchor(item, where))
                for item in objects(record, "decisions", where)
            ]
            same = [text for text in texts if text.fingerprint == record.get("fingerprint")]
            if not same and anchored:
                same = [*filter(None, [text_with(texts, file, [at for _, at in anchored])])]
            if not same:
                unplaced.append(file)
            for text in best_named(same, file):
                own = placed.setdefault(text, [])
                own += placed_decisions(text, anchored, where)
                own += _of_first_version(record, text, where) if version == 1 else ()
    refuse_other_texts(source.path, unplaced, placed, texts)
    return placed


def _of_first_version(record: Record, text: TaggedText, where: str) -> Iterator[Decision]:
    """Format 1 lists the outcome of a person's work, from which their decisions are told."""

    def stretches(key: str) -> Iterator[tuple[Span, Record]]:
        for item in objects(record, key, where):
            start, end = item.get("start"), item.get("end")
            if type(start) is not int or type(end) is not int or not 0 <= start < end:
                raise GujiNerError(f'{where}: "{key}" needs a start before an end, not {item}')
            found = text.text[start:end]
            if end > len(text.text) or item.get("name", found) != found:
                raise GujiNerError(f"{where}: the text has {found[:20]!r} in place of {item}")
            yield Span(start, end, item.get("label", "")), item

    checked = [
        Span(max(whole.start, text.starts[n]), min(whole.end, text.starts[n + 1]), "")
        for whole, _ in stretches(CHECKED)
        for n in text.numbers(whole.start, whole.end)
    ]
    in_checked = Overlaps(checked)
    entities = list(stretches("entities"))
    for entity, item in entities:
        if not isinstance(item.get("label"), str) or not isinstance(
            item.get("identity"), str | None
        ):
            raise GujiNerError(f"{where}: a label and an identity are strings, unlike in {item}")
        if entity.label.split() != [entity.label] or entity.label == OUTSIDE:
            raise GujiNerError(f"{where}: a type is one word, other than O, unlike in {item}")
        was_let_stand = text.was_found(entity) and (in_checked(entity) or "identity" in item)
        yield decide(text.text, entity, SEEN if was_let_stand else ENTITY, entity.label)
        if "identity" in item:
            yield decide(text.text, entity, "identity", item["identity"] or None)
    for first, second in pairwise(sorted(entity for entity, _ in entities)):
        if second.start < first.end:
            names = (f"{text.text[s.start : s.end]} ({s.label})" for s in (first, second))
            raise GujiNerError(f"{where}: {' and '.join(names)} overlap")

    # It does not list the edition's own names that were deleted from a checked stretch.
    listed = Overlaps(entity for entity, _ in entities)
    marked = (span for each in checked for span in (*text.shown(each), *text.overruled(each)))
    own = (span for span in marked if span.score is None and not span.is_decided)
    rejected = [*(span for span, _ in stretches(REJECTED)), *(s for s in own if not listed(s))]
    yield from (decide(text.text, span, ENTITY, None) for span in rejected)
    yield from (decide(text.text, stretch, CHECKED, None) for stretch in checked)
