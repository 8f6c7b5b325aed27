"""Where a tagger's weights come from: a backbone, another tagger, or its own saved folder.

transformers fills in missing weights at random and only warns. Here that is an error.
"""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PretrainedConfig, PreTrainedModel
from transformers.utils import cached_file

from .companion import Companion
from .configuration import RobertaForBMESTaggingConfig
from .crf import CRF
from .lexicon import Lexicon
from .onnx_encoder import GRAPH, ExportedEncoder
from .origin import (
    CARD,
    LICENSES,
    RECORD,
    TOKENIZER,
    Origin,
    located,
    public_name,
    write_as_changed,
    write_as_loaded,
)

if TYPE_CHECKING:
    from typing import Self  # a saved model's code also runs under Python 3.10, which lacks it

logger = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]

HUB_ARGUMENTS = (
    "cache_dir",
    "force_download",
    "local_files_only",
    "proxies",
    "revision",
    "subfolder",
    "token",
)
"""The arguments of `from_pretrained` that say where the files are."""


class BMESPreTrainedModel(PreTrainedModel):
    """Initialising, loading, resizing and saving the layers that modeling.py builds."""

    config_class = RobertaForBMESTaggingConfig
    base_model_prefix = "encoder"
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _no_split_modules = ["CRF", "LSTM", "Lexicon", "Companion"]

    config: RobertaForBMESTaggingConfig
    folding: Tensor | None
    lexicon: Lexicon | None
    encoder: PreTrainedModel | ExportedEncoder
    bilstm: nn.LSTM | None
    classifier: nn.Linear
    pause_classifier: nn.Linear | None
    companion: Companion | None
    crf: CRF | None

    origins: tuple[Origin, ...] = ()  # whose terms are saved with the weights
    _as_loaded: object = None  # the fingerprint of a model that `from_pretrained` gave

    @property
    def torch_encoder(self) -> PreTrainedModel:
        """The encoder, for work that needs its weights."""
        if isinstance(self.encoder, ExportedEncoder):
            raise ValueError("an exported model's encoder cannot be changed; use its original")
        return self.encoder

    def get_input_embeddings(self) -> nn.Embedding:
        return cast(nn.Embedding, super().get_input_embeddings())

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, CRF):
            for parameter in module.parameters():
                nn.init.zeros_(parameter)
        elif isinstance(module, nn.LSTM):
            bound = module.hidden_size**-0.5  # torch's own choice
            for parameter in module.parameters():
                nn.init.uniform_(parameter, -bound, bound)
        else:
            super()._init_weights(module)

    @classmethod
    def from_encoder_pretrained(
        cls,
        backbone: StrPath,
        entity_types: Sequence[str],
        *,
        encoder_layers: int | None = None,
        dropout: float | None = None,
        **settings: Any,
    ) -> "Self":
        """A pretrained encoder under a new head.

        If `backbone` is a trained tagger, the head starts from what it knows of the same types.

        Args:
            encoder_layers: Keep only this many layers, counted from the input.
            dropout: The rate of every dropout, the encoder's included.
            settings: Further arguments of `RobertaForBMESTaggingConfig`, and those that tell
                `from_pretrained` where to look, such as `revision`, `cache_dir` and `token`.
        """
        where = {name: settings.pop(name) for name in HUB_ARGUMENTS if name in settings}
        unknown = sorted(set(settings) - cls.config_class.setting_names())
        if unknown:
            raise TypeError(f"unknown settings: {', '.join(unknown)}")

        backbone = located(str(backbone))
        encoder_config = AutoConfig.from_pretrained(backbone, trust_remote_code=False, **where)
        tagger = None
        if encoder_config.model_type == cls.config_class.model_type:
            if encoder_config.exported:
                raise ValueError(f"{backbone} is exported; train the model that it came from")
            tagger = cls.from_pretrained(backbone, dtype=torch.float32, **where)
            for name in ("folded_ids", "lexicon", "companion"):
                settings[name] = getattr(tagger.config, name)
            encoder_config = encoder_config.encoder_config
            if encoder_layers in (None, encoder_config.num_hidden_layers):
                settings.setdefault("pause_marks", tagger.config.pause_marks)
            elif tagger.config.pause_marks:
                logger.warning("the model will find no pauses: their head read a layer that is cut")
        if dropout is not None:
            settings["classifier_dropout"] = dropout
        config = cls.config_class(encoder_config, entity_types, **settings)
        _adjust_encoder(encoder_config, encoder_layers, dropout)

        if tagger is None:
            weights = _encoder_weights(backbone, encoder_config, where)
            model = cls(config)
            model.encoder.load_state_dict(weights, strict=True)
            model.origins = (_origin(backbone, (), where),)
        else:
            model = cls(config)
            model._continue_from(tagger)
            model.origins = tagger.origins
        model.name_or_path = config.name_or_path = backbone  # Trainer's card gives it as the base
        return model.eval()

    @torch.no_grad()
    def _continue_from(self, tagger: "BMESPreTrainedModel") -> None:
        """Take another tagger's encoder and, if its head reads the same states, the shared tags."""
        own, theirs = self.encoder.state_dict(), tagger.encoder.state_dict()
        self.encoder.load_state_dict({key: theirs[key] for key in own})
        self.folding = tagger.folding
        self.lexicon = tagger.lexicon
        if self.config.pause_marks == tagger.config.pause_marks:
            self.pause_classifier = tagger.pause_classifier
        own_ids, their_ids = self.config.tag_ids, tagger.config.tag_ids

        def take_shared_tags(new: nn.Linear, trained: nn.Linear) -> None:
            for tag in own_ids.keys() & their_ids.keys():
                new.weight[own_ids[tag]] = trained.weight[their_ids[tag]]
                new.bias[own_ids[tag]] = trained.bias[their_ids[tag]]

        if self.companion is not None and tagger.companion is not None:
            head = self.companion.classifier
            take_shared_tags(head, tagger.companion.classifier)
            self.companion = tagger.companion
            self.companion.classifier = head

        is_cut_short = len(own) < len(theirs)
        if is_cut_short or self.bilstm is not None or tagger.bilstm is not None:
            return
        take_shared_tags(self.classifier, tagger.classifier)
        if self.crf is not None and tagger.crf is not None and own_ids == their_ids:
            self.crf.load_state_dict(tagger.crf.state_dict())

    @classmethod
    def from_pretrained(  # type: ignore[override]
        cls, pretrained_model_name_or_path: StrPath, *args: Any, **kwargs: Any
    ) -> "Self":
        """A whole saved tagger. Settings of the config, such as `decoding`, can be overridden."""
        source = pretrained_model_name_or_path and located(str(pretrained_model_name_or_path))
        wants_report = kwargs.pop("output_loading_info", False)
        loaded: Any = super().from_pretrained(source, *args, output_loading_info=True, **kwargs)
        model, report = loaded
        _refuse_missing_weights(source, report, "; for a new head, use from_encoder_pretrained")
        where = {name: kwargs[name] for name in HUB_ARGUMENTS if name in kwargs}
        if model.config.exported:
            model.encoder.open(cached_file(source, GRAPH, **where))
        if source:  # or else the caller gave a config and a state_dict
            model.origins = (_origin(source, (CARD, RECORD, *LICENSES, *TOKENIZER), where),)
            model._as_loaded = model._fingerprint()
        return loaded if wants_report else model

    def save_pretrained(
        self, save_directory: StrPath, is_main_process: bool = True, *args: Any, **kwargs: Any
    ) -> None:
        """With the code, a card, and the licence of the weights that it was made from."""
        folder = Path(save_directory)
        if is_main_process:
            folder.mkdir(parents=True, exist_ok=True)
            if isinstance(self.encoder, ExportedEncoder):
                self.encoder.save(folder)
            is_as_loaded = self._as_loaded is not None and self._as_loaded == self._fingerprint()
            if is_as_loaded:
                write_as_loaded(folder, self.origins[0])
            if not (is_as_loaded and (folder / CARD).exists()):
                write_as_changed(folder, self.origins, self.config.entity_types)
            if self.crf and not any(p.is_meta or p.any() for p in self.crf.parameters()):
                logger.warning("the CRF is saved untrained: only the model's own loss trains it")
        super().save_pretrained(save_directory, is_main_process, *args, **kwargs)

    @torch.no_grad()
    def _fingerprint(self) -> object:
        """Changes with training or with a setting, after which the scores on a card are untrue."""
        names = sorted(self.config.setting_names() - {"encoder_config"})
        sums = [float(p.sum(dtype=torch.float32)) for p in self.parameters() if not p.is_meta]
        return [repr(getattr(self.config, name)) for name in names], sums

    def resize_token_embeddings(
        self,
        new_num_tokens: int | None = None,
        pad_to_multiple_of: int | None = None,
        mean_resizing: bool = True,
    ) -> nn.Embedding:
        """`new_num_tokens` counts the tokenizer's ids, of which folding has more than rows.

        Each new id gets a new row.
        """
        rows = self.torch_encoder.config.vocab_size
        if self.folding is None or new_num_tokens is None:
            return super().resize_token_embeddings(
                new_num_tokens, pad_to_multiple_of, mean_resizing
            )
        added = new_num_tokens - len(self.folding)
        if added < 0:
            raise ValueError(
                f"this model folds {len(self.folding)} ids into shared rows, so it cannot shrink "
                f"to {new_num_tokens}"
            )
        resized = super().resize_token_embeddings(rows + added, pad_to_multiple_of, mean_resizing)
        new_rows = torch.arange(rows, rows + added, device=self.folding.device)
        self.folding = torch.cat([self.folding, new_rows])
        self.config.folded_ids = new_num_tokens
        return resized


