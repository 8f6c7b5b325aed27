"""Column files: a character and its tag on each line, and a blank line between blocks."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from ..characters import VARIATION_SELECTORS, visible
from ..documents.document import Document, read_tags, tag_sequence
from ..documents.source import Source
from ..errors import GujiNerError
from ..tags import OUTSIDE

logger = logging.getLogger(__name__)

# B-NR or B_NR, and then NR-B or NR_B. BILOU's L and U are E and S.
_TAG = re.compile(r"O|([BIMESLU])[-_](\S+)|([^\s,;]+)[-_]([BIMESLU])", re.IGNORECASE)
_SAME_AS = {"L": "E", "U": "S"}
_BLANK_TOKEN = re.compile(r"(\s)[ \t]+(\S+)\s*")
_NO_ROW = re.compile(
    r"""-DOCSTART-        # CoNLL-2003's divider
      | sep=.$            # what tells Excel the separator
      | \#[ ]?[\w.]+[ ]=[ ]  # CoNLL-U's comments
      | "?(char|character|token|word|字|字符|詞|词)s?"?[\t ,;]  # a spreadsheet's heading row
        (.*[\t ,;])?"?(tag|label|ner|ner_tag|標籤|标签|標記|标记)s?"?\s*$""",
    re.VERBOSE | re.IGNORECASE,
)
_SPACED_DELIMITER = re.compile(r'(?:[^\s,;]+|"[,;]")(?:[,;] | +[,;][^\s,;])[^\t]*')
_ROW_TEXT = re.compile(f"[^\r\n][{VARIATION_SELECTORS}]*")
_SAMPLE = 200  # rows that show a file's layout


class Block(NamedTuple):
    """The rows between two blank lines, from `line` on."""

    line: int
    tokens: list[str]
    tags: list[str]


class _Layout(NamedTuple):
    """How many columns there are, and which have the token and the tag."""

    width: int
    token: int
    tag: int | None


def recognise(source: Source) -> bool:
    """Most rows have a tag, or all have a single character, as an EvaHan test input does."""
    rows = _first_rows(source)
    tagged = sum(any(map(_TAG.fullmatch, row[1:])) for row in rows if len(row) <= 12)
    if 2 * tagged > len(rows) and not any(_is_row_of_tags(row) for row in rows):
        return True
    return len(rows) > 1 and all(len(visible("".join(row))) == 1 for row in rows)


def _is_row_of_tags(row: Sequence[str]) -> bool:
    """A whole sentence and then all its tags, which is another format."""
    return sum(bool(_TAG.fullmatch(cell)) for cell in row) > 4


def _first_rows(source: Source) -> list[list[str]]:
    lines = (line.group() for line in re.finditer(".+", source.text))
    rows = (split_row(line) for line in lines if not _NO_ROW.match(line))
    return list(islice(filter(None, rows), _SAMPLE))


def read(source: Source) -> Iterator[Document]:
    """Each blank line ends a block, so extra ones give empty documents and can be written back."""
    layout = _layout(source)
    blocks = [Block(1, [], [])]
    for number, line in enumerate(source.lines, 1):
        where = f"{source.name}:{number}"
        columns = split_row(line)
        if layout.tag is None and line == "\u3000":  # an ideographic space is part of the text
            columns = [line]
        elif layout.tag is not None and columns in ([","], [";"]):  # an empty row of two cells
            columns = []
        if not columns or _NO_ROW.match(line):
            blocks.append(Block(number + 1, [], []))
            continue
        if len(columns) != layout.width:
            expected = {1: "1 column, as above", 2: "2 columns (character and tag)"}.get(
                layout.width, f"{layout.width} columns, as above"
            )
            raise GujiNerError(f"{where}: expected {expected}, found {len(columns)}: {line[:40]!r}")
        blocks[-1].tokens.append(columns[layout.token])
        tag = OUTSIDE if layout.tag is None else parse_tag(columns[layout.tag], where)
        blocks[-1].tags.append(tag)
    return documents(blocks, source.name, one_token_a_line=True)


def _layout(source: Source) -> _Layout:
    """Of more than two columns, the tag's is the last that mostly has tags."""
    rows = _first_rows(source)
    width = len(rows[0]) if rows else 1
    if width == 1 and not source.labelled:
        return _Layout(1, 0, None)
    if width <= 2:
        return _Layout(2, 0, 1)
    rows = [row for row in rows if len(row) == width]
    with_tags = [
        column
        for column in range(1, width)
        if 2 * sum(bool(_TAG.fullmatch(row[column])) for row in rows) > len(rows)
    ]
    if not with_tags:
        return _Layout(2, 0, 1)  # the first row is then refused, and quoted
    tag = with_tags[-1]
    if len(with_tags) > 1:
        logger.warning("%s: several columns hold tags; column %d is read", source.name, tag + 1)
    is_numbered = tag > 1 and len(rows) > 1 and all(re.fullmatch("[0-9]+", r[0]) for r in rows)
    return _Layout(width, 1 if is_numbered else 0, tag)


def split_row(line: str) -> list[str]:
    """Also as a spreadsheet saves it: with commas or semicolons between, and cells in quotes."""
    blank = _BLANK_TOKEN.fullmatch(line)
    if blank and _TAG.fullmatch(blank[2]):
        return [blank[1], blank[2]]
    if _SPACED_DELIMITER.fullmatch(line.strip()):  # 蘇, B-NR or 蘇 ,B-NR
        line = re.sub(" *([,;]) *", r"\1", line)
    cells = line.split()
    if len(cells) == 1:
        return _spreadsheet_cells(cells[0])
    return [c[1:-1].replace('""', '"') if len(c) > 2 and c[0] == c[-1] == '"' else c for c in cells]


def _spreadsheet_cells(row: str) -> list[str]:
    if len(row) > 1 and not row.strip(",;"):  # an empty row
        return []
    if len(row) > 200:  # prose
        return [row]
    for delimiter in ",;":
        if row[:2] in (2 * delimiter, '"' + delimiter) and _TAG.fullmatch(row[2:]):
            return [row[0], row[2:]]  # the character is a delimiter or a quote, saved bare
        cells = next(csv.reader([row], delimiter=delimiter))
        if any(map(_TAG.fullmatch, cells[1:])):
            return [cell for cell in cells if cell]
    return [row]


def parse_tag(tag: object, where: str) -> str:
    """Any spelling of a tag as O, or B-, M-, I-, E- or S- and its type."""
    match = _TAG.fullmatch(tag) if isinstance(tag, str) else None
    if not match:
        raise GujiNerError(
            f"{where}: unknown tag {tag!r}; expected O, or B-, M-, I-, E- or S- and a type"
        )
    position, label = match[1] or match[4], match[2] or match[3]
    if not position:
        return OUTSIDE
    if position.islower():
        position, label = position.upper(), label.upper()
    return f"{_SAME_AS.get(position, position)}-{label}"


def documents(blocks: Sequence[Block], source: str, one_token_a_line: bool) -> Iterator[Document]:
    """Blocks in BMES, BIOES or BIO. Where no tag is M or E, the last B or I of a run ends it."""
    positions = {tag[0] for block in blocks for tag in block.tags}
    bio = positions.isdisjoint("ME") and ("I" in positions or "S" not in positions)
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
        position = {"B": "B" if goes_on else "S", "I": "M" if goes_on else "E"}.get(tag[0], tag[0])
        converted.append(position + tag[1:])
    return converted


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Tags in BMES, with any broken runs as they were read."""
    import numpy as np  # only here, since it is slow to load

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
