"""What the default recipe does for accuracy: disguised names, and a faster head."""

import pytest
import torch
from helpers import SAMPLE
from safetensors.torch import load_file

from guji_ner import (
    Document,
    GujiNerError,
    RobertaForBMESTagging,
    Span,
    character_tokenizer,
    train,
)
from guji_ner.characters import CharacterIds
from guji_ner.training.batching import Examples
from guji_ner.training.settings import resolve

SENTENCES = [
    Document("蘇軾謫黃州", (Span(0, 2, "NR"), Span(3, 5, "NS"))),
    Document("項羽之長安", (Span(0, 2, "NR"), Span(3, 5, "NS"))),
    Document("王安石之齊", (Span(0, 3, "NR"), Span(4, 5, "NS"))),
]


@pytest.fixture(scope="module")
def readings(backbone):
    """What the first sentence looks like in each of many epochs. ? is a masked character."""
    tokenizer = character_tokenizer(backbone)
    config = RobertaForBMESTagging.from_encoder_pretrained(backbone, ["NR", "NS"]).config

    def read(swap, mask):
        examples = Examples(SENTENCES, CharacterIds(tokenizer), config, 0.0, swap, mask)
        rows = [examples[next(iter(examples.draw(0, epoch)))] for epoch in range(300)]
        assert all(row["labels"] == examples.rows[0]["labels"] for row in rows)
        return [tokenizer.decode(row["input_ids"]).replace("[UNK]", "?") for row in rows]

    return read


def test_a_name_is_swapped_for_those_of_its_type_and_length(readings):
    assert set(readings(1.0, 0.0)) == {
        f"[CLS]{person}謫{place}[SEP]" for person in ("蘇軾", "項羽") for place in ("黃州", "長安")
    }
    assert set(readings(0.0, 0.0)) == {"[CLS]蘇軾謫黃州[SEP]"}
    assert readings(0.5, 0.5) == readings(0.5, 0.5)


def test_plain_text_is_masked_too_but_less_than_names(readings):
    texts = [text.removeprefix("[CLS]").removesuffix("[SEP]") for text in readings(0.0, 0.6)]
    shares = [column.count("?") / len(texts) for column in zip(*texts, strict=True)]
    assert shares == pytest.approx([0.6, 0.6, 0.2, 0.6, 0.6], abs=0.08)


def test_the_head_learns_faster_than_the_encoder(backbone, tmp_path):
    """Adam's first step moves a weight by its learning rate."""
    one_step = {"max_steps": 1, "warmup_steps": 0, "weight_decay": 0, "dev_fraction": 0}
    train(SAMPLE, tmp_path, backbone=backbone, learning_rate=1e-3, head_rate=7, **one_step)
    before, after = (load_file(folder / "model.safetensors") for folder in (backbone, tmp_path))
    name = "encoder.layer.0.output.dense.weight"
    moved = [after[f"encoder.{name}"] - before[f"bert.{name}"], after["classifier.bias"]]
    moved += [weights for key, weights in after.items() if key.startswith("crf.")]
    torch.testing.assert_close(
        [step.abs().max().item() for step in moved], [1e-3] + [7e-3] * 4, rtol=0.01, atol=0
    )


def test_joined_sentences_go_in_smaller_batches_unless_told():
    def batch(context, **overrides):
        return resolve("default", overrides, ["NR"], context)[1]["per_device_train_batch_size"]

    assert [batch(False), batch(True), batch(True, per_device_train_batch_size=9)] == [16, 4, 9]


@pytest.mark.parametrize(
    ("name", "value"),
    [("swap_names", 1.5), ("mask_names", -1), ("head_rate", 0), ("head_rate", float("nan"))],
)
def test_a_value_out_of_range_is_refused(tmp_path, name, value):
    with pytest.raises(GujiNerError, match=f"{name} must be"):
        train(SAMPLE, tmp_path, **{name: value})
