import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import cross_entropy
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForTokenClassification,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
    pipeline,
)

from guji_ner import RobertaForBMESTagging, character_tokenizer

O, B, M, E, S = range(5)  # noqa: E741
X = -100
IDS = torch.tensor([[2, 20, 21, 22, 23, 3], [2, 30, 31, 32, 3, 0]])
MASK = (IDS != 0).long()
LABELS = torch.tensor([[X, B, M, E, O, X], [X, B, E, O, X, X]])
HEADS = [{"use_crf": crf, "use_bilstm": lstm} for crf in (True, False) for lstm in (True, False)]


@pytest.fixture
def new(backbone):
    def make(**settings):
        torch.manual_seed(0)
        model = RobertaForBMESTagging.from_encoder_pretrained(backbone, ["NR"], **settings)
        for parameter in model.crf.parameters() if model.crf else ():
            torch.nn.init.normal_(parameter)
        return model

    return make


@pytest.mark.parametrize("kind", ["backbone", "roberta_backbone"])
@pytest.mark.parametrize("layers", [1, 2])
def test_the_encoder_loads_exactly(request, kind, layers, tmp_path):
    folder = request.getfixturevalue(kind)
    ids = character_tokenizer(folder)(["蘇軾謫黃州", "蜀"], padding=True, return_tensors="pt")
    expected = AutoModel.from_pretrained(folder)(**ids, output_hidden_states=True).hidden_states
    model = RobertaForBMESTagging.from_encoder_pretrained(folder, ["NR"], encoder_layers=layers)
    model.save_pretrained(tmp_path)
    for copy in model, RobertaForBMESTagging.from_pretrained(tmp_path):
        hidden = copy(**ids, output_hidden_states=True).hidden_states
        torch.testing.assert_close(hidden, expected[: layers + 1], atol=0, rtol=0)
    assert str(folder) not in (tmp_path / "config.json").read_text()


@pytest.mark.parametrize(("kind", "longest"), [("backbone", 66), ("roberta_backbone", 64)])
def test_the_encoders_limit_is_known(request, kind, longest):
    model = RobertaForBMESTagging.from_encoder_pretrained(request.getfixturevalue(kind), ["NR"])
    assert model.config.window == longest - 2
    assert model(torch.full((1, longest), 9)).tags.shape == (1, longest)
    with pytest.raises(ValueError, match=f"at most {longest} ids"):
        model(torch.full((1, longest + 1), 9))


