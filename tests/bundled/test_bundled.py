"""The model that comes with the package, as someone with no model of their own meets it."""

import json

import pytest
from helpers import SAMPLE, triples, warm_python, write
from huggingface_hub import ModelCard

import guji_ner
from guji_ner.bundled import FOLDER
from guji_ner.documents.variants import old_forms


def names(documents):
    return [(d.text[s.start : s.end], s.label) for d in documents for s in d.spans]


def test_it_is_the_default_of_the_command(tmp_path):
    found = warm_python("-m", "guji_ner", "tag", "--text", "蘇軾謫黃州", cwd=tmp_path)
    assert triples(json.loads(found.stdout)["spans"]) == [(0, 2, "NR"), (3, 5, "NS")]


@pytest.mark.parametrize(
    "text",
    [
        "元豐三年，蘇軾謫黃州。王安石卒於江寧。",
        "元豐三年。蘇軾謫黃州。王安石卒於江寧。",
        "元豐三年蘇軾謫黃州王安石卒於江寧",
        "元丰三年，苏轼谪黄州。王安石卒于江宁。",
    ],
)
def test_it_reads_both_scripts_however_punctuated(text):
    found = [(len(name), label) for name, label in names(guji_ner.tag(text))]
    assert found == [(4, "T"), (2, "NR"), (2, "NS"), (3, "NR"), (2, "NS")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("丞相蕭何好讀《春秋》。", "丞相:NO 蕭何:NR 春秋:NB"),
        ("秦伐趙，圍邯鄲。", "秦:NS 趙:NS 邯鄲:NS"),
        ("開皇三年春正月，髙熲至淮隂。", "開皇三年春正月:T 髙熲:NR 淮隂:NS"),
        ("傷寒，頭痛發熱，桂枝湯主之。", "傷寒:ZD 頭痛:ZS 發熱:ZS 桂枝湯:ZF"),
        ("此氣血俱虛也，用人參、白朮。", "氣血俱虛:ZZ 人參:ZP 白朮:ZP"),
        ("灸肺俞、合谷各三壯。", "肺俞:ZA 合谷:ZA"),
    ],
)
def test_it_finds_every_type(text, expected):
    assert [":".join(found) for found in names(guji_ner.tag(text))] == expected.split()


def test_it_can_be_kept_to_the_three_types_that_it_first_had():
    ner = guji_ner.load(entity_types=["NR", "NS", "T"])
    found = names(guji_ner.tag("元豐三年，丞相王安石至江寧，讀《春秋》。", ner))
    assert found == [("元豐三年", "T"), ("王安石", "NR"), ("江寧", "NS")]


def test_a_listed_name_matches_its_old_forms():
    ner = guji_ner.load(force_names={"高陰": "NB"})
    assert ("髙隂", "NB") in names(guji_ner.tag("其地髙隂而寒。", ner))


def test_its_pipeline_takes_options():
    ner = guji_ner.load(force_names={"謫": "T"}, ignore_labels=["O", "NS"])
    assert triples(ner("蘇軾謫黃州")) == [(0, 2, "NR"), (2, 3, "T")]


def test_fine_tuning_starts_from_what_it_knows(tmp_path):
    scores = guji_ner.train(SAMPLE, tmp_path, dev=SAMPLE, backbone="bundled", max_steps=1)
    assert scores["f1"] > 0.6
    assert ModelCard.load(tmp_path / "README.md").data.base_model is None  # it is not on the Hub


def test_every_command_knows_its_name(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bundled").mkdir()
    text = write(tmp_path / "book.txt", "蘇軾謫黃州")
    assert "黃州" in cli("tag", text, "--model", "bundled").out
    found = cli("check", SAMPLE, "--vocabulary", "bundled", "--json")
    assert json.loads(found.out)["coverage"]["missing"] == []
    cli("export", "bundled", "--int8", "--output", "quick")
    assert names(guji_ner.tag("蘇軾謫黃州", "quick")) == [("蘇軾", "NR"), ("黃州", "NS")]
    assert ModelCard.load("quick/README.md").data.license == "cc-by-sa-4.0"


def test_a_model_in_a_folder_of_that_name_wins_only_when_named(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bundled").symlink_to(trained)
    widths = [guji_ner.load(*name).model.classifier.in_features for name in ((), ["bundled"])]
    assert widths == [256, 32]


def test_it_is_small_and_credits_its_sources():
    package = (path for path in FOLDER.parents[1].rglob("*") if path.suffix != ".pyc")
    assert sum(path.stat().st_size for path in package) < 50_000_000
    card = ModelCard.load(FOLDER / "README.md").text
    for credit in "Dharma Drum", "CBETA", "Kyoto", "Korean History", "language model", "CC BY-SA":
        assert credit in card


def test_it_marks_the_pauses_of_a_bare_text():
    marked = guji_ner.punctuate("貞觀三年二月戊寅以房玄齡為左僕射杜如晦為右僕射")
    assert marked == "貞觀三年二月戊寅，以房玄齡為左僕射，杜如晦為右僕射。"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("魏徴字玄成鉅鹿人也", ("魏徴", "NR")),
        ("癸酉契丹請降景子以柱國馮昱為汾州總管", ("景子", "T")),
        ("景辰幸洛陽", ("景辰", "T")),
        ("元豐三年.蘇軾謫黃州.", ("黃州", "NS")),
        ("所著有東坡志林五卷", ("東坡志林", "NB")),
    ],
)
def test_it_reads_the_habits_of_old_editions(text, expected):
    assert expected in names(guji_ner.tag(text))


def test_every_old_form_is_read_as_its_usual_character():
    ner = guji_ner.load()
    ids, rows = ner.tokenizer.get_vocab(), ner.model.folding.tolist()
    known = {form: usual for form, usual in old_forms().items() if usual in ids}
    assert len(known) > 1000
    assert [
        f for f, usual in known.items() if f not in ids or rows[ids[f]] != rows[ids[usual]]
    ] == []
