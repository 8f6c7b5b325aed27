"""Examples that carry the teacher's probabilities, and the loss that learns from them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..characters import CharacterIds, position_starts, visible
from ..configuration import RobertaForBMESTaggingConfig
from ..documents.document import Document
from ..documents.punctuation import unpunctuated
from ..modeling import tags_that_fit
from ..training.examples import Example, Examples
from ..training.trainer import TaggingTrainer


class SoftLabelExamples(Examples):
    """`soft_labels` (N, K) are the teacher's log probabilities at all N positions of the windows.

    Without its punctuation, a window keeps what the teacher saw with it.
    """

    def __init__(
        self,
        windows: Sequence[Document],
        ids: CharacterIds,
        config: RobertaForBMESTaggingConfig,
        drop_punctuation: float,
        soft_labels: Tensor,
    ) -> None:
        super().__init__(windows, ids, config, drop_punctuation)
        lengths = [len(visible(window.text)) for window in windows]
        self.soft_labels = list(soft_labels.split(lengths))  # one for each row
        if drop_punctuation:
            bare = list(map(_without_punctuation, windows, self.soft_labels))
            self.soft_labels += [torch.cat(bare[taken]) for taken in self.run_together]
        self.soft_labels.append(soft_labels[:0])  # the filler's

    def __getitem__(self, index: int) -> Example:
        return {**self.rows[index], "soft_labels": self.soft_labels[index]}

    def collate(self, batch: list[Example]) -> dict[str, Tensor]:
        soft_labels = pad_sequence([row["soft_labels"] for row in batch], batch_first=True)
        return {**super().collate(batch), "soft_labels": soft_labels.float()}


def _without_punctuation(window: Document, soft_labels: Tensor) -> Tensor:
    """`unpunctuated` blanks the marks out, so the other characters keep their offsets."""
    is_kept = np.isin(position_starts(window.text), position_starts(unpunctuated(window).text))
    return soft_labels[torch.from_numpy(is_kept)]


def targets(soft_labels: Tensor, labels: Tensor, marked_types: Tensor | None) -> Tensor:
    """(B, T, K): half the teacher's probabilities, and half those among the tags that fit.

    Whole gold labels leave one tag. Raw text marks no type, and so leaves all.
    """
    fitting = tags_that_fit(labels, soft_labels.size(2), marked_types)
    return (soft_labels.softmax(2) + soft_labels.where(fitting, -torch.inf).softmax(2)) / 2


class StudentTrainer(TaggingTrainer):
    """Its loss is the cross-entropy with `targets`, for each labelled position."""

    def compute_loss(  # type: ignore[override]
        self, model: nn.Module, inputs: dict[str, Tensor], num_items_in_batch: Tensor
    ) -> Tensor:
        # Soft labels have no [CLS] and [SEP]. The mask, moved by two, hides each row's own [SEP].
        logits = model(inputs["input_ids"], inputs["attention_mask"]).logits[:, 1:-1].float()
        is_character = inputs["attention_mask"][:, 2:]
        labels = inputs["labels"][:, 1:-1]
        wanted = targets(inputs["soft_labels"], labels, inputs.get("marked_types"))
        losses = -(wanted * logits.log_softmax(2)).sum(2) * is_character
        return losses.sum() / num_items_in_batch.clamp(min=1)
