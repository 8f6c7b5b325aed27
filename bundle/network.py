"""The model in training: the layers of a tagger, run quickly, and further heads.

Shapes: B lines, T positions, H the encoder's width, W numbers in a phrase's vector.
"""

from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers import BertModel

from guji_ner import RobertaForBMESTagging
from guji_ner.lexicon import PHRASE_LENGTHS, by_character

from .corpora import OWN_HEADS
from .phrases import COUNTED
from .vocabulary import CLS, PAUSE_MARKS

_LINES_AT_ONCE = 8  # so that a layer's work stays in the processor's cache


def _through_layer(layer: nn.Module, states: Tensor, mask: Tensor | None) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return layer(states, mask)


class Network(nn.Module):
    through_layer: Callable[..., Tensor] = staticmethod(_through_layer)

    def __init__(self, start: RobertaForBMESTagging) -> None:
        """It shares its weights with `start`."""
        super().__init__()
        assert start.lexicon is not None
        self.encoder = cast(BertModel, start.encoder)
        by_place = start.lexicon.projection.weight.detach().unflatten(1, (sum(PHRASE_LENGTHS), -1))
        self.projection = nn.Parameter(pad(by_place, (0, COUNTED)).flatten(1))
        # In bfloat16 on a CPU, torch's fused attention is six times as slow as the plain one.
        self.encoder.set_attn_implementation("eager")
        self.classifier = start.classifier
        width, tags = self.classifier.in_features, self.classifier.out_features
        self.pause_classifier = nn.Linear(width, 1 + len(PAUSE_MARKS))
        # What each corpus adds to the scores of the classifier.
        self.habits = nn.ModuleDict({name: nn.Linear(width, tags) for name in OWN_HEADS})
        for parameter in (*self.habits.parameters(), *self.pause_classifier.parameters()):
            nn.init.zeros_(parameter)
        self.eval()  # Dropout costs a CPU more than it gives, so the sampler hides characters.

    def forward(self, rows: Tensor, phrases: Tensor) -> Tensor:
        """The last states (B, T, H). Each [CLS] begins a window that sees only itself.

        `phrases` (B, T, lengths, W) are those that start at each position.
        """
        opens, steps = rows == CLS, torch.arange(rows.size(1))
        positions = steps - (steps * opens).cummax(1).values
        windows = opens.cumsum(1)
        masks = (windows[:, None, :, None] != windows[:, None, None, :]) * -1e4

        added = by_character(phrases) @ self.projection.T
        embedded = self.encoder.get_input_embeddings()(rows) + added
        embedded = self.encoder.embeddings(
            inputs_embeds=embedded, position_ids=positions, token_type_ids=torch.zeros_like(rows)
        )
        parts = []
        for states, mask in zip(
            embedded.split(_LINES_AT_ONCE), masks.split(_LINES_AT_ONCE), strict=True
        ):
            for layer in self.encoder.encoder.layer:
                states = self.through_layer(layer, states, mask)
            parts.append(states)
        return torch.cat(parts)


def compile_layers() -> None:
    """It takes a minute and a C++ compiler, and makes a long run much faster."""
    Network.through_layer = staticmethod(torch.compile(_through_layer, dynamic=False))
