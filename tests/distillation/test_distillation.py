import json

import pytest
import torch
from helpers import (
    NAMES,
    RECORDS,
    ROOT,
    SAMPLE,
    WITHOUT_PACKAGE,
    flags,
    triples,
    warm_python,
    write,
)
from safetensors.torch import load_file
from transformers import pipeline

from guji_ner import Document, RobertaForBMESTagging, read, score, tag, train
from guji_ner.characters import CharacterIds
from guji_ner.cli.main import main
from guji_ner.distillation.soft_labels import SoftLabelExamples, StudentTrainer, targets
from guji_ner.distillation.student import StudentSize, new_student
from guji_ner.distillation.teacher import Teacher
from guji_ner.hub.loading import load_pipeline
from guji_ner.training.settings import Settings

TEXTS = [record["text"] for record in RECORDS]
SMALL = "--layers=1", "--width=32", "--dropout=0", "--no-fold"
BRIEF = *SMALL, "--num_train_epochs=2", "--dev-fraction=0"
THOROUGH = {"num_train_epochs": 15, "learning_rate": 1e-2, "eval_strategy": "no"}


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    return write(tmp_path_factory.mktemp("raw") / "book.txt", "\n".join(TEXTS * 2))


@pytest.fixture(scope="module")
def student(trained, raw):
    folder = raw.with_name("student")
    options = *SMALL, *flags(THOROUGH), "--fold", "--save_strategy=no", "--dev", SAMPLE
    assert (
        main(list(map(str, ("distill", trained, "--raw", raw, *options, "--output", folder)))) == 0
    )
    return folder


def weights(folder):
    return load_file(folder / "model.safetensors")


def test_a_student_learns_from_raw_text_alone(student):
    gold = read(SAMPLE)
    f1 = score(gold, tag(gold, student))["f1"]
    assert f1 > 0.95
    card = (student / "README.md").read_text("utf-8")
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in card.splitlines()]
    assert ["Teacher", "2", "32", "100.00", "100.00", "100.00"] in rows
    assert [row[-1] for row in rows if row[:3] == ["Student", "1", "32"]] == [f"{100 * f1:.2f}"]
    assert not (student / ".teacher").exists()


def test_it_is_stored_in_half_precision_and_runs_without_the_package(student):
    assert {w.dtype for w in weights(student).values()} == {torch.float16, torch.int64}
    script = WITHOUT_PACKAGE + (
        "import json, transformers\n"
        "ner = transformers.pipeline('ner', sys.argv[1], trust_remote_code=True, device='cpu')\n"
        "print(json.dumps([str(ner.model.dtype), ner('元丰三年，苏轼谪黄州。')]))"
    )
    dtype, found = json.loads(warm_python("-c", script, student).stdout)
    assert dtype == "torch.float32"
    assert triples(found) == [(0, 4, "T"), (5, 7, "NR"), (8, 10, "NS")]


def test_it_can_be_fine_tuned_and_keeps_what_it_knew(student, tmp_path):
    settings = {"max_steps": 1, "learning_rate": 0, "save_strategy": "no", "dev": SAMPLE}
    renamed = train(SAMPLE, tmp_path, backbone=student, rename_types={"NR": "PER"}, **settings)
    assert renamed["per_type"]["NS"]["recall"] > 0.9 > renamed["per_type"]["PER"]["recall"]
    before, after = (weights(folder)["folding"] for folder in (student, tmp_path))
    assert torch.equal(after[: len(before)], before)


def test_a_backbone_can_be_the_student(cli, trained, roberta_backbone, raw, tmp_path):
    student = "--backbone", roberta_backbone, "--layers=1", "--window=62", "--head-rate=1"
    options = *flags(THOROUGH), "--dropout=0", "--save_strategy=no", "--dev-fraction=0"
    cli("distill", trained, "--raw", raw, *student, *options, "--output", tmp_path)
    gold = read(SAMPLE)
    assert score(gold, tag(gold, tmp_path))["f1"] > 0.95
    encoder = RobertaForBMESTagging.from_pretrained(tmp_path).config.encoder_config
    assert (encoder.model_type, encoder.num_hidden_layers) == ("roberta", 1)
    card = (tmp_path / "README.md").read_text("utf-8")
    assert f"It is {roberta_backbone.name} (1 layers)" in card
    assert "It was taught by tiny." in card


def test_a_student_starts_from_its_backbone_and_never_replaces_it(cli, trained, raw, tmp_path):
    command = "distill", "bundled", "--raw", raw, "--backbone", trained, "--max_steps=1"
    assert "is an input" in cli(*command, "--output", trained, "--overwrite", status=1).err
    cli(*command, "--learning_rate=0", "--dev-fraction=0", "--output", tmp_path)
    assert RobertaForBMESTagging.from_pretrained(tmp_path).config.window == 64  # all that it takes
    key = "encoder.encoder.layer.1.output.dense.weight"
    assert torch.equal(weights(tmp_path)[key], weights(trained)[key].half())


def test_a_tagger_is_a_backbone_unless_it_is_exported(trained, ner):
    types = ner.model.config.entity_types
    again = RobertaForBMESTagging.from_encoder_pretrained(trained, types)
    torch.testing.assert_close(again.state_dict(), ner.model.state_dict())
    cut = RobertaForBMESTagging.from_encoder_pretrained(trained, types, encoder_layers=1)
    assert not cut.classifier.bias.any()
    with pytest.raises(ValueError, match="is exported"):
        RobertaForBMESTagging.from_encoder_pretrained(ROOT / "tests/formats/2-onnx", types)


