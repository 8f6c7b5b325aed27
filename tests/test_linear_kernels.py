"""Tagging gives the same results whichever library multiplies its matrices."""

import pytest
import torch
from helpers import RECORDS, triples

import guji_ner
from guji_ner.linear_kernels import has_onednn_for_x86

CHAPTER = "".join(record["text"] for record in RECORDS) * 4
ONEDNN = "mkldnn::_linear_pointwise"

pytestmark = pytest.mark.skipif(not has_onednn_for_x86(), reason="this torch has no oneDNN for x86")


def tagged(ner, text):
    """The entities, and whether oneDNN's linear layer had a part in them."""
    with torch.profiler.profile() as profiler:
        entities = ner(text)
    return entities, any(event.key == ONEDNN for event in profiler.key_averages())


def test_a_chapter_gets_the_same_entities_and_scores_from_either_library(monkeypatch):
    ner = guji_ner.load(device="cpu")  # the bundled model, whose lexicon has a layer without a bias
    quick, used = tagged(ner, CHAPTER)
    assert used
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    plain, used = tagged(ner, CHAPTER)
    assert not used
    assert triples(quick) == triples(plain) != []
    assert [e["score"] for e in quick] == pytest.approx([e["score"] for e in plain], abs=1e-4)


def test_a_sentence_is_not_worth_compiling_a_kernel_for(ner):
    entities, used = tagged(ner, RECORDS[0]["text"])
    assert entities
    assert not used


def test_another_precision_is_left_to_torch(ner, trained):
    expected = triples(ner(CHAPTER))
    entities, used = tagged(guji_ner.load(trained, dtype=torch.float64, device="cpu"), CHAPTER)
    assert triples(entities) == expected
    assert not used
    with torch.autocast("cpu", torch.bfloat16):
        entities, used = tagged(ner, CHAPTER)
    assert entities
    assert not used


def test_batches_of_many_shapes_share_a_few_kernels(ner):
    """oneDNN keeps each kernel, so a long corpus would otherwise fill a gigabyte with them."""
    with torch.profiler.profile(record_shapes=True) as profiler:
        for length in range(51, 61):
            ner(["之" * length] * 10)
    rows = {event.input_shapes[0][0] for event in profiler.events() if event.name == ONEDNN}
    assert rows == {544, 576, 608, 640}
