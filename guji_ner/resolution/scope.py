"""The stretch of text within which names and dates explain each other."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from ..characters import clean_name, visible
from ..documents.decisions import has_decisions
from ..documents.derivation import RESOLVED_WITH, derivation_of
from ..documents.document import DATASET, Document, origin
from ..documents.edition import MAIN, Break
from ..documents.keys import DECISIVE_KEYS, Keys, given_value, without_derived
from ..documents.kinds import kind_of
from ..documents.settling import decided_keys
from ..documents.source import suffix
from ..documents.variants import folded

_NO_FILES = Document.source, DATASET
IS_LINE = "is_line"  # true on a record that is a line of running text, whatever its file is called
PAUSES = "，。、；：！？,.;:!?"
SENTENCE_ENDS = "。！？.!?\n"
_OWN_MARK = re.compile(f"[{PAUSES}\n]")
_QUOTATION_OR_NOTE = re.compile("「[^「」\n]*」|“[^“”\n]*”|【[^【】\n]*】|（[^（）\n]*）")
_LONGEST_SENTENCE = 25
_LONGEST_HEADING, _LONGEST_TITLE_OF_PIECE = 30, 100
_NUMERAL = "[一二三四五六七八九十百]"
_CHAPTER_TITLE = re.compile(f"[卷巻]第?{_NUMERAL}|第{_NUMERAL}+[上中下]?$|[傳传]$")


def pattern(source: str) -> re.Pattern[str]:
    """A rule that is written in traditional characters, for matching in folded text."""
    return re.compile(folded(source), re.VERBOSE)


GENRES_OF_EPITAPH = "[墓壙塔][誌志銘表碣碑記]|神道[碑表]|[碑碣][銘文]?|行[狀述]|家傳|阡表|哀[辭詞]"
TITLE_OF_EPITAPH = pattern(f"(?:{GENRES_OF_EPITAPH})[銘文序]?(?:[并並有][序叙敘銘])?$")


@dataclass(eq=False)
class Occurrence:
    """One span, placed in its scope's text. The rules write what they find into `found`."""

    start: int
    end: int
    kind: str
    written: str
    name: str
    """`written`, folded."""
    given: Mapping[str, object]
    """The keys that the span came with. While resolving, a key that a person cleared is None."""
    section: int
    paragraph: range
    aside: int | None
    """Where the quotation or note that holds it begins, if there is one."""
    found: Keys = field(default_factory=dict)

    def decided(self, key: str) -> object:
        """The value that the user or the edition gave, as opposed to an earlier inference."""
        return given_value(self.given, key)

    def is_cleared(self, key: str) -> bool:
        """Whether a person has said that it has no such value, as when it is no date."""
        return key in self.given and self.given[key] is None

    def value(self, key: str) -> object:
        return self.given[key] if key in self.given else self.found.get(key)

    def explain(self, basis: str) -> None:
        earlier = self.found.get("basis")
        self.found["basis"] = f"{earlier}; {basis}" if earlier else basis


class Section(NamedTuple):
    """The text from one heading up to the next."""

    start: int
    end: int
    heading: str
    """As written, or empty if it has none."""
    body: int
    """Where the text beneath the heading begins."""
    chapter: str


class Life(NamedTuple):
    """A biography or an epitaph. Its subject may have no tagged mention."""

    start: int
    end: int
    identity: str
    surname: str
    """As written, or empty if the text gives none."""