def test_gold_labels_take_half_and_leave_unmarked_types_to_the_teacher():
    taught = torch.tensor([0.1, 0, 0, 0, 0.6, 0, 0, 0, 0.3]).log().clamp(min=-60).expand(3, 2, 9)
    marked = torch.tensor([[True, True], [True, False], [False, False]])
    labels = torch.tensor([[0, 1], [0, -100], [0, 0]])
    expected = [
        [[0.55, 0, 0.3, 0.15], [0.05, 0.5, 0.3, 0.15]],
        [[0.175, 0, 0.3, 0.525], [0.1, 0, 0.6, 0.3]],
        [[0.1, 0, 0.6, 0.3]] * 2,
    ]
    found = targets(taught, labels, marked)[:, :, [0, 1, 4, 8]]
    torch.testing.assert_close(found, torch.tensor(expected))


def test_probabilities_stay_with_their_characters(rigged, tmp_path):
    ner = rigged(NAMES, window=16)
    texts = ["「齊，長安。」", "之司馬相如之之楚" * 200]
    taught = Teacher(ner).log_probabilities(texts, tmp_path, False)
    assert ["OBMES"[tag] for tag in taught.argmax(1)] == [NAMES.get(c, "O") for c in "".join(texts)]
    pieces = [Document("「齊\ufe00， 長安。」")]
    examples = SoftLabelExamples(
        pieces, CharacterIds(ner.tokenizer), ner.model.config, 0.5, taught[:7]
    )
    assert ["OBMES"[tag] for tag in examples[1]["soft_labels"].argmax(1)] == ["S", "B", "E"]


def test_an_exported_teacher_teaches_the_same(tmp_path):
    plain, exported = (
        Teacher(load_pipeline(str(ROOT / "tests/formats" / n))) for n in ("2", "2-onnx")
    )
    assert torch.equal(plain.embeddings("蘇苏𠀀"), exported.embeddings("蘇苏𠀀"))
    taught = (t.log_probabilities(TEXTS, tmp_path, False).float().exp() for t in (plain, exported))
    torch.testing.assert_close(*taught, atol=0.01, rtol=0)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_new_student_has_few_characters_and_looks_at_its_neighbours(ner):
    model, tokenizer = new_student(
        Teacher(ner), StudentSize(1, 128), Settings(), TEXTS[0] * 2 + "杜"
    )
    assert set(tokenizer.get_vocab()) == {*tokenizer.all_special_tokens, *TEXTS[0]}
    model.eval().encoder.set_attn_implementation("eager")
    output = model(**tokenizer(TEXTS[0], return_tensors="pt"), output_attentions=True)
    assert output.attentions[0][0, :, 5].argmax(1).tolist() == [4, 6, 3, 7]


def test_an_interrupted_run_resumes_without_labelling_again(
    cli, trained, raw, tmp_path, monkeypatch
):
    command = "distill", trained, "--raw", raw, "--train", SAMPLE, *BRIEF, "--output"
    cli(*command, tmp_path / "whole")
    step = StudentTrainer.training_step

    def interrupted(trainer, *arguments):
        if trainer.state.epoch > 1.2:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(StudentTrainer, "training_step", interrupted)
        cli(*command, tmp_path / "resumed", status=130)
    assert "other layers" in cli(*command, tmp_path / "resumed", "--layers=2", status=1).err
    monkeypatch.delattr(Teacher, "_label")
    assert "resuming from" in cli(*command, tmp_path / "resumed").err
    both = (weights(tmp_path / name) for name in ("whole", "resumed"))
    torch.testing.assert_close(*both, atol=0, rtol=0)


def test_a_part_of_the_cache_that_was_cut_short_is_done_again(ner, tmp_path):
    first = Teacher(ner).log_probabilities(TEXTS, tmp_path, False)
    (part,) = tmp_path.iterdir()
    part.write_bytes(part.read_bytes()[:-10])
    assert torch.equal(Teacher(ner).log_probabilities(TEXTS, tmp_path, False), first)


def test_without_dev_data_the_card_says_whose_labels_it_scores_on(cli, trained, raw, tmp_path):
    command = "distill", trained, "--raw", raw, *SMALL, "--max_steps=1", "--dev-fraction=0.2"
    output = cli(*command, "--cache", tmp_path / "cache", "--output", tmp_path / "model")
    assert "model-labelled by the teacher" in output.out
    assert output.out.strip() in (tmp_path / "model" / "README.md").read_text("utf-8")
    assert list((tmp_path / "cache").iterdir())
    assert pipeline("ner", str(tmp_path / "model")).model.config.score_temperature == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--width=100"], "multiple of 32"),
        (["--width=64", "--backbone=bundled"], "a width of its own"),
        (["--layers=0"], "at least 1"),
        (["--train", SAMPLE, "--rename-types=NR=PER"], "the teacher has no type PER"),
        (["--raw", "missing.txt"], "missing.txt"),
        (["--head=crf"], "neither a flag"),
        (["--resume_from_checkpoint"], "resumes by itself"),
    ],
)
def test_a_bad_request_leaves_nothing(cli, trained, raw, tmp_path, options, message):
    command = "distill", trained, "--raw", raw, "--output", tmp_path / "model"
    assert message in cli(*command, *options, status=1).err
    assert not (tmp_path / "model").exists()


def test_the_teacher_is_never_overwritten(cli, trained, raw):
    command = "distill", trained, "--raw", raw, "--output", trained, "--overwrite"
    assert "is an input" in cli(*command, status=1).err
