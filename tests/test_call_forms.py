"""Every way of asking transformers for a pipeline, in fresh processes."""

import json
import os
import shutil

import pytest
from helpers import ROOT, WITHOUT_PACKAGE, warm_python
from warm_process import TORCH_ALONE, WITH_TRANSFORMERS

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


@pytest.mark.skipif(not OLD_TRANSFORMERS, reason="`make test` installs transformers 4.57 for this")
def test_under_transformers_4(check):
    assert check(REMOTE, "alias", PYTHONPATH=str(ROOT / OLD_TRANSFORMERS)).startswith("4.57")
