"""What tagging needs of a model: its settings, its transitions, and its scores for rows of text."""

from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from .configuration import RobertaForBMESTaggingConfig
from .crf import Lattice


class Emitted(NamedTuple):
    """What one pass of a model gives for B rows of T positions."""

    emissions: Tensor  # (B, T, tags)
    pause_logits: Tensor | None  # (B, T, 1 + marks), if the model has that head


class TaggingModel(Protocol):
    """The part of `RobertaForBMESTagging` that the tagger uses. modeling.py describes each."""

    config: RobertaForBMESTaggingConfig
    folding: Tensor | None
    training: bool

    @property
    def device(self) -> torch.device: ...
    def train(self, mode: bool = True) -> Any: ...
    def emit(self, input_ids: Tensor, attention_mask: Tensor, packed: bool = False) -> Emitted: ...
    def lattice(self, emissions: Tensor, mask: Tensor) -> Lattice: ...
