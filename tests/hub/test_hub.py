import ast
import json
import re
import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from helpers import ROOT, WITHOUT_PACKAGE, triples, warm_python, write
from huggingface_hub import HfApi, ModelCard
from loopback_hub import REPO, TOKEN, serve
from transformers import AutoConfig, pipeline
from warm_process import TORCH_ALONE, warm_interpreter

import guji_ner
from guji_ner.hub import upload
from guji_ner.hub.card import EXAMPLE, TrainingRecord, build_card

against_the_hub = partial(warm_python, imported=TORCH_ALONE)  # the Hub's client is yet to be set up


@pytest.fixture(autouse=True)
def quick_check_before_upload(monkeypatch):
    monkeypatch.setattr(sys, "executable", warm_interpreter())


def snippet(card):
    return re.search(r"```python\n(.*?)```", card, re.DOTALL)[1]


@pytest.fixture
def cluttered(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "model")
    for name in "checkpoint-3/model.safetensors", "training_args.bin", "corpus.txt", "mine.py":
        write(folder / name, "private")
    return folder


def test_the_card_describes_the_run(trained, ner, capsys):
    card = ModelCard.load(trained / "README.md")
    assert (card.data.license, card.data.pipeline_tag) == ("unknown", "token-classification")
    assert {r.metric_type: r.metric_value for r in card.data.eval_results} == dict.fromkeys(
        ("precision", "recall", "f1"), 1.0
    )
    assert card.data["widget"] == [{"text": EXAMPLE}]
    for fact in "NR, NS, T", "sample.jsonl", "44 sentences", "learning_rate", "## Limits":
        assert fact in card.text
    exec(snippet(card.text), {})
    assert triples(ast.literal_eval(capsys.readouterr().out)) == triples(ner(EXAMPLE))


def test_the_card_names_a_hub_backbone_and_keeps_names_as_text(trained):
    training = TrainingRecord(**json.loads((trained / "training.json").read_text("utf-8")))
    data = training.data | {"train": ["<b>{{1}}</b>.txt"]}
    training = replace(training, backbone="a/b", backbone_is_local=False, data=data, scores=None)
    card = build_card(AutoConfig.from_pretrained(trained), training, Path('my "run"'), "mit")
    assert (card.data.base_model, card.data.license, card.data.eval_results) == ("a/b", "mit", None)
    assert r"\<b\>{{1}}\</b\>.txt" in card.text
    assert 'my "run"' in [
        getattr(n, "value", None) for n in ast.walk(ast.parse(snippet(card.text)))
    ]


def pointed_at(hub, tmp_path):
    return {
        "HF_ENDPOINT": hub.url,
        "HF_TOKEN": TOKEN,
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "0",
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "NO_PROXY": "127.0.0.1",
    }


def test_the_bundled_model_is_published_whole(tmp_path):
    script = WITHOUT_PACKAGE + "from transformers import pipeline\n"
    script += f"print(pipeline('ner', {REPO!r}, trust_remote_code=True)({EXAMPLE!r}))"
    with serve() as hub:
        env = pointed_at(hub, tmp_path)
        against_the_hub("-m", "guji_ner", "push", "bundled", REPO, cwd=tmp_path, env=env)
        found = ast.literal_eval(against_the_hub("-c", script, cwd=tmp_path, env=env).stdout)
    assert triples(found) == triples(guji_ner.load()(EXAMPLE))
    assert ModelCard(hub.files["README.md"].decode()).data.license == "cc-by-sa-4.0"
    assert b"Attribution-ShareAlike" in hub.files["LICENSE.md"]


