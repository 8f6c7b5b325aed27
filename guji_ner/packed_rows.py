"""Several short texts in one row of the encoder, each unaware of the others.

Rows of one width need no padding and make few, large matrix products, which run fastest.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import PreTrainedModel

from .configuration import first_position

ROW_WIDTH = 64  # attention grows with it, and padding shrinks


def pack(lengths: Sequence[int], width: int) -> list[list[int]]:
    """Indices in rows: from the longest down, each goes where it leaves the least room.

    What is longer than `width` has a row to itself.
    """
    rows: list[list[int]] = []
    rows_by_room: list[list[list[int]]] = [[] for _ in range(width)]
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        length = lengths[index]
        room = next((room for room in range(length, width) if rows_by_room[room]), width)
        if room < width:
            row = rows_by_room[room].pop()
        else:
            row = []
            rows.append(row)
        row.append(index)
        rows_by_room[max(room - length, 0)].append(row)
    return rows


def places_in_texts(segments: Tensor) -> Tensor:
    """How far each position (B, T) is from the start of its own text."""
    return (segments[:, :, None] == segments[:, None, :]).long().tril(-1).sum(2)


def encode_packed(
    encoder: PreTrainedModel, input_ids: Tensor, segments: Tensor, phrases: Tensor | None = None
) -> Tensor:
    """The last hidden states (B, T, H). A lexicon's `phrases` (B, T, H) add to the embeddings.

    `segments` (B, T) numbers the texts of each row from 1, with 0 for padding. A text attends only
    to itself, and counts its positions from its own start.
    """
    same_text = segments[:, :, None] == segments[:, None, :]  # (B, T, T)
    embeddings = encoder.get_input_embeddings()(input_ids)
    if phrases is not None:
        embeddings = embeddings + phrases.to(embeddings)
    hidden = encoder.get_submodule("embeddings")(
        inputs_embeds=embeddings,
        token_type_ids=torch.zeros_like(input_ids),
        position_ids=first_position(encoder.config) + places_in_texts(segments),
    )
    mask = torch.where(same_text, hidden.new_zeros(()), torch.finfo(hidden.dtype).min)
    return encoder.get_submodule("encoder")(hidden, attention_mask=mask[:, None])[0]
