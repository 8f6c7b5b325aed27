"""Writing TEI: into the source if that is TEI, and else as a new file. Only markup is added."""

import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from ..documents.document import Document, Span
from ..documents.edition import NOTE, Edition, Passage
from ..documents.inline import Wrap, marked_up
from ..documents.passages import passages
from ..errors import GujiNerError
from .tei_reader import CDATA, ELEMENTS, Element, Reader

logger = logging.getLogger(__name__)

CANNOT_JOIN = "TEI files cannot be joined; give a folder as --output"
_ELEMENT_OF = {label: name for name, labels in ELEMENTS.items() for label in labels}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>{title}</title>
<respStmt xml:id="guji-ner"><resp>Entities marked by a model</resp><name>guji-ner</name></respStmt>
</titleStmt>
<publicationStmt><p>Unpublished</p></publicationStmt>
<sourceDesc><p>{title}</p></sourceDesc>
</fileDesc></teiHeader><text><body>"""


def write(documents: Iterable[Document]) -> Iterator[str]:
    listed = list(documents)
    if any(d.edition and d.edition.kind == "tei" for d in listed):
        if len(listed) > 1:
            raise GujiNerError(CANNOT_JOIN)
        yield _into_source(listed[0])
        return
    titles = dict.fromkeys(Path(document.source).name for document in listed)
    yield _HEAD.format(title=_escape(", ".join(titles)))
    yield "\n".join(map(_new, listed)) or "<p/>"
    yield "</body></text></TEI>\n"


def _escape(text: str) -> str:
    legal = _NOT_XML.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)
    return escape(legal, {"\r": "&#13;"})


def _entity(span: Span, start: int, end: int, ours: bool, prefix: str = "") -> Wrap:
    name = _ELEMENT_OF.get(span.label, "name")
    attributes = ""
    if name == "name" or span.label != ELEMENTS[name][0]:
        attributes += f" type={quoteattr(_NOT_XML.sub('', span.label))}"
    if ours:
        attributes += ' resp="#guji-ner"'
    if span.score is not None and 0 <= span.score <= 1:
        attributes += f' cert="{span.score:.4f}"'
    return Wrap(start, end, f"<{prefix}{name}{attributes}>", f"</{prefix}{name}>")


def _new(document: Document) -> str:
    text = document.text
    if illegal := _NOT_XML.search(text):
        where = document.where(illegal.start())
        logger.warning("%s: XML cannot hold %r; such characters are replaced", where, illegal[0])
    entities = [_entity(s, s.start, s.end, ours=s.score is not None) for s in document.spans]
    if document.edition:
        blocks, marks = _structure(text, document.edition)
        return marked_up(text, [*blocks, *entities, *marks], _escape)
    space = ' xml:space="preserve"' if re.search("[ \t\r\n]", text) else ""
    return f"<p{space}>{marked_up(text, entities, _escape)}</p>"


def _structure(text: str, edition: Edition) -> tuple[list[Wrap], list[Wrap]]:
    """Paragraphs and notes; then pages, lines, glyphs, and the source's own signs as metamarks."""
    blocks = [
        Wrap(
            *p.extent(0, len(p.starts)),
            *(("<note>", "</note>") if p.layer == NOTE else ("<p>", "</p>")),
        )
        for p in edition.passages
    ]
    marks, page = [], None
    for offset, new_page, line in edition.milestones:
        turn = (
            f"<pb n={quoteattr(_NOT_XML.sub('', new_page))}/>"
            if new_page and new_page != page
            else ""
        )
        marks.append(Wrap(offset, offset, turn + (f'<lb n="{line}"/>' if line else "")))
        page = new_page
    done = 0
    characters = sorted(
        p.extent(at, at + 1) for p in edition.passages for at in range(len(p.starts))
    )
    for start, end in [*characters, (len(text), len(text))]:
        if text[done:start].strip(" \n"):
            marks.append(Wrap(done, start, "<metamark>", "</metamark>"))
        if end - start > 1:
            marks.append(Wrap(start, end, "<g>", "</g>"))
        done = end
    return blocks, marks


def _into_source(document: Document) -> str:
    reader = Reader(document.text, document.source)
    prefix = "".join(reader.elements[0].name.rpartition(":")[:2])
    wraps, kept = [], 0
    for passage, plain in zip(reader.edition.passages, passages([document]), strict=True):
        own = {mark[:3] for mark in passage.marked if mark.label}
        taken = passage.taken()
        kept += len(own - {(span.start, span.end, span.label) for span in plain.spans})
        for span in plain.spans:
            if (span.start, span.end, span.label) in own:
                continue
            free = taken.isdisjoint(range(span.start, span.end))
            if free and (extent := _well_formed_extent(reader.elements, passage, span)):
                wraps.append(_entity(span, *extent, ours=True, prefix=prefix))
            else:
                name = plain.text[span.start : span.end]
                logger.warning(
                    "%s: %s would cross the file's markup and is left out",
                    plain.where(span.start),
                    name,
                )
    if kept:
        logger.warning("%s: %d of its own name elements stay unchanged", document.source, kept)
    return marked_up(document.text, wraps)


def _well_formed_extent(
    elements: list[Element], passage: Passage, span: Span
) -> tuple[int, int] | None:
    """The span, widened around each element that it enters or leaves, if that adds no text."""
    start, end = passage.extent(span.start, span.end)
    touched = (e for offset in (start, end - 1) for e in _enclosing(elements, offset))
    for element in [e for e in touched if e.name == CDATA or e.start > start or e.end < end]:
        start, end = min(start, element.start), max(end, element.end)
    within = bisect_left(passage.starts, start), bisect_left(passage.starts, end)
    return (start, end) if within == (span.start, span.end) else None


def _enclosing(elements: list[Element], offset: int) -> Iterator[Element]:
    element: Element | None = elements[bisect_right(elements, offset, key=lambda e: e.start) - 1]
    while element:
        if element.end > offset:
            yield element
        element = element.parent