def test_a_random_encoder_is_an_error(backbone, trained, tmp_path):
    with pytest.raises(ValueError, match="from_encoder_pretrained"):
        RobertaForBMESTagging.from_pretrained(backbone)
    for source, load in [
        (backbone, lambda path: RobertaForBMESTagging.from_encoder_pretrained(path, ["NR"])),
        (trained, RobertaForBMESTagging.from_pretrained),
    ]:
        copy = shutil.copytree(source, tmp_path / source.name)
        weights = load_file(source / "model.safetensors")
        save_file(
            {k: v for k, v in weights.items() if "layer.1" not in k}, copy / "model.safetensors"
        )
        with pytest.raises(ValueError, match="left random"):
            load(copy)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"entity_types": "NR"}, "list of distinct names"),
        ({"entity_types": ["NR", "NR"]}, "list of distinct names"),
        ({"entity_types": []}, "list of distinct names"),
        ({"decoding": "beam"}, "decoding must be one of"),
        ({"encoder_layers": 3}, "from 1 to 2"),
        ({"use_cfr": False}, "unknown settings: use_cfr"),
        ({"format_version": 99}, "upgrade guji-ner"),
    ],
)
def test_bad_settings_are_refused(backbone, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        RobertaForBMESTagging.from_encoder_pretrained(
            backbone, **{"entity_types": ["NR"], **settings}
        )


def test_a_new_head_starts_small_and_a_saved_one_is_kept(backbone, tmp_path):
    for _ in range(10):
        model = RobertaForBMESTagging.from_encoder_pretrained(backbone, ["NR"], use_bilstm=True)
        for module in model.crf, model.bilstm, model.classifier:
            assert all(parameter.abs().max() < 0.3 for parameter in module.parameters())
    model.crf.transitions.data[B, E] = 1.5
    model.save_pretrained(tmp_path)
    loaded = RobertaForBMESTagging.from_pretrained(tmp_path)
    assert loaded.crf.transitions[B, E] == 1.5
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize("head", HEADS, ids=str)
def test_padding_changes_nothing_and_the_loss_is_per_labelled_position(new, head):
    model = new(**head)
    both = model(IDS, MASK, labels=LABELS)
    first, second = model(IDS[:1], labels=LABELS[:1]), model(IDS[1:, :5], labels=LABELS[1:, :5])
    torch.testing.assert_close(7 * both.loss, 4 * first.loss + 3 * second.loss)
    assert both.tags.tolist() == [first.tags[0].tolist(), [*second.tags[0].tolist(), X]]
    assert torch.equal(both.tags == X, LABELS == X)
    assert model.train()(IDS, MASK).tags is None


def test_it_takes_what_stock_token_classifiers_take(new):
    model = new()
    expected = model(IDS, MASK, labels=LABELS)
    embeddings = model.get_input_embeddings()(IDS)
    for inputs in (
        {"input_ids": IDS, "inputs_embeds": None, "position_ids": None},
        {"input_ids": IDS, "position_ids": torch.arange(6)[None]},
        {"inputs_embeds": embeddings},
    ):
        output = model(**inputs, attention_mask=MASK, labels=LABELS)
        torch.testing.assert_close(dict(output), dict(expected))
    assert torch.equal(model(inputs_embeds=embeddings[:1]).tags, expected.tags[:1])
    shifted = model(IDS, MASK, position_ids=torch.arange(1, 7)[None])
    assert not torch.allclose(shifted.logits, expected.logits)
    for inputs in {}, {"input_ids": IDS, "inputs_embeds": embeddings}:
        with pytest.raises(ValueError, match="either input_ids or inputs_embeds"):
            model(**inputs)


def test_without_a_crf_it_is_cross_entropy_and_argmax(new):
    output = new(use_crf=False, decoding="unconstrained")(IDS, MASK, labels=LABELS)
    torch.testing.assert_close(output.loss, cross_entropy(output.logits.mT, LABELS))
    assert torch.equal(output.tags, output.logits.argmax(2).where(LABELS != X, X))


@pytest.mark.parametrize("constrained_loss", [False, True])
def test_an_unknown_label_is_summed_over(new, constrained_loss):
    model = new(constrained_loss=constrained_loss)

    def probability(*labels):
        loss = model(IDS[:1], labels=torch.tensor([[X, *labels, X]]), num_items_in_batch=1).loss
        return loss.neg().exp().item()

    possible = [M] if constrained_loss else range(5)
    assert probability(B, X, E, O) == pytest.approx(
        sum(probability(B, t, E, O) for t in possible), 1e-4
    )
    assert probability(X, X, X, X) == 1.0


def test_impossible_labels_are_refused(new):
    with pytest.raises(ValueError, match="break the BMES grammar"):
        new(constrained_loss=True)(IDS[:1], labels=torch.tensor([[X, M, E, O, O, X]]))
    for labels in [O, O, O, O, O, X], [X, 5, O, O, O, X]:
        with pytest.raises(ValueError, match="labels must be"):
            new()(IDS[:1], labels=torch.tensor([labels]))


def test_allowed_tags_bind_loss_and_decoding(new):
    allowed = torch.ones(1, 6, 5, dtype=torch.bool)
    allowed[0, 2] = allowed[0, 3] = torch.arange(5) == M
    output = new(constrained_loss=True)(
        IDS[:1], labels=torch.tensor([[X, B, M, M, E, X]]), allowed_tags=allowed
    )
    assert output.tags.tolist() == [[X, B, M, M, E, X]]
    assert output.loss.item() == pytest.approx(0, abs=1e-6)


def test_the_decoding_can_be_changed_after_training(new, tmp_path):
    model = new(use_crf=False)
    model.classifier.weight.data.zero_()
    model.classifier.bias.data = torch.tensor([0.0, 2, 3, 1, 0])
    model.save_pretrained(tmp_path)
    expected = {"constrained": [B, M, M, E], "greedy": [B, M, M, M], "unconstrained": [M] * 4}
    for decoding, tags in expected.items():
        model.config.decoding = decoding
        for copy in model, RobertaForBMESTagging.from_pretrained(tmp_path, decoding=decoding):
            assert copy(IDS[:1]).tags.tolist() == [[X, *tags, X]]
    assert not model.can_generate()


def test_auto_classes_and_config_equality(trained):
    for auto in AutoModel, AutoModelForTokenClassification:
        assert type(auto.from_pretrained(trained)) is RobertaForBMESTagging
    config = AutoConfig.from_pretrained(trained)
    assert config == AutoConfig.from_pretrained(trained)
    assert config != AutoConfig.from_pretrained(trained, decoding="greedy")
    assert config.id2label[1] == "B-NR"
    assert json.loads((trained / "config.json").read_text())["format_version"] == 4


def test_resized_embeddings_survive_saving(new, tmp_path):
    model = new()
    size = model.config.encoder_config.vocab_size + 3
    model.resize_token_embeddings(size, mean_resizing=False)
    model.save_pretrained(tmp_path)
    assert (
        RobertaForBMESTagging.from_pretrained(tmp_path).get_input_embeddings().num_embeddings
        == size
    )


@pytest.mark.parametrize("head", HEADS[:2], ids=str)
def test_bf16_leaves_the_crf_in_fp32(new, head, tmp_path):
    model = new(**head)
    model.save_pretrained(tmp_path)
    half = RobertaForBMESTagging.from_pretrained(tmp_path, dtype=torch.bfloat16)
    assert {p.dtype for p in half.encoder.parameters()} == {torch.bfloat16}
    assert torch.equal(half.crf.transitions, model.crf.transitions)
    losses = [m(IDS, MASK, labels=LABELS).loss for m in (half, model)]
    torch.testing.assert_close(*losses, atol=0.02, rtol=0)


@pytest.mark.parametrize("head", HEADS[:2], ids=str)
@pytest.mark.parametrize("offloaded", [(), ("crf", "classifier"), ("encoder", "bilstm")])
def test_device_map(new, backbone, head, offloaded, tmp_path):
    model = new(**head)
    model.save_pretrained(tmp_path / "model")
    places = {name: "disk" if name in offloaded else "cpu" for name, _ in model.named_children()}
    places = dict(sorted(places.items(), key=lambda item: item[1]))  # pipelines run on the first
    placed = RobertaForBMESTagging.from_pretrained(
        tmp_path / "model",
        device_map=places if offloaded else "auto",
        offload_folder=tmp_path / "x",
    )
    expected, actual = (m(IDS, MASK, labels=LABELS) for m in (model, placed))
    torch.testing.assert_close(dict(actual), dict(expected), check_device=False)
    tokenizer = character_tokenizer(backbone)
    expected, actual = (
        pipeline("ner", model=m, tokenizer=tokenizer)("蘇軾謫黃州" * 70) for m in (model, placed)
    )
    assert actual == [pytest.approx(entity, abs=1e-4) for entity in expected]


def test_the_stock_trainer_trains_it_and_gets_tags(new, backbone, tmp_path):
    tokenizer = character_tokenizer(backbone)
    rows = [
        {**tokenizer("蘇軾至"), "labels": [X, B, E, O, X]},
        {**tokenizer("召王安石"), "labels": [X, O, B, M, E, X]},
    ]
    arguments = TrainingArguments(
        tmp_path, max_steps=30, learning_rate=1e-2, use_cpu=True, save_strategy="no"
    )
    collator = DataCollatorForTokenClassification(tokenizer)
    trainer = Trainer(new(), arguments, data_collator=collator, train_dataset=rows)
    trainer.train()
    assert trainer.predict(rows).predictions.tolist() == [[X, B, E, O, X, X], [X, O, B, M, E, X]]
