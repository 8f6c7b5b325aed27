"""A model with a table of phrases, through every route that a model can take."""

import pytest
import torch
from helpers import RECORDS, SAMPLE, with_lexicon
from safetensors.torch import load_file, save_file
from transformers import pipeline

import guji_ner
from guji_ner import RobertaForBMESTagging, character_tokenizer

TEXTS = [record["text"] for record in RECORDS[:8]]
PHRASES = ["蘇軾", "黃州", "王安石", "元豐三年"]
TABLE = ("lexicon.letters", "lexicon.keys", "lexicon.vectors")


@pytest.fixture(scope="module", params=["backbone", "roberta_backbone"])
def folder(request, tmp_path_factory):
    backbone = request.getfixturevalue(request.param)
    tokenizer = character_tokenizer(backbone)
    folder = tmp_path_factory.mktemp("lexicon")
    model = with_lexicon(backbone, tokenizer, PHRASES)
    pipeline("ner", model=model, tokenizer=tokenizer).save_pretrained(folder)
    return folder


only_bert = pytest.mark.parametrize("folder", ["backbone"], indirect=True)


def logits(ner, text):
    return ner.model(**ner.tokenizer([text], return_tensors="pt")).logits[0, 1:-1]


def assert_same_table(folder, weights):
    saved = load_file(folder / "model.safetensors")
    for key in TABLE:
        torch.testing.assert_close(weights[key], saved[key], atol=0, rtol=0)  # and in dtype


def test_only_listed_phrases_change_the_scores(folder):
    ner, without = guji_ner.load(folder), guji_ner.load(folder)
    without.model.lexicon = None
    torch.testing.assert_close(logits(ner, "軾蘇謫州"), logits(without, "軾蘇謫州"))
    assert not torch.allclose(logits(ner, "蘇軾謫州"), logits(without, "蘇軾謫州"), atol=1e-3)


def test_alone_packed_and_exported_agree(folder, cli, tmp_path):
    cli("export", folder, "--output", tmp_path)
    ner, exported = guji_ner.load(folder), guji_ner.load(tmp_path)
    alone = torch.cat([logits(ner, text) for text in TEXTS])
    for each in ner, exported:
        packed = torch.cat([stretch.emissions for stretch in each.tagger().stretches(TEXTS)])
        torch.testing.assert_close(packed, alone, atol=1e-5, rtol=0)


@only_bert
@pytest.mark.parametrize("options", [{}, {"dtype": torch.bfloat16}, {"device_map": "auto"}])
def test_the_table_keeps_its_integers(folder, tmp_path, options):
    model = RobertaForBMESTagging.from_pretrained(folder)
    halved = {k: v.half() if v.is_floating_point() else v for k, v in model.state_dict().items()}
    model.save_pretrained(tmp_path, state_dict=halved)
    loaded = RobertaForBMESTagging.from_pretrained(tmp_path, **options)
    assert_same_table(folder, loaded.state_dict())
    assert_same_table(folder, loaded.half().state_dict())


@only_bert
def test_it_can_be_offloaded(folder, tmp_path):
    ner = guji_ner.load(folder)
    places = {name: "cpu" for name, _ in ner.model.named_children()} | {"lexicon": "disk"}
    places = dict(sorted(places.items(), key=lambda item: item[1]))  # pipelines run on the first
    placed = guji_ner.load(folder, device_map=places, model_kwargs={"offload_folder": tmp_path})
    torch.testing.assert_close(logits(placed, TEXTS[0]), logits(ner, TEXTS[0]))


@only_bert
def test_what_would_leave_the_table_out_is_refused(folder, tmp_path):
    model = RobertaForBMESTagging.from_pretrained(folder)
    with pytest.raises(ValueError, match="looks phrases up by input_ids"):
        model(inputs_embeds=torch.zeros(1, 3, 32))
    model.save_pretrained(tmp_path)
    weights = load_file(folder / "model.safetensors")
    del weights["lexicon.keys"]
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(ValueError, match=r"such as lexicon\.keys"):
        RobertaForBMESTagging.from_pretrained(tmp_path)


@only_bert
def test_fine_tuning_keeps_the_table_and_trains_its_projection_with_the_encoder(folder, tmp_path):
    one_step = {"max_steps": 1, "warmup_steps": 0, "weight_decay": 0, "dev_fraction": 0}
    guji_ner.train(SAMPLE, tmp_path, backbone=folder, learning_rate=1e-3, head_rate=10, **one_step)
    before, after = (load_file(each / "model.safetensors") for each in (folder, tmp_path))
    assert_same_table(folder, after)
    # Adam's first step moves a weight by its learning rate.
    for key, rate in ("lexicon.projection.weight", 1e-3), ("crf.transitions", 1e-2):
        assert (after[key] - before[key]).abs().max().item() == pytest.approx(rate, rel=0.05)


@only_bert
def test_a_student_has_none(folder, cli, tmp_path):
    size = "--layers", 1, "--width", 32, "--max_steps", 1, "--dev-fraction", 0
    cli("distill", folder, "--raw", SAMPLE, "--output", tmp_path, *size)
    assert guji_ner.load(tmp_path).model.lexicon is None
