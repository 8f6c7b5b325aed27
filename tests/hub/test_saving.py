"""A disk that fills up while a model is written."""

from contextlib import contextmanager

import pytest
from helpers import SAMPLE

import guji_ner
from guji_ner.hub.saving import saving_into
from guji_ner.hub.tokenizer import save_tokenizer

resource = pytest.importorskip("resource")


@contextmanager
def files_limited_to(size):
    """Writing beyond it fails as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    ("room", "saving"),
    [(0.5, "no"), (0.5, "epoch"), (1.3, "epoch")],
    ids=["the model", "a checkpoint's weights", "a checkpoint's optimiser"],
)
def test_training_gives_one_message_and_can_be_repeated(cli, backbone, tmp_path, room, saving):
    command = "train", "--train", SAMPLE, "--backbone", backbone, "--output", tmp_path
    command += "--num_train_epochs", 1, "--no-fold", "--save_strategy", saving
    with files_limited_to(int(room * (backbone / "model.safetensors").stat().st_size)):
        output = cli(*command, status=1)
    assert f"error: cannot save into {tmp_path}: " in output.err
    assert not (tmp_path / "config.json").exists()
    cli(*command)
    assert guji_ner.load(tmp_path).model.config.entity_types == ["NR", "NS", "T"]


def test_a_tokenizer_gives_the_same_error(ner, tmp_path):
    refused = pytest.raises(OSError, match="If the disk is full")
    with refused, files_limited_to(1000), saving_into(tmp_path):
        save_tokenizer(ner.tokenizer, tmp_path)