def test_a_card_without_a_licence_goes_with_the_inherited_one(cli, cluttered, monkeypatch):
    write(cluttered / "README.md", "---\ntags: [generated_from_trainer]\n---\n# Mine\n")
    write(cluttered / "LICENSE-base-model.md", "---\nlicense: cc-by-sa-4.0\n---\n# Theirs\n")
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(upload, "check_loads", lambda *_: None)
    with serve() as hub:
        monkeypatch.setattr(upload, "HfApi", lambda: HfApi(hub.url, token=TOKEN))
        cli("push", cluttered, REPO)
    assert ModelCard(hub.files["README.md"].decode()).data.license == "cc-by-sa-4.0"


def test_push_then_load_by_name_without_the_package(cluttered, trained, ner, tmp_path):
    with serve() as hub:
        env = pointed_at(hub, tmp_path)
        against_the_hub(ROOT / "push_to_hub.py", cluttered, REPO, "--private", env=env)
        assert (hub.commits, hub.private) == (1, True)
        assert set(hub.files) == {path.name for path in trained.iterdir()}
        assert not any(str(trained.parent).encode() in content for content in hub.files.values())
        script = WITHOUT_PACKAGE + snippet(hub.files["README.md"].decode())
        found = ast.literal_eval(against_the_hub("-c", script, cwd=tmp_path, env=env).stdout)
    assert found == [pytest.approx(entity, abs=1e-5) for entity in ner(EXAMPLE)]


def test_a_dry_run_lists_the_files_and_needs_no_token(cli, cluttered, trained):
    output = cli("push", cluttered, REPO, "--dry-run")
    listed = [line.split("\t")[0] for line in output.out.splitlines()]
    assert listed == sorted(path.name for path in trained.iterdir())
    assert "left out: training_args.bin" in output.err


def test_a_folder_whose_own_code_fails_is_refused(cli, cluttered):
    write(cluttered / "crf.py", "raise RuntimeError('damaged')")
    error = cli("push", cluttered, REPO, "--dry-run", status=1).err
    assert "does not load: RuntimeError: damaged" in error


def test_other_refusals(cli, trained, tmp_path):
    assert "no Hugging Face token" in cli("push", trained, REPO, status=1).err
    assert "no such folder" in cli("push", tmp_path / "absent", REPO, status=1).err
    assert "lacks config.json" in cli("push", tmp_path, REPO, status=1).err
    assert "cannot name a repository" in cli("push", trained, "a/b/c", status=1).err


@pytest.mark.parametrize(("token", "message"), [(TOKEN, "is public"), ("hf_x", "token may write")])
def test_nothing_goes_to_the_wrong_place(cli, trained, monkeypatch, token, message):
    monkeypatch.setenv("HF_TOKEN", token)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(upload, "check_loads", lambda *_: None)
    with serve() as hub:
        hub.private = False
        monkeypatch.setattr(upload, "HfApi", lambda: HfApi(hub.url, token=token))
        assert message in cli("push", trained, REPO, "--private", status=1).err
        assert hub.commits == 0


@pytest.mark.parametrize("step", ["/preupload/", "/objects/batch", "/commit/"])
@pytest.mark.parametrize("existed", [False, True])
def test_a_refusal_has_its_reason_and_leaves_no_new_repository(
    cli, trained, monkeypatch, step, existed
):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(upload, "check_loads", lambda *_: None)
    with serve() as hub:
        hub.private, hub.refuses = (False if existed else None), step
        monkeypatch.setattr(upload, "HfApi", lambda: HfApi(hub.url, token=TOKEN))
        assert "Storage limit reached (status 403)" in cli("push", trained, REPO, status=1).err
        assert (hub.private is not None) == existed


@pytest.mark.parametrize("folder", sorted((ROOT / "tests" / "formats").iterdir()), ids=str)
def test_every_saved_format_still_opens(folder):
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    ner = pipeline("ner", model=str(folder))
    found = ner(expected["text"])
    assert found == [pytest.approx(entity, abs=1e-4) for entity in expected["entities"]]
    (document,) = guji_ner.tag(expected["text"], ner)
    assert list(map(list, document.pauses)) == expected.get("pauses", [])
