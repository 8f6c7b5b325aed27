import json
import shutil
import signal

import pytest
import torch
from datasets import Dataset
from helpers import (
    LEARN_BY_HEART,
    RECORDS,
    ROOT,
    SAMPLE,
    columns,
    flags,
    in_two_processes,
    warm_python,
    write,
)
from safetensors.torch import load_file

from guji_ner import GujiNerError, RobertaForBMESTagging, train
from guji_ner.evaluation.scores import figures
from guji_ner.training.arguments import mixed_precision
from guji_ner.training.trainer import TaggingTrainer

BRIEF = {"max_steps": 2, "learning_rate": 1e-2}
# Plain SGD with no clipping: Adam would hide a loss of the wrong scale.
PLAIN = {
    "optim": "sgd",
    "max_grad_norm": 0,
    "learning_rate": 0.3,
    "head_rate": 1.0,
    "dropout": 0.0,
    "num_train_epochs": 2,
}
KILL = """
import os, signal, sys
from transformers import Trainer
from guji_ner.cli.main import main
save = Trainer._save_rng_state
def save_or_die(self, folder):
    if self.state.global_step == 10:
        os.kill(os.getpid(), signal.SIGKILL)
    save(self, folder)
Trainer._save_rng_state = save_or_die
main()
"""


def weights(folder):
    return load_file(folder / "model.safetensors")


def record(folder):
    return json.loads((folder / "training.json").read_text("utf-8"))


def test_the_folder_is_a_whole_repository_without_pickles(trained):
    names = {path.name for path in trained.iterdir()}
    assert {
        "README.md",
        "config.json",
        "model.safetensors",
        "tokenizer.json",
        "pipelines.py",
    } < names
    assert {path.suffix for path in trained.iterdir()} == {".md", ".json", ".safetensors", ".py"}
    assert weights(trained)["crf.transitions"].abs().max() > 0.1


def test_a_dataset_trains_as_its_file_does(backbone, tmp_path):
    for name, corpus in ("file", SAMPLE), ("dataset", Dataset.from_list(RECORDS)):
        train(corpus, tmp_path / name, backbone=backbone, **BRIEF)
    torch.testing.assert_close(
        weights(tmp_path / "file"), weights(tmp_path / "dataset"), atol=0, rtol=0
    )
    assert record(tmp_path / "file")["data"]["sentences"] == 42
    assert not list(tmp_path.glob("*/checkpoint-*"))


def test_flags_reach_the_model_and_only_results_reach_stdout(cli, roberta_backbone, tmp_path):
    output = cli(
        *("train", "--train", SAMPLE, "--backbone", roberta_backbone, "--output", tmp_path),
        *("--encoder-layers", 1, "--head", "softmax", "--bilstm", "--loss", "legal"),
        *("--sentence-ends", "。，", "--window", 8, "--max-steps", 2, "--bf16"),
    )
    config = RobertaForBMESTagging.from_pretrained(tmp_path).config
    assert (config.use_crf, config.use_bilstm, config.constrained_loss) == (False, True, True)
    assert (config.encoder_config.num_hidden_layers, config.window) == (1, 8)
    assert config.sentence_ends == "。，"
    assert record(tmp_path)["settings"]["bf16"]
    assert output.out.startswith("| Type")


def test_one_long_block_with_broken_gold_trains_and_scores_whole(cli, backbone, tmp_path):
    text, tags = "蘇軾至" * 200 + "桂枝", "B-NR E-NR O " * 200 + "M-NR E-NR"
    corpus = write(tmp_path / "c.txt", columns((text, tags)))
    arguments = (
        "--backbone",
        backbone,
        "--output",
        tmp_path / "out",
        "--loss",
        "legal",
        *flags(BRIEF),
    )
    output = cli("train", "--train", corpus, "--dev", corpus, *arguments)
    assert f"{corpus}:601: ill-formed run" in output.err
    saved = record(tmp_path / "out")
    assert saved["data"]["entities"] == saved["scores"]["gold"] == 200