class Scope:
    """Passages as one folded text, with a line for each, divided into sections by headings."""

    def __init__(self, passages: Iterable[Document], only_given: bool = False) -> None:
        """`only_given` leaves out what was derived before, which is no evidence for itself."""
        listed = list(passages)
        self.written = "\n".join(passage.text for passage in listed)
        self.occurrences: list[Occurrence] = []
        """One for each span of each passage, in their order."""
        self.asides: list[range] = []
        """The quotations and notes, in order."""
        self.rejected: list[tuple[int, int]] = []
        """The stretches in which a person has said that there is no entity to be added."""
        self.pauses: dict[int, str] = {}
        """The marks that the text lacks before these offsets: those of a model, which misses one
        in five, and a line break where a print's layout shows a new paragraph."""
        self.section_starts: list[int] = []
        self.sections: list[Section] = []
        self.paragraph_starts: list[int] = []
        self.lives: list[Life] = []
        """In order and without overlap, once the people are resolved."""

        offset, place = 0, None
        for passage, is_heading in zip(listed, find_headings(listed), strict=True):
            chapter, heading = (str(passage.extra.get(key) or "") for key in ("chapter", "heading"))
            # An edition may also begin or end a division without a line of text to show for it.
            if is_heading:
                self._open_section(offset, visible(passage.text), len(passage.text) + 1, chapter)
            elif (chapter, heading) != place:
                self._open_section(offset, heading, 0, chapter)
            for own, following in pairwise([*passage.breaks, Break(len(passage.text), None)]):
                if own.heading_level:
                    heading = visible(passage.text[own.offset : following.offset])
                    length = following.offset - own.offset
                    self._open_section(offset + own.offset, heading, length, chapter)
            place = chapter, heading
            self._add(passage, offset, only_given)
            offset += len(passage.text) + 1

    @cached_property
    def text(self) -> str:
        return folded(self.written)

    @cached_property
    def clause_ends(self) -> list[int]:
        """In order, the offset of each mark and line break, or of the model's pause."""
        own = (match.start() for match in _OWN_MARK.finditer(self.text))
        return sorted({*own, *self.pauses, len(self.text)})

    def has_own_marks(self, stretch: range) -> bool:
        return bool(_OWN_MARK.search(self.text, stretch.start, stretch.stop))

    def mark_at(self, offset: int) -> str:
        """The mark or line break that ends a clause at `offset`, or "" if none does."""
        own = self.text[offset : offset + 1] or "\n"
        return own if _OWN_MARK.match(own) else self.pauses.get(offset, "")

    def mark_before(self, offset: int) -> str:
        """The mark or line break after which a clause begins at `offset`, or "" if none does."""
        own = self.text[offset - 1] if offset else "\n"
        return own if _OWN_MARK.match(own) else self.pauses.get(offset, "")

    def clause(self, offset: int) -> range:
        """The clause that holds the character at `offset`, without its marks."""
        at = bisect_right(self.clause_ends, offset)
        last = self.clause_ends[at - 1] if at else 0
        start = last + 1 if _OWN_MARK.match(self.text, last) else last
        return range(start, self.clause_ends[min(at, len(self.clause_ends) - 1)])

    def punctuated(self, start: int, end: int) -> str:
        """The folded text with the model's pauses put in, also those at its two edges."""
        if not self.pauses:
            return self.text[start:end]
        ends = self.clause_ends
        parts: list[str] = []
        for at in ends[bisect_left(ends, start) : bisect_right(ends, end)]:
            parts += self.text[start:at], self.pauses.get(at, "")
            start = at
        return "".join(parts) + self.text[start:end]

    def are_in_one_sentence(self, first: int, second: int) -> bool:
        """Offsets that are far apart are not, since the end of a sentence may have been missed."""
        is_near = second - first < _LONGEST_SENTENCE
        return is_near and not any(mark in SENTENCE_ENDS for mark in self.punctuated(first, second))

    def section_at(self, offset: int) -> Section:
        return self.sections[bisect_right(self.section_starts, offset) - 1]

    def of_kind(self, kind: str) -> list[Occurrence]:
        return [occurrence for occurrence in self.occurrences if occurrence.kind == kind]

    def before(self, occurrence: Occurrence, length: int = 8) -> str:
        """The folded words that lead up to it in its paragraph."""
        start = max(occurrence.start - length, occurrence.paragraph.start)
        return self.text[start : occurrence.start].strip()

    def after(self, occurrence: Occurrence, length: int = 8) -> str:
        end = min(occurrence.end + length, occurrence.paragraph.stop)
        return self.text[occurrence.end : end].strip()

    def _open_section(self, start: int, heading: str, length: int, chapter: str) -> None:
        """`length` is that of the heading in the text."""
        if self.sections and self.section_starts[-1] == start:
            del self.sections[-1], self.section_starts[-1]
        if self.sections:
            self.sections[-1] = self.sections[-1]._replace(end=start)
        end = len(self.written)
        self.sections.append(Section(start, end, heading, min(start + length, end), chapter))
        self.section_starts.append(start)

    def _add(self, passage: Document, offset: int, only_given: bool) -> None:
        text = passage.text
        self.pauses.update((offset + pause.end, pause.mark) for pause in passage.pauses)
        shown = [each.offset for each in passage.breaks if each.offset]
        self.pauses.update((offset + at, "\n") for at in shown)
        line_breaks = [match.start() for match in re.finditer("\n", text)]
        starts = sorted([0, *shown, *(at + 1 for at in line_breaks)])
        ends = sorted([*shown, *line_breaks, len(text)])
        paragraphs = [range(offset + a, offset + b) for a, b in zip(starts, ends, strict=True)]
        self.paragraph_starts += (each.start for each in paragraphs)
        asides = [match.span() for match in _QUOTATION_OR_NOTE.finditer(text)]
        if passage.extra.get("layer", MAIN) != MAIN:
            asides = [(0, len(text))]
        self.asides += (range(offset + start, offset + end) for start, end in asides)
        self.rejected += ((offset + each.start, offset + each.end) for each in passage.verdicts)

        given = _given_keys(passage) if only_given else (span.extra for span in passage.spans)
        for span, keys in zip(passage.spans, given, strict=True):
            last_aside = bisect_right(asides, span.start, key=lambda aside: aside[0]) - 1
            in_aside = last_aside >= 0 and span.start < asides[last_aside][1]
            written = clean_name(text[span.start : span.end])
            self.occurrences.append(
                Occurrence(
                    start=offset + span.start,
                    end=offset + span.end,
                    kind=kind_of(span.label),
                    written=written,
                    name=folded(written),
                    given=keys,
                    section=bisect_right(self.section_starts, offset + span.start) - 1,
                    paragraph=paragraphs[bisect_right(starts, span.start) - 1],
                    aside=offset + asides[last_aside][0] if in_aside else None,
                )
            )


