"""Writing TEI: into the source if that is TEI, and else as a new file. Only markup is added."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from ...characters import wording
from ...documents.decisions import has_decisions
from ...documents.document import Document
from ...documents.edition import GLYPH, MAIN, NOTE, Edition
from ...documents.inline import Wrap, marked_up
from ...documents.marks import Span
from ...documents.passages import is_skipped
from ...errors import GujiNerError
from .insertion import with_markup
from .instruction import instruction
from .names import NOT_XML, tags_of, written
from .person_list import in_header

logger = logging.getLogger(__name__)

CANNOT_JOIN = "TEI files cannot be joined; give a folder as --output"
_HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>{title}</title>
<respStmt xml:id="guji-ner"><resp>Entities marked by a model</resp><name>guji-ner</name></respStmt>
{corrector}</titleStmt>
<publicationStmt><p>Unpublished</p></publicationStmt>
<sourceDesc><p>{title}</p></sourceDesc>
</fileDesc>{people}</teiHeader><text><body>"""
_CORRECTOR = """\
<respStmt xml:id="guji-ner-user"><resp>Entities corrected</resp><name>A reader</name></respStmt>
"""


def write(documents: Iterable[Document]) -> Iterator[str]:
    listed = list(documents)
    if any(d.edition and d.edition.kind == "tei" for d in listed):
        if len(listed) > 1:
            raise GujiNerError(CANNOT_JOIN)
        yield from with_markup(listed[0])
        return
    titles = dict.fromkeys(Path(document.source).name for document in listed)
    corrector = _CORRECTOR if any(map(has_decisions, listed)) else ""
    yield _HEAD.format(
        title=_escape(", ".join(titles)), corrector=corrector, people=in_header(listed)
    )
    # TEI allows no paragraph after a division, so if any has headings, each gets a division.
    divided = len(listed) > 1 and any(d.edition and d.edition.headings for d in listed)
    for index, document in enumerate(listed):
        content = _new(document)
        yield ("\n" if index else "") + (f"<div>{content}</div>" if divided else content)
    if not any(map(_has_a_paragraph, listed)):  # a body needs one
        yield "" if divided else "<p/>"
    yield "</body></text></TEI>\n" + instruction(listed)


def _has_a_paragraph(document: Document) -> bool:
    return not document.edition or any(p.layer == MAIN for p in document.edition.passages)


def _escape(text: str) -> str:
    legal = NOT_XML.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)
    return escape(legal, {"\r": "&#13;"})


def _new(document: Document) -> str:
    text, edition = document.text, document.edition
    illegal = NOT_XML.search(text)
    if illegal:
        where = document.where(illegal.start())
        logger.warning("%s: XML cannot hold %r; such characters are replaced", where, illegal[0])
    entities = [
        Wrap(span.start, span.end, *tags_of(span, _length(span, text)))
        for span in document.spans
        if not is_skipped(span)
    ]
    if not edition:
        space = ' xml:space="preserve"' if re.search("[ \t\r\n]", text) else ""
        return f"<p{space}>{marked_up(text, entities, _escape)}</p>"
    wraps = [
        *_divisions(edition, len(text)),
        *_blocks(edition),
        *entities,
        *_milestones(edition),
        *_signs(text, edition),
    ]
    return marked_up(text, wraps, _escape)


def _length(span: Span, text: str) -> int:
    return len(wording(span.extra.get("name") or text[span.start : span.end]))


def _divisions(edition: Edition, end: int) -> Iterator[Wrap]:
    """Each runs from its heading to the next that is not below it."""
    unclosed: list[tuple[int, int]] = []  # the level and the start of each
    for passage in edition.passages:
        if passage.heading_level is None:
            continue
        while unclosed and unclosed[-1][0] >= passage.heading_level:
            yield Wrap(unclosed.pop()[1], passage.starts[0], "<div>", "</div>")
        unclosed.append((passage.heading_level, passage.starts[0]))
    for _, start in unclosed:
        yield Wrap(start, end, "<div>", "</div>")


def _blocks(edition: Edition) -> Iterator[Wrap]:
    for passage in edition.passages:
        name = "note" if passage.layer == NOTE else "p" if passage.heading_level is None else "head"
        yield Wrap(*passage.extent(0, len(passage.starts)), f"<{name}>", f"</{name}>")


def _milestones(edition: Edition) -> Iterator[Wrap]:
    chapter = page = None
    starts = {milestone.offset: milestone for milestone in edition.milestones}
    for offset in sorted({*starts, *(passage.starts[0] for passage in edition.passages)}):
        tags = ""
        if edition.chapter(offset) != chapter:
            chapter = edition.chapter(offset)
            tags += f"<milestone{written({'unit': 'juan', 'n': chapter or ''})}/>"
        if offset in starts:
            if starts[offset].page != page:
                page = starts[offset].page
                tags += f"<pb{written({'n': page} if page else {})}/>"
            line = starts[offset].line
            tags += f"<lb{written({'n': line})}/>" if line else ""
        if tags:
            yield Wrap(offset, offset, tags)


def _signs(text: str, edition: Edition) -> Iterator[Wrap]:
    """The source's own markup stays, as metamarks between the characters and as glyphs."""
    characters = sorted(
        (*passage.extent(at, at + 1), character)
        for passage in edition.passages
        for at, character in enumerate(passage.text)
    )
    done = 0
    for start, end, character in [*characters, (len(text), len(text), "")]:
        if text[done:start].strip(" \n"):
            yield Wrap(done, start, "<metamark>", "</metamark>")
        if character == GLYPH and end - start > 1:
            yield Wrap(start, end, "<g>", "</g>")
        elif end - start > 1:  # such as &amp; in wikitext
            yield Wrap(start, end, "<metamark>", f"</metamark>{_escape(character)}")
        done = end
