"""A scholar's whole way with one book, by the commands and in a browser. Nothing may be lost."""

import csv
import io
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from corrected_text import saved
from helpers import ROOT, write

DATA = os.environ.get("GUJI_NER_DATA")


def real(name):
    path = Path(DATA or "", "editions", name)
    return pytest.param(path, marks=pytest.mark.skipif(not DATA, reason="GUJI_NER_DATA is not set"))


def emended(text, row):
    """With a character more, just after the name of this row."""
    markup = "(?:<[^>]*>|[\\s¶])*"
    words = markup.join(map(re.escape, row["name"] + row["after"][:1]))
    text, count = re.subn(words, r"\g<0>焉", text, count=1)
    assert count == 1
    return text


@pytest.mark.parametrize(
    "source",
    [
        ROOT / "examples/books/kanripo.txt",
        ROOT / "examples/books/tei.xml",
        real("KR2a0026/KR2a0026_002.txt"),
        real("dila_0816shiZhanRan.xml"),
    ],
    ids=lambda path: path.name,
)
def test_every_decision_outlasts_every_step(source, cli, visit, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    is_tei = source.suffix == ".xml"
    suffix = "xml" if is_tei else "jsonl"

    def rows(path):
        table = cli("convert", path, "--to", "csv").out.removeprefix("\ufeff")
        return list(csv.DictReader(io.StringIO(table)))

    def the_same(row, among):
        place = row["reference"], row["name"]
        return next((each for each in among if (each["reference"], each["name"]) == place), None)

    book = write(tmp_path / source.name, source.read_bytes())
    cli("tag", book, "--output", f"tagged.{suffix}")
    cli("resolve", f"tagged.{suffix}", "--output", f"resolved.{suffix}")
    cli("convert", f"resolved.{suffix}", "--output", "library.sqlite")
    first = rows(f"resolved.{suffix}")
    names = [row["name"] for row in first]
    once = [r for r in first if names.count(r["name"]) == 1 and len(r["name"]) > 1]
    people = (row for row in once if row["type"] == "NR")
    person, deleted, *_ = sorted(people, key=lambda row: bool(row["id"]))
    place, *_ = (row for row in once if row["type"] == "NS")
    date, *_ = (row for row in first if row["type"] == "T" and row["layer"] == "main")

    # One person names someone in the page, and dates a passage in a workbook.
    cli("convert", f"resolved.{suffix}", "--output", "page.html")
    user = visit()
    user.search(person["name"])
    user.mark(person["name"]).click()
    user.button("Correct this").click()
    user.page.get_by_label("Person", exact=True).fill("歐陽無名")
    user.button("Set person").click()
    user.save(tmp_path / "page.json")
    cli("convert", f"resolved.{suffix}", "--output", "book.xlsx")
    workbook = openpyxl.load_workbook("book.xlsx")
    headings = [cell.value for cell in workbook["mentions"][1]]
    for key, day in ("from", "0900-03-01"), ("to", "0900-12-01"):
        workbook["mentions"].cell(first.index(date) + 2, headings.index(key) + 1, day)
    workbook.save("book.xlsx")
    cli("correct", "page.html", "page.json", "book.xlsx", "--output", f"mine.{suffix}")

    # A second person has only two rows of the first table.
    theirs = saved([deleted | {"type": ""}, place | {"type": "NG"}], tmp_path / "theirs.csv")
    cli("correct", f"mine.{suffix}", theirs, "--output", f"both.{suffix}")

    if is_tei:
        write(tmp_path / "emended.xml", emended(Path("both.xml").read_text("utf-8"), deleted))
    else:
        write(book, emended(book.read_text("utf-8"), deleted))
        cli("tag", book, "--output", "anew.jsonl")
        cli("correct", "anew.jsonl", "both.jsonl", "--output", "emended.jsonl")
    cli("tag", f"emended.{suffix}", "--model", trained, "--output", f"again.{suffix}")
    better = write(tmp_path / "better.csv", f"name,id\n歐陽無名,P1\n{place['name']},G1\n")
    cli("resolve", f"again.{suffix}", "--authority", better, "--output", f"last.{suffix}")

    last = rows(f"last.{suffix}")
    assert {row["name"] for row in last if row["decided"]} == {
        each["name"] for each in (person, place, date)
    }
    assert the_same(deleted, last) is None
    assert the_same(person, last)["identity"] == "歐陽無名"
    assert the_same(person, last)["id"] in {"P1", person["id"] or "P1"}  # an edition's id may hold
    assert (the_same(place, last)["type"], the_same(place, last)["id"]) == (
        "NG",
        place["id"] or "G1",
    )
    assert (the_same(date, last)["from"], the_same(date, last)["year"]) == ("0900-03-01", "900")

    assert "replac" in cli("convert", f"last.{suffix}", "--output", "library.sqlite").err
    with closing(sqlite3.connect("library.sqlite")) as library:
        assert library.execute("SELECT count(*) FROM mentions").fetchone() == (len(last),)
    assert person["name"] in cli("find", "歐陽無名", "library.sqlite").out
