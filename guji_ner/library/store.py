"""A whole library in one SQLite file, which grows file by file. `search.py` finds names in it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..documents.document import Document, origin
from ..documents.kinds import PERSON
from ..documents.mention import Mention
from ..documents.passages import passages
from ..documents.variants import folded
from ..errors import GujiNerError
from ..lists.spellings import split_aliases
from ..resolution.gathering import mentions
from ..resolution.people.personal_names import analysed
from ..tables.rows import MENTION_COLUMNS, mention_row

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"guji")

# `mentions` has the columns of the CSV table, and then those that searching needs.
_SCHEMA = f"""
BEGIN;
CREATE TABLE files (
    file_id INTEGER PRIMARY KEY, file TEXT NOT NULL, location TEXT NOT NULL, digest TEXT NOT NULL
);
CREATE TABLE texts (
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    text TEXT NOT NULL  -- the running text, with a line for each paragraph and note
);
CREATE TABLE folded_texts (
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    text BLOB NOT NULL,  -- in UTF-8, which is searched faster than it could be decoded
    tagged BLOB NOT NULL  -- the name of every mention, one a line
);
CREATE TABLE mentions (
    file TEXT, reference TEXT, layer TEXT, type TEXT, "before" TEXT, name TEXT, "after" TEXT,
    score REAL, identity TEXT, id TEXT, "from" TEXT, "to" TEXT, reign TEXT, latitude REAL,
    longitude REAL, year INTEGER, basis TEXT, candidates TEXT, chapter TEXT, heading TEXT,
    line INTEGER, start INTEGER, "end" INTEGER,
    further TEXT,  -- an authority list's other columns, as a JSON object
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    entity TEXT NOT NULL,  -- the same for all mentions of one person, place or date
    paragraph INTEGER NOT NULL,  -- its number in the file
    position INTEGER NOT NULL,  -- in the paragraph
    first_year INTEGER, last_year INTEGER
);
CREATE TABLE names (
    folded TEXT NOT NULL, entity TEXT NOT NULL,
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    PRIMARY KEY (folded, entity, file_id)
) WITHOUT ROWID;
CREATE INDEX mentions_by_entity ON mentions (entity);
CREATE INDEX mentions_by_place ON mentions (file_id, paragraph, position);
CREATE INDEX names_by_file ON names (file_id);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class _File(NamedTuple):
    name: str
    read_from: str
    """Itself, or the JSON Lines file that its text was saved in."""

    @property
    def location(self) -> str:
        """What tells it from others of its name, such as the 001.txt of another book."""
        if Path(self.name).is_file():
            return str(Path(self.name).resolve())
        saved_in = Path(self.read_from)
        return f"{saved_in.resolve()}: {self.name}" if saved_in.is_file() else ""


def update(documents: Iterable[Document], path: Path) -> None:
    """Add each file, in place of what the library had from it. A file is added whole or not at
    all, so an interruption loses nothing but that file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with opened(path, writable=True) as library:
        added: dict[_File, int] = {}
        for file, group in groupby(documents, key=lambda each: _File(origin(each), each.source)):
            of_file = list(group)
            text = "\n".join(passage.text for passage in passages(of_file))
            with library:
                if file not in added:
                    added[file] = _replace_file(library, file, text)
                _add(library, added[file], text, list(mentions(of_file)))


@contextmanager
def opened(path: Path, writable: bool = False) -> Iterator[sqlite3.Connection]:
    """A library that this release can read. Any other database is refused, and left as it is."""
    if not writable and not path.is_file():
        raise GujiNerError(f"{path}: no such library; make one with --output {path.name}")
    address = f"{path.resolve().as_uri()}?mode={'rwc' if writable else 'rw'}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=60)) as library:
            if writable and not library.execute("SELECT 1 FROM sqlite_master").fetchone():
                library.executescript(_SCHEMA)
            (application,) = library.execute("PRAGMA application_id").fetchone()
            (version,) = library.execute("PRAGMA user_version").fetchone()
            if application != _APPLICATION_ID:
                raise GujiNerError(f"{path}: is not a library that guji-ner made")
            if version > FORMAT_VERSION:
                raise GujiNerError(f"{path}: is in format {version}; upgrade guji-ner to open it")
            library.execute("PRAGMA foreign_keys = ON")
            yield library
    except sqlite3.Error as error:
        raise GujiNerError(f"{path}: {error}") from None


def searchable(text: str) -> str:
    """Folded, and without the spaces that may stand within a name."""
    return "\n".join("".join(line.split()) for line in folded(text).split("\n"))


def _replace_file(library: sqlite3.Connection, file: _File, text: str) -> int:
    """The earlier copy is the one from the same location, or with the same name and text."""
    name, location = file.name, file.location
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    library.execute(
        "DELETE FROM files WHERE (location = ? AND location != '') OR (file = ? AND digest = ?)",
        (location, name, digest),
    )
    row = library.execute("INSERT INTO files VALUES (NULL, ?, ?, ?)", (name, location, digest))
    assert row.lastrowid
    return row.lastrowid


def _add(library: sqlite3.Connection, file_id: int, text: str, found: list[Mention]) -> None:
    tagged = searchable("\n".join(mention.name for mention in found))
    library.execute("INSERT INTO texts VALUES (?, ?)", (file_id, text))
    library.execute(
        "INSERT INTO folded_texts VALUES (?, ?, ?)",
        (file_id, searchable(text).encode(), tagged.encode()),
    )

    (last,) = library.execute(
        "SELECT coalesce(max(paragraph), 0) FROM mentions WHERE file_id = ?", (file_id,)
    ).fetchone()
    paragraphs = groupby(found, key=lambda mention: mention.paragraph)
    rows = (
        _row(mention, file_id, number)
        for number, (_, paragraph) in enumerate(paragraphs, last + 1)
        for mention in paragraph
    )
    blanks = ", ".join("?" * (len(MENTION_COLUMNS) + 7))
    library.executemany(f"INSERT INTO mentions VALUES ({blanks})", rows)

    names = {(name, mention.entity) for mention in found for name in _names(mention)}
    library.executemany(
        "INSERT OR IGNORE INTO names VALUES (?, ?, ?)",
        ((searchable(name), entity, file_id) for name, entity in names),
    )


def _row(mention: Mention, file_id: int, paragraph: int) -> tuple[object, ...]:
    cells = mention_row(mention)
    further = mention.further_keys
    return (
        *(cells[column] for column in MENTION_COLUMNS),
        json.dumps(further, ensure_ascii=False) if further else None,
        file_id,
        mention.entity,
        paragraph,
        mention.position,
        *(mention.years or (None, None)),
    )


def _names(mention: Mention) -> list[str]:
    """All that finds a mention: 釋道安 is found as 道安, and 蘇軾 by his id or a listed alias."""
    given = (str(mention.keys[key]) for key in ("identity", "id") if mention.keys.get(key))
    names = [mention.name, *given, *split_aliases(str(mention.keys.get("aliases", "")))]
    if mention.kind == PERSON:
        cores = [analysed(name).core for name in names[:2]]
        names += [core for core in cores if len(core) > 1]
    return names
