"""The paragraphs and headings that a print shows only by how its columns are filled.

They divide no passage. Notes follow their passage in the running text, so a new division would
move them, and with them the offsets of stored corrections. They are `Passage.breaks` instead.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from ..characters import visible
from ..documents.edition import GLYPH, MAIN, Break, Division, Edition
from ..documents.variants import folded
from .prints import NUMERAL, Column, usual_length

_FEWEST_COLUMNS = 8  # with fewer, nothing shows how long a full one is
_LONGEST_TITLE = 6  # columns
_LONGEST_NAME = 10
_AFTER_TITLE = f"(?:[并並有][序叙敘引銘]|{NUMERAL}+首|代作)"
_SPACED = re.compile(folded(f"\u3000(?![并並有\u3000]|凡?{NUMERAL}+首)"))  # as lists and verses are
_SURE_TITLE = re.compile(
    folded(
        "(?:[墓壙塔塼磚][誌志銘表碣碑記]{1,2}[文銘序]?|神道[碑表][銘文]?|[碑碣][銘文]|行[狀述]|家傳"
        f"|阡表|哀[辭詞]|{_AFTER_TITLE})$"
    )
)
_LIKELY_TITLE = re.compile(folded("[碑銘傳記序文贊讚賛辭賦書啟論說議疏表狀頌箴誄跋詩制]$"))


def add_breaks(edition: Edition, lines: Sequence[tuple[int, str]], known: Container[int]) -> None:
    """`lines` are the columns by their offsets in the source, and `known` those of headings."""
    columns = [(at, Column.of(line.replace("□", GLYPH))) for at, line in lines if line.strip()]
    breaks = dict(_breaks(columns, known))
    offsets = sorted(breaks)
    for passage in edition.passages:
        if passage.layer != MAIN or passage.heading_level is not None:
            continue
        starts = passage.starts
        first = max(bisect_right(offsets, starts[0]) - 1, 0)
        own = offsets[first : bisect_right(offsets, starts[-1])]
        # The last break before a passage concerns it only if it is that of its own first column.
        own = [at for at in own if at >= starts[0] or _opens_with(lines, at, starts[0])]
        levels = {bisect_left(starts, at): breaks[at] for at in own}
        passage.breaks = [Break(*each) for each in levels.items() if each != (0, None)]
        for opening, following in pairwise([*passage.breaks, Break(len(starts), None)]):
            if opening.heading_level:
                title = visible(passage.text[opening.offset : following.offset])
                heading = Division(starts[opening.offset], title, opening.heading_level)
                edition.headings.append(heading)
    edition.headings.sort(key=lambda heading: heading.offset)


def _opens_with(lines: Sequence[tuple[int, str]], column: int, character: int) -> bool:
    return lines[bisect_right(lines, character, key=lambda line: line[0]) - 1][0] == column


def _breaks(
    columns: list[tuple[int, Column]], known: Container[int]
) -> Iterator[tuple[int, int | None]]:
    """The columns that begin a paragraph or, with its level, a heading."""
    usual = usual_length(column for _, column in columns)
    full = sum(abs(column.length - usual) <= 2 for _, column in columns)
    if len(columns) < _FEWEST_COLUMNS or 3 * full < len(columns):
        return
    titled = (c for at, c in columns if at in known and _LIKELY_TITLE.search(folded(c.text)))
    indents_of_titles = {column.indent for column in titled}

    number, before = 0, Column(0, "", 0)
    while number < len(columns):
        at, column = columns[number]
        ahead = [each for _, each in columns[number : number + _LONGEST_TITLE + 1]]
        # A column that is one short has as often lost a character.
        is_new = before.length < usual - 1 or column.indent > before.indent
        may_be_title = is_new or _SPACED.search(folded(before.text))
        count = _title(ahead, usual, indents_of_titles) if may_be_title else 0
        count = count or int(_is_name_of_biography(ahead))
        if count and not any(own in known for own, _ in columns[number : number + count]):
            yield at, column.indent or 2
            number, before = number + count, Column(0, "", 0)
            continue
        if is_new:
            yield at, None
        number, before = number + 1, column


def _title(columns: list[Column], usual: int, indents_of_titles: set[int]) -> int:
    """How many of the first columns are the title of a piece, set lower than the text after it."""
    indent, text = columns[0].indent, ""
    for count, (column, following) in enumerate(pairwise(columns), 1):
        if not indent or column.indent < indent or _SPACED.search(folded(column.text)):
            return 0
        text += folded(visible(column.text))
        if following.indent < indent:
            is_likely = indent in indents_of_titles and _LIKELY_TITLE.search(text)
            return count if is_likely or _SURE_TITLE.search(text) else 0
        if column.length < usual - 1 and not re.fullmatch(folded(_AFTER_TITLE), following.text):
            return 0
    return 0


def _is_name_of_biography(columns: list[Column]) -> bool:
    """Some histories give the name a column of its own, and then begin with it again."""
    name = folded(visible(columns[0].text))
    if len(columns) < 2 or columns[1].indent > columns[0].indent:
        return False
    return 2 <= len(name) <= _LONGEST_NAME and folded(columns[1].text).startswith(name)
