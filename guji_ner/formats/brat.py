"""brat's standoff format: the text in NAME.txt and its entities, in code points, in NAME.ann."""

import logging
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..documents.document import Document
from ..documents.marks import Span
from ..documents.source import Source, beside, load
from ..errors import GujiNerError
from .flat import flatten, unflatten

logger = logging.getLogger(__name__)

_ENTITY = re.compile(r"T\S*\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_LINE = re.compile("[^\r\n\v\f\x1c-\x1e\x85\u2028\u2029]+")


class _Entity(NamedTuple):
    """A line of the .ann file. `quoted` is its own copy of the text at its offsets."""

    line: int
    label: str
    fragments: list[tuple[int, int]]
    quoted: str

    def fits(self, text: str) -> bool:
        found = "".join(text[start:end] for start, end in self.fragments)
        return "".join(found.split()) == "".join(self.quoted.split())


def recognise(source: Source) -> bool:
    return is_text_of_a_pair(source.path)


def is_text_of_a_pair(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and beside(path, ".ann").is_file()


def read(source: Source) -> list[Document]:
    """Both files of the pair, whichever of them `source` is."""
    text = load(beside(source.path, ".txt"), source.encoding)
    annotations = load(beside(source.path, ".ann"), source.encoding)
    entities = list(_entities(annotations))
    # brat counts a BOM and carriage returns, but an editor may have added them afterwards.
    as_saved = text.raw != text.text and not all(entity.fits(text.text) for entity in entities)
    content = text.raw if as_saved else text.text
    for entity in entities:
        if not entity.fits(content):
            raise GujiNerError(
                f"{annotations.name}:{entity.line}: {text.name} does not have "
                f"{entity.quoted!r} at these offsets"
            )
    extents = [(min(e.fragments)[0], max(e.fragments)[1]) for e in entities]
    if as_saved:
        extents = _without_carriage_returns(content, extents)
    spans = [Span(*extent, e.label) for extent, e in zip(extents, entities, strict=True)]
    documents = unflatten(text.text, spans, text.name)
    if not any(document.edition for document in documents):
        for entity, (start, end) in zip(entities, extents, strict=True):
            if not entity._replace(fragments=[(start, end)]).fits(text.text):
                where = f"{annotations.name}:{entity.line}"
                logger.warning("%s: read as one entity, with the text between its parts", where)
    return documents


def _without_carriage_returns(raw: str, extents: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Offsets into the text as it was saved, as offsets into the text as it is read."""
    gone = [match.start() for match in re.finditer("^\ufeff|\r(?=\n)", raw, re.MULTILINE)]
    return [(s - bisect_left(gone, s), e - bisect_left(gone, e)) for s, e in extents]


def _entities(annotations: Source) -> Iterator[_Entity]:
    others = 0
    for number, line in enumerate(map(str.strip, annotations.lines), 1):
        match = _ENTITY.fullmatch(line)
        if match:
            pairs = (fragment.split() for fragment in match[2].split(";"))
            yield _Entity(number, match[1], [(int(s), int(e)) for s, e in pairs], match[3] or "")
        elif re.match(r"[REAMN#*]\S*\s", line):
            others += 1
        elif line:
            raise GujiNerError(
                f"{annotations.name}:{number}: expected `T1<TAB>TYPE START END<TAB>text`, "
                f"not {line[:40]!r}"
            )
    if others:
        logger.warning(
            "%s: %d relations, attributes or notes are not read", annotations.name, others
        )


def write(documents: Iterable[Document]) -> tuple[str, str]:
    """The content of the .txt file and of the .ann file."""
    lines: list[str] = []
    texts, before = [], 0
    for document in flatten(documents):
        for span in document.spans:
            whole = [(span.start, span.end)]
            parts = span.extra.get("fragments", whole) if document.edition else whole
            # An annotation is one line, so a name is also divided where the text has a line break.
            found = [m for start, end in parts for m in _LINE.finditer(document.text, start, end)]
            offsets = ";".join(f"{before + m.start()} {before + m.end()}" for m in found)
            quoted = " ".join(match.group() for match in found)
            lines.append(f"T{len(lines) + 1}\t{span.label} {offsets}\t{quoted}\n")
        texts.append(document.text)
        before += len(document.text)
    return "".join(texts), "".join(lines)