@pytest.mark.parametrize(("settings", "kept"), [({}, 2), ({"load_best_model_at_end": False}, 3)])
def test_the_best_epoch_is_kept(backbone, tmp_path, monkeypatch, settings, kept):
    scripted, real = iter([1, 9, 5]), TaggingTrainer.score_dev
    monkeypatch.setattr(
        TaggingTrainer, "score_dev", lambda self: real(self) | figures(next(scripted, 0), 10, 10)
    )
    train(
        SAMPLE, tmp_path, backbone=backbone, num_train_epochs=3, save_strategy="epoch", **settings
    )
    assert record(tmp_path)["kept_epoch"] == kept
    expected = weights(tmp_path / f"checkpoint-{3 * kept}")
    torch.testing.assert_close(weights(tmp_path), expected, atol=0, rtol=0)


def test_a_killed_run_resumes_exactly(cli, backbone, tmp_path):
    settings = {"num_train_epochs": 4, "learning_rate": 1e-2, "save_steps": 2}
    command = "train", "--train", SAMPLE, "--backbone", backbone, *flags(settings), "--output"
    whole, killed, by_hand = (tmp_path / name for name in ("whole", "killed", "by-hand"))
    cli(*command, whole)
    warm_python("-c", KILL, *command, killed, status=-signal.SIGKILL)
    assert not (killed / "config.json").exists()
    assert (
        "unfinished run with other data, seed" in cli(*command, killed, "--seed", 1, status=1).err
    )

    # Step 10 was cut short, 9 ends an epoch, and 4 is inside one.
    assert f"resuming from {killed / 'checkpoint-9'}" in cli(*command, killed).err
    cli(*command, by_hand, "--resume_from_checkpoint", whole / "checkpoint-4")
    for resumed in killed, by_hand:
        last = "checkpoint-12"
        torch.testing.assert_close(weights(resumed / last), weights(whole / last), atol=0, rtol=0)
        torch.testing.assert_close(weights(resumed), weights(whole), atol=0, rtol=0)
        assert record(resumed) == record(whole)


@pytest.fixture(scope="module")
def uneven(tmp_path_factory, backbone):
    """41 sentences and 5 for dev, so that nothing divides evenly, trained in batches of 8."""
    folder = tmp_path_factory.mktemp("uneven")
    lines = SAMPLE.read_text("utf-8").splitlines(keepends=True)
    corpus, dev = (
        write(folder / "t.jsonl", "".join(lines[:41])),
        write(folder / "d.jsonl", "".join(lines[:5])),
    )
    settings = PLAIN | {"load_best_model_at_end": False, "num_train_epochs": 6}
    train(
        corpus,
        folder / "one",
        dev=dev,
        backbone=backbone,
        per_device_train_batch_size=8,
        **settings,
    )
    return folder / "one", (
        "--train",
        corpus,
        "--dev",
        dev,
        "--backbone",
        backbone,
        *flags(settings),
    )


def test_accumulation_equals_one_large_batch(cli, uneven, tmp_path):
    one, arguments = uneven
    batch = flags({"per_device_train_batch_size": 2, "gradient_accumulation_steps": 4})
    cli("train", *arguments, *batch, "--output", tmp_path)
    torch.testing.assert_close(weights(tmp_path), weights(one), atol=2e-5, rtol=0)


def test_two_processes_equal_one_large_batch(uneven, tmp_path):
    one, arguments = uneven
    run = in_two_processes(
        ROOT / "train.py",
        *flags(
            {"per_device_train_batch_size": 2, "gradient_accumulation_steps": 2, "use_cpu": True}
        ),
        *(*arguments, "--output", tmp_path),
    )
    torch.testing.assert_close(weights(tmp_path), weights(one), atol=2e-5, rtol=0)
    assert record(tmp_path)["settings"]["processes"] == 2
    assert record(tmp_path)["scores"] == record(one)["scores"]
    assert record(one)["scores"]["correct"] > 0
    assert run.stdout.count("| all") == 1


def test_one_process_where_two_were_asked_for_is_an_error(backbone, tmp_path, monkeypatch):
    from accelerate.commands.launch import launch_command_parser
    from accelerate.utils import prepare_simple_launcher_cmd_env

    typed = ["--cpu", "--num_processes=2", "--num_machines=1", "--mixed_precision=no"]
    options = launch_command_parser().parse_args([*typed, "--dynamo_backend=no", "train.py"])
    for name, value in prepare_simple_launcher_cmd_env(options)[1].items():
        monkeypatch.setenv(name, value)
    with pytest.raises(GujiNerError, match="would work alone"):
        train(SAMPLE, tmp_path, backbone=backbone)


