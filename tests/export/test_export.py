import copy
import json
import shutil
import sys
from pathlib import Path

import pytest
import torch
from helpers import RECORDS, ROOT, WITHOUT_PACKAGE, cache_as_revision, triples, warm_python, write
from huggingface_hub.constants import HF_HUB_CACHE
from transformers import pipeline

from guji_ner import RobertaForBMESTagging, character_tokenizer
from guji_ner.export.quantisation import even_out
from guji_ner.hub.upload import files_to_publish
from guji_ner.training.vocabulary import fit_vocabulary

TEXTS = [record["text"] for record in RECORDS]
EXPECTED = [triples(record["spans"]) for record in RECORDS]


def test_int8_finds_the_same_entities_by_every_route(exported, cli, tmp_path):
    ner = pipeline("token-classification", model=str(exported))
    assert list(map(triples, ner(TEXTS))) == EXPECTED
    assert (
        triples(json.loads(cli("tag", "--model", exported, "--text", TEXTS[0]).out)["spans"])
        == EXPECTED[0]
    )
    ner.save_pretrained(tmp_path)
    assert pipeline("ner", str(tmp_path))(TEXTS) == ner(TEXTS)
    inputs = ner.tokenizer(TEXTS, padding=True, return_tensors="pt")
    assert torch.equal(copy.deepcopy(ner.model)(**inputs).tags, ner.model(**inputs).tags)

    graph = (exported / "model.onnx").read_bytes()
    assert b"MatMulInteger" in graph
    assert sys.prefix.encode() not in graph
    assert str(ROOT).encode() not in graph


def test_it_runs_without_the_package(exported):
    script = """
import json, transformers
ner = transformers.pipeline("token-classification", model=sys.argv[1], trust_remote_code=True)
print(json.dumps(ner(sys.argv[2])))"""
    output = warm_python("-c", WITHOUT_PACKAGE + script, exported, TEXTS[0]).stdout
    assert triples(json.loads(output)) == EXPECTED[0]


def test_its_card_and_files_are_fit_to_publish(exported):
    assert "model.onnx" in [path.name for path in files_to_publish(exported)]
    card = (exported / "README.md").read_text("utf-8")
    assert "quantised to int8" in card
    assert f'model="{exported}"' in card
    assert "model-index" not in card  # those scores are not this copy's


@pytest.mark.usefixtures("without_tracing")
def test_the_base_models_terms_are_those_of_the_model_exported(trained, cli, tmp_path):
    source = shutil.copytree(trained, tmp_path / "source")
    write(source / "LICENSE-base-model.md", "Share alike.")
    cache_as_revision(source, Path(HF_HUB_CACHE), "someone/with-terms", "main", "a" * 40)
    terms = tmp_path / "onnx" / "LICENSE-base-model.md"
    cli("export", "someone/with-terms", "--output", terms.parent)
    assert terms.read_text("utf-8") == "Share alike."
    cli("export", trained, "--output", terms.parent, "--overwrite")
    assert not terms.exists()


def test_fp32_equals_torch_with_roberta_a_bilstm_and_folding(roberta_backbone, cli, tmp_path):
    model = RobertaForBMESTagging.from_encoder_pretrained(roberta_backbone, ["NR"], use_bilstm=True)
    tokenizer = character_tokenizer(roberta_backbone)
    fit_vocabulary(model, tokenizer, "蘇軾噲")
    pipeline("ner", model=model, tokenizer=tokenizer).save_pretrained(tmp_path / "torch")
    cli("export", tmp_path / "torch", "--output", tmp_path / "onnx")
    other = RobertaForBMESTagging.from_pretrained(tmp_path / "onnx")
    for texts in [""], ["苏轼噲"], [*TEXTS, "之" * 62]:
        inputs = tokenizer(texts, padding=True, return_tensors="pt")
        attended = inputs.attention_mask.bool()
        torch.testing.assert_close(
            other(**inputs).logits[attended], model(**inputs).logits[attended]
        )


def test_evening_out_changes_no_result_and_tames_a_large_channel(trained):
    ner = pipeline("ner", str(trained))
    ner.model.encoder.embeddings.LayerNorm.weight.data[3] = 100
    inputs, seen = ner.tokenizer(TEXTS[1:2], return_tensors="pt"), []
    first = ner.model.encoder.encoder.layer[0].attention.self.query
    first.register_forward_pre_hook(lambda _, given: seen.append(given[0].abs().max()))
    before = ner.model(**inputs).logits
    even_out(ner.model, ner.tokenizer)
    torch.testing.assert_close(ner.model(**inputs).logits, before, atol=1e-3, rtol=0)
    assert seen[-1] < seen[0] / 4


def test_what_cannot_be_done_is_refused(exported, trained, cli, tmp_path, monkeypatch):
    assert "exported already" in cli("export", exported, "--output", tmp_path, status=1).err
    assert "not empty" in cli("export", trained, "--output", exported, status=1).err
    assert "of its own" in cli("export", trained, "--output", trained, "--overwrite", status=1).err
    with pytest.raises(ValueError, match="cannot be trained"):
        RobertaForBMESTagging.from_pretrained(exported).train()(torch.tensor([[2, 5, 3]]))

    shutil.copytree(exported, tmp_path / "part", ignore=shutil.ignore_patterns("*.onnx"))
    assert "model.onnx" in cli("tag", "--model", tmp_path / "part", "--text", "之", status=1).err
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "guji-ner[onnx]" in cli("tag", "--model", exported, "--text", "之", status=1).err
    assert "guji-ner[onnx]" in cli("export", trained, "--output", tmp_path / "new", status=1).err
