"""The card and the licence that go with saved weights, the bundled model's above all."""

import json
import shutil

import pytest
import torch
from helpers import SAMPLE, warm_python, write
from huggingface_hub import ModelCard

import guji_ner
from guji_ner import RobertaForBMESTagging, RobertaForBMESTaggingConfig, character_tokenizer
from guji_ner.bundled import FOLDER
from guji_ner.hub.card import TrainingRecord, build_card
from guji_ner.origin import BASE_TERMS, point_example_at

SHARE_ALIKE = "cc-by-sa-4.0"


def test_the_bundled_folder_tags_as_remote_code(tmp_path):
    script = "import sys, transformers; print(transformers.pipeline("
    script += "'token-classification', sys.argv[1], trust_remote_code=True)('蘇軾謫黃州'))"
    assert "黃州" in warm_python("-c", script, FOLDER, cwd=tmp_path).stdout


def test_the_classes_know_the_name_bundled():
    types = RobertaForBMESTaggingConfig.from_pretrained("bundled").entity_types
    assert RobertaForBMESTagging.from_pretrained("bundled").config.entity_types == types
    model = RobertaForBMESTagging.from_encoder_pretrained("bundled", ["NR"]).eval()
    inputs = character_tokenizer("bundled")(["蘇軾謫黃州"], return_tensors="pt")
    assert model(**inputs).tags[0, 1:3].tolist() == [1, 3]


def test_weights_keep_their_card_only_until_they_change(tmp_path):
    model = guji_ner.load().model
    model.save_pretrained(tmp_path)
    own = point_example_at((FOLDER / "README.md").read_text("utf-8"), tmp_path.as_posix())
    assert (tmp_path / "README.md").read_text("utf-8") == own
    assert (tmp_path / "LICENSE.md").exists()
    assert guji_ner.tag("蘇軾謫黃州", tmp_path)[0].spans

    with torch.no_grad():
        model.classifier.bias[1] += 0.01
    model.save_pretrained(tmp_path)
    card = ModelCard.load(tmp_path / "README.md")
    assert (card.data.license, card.data.eval_results) == (SHARE_ALIKE, None)
    assert "Dharma Drum" not in card.text
    assert "Dharma Drum" in (tmp_path / BASE_TERMS).read_text("utf-8")


def test_another_setting_also_voids_the_scores_and_a_users_card_stays(trained, tmp_path):
    model = RobertaForBMESTagging.from_pretrained(trained)
    model.config.decoding = "greedy"
    model.save_pretrained(tmp_path)
    assert ModelCard.load(tmp_path / "README.md").data.eval_results is None
    assert str(trained.parent) not in (tmp_path / BASE_TERMS).read_text("utf-8")
    write(tmp_path / "README.md", "Mine")
    model.save_pretrained(tmp_path)
    assert (tmp_path / "README.md").read_text("utf-8") == "Mine"


def test_the_licence_passes_down_and_the_card_is_true(cli, tmp_path):
    child, student = tmp_path / "child", tmp_path / "student"
    quick = "--max_steps=2", "--logging_steps=1", "--save_steps=1", "--dev", SAMPLE
    flags = "--backbone=bundled", "--window=510", "--train", SAMPLE, "--output", child
    said = cli("train", *flags, *quick).err
    assert "step 2 of 2: loss" in said
    for noise in "Loading weights", "{'loss'", "mtime", "shards", "%|":
        assert noise not in said
    card = ModelCard.load(child / "README.md")
    window = json.loads((child / "config.json").read_bytes())["window"]
    assert json.loads((child / "training.json").read_bytes())["settings"]["window"] == window < 510
    for result in card.data.eval_results:
        assert result.metric_name.startswith("Strict entity")
        assert result.metric_value == round(result.metric_value, 4)

    cli("distill", child, "--raw", SAMPLE, "--layers=1", "--width=32", *quick, "--output", student)
    for folder in child, student:
        assert ModelCard.load(folder / "README.md").data.license == SHARE_ALIKE
        assert "Dharma Drum" in (folder / BASE_TERMS).read_text("utf-8")


@pytest.mark.parametrize(("types", "word"), [(["ZF", "ZS"], "桂枝湯"), (["NR", "OWN"], "蘇軾")])
def test_the_cards_example_suits_the_types(trained, tmp_path, types, word):
    config = RobertaForBMESTaggingConfig.from_pretrained(trained, entity_types=types)
    record = TrainingRecord(**json.loads((trained / "training.json").read_bytes()))
    card = build_card(config, record, tmp_path, "mit")
    (widget,) = card.data["widget"]
    assert word in widget["text"]
    assert widget["text"] in card.text


@pytest.mark.usefixtures("without_tracing")
def test_an_export_keeps_the_licence_of_a_model_that_a_script_saved(cli, trained, tmp_path):
    base = shutil.copytree(trained, tmp_path / "base")
    write(base / "README.md", f"---\nlicense: {SHARE_ALIKE}\n---\n# Base\n")
    RobertaForBMESTagging.from_encoder_pretrained(base, ["NR"]).save_pretrained(tmp_path / "own")
    character_tokenizer(base).save_pretrained(tmp_path / "own")
    cli("export", tmp_path / "own", "--output", tmp_path / "fast")
    assert ModelCard.load(tmp_path / "fast" / "README.md").data.license == SHARE_ALIKE
    assert "# Base" in (tmp_path / "fast" / BASE_TERMS).read_text("utf-8")