def test_a_model_is_replaced_only_on_request_and_only_by_a_whole_one(
    trained, backbone, tmp_path, monkeypatch
):
    folder = shutil.copytree(trained, tmp_path / "model")
    notes = write(folder / "notes.txt", "mine")
    with pytest.raises(GujiNerError, match="--overwrite"):
        train(SAMPLE, folder, backbone=backbone, **BRIEF)
    with monkeypatch.context() as patch:
        patch.setattr("guji_ner.training.training_run.save_tokenizer", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            train(SAMPLE, folder, backbone=backbone, overwrite=True, **BRIEF)
    with pytest.raises(GujiNerError, match="--overwrite"):
        train(SAMPLE, folder, backbone=backbone, seed=5, **BRIEF)
    torch.testing.assert_close(weights(folder), weights(trained), atol=0, rtol=0)
    train(SAMPLE, folder, backbone=backbone, overwrite=True, **BRIEF)
    assert record(folder)["settings"]["max_steps"] == 2
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--label_smoothing_factor", "0.1"], "the CRF would never train"),
        (["--push_to_hub"], "use push_to_hub.py"),
        (["--learning_rat", "1"], "neither a flag of this command nor of TrainingArguments"),
        (["--metric_for_best_model", "loss"], "must be one of precision, recall, f1"),
        (["--per_device_train_batch_size", "0"], "at least 1"),
        (["--dev-fraction", "1"], "less than 1"),
        (["--encoder-layers", "3"], "encoder_layers must be from 1 to 2"),
        (["--backbone", "hsc748NLP/GujiRoBERTa_jian_fan"], "with --backbone"),
        (["--resume_from_checkpoint", "absent"], "absent is not a whole checkpoint"),
        (["--dev", "absent.txt"], "absent.txt: No such file"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_nothing(cli, backbone, tmp_path, arguments, message):
    common = "--train", SAMPLE, "--backbone", backbone, "--output", tmp_path / "out"
    (line,) = cli("train", *common, *arguments, status=1).err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("dev", [0, 0.1])
def test_a_diverged_run_says_so(cli, backbone, tmp_path, dev):
    common = "--train", SAMPLE, "--dev-fraction", dev, "--backbone", backbone, "--output", tmp_path
    assert "diverged" in cli("train", *common, "--learning_rate", "1e30", status=1).err
    assert not (tmp_path / "config.json").exists()


@pytest.mark.parametrize(
    ("chosen", "cuda", "native_bf16", "expected"),
    [
        ({}, True, True, {"bf16"}),
        ({}, True, False, {"fp16"}),
        ({"fp16": True}, True, True, {"fp16"}),
        ({"fp16": True}, False, False, set()),
        ({"bf16": False}, True, True, set()),
        ({}, False, False, set()),
    ],
)
def test_the_choice_of_precision(monkeypatch, chosen, cuda, native_bf16, expected):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: native_bf16)
    assert {name for name, on in mixed_precision(chosen, cuda).items() if on} == expected


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("precision", [{}, {"fp16": True}])
def test_mixed_precision_learns_on_a_gpu(backbone, tmp_path, precision):
    scores = train(SAMPLE, tmp_path, dev=SAMPLE, backbone=backbone, **LEARN_BY_HEART, **precision)
    assert scores["f1"] > 0.95
    assert record(tmp_path)["settings"]["fp16"] or record(tmp_path)["settings"]["bf16"]


def test_windows_are_not_called_sentences(cli, backbone, tmp_path):
    """Two of these sentences fill a window."""
    spans = [{"start": at, "end": at + 2, "label": "NR"} for at in range(0, 50, 5)]
    corpus = write(tmp_path / "a.jsonl", json.dumps({"text": "蘇軾至黃。" * 10, "spans": spans}))
    settings = flags({"window": 10, "dev_fraction": 0, "max_steps": 1})
    output = cli(
        "train", "--train", corpus, "--backbone", backbone, *settings, "--output", tmp_path / "m"
    )
    assert "training on 5 windows, 50 characters" in output.err
    assert "10 sentences in 5 windows" in (tmp_path / "m" / "README.md").read_text("utf-8")
