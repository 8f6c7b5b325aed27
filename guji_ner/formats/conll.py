"""Column files: a character and its tag on each line, and a blank line between blocks."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..characters import VARIATION_SELECTORS
from ..documents.document import Document, read_tags, tag_sequence
from ..documents.source import Source
from ..errors import GujiNerError
from ..tags import OUTSIDE

logger = logging.getLogger(__name__)

TAG = re.compile(r"O|[BIMES]-\S+", re.IGNORECASE)
_BLANK_TOKEN = re.compile(rf"(\s)[ \t]+({TAG.pattern})\s*", re.IGNORECASE)
_SPREADSHEET_ROW = re.compile(r"""([^\s,;]+|"[,;]"|[,;])[,;]("?(?:O|[BIMES]-[^\s,;"]+)"?)""", re.I)
_ROW_TEXT = re.compile(f"[^\r\n][{VARIATION_SELECTORS}]*")


class Block(NamedTuple):
    line: int
    tokens: list[str]
    tags: list[str]


def read(file: Source) -> Iterator[Document]:
    """Each blank line ends a block, so extra ones give empty documents and can be written back."""
    lines, source = file.lines, file.name
    first = next((line for line in lines if line.strip()), "")
    width = 2 if file.labelled or len(split_row(first)) > 1 else 1
    blocks = [Block(1, [], [])]
    for number, line in enumerate(lines, 1):
        columns = split_row(line)
        if width == 1 and line == "\u3000":  # an ideographic space is part of the text
            columns = [line]
        if not columns:
            blocks.append(Block(number + 1, [], []))
            continue
        if len(columns) != width:
            expected = "2 columns (character and tag)" if width == 2 else "1 column, as above"
            raise GujiNerError(
                f"{source}:{number}: expected {expected}, found {len(columns)}: {line[:40]!r}"
            )
        blocks[-1].tokens.append(columns[0])
        blocks[-1].tags.append(
            parse_tag(columns[1], f"{source}:{number}") if width == 2 else OUTSIDE
        )
    return documents(blocks, source, one_token_a_line=True)


def split_row(line: str) -> list[str]:
    """Also as a spreadsheet saves it: with a comma or semicolon between, and cells in quotes."""
    match = _BLANK_TOKEN.fullmatch(line) or _SPREADSHEET_ROW.fullmatch(line.strip())
    cells = match.groups() if match else line.split()
    return [c[1:-1].replace('""', '"') if len(c) > 2 and c[0] == c[-1] == '"' else c for c in cells]


def parse_tag(tag: object, where: str) -> str:
    if not isinstance(tag, str) or not TAG.fullmatch(tag):
        raise GujiNerError(
            f"{where}: unknown tag {tag!r}; expected O, or B-, M-, I-, E- or S- and a type"
        )
    return tag.upper() if tag[0].islower() else tag


def documents(blocks: Sequence[Block], source: str, one_token_a_line: bool) -> Iterator[Document]:
    """Blocks in BMES, BIOES or BIO. It is BIO if none of them has an M, E or S."""
    bio = not any(tag[0] in "MES" for block in blocks for tag in block.tags)
    for line, tokens, tags in blocks:
        ends = list(accumulate(map(len, tokens)))
        tags = _from_bio(tags) if bio else with_inside(tags, "M")
        spans, broken = read_tags(tags, list(zip([0, *ends], ends, strict=False)))
        line_ends = ends if one_token_a_line else ()
        yield Document("".join(tokens), spans, broken, {}, source, line, line_ends).checked()


def with_inside(tags: Sequence[str], prefix: str) -> list[str]:
    """Spell the middle of an entity as `prefix`: M in BMES, I in BIOES."""
    return [prefix + tag[1:] if tag[0] in "IM" else tag for tag in tags]


def _from_bio(tags: list[str]) -> list[str]:
    converted = []
    for tag, following in zip(tags, [*tags[1:], OUTSIDE], strict=False):
        goes_on = following == "I" + tag[1:]
        prefix = {"B": "B" if goes_on else "S", "I": "M" if goes_on else "E"}.get(tag[0], OUTSIDE)
        converted.append(prefix + tag[1:])
    return converted


def write(documents: Iterable[Document]) -> Iterator[str]:
    for index, document in enumerate(documents):
        if index:
            yield "\n"
        if "\n" in document.text or "\r" in document.text:
            logger.warning(
                "%s: a column file cannot hold this text's line breaks", document.where()
            )
        rows = list(_ROW_TEXT.finditer(document.text))
        starts = np.array([row.start() for row in rows], dtype=np.int64)
        for row, tag in zip(rows, tag_sequence(document, starts), strict=True):
            yield f"{row.group()}\t{tag}\n"
