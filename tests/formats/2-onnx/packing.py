"""Several short texts in one row of the encoder, each unaware of the others.

Rows of one width need no padding and make few, large matrix products, which run fastest.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

WIDTH = 64  # attention grows with it, and padding shrinks


def pack(sizes: Sequence[int], width: int) -> list[list[int]]:
    """Indices in rows: from the largest down, each goes where it leaves the least room."""
    rows: list[list[int]] = []
    with_room: list[list[list[int]]] = [[] for _ in range(width)]
    for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        size = sizes[index]
        room = next((room for room in range(size, width) if with_room[room]), None)
        if room is None:
            rows.append(row := [])
        else:
            row = with_room[room].pop()
        row.append(index)
        with_room[max((room or width) - size, 0)].append(row)
    return rows


def encode_packed(encoder: Any, input_ids: Tensor, segments: Tensor) -> Tensor:
    """The last hidden states. `segments` (B, T) numbers the texts of a row, with 0 for padding."""
    same = segments[:, :, None] == segments[:, None, :]
    hidden = encoder.embeddings(
        input_ids=input_ids,
        token_type_ids=torch.zeros_like(input_ids),
        position_ids=same.long().tril(-1).sum(2) + first_position(encoder.config),
    )
    mask = torch.where(same, 0.0, torch.finfo(hidden.dtype).min).to(hidden)
    return encoder.encoder(hidden, attention_mask=mask[:, None])[0]


def first_position(config: Any) -> int:
    """RoBERTa numbers its positions from just after the padding id."""
    return 0 if config.model_type == "bert" else config.pad_token_id + 1
