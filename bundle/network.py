"""The model in training: one encoder, and a head for each corpus, since their habits differ.

Shapes: B windows, T positions.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import BertConfig, BertModel

from guji_ner.lexicon import PHRASE_LENGTHS, by_character, find_phrases, phrase_keys
from guji_ner.tags import OUTSIDE, tag_names
from guji_ner.windows import WINDOW

from .phrases import Phrases
from .vocabulary import Vocabulary

LAYERS, WIDTH, ATTENTION_HEADS = 4, 256, 8
PHRASE_WIDTH = 16


def encoder_config(vocabulary: Vocabulary) -> BertConfig:
    return BertConfig(
        vocab_size=len(vocabulary.tokens),
        hidden_size=WIDTH,
        num_hidden_layers=LAYERS,
        num_attention_heads=ATTENTION_HEADS,
        intermediate_size=4 * WIDTH,
        max_position_embeddings=WINDOW + 2,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )


class LearningLexicon(nn.Module):
    """`guji_ner.lexicon.Lexicon`, with each vector worked out from its phrase's description.

    So what is learnt of the phrases in the corpora holds for the rest of the million too.
    """

    def __init__(self, vocabulary: Vocabulary, phrases: Phrases) -> None:
        super().__init__()
        self.letters, self.phrases = torch.from_numpy(vocabulary.letters), phrases
        self.narrow = nn.Sequential(
            nn.Linear(phrases.descriptions.size(1), WIDTH),
            nn.GELU(),
            nn.Linear(WIDTH, PHRASE_WIDTH),
            nn.Tanh(),
        )
        self.projection = nn.Linear(sum(PHRASE_LENGTHS) * PHRASE_WIDTH, WIDTH, bias=False)
        nn.init.normal_(self.projection.weight, std=0.003)  # too small to upset a trained encoder

    def forward(self, rows: Tensor, known: Tensor | None = None) -> Tensor:
        """Where `known` (B, T, lengths) is false, a phrase is taken to be missing."""
        entries, found = find_phrases(self.phrases.keys, phrase_keys(self.letters[rows]))
        if known is not None:
            found &= known
        vectors = torch.zeros(*found.shape, PHRASE_WIDTH)
        vectors[found] = self.narrow(self.phrases.descriptions[entries[found]].float())
        return self.projection(by_character(vectors))


class Network(nn.Module):
    def __init__(
        self, vocabulary: Vocabulary, phrases: Phrases, types: Mapping[str, Sequence[str]]
    ) -> None:
        """`types` has the entity types of each head."""
        super().__init__()
        self.encoder = BertModel(encoder_config(vocabulary), add_pooling_layer=False)
        self.lexicon = LearningLexicon(vocabulary, phrases)
        self.tags = {name: tag_names(own) for name, own in types.items()}
        self.heads = nn.ModuleDict(
            {name: nn.Linear(WIDTH, len(tags)) for name, tags in self.tags.items()}
        )

    def forward(self, rows: Tensor, known_phrases: Tensor | None = None) -> Tensor:
        """The states (B, T, WIDTH) of windows that have no padding."""
        embedded = self.encoder.get_input_embeddings()(rows) + self.lexicon(rows, known_phrases)
        return self.encoder(inputs_embeds=embedded).last_hidden_state

    @torch.no_grad()
    def start_head(self, name: str, sources: Sequence[str]) -> None:
        """Each tag starts as far above O as it is in the first of these heads that has it."""
        for kind in "weight", "bias":
            new = getattr(self.heads[name], kind).zero_()
            for index, tag in enumerate(self.tags[name]):
                source = next(other for other in sources if tag in self.tags[other])
                old, tags = getattr(self.heads[source], kind), self.tags[source]
                new[index] = old[tags.index(tag)] - old[tags.index(OUTSIDE)]


_LAYER_PARTS = {
    "out": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "norm2": "output.LayerNorm",
}


@torch.no_grad()
def load_start(network: Network, folder: Path) -> None:
    """Take the weights of the starting checkpoint, and grow its three layers to LAYERS."""
    saved = torch.load(folder / "direct.pt")["weights"]
    embeddings = network.encoder.embeddings
    embeddings.word_embeddings.weight.copy_(saved["words.weight"])
    embeddings.position_embeddings.weight.copy_(saved["positions"][: WINDOW + 2])
    embeddings.token_type_embeddings.weight.zero_()
    embeddings.LayerNorm.load_state_dict({k: saved[f"norm.{k}"] for k in ("weight", "bias")})

    layers = network.encoder.encoder.layer
    depth = 1 + max(int(key.split(".")[1]) for key in saved if key.startswith("blocks."))
    for number, layer in enumerate(layers):
        block, weights = f"blocks.{min(number, depth - 1)}", {}
        for kind in "weight", "bias":
            joined = saved[f"{block}.qkv.{kind}"].chunk(3)
            for name, part in zip(("query", "key", "value"), joined, strict=True):
                weights[f"attention.self.{name}.{kind}"] = part
            for theirs, ours in _LAYER_PARTS.items():
                weights[f"{ours}.{kind}"] = saved[f"{block}.{theirs}.{kind}"]
        layer.load_state_dict(weights)
    # A new layer adds nothing at first, and only the last one scales and shifts what it is given.
    for below, layer in zip(layers[depth - 1 :], layers[depth:], strict=False):
        for silent in layer.attention.output.dense, layer.output.dense:
            nn.init.zeros_(silent.weight)
            nn.init.zeros_(silent.bias)
        below.output.LayerNorm.reset_parameters()
        layer.attention.output.LayerNorm.reset_parameters()

    saved_heads = torch.load(folder / "direct.head")
    for name, head in saved_heads["heads"].items():
        if name in network.heads:
            rows = [head["first"] + tag_names(head["types"]).index(t) for t in network.tags[name]]
            network.heads[name].load_state_dict(
                {kind: all_heads[rows] for kind, all_heads in saved_heads["weights"].items()}
            )
