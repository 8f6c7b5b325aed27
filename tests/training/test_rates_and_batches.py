"""The default recipe's learning rates and batch sizes."""

import json

import pytest
from helpers import SAMPLE
from safetensors.torch import load_file

from guji_ner import GujiNerError, train
from guji_ner.documents.type_map import TypeMap
from guji_ner.training.backbone import describe_backbone
from guji_ner.training.plan import make_plan
from guji_ner.training.settings import apply_recipe


@pytest.mark.parametrize(("head", "crf"), [(7, 1), (7, 3), (1, 3)])
def test_the_head_and_its_crf_learn_faster_than_the_encoder(backbone, tmp_path, head, crf):
    """Adam's first step moves a weight by its learning rate."""
    one_step = {"max_steps": 1, "warmup_steps": 0, "weight_decay": 0, "dev_fraction": 0}
    rates = {"learning_rate": 1e-3, "head_rate": head, "crf_rate": crf}
    train(SAMPLE, tmp_path, backbone=backbone, **rates, **one_step)
    before, after = (load_file(folder / "model.safetensors") for folder in (backbone, tmp_path))
    name = "encoder.layer.0.output.dense.weight"
    moved = [after[f"encoder.{name}"] - before[f"bert.{name}"], after["classifier.bias"]]
    moved += [weights for key, weights in after.items() if key.startswith("crf.")]
    expected = [1e-3, 1e-3 * head] + [1e-3 * head * crf] * 3
    assert [step.abs().max().item() for step in moved] == pytest.approx(expected, rel=0.01)


def test_a_step_whose_sentence_was_read_with_an_earlier_one_does_no_harm(backbone, tmp_path):
    """Such a step has no label, so it must add no loss, and its gradient must be 0, not NaN."""
    alone = {"per_device_train_batch_size": 1, "drop_punctuation": 1, "max_steps": 12}
    logged = {"logging_steps": 1, "logging_nan_inf_filter": False, "save_steps": 12}
    train(SAMPLE, tmp_path, backbone=backbone, dev_fraction=0, **alone, **logged)
    state = json.loads((tmp_path / "checkpoint-12" / "trainer_state.json").read_bytes())
    steps = [(entry["loss"], entry["grad_norm"]) for entry in state["log_history"]]
    empty = [loss for loss, norm in steps if norm == 0]
    assert 0 < len(empty) < 12
    assert empty == pytest.approx([0] * len(empty), abs=1e-9)
    assert sum(loss > 1 and norm > 0 for loss, norm in steps) == 12 - len(empty)


def test_joined_sentences_go_in_smaller_batches_unless_told():
    def batch(context, **overrides):
        return apply_recipe("default", overrides, ["NR"], context)[1]["per_device_train_batch_size"]

    assert [batch(False), batch(True), batch(True, per_device_train_batch_size=9)] == [16, 4, 9]


@pytest.mark.parametrize(
    ("overrides", "encoder", "head"),
    [
        ({}, 5e-5, 2e-3),
        ({"encoder_layers": None}, 5e-5, 2e-3),
        ({"encoder_layers": 7}, 5e-5, 2e-3),
        ({"encoder_layers": 6}, 1e-4, 2e-3),
        ({"encoder_layers": 4, "learning_rate": 3e-5, "head_rate": 2}, 3e-5, 6e-5),
    ],
)
def test_a_backbone_cut_short_learns_faster_unless_told(overrides, encoder, head):
    settings, arguments = apply_recipe("default", overrides, ["NR"])
    rate = arguments["learning_rate"]
    assert (rate, rate * settings.head_rate) == pytest.approx((encoder, head))


@pytest.mark.parametrize(
    ("layers", "width", "rate"), [(12, 768, 5e-5), (6, 768, 1e-4), (12, 384, 1e-4), (4, 256, 4e-4)]
)
def test_the_rate_follows_the_backbones_size(layers, width, rate):
    settings, arguments = apply_recipe("default", {}, ["NR"], layers=layers, width=width)
    assert (arguments["learning_rate"], rate * settings.head_rate) == pytest.approx((rate, 2e-3))


def test_the_size_is_read_from_a_bare_encoder_and_from_a_tagger(backbone, trained):
    assert describe_backbone(str(backbone)) == (2, 32, ())
    assert describe_backbone(str(trained)) == (2, 32, ("NR", "NS", "T"))
    plan = make_plan(SAMPLE, None, "bundled", "default", {}, None, None, TypeMap())
    assert (plan.arguments["learning_rate"], plan.settings.head_rate) == (2e-4, 10)


def test_only_a_small_tagger_keeps_its_last_epoch_and_has_no_dropout(backbone, trained):
    def chosen(name, **overrides):
        plan = make_plan(SAMPLE, None, str(name), "default", overrides, None, None, TypeMap())
        return plan.settings.dropout, plan.arguments.get("load_best_model_at_end", True)

    assert (chosen(backbone), chosen(trained)) == ((0.1, True), (0.0, False))
    assert chosen(trained, dropout=0.2, load_best_model_at_end=True) == (0.2, True)
    large, arguments = apply_recipe("default", {}, ["NR"], layers=12, width=768, is_tagger=True)
    assert (large.dropout, arguments["learning_rate"]) == (0.1, 5e-5)


@pytest.mark.parametrize(
    ("name", "value"),
    [("drop_punctuation", 1.5), ("head_rate", 0), ("head_rate", float("nan")), ("crf_rate", -1)],
)
def test_a_value_out_of_range_is_refused(tmp_path, name, value):
    with pytest.raises(GujiNerError, match=f"{name} must be"):
        train(SAMPLE, tmp_path, **{name: value})
