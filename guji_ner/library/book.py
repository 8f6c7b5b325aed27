"""One book as the rows that a library keeps of it."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from ..characters import visible
from ..documents.document import Document, origin
from ..documents.keys import FLOURISHED
from ..documents.kinds import PERSON
from ..documents.mention import Mention
from ..documents.running_text import RunningText
from ..lists.spellings import split_aliases
from ..resolution.gathering import mentions, year_alive
from ..resolution.lives.citing import cited_facts
from ..resolution.people.namesakes import Bearer, Namesakes, unnumbered
from ..resolution.people.personal_names import analysed
from ..tables.as_written import AS_WRITTEN
from ..tables.facts import COLUMNS, FACTS, table_rows
from ..tables.rows import MENTION_COLUMNS, mention_row
from .copies import work_in
from .database import searchable
from .likeness import witness_of
from .tenure import possible_years

_TABLE_CELLS = (*MENTION_COLUMNS[1:], AS_WRITTEN)
_FACT_CELLS = (*(column for column in COLUMNS[FACTS] if column != "file"), AS_WRITTEN)
_OF_FACTS = (*_FACT_CELLS, "folded_person", "folded_value", "first_year", "last_year")
_OF_MENTIONS = (
    *(*_TABLE_CELLS, "further", "entity", "paragraph", "position"),
    *("first_year", "last_year", "punctuated_before", "punctuated_after"),
)


class Book:
    def __init__(self, documents: list[Document]) -> None:
        name, source = origin(documents[0]), documents[0].source
        self.title = name if name == source else f"{name} from {source}"
        self.location = str(Path(source).resolve()) if Path(source).is_file() else ""
        self._text = RunningText(documents)
        self._pauses = dict(self._text.marks("pauses"))
        self.witness = witness_of(name, self._text.text, documents)
        self.work = work_in(documents, self._text)
        self._documents = documents
        self.mentions: list[Mention] = []
        """Once it is inserted, since who they are depends on whom the library has."""
        self._facts = list(cited_facts(documents)) if any(d.facts for d in documents) else []

    def insert(self, library: sqlite3.Connection, file_id: int, name: str) -> None:
        namesakes = Namesakes(partial(_bearers, library))
        self.mentions = list(mentions(self._documents, namesakes))
        if name != self.witness.name:  # or its 軾 would be the 軾 of the other book of this name
            old, new = f" in {self.witness.name}:", f" in {name}:"
            self.mentions = [replace(m, entity=m.entity.replace(old, new)) for m in self.mentions]
        texts = [passage.text for passage in self._text.passages]
        library.execute("INSERT INTO texts VALUES (?, ?)", (file_id, "\n".join(texts)))
        text = searchable("\n".join(map(visible, texts)))
        tagged = searchable("\n".join(mention.name for mention in self.mentions))
        library.execute(
            "INSERT INTO folded_texts VALUES (?, ?, ?)", (file_id, text.encode(), tagged.encode())
        )

        for table, columns, rows in (
            ("mentions", _OF_MENTIONS, self._mention_rows()),
            ("facts", _OF_FACTS, self._fact_rows()),
        ):
            quoted = "".join(f', "{column}"' for column in columns)
            library.executemany(
                f"INSERT INTO {table} (file, file_id{quoted}) VALUES (?, ?{', ?' * len(columns)})",
                ((name, file_id, *row) for row in rows),
            )
        names = {(each, mention.entity) for mention in self.mentions for each in _names(mention)}
        library.executemany(
            "INSERT OR IGNORE INTO names VALUES (?, ?, ?)",
            ((searchable(each), entity, file_id) for each, entity in names),
        )

    def _fact_rows(self) -> Iterator[tuple[object, ...]]:
        rows = table_rows(FACTS, self._facts)
        for cells, years in zip(rows, possible_years(self._facts), strict=True):
            yield (
                *(cells[column] for column in _FACT_CELLS),
                *(searchable(str(cells[column])) for column in ("person", "value")),
                *(years or (None, None)),
            )

    def _mention_rows(self) -> Iterator[tuple[object, ...]]:
        paragraphs = groupby(self.mentions, key=lambda mention: mention.paragraph)
        for number, (_, paragraph) in enumerate(paragraphs, 1):
            for mention in paragraph:
                cells, further = mention_row(mention), mention.further_keys
                yield (
                    *(cells[column] for column in _TABLE_CELLS),
                    json.dumps(further, ensure_ascii=False) if further else None,
                    *(mention.entity, number, mention.position),
                    *(mention.years or (None, None)),
                    *self._punctuated_context(mention),
                )

    def _punctuated_context(self, mention: Mention) -> tuple[str | None, str | None]:
        """With the model's pauses. The plain context stays, since corrections are placed by it."""
        if not self._pauses:
            return None, None
        text, pauses = self._text.text, self._pauses
        start, end = mention.offset, mention.offset + len(mention.words)
        before = range(start - len(visible(mention.before)), start)
        after = range(end, end + len(visible(mention.after)))

        def punctuated(stretch: range) -> str:
            return "".join([text[at] + pauses.get(at + 1, "") for at in stretch])

        return punctuated(before), pauses.get(end, "") + punctuated(after)


def _bearers(library: sqlite3.Connection, name: str) -> Iterator[Bearer]:
    """Those whom the library knows by a name. A year among their first mentions is enough."""
    called = "SELECT DISTINCT entity FROM names WHERE folded = ? AND entity NOT LIKE '% in %'"
    for (entity,) in library.execute(called, (searchable(name),)).fetchall():
        spelling, further = library.execute(
            "SELECT coalesce(identity, name), further FROM "
            "(SELECT identity, name, further FROM mentions WHERE entity = ? LIMIT 100) "
            "ORDER BY instr(further, ?) > 0 DESC LIMIT 1",
            (entity, FLOURISHED),
        ).fetchone()
        yield Bearer(entity, unnumbered(spelling), year_alive(json.loads(further or "{}")))


def _names(mention: Mention) -> list[str]:
    """All that finds a mention: 釋道安 is found as 道安, and 蘇軾 by his id or a listed alias."""
    given = (str(mention.keys[key]) for key in ("identity", "id") if mention.keys.get(key))
    names = [mention.name, *given, *split_aliases(str(mention.keys.get("aliases", "")))]
    if mention.kind == PERSON:
        cores = [analysed(name).core for name in names[:2]]
        names += [core for core in cores if len(core) > 1]
    return names
