"""A small tagger that reads the same text beside a large encoder.

A large encoder knows the language, and the bundled model knows the names. They make different
mistakes, so the mean of their emissions is better than either, at little more than the large
one's cost. Each is trained by a loss of its own: under one loss, the large one would leave to the
small one whatever that already gets right.

Shapes: B rows of text, T positions, K tags.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from .configuration import first_position
from .lexicon import Lexicon
from .packed_rows import encode_packed, places_in_texts


class Companion(nn.Module):
    """`ids` is the size of the large model's tokenizer, whose ids it takes."""

    rows: Tensor  # of its own embeddings: one for each id, and then its [UNK] for any later id

    def __init__(
        self, tags: int, *, ids: int, encoder: dict[str, Any], lexicon: dict[str, int] | None
    ) -> None:
        super().__init__()
        config = AutoConfig.for_model(**encoder)
        self.longest = config.max_position_embeddings - first_position(config)
        self.register_buffer("rows", torch.zeros(ids + 1, dtype=torch.long))
        self.lexicon = Lexicon(config.hidden_size, **lexicon) if lexicon else None
        self.encoder = AutoModel.from_config(config, add_pooling_layer=False)
        self.classifier = nn.Linear(config.hidden_size, tags)

    def forward(self, input_ids: Tensor, segments: Tensor) -> Tensor:
        """Its emissions (B, T, K). `segments` is the attention mask, or numbers packed texts."""
        rows = self.rows[input_ids.clamp(max=len(self.rows) - 1)]
        phrases = None if self.lexicon is None else self.lexicon(rows)
        # A text that is too long for it is read in parts, each numbered as a text of its own.
        parts = places_in_texts(segments) // self.longest
        segments = segments.long() * segments.size(1) + parts
        return self.classifier(encode_packed(self.encoder, rows, segments, phrases))
