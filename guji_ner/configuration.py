"""What a saved model says about itself: encoder, head, entity types, and how it cuts text."""

import inspect
from collections.abc import Sequence
from typing import Any

from transformers import AutoConfig, PretrainedConfig

from .origin import located
from .pipeline_registration import register_pipeline, task_hint
from .tags import DECODINGS, tag_names
from .windows import CLOSING_MARKS, SENTENCE_ENDS, WINDOW

FORMAT_VERSION = 4
ENCODER_TYPES = ("bert", "roberta", "xlm-roberta")


def check_decoding(decoding: str) -> str:
    if decoding not in DECODINGS:
        raise ValueError(f"decoding must be one of {', '.join(DECODINGS)}, not {decoding!r}")
    return decoding


def first_position(encoder_config: PretrainedConfig) -> int:
    """The position id of [CLS]. RoBERTa numbers its positions from just after the padding id."""
    return 0 if encoder_config.model_type == "bert" else encoder_config.pad_token_id + 1


class RobertaForBMESTaggingConfig(PretrainedConfig):
    """The settings of `RobertaForBMESTagging`. `id2label` follows from `entity_types`.

    Args:
        encoder_config: The config of a BERT-type or RoBERTa-type encoder.
        entity_types: The tags are O, then B, M, E and S of each type in this order.
        use_crf: Learn transition scores.
        use_bilstm: Put a BiLSTM, as wide as the encoder, before the linear layer.
        decoding: "constrained", "greedy" or "unconstrained". It can be changed after training.
        constrained_loss: Normalise the loss over legal paths only, not over all paths.
        classifier_dropout: Dropout on the encoder's output.
        sentence_ends: Text is cut after these characters, for training and for tagging.
        closing_marks: These stay with a sentence end that they follow.
        window: The most characters read at once. It is lowered to what the encoder can take.
        context: Read neighbouring sentences together, as many as fit in the window.
        score_temperature: Divides all scores when the pipeline makes probabilities of them.
        folded_ids: If not 0, the tokenizer has this many ids, and the model's `folding` gives the
            row of the embeddings for each. Variants of a character share a row.
        exported: The encoder is the file model.onnx.
        lexicon: The sizes of the model's table of phrases, if it has one: see lexicon.py.
        companion: The sizes of a small tagger that reads beside the encoder: see companion.py.
        pause_marks: The marks that a second head can put after a character: see pauses.py.
            It is empty in a model without that head.
    """

    model_type = "roberta-bmes"
    sub_configs = {"encoder_config": AutoConfig}
    has_no_defaults_at_init = True
    keys_to_ignore_at_inference = ["logits", "hidden_states", "attentions"]

    # A classic __init__, and the spelling PretrainedConfig, are what transformers 4.57 can load.
    def __init__(
        self,
        encoder_config: PretrainedConfig | dict[str, Any] | None = None,
        entity_types: Sequence[str] = (),
        use_crf: bool = True,
        use_bilstm: bool = False,
        decoding: str = "constrained",
        constrained_loss: bool = False,
        classifier_dropout: float = 0.1,
        sentence_ends: str = SENTENCE_ENDS,
        closing_marks: str = CLOSING_MARKS,
        window: int = WINDOW,
        format_version: int = FORMAT_VERSION,
        context: bool = False,
        score_temperature: float = 1.0,
        folded_ids: int = 0,
        exported: bool = False,
        lexicon: dict[str, int] | None = None,
        companion: dict[str, Any] | None = None,
        pause_marks: str = "",
        **kwargs: Any,
    ) -> None:
        if format_version > FORMAT_VERSION:
            raise ValueError(
                f"this model is in format {format_version} and this code reads up to "
                f"{FORMAT_VERSION}: upgrade guji-ner"
            )
        if encoder_config is None:
            raise ValueError(
                "this is not a trained BMES tagger (it has no encoder_config); to start from a "
                "bare encoder, use RobertaForBMESTagging.from_encoder_pretrained"
            )
        if isinstance(encoder_config, dict):
            encoder_config = AutoConfig.for_model(**encoder_config)
        if encoder_config.model_type not in ENCODER_TYPES:
            raise ValueError(
                f"the encoder's model_type must be one of {', '.join(ENCODER_TYPES)}, "
                f"not {encoder_config.model_type!r}"
            )
        distinct = {name for name in entity_types if name}
        if isinstance(entity_types, str) or not 0 < len(distinct) == len(entity_types):
            raise ValueError(f"entity_types must be a list of distinct names, not {entity_types!r}")
        if window < 1:
            raise ValueError(f"window must be at least 1, not {window}")
        if not 0 < score_temperature < float("inf"):
            raise ValueError(f"score_temperature must be above 0, not {score_temperature}")

        self.encoder_config = encoder_config
        self.entity_types = list(entity_types)
        self.use_crf = use_crf
        self.use_bilstm = use_bilstm
        self.decoding = check_decoding(decoding)
        self.constrained_loss = constrained_loss
        self.classifier_dropout = classifier_dropout
        self.sentence_ends = sentence_ends
        self.closing_marks = closing_marks
        self.window = min(window, self.max_window)
        self.context = context
        self.score_temperature = score_temperature
        self.folded_ids = folded_ids
        self.exported = exported
        self.lexicon = lexicon
        self.companion = companion
        self.pause_marks = pause_marks
        self.format_version = FORMAT_VERSION  # an earlier one is these defaults
        kwargs["id2label"] = dict(enumerate(self.tags))
        kwargs["label2id"] = self.tag_ids
        kwargs["custom_pipelines"] = task_hint()
        kwargs["auto_map"] = {
            "AutoConfig": "configuration.RobertaForBMESTaggingConfig",
            "AutoModel": "modeling.RobertaForBMESTagging",
            "AutoModelForTokenClassification": "modeling.RobertaForBMESTagging",
        }
        super().__init__(**kwargs)

    @classmethod
    def setting_names(cls) -> set[str]:
        """The arguments above."""
        return set(inspect.signature(cls.__init__).parameters) - {"self", "kwargs"}

    @classmethod
    def get_config_dict(cls, pretrained_model_name_or_path: Any, **kwargs: Any) -> Any:
        return super().get_config_dict(located(str(pretrained_model_name_or_path)), **kwargs)

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """Overrides go through `__init__`. The base class would set them afterwards, unchecked,
        and leave stale what follows from them, such as `id2label`.
        """
        # A dict for the encoder is a partial update, which the base class makes.
        names = cls.setting_names() - {"encoder_config"}
        overrides = {name: kwargs.pop(name) for name in names if name in kwargs}
        settings = config_dict | overrides
        _refuse_other_labels(tag_names(settings.get("entity_types", ())), kwargs)
        return super().from_dict(settings, **kwargs)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(tag_names(self.entity_types))

    @property
    def tag_ids(self) -> dict[str, int]:
        return {tag: index for index, tag in enumerate(self.tags)}

    @property
    def max_window(self) -> int:
        """The most characters that fit between [CLS] and [SEP]."""
        encoder = self.encoder_config
        return encoder.max_position_embeddings - first_position(encoder) - 2

    def get_text_config(self, *args: Any, **kwargs: Any) -> PretrainedConfig:
        """Where transformers keeps the size of the vocabulary when it resizes the embeddings."""
        return self.encoder_config

    def save_pretrained(self, *args: Any, **kwargs: Any) -> None:
        check_decoding(self.decoding)  # which users are invited to set
        super().save_pretrained(*args, **kwargs)

    def __eq__(self, other: object) -> bool:
        # With a classic __init__, the inherited comparison would ignore the fields above.
        return isinstance(other, PretrainedConfig) and self.to_diff_dict() == other.to_diff_dict()


def _refuse_other_labels(tags: list[str], given: dict[str, Any]) -> None:
    """Stock token classifiers take their labels from these arguments."""
    own = {
        "num_labels": len(tags),
        "id2label": dict(enumerate(tags)),
        "label2id": {tag: index for index, tag in enumerate(tags)},
    }
    for name, value in own.items():
        if tags and given.get(name, value) != value:
            raise ValueError(f"{name} follows from entity_types, so give those instead")


# `pipeline` picks its class after loading the config and before loading the model.
register_pipeline()
