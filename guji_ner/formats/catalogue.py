"""The table of formats. Help texts, the choice by suffix and warnings of loss derive from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ..documents.document import Document
from ..documents.source import MAX_BYTES, Source
from ..library import store
from ..tables import facts, geojson, network, rows, workbook
from . import (
    brat,
    cbeta,
    conll,
    doccano,
    docusky,
    guner,
    html,
    jsonl,
    kanripo,
    korean_annals,
    label_studio,
    markus,
    parquet,
    recognition,
    tei,
    terminal,
    text,
    wikitext,
    wrapped,
)


class Content(Enum):
    """What documents can have besides their text, named as a warning of its loss names it."""

    ENTITIES = "entities"
    SCORES = "scores"
    TEXT_KEYS = "texts' further keys"
    IDS_AND_DATES = "entities' ids or dates"
    SPAN_KEYS = "entities' further keys"
    DECISIONS = "records of what a person decided"
    TEI_MARKUP = "TEI files' markup"
    WIKI_MARKUP = "wiki pages' markup"
    TOOL_MARKUP = "other tools' markup"
    EDITION_MARKS = "editions' page, line and note marks"
    BROKEN_RUNS = "ill-formed runs of tags"


def _all_but(*lacking: Content) -> frozenset[Content]:
    return frozenset(Content) - set(lacking)


@dataclass(frozen=True, kw_only=True)
class Format:
    """One row of the table. A format that is written has one of the five kinds of writer."""

    name: str
    about: str
    suffixes: tuple[str, ...] = ()
    """These stand for this format: an output with one is written so, and an input is read so."""
    shared_suffixes: tuple[str, ...] = ()
    """These stand for another format, unless `recognise` knows an input as this one."""
    recognise: Callable[[Source], bool] | None = None
    read: Callable[[Source], Iterable[Document]] | None = None
    read_path: Callable[[Path, bool], Iterable[Document]] | None = None
    """For a file that is no text. The second argument says whether labels are needed."""
    max_bytes: int = MAX_BYTES
    write: Callable[[Iterable[Document]], Iterable[str]] | None = None
    write_bytes: Callable[[Iterable[Document]], bytes] | None = None
    write_into: Callable[[Iterable[Document], BinaryIO], None] | None = None
    write_pair: Callable[[Iterable[Document]], tuple[str, str]] | None = None
    """Gives the content of NAME.txt and of the file with this format's own suffix."""
    update: Callable[[Iterable[Document], Path, bool], None] | None = None
    """Adds to a file in place, or makes it. Only with --overwrite may that lose anything."""
    holds: frozenset[Content] = _all_but()
    """What survives writing. A view has the default: it is not meant to be read back."""
    takes_passages: bool = False
    """Its writer gets an edition's clean passages, and not its source."""
    is_sought: bool = True
    """A folder is searched for it. A page is not: it would repeat the texts that it was made of."""
    gathers: bool = False
    """All inputs belong in one file, so it is never written as one result for each."""

    @property
    def suffix(self) -> str:
        """The one that a result in an output folder gets."""
        return (*self.suffixes, *self.shared_suffixes)[0]

    @property
    def is_readable(self) -> bool:
        return bool(self.read or self.read_path)

    @property
    def is_writable(self) -> bool:
        return any((self.write, self.write_bytes, self.write_into, self.write_pair, self.update))


_ONLY_TEXT: frozenset[Content] = frozenset()
_INLINE = frozenset({Content.ENTITIES, Content.EDITION_MARKS})

