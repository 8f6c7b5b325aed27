"""The Kyoto treebank's clauses as passages, with names marked as DILA's biographies mark them."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle

from guji_ner import Document, Span
from guji_ner.documents.marking import KEY

_CLAUSES = 20  # in one passage
_TITLE = re.compile("皇?[帝后]|[王公侯君宗氏]")
_KIND_OF_PLACE = re.compile("[州郡縣山水國城關]")
_TEMPLE_NAME = re.compile("[太高世][宗祖]")


def whole_names(clause: Document) -> Iterator[Span]:
    """The treebank marks words: 幽 of 幽州, and 齊 and 景 of 齊景公. A state counts as a place."""
    text, spans = clause.text, list(clause.spans)
    for match in _TEMPLE_NAME.finditer(text):
        if not any(s.start < match.end() and match.start() < s.end for s in spans):
            spans.append(Span(*match.span(), "NR"))
    spans.sort(key=lambda span: span.start)
    taken = {place for s in spans if s.end - s.start > 1 for place in range(s.start, s.end)}
    names: list[Span] = []
    for span in spans:
        start, end, label = span.start, span.end, span.label
        if names and start < names[-1].end:
            continue
        if (title := _TITLE.match(text, end)) and taken.isdisjoint(range(*title.span())):
            end, label = title.end(), "NR"
            if names and (names[-1].end, names[-1].label) == (start, "NG"):
                start = names.pop().start
        elif label != "NR" and _KIND_OF_PLACE.match(text, end) and end not in taken:
            end += 1
        names.append(Span(start, end, label))
    return (Span(name.start, name.end, name.label.replace("NG", "NS")) for name in names)


def passages(clauses: Sequence[Document]) -> Iterator[Document]:
    """The clauses are bare, so passages are punctuated in turn in three ways."""
    styles = cycle([("，", "，", "。"), ("。",), ("",)])
    for first, marks in zip(range(0, len(clauses), _CLAUSES), styles, strict=False):
        text, spans = "", list[Span]()
        for clause, mark in zip(clauses[first : first + _CLAUSES], cycle(marks), strict=False):
            at = len(text)
            spans += (Span(at + s.start, at + s.end, s.label) for s in whole_names(clause))
            text += clause.text + mark
        yield Document(text, tuple(spans), extra={KEY: ["NR", "NS"]})