def _origin(source: str, files: Sequence[str], where: dict[str, Any]) -> Origin:
    """With those of these files that it has."""
    optional = {
        "_raise_exceptions_for_missing_entries": False,
        "_raise_exceptions_for_connection_errors": False,
    }
    found = {file: cached_file(source, file, **where, **optional) for file in files}
    texts = {file: Path(path).read_text("utf-8", "replace") for file, path in found.items() if path}
    return Origin(public_name(source), not Path(source).is_dir(), texts)


def _adjust_encoder(config: PretrainedConfig, layers: int | None, dropout: float | None) -> None:
    if layers is not None:
        if not 1 <= layers <= config.num_hidden_layers:
            raise ValueError(
                f"encoder_layers must be from 1 to {config.num_hidden_layers}, not {layers}"
            )
        config.num_hidden_layers = layers
    if dropout is not None:
        config.hidden_dropout_prob = dropout
        config.attention_probs_dropout_prob = dropout


def _encoder_weights(
    backbone: StrPath, config: PretrainedConfig, where: dict[str, Any]
) -> dict[str, Tensor]:
    # AutoModel picks the checkpoint's own class: many a "RoBERTa" is a BERT checkpoint.
    encoder, report = AutoModel.from_pretrained(
        backbone,
        config=config,
        add_pooling_layer=False,
        dtype=torch.float32,
        output_loading_info=True,
        **where,
    )
    _refuse_missing_weights(backbone, report)
    config.dtype = torch.float32
    config.name_or_path = ""  # a path of this machine, which would be saved with the model
    return encoder.state_dict()


def _refuse_missing_weights(source: StrPath, report: dict[str, Any], advice: str = "") -> None:
    missing = sorted(report["missing_keys"])
    if missing:
        raise ValueError(
            f"{source} lacks {len(missing)} of the model's weights, such as {missing[0]}, "
            f"which would be left random{advice}"
        )
