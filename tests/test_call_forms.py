"""Every way of asking transformers for a pipeline, in fresh processes."""

import json
import os
import shutil

import pytest
import torch
from helpers import ROOT, WITHOUT_PACKAGE, triples, warm_python
from warm_process import TORCH_ALONE, WITH_TRANSFORMERS

import guji_ner

TEXT = "元豐三年，蘇軾謫黃州。"
FORMS = """
import json, sys, transformers
from transformers import *_NAMES_*
folder, other, text, form = sys.argv[1:]
forms = {
    "task": lambda: pipeline("token-classification", model=folder, **trust),
    "alias": lambda: pipeline("ner", model=folder, **trust),
    "no task": lambda: pipeline(model=folder, **trust),
    "object": lambda: pipeline(
        "ner",
        model=AutoModelForTokenClassification.from_pretrained(folder, **trust),
        tokenizer=AutoTokenizer.from_pretrained(folder, **trust),
    ),
}
pipes = [forms[name]() for name in sorted(forms, key=lambda name: name != form)]
assert {type(pipe).__name__ for pipe in pipes} == {"BMESTaggingPipeline"}
assert type(pipeline("ner", model=other)) is TokenClassificationPipeline
assert len(pipes[0].tokenizer("[SEP] 12")["input_ids"]) == 9
try:
    TokenClassificationPipeline(model=pipes[0].model, tokenizer=pipes[0].tokenizer)
except TypeError:
    print(json.dumps([transformers.__version__, [pipe(text) for pipe in pipes]]))
""".replace(
    "*_NAMES_*",
    "AutoModelForTokenClassification, AutoTokenizer, TokenClassificationPipeline, pipeline",
)
REMOTE = WITHOUT_PACKAGE + "trust = {'trust_remote_code': True}"
INSTALLED = "from guji_ner import RobertaForBMESTagging; trust = {}"
OLD_TRANSFORMERS = os.environ.get("GUJI_NER_TRANSFORMERS_4")
needs_old_transformers = pytest.mark.skipif(
    not OLD_TRANSFORMERS, reason="`make test` installs transformers 4.57 for this"
)


@pytest.fixture
def check(ner, trained, backbone, tmp_path):
    def run(preamble, first, folder=trained, **env):
        other = shutil.copytree(backbone, tmp_path / "other")
        command = "-c", preamble + FORMS, folder, other, TEXT, first
        imported = TORCH_ALONE if "PYTHONPATH" in env else WITH_TRANSFORMERS
        env["HF_MODULES_CACHE"] = str(tmp_path / "modules")
        output = warm_python(*command, cwd=tmp_path, env=env, imported=imported)
        version, results = json.loads(output.stdout)
        assert results == [[pytest.approx(entity, abs=1e-5) for entity in ner(TEXT)]] * 4
        return version

    return run


@pytest.mark.parametrize("first", ["alias", "object"])
def test_without_the_package(check, first):
    check(REMOTE, first)


def test_with_the_package_no_trust_is_needed(check):
    check(INSTALLED, "no task")


def test_a_saved_pipeline_is_a_whole_model(check, ner, tmp_path):
    ner.save_pretrained(tmp_path / "again")
    check(REMOTE, "no task", tmp_path / "again")


@needs_old_transformers
def test_under_transformers_4(check):
    assert check(REMOTE, "alias", PYTHONPATH=str(ROOT / OLD_TRANSFORMERS)).startswith("4.57")


@needs_old_transformers
def test_however_a_model_is_saved_it_tags_alike_under_transformers_4(backbone, exported, tmp_path):
    guji_ner.load().save_pretrained(tmp_path / "bundled")
    torch.manual_seed(0)
    for name, head in {"softmax": {"use_crf": False}, "bilstm": {"use_bilstm": True}}.items():
        model = guji_ner.RobertaForBMESTagging.from_encoder_pretrained(backbone, ["NR"], **head)
        model.save_pretrained(tmp_path / name)
        guji_ner.character_tokenizer(backbone).save_pretrained(tmp_path / name)
    folders = [*tmp_path.iterdir(), exported]
    script = WITHOUT_PACKAGE + (
        "import json, transformers\n"
        "options = {'trust_remote_code': True, 'device': 'cpu'}\n"
        "pipes = [transformers.pipeline('ner', folder, **options) for folder in sys.argv[2:]]\n"
        "print(json.dumps([pipe(sys.argv[1]) for pipe in pipes]))"
    )
    env = {"PYTHONPATH": str(ROOT / OLD_TRANSFORMERS), "HF_MODULES_CACHE": str(tmp_path / "code")}
    run = warm_python("-c", script, TEXT, *folders, env=env, imported=TORCH_ALONE)
    expected = [triples(guji_ner.load(folder, device="cpu")(TEXT)) for folder in folders]
    assert list(map(triples, json.loads(run.stdout))) == expected
    assert all(expected)
