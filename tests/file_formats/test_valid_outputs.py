import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from corrected_text import saved_by_page
from helpers import ROOT, write
from lxml.etree import DocumentInvalid
from marked_text import marked, resolved
from tei_schema import assert_valid_tei

import guji_ner
from guji_ner.evaluation.report import table
from guji_ner.formats import writing
from guji_ner.formats.terminal import concordance
from guji_ner.lists.authority import AuthorityList
from guji_ner.system.terminal_width import terminal_width

LIFE = (
    "蘇軾字子瞻，眉州眉山人。父洵。嘉祐二年進士。元豐三年，謫黃州，大喜。元祐四年，知杭州。"
    "王安石在江寧。建中靖國元年，卒於常州，年六十六。"
)
LIST = (
    'name,id,latitude,longitude\n蘇軾,3767,,\n黃州,https://example.org/p#1,30,114\n杭州,"a <b>",,\n'
)
EDITION = (
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>傳</title>'
    "</titleStmt><publicationStmt><p/></publicationStmt><sourceDesc><p/></sourceDesc></fileDesc>"
    f"</teiHeader><text><body><p>{LIFE}</p></body></text></TEI>"
).replace("王安石在", '<persName xml:id="w">王<lb/>安石</persName>在')


@pytest.mark.parametrize(("name", "content"), [("life.txt", LIFE), ("life.xml", EDITION)])
def test_tagged_resolved_and_corrected_tei_is_valid(tmp_path, name, content):
    tagged = guji_ner.tag(guji_ner.read(write(tmp_path / name, content)))
    guji_ner.write(tagged, tmp_path / "tagged.xml")
    linked = guji_ner.resolve(tagged, write(tmp_path / "list.csv", LIST))
    guji_ner.write(linked, tmp_path / "resolved.xml")
    changes = [("王安石", "NR", {"identity": "王荊公"}), ("大喜", "MOOD")], ["江寧"]
    saved = saved_by_page(tmp_path / "resolved.xml", tmp_path / "saved.json", *changes)
    corrected = guji_ner.correct(guji_ner.read(tmp_path / "resolved.xml"), saved)
    guji_ner.write(corrected, tmp_path / "corrected.xml")

    written = (tmp_path / "corrected.xml").read_text("utf-8")
    for part in 'source="guji-ner:', "from-iso=", 'key="3767"', "#guji-ner-user", "<?guji-ner":
        assert part in written
    assert "<listPerson" in written
    for step in "tagged", "resolved", "corrected":
        assert_valid_tei(tmp_path / f"{step}.xml")


@pytest.mark.parametrize(
    "book", sorted((ROOT / "examples" / "books").iterdir()), ids=os.path.basename
)
def test_the_example_books_give_valid_tei(tmp_path, book):
    guji_ner.write(guji_ner.resolve(guji_ner.tag(guji_ner.read(book))), tmp_path / "out.xml")
    assert_valid_tei(tmp_path / "out.xml")


def test_the_schema_can_refuse(tmp_path):
    assert_valid_tei(write(tmp_path / "a.xml", EDITION))
    with pytest.raises(DocumentInvalid):
        assert_valid_tei(write(tmp_path / "a.xml", EDITION.replace('xml:id="w"', 'when="x"')))


def test_gexf_has_only_the_attributes_of_its_version_and_no_two_alike(tmp_path):
    """No package carries GEXF's schema, so these are the rules of 1.2 for what is written."""
    allowed = {
        "gexf": {"version", "schemaLocation"},
        "meta": {"lastmodifieddate"},
        "creator": set(),
        "graph": {"defaultedgetype", "mode"},
        "attributes": {"class", "mode"},
        "attribute": {"id", "title", "type"},
        "attvalue": {"for", "value"},
        "node": {"id", "label"},
        "edge": {"id", "source", "target", "weight"},
    } | {name: set() for name in ("nodes", "edges", "attvalues")}
    authority = AuthorityList(write(tmp_path / "a.csv", "name,Mentions,x,X\n蘇軾,many,1,2\n"))
    guji_ner.write(resolved("[蘇軾]見[陸峻]", authority=[authority]), tmp_path / "a.gexf")
    elements = list(ElementTree.parse(tmp_path / "a.gexf").iter())
    for element in elements:
        names = {name.rpartition("}")[2] for name in element.attrib}
        assert names <= allowed[element.tag.rpartition("}")[2]]
    titles = [each.get("title") for each in elements if each.get("title")]
    assert {"mentions", "list_Mentions", "x", "list_X"} <= set(titles)
    assert len(set(map(str.lower, titles))) == len(titles)


def test_a_cell_that_excel_cannot_hold_is_reported(tmp_path, caplog):
    authority = AuthorityList(write(tmp_path / "a.csv", f"name,notes\n蘇軾,{'詩' * 40_000}\n"))
    guji_ner.write(resolved("[蘇軾]", authority=[authority]), tmp_path / "a.xlsx")
    (message,) = (each for each in caplog.messages if "32,767" in each)
    assert "cuts 1 in the column notes" in message


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("name", ["full.xlsx", "full.csv", "full.jsonl"])
def test_a_failed_write_gets_one_line_that_names_the_file(tmp_path, name):
    guji_ner.write([marked("[蘇軾]謫{黃州}。" * 200)], tmp_path / "in.jsonl")
    limited = (
        "import resource, signal, sys; from guji_ner.cli.main import main;"
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN);"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)); sys.exit(main())"
    )
    arguments = "convert", tmp_path / "in.jsonl", "--output", tmp_path / name
    run = subprocess.run(
        [sys.executable, "-Bc", limited, *arguments], capture_output=True, text=True
    )
    (line,) = run.stderr.splitlines()
    assert (run.returncode, name in line, "too large" in line) == (1, True, True)
    assert [each.name for each in tmp_path.iterdir()] == ["in.jsonl"]


def test_running_out_of_memory_gets_one_line(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "targets", lambda *_: bytearray(1 << 60))
    book = write(tmp_path / "a.txt", "蘇軾")
    assert cli("convert", book, status=1).err.startswith("error: memory ran out")


def test_chinese_lines_up_in_the_terminal():
    lines = table(["Type", "Count"], [["官名", 1], ["NR", 20], ["葛\U000e0100", 3]]).splitlines()
    assert len(set(map(terminal_width, lines))) == 1
    row = dict.fromkeys(("identity", "year", "file", "chapter", "heading", "reference", "type"), "")
    contexts = [("見", ""), ("a,1", ""), ("\u200b", "")]
    lines = concordance([row | {"name": "蘇軾"}] * 3, contexts, [None] * 3)
    assert {terminal_width(line.partition("【")[0]) for line in lines} == {30}
