"""CSV for spreadsheets: every mention, or an index of names by frequency."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ..documents.document import Document
from ..documents.mentions import Mention, mentions


def write_mentions(documents: Iterable[Document]) -> Iterator[str]:
    rows = ([*m[:-1], "" if m.score is None else round(m.score, 4)] for m in mentions(documents))
    return _for_excel(Mention._fields, rows)


def write_index(documents: Iterable[Document]) -> Iterator[str]:
    by_name = defaultdict(list)
    for mention in mentions(documents):
        by_name[mention.name, mention.type].append((mention.file, mention.reference))
    rows = (
        [*key, len(places), len({file for file, _ in places}), *places[0]]
        for key, places in sorted(by_name.items(), key=lambda item: -len(item[1]))
    )
    return _for_excel(("name", "type", "count", "files", "first_file", "first_reference"), rows)


def _for_excel(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel reads UTF-8 as the system's code page
    for row in chain([header], rows):
        line = io.StringIO()
        csv.writer(line).writerow(map(_never_a_formula, row))
        yield line.getvalue()


def _never_a_formula(cell: object) -> object:
    risky = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if risky else cell
