"""A model with a companion, through every route that a model can take."""

import json
import os

import pytest
import torch
from helpers import (
    RECORDS,
    ROOT,
    SAMPLE,
    WITHOUT_PACKAGE,
    flags,
    in_two_processes,
    triples,
    warm_python,
    with_companion,
)
from safetensors.torch import load_file
from transformers import pipeline
from warm_process import TORCH_ALONE, WITH_TRANSFORMERS

import guji_ner
from guji_ner import RobertaForBMESTagging, character_tokenizer
from guji_ner.training.settings import apply_recipe

TEXTS = [record["text"] for record in RECORDS[:8]]
ONE_STEP = {"max_steps": 1, "warmup_steps": 0, "weight_decay": 0, "dev_fraction": 0}


@pytest.fixture(scope="module")
def folder(roberta_backbone, trained, tmp_path_factory):
    """Its encoder and its companion number the special tokens differently."""
    folder = tmp_path_factory.mktemp("companion")
    tokenizer = character_tokenizer(roberta_backbone)
    model = with_companion(roberta_backbone, tokenizer, trained)
    pipeline("ner", model=model, tokenizer=tokenizer).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def with_bundled(backbone, tmp_path_factory):
    """As training starts it."""
    folder = tmp_path_factory.mktemp("with-bundled")
    guji_ner.train(SAMPLE, folder, backbone=backbone, companion=True, learning_rate=0, **ONE_STEP)
    return folder


def logits(ner, text):
    return ner.model(**ner.tokenizer([text], return_tensors="pt")).logits[0, 1:-1]


def companions_logits(ner, text):
    inputs = ner.tokenizer([text], return_tensors="pt")
    return ner.model.companion(inputs["input_ids"], inputs["attention_mask"])[0, 1:-1]


def test_the_emissions_are_the_mean_of_the_two_taggers(folder, ner):
    both, alone = guji_ner.load(folder), guji_ner.load(folder)
    alone.model.companion = None
    for text in *TEXTS, "蘇𠀀軾":
        expected = (logits(alone, text) + logits(ner, text)) / 2
        torch.testing.assert_close(logits(both, text), expected, atol=1e-4, rtol=0)


def test_each_learns_as_if_the_other_were_not_there(folder):
    both, alone = (RobertaForBMESTagging.from_pretrained(folder) for _ in range(2))
    alone.companion = None
    inputs = character_tokenizer(folder)(["蘇軾謫黃州"], return_tensors="pt")
    for model in both, alone:
        model(**inputs, labels=torch.tensor([[-100, 1, 3, 0, 0, 0, -100]])).loss.backward()
    torch.testing.assert_close(2 * both.classifier.weight.grad, alone.classifier.weight.grad)
    assert both.companion.classifier.weight.grad.any()


def test_alone_padded_packed_and_exported_agree(folder, cli, tmp_path):
    cli("export", folder, "--output", tmp_path)
    ner, exported = guji_ner.load(folder), guji_ner.load(tmp_path)
    alone = torch.cat([logits(ner, text) for text in TEXTS])
    for each in ner, exported:
        packed = torch.cat([stretch.emissions for stretch in each.tagger().stretches(TEXTS)])
        torch.testing.assert_close(packed, alone, atol=1e-4, rtol=0)
    padded = ner.model(**ner.tokenizer(["蘇軾", TEXTS[0]], padding=True, return_tensors="pt"))
    torch.testing.assert_close(padded.logits[0, 1:3], logits(ner, "蘇軾"), atol=1e-4, rtol=0)


def test_a_text_longer_than_the_companion_takes_is_read_in_parts(folder):
    companion = RobertaForBMESTagging.from_pretrained(folder).companion
    ids = torch.randint(5, 50, (1, 150), generator=torch.Generator().manual_seed(0))
    parts = [companion(part, torch.ones_like(part)) for part in ids.split(66, dim=1)]
    whole = companion(ids, torch.ones_like(ids))
    torch.testing.assert_close(whole, torch.cat(parts, 1), atol=1e-4, rtol=0)


def test_embeddings_in_place_of_ids_go_to_the_encoder_alone(folder):
    model = RobertaForBMESTagging.from_pretrained(folder)
    ids = torch.tensor([[0, 7, 8, 2]])
    found = model(inputs_embeds=model.get_input_embeddings()(ids)).logits
    model.companion = None
    torch.testing.assert_close(found, model(ids).logits)


def test_a_token_added_later_is_unknown_to_the_companion(folder):
    ner = guji_ner.load(folder)
    before = companions_logits(ner, "蘇𠀀")
    ner.tokenizer.add_tokens(["𠀀"])
    ner.model.resize_token_embeddings(len(ner.tokenizer))
    torch.testing.assert_close(companions_logits(ner, "蘇𠀀"), before)


@pytest.mark.parametrize("options", [{"dtype": torch.bfloat16}, {"device_map": "auto"}])
def test_it_tags_alike_however_it_is_loaded(folder, options):
    expected = triples(guji_ner.load(folder)(TEXTS[0]))
    assert expected
    assert triples(guji_ner.load(folder, **options)(TEXTS[0])) == expected


