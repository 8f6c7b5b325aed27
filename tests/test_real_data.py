"""The EvaHan 2025 files, where GUJI_NER_DATA names the folder that holds `evahan2025`."""

import os
from pathlib import Path

import pytest

from guji_ner.corpus.formats import read_labelled
from guji_ner.evaluation.scores import running_spans
from guji_ner.training.data import cut
from guji_ner.windows import CLOSING_MARKS, SENTENCE_ENDS, WINDOW

DATA = os.environ.get("GUJI_NER_DATA")
pytestmark = [
    pytest.mark.skipif(not DATA, reason="GUJI_NER_DATA is not set"),
    pytest.mark.parametrize("name", "ABC"),
]


def test_no_entity_is_lost_to_length(name):
    path = Path(DATA, "evahan2025", f"{name}_train.txt")
    documents = read_labelled(path)
    pieces = [p for d in documents for p in cut(d, SENTENCE_ENDS, CLOSING_MARKS, WINDOW)]
    assert running_spans(pieces) == running_spans(documents)
    content = path.read_text("utf-8")
    assert len(running_spans(pieces)) == content.count("\tB-") + content.count("\tS-")


@pytest.mark.parametrize(("kind", "form"), [("sequence", "conll"), ("raw", "text")])
def test_a_submission_lines_up_with_the_official_input(cli, trained, name, kind, form):
    given, sequence = (Path(DATA, "evahan2025", f"{name}_unlabelled_{k}.txt") for k in (kind, "sequence"))
    output = cli("tag", given, "--from", form, "--to", "conll", "--model", trained).out
    assert [line.partition("\t")[0] for line in output.splitlines()] == sequence.read_text("utf-8").splitlines()
