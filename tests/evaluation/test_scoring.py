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
    metric = EntityMetric(experiment_id="refused")  # a refusal leaves its cache file locked
    metric.add(prediction=["B-NR", "I-NR", "E-NR"], reference=["B-NR", "M-NR", "E-NR"])
    assert metric.compute()["f1"] == 1.0
    with pytest.raises(GujiNerError, match="2 tags for 1 references"):
        metric.compute(predictions=[["O", "O"]], references=[["O"]])


BIO = ["B-NR", "I-NR", "B-NR", "O", "B-NS", "I-NS", "I-NS"]
BMES = ["B-NR", "E-NR", "S-NR", "O", "B-NS", "M-NS", "E-NS"]


@pytest.mark.parametrize(
    ("references", "predictions", "correct", "predicted", "broken"),
    [
        (BIO, BIO, 3, 3, 0),
        (BIO, BMES, 3, 3, 0),
        (BMES, BIO, 3, 3, 0),
        (BIO, ["O", "O", "B-NR", "O", "B-NS", "O", "O"], 1, 2, 0),
        (BIO, ["B-NR", "I-NR", "O", "O", "I-NS", "I-NS", "I-NR"], 1, 1, 2),
        ([tag.replace("M-", "I-") for tag in BMES], BIO, 0, 0, 3),  # BIOES, with no run ended
    ],
)
def test_the_metric_reads_bio(references, predictions, correct, predicted, broken):
    scores = EntityMetric().compute(predictions=[predictions], references=[references])
    assert (scores["gold"], scores["correct"], scores["predicted"]) == (3, correct, predicted)
    assert scores["ill_formed"] == {"gold": 0, "predicted": broken}


def test_the_metric_says_when_the_references_hold_no_entity(caplog):
    EntityMetric().compute(predictions=[["B-NR", "O"]], references=[["B-NR", "O"]])
    assert "no entity, only 1 ill-formed" in caplog.text


def test_a_type_that_the_gold_does_not_mark_is_not_judged(cli, tmp_path):
    def record(text, *spans, **keys):
        listed = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
        return json.dumps({"text": text, "spans": listed, **keys}) + "\n"

    gold = record("蘇軾至黃州", (0, 2, "NR"), marked_types=["NR"]) + record(
        "蘇轍至筠州", (0, 2, "NR")
    )
    found = record("蘇軾至黃州 蘇轍至筠州", (0, 2, "NR"), (3, 5, "NS"), (6, 8, "NR"), (9, 11, "NS"))
    files = write(tmp_path / "gold.jsonl", gold), write(tmp_path / "found.jsonl", found)
    scores = json.loads(cli("score", *files, "--json", "--mistakes").out)
    assert (scores["correct"], scores["predicted"], scores["errors"]["spurious"]) == (2, 3, 1)
    assert [mistake["text"] for mistake in scores["mistakes"]] == ["筠州"]
    page = cli("score", *files, "--to", "html").out
    assert (page.count("黃州</mark>"), page.count("筠州</mark>")) == (0, 1)
