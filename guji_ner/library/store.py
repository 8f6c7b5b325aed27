"""Adding books to a library, which holds each edition of a text once."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple

from ..documents.document import Document, by_origin
from ..errors import GujiNerError
from .book import Book
from .copies import Said, Work
from .database import opened, record_copy, recorded_copy, transaction
from .likeness import Witness

logger = logging.getLogger(__name__)

_MOST_CANDIDATES = 12


class _Held(NamedTuple):
    file_id: int
    witness: Witness
    work: Work


def update(documents: Iterable[Document], path: Path, overwrite: bool = False) -> None:
    """Add each book, in place of the library's copy unless that has more work in it.

    A book is added whole or not at all, so an interruption loses nothing but that book.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    unmerged = []
    with opened(path, writable=True) as library:
        for book in _books(documents):
            with transaction(library):
                if not _offer(library, book, overwrite):
                    unmerged.append(book.title)
    if unmerged:
        raise GujiNerError(
            f"{path}: left out {', '.join(unmerged)}. Give `guji-ner correct` the corrections of "
            "both copies and add its result, or pass --overwrite to give up those in the library"
        )


def _books(documents: Iterable[Document]) -> Iterator[Book]:
    """An edition is a book by itself. Other records go together by the file that they name."""
    for _, of_input in groupby(documents, key=lambda document: document.source):
        for of_file in by_origin(of_input).values():
            plain = [document for document in of_file if not document.edition]
            editions = ([document] for document in of_file if document.edition)
            books = map(Book, filter(None, [plain, *editions]))
            yield from (book for book in books if book.witness.text)


def _offer(library: sqlite3.Connection, book: Book, overwrite: bool) -> bool:
    """False if the book is left out though it has decisions that the library lacks."""
    similar = _similar(library, book.witness)
    same = [held for held in similar if held.witness.is_same_book(book.witness)]
    # A text without pages may fit two editions, and is then a copy of the nearer one alone.
    copies = [held for held in same if not held.witness.is_other_edition(same[0].witness)]
    losses = [loss for held in copies if (loss := _loss(held, book.work))]
    if losses and not overwrite:
        own = book.work.lacking_in(copies[0].work)
        has_own = f", and has {_listed(own)} of its own" if own else ""
        advice = "" if own else "; --overwrite replaces it"
        logger.warning("%s is not added: it %s%s%s", book.title, losses[0], has_own, advice)
        return not own

    library.executemany("DELETE FROM files WHERE file_id = ?", (held[:1] for held in copies))
    name = _free_name(library, book.witness.name)
    row = library.execute("INSERT INTO files VALUES (NULL, ?, ?)", (name, book.location))
    assert row.lastrowid
    record_copy(library, row.lastrowid, book.witness, book.work)
    book.insert(library, row.lastrowid, name)

    title = book.title if name == book.witness.name else f"{book.title} as {name}"
    if copies:
        _report_replacement(title, book, copies, losses)
    else:
        _report_addition(title, book, similar)
    return True


def _similar(library: sqlite3.Connection, witness: Witness) -> list[_Held]:
    """The books that share much of its text, the nearest first."""
    samples = witness.samples
    rows = library.execute(
        f"SELECT file_id FROM samples WHERE sample IN ({', '.join('?' * len(samples))}) "
        "GROUP BY file_id HAVING 3 * count(*) >= ? ORDER BY count(*) DESC LIMIT ?",
        (*samples, len(samples), _MOST_CANDIDATES),
    )
    held = [_Held(file_id, *recorded_copy(library, file_id)) for (file_id,) in rows.fetchall()]
    held.sort(key=lambda each: each.witness.name != witness.name)
    return sorted(held, key=lambda each: each.witness.difference(witness))


def _loss(held: _Held, work: Work) -> str | None:
    """What would be lost if a copy with this work took the place of the one that is held."""
    if lacking := held.work.lacking_in(work):
        return f"lacks {_listed(lacking)} that the library has in {held.witness.name}"
    if work.tagging < held.work.tagging:
        return f"is not tagged, and the library has the same text tagged, as {held.witness.name}"
    return None


def _listed(decisions: list[Said]) -> str:
    words = list(dict.fromkeys(said.words for said in decisions))
    shown = ", ".join(words[:3]) + ", …" * (len(words) > 3)
    return f"{len(decisions)} decision{'s' * (len(decisions) > 1)} (on {shown})"


def _free_name(library: sqlite3.Connection, name: str) -> str:
    """Two books of one name are told apart by a number, in citations and in a table of hits."""
    taken = library.execute("SELECT file FROM files WHERE instr(file, ?) = 1", (name,)).fetchall()
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(each for each in names if (each,) not in taken)


def _report_replacement(title: str, book: Book, copies: list[_Held], losses: list[str]) -> None:
    names = " and ".join(held.witness.name for held in copies)
    changed = copies[0].witness.difference(book.witness).characters
    how = f"which differs by about {changed} characters" if changed else "which has the same text"
    if not book.work.is_resolved and any(held.work.is_resolved for held in copies):
        losses = [*losses, "is not resolved, as that copy was"]
    if losses:
        logger.warning("replaced %s with %s, %s but %s", names, title, how, losses[0])
    else:  # An emended text is only likely to be the same book, so Python's callers hear of it too.
        level = logging.WARNING if changed else logging.INFO
        logger.log(level, "replaced %s with %s, %s", names, title, how)


def _report_addition(title: str, book: Book, similar: list[_Held]) -> None:
    mentions = f"{len(book.mentions)} mention{'s' * (len(book.mentions) != 1)}"
    nearest = similar[0].witness if similar else None
    if nearest and 2 * nearest.difference(book.witness).characters < len(book.witness.text):
        logger.info("added %s, with %s, as another edition of %s", title, mentions, nearest.name)
    else:
        logger.info("added %s, with %s", title, mentions)
