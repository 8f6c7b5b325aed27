"""Writing entities into a TEI file, which otherwise stays as it is, character for character."""

import logging
import re
import sys
from collections.abc import Iterator

from ...characters import wording
from ...documents.decisions import SEEN
from ...documents.document import Document
from ...documents.edition import Marked, Passage
from ...documents.keys import DECIDED, DECISIVE_KEYS, given_value, seal_of
from ...documents.marks import Overlaps, Span, extent_of, overlap
from ...documents.passages import passages
from ...documents.settling import decided_keys
from ...errors import GujiNerError
from .instruction import find_instruction, instruction
from .names import held_keys, seal_entries, tags_of, written
from .outline import Edit, Outline
from .parser import end_of_tag
from .person_list import person_list_edits
from .seal import SEAL_IN_SOURCE, seal_token

logger = logging.getLogger(__name__)

# These say nothing of the name itself, so an element that is corrected hands them on.
_HANDED_ON = re.compile(r"""\s(?:xml:id|xml:lang|n|rend|rendition|facs|ana)\s*=\s*(["']).*?\1""")
_PIECE = 100_000  # characters of the source that are copied at once
_WRITTEN_FOR = {
    "identity": "key",
    "id": "key|ref",
    "from": "when-iso|from-iso",
    "to": "when-iso|to-iso",
}
_SOURCE = re.compile(r"""\ssource\s*=\s*(["'])(.*?)\1""", re.DOTALL)


def with_markup(document: Document) -> Iterator[str]:
    """The source with the document's entities. Earlier predictions and corrected names go."""
    text = document.text
    done = 0
    for edit in [*sorted(_Editor(document).edits()), Edit(len(text), len(text), False, "")]:
        for start in range(done, edit.start, _PIECE):
            yield text[start : min(start + _PIECE, edit.start)]
        yield edit.text
        done = edit.end


class _Editor:
    def __init__(self, document: Document) -> None:
        assert document.edition
        self._document = document
        self._passages = document.edition.passages
        self._removed = {m.element for p in self._passages for m in p.marked if m.is_ours}
        if document.decisions:
            for passage, plain in zip(self._passages, passages([document]), strict=True):
                self._removed.update(self._overruled_elements(passage, plain))
        self._outline = Outline(document.text, document.source, self._removed)
        self._outline.parse()
        root = self._outline.elements[0].start if self._outline.elements else 0
        prefix = re.compile(r"<([\w.-]+:)?").match(document.text, root)
        self._prefix = (prefix and prefix[1]) or ""
        self._unchanged = 0

    def edits(self) -> Iterator[Edit]:
        yield from self._outline.removals
        for passage, plain in zip(self._passages, passages([self._document]), strict=True):
            yield from self._edits_in(passage, plain)
        yield from person_list_edits(self._document, self._prefix)
        text = self._document.text
        old, new = find_instruction(text), instruction([self._document])
        yield Edit(*(old.span() if old else (len(text), len(text))), False, new)
        if self._unchanged:
            logger.warning(
                "%s: %d of its own name elements stay unchanged, though the entities differ",
                self._document.source,
                self._unchanged,
            )

    def _overruled_elements(self, passage: Passage, plain: Document) -> Iterator[int]:
        """Where the file's own names begin that a person has deleted or changed."""
        if not plain.decisions:
            return
        spans = {span: span for span in plain.spans}
        hidden, keys = set(plain.overruled), decided_keys(plain.decisions)
        gone: Overlaps[Marked] = Overlaps()
        for mark in passage.marked:
            if not mark.label or mark.is_ours:
                continue
            own = Span(mark.start, mark.end, mark.label)
            same, was_decided = spans.get(own), DECIDED in mark.keys
            if same is None:
                is_gone = own in hidden or was_decided
            else:
                is_gone = _is_contradicted(mark, same) if same.is_decided else was_decided
            if is_gone:
                self._require_one_element(passage, plain, mark)
                gone.add(mark)
                yield mark.element

        # Within a name that is gone, a part would now be read as an entity, or cross a new one.
        entities, reused = Overlaps(plain.spans), set()
        for mark in reversed(passage.marked):  # the outer ones first
            if mark.label or not gone(mark):
                continue
            own = Span(mark.start, mark.end, mark.nested_label or "")
            is_within_one = any(_is_part_of(mark, span) for span in entities(mark))
            if own in spans and own not in reused and not keys.get(own):
                reused.add(own)
            elif (mark.nested_label or entities(mark)) and not is_within_one:
                yield mark.element

    def _require_one_element(self, passage: Passage, plain: Document, mark: Marked) -> None:
        start, end = passage.extent(mark.start, mark.end)
        if re.search(r"\s(next|prev)\s*=", self._document.text[min(mark.element, start) : end]):
            raise GujiNerError(
                f"{plain.where(mark.start)}: {plain.text[mark.start : mark.end]} is in parts that "
                "next or prev joins, which only you can change in TEI; jsonl holds the correction"
            )

    def _edits_in(self, passage: Passage, plain: Document) -> Iterator[Edit]:
        standing = [mark for mark in passage.marked if mark.element not in self._removed]
        replaced = [m for m in passage.marked if m.element in self._removed and not m.is_ours]
        outer = {(m.start, m.end, m.label): m for m in standing if m.label}
        nested = {(m.start, m.end, m.nested_label): m for m in standing if m.nested_label}
        # A person may mark an entity in or around a name that is none, such as a surname.
        names, entities = Overlaps(standing), Overlaps(outer.values())
        for span in plain.spans:
            key = span.start, span.end, span.label
            mark = outer.pop(key, None) or (None if entities(span) else nested.get(key))
            if mark:
                yield from self._additions(mark, span)
                continue
            in_the_way = entities(span) if span.score is None else names(span)
            extent = None if in_the_way else self._extent(passage, span)
            if extent is None:
                _leave_out(plain, span)
                continue
            earlier = next((m for m in replaced if m.label and overlap(span, m)), None)
            further = ""
            if earlier and span.score is None:
                replaced.remove(earlier)  # an xml:id must stay unique
                further = "".join(each[0] for each in _HANDED_ON.finditer(self._start_tag(earlier)))
            length = len(wording(plain.text[span.start : span.end]))
            start_tag, end_tag = tags_of(span, length, self._prefix, further)
            yield Edit(extent[0], extent[0], True, start_tag)
            yield Edit(extent[1], extent[1], False, sys.intern(end_tag))
        self._unchanged += len(outer)

    def _start_tag(self, mark: Marked) -> str:
        text = self._document.text
        return text[mark.element : end_of_tag(text, mark.element)]

    def _extent(self, passage: Passage, span: Span) -> tuple[int, int] | None:
        """Where a span's tags can stand without taking in more text than its own."""
        extent = self._outline.valid_extent(*passage.extent(span.start, span.end))
        if extent is None:
            return None
        assert self._document.edition
        owners = self._document.edition.passage_between(*extent)
        other_text = [p for p in owners or () if p is not passage and p.layer == passage.layer]
        return extent if passage.within(*extent) == extent_of(span) and not other_text else None

    def _additions(self, mark: Marked, span: Span) -> Iterator[Edit]:
        """The ids and dates that a person's element lacks. What they gave it is never replaced."""
        self._unchanged += _has_other_values(mark, span)
        original = self._start_tag(mark)
        tag = _without_derived(original, mark)
        given = [key for key in mark.keys if given_value(mark.keys, key)]
        is_dated = any(key in ("from", "to") or key.endswith("-custom") for key in given)
        can_be_dated = re.match(r"<([\w.-]+:)?(date|name)\b", tag)

        def is_lacking(name: str) -> bool:
            if re.search(rf"\s{name}\s*=", tag):
                return False
            if name in ("key", "ref"):
                return "id" not in given
            return bool(can_be_dated) and not is_dated

        lacking = {name: keys for name, keys in held_keys(span).items() if is_lacking(name)}
        attributes = {name: str(span.extra[keys[0]]) for name, keys in lacking.items()}
        tag = _with_seal(tag[:-1] + written(attributes), seal_entries(span, lacking)) + ">"
        if tag != original and (lacking or seal_of(mark.keys)):
            yield Edit(mark.element, mark.element + len(original), True, tag)


