"""Real corpora, where GUJI_NER_DATA names the folder that holds `evahan2025` and `editions`."""

import json
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import ADDED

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


def test_published_editions_go_round_the_loop(cli, trained, backbone, tmp_path):
    editions = Path(DATA, "editions")
    for form in "tei", "guner", "label-studio":
        cli("tag", editions, "--model", trained, "--to", form, "--output", tmp_path / form)
    assert len(list(editions.iterdir())) == 4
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
