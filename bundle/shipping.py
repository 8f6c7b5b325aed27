"""Between a saved model and the network in training."""

import copy
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import save as serialised
from torch import Tensor
from transformers import PreTrainedTokenizerBase, PreTrainedTokenizerFast

from guji_ner import RobertaForBMESTagging
from guji_ner.hub.tokenizer import pruned_tokenizer, save_tokenizer
from guji_ner.tags import tag_names
from guji_ner.windows import WINDOW

from .corpora import NO_PAUSE
from .network import Network
from .phrases import PhraseTable
from .records import ALL_TYPES
from .stages import BIASES, PAUSE_BIAS, START_BIASES
from .vocabulary import PAUSE_MARKS, Vocabulary

# Without the copies of the code that a saved model has: the package itself runs this one.
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")


def by_tag(biases: Mapping[str, float]) -> Tensor:
    """A type's bias goes to its first character, so that it counts once for each entity."""
    tags = tag_names(ALL_TYPES)
    return torch.tensor([biases.get(tag[2:], 0.0) if tag[0] in "BS" else 0.0 for tag in tags])


def network_from(start: RobertaForBMESTagging) -> Network:
    start = copy.deepcopy(start)
    start.classifier.bias.data -= by_tag(START_BIASES)
    return Network(start)


def new_tokenizer(
    start: PreTrainedTokenizerBase, vocabulary: Vocabulary
) -> PreTrainedTokenizerFast:
    """An id for every form, the old ones too, and the special tokens of `start`."""
    characters = [form for form in vocabulary.row_of if len(form) == 1]
    return pruned_tokenizer(start, characters, WINDOW + 2)


def as_tagger(
    start: RobertaForBMESTagging,
    network: Network,
    table: PhraseTable,
    vocabulary: Vocabulary,
    tokenizer: PreTrainedTokenizerFast,
) -> RobertaForBMESTagging:
    ids, config = tokenizer.get_vocab(), copy.deepcopy(start.config)
    config.folded_ids, config.pause_marks = len(ids), PAUSE_MARKS
    assert config.lexicon is not None
    config.lexicon["width"] = table.vectors.size(2)
    model = RobertaForBMESTagging(config)
    assert model.lexicon is not None
    model.folding = torch.tensor([vocabulary.row_of[f] for f in sorted(ids, key=ids.__getitem__)])
    model.lexicon.load_state_dict(
        {
            "letters": table.letters,
            "keys": table.keys,
            "vectors": table.vectors[-1],
            "projection.weight": network.projection,
        }
    )
    for part in "encoder", "classifier", "pause_classifier":
        getattr(model, part).load_state_dict(getattr(network, part).state_dict())
    assert model.pause_classifier is not None
    model.classifier.bias.data += by_tag(BIASES)
    model.pause_classifier.bias.data[NO_PAUSE] -= PAUSE_BIAS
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
