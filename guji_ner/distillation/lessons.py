"""Examples that carry the teacher's probabilities, and the loss that learns from them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..characters import CharacterIds, position_starts
from ..documents.document import Document
from ..documents.punctuation import unpunctuated
from ..modeling import tags_that_fit
from ..training.examples import Examples
from ..training.trainer import TaggingTrainer


class Lessons(Examples):
    """`taught` (N, tags) runs through the pieces. Without its punctuation, a piece keeps what the
    teacher saw with it.
    """

    def __init__(
        self,
        pieces: Sequence[Document],
        ids: CharacterIds,
        config: Any,
        drop_punctuation: float,
        taught: Tensor,
    ) -> None:
        super().__init__(pieces, ids, config, drop_punctuation)
        starts = [position_starts(piece.text) for piece in pieces]
        parts = list(taught.split(list(map(len, starts))))
        if drop_punctuation:
            bare = (position_starts(unpunctuated(piece).text) for piece in pieces)
            alone = [p[np.isin(a, b)] for p, a, b in zip(parts, starts, bare, strict=True)]
            parts += [torch.cat(alone[run]) for run in self.runs]
        self.taught = [*parts, taught[:0]]

    def __getitem__(self, index: int) -> dict[str, Any]:
        return {**self.rows[index], "taught": self.taught[index]}

    def collate(self, batch: list[dict[str, Any]]) -> dict[str, Tensor]:
        taught = pad_sequence([row["taught"] for row in batch], batch_first=True)
        return {**super().collate(batch), "taught": taught.float()}


def targets(taught: Tensor, labels: Tensor, marked_types: Tensor | None) -> Tensor:
    """Half the teacher's probabilities, and half those among the tags that fit the labels.

    Whole labels leave one tag. Raw text marks no type, and so leaves all.
    """
    fitting = tags_that_fit(labels, taught.size(2), marked_types)
    return (taught.softmax(2) + taught.where(fitting, -torch.inf).softmax(2)) / 2


class StudentTrainer(TaggingTrainer):
    def compute_loss(  # type: ignore[override]
        self, model: Any, inputs: dict[str, Tensor], num_items_in_batch: Tensor
    ) -> Tensor:
        logits = model(inputs["input_ids"], inputs["attention_mask"]).logits[:, 1:-1].float()
        wanted = targets(inputs["taught"], inputs["labels"][:, 1:-1], inputs.get("marked_types"))
        losses = -(wanted * logits.log_softmax(2)).sum(2) * inputs["attention_mask"][:, 2:]
        return losses.sum() / num_items_in_batch.clamp(min=1)
