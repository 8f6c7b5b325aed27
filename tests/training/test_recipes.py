import json
from dataclasses import asdict, fields

import pytest
from helpers import SAMPLE

from guji_ner.training.settings import RECIPES, Settings, apply_recipe, choose_head

SHARED = {
    "bilstm": False,
    "loss": "plain",
    "encoder_layers": None,
    "dropout": 0.1,
    "sentence_ends": "。！？",
    "closing_marks": "」』”’",
    "window": 510,
    "context": False,
    "drop_punctuation": 0.0,
    "head_rate": 1.0,
    "crf_rate": 1.0,
    "fold": False,
    "calibrate": False,
    "companion": False,
    "lr_scheduler_type": "linear",
    "warmup_steps": 0.1,
    "weight_decay": 0.01,
}
PAPERS = {
    "lin2025": {
        "head": "crf",
        "decoding": "unconstrained",
        "dev_fraction": 0.05,
        "num_train_epochs": 50,
        "per_device_train_batch_size": 16,
        "gradient_accumulation_steps": 1,
        "learning_rate": 5e-5,
        "load_best_model_at_end": True,
    },
    "hua2025": {
        "head": "auto",
        "decoding": "greedy",
        "dev_fraction": 0.1,
        "num_train_epochs": 4,
        "per_device_train_batch_size": 8,
        "gradient_accumulation_steps": 2,
        "learning_rate": 2e-5,
        "fp16": True,
        "load_best_model_at_end": False,
    },
}


@pytest.mark.parametrize("recipe", PAPERS)
def test_no_later_improvement_reaches_a_papers_recipe(recipe):
    """A new setting fails here until both recipes switch it off."""
    settings, arguments = apply_recipe(recipe, {}, ["NR"])
    assert asdict(settings) | arguments == SHARED | PAPERS[recipe]
    assert {field.name for field in fields(Settings)} - set(RECIPES[recipe]) == {"encoder_layers"}


def test_set_c_has_its_own_sentence_rule_and_flags_override_it():
    assert apply_recipe("hua2025", {}, ["ZD", "ZS"])[0].closing_marks == ""
    assert apply_recipe("hua2025", {"closing_marks": "）"}, ["ZD"])[0].closing_marks == "）"


@pytest.mark.parametrize(
    ("types", "sentences", "head"),
    [(3, 11307, "crf"), (4, 10**6, "crf"), (6, 1313, "crf"), (6, 1314, "softmax")],
)
def test_gamma(types, sentences, head):
    assert choose_head(types, sentences)[0] == head


def test_a_recipe_trains_and_says_what_gamma_chose(cli, backbone, tmp_path):
    output = cli(
        *("train", "--recipe", "hua2025", "--train", SAMPLE, "--backbone", backbone),
        *("--output", tmp_path, "--max_steps", 1, "--rename-types", "NS=LOC", "--drop-types", "T"),
    )
    assert "chooses the crf head, because L = 9 tags is under 20" in output.err
    config = json.loads((tmp_path / "config.json").read_text())
    assert (config["use_crf"], config["decoding"]) == (True, "greedy")
    assert config["entity_types"] == ["LOC", "NR"]


@pytest.mark.parametrize(
    ("overrides", "backbone", "keeps_best"),
    [
        ({}, {"width": 768}, False),
        ({"metric_for_best_model": "recall"}, {"width": 768}, True),
        ({}, {"width": 256, "layers": 4}, True),
        ({}, {"width": 256, "layers": 4, "is_tagger": True}, False),
    ],
)
def test_which_epoch_the_default_recipe_keeps(overrides, backbone, keeps_best):
    _, arguments = apply_recipe("default", overrides, ["NR"], **backbone)
    assert arguments["load_best_model_at_end"] == keeps_best