# Inputs are recognised in this order, so a format stands before any that it could pass for.
_ROWS = (
    Format(
        name="label-studio",
        about="Label Studio's tasks",
        shared_suffixes=(".json", ".jsonl"),
        recognise=label_studio.recognise,
        read=label_studio.read,
        write=label_studio.write,
        holds=frozenset({Content.ENTITIES, Content.SCORES, Content.TEXT_KEYS}),
        takes_passages=True,
    ),
    Format(
        name="doccano",
        about="doccano's sequence labelling",
        shared_suffixes=(".jsonl", ".json"),
        recognise=doccano.recognise,
        read=doccano.read,
        write=doccano.write,
        holds=frozenset({Content.ENTITIES, Content.TEXT_KEYS}),
        takes_passages=True,
    ),
    Format(
        name="jsonl",
        about="a text and its spans on each line",
        suffixes=(".jsonl", ".json"),
        recognise=jsonl.recognise,
        read=jsonl.read,
        write=jsonl.write,
        holds=_all_but(Content.BROKEN_RUNS),
    ),
    Format(
        name="parquet",
        about="the records of jsonl as a table, for `datasets`",
        suffixes=(parquet.SUFFIX,),
        read_path=parquet.read,
        write_into=parquet.write,
        holds=_all_but(Content.BROKEN_RUNS),
    ),
    Format(
        name=markus.KIND,
        about="the HTML that MARKUS saves",
        shared_suffixes=(".html", ".htm", ".txt"),
        recognise=markus.recognise,
        read=markus.read,
        max_bytes=tei.MAX_BYTES,
    ),
    Format(
        name=docusky.KIND,
        about="DocuSky's DocuXml",
        shared_suffixes=(".xml", ".txt"),
        recognise=docusky.recognise,
        read=docusky.read,
        max_bytes=tei.MAX_BYTES,
    ),
    Format(
        name=korean_annals.KIND,
        about="the XML of the National Institute of Korean History",
        shared_suffixes=(".xml", ".txt"),
        recognise=korean_annals.recognise,
        read=korean_annals.read,
        max_bytes=tei.MAX_BYTES,
    ),
    Format(
        name="html",
        about="one page to read and correct, which holds its documents",
        suffixes=(".html", ".htm"),
        recognise=recognition.is_web_page,
        read=html.read,
        write=html.write,
        is_sought=False,
    ),
    Format(
        name="tei",
        about="TEI P5, such as CBETA's XML",
        suffixes=(".xml", ".tei"),
        recognise=tei.recognise,
        read=tei.read,
        max_bytes=tei.MAX_BYTES,
        write=tei.write,
        holds=_all_but(Content.TEXT_KEYS, Content.SPAN_KEYS, Content.BROKEN_RUNS),
    ),
    Format(
        name="brat",
        about="standoff annotations beside a .txt",
        suffixes=(".ann",),
        shared_suffixes=(".txt",),
        recognise=brat.recognise,
        read=brat.read,
        write_pair=brat.write,
        holds=_INLINE,
    ),
    Format(
        name="csv",
        about="a table of every mention",
        suffixes=(".csv",),
        recognise=recognition.is_table_of_mentions,
        write=rows.write_mentions,
    ),
    Format(
        name="index",
        about="a table of names by frequency",
        shared_suffixes=(".csv",),
        recognise=recognition.is_index_of_names,
        write=rows.write_index,
    ),
    Format(
        name="facts",
        about="a table of every fact of a life",
        shared_suffixes=(".csv",),
        write=partial(facts.write_table, facts.FACTS),
    ),
    Format(
        name="lives",
        about="a table of people with their homes, dates and kin",
        shared_suffixes=(".csv",),
        write=partial(facts.write_table, facts.LIVES),
    ),
    Format(
        name="appointments",
        about="a table of who was given which post, and when",
        shared_suffixes=(".csv",),
        write=partial(facts.write_table, facts.APPOINTMENTS),
    ),
    Format(
        name="guner",
        about="{蘇軾|PER} within the text",
        suffixes=(".guner",),
        shared_suffixes=(".txt",),
        recognise=guner.recognise,
        read=guner.read,
        write=guner.write,
        holds=_INLINE,
    ),
    Format(
        name="conll",
        about="a character and its tag on each line",
        suffixes=(".conll", ".bmes", ".bio", ".bioes", ".tsv"),
        shared_suffixes=(".txt", ".csv"),
        recognise=conll.recognise,
        read=conll.read,
        write=conll.write,
        holds=frozenset({Content.ENTITIES, Content.BROKEN_RUNS}),
        takes_passages=True,
    ),
    Format(
        name="kanripo",
        about="a file of the Kanseki Repository",
        shared_suffixes=(".txt",),
        recognise=kanripo.recognise,
        read=kanripo.read,
        holds=_ONLY_TEXT,
    ),
    Format(
        name="cbeta",
        about="CBETA's plain text",
        shared_suffixes=(".txt",),
        recognise=cbeta.recognise,
        read=cbeta.read,
        holds=_ONLY_TEXT,
    ),
    Format(
        name="wikitext",
        about="the source of a Wikisource page",
        suffixes=(".wiki", ".wikitext", ".mediawiki"),
        shared_suffixes=(".txt",),
        recognise=wikitext.recognise,
        read=wikitext.read,
        max_bytes=wikitext.MAX_BYTES,
        holds=_ONLY_TEXT,
    ),
    Format(
        name="wrapped",
        about="hard-wrapped text",
        shared_suffixes=(".txt",),
        recognise=wrapped.recognise,
        read=wrapped.read,
        holds=_ONLY_TEXT,
    ),
    Format(
        name="text",
        about="a text on each line",
        suffixes=(".txt",),
        read=text.read,
        write=text.write,
        holds=_ONLY_TEXT,
        takes_passages=True,
    ),
    Format(
        name="xlsx",
        about="a workbook of mentions, people, places, dates, lives, appointments and facts",
        suffixes=(".xlsx",),
        write_bytes=workbook.write,
    ),
    Format(
        name="gexf",
        about="a network of people, for Gephi",
        suffixes=(".gexf",),
        write_bytes=network.write_gexf,
        gathers=True,
    ),
    Format(
        name="graphml",
        about="the same network as GraphML",
        suffixes=(".graphml",),
        write_bytes=network.write_graphml,
        gathers=True,
    ),
    Format(
        name="geojson",
        about="a map of places, for QGIS",
        suffixes=(".geojson",),
        write=geojson.write,
        gathers=True,
    ),
    Format(
        name="sqlite",
        about="a library for `find`, which is added to",
        suffixes=(".sqlite", ".sqlite3", ".db"),
        update=store.update,
        gathers=True,
    ),
    Format(name="terminal", about="coloured text", shared_suffixes=(".txt",), write=terminal.write),
)

FORMATS = {row.name: row for row in _ROWS}
READABLE = sorted(row.name for row in _ROWS if row.is_readable)
WRITABLE = sorted(row.name for row in _ROWS if row.is_writable)
LABELLED = [name for name in READABLE if Content.ENTITIES in FORMATS[name].holds]
BY_SUFFIX = {suffix: row for row in _ROWS for suffix in row.suffixes}
SUFFIXES = {
    suffix: row.name for suffix, row in BY_SUFFIX.items() if row.is_readable and row.is_sought
}
"""The suffixes that a folder is searched for, and the format of each."""


def describe(names: Iterable[str]) -> str:
    """For a help text: each format with its suffixes and what it is."""
    named = (FORMATS[name] for name in names)
    return "; ".join(" ".join([row.name, *row.suffixes]) + f": {row.about}" for row in named)