def _given_keys(passage: Document) -> Iterator[Keys]:
    decided = decided_keys(passage.decisions) if passage.decisions else {}
    for span in passage.spans:
        keys = without_derived(span.extra)
        for key in DECISIVE_KEYS:
            if keys.get(key, 0) in (None, ""):  # as pandas and datasets fill what a span lacks
                del keys[key]
        yield keys | {key: None for key, value in decided.get(span, {}).items() if value is None}


def by_scope(documents: Iterable[Document], scope: str | None = None) -> Iterator[list[Document]]:
    """The lines of a file of running text go together, and a record of JSON stands alone.

    `scope` may say "file" or "record" instead. If it is None, that of the last resolving holds.
    """
    for _, group in groupby(documents, key=origin):
        first = next(group)
        of_file: Iterable[Document] = chain([first], group)  # noqa: B031
        recorded = derivation_of(first) if scope is None else None
        own = recorded.scope if recorded else scope
        is_line = not own and first.extra.get(IS_LINE) is True
        if own == "file" or is_line or not holds_records(origin(first)):
            yield list(of_file)
            continue
        if not own and _is_bare_record(first):
            of_file = list(of_file)
            if are_tagged_lines(of_file):
                yield of_file
                continue
        yield from ([document] for document in of_file)


def are_tagged_lines(documents: Sequence[Document]) -> bool:
    """Whether records that name no file are a text's lines, as `write` saves a tagged text.

    A corpus of separate texts has no scores, or has keys of its own, such as an id for each.
    """
    scores = (span.score is not None for document in documents for span in document.spans)
    is_tagged = any(scores) or any(map(has_decisions, documents))
    return is_tagged and all(map(_is_bare_record, documents))


def holds_records(file: str) -> bool:
    return file in _NO_FILES or suffix(Path(file)) in (".jsonl", ".json", ".parquet")


def _is_bare_record(document: Document) -> bool:
    has_no_keys = document.extra.keys() <= {RESOLVED_WITH} and not document.edition
    return has_no_keys and document.source not in _NO_FILES and holds_records(document.source)


def find_headings(passages: list[Document]) -> list[bool]:
    """For each passage, whether it is a heading."""
    if any(passage.extra.get("heading") for passage in passages):
        return ["heading_level" in passage.extra for passage in passages]
    return _unmarked_headings(passages)


def _unmarked_headings(passages: list[Document]) -> list[bool]:
    """In plain text, a heading is a short line that lacks the others' punctuation. Where they
    have none either, it must read like the title of a chapter or an epitaph."""
    lines = [visible(passage.text) for passage in passages]
    punctuated = [any(mark in line for mark in "，。：；！？") for line in lines]
    in_punctuated = sum(len(line) for line, own in zip(lines, punctuated, strict=True) if own)
    is_mostly_punctuated = 2 * in_punctuated >= sum(map(len, lines))

    def is_heading(line: str) -> bool:
        if len(line) <= _LONGEST_TITLE_OF_PIECE and TITLE_OF_EPITAPH.search(folded(line)):
            return True
        is_short = 0 < len(line) <= _LONGEST_HEADING
        return is_short and (is_mostly_punctuated or bool(_CHAPTER_TITLE.search(line)))

    return [
        not has_punctuation and passage.extra.get("layer", MAIN) == MAIN and is_heading(line)
        for passage, line, has_punctuation in zip(passages, lines, punctuated, strict=True)
    ]
