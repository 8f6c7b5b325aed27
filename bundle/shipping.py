"""From the network in training to an ordinary saved model with one head."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import save as serialised
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from guji_ner import RobertaForBMESTagging, RobertaForBMESTaggingConfig
from guji_ner.bundled import FOLDER
from guji_ner.hub.tokenizer import pruned_tokenizer, save_tokenizer
from guji_ner.lexicon import stored
from guji_ner.windows import WINDOW

from .corpora import ALL_TYPES, SHIPPED
from .network import PHRASE_WIDTH, Network, encoder_config
from .vocabulary import PARAGRAPH_END, UNKNOWN, Vocabulary

_DROPOUT = 0.1  # for those who fine-tune it
# Without the copies of the code that a saved model has: the package itself runs this one.
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")


def new_tokenizer(vocabulary: Vocabulary) -> PreTrainedTokenizerFast:
    """An id for every form, with the special tokens that the bundled model has always had."""
    characters = [form for form in vocabulary.row_of if len(form) == 1]
    return pruned_tokenizer(AutoTokenizer.from_pretrained(FOLDER), characters, WINDOW + 2)


@torch.no_grad()
def as_tagger(
    network: Network,
    vocabulary: Vocabulary,
    tokenizer: PreTrainedTokenizerFast,
    biases: Mapping[str, float],
) -> RobertaForBMESTagging:
    """`biases` are added to the score of each type's first character."""
    phrases, ids = network.lexicon.phrases, tokenizer.get_vocab()
    encoder = encoder_config(vocabulary)
    encoder.pad_token_id = tokenizer.pad_token_id
    encoder.hidden_dropout_prob = _DROPOUT
    config = RobertaForBMESTaggingConfig(
        encoder,
        ALL_TYPES,
        use_crf=False,
        classifier_dropout=_DROPOUT,
        context=True,
        folded_ids=len(ids),
        lexicon={
            "characters": len(vocabulary.tokens),
            "phrases": len(phrases.keys),
            "width": PHRASE_WIDTH,
        },
    )

    # The encoder takes the padding's id for its row too, and the library has it the other way.
    order = torch.arange(len(vocabulary.tokens))
    order[[tokenizer.pad_token_id, tokenizer.unk_token_id]] = torch.tensor([PARAGRAPH_END, UNKNOWN])
    folding = order.argsort()[
        [vocabulary.row_of[form] for form in sorted(ids, key=ids.__getitem__)]
    ]
    weights = {f"encoder.{key}": value for key, value in network.encoder.state_dict().items()}
    embeddings = "encoder.embeddings.word_embeddings.weight"

    head = network.heads[SHIPPED]
    added = [biases.get(tag[2:], 0.0) if tag[0] in "BS" else 0.0 for tag in config.tags]
    vectors = [network.lexicon.narrow(part.float()) for part in phrases.descriptions.split(10_000)]
    model = RobertaForBMESTagging(config)
    model.load_state_dict(
        {
            **weights,
            embeddings: weights[embeddings][order],
            "folding": folding,
            "lexicon.letters": network.lexicon.letters[order],
            "lexicon.keys": phrases.keys,
            "lexicon.vectors": stored(torch.cat(vectors)),
            "lexicon.projection.weight": network.lexicon.projection.weight,
            "classifier.weight": head.weight,
            "classifier.bias": head.get_parameter("bias") + torch.tensor(added),
        }
    )
    return model.eval()


def save(model: RobertaForBMESTagging, tokenizer: PreTrainedTokenizerFast, folder: Path) -> None:
    """The weights are stored in fp16, at half the size. The config has them loaded as fp32."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        model.save_pretrained(scratch)
        save_tokenizer(tokenizer, Path(scratch))
        for name in _DESCRIPTIONS:
            shutil.copyfile(Path(scratch, name), folder / name)
    halved = {
        key: value.half() if value.is_floating_point() else value
        for key, value in model.state_dict().items()
    }
    (folder / "model.safetensors").write_bytes(serialised(halved, metadata={"format": "pt"}))
