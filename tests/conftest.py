"""Real tiny encoders, and one tagger that has learnt the sample by heart."""

import gc
import os

# Before anything reads them: no test reaches the network or sees a real token.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_DISABLE_IMPLICIT_TOKEN"] = "1"
os.environ.pop("HF_TOKEN", None)
os.environ["OMP_NUM_THREADS"] = "1"  # faster for models this small
gc.set_threshold(50_000)  # the imports make a million objects, which it would walk again and again

import tempfile

_HOME = tempfile.TemporaryDirectory()
os.environ["HF_HOME"] = _HOME.name

import pytest
import torch
from helpers import LEARN_BY_HEART, SAMPLE, make_backbone
from hypothesis import settings
from transformers import pipeline

from guji_ner import RobertaForBMESTagging, character_tokenizer, train
from guji_ner.cli.main import main
from guji_ner.export.onnx import export

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="module", autouse=True)
def frozen_imports():
    """Trainer runs the collector, which would otherwise walk all that earlier tests imported."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return make_backbone(tmp_path_factory.mktemp("bert"), "bert")


@pytest.fixture(scope="session")
def roberta_backbone(tmp_path_factory):
    return make_backbone(tmp_path_factory.mktemp("roberta"), "roberta")


@pytest.fixture(scope="session")
def trained(tmp_path_factory, backbone):
    folder = tmp_path_factory.mktemp("runs") / "tiny"
    scores = train(SAMPLE, folder, dev=SAMPLE, backbone=backbone, **LEARN_BY_HEART)
    assert scores["f1"] == 1.0
    return folder


@pytest.fixture(scope="session")
def ner(trained):
    return pipeline("token-classification", model=str(trained), device="cpu")


@pytest.fixture(scope="session")
def exported(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "int8"
    export(str(trained), folder, int8=True, overwrite=False)
    return folder


@pytest.fixture
def cli(capsys):
    """Runs a command, checks its exit status, and gives its output."""

    def run(*arguments, status=0):
        capsys.readouterr()
        returned = main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert returned == status, output.err
        return output

    return run


@pytest.fixture
def without_tracing(monkeypatch):
    """For tests of the licences beside an exported graph, which itself takes seconds to trace."""
    monkeypatch.setattr("guji_ner.export.onnx._write_graph", lambda model, path: path.touch())


@pytest.fixture(scope="session")
def rigged(backbone):
    """A real model whose weights are set so that each character favours one tag, anywhere."""

    def make(favoured, lead=30.0, types=("NR",), **settings):
        tokenizer = character_tokenizer(backbone)
        model = RobertaForBMESTagging.from_encoder_pretrained(backbone, list(types), **settings)
        for name, parameter in model.named_parameters():
            parameter.data.fill_(name.endswith("LayerNorm.weight"))
        embeddings = model.get_input_embeddings().weight.data
        embeddings[:, 0] = 1
        for character, tag in favoured.items():
            embeddings[tokenizer.encode(character)[1]] = torch.eye(32)["OBMES".index(tag)]
        model.classifier.weight.data = torch.eye(1 + 4 * len(types), 32) * lead / 5.7
        return pipeline("ner", model=model, tokenizer=tokenizer, device="cpu")

    return make
