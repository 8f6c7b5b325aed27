"""The trained tagger that adapting starts from: its weights, and room for new types."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from ...bundled import located
from ...configuration import RobertaForBMESTaggingConfig
from ...errors import GujiNerError, as_user_error
from ...hub.loading import require_folder_or_repository
from ...hub.quiet import quietly
from ...hub.tokenizer import character_tokenizer
from ...modeling import RobertaForBMESTagging


@dataclass(frozen=True)
class Start:
    """`model` is never trained: each training takes a `copy`."""

    name: str
    model: RobertaForBMESTagging
    tokenizer: PreTrainedTokenizerFast

    @classmethod
    def load(cls, name: str) -> "Start":
        location = located(name)
        advice = (
            "--adapt takes `bundled`, or a model written by `guji-ner train`; "
            "a bare encoder goes with --backbone"
        )
        with as_user_error(f"cannot adapt {name}", advice), quietly():
            require_folder_or_repository(location)
            config = RobertaForBMESTaggingConfig.from_pretrained(location)
            if config.exported:
                raise GujiNerError(f"{name} is exported; adapt the model that it came from")
            model = RobertaForBMESTagging.from_pretrained(location, dtype=torch.float32)
            tokenizer = character_tokenizer(location)
        tokenizer.model_max_length = config.max_window + 2
        return cls(name, model, tokenizer)

    def copy(self, types: Sequence[str], dropout: float) -> RobertaForBMESTagging:
        """With these types, which begin with its own. Until it is trained it tags as before."""
        settings = self.model.config.to_dict()
        settings["entity_types"] = list(types)
        settings["classifier_dropout"] = dropout
        rates = {"hidden_dropout_prob": dropout, "attention_probs_dropout_prob": dropout}
        settings["encoder_config"] |= rates
        model = RobertaForBMESTagging(RobertaForBMESTaggingConfig.from_dict(settings))
        weights = self.model.state_dict()
        own = len(self.model.config.entity_types)
        if len(types) > own:
            weights |= _with_more_types(weights, own, len(types) - own)
        model.load_state_dict(weights)
        model.origins = self.model.origins
        return model.eval()


def _with_more_types(weights: dict[str, Tensor], own: int, added: int) -> dict[str, Tensor]:
    """The head's weights. A new type starts as the mean of the model's own.

    So its tags already know what the start or the end of a name looks like.
    """
    own_tags = torch.arange(1 + 4 * own)
    # For each of the model's types: the tags, if every new type were a copy of that one.
    as_copies = [torch.cat([own_tags, tags.repeat(added)]) for tags in own_tags[1:].split(4)]
    head = {}
    for key, values in weights.items():
        if key.startswith("pause_classifier."):
            continue
        if key == "crf.transitions":
            head[key] = torch.stack([values[tags][:, tags] for tags in as_copies]).mean(0)
        elif "classifier." in key or key.startswith("crf."):
            head[key] = torch.stack([values[tags] for tags in as_copies]).mean(0)
        if key.endswith("classifier.bias"):
            head[key][len(own_tags) :] -= 2  # or it would tie with a model's only type
    return head
