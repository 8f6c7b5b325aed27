"""The library's file: its tables, opening it, and bringing one of an earlier format up to date."""

import json
import logging
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from ..characters import PASSED_OVER, visible, wording
from ..documents.keys import DECIDED, checksum
from ..documents.variants import folded, old_forms
from ..errors import GujiNerError
from .copies import Said, Tagging, Work
from .likeness import Witness

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"guji")
_PATIENCE = 600  # seconds, for which another process may be adding its own book

_OF_FILE = "file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE"
_NEW_IN_MENTIONS = ("precision", "as_written", "punctuated_before", "punctuated_after")
_TABLES = {
    "files": "(file_id INTEGER PRIMARY KEY, file TEXT NOT NULL, location TEXT NOT NULL)",
    "texts": f"""({_OF_FILE},
        text TEXT NOT NULL  -- the running text, with a line for each paragraph and note
    )""",
    "folded_texts": f"""({_OF_FILE},
        text BLOB NOT NULL,  -- in UTF-8, which is searched faster than it could be decoded
        tagged BLOB NOT NULL  -- the name of every mention, one a line
    )""",
    "mentions": f"""(
        file TEXT, reference TEXT, layer TEXT, type TEXT, "before" TEXT, name TEXT, "after" TEXT,
        score REAL, identity TEXT, id TEXT, "from" TEXT, "to" TEXT, reign TEXT, latitude REAL,
        longitude REAL, year INTEGER, basis TEXT, candidates TEXT, chapter TEXT, heading TEXT,
        line INTEGER, start INTEGER, "end" INTEGER,
        further TEXT,  -- an authority list's other columns, as a JSON object
        {_OF_FILE},
        entity TEXT NOT NULL,  -- the same for all mentions of one person, place or date
        paragraph INTEGER NOT NULL,  -- its number in the file
        position INTEGER NOT NULL,  -- in the paragraph
        first_year INTEGER, last_year INTEGER,
        {", ".join(f"{column} TEXT" for column in _NEW_IN_MENTIONS)}
    )""",
    "names": f"""(
        folded TEXT NOT NULL, entity TEXT NOT NULL, {_OF_FILE},
        PRIMARY KEY (folded, entity, file_id)
    ) WITHOUT ROWID""",
    "facts": f"""(
        person TEXT, kind TEXT, value, relation TEXT, term TEXT, verb TEXT, place TEXT, manner TEXT,
        "from" TEXT, "to" TEXT, precision TEXT, year INTEGER, not_before TEXT, not_after TEXT,
        reference TEXT, file TEXT, "before" TEXT, words TEXT, "after" TEXT, basis TEXT,
        chapter TEXT, heading TEXT, id TEXT, latitude REAL, longitude REAL, decided TEXT,
        as_written TEXT, {_OF_FILE},
        folded_person TEXT NOT NULL, folded_value TEXT NOT NULL,
        first_year INTEGER, last_year INTEGER  -- in which it may have held
    )""",
    "copies": f"""({_OF_FILE} PRIMARY KEY,
        edition TEXT NOT NULL,  -- its pages and what its header states, in JSON
        work TEXT NOT NULL  -- how far it is tagged, and a person's decisions, in JSON
    )""",
    "samples": f"""(
        sample INTEGER NOT NULL, {_OF_FILE}, PRIMARY KEY (sample, file_id)
    ) WITHOUT ROWID""",
    "folding": "(signature TEXT NOT NULL)",
}
_INDEXES = {
    "mentions_by_entity": "mentions (entity)",
    "mentions_by_place": "mentions (file_id, paragraph, position)",
    "names_by_file": "names (file_id)",
    "facts_by_file": "facts (file_id, person)",
    "samples_by_file": "samples (file_id)",
    "texts_by_file": "texts (file_id)",
    "folded_texts_by_file": "folded_texts (file_id)",
}


@contextmanager
def opened(path: Path, writable: bool = False) -> Iterator[sqlite3.Connection]:
    """A library in today's format. Any other database is refused, and left as it is.

    Searching changes no file, so for that an older library is brought up to date in a copy.
    """
    if not writable and not path.is_file():
        raise GujiNerError(f"{path}: no such library; make one with --output {path.name}")
    try:
        with _connected(f"{path.resolve().as_uri()}?mode={'rwc' if writable else 'rw'}") as library:
            if writable:
                _bring_up_to_date(library, path)
            if writable or _is_up_to_date(library, path):
                yield library
                return
            logger.info("%s has an older format; `find` is slow until a book is added", path)
            with _connected("") as copy:
                library.backup(copy)
                _bring_up_to_date(copy, path)
                yield copy
    except sqlite3.Error as error:
        raise GujiNerError(f"{path}: {error}") from None


@contextmanager
def transaction(library: sqlite3.Connection) -> Iterator[None]:
    """It takes the lock before it reads, so that two processes never act on the same finding."""
    library.execute("BEGIN IMMEDIATE")
    with library:
        yield


def searchable(text: str) -> str:
    """Folded, and without the spaces and invisible characters that may stand within a name."""
    return "\n".join(map(wording, folded(text).split("\n")))


