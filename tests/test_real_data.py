"""Real corpora, where GUJI_NER_DATA names the folder that holds `evahan2025` and `editions`."""

import json
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import ADDED

import guji_ner
from guji_ner.documents.passages import passages
from guji_ner.evaluation.scores import running_spans
from guji_ner.formats import read_labelled
from guji_ner.training.data import cut
from guji_ner.windows import CLOSING_MARKS, SENTENCE_ENDS, WINDOW

DATA = os.environ.get("GUJI_NER_DATA")
pytestmark = pytest.mark.skipif(not DATA, reason="GUJI_NER_DATA is not set")


@pytest.mark.parametrize("name", "ABC")
def test_no_entity_is_lost_to_length(name):
    path = Path(DATA, "evahan2025", f"{name}_train.txt")
    documents = read_labelled(path)
    pieces = [p for d in documents for p in cut(d, SENTENCE_ENDS, CLOSING_MARKS, WINDOW)]
    assert running_spans(pieces) == running_spans(documents)
    content = path.read_text("utf-8")
    assert len(running_spans(pieces)) == content.count("\tB-") + content.count("\tS-")


@pytest.mark.parametrize("name", "ABC")
@pytest.mark.parametrize(("kind", "form"), [("sequence", "conll"), ("raw", "text")])
def test_a_submission_lines_up_with_the_official_input(cli, trained, name, kind, form):
    given, sequence = (
        Path(DATA, "evahan2025", f"{name}_unlabelled_{k}.txt") for k in (kind, "sequence")
    )
    output = cli("tag", given, "--from", form, "--to", "conll", "--model", trained).out
    assert [line.partition("\t")[0] for line in output.splitlines()] == sequence.read_text(
        "utf-8"
    ).splitlines()


@pytest.mark.parametrize("book", ["KR2a0026", "KR2a0032", "KR3l0118", "KR6r0052", "KR6r0054"])
def test_every_chapter_of_a_kanripo_book_is_read(book, caplog):
    documents = guji_ner.read(Path(DATA, "editions", book))
    assert len(documents) == len(list(Path(DATA, "editions", book).glob("*.txt")))
    assert "WARNING" not in caplog.text
    for passage in passages(documents):
        assert not re.search(r"[()\[\]<>&*/¶]", passage.text)
        assert passage.extra["ref"].startswith(f"page {book}_")
        assert passage.extra["chapter"]


def test_kanripo_has_the_lines_that_cbetas_xml_has():
    (document,) = guji_ner.read(Path(DATA, "editions", "KR6r0052", "KR6r0052_001.txt"))
    lines = {
        "攝摩騰。本": "0322c, line 15",
        "卒於雒陽。有": "0323a, line 1",
        "安清字": "0323a, line 24",
    }
    for words, line in lines.items():
        assert document.edition.reference(document.text.index(words)).endswith(line)


def test_published_editions_go_round_the_loop(cli, trained, backbone, tmp_path):
    editions = tmp_path / "editions"
    shutil.copytree(Path(DATA, "editions"), editions, ignore=shutil.ignore_patterns("KR*"))
    for book in Path(DATA, "editions").glob("KR*"):
        shutil.copy(next(book.glob("*_001.txt")), editions)
    for form in "tei", "guner", "label-studio":
        cli("tag", editions, "--model", trained, "--to", form, "--output", tmp_path / form)
    assert len(list(editions.iterdir())) == 9
    for path in editions.iterdir():
        source = path.read_bytes().decode()
        tagged = tmp_path / "tei" / f"{path.stem}.xml"
        output, tree = tagged.read_bytes().decode(), ElementTree.parse(tagged)
        assert 'resp="#guji-ner"' in output
        if path.suffix == ".xml":
            assert ADDED.sub(r"\2", output) == source
        else:
            assert "".join(tree.find(".//{*}body").itertext()) == source
            inline = (tmp_path / "guner" / f"{path.stem}.guner").read_text("utf-8")
            assert re.sub(r"\{|\|[A-Z]+\}", "", inline) == source
    scores = cli("score", tmp_path / "guner", tmp_path / "label-studio", "--json").out
    assert json.loads(scores)["f1"] == 1.0
    corrected = "--train", tmp_path / "label-studio", tmp_path / "tei"
    cli(
        "train",
        *corrected,
        "--backbone",
        backbone,
        "--max_steps",
        1,
        "--output",
        tmp_path / "model",
    )
