"""A page holds its documents, so every command reads it."""

import re
from pathlib import Path

import pytest
from corrected_text import saved_by_page, shown
from helpers import ROOT, columns, with_names, write

import guji_ner
from guji_ner import Document, GujiNerError, Span
from guji_ner.documents.marks import Fact, Pause

FIRST_VERSION = Path(__file__).with_name("version-1")


def in_full(documents):
    return [
        (each, each.source, each.line, list(each.line_ends), [dict(s.extra) for s in each.spans])
        for each in documents
    ]


def test_it_gives_back_exactly_the_documents_that_it_was_made_from(tmp_path):
    books = with_names(guji_ner.read(ROOT / "examples/books"), NR="蘇轍 子由", NS="黃州")
    broken = write(tmp_path / "a.conll", columns(("蘇軾至蜀", "B-NR O O S-NS")))
    keyed = Document(
        '</script>\u2028\x85<script id="documents" 𠮷',
        (Span(0, 2, "NR", {"score": 0.123456789, "note": ["甲"]}),),
        extra={"id": 7},
        pauses=(Pause(3, "。"),),
        facts=(Fact(0, 2, "蘇軾", "age", 66, {}),),
    )
    documents = [*books, *guji_ner.read(broken), keyed, Document("")]
    for name in "page.html", "page.htm.gz", "page.txt":
        guji_ner.write(documents, tmp_path / name, "html")
        assert in_full(guji_ner.read(tmp_path / name)) == in_full(documents)


def test_an_edition_comes_out_of_it_as_from_its_own_file(cli, tmp_path):
    edition = ROOT / "examples/books/tei.xml"
    cli("convert", edition, "--output", tmp_path / "page.html")
    direct, by_page = (
        cli("convert", f, "--to", "tei").out for f in (edition, tmp_path / "page.html")
    )
    assert by_page == direct


def test_the_page_may_be_preferred_in_a_conflict(cli, tmp_path):
    found = [Document("蘇軾至", (Span(0, 2, "NR", {"score": 0.5}),), source="su.txt")]
    page = tmp_path / "page.html"
    guji_ner.write(found, page)
    first = saved_by_page(page, tmp_path / "1.json", [("蘇軾", "NS")])
    second = saved_by_page(page, tmp_path / "2.json", [("蘇軾", "NO")])
    guji_ner.write(guji_ner.correct(found, first), page, overwrite=True)
    cli("correct", page, second, "--prefer", page, "--output", tmp_path / "out.jsonl")
    assert shown(guji_ner.read(tmp_path / "out.jsonl")) == "蘇軾/NS!"


def test_a_folder_is_not_searched_for_pages(cli, tmp_path):
    write(tmp_path / "a.txt", "蘇軾至")
    cli("convert", tmp_path / "a.txt", "--output", tmp_path / "a.html")
    result = cli("convert", tmp_path)
    assert len(result.out.splitlines()) == 1
    assert "a.html is skipped: a page is read only if it is named" in result.err


def test_other_pages_are_refused_with_the_cause(cli, tmp_path):
    page, sample = tmp_path / "page.html", ROOT / "examples/sample.jsonl"
    guji_ner.write([Document("蘇軾至")], page)
    whole = page.read_text("utf-8")
    refusals = {
        "only those that guji-ner wrote": "<!doctype html><p>蘇軾至",
        "cut short or damaged": whole[:-60],
        "cut short or": whole[: whole.rindex('<script id="documents"')],
        "or damaged": re.sub(r"(?<=H4sI.{20}).{8}", "AAAAAAAA", whole),
        "format version 2, ": whole.replace('format-version="1"', 'format-version="2"'),
        "score page is written, not read": cli("score", sample, sample, "--to", "html").out,
    }
    for message, content in refusals.items():
        with pytest.raises(GujiNerError, match=message):
            guji_ner.read(write(page, content))


def test_a_page_of_release_0_1_gives_its_text_entities_and_decisions():
    documents = guji_ner.read(FIRST_VERSION / "page.html")
    assert shown(documents) == "元豐三年/T 蘇軾/NR! 黃州/NS 王安石/NR 江寧/NS 司馬光/NR 子由/NR"
    date = documents[0].spans[0]
    assert (date.first_day, date.given("from")) == ("1080-01-31", None)
    assert date.extra["ref"] == "page SAMPLE_001-1a, line 1"
    assert [each.extra.get("layer") for each in documents] == [None, "note", "note"]
    corrected = guji_ner.correct(documents, FIRST_VERSION / "saved.json")
    assert shown(corrected) == "元豐三年/T 蘇軾/NR! 黃州/NG! 王安石/NR! 司馬光/NR 子由/NR!"
    assert corrected[0].spans[3].identity == "王介甫"