def record_copy(library: sqlite3.Connection, file_id: int, witness: Witness, work: Work) -> None:
    edition = json.dumps([witness.pages, witness.stated])
    library.execute("INSERT INTO copies VALUES (?, ?, ?)", (file_id, edition, json.dumps(work)))
    samples = ((sample, file_id) for sample in witness.samples)
    library.executemany("INSERT INTO samples VALUES (?, ?)", samples)


def recorded_copy(library: sqlite3.Connection, file_id: int) -> tuple[Witness, Work]:
    name, edition, work = library.execute(
        "SELECT file, edition, work FROM files JOIN copies USING (file_id) WHERE file_id = ?",
        (file_id,),
    ).fetchone()
    tagging, is_resolved, decisions, known_ids = json.loads(work)
    return (
        Witness(name, _running_text(library, file_id), *json.loads(edition)),
        Work(Tagging(tagging), is_resolved, [Said(*each) for each in decisions], known_ids),
    )


@contextmanager
def _connected(address: str) -> Iterator[sqlite3.Connection]:
    connection = sqlite3.connect(address, uri=True, timeout=_PATIENCE, isolation_level=None)
    with closing(connection):
        connection.execute("PRAGMA foreign_keys = ON")
        yield connection


def _version(library: sqlite3.Connection, path: Path) -> int:
    (application,) = library.execute("PRAGMA application_id").fetchone()
    (version,) = library.execute("PRAGMA user_version").fetchone()
    if application != _APPLICATION_ID:
        raise GujiNerError(f"{path}: is not a library that guji-ner made")
    if version > FORMAT_VERSION:
        raise GujiNerError(f"{path}: is in format {version}; upgrade guji-ner to open it")
    return int(version)


def _is_up_to_date(library: sqlite3.Connection, path: Path) -> bool:
    if _version(library, path) < FORMAT_VERSION:
        return False
    return library.execute("SELECT signature FROM folding").fetchall() == [(_folding_signature(),)]


def _bring_up_to_date(library: sqlite3.Connection, path: Path) -> None:
    with transaction(library):
        is_new = not library.execute("SELECT 1 FROM sqlite_master").fetchone()
        if not is_new and _is_up_to_date(library, path):
            return
        for name, columns in _TABLES.items():
            library.execute(f"CREATE TABLE IF NOT EXISTS {name} {columns}")
        for name, columns in _INDEXES.items():
            library.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {columns}")
        if not is_new and _version(library, path) == 1:
            _migrate_from_format_1(library)
        _fold_again(library)
        library.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        library.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _migrate_from_format_1(library: sqlite3.Connection) -> None:
    """It had no record of editions or decisions, so these are taken from what its rows show."""
    library.execute("ALTER TABLE files DROP COLUMN digest")
    for column in _NEW_IN_MENTIONS:
        library.execute(f"ALTER TABLE mentions ADD COLUMN {column} TEXT")
    for file_id, name in library.execute("SELECT file_id, file FROM files").fetchall():
        rows = library.execute(
            "SELECT reference, name, further, basis, score FROM mentions WHERE file_id = ?",
            (file_id,),
        ).fetchall()
        pages = (re.match("page (.+?)(?:, line |$)", row[0]) for row in rows)
        decided = [Said(row[1][:20]) for row in rows if json.loads(row[2] or "{}").get(DECIDED)]
        text = _running_text(library, file_id)
        witness = Witness(name, text, {page[1]: "" for page in pages if page}, {})
        tagging = Tagging.TAGGED if rows else Tagging.NONE
        if rows and name.lower().endswith(".xml") and all(row[4] is None for row in rows):
            tagging = Tagging.TAGGED if decided else Tagging.EDITIONS_OWN
        is_resolved = any(row[3] for row in rows)
        record_copy(library, file_id, witness, Work(tagging, is_resolved, decided, []))


def _fold_again(library: sqlite3.Connection) -> None:
    """A release that knows more variant forms would not find what an earlier one has folded."""
    library.create_function("searchable", 1, searchable)
    library.create_function("searchable_bytes", 1, lambda data: searchable(data.decode()).encode())
    library.execute(
        "UPDATE folded_texts SET text = searchable_bytes(text), tagged = searchable_bytes(tagged)"
    )
    library.execute(
        "UPDATE OR REPLACE names SET folded = searchable(folded) WHERE folded != searchable(folded)"
    )
    library.execute(
        "UPDATE facts SET folded_person = searchable(person), "
        "folded_value = searchable(CAST(value AS TEXT))"
    )
    library.execute("DELETE FROM folding")
    library.execute("INSERT INTO folding VALUES (?)", (_folding_signature(),))


@cache
def _folding_signature() -> str:
    return checksum(f"{PASSED_OVER.pattern}{sorted(old_forms().items())}")


def _running_text(library: sqlite3.Connection, file_id: int) -> str:
    parts = library.execute("SELECT text FROM texts WHERE file_id = ? ORDER BY rowid", (file_id,))
    return "".join(visible(text) for (text,) in parts)
