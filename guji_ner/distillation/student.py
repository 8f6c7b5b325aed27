"""A new student: its vocabulary, its size, and the weights from which it starts."""

from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from ..configuration import RobertaForBMESTaggingConfig
from ..errors import GujiNerError
from ..hub.tokenizer import count_characters, pruned_tokenizer
from ..modeling import RobertaForBMESTagging
from ..training.settings import Settings
from ..training.vocabulary import fit_vocabulary
from .teacher import Teacher

_HEAD_WIDTH = 32  # of one attention head
_WAVES = 16  # pairs of channels that start as the position, at most a quarter of all channels
_SPREAD = 0.05  # the standard deviation of the first embeddings
_SHARPNESS = 1.2  # of a head's first attention to its neighbour
_OFFSETS = (-1, 1, -2, 2, -3, 3)  # the neighbour of each of the first heads


@dataclass(frozen=True)
class StudentSize:
    """The encoder's layers, and its hidden size."""

    layers: int = 4
    width: int = 256

    def __post_init__(self) -> None:
        if self.layers < 1:
            raise GujiNerError(f"layers must be at least 1, not {self.layers}")
        if self.width < 1 or self.width % _HEAD_WIDTH:
            raise GujiNerError(f"width must be a multiple of {_HEAD_WIDTH}, not {self.width}")


def new_student(
    teacher: Teacher, size: StudentSize, settings: Settings, text: str
) -> tuple[RobertaForBMESTagging, PreTrainedTokenizerFast]:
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
        num_attention_heads=size.width // _HEAD_WIDTH,
        intermediate_size=4 * size.width,
        max_position_embeddings=settings.window + 2,
        hidden_dropout_prob=settings.dropout,
        attention_probs_dropout_prob=0.0,
        pad_token_id=tokenizer.pad_token_id,
    )
    config = RobertaForBMESTaggingConfig(
        encoder,
        teacher.model.config.entity_types,
        use_crf=False,
        classifier_dropout=settings.dropout,
        decoding=settings.decoding,
        sentence_ends=settings.sentence_ends,
        closing_marks=settings.closing_marks,
        window=settings.window,
        context=settings.context,
    )
    model = RobertaForBMESTagging(config)

    # The first channels start as what a character means, and the last as where it stands.
    waves = min(_WAVES, size.width // 8)
    meanings = _principal_components(teacher.embeddings(characters), size.width - 2 * waves)
    table = model.get_input_embeddings().weight.data
    table[tokenizer.convert_tokens_to_ids(characters), : meanings.size(1)] = meanings * _SPREAD
    table[:, -2 * waves :] = 0
    _attend_to_neighbours(cast(BertModel, model.encoder), waves)
    if settings.fold:
        fit_vocabulary(model, tokenizer, "".join(characters))
    return model, tokenizer


def _principal_components(embeddings: Tensor, most: int) -> Tensor:
    """Each row along its `most` main directions, scaled to a root mean square of 1."""
    left, lengths, _ = torch.linalg.svd(embeddings - embeddings.mean(0), full_matrices=False)
    kept = (left * lengths)[:, :most]
    return kept / kept.square().mean().sqrt().clamp(min=1e-6)


def _attend_to_neighbours(encoder: BertModel, waves: int) -> None:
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
    position_channels = slice(-2 * waves, None)
    for head, offset in enumerate(_OFFSETS[: encoder.config.num_attention_heads]):
        cos, sin = (offset * speeds).cos().diag(), (offset * speeds).sin().diag()
        rotation = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
        head_channels = slice(head * _HEAD_WIDTH, head * _HEAD_WIDTH + 2 * waves)
        for layer in encoder.encoder.layer:
            query = layer.get_parameter("attention.self.query.weight").data
            key = layer.get_parameter("attention.self.key.weight").data
            query[head_channels, position_channels] = rotation * _SHARPNESS
            key[head_channels, position_channels] = torch.eye(2 * waves) * _SHARPNESS
