"""Loading a saved tagger with other settings, resizing it, and what must not load."""

import shutil

import pytest
import torch
from helpers import RECORDS, cache_as_revision, triples
from safetensors.torch import load_file, save_file
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from guji_ner import RobertaForBMESTagging, character_tokenizer


@pytest.mark.parametrize("part", ["classifier.", "crf.", "folding"])
def test_a_checkpoint_that_lacks_a_part_is_refused(trained, tmp_path, part):
    copy = shutil.copytree(trained, tmp_path / "copy")
    weights = load_file(trained / "model.safetensors")
    kept = {key: value for key, value in weights.items() if not key.startswith(part)}
    save_file(kept, copy / "model.safetensors")
    with pytest.raises(ValueError, match=f"such as {part}.*left random"):
        RobertaForBMESTagging.from_pretrained(copy)


def test_a_layer_that_was_never_trained_cannot_be_switched_on(trained):
    with pytest.raises(ValueError, match=r"such as bilstm.*use from_encoder_pretrained"):
        RobertaForBMESTagging.from_pretrained(trained, use_bilstm=True)


@pytest.mark.parametrize("loader", [RobertaForBMESTagging, AutoModelForTokenClassification])
def test_the_labels_follow_other_entity_types(trained, ner, loader):
    renamed = [label.lower() for label in ner.model.config.entity_types]
    model = loader.from_pretrained(trained, entity_types=renamed)
    assert (model.config.id2label[1], model.config.label2id["E-nr"]) == ("B-nr", 3)
    found = pipeline("ner", model=model, tokenizer=ner.tokenizer)("蘇軾謫黃州", names=["蘇軾"])
    assert {entity["entity_group"] for entity in found} == {"nr", "ns"}


def test_a_new_head_can_be_asked_for_as_with_stock_models(trained):
    model = RobertaForBMESTagging.from_pretrained(
        trained, entity_types=["X"], ignore_mismatched_sizes=True
    )
    assert (model.config.num_labels, model.config.id2label[4]) == (5, "S-X")
    assert torch.equal(model.crf.transitions, torch.zeros(5, 5))
    assert model.classifier.weight.abs().max() < 0.3


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"decoding": "beam"}, "decoding must be one of"),
        ({"score_temperature": 0}, "must be above 0"),
        ({"entity_types": "NR"}, "list of distinct names"),
        ({"num_labels": 2}, "follows from entity_types"),
        ({"id2label": {0: "O"}}, "follows from entity_types"),
    ],
)
def test_overrides_are_checked_as_settings_are(trained, override, message):
    with pytest.raises(ValueError, match=message):
        RobertaForBMESTagging.from_pretrained(trained, **override)


def test_an_overridden_window_still_fits_the_encoder(trained):
    assert RobertaForBMESTagging.from_pretrained(trained, window=9999).config.window == 64


def test_a_model_that_folds_can_be_given_new_tokens(trained, ner, tmp_path):
    model = RobertaForBMESTagging.from_pretrained(trained)
    tokenizer = AutoTokenizer.from_pretrained(trained)
    rows = model.get_input_embeddings().num_embeddings
    assert len(tokenizer) > rows
    assert tokenizer.add_tokens(["龘", "靐"]) == 2
    embeddings = model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    assert embeddings.num_embeddings == rows + 2
    model.save_pretrained(tmp_path)

    model = RobertaForBMESTagging.from_pretrained(tmp_path)
    assert model.folding[tokenizer.encode("龘靐")[1:-1]].tolist() == [rows, rows + 1]
    grown = pipeline("ner", model=model, tokenizer=tokenizer)
    first, _ = grown([RECORDS[0]["text"].replace("蘇軾", "苏轼"), "龘靐"])
    assert triples(first) == triples(RECORDS[0]["spans"])
    with pytest.raises(ValueError, match="cannot shrink"):
        model.resize_token_embeddings(rows)


@pytest.mark.parametrize("kind", ["backbone", "trained"])
def test_a_backbone_can_be_a_revision_in_a_cache(request, kind, tmp_path):
    folder = request.getfixturevalue(kind)
    cache_as_revision(folder, tmp_path, "someone/encoder", "old", "a" * 40)
    where = {"revision": "old", "cache_dir": tmp_path, "token": False}
    cached = RobertaForBMESTagging.from_encoder_pretrained("someone/encoder", ["NR"], **where)
    direct = RobertaForBMESTagging.from_encoder_pretrained(folder, ["NR"])
    torch.testing.assert_close(cached.encoder.state_dict(), direct.encoder.state_dict())
    tokenizer = character_tokenizer("someone/encoder", **where)
    assert tokenizer.encode("蘇軾") == character_tokenizer(folder).encode("蘇軾")