def _leave_out(plain: Document, span: Span) -> None:
    """A prediction may be left out, but not what a person has asked for."""
    problem = (
        f"{plain.where(span.start)}: {plain.text[span.start : span.end]} would cross the file's "
        "markup, or stand where TEI allows no name"
    )
    about_it = Overlaps(plain.decisions)(span)
    if span.is_decided and any(each.value and each.about != SEEN for each in about_it):
        raise GujiNerError(f"{problem}; change its edges, or write jsonl, which holds it")
    logger.warning("%s, and is left out", problem)


def _is_part_of(mark: Marked, span: Span) -> bool:
    return span.start <= mark.start and mark.end <= span.end and extent_of(mark) != extent_of(span)


def _without_derived(tag: str, mark: Marked) -> str:
    """A start tag as it was before any derived attribute was added to it."""
    for key in seal_of(mark.keys):
        if not given_value(mark.keys, key):
            value = "[^<>]*?" if key in ("from", "to") else re.escape(_quoted(mark.keys.get(key)))
            tag = re.sub(rf"""\s(?:{_WRITTEN_FOR[key]})\s*=\s*(["']){value}\1""", "", tag)
    return tag


def _quoted(value: object) -> str:
    return written({"n": str(value)})[len(" n='") : -1]


def _with_seal(open_tag: str, entries: dict[str, str]) -> str:
    """In place of any earlier seal, and after the element's own sources."""
    found = _SOURCE.search(open_tag)
    own = SEAL_IN_SOURCE.sub("", found[2]).strip() if found else ""
    quote = found[1] if found else '"'
    sources = " ".join(filter(None, (own, seal_token(entries))))
    return _SOURCE.sub("", open_tag) + (f" source={quote}{sources}{quote}" if sources else "")


def _has_other_values(mark: Marked, span: Span) -> bool:
    """Whether the span has another id or date than a person gave the element."""
    pairs = ((given_value(mark.keys, key), span.extra.get(key)) for key in DECISIVE_KEYS)
    return any(theirs and ours and str(theirs) != str(ours) for theirs, ours in pairs)


def _is_contradicted(mark: Marked, span: Span) -> bool:
    """Whether a person has changed or cleared an id or a date that the element has."""
    is_cleared = any(given_value(mark.keys, k) and not span.given(k) for k in DECISIVE_KEYS)
    return is_cleared or _has_other_values(mark, span)