@pytest.mark.parametrize("old_transformers", [False, True])
def test_it_runs_without_the_package(with_bundled, old_transformers):
    folder = os.environ.get("GUJI_NER_TRANSFORMERS_4")
    if old_transformers and not folder:
        pytest.skip("`make test` installs transformers 4.57 for this")
    env = {"PYTHONPATH": str(ROOT / folder)} if old_transformers else {}
    script = WITHOUT_PACKAGE + (
        "import json, transformers\n"
        "ner = transformers.pipeline('ner', sys.argv[1], trust_remote_code=True, device='cpu')\n"
        "print(json.dumps(ner('元豐三年，蘇軾謫黃州。')))"
    )
    imported = TORCH_ALONE if old_transformers else WITH_TRANSFORMERS
    found = json.loads(warm_python("-c", script, with_bundled, env=env, imported=imported).stdout)
    assert triples(found) == [(0, 4, "T"), (5, 7, "NR"), (8, 10, "NS")]


def test_it_starts_as_the_bundled_model_even_on_characters_that_the_backbone_lacks(with_bundled):
    ner, bundled = guji_ner.load(with_bundled), guji_ner.load()
    shared = [bundled.model.config.tag_ids[tag] for tag in ner.model.config.tags]
    text = "酈食其見沛公於高陽"
    torch.testing.assert_close(
        companions_logits(ner, text), logits(bundled, text)[:, shared], atol=1e-4, rtol=0
    )


def test_the_bundled_models_terms_go_with_its_weights(with_bundled, backbone, tmp_path):
    guji_ner.train(SAMPLE, tmp_path, backbone="bundled", **ONE_STEP)
    for folder in with_bundled, tmp_path:
        assert "CC BY-SA 4.0" in (folder / "LICENSE-base-model.md").read_text("utf-8")
        assert "(LICENSE-base-model.md)" in (folder / "README.md").read_text("utf-8")
    assert "companion" in (with_bundled / "README.md").read_text("utf-8")

    guji_ner.train(SAMPLE, tmp_path, backbone=backbone, overwrite=True, **ONE_STEP)
    assert "LICENSE-base-model.md" not in (tmp_path / "README.md").read_text("utf-8")
    assert not (tmp_path / "LICENSE-base-model.md").exists()


def test_a_backbone_keeps_its_own_companion_which_learns_at_its_own_rate(folder, tmp_path):
    rates = {"learning_rate": 1e-4, "head_rate": 40}
    guji_ner.train(SAMPLE, tmp_path, backbone=folder, companion=True, **rates, **ONE_STEP)
    before, after = (load_file(each / "model.safetensors") for each in (folder, tmp_path))
    # Adam's first step moves a weight by its learning rate.
    for key, rate in {
        "encoder.encoder.layer.0.output.dense.weight": 1e-4,
        "companion.encoder.encoder.layer.0.output.dense.weight": 4e-4,
        "companion.classifier.weight": 4e-3,
    }.items():
        assert (after[key] - before[key]).abs().max().item() == pytest.approx(rate, rel=0.05)


def test_two_processes_train_it_as_one_does(cli, folder, tmp_path):
    settings = {**ONE_STEP, "max_steps": 2, "optim": "sgd", "learning_rate": 1e-3, "dropout": 0}
    options = "--train", SAMPLE, "--backbone", folder, "--companion", "--use_cpu", *flags(settings)
    one, two = tmp_path / "one", tmp_path / "two"
    cli("train", *options, "--per_device_train_batch_size=4", "--output", one)
    in_two_processes(
        ROOT / "train.py", *options, "--per_device_train_batch_size=2", "--output", two
    )
    weights = (load_file(each / "model.safetensors") for each in (one, two))
    torch.testing.assert_close(*weights, atol=1e-5, rtol=0)


def test_it_can_be_left_behind(folder, tmp_path):
    guji_ner.train(SAMPLE, tmp_path, backbone=folder, companion=False, **ONE_STEP)
    assert guji_ner.load(tmp_path).model.companion is None
    assert not any("companion" in key for key in load_file(tmp_path / "model.safetensors"))


def test_adapting_gives_both_a_new_type(folder, ner, tmp_path):
    unchanged = {**ONE_STEP, "learning_rate": 0}
    guji_ner.train(SAMPLE, tmp_path, adapt=folder, rename_types={"NR": "PER"}, **unchanged)
    adapted, known = guji_ner.load(tmp_path), len(ner.model.config.tags)
    found = companions_logits(adapted, TEXTS[0])
    assert found.size(1) == known + 4
    torch.testing.assert_close(found[:, :known], logits(ner, TEXTS[0]), atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("recipe", "width", "wanted"),
    [("default", 768, True), ("default", 256, False), ("hua2025", 768, False)],
)
def test_only_a_wide_encoder_gets_one_by_default(recipe, width, wanted):
    assert apply_recipe(recipe, {}, ["NR"], width=width)[0].companion == wanted
