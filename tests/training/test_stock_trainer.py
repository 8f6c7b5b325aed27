"""The model under transformers' own Trainer, with the scripts of docs/trainer.md."""

import re
import shutil

import numpy as np
import pytest
import torch
from datasets import Dataset
from helpers import RECORDS, ROOT, SAMPLE, cache_as_revision
from huggingface_hub import ModelCard
from peft import LoraConfig, get_peft_model
from transformers import (
    DataCollatorForTokenClassification,
    EvalPrediction,
    Trainer,
    TrainingArguments,
)

import guji_ner
from guji_ner import (
    Document,
    GujiNerError,
    RobertaForBMESTagging,
    Span,
    character_tokenizer,
    compute_metrics,
    training_features,
)
from guji_ner.training.settings import DEFAULT_BACKBONE

SCRIPTS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/trainer.md").read_text("utf-8"), re.S)


@pytest.fixture
def model(backbone):
    return RobertaForBMESTagging.from_encoder_pretrained(backbone, ["NR", "NS", "T"])


@pytest.fixture
def trainer_of(backbone, tmp_path):
    def make(model, **arguments):
        tokenizer = character_tokenizer(backbone)
        rows = training_features(SAMPLE, tokenizer, model.config)
        arguments = TrainingArguments(tmp_path, max_steps=2, save_strategy="no", **arguments)
        collator = DataCollatorForTokenClassification(tokenizer)
        return Trainer(model, arguments, collator, rows, rows, compute_metrics=compute_metrics)

    return make


@pytest.mark.parametrize(
    ("script", "folder"), list(zip(SCRIPTS, ["own", "lora"], strict=True)), ids=["full", "lora"]
)
def test_a_documented_script_learns_the_sample(script, folder, backbone, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(backbone, tmp_path / DEFAULT_BACKBONE)
    monkeypatch.chdir(tmp_path)
    longer = "num_train_epochs=25, learning_rate=2e-2"  # the tiny encoder has all to learn
    exec(re.sub("num_train_epochs=3(, learning_rate=1e-3)?", longer, script), {})
    ner = guji_ner.load(f"runs/{folder}")
    gold = guji_ner.read(SAMPLE)
    assert guji_ner.score(gold, guji_ner.tag([each.text for each in gold], ner))["f1"] > 0.7
    assert ner.model.crf.transitions.abs().max() > 0.1
    assert "`NR`, `NS`, `T`" in ModelCard.load(f"runs/{folder}/README.md").text


def test_training_passes_over_the_characters_that_tagging_does(model, backbone):
    tokenizer = character_tokenizer(backbone)
    plain = Document("蘇軾謫黃州", (Span(0, 2, "NR"), Span(3, 5, "NS")))
    with_marks = Document(
        "蘇\u200b軾ハ謫㆓黃州㆒ニ", (Span(0, 3, "NR"), Span(3, 4, "NR"), Span(6, 8, "NS"))
    )
    rows = [training_features(each, tokenizer, model.config) for each in (plain, with_marks)]
    assert rows[0].to_list() == rows[1].to_list()


def test_long_text_is_windowed_and_loses_nothing(model, backbone):
    tokenizer = character_tokenizer(backbone)
    spans = tuple(Span(at, at + 2, "NR") for at in range(0, 500, 5))
    rows = training_features(Document("蘇軾謫黃州" * 100, spans), tokenizer, model.config)
    assert max(map(len, rows["input_ids"])) <= model.config.window + 2
    tags = [model.config.tags[tag] for row in rows["labels"] for tag in row[1:-1]]
    assert tags == ["B-NR", "E-NR", "O", "O", "O"] * 100
    with pytest.raises(GujiNerError, match="has no type NB"):
        training_features(Document("春秋", (Span(0, 2, "NB"),)), tokenizer, model.config)


def test_a_corpus_that_marks_some_types_goes_through_the_stock_collator(model, backbone):
    tokenizer = character_tokenizer(backbone)
    records = [
        RECORDS[0] | {"marked_types": None},
        {"text": "蘇軾", "spans": [], "marked_types": ["T"]},
    ]
    rows = training_features(Dataset.from_list(records), tokenizer, model.config)
    batch = DataCollatorForTokenClassification(tokenizer)(list(rows))
    assert batch["marked_types"].tolist() == [[True] * 3, [False, False, True]]
    assert model(**batch).loss.isfinite()


def test_the_metrics_are_strict():
    wanted = np.array([[-100, 1, 3, 0, 8, -100], [-100, 5, 7, -100, -100, -100]])
    found = np.array([[-100, 1, 3, 0, 4, -100], [-100, 6, 7, -100, -100, -100]])
    scores = compute_metrics(EvalPrediction(found, wanted))
    assert scores == pytest.approx({"precision": 1 / 2, "recall": 1 / 3, "f1": 0.4})


def test_a_compiled_model_gives_the_same(trained, trainer_of):
    model = RobertaForBMESTagging.from_pretrained(trained)
    plain = trainer_of(model).evaluate()
    compiled = trainer_of(model, torch_compile_backend="aot_eager").evaluate()
    assert compiled["eval_f1"] == plain["eval_f1"] == 1
    assert compiled["eval_loss"] == pytest.approx(plain["eval_loss"], abs=1e-5)


def test_what_would_leave_the_crf_untrained_is_refused(model, trainer_of):
    with pytest.raises(ValueError, match="label_smoothing_factor"):
        trainer_of(model, label_smoothing_factor=0.1).train()
    lora = LoraConfig(task_type="TOKEN_CLS", target_modules=["query", "value"])
    with pytest.raises(ValueError, match="modules_to_save"):
        trainer_of(get_peft_model(model, lora)).train()


def test_without_a_crf_both_are_allowed(backbone, trainer_of):
    model = RobertaForBMESTagging.from_encoder_pretrained(
        backbone, ["NR", "NS", "T"], use_crf=False
    )
    lora = LoraConfig(task_type="TOKEN_CLS", target_modules=["query", "value"])
    before = model.classifier.weight.clone()
    trainer = trainer_of(get_peft_model(model, lora), label_smoothing_factor=0.1)
    trainer.train()
    assert not torch.equal(trainer.model.merge_and_unload().classifier.weight, before)


def test_saving_an_untrained_crf_says_so(model, caplog, tmp_path):
    model.save_pretrained(tmp_path)
    assert "the CRF is saved untrained" in caplog.text


def test_trainers_card_names_the_base_model(backbone, trainer_of, tmp_path):
    cache_as_revision(backbone, tmp_path / "cache", "some/encoder", "main", "a" * 40)
    types, cache = ["NR", "NS", "T"], tmp_path / "cache"
    model = RobertaForBMESTagging.from_encoder_pretrained("some/encoder", types, cache_dir=cache)
    model.save_pretrained(tmp_path / "saved")
    trainer_of(model).create_model_card(license="mit")
    for card in tmp_path / "README.md", tmp_path / "saved" / "README.md":
        assert ModelCard.load(card).data.base_model == "some/encoder"
