"""Labelled passages as corrections: an annotation tool's export, or a file that was corrected."""

from collections.abc import Iterator, Sequence

from .. import formats
from ..characters import visible
from ..documents.anchors import anchor_of
from ..documents.decisions import ENTITY, SEEN, decide, has_decisions
from ..documents.document import Document, by_origin, moved, origin
from ..documents.keys import SETTABLE_KEYS
from ..documents.marking import marked_types
from ..documents.marks import CHECKED, Decision, Span
from ..documents.running_text import RunningText
from ..documents.source import Source
from ..errors import GujiNerError
from ..formats import label_studio
from ..tables.as_written import AS_WRITTEN, WrittenPassage, read_passage
from .differences import differences
from .passage_finder import PassageFinder, PassagePlace
from .texts import (
    Corrections,
    TaggedText,
    best_named,
    locate_all,
    placed_decisions,
    refuse_other_texts,
    text_with,
)


def read(source: Source, texts: list[TaggedText]) -> Corrections:
    labelled = formats.read_labelled(source.path, encoding=source.encoding)
    spans = [span for passage in labelled for span in passage.spans]
    has_predictions = any(span.score is not None for span in spans)
    was_corrected = any(map(has_decisions, labelled))
    # Label Studio alone says which tasks a person has submitted, and only those are read.
    is_checked = label_studio.recognise(source)
    only_predicts = has_predictions and not any(map(_said_by_a_person, spans))
    if (is_checked and not label_studio.has_annotations(source)) or (
        only_predicts and not was_corrected
    ):
        raise GujiNerError(f"{source.name}: has only a model's predictions, and no correction")
    if has_predictions or was_corrected:
        return _of_corrected_files(source, labelled, texts)
    return _of_export(source, labelled, texts, is_checked)


def _said_by_a_person(span: Span) -> bool:
    return span.score is None or any(map(span.given, SETTABLE_KEYS))


def _of_corrected_files(
    source: Source, labelled: Sequence[Document], texts: list[TaggedText]
) -> Corrections:
    """Their decisions and the names that were marked by hand, but not their predictions."""
    placed: Corrections = {}
    unplaced = []
    for file, passages in by_origin(labelled).items():
        theirs = RunningText(passages)
        anchored = [(each, anchor_of(theirs.text, each)) for each in theirs.marks("decisions")]
        spans = (span for span in theirs.marks("spans") if not span.is_decided)
        marked = {anchor_of(theirs.text, span): span for span in filter(_said_by_a_person, spans)}
        anchors = [*(anchor for _, anchor in anchored), *marked]
        if not anchors:
            continue
        same = [text for text in texts if text.fingerprint == theirs.fingerprint]
        text = best_named(same, file)[0] if same else text_with(texts, file, anchors)
        if text is None:
            unplaced.append(file)
            continue
        decisions = placed.setdefault(text, [])
        decisions += placed_decisions(text, anchored, source.name)
        for anchor, extent in locate_all(text, ((each, source.name) for each in marked)).items():
            span = marked[anchor]
            decisions += _of_marked(text, Span(*extent, span.label, span.extra))
    refuse_other_texts(source.path, unplaced, placed, texts)
    return placed


def _of_marked(text: TaggedText, span: Span) -> Iterator[Decision]:
    """What a name that a person marked says, beyond what the edition itself does."""
    same = [each for each in (*text.overruled(span), *text.shown(span)) if each == span]
    given = {key: span.given(key) for key in SETTABLE_KEYS if span.given(key)}
    new = {key: value for key, value in given.items() if all(s.given(key) != value for s in same)}
    if span.score is None and not any(each.score is None for each in same):
        yield decide(text.text, span, ENTITY, span.label)
    elif new:
        yield decide(text.text, span, SEEN, span.label)
    yield from (decide(text.text, span, key, str(value)) for key, value in new.items())


def _of_export(
    source: Source, labelled: Sequence[Document], texts: list[TaggedText], is_checked: bool
) -> Corrections:
    placed: Corrections = {}
    unplaced = []
    finder = PassageFinder(texts)
    # A passage that had no entity was exported with no record, as all were by release 0.1.
    has_records = any(AS_WRITTEN in passage.extra for passage in labelled)
    for passage in labelled:
        place = finder.take(passage)
        written = read_passage(passage) or (WrittenPassage([], []) if has_records else None)
        if place:
            placed.setdefault(place.text, []).extend(_edits(place, passage, written, is_checked))
        elif is_checked or not written or set(written.spans) != set(_spans(passage)):
            unplaced.append(passage)
    for passage in unplaced:
        is_of_another_file = "file" in passage.extra and not finder.has_placed(origin(passage))
        if not is_of_another_file:
            raise GujiNerError(
                f"{passage.where()}: {visible(passage.text)[:20]}… does not stand just once in "
                f"{texts[0].file}{' or the others' * (len(texts) > 1)}; corrections that were "
                "made on another text are not applied"
            )
    refuse_other_texts(source.path, dict.fromkeys(map(origin, unplaced)), placed, texts)
    return placed


def _edits(
    place: PassagePlace, passage: Document, written: WrittenPassage | None, is_checked: bool
) -> Iterator[Decision]:
    """An entity that was left as it was stays the model's, unless the passage is checked."""
    text, types = place.text, marked_types(passage)
    own = {"now": _spans(passage), **(written._asdict() if written else {})}
    marks = moved(own, lambda start, end: (place.start + start, place.start + end))
    now, known = set(marks["now"]), marks.get("decisions", ())
    # Without a record the tagged text stands in. An edit then replaces none of its decisions.
    before = set(marks["spans"] if written else text.shown(place))
    before = {s for s in before if place.start <= s.start and s.end <= place.end}
    before = {span for span in before if types is None or span.label in types}

    yield from known
    yield from differences(text.text, before, now, known, {})
    yield from (each for span in now for each in _given_keys(text, span))
    if is_checked and types is None:
        yield from (decide(text.text, span, SEEN, span.label) for span in now & before)
        yield decide(text.text, place, CHECKED, None)


def _given_keys(text: TaggedText, span: Span) -> list[Decision]:
    """A labelled file such as a TEI edition may bring ids and dates of its own."""
    if not any(map(span.given, SETTABLE_KEYS)):
        return []
    on_keys = [each for each in _of_marked(text, span) if each.about in SETTABLE_KEYS]
    return [decide(text.text, span, SEEN, span.label), *on_keys] if on_keys else []


def _spans(passage: Document) -> list[Span]:
    """In its visible characters."""
    return RunningText([passage]).marks("spans")
