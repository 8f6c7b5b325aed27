import json

import pytest
from helpers import columns, write
from hypothesis import given, settings
from hypothesis import strategies as st

from guji_ner import EntityMetric, GujiNerError
from guji_ner.documents.document import Document, read_tags
from guji_ner.evaluation.scores import score
from guji_ner.tags import tag_names

GOLD = columns(("王安石至蜀", "B-NR M-NR E-NR O S-NS"), ("齊攻長安", "S-NS O B-NS E-NS"))
PREDICTED = columns(("王安石至蜀", "M-NR M-NR E-NR O S-NS"), ("齊攻長安", "S-NR O B-NS E-NS"))


def test_scores_are_strict_and_broken_runs_count_apart(tmp_path, cli):
    files = write(tmp_path / "gold.txt", GOLD), write(tmp_path / "predicted.txt", PREDICTED)
    scores = json.loads(cli("score", *files, "--json").out)
    assert [scores[k] for k in ("precision", "recall", "f1")] == pytest.approx(
        [2 / 3, 2 / 4, 4 / 7]
    )
    assert {label: s["f1"] for label, s in scores["per_type"].items()} == {"NR": 0.0, "NS": 0.8}
    assert scores["ill_formed"] == {"gold": 0, "predicted": 1}
    report = cli("score", *files).out
    assert "| all  |     66.67 |  50.00 | 57.14 |    4 |         3 |" in report
    assert "1 predicted, 0 in the gold" in report


def test_formats_blocks_and_spacing_may_differ(tmp_path, cli):
    spans = [{"start": 0, "end": 4, "label": "NR"}, {"start": 9, "end": 11, "label": "NS"}]
    joined = write(
        tmp_path / "p.jsonl", json.dumps({"text": "王安 石至蜀\n齊攻長安", "spans": spans})
    )
    scores = json.loads(cli("score", write(tmp_path / "g.txt", GOLD), joined, "--json").out)
    assert (scores["precision"], scores["recall"]) == (1.0, 0.5)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ("\n" + GOLD.replace("攻", "伐"), "g.txt:8 has '攻', but p.txt:9 has '伐'"),
        (GOLD.removesuffix("安\tE-NS\n"), "g.txt:10 has '安', but p.txt:9 is the end of the text"),
        (GOLD + "也\tO\n", "g.txt:10 is the end of the text, but p.txt:11 has '也'"),
    ],
)
def test_differing_characters_are_refused(tmp_path, cli, monkeypatch, predicted, message):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "g.txt", GOLD)
    write(tmp_path / "p.txt", predicted)
    assert cli("score", "g.txt", "p.txt", status=1) == ("", f"error: the texts differ: {message}\n")


TAG = st.sampled_from(tag_names(["NR", "N-S"]))


@settings(max_examples=40)
@given(st.lists(st.lists(st.tuples(TAG, TAG, st.booleans()), min_size=1, max_size=30), min_size=1))
def test_the_metric_on_seqeval_agrees_with_the_command(rows):
    gold = [[wanted for wanted, _, _ in row] for row in rows]
    predicted = [[wanted if right else other for wanted, other, right in row] for row in rows]
    documents = (
        [Document("之" * len(t), *read_tags(t, [(i, i + 1) for i in range(len(t))])) for t in side]
        for side in (gold, predicted)
    )
    metric = EntityMetric(keep_in_memory=True)
    assert metric.compute(predictions=predicted, references=gold) == score(*documents)


def test_the_metric_takes_bioes_and_refuses_what_it_cannot_score():
    metric = EntityMetric()
    metric.add(prediction=["B-NR", "I-NR", "E-NR"], reference=["B-NR", "M-NR", "E-NR"])
    assert metric.compute()["f1"] == 1.0
    with pytest.raises(GujiNerError, match="2 tags for 1 references"):
        metric.compute(predictions=[["O", "O"]], references=[["O"]])
