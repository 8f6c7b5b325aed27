"""What a backbone's config says, which is known without loading its weights."""

import math
from typing import NamedTuple

from transformers import AutoConfig

from ..bundled import located
from ..configuration import RobertaForBMESTaggingConfig


class Backbone(NamedTuple):
    """`entity_types` are those of a trained tagger. A bare encoder has none."""

    layers: float = math.inf
    width: float = math.inf
    entity_types: tuple[str, ...] = ()

    @property
    def is_tagger(self) -> bool:
        return bool(self.entity_types)


def describe_backbone(name: str) -> Backbone:
    """One that cannot be read is described as large. Loading it then fails, and says why."""
    try:
        location = located(name)
        config, _ = RobertaForBMESTaggingConfig.get_config_dict(location)
        encoder = AutoConfig.for_model(**config.get("encoder_config", config))
        types = tuple(config.get("entity_types", ()))
        return Backbone(encoder.num_hidden_layers, encoder.hidden_size, types)
    except (OSError, ValueError, TypeError, AttributeError):
        return Backbone()
