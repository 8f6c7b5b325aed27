"""A new student: its vocabulary, its size, and the weights from which it starts."""

from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import BertConfig

from ..configuration import RobertaForBMESTaggingConfig
from ..errors import GujiNerError
from ..hub.tokenizer import count_characters, pruned_tokenizer
from ..modeling import RobertaForBMESTagging
from ..training.settings import Settings
from ..training.vocabulary import fit_vocabulary
from .teacher import Teacher

_HEAD = 32  # the width of an attention head
_WAVES = 16  # pairs of channels that start as the position, at most a quarter of all channels
_SPREAD = 0.05  # of the embeddings
_SHARPNESS = 1.2  # of a head's first attention to its neighbour
_OFFSETS = (-1, 1, -2, 2, -3, 3)


@dataclass(frozen=True)
class Size:
    layers: int
    width: int

    def __post_init__(self) -> None:
        if self.layers < 1:
            raise GujiNerError(f"layers must be at least 1, not {self.layers}")
        if self.width < 1 or self.width % _HEAD:
            raise GujiNerError(f"width must be a multiple of {_HEAD}, not {self.width}")


def new_student(teacher: Teacher, size: Size, settings: Settings, text: str) -> tuple[Any, Any]:
    """It knows the characters that `text` has twice. The rest teach it [UNK]."""
    counts = count_characters(teacher.tokenizer, text)
    characters = sorted(character for character, count in counts.items() if count > 1)
    if not characters:
        raise GujiNerError("the text is too short to learn from: no character occurs twice")
    tokenizer = pruned_tokenizer(teacher.tokenizer, characters, settings.window + 2)
    encoder = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=size.width,
        num_hidden_layers=size.layers,
        num_attention_heads=size.width // _HEAD,
        intermediate_size=4 * size.width,
        max_position_embeddings=settings.window + 2,
        hidden_dropout_prob=settings.dropout,
        attention_probs_dropout_prob=0.0,
        pad_token_id=tokenizer.pad_token_id,
    )
    shared = ("decoding", "sentence_ends", "closing_marks", "window", "context")
    config = RobertaForBMESTaggingConfig(
        encoder,
        teacher.model.config.entity_types,
        use_crf=False,
        classifier_dropout=settings.dropout,
        **{name: asdict(settings)[name] for name in shared},
    )
    model: Any = RobertaForBMESTagging(config)

    waves = min(_WAVES, size.width // 8)
    rows = tokenizer.convert_tokens_to_ids(characters)
    meanings = _main_directions(teacher.embeddings(characters), size.width - 2 * waves)
    table = model.get_input_embeddings().weight.data
    table[rows, : meanings.size(1)], table[:, -2 * waves :] = meanings * _SPREAD, 0
    _attend_to_neighbours(model.encoder, waves)
    if settings.fold:
        fit_vocabulary(model, tokenizer, "".join(characters))
    return model, tokenizer


def _main_directions(embeddings: Tensor, most: int) -> Tensor:
    centred = embeddings - embeddings.mean(0)
    left, lengths, _ = torch.linalg.svd(centred, full_matrices=False)
    kept = (left * lengths)[:, :most]
    return kept / kept.square().mean().sqrt().clamp(min=1e-6)


def _attend_to_neighbours(encoder: Any, waves: int) -> None:
    """From random weights, much of a short training goes on finding out which positions adjoin.

    So positions start as waves in the last channels, and each of the first heads as a rotation
    that matches a position with the one at a fixed distance.
    """
    speeds = torch.logspace(0.4, -1.5, waves)
    embeddings = encoder.embeddings
    angles = torch.arange(embeddings.position_embeddings.num_embeddings)[:, None] * speeds
    positions = embeddings.position_embeddings.weight.data.zero_()
    positions[:, -2 * waves :] = torch.cat([angles.cos(), angles.sin()], 1) * 2**0.5 * _SPREAD
    embeddings.token_type_embeddings.weight.data.zero_()
    heads = range(encoder.config.num_attention_heads)
    for layer in encoder.encoder.layer:
        attention = layer.attention.self
        for head, offset in zip(heads, _OFFSETS, strict=False):
            cos, sin = (offset * speeds).cos().diag(), (offset * speeds).sin().diag()
            rotation = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
            place = slice(head * _HEAD, head * _HEAD + 2 * waves), slice(-2 * waves, None)
            attention.query.weight.data[place] = rotation * _SHARPNESS
            attention.key.weight.data[place] = torch.eye(2 * waves) * _SHARPNESS
