"""Encoder, dropout, optional BiLSTM, linear layer, optional CRF, and decoding, in one forward."""

import inspect
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForTokenClassification,
    PreTrainedModel,
)
from transformers.utils import ModelOutput, cached_file

# transformers 4.57 loads only the siblings that this file imports itself, so all are named here.
from .batching import POOL_SIZE  # noqa: F401
from .characters import visible  # noqa: F401
from .configuration import RobertaForBMESTaggingConfig, check_decoding
from .constraints import Constraints  # noqa: F401
from .crf import CRF, Lattice, Transitions
from .decoding import Decoder  # noqa: F401
from .emissions import Stretch  # noqa: F401
from .lexicon import Lexicon  # noqa: F401
from .onnx_encoder import GRAPH, ExportedEncoder
from .packed_rows import encode_packed
from .pipeline_registration import TASK  # noqa: F401
from .pipelines import BMESTaggingPipeline
from .recursions import NEVER  # noqa: F401
from .tagging import Tagger  # noqa: F401
from .tags import IGNORED
from .windows import WINDOW  # noqa: F401

HUB_ARGUMENTS = (
    "cache_dir",
    "force_download",
    "local_files_only",
    "proxies",
    "revision",
    "subfolder",
    "token",
)


@dataclass
class BMESTaggingOutput(ModelOutput):
    """`logits` are the raw emissions. `tags`, in eval mode, is -100 at [CLS], [SEP] and padding."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    tags: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class RobertaForBMESTagging(PreTrainedModel):
    config_class = RobertaForBMESTaggingConfig
    base_model_prefix = "encoder"
    bmes_pipeline = BMESTaggingPipeline
    accepts_loss_kwargs = True
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _keep_in_fp32_modules_strict = ["crf"]
    _no_split_modules = ["CRF", "LSTM"]

    def __init__(self, config: RobertaForBMESTaggingConfig) -> None:
        super().__init__(config)
        # Under another name, Trainer takes this for a language model and shifts the labels.
        self.loss_type = "ForTokenClassification"
        width = config.encoder_config.hidden_size
        self.folding: Tensor | None
        self.register_buffer(
            "folding", torch.arange(config.folded_ids) if config.folded_ids else None
        )
        self.encoder: Any = (
            ExportedEncoder()
            if config.exported
            else AutoModel.from_config(config.encoder_config, add_pooling_layer=False)
        )
        self.dropout = nn.Dropout(config.classifier_dropout)
        self.bilstm = None
        if config.use_bilstm:
            self.bilstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
            width = width // 2 * 2
        self.classifier = nn.Linear(width, len(config.tags))
        self.crf = CRF(len(config.tags)) if config.use_crf else None
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, CRF):
            for parameter in module.parameters():
                nn.init.zeros_(parameter)
        elif isinstance(module, nn.LSTM):
            bound = module.hidden_size**-0.5
            for parameter in module.parameters():
                nn.init.uniform_(parameter, -bound, bound)
        else:
            super()._init_weights(module)

    @classmethod
    def from_encoder_pretrained(
        cls,
        backbone: str | os.PathLike[str],
        entity_types: Sequence[str],
        *,
        encoder_layers: int | None = None,
        dropout: float | None = None,
        **settings: Any,
    ) -> "RobertaForBMESTagging":
        """A pretrained encoder under a new head.

        If `backbone` is a trained tagger, the head starts from what it knows of the same types.

        Args:
            encoder_layers: Keep only this many layers, counted from the input.
            dropout: The rate of every dropout, the encoder's included.
            settings: Further arguments of `RobertaForBMESTaggingConfig`.
        """
        known = inspect.signature(RobertaForBMESTaggingConfig.__init__).parameters
        if unknown := sorted(set(settings) - set(known)):
            raise TypeError(f"unknown settings: {', '.join(unknown)}")
        encoder_config = AutoConfig.from_pretrained(backbone, trust_remote_code=False)
        tagger = None
        if encoder_config.model_type == cls.config_class.model_type:
            if encoder_config.exported:
                raise ValueError(f"{backbone} is exported; train the model that it came from")
            tagger = cls.from_pretrained(backbone, dtype=torch.float32)
            settings["folded_ids"] = encoder_config.folded_ids
            encoder_config = encoder_config.encoder_config
        config = RobertaForBMESTaggingConfig(encoder_config, entity_types, **settings)
        if encoder_layers is not None:
            if not 1 <= encoder_layers <= encoder_config.num_hidden_layers:
                raise ValueError(
                    f"encoder_layers must be from 1 to {encoder_config.num_hidden_layers}, "
                    f"not {encoder_layers}"
                )
            encoder_config.num_hidden_layers = encoder_layers
        if dropout is not None:
            config.classifier_dropout = dropout
            encoder_config.hidden_dropout_prob = dropout
            encoder_config.attention_probs_dropout_prob = dropout

        if tagger is not None:
            return cls(config)._continuing(tagger).eval()

        # AutoModel picks the checkpoint's own class: many a "RoBERTa" is a BERT checkpoint.
        encoder, report = AutoModel.from_pretrained(
            backbone,
            config=encoder_config,
            add_pooling_layer=False,
            dtype=torch.float32,
            output_loading_info=True,
        )
        _refuse_missing_weights(backbone, report)
        encoder_config.dtype = torch.float32
        encoder_config.name_or_path = ""
        model = cls(config)
        model.encoder.load_state_dict(encoder.state_dict(), strict=True)
        return model.eval()

    @torch.no_grad()
    def _continuing(self, tagger: Any) -> "RobertaForBMESTagging":
        """Take another tagger's encoder and, if its head reads the same states, the shared tags."""
        theirs = tagger.encoder.state_dict()
        self.encoder.load_state_dict({key: theirs[key] for key in self.encoder.state_dict()})
        self.folding = tagger.folding
        if len(theirs) == len(self.encoder.state_dict()) and not (self.bilstm or tagger.bilstm):
            shared = [tag for tag in self.config.tags if tag in tagger.config.tags]
            new, old = ([m.config.tags.index(tag) for tag in shared] for m in (self, tagger))
            self.classifier.weight[new] = tagger.classifier.weight[old]
            self.classifier.bias[new] = tagger.classifier.bias[old]
            if self.crf and tagger.crf and self.config.tags == tagger.config.tags:
                self.crf.load_state_dict(tagger.crf.state_dict())
        return self

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        wants_report = kwargs.pop("output_loading_info", False)
        loaded: Any = super().from_pretrained(
            pretrained_model_name_or_path, *args, output_loading_info=True, **kwargs
        )
        model, report = loaded
        _refuse_missing_weights(pretrained_model_name_or_path, report, ("encoder.", "folding"))
        check_decoding(model.config.decoding)
        if model.config.exported:
            where = {name: kwargs[name] for name in HUB_ARGUMENTS if name in kwargs}
            model.encoder.open(cached_file(pretrained_model_name_or_path, GRAPH, **where))
        return (model, report) if wants_report else model

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        if self.config.exported:
            self.encoder.save(save_directory)
        super().save_pretrained(save_directory, *args, **kwargs)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
        allowed_tags: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
        marked_types: Tensor | None = None,
    ) -> BMESTaggingOutput | tuple[Any, ...]:
        """
        Args:
            input_ids: [CLS], one id for each character, [SEP], then padding. Shape (B, T).
            labels: Tag ids (B, T), -100 at [CLS], [SEP] and padding. At a character, -100 means
                that its tag is unknown: the loss sums over the tags that it could have.
            allowed_tags: Booleans (B, T, tags). Loss and decoding know only paths within them.
            num_items_in_batch: What the summed loss is divided by, if not the labelled positions
                of this call. Trainer passes the count over all accumulation steps and processes.
            marked_types: Booleans (B, entity types): the types that each text's labels mark. An O
                may hide an entity of any other type, so those are not trained as O.
        """
        if attention_mask is None:
            attention_mask = input_ids != self.config.encoder_config.pad_token_id
        logits, encoded = self.emit(
            input_ids,
            attention_mask,
            token_type_ids=token_type_ids,
            output_hidden_states=output_hidden_states,
            output_attentions=output_attentions,
        )
        # The first and last attended positions are [CLS] and [SEP].
        attended = attention_mask.to(logits.device).bool()
        count = attended.cumsum(1)
        lattice = self.lattice(logits, attended & (count > 1) & (count < count[:, -1:]))
        if allowed_tags is not None:
            lattice = lattice.restrict(allowed_tags.to(logits.device).bool())

        loss = None
        if labels is not None:
            if num_items_in_batch is None:
                num_items_in_batch = (labels != IGNORED).sum()
            labelled = torch.as_tensor(num_items_in_batch, device=logits.device).clamp(min=1)
            loss = self._summed_loss(lattice, labels.to(logits.device), marked_types) / labelled
        output = BMESTaggingOutput(
            loss=loss,
            logits=logits,
            tags=None if self.training else lattice.decode(check_decoding(self.config.decoding)),
            hidden_states=encoded.hidden_states,
            attentions=encoded.attentions,
        )
        return output.to_tuple() if return_dict is False else output

    def emit(
        self, input_ids: Tensor, attention_mask: Tensor, packed: bool = False, **kwargs: Any
    ) -> tuple[Tensor, Any]:
        """Emissions (B, T, tags) (Hua and Xu, equation 1), and the encoder's output.

        If `packed`, the mask numbers the texts that share a row. A BiLSTM would mix them.
        """
        if input_ids.size(1) > self.config.max_window + 2:
            raise ValueError(
                f"the encoder reads at most {self.config.max_window + 2} ids at once, not "
                f"{input_ids.size(1)}; the pipeline takes text of any length"
            )
        if self.folding is not None:
            input_ids = self.folding.to(input_ids.device)[input_ids]
        if self.config.exported:
            if kwargs.get("output_hidden_states") or kwargs.get("output_attentions"):
                raise ValueError("an exported model gives neither hidden states nor attentions")
            hidden, encoded = self.encoder(input_ids, attention_mask), BMESTaggingOutput()
            if self.bilstm is None:
                return hidden, encoded
            hidden = hidden.to(self.dtype)
        elif packed:
            hidden, encoded = (
                encode_packed(self.encoder, input_ids, attention_mask),
                BMESTaggingOutput(),
            )
        else:
            encoded = self.encoder(input_ids, attention_mask, return_dict=True, **kwargs)
            hidden = self.dropout(encoded["last_hidden_state"])
        if self.bilstm is not None:
            attended = attention_mask.bool().cpu()
            if (attended[:, 1:] > attended[:, :-1]).any():
                raise ValueError("a model with a BiLSTM needs its padding on the right")
            lengths = attended.sum(1).clamp(min=1)
            sequences = pack_padded_sequence(
                hidden, lengths, batch_first=True, enforce_sorted=False
            )
            hidden, _ = pad_packed_sequence(
                self.bilstm(sequences)[0], batch_first=True, total_length=hidden.size(1)
            )
        return self.classifier(hidden), encoded

    def lattice(self, emissions: Tensor, mask: Tensor) -> Lattice:
        """With no CRF, transitions score 0: the loss is cross-entropy and Viterbi is argmax."""
        if self.crf is not None:
            transitions = self.crf(emissions.device)
        else:
            zeros = torch.zeros(2 * emissions.shape[2:], device=emissions.device)
            transitions = Transitions(zeros[0], zeros, zeros[0])
        return Lattice(self.config.tags, emissions, mask, transitions)

    def _summed_loss(
        self, lattice: Lattice, labels: Tensor, marked: Tensor | None = None
    ) -> Tensor:
        known = labels != IGNORED
        if (known & ~(lattice.mask & (labels >= 0) & (labels < len(lattice.tags)))).any():
            raise ValueError(
                f"labels must be from 0 to {len(lattice.tags) - 1} or -100, "
                "and -100 at [CLS], [SEP] and padding"
            )
        if self.config.constrained_loss:
            lattice = lattice.legal()
        gold = tags_that_fit(labels, len(lattice.tags), marked)
        if marked is not None and not marked.all():
            # What is hidden is still a whole entity, even where the loss is over all paths.
            kept = lattice.legal().restrict(gold)
            loss = (lattice.log_partition() - kept.log_partition()).clamp(min=0.0).sum().float()
        else:
            loss = lattice.loss(gold if (lattice.mask & ~known).any() else labels).sum()
        if loss.isinf() and lattice.emissions.isfinite().all():
            raise ValueError(
                "no path fits these labels: they break the BMES grammar under constrained_loss or "
                "marked_types, or use a tag that allowed_tags forbids; label such positions -100"
            )
        return loss


def tags_that_fit(labels: Tensor, tags: int, marked_types: Tensor | None) -> Tensor:
    """Booleans (B, T, tags). An unknown label fits all, and O those of the unmarked types too."""
    each = labels[:, :, None]
    fitting = (each == torch.arange(tags, device=labels.device)) | (each == IGNORED)
    if marked_types is None:
        return fitting
    unmarked = pad(~marked_types.to(labels.device).bool().repeat_interleave(4, dim=1), (1, 0))
    return fitting | (fitting[:, :, :1] & unmarked[:, None])


def _refuse_missing_weights(
    source: Any, report: dict[str, Any], prefix: tuple[str, ...] = ("",)
) -> None:
    if missing := sorted(key for key in report["missing_keys"] if key.startswith(prefix)):
        raise ValueError(
            f"{source} lacks {len(missing)} of the encoder's weights, such as {missing[0]}, "
            "which would be left random"
        )


RobertaForBMESTaggingConfig.register_for_auto_class()
RobertaForBMESTagging.register_for_auto_class("AutoModelForTokenClassification")
# As remote code this file must not register: each saved model is loaded by its own copy.
if __package__ == "guji_ner":
    AutoConfig.register(RobertaForBMESTaggingConfig.model_type, RobertaForBMESTaggingConfig)
    AutoModel.register(RobertaForBMESTaggingConfig, RobertaForBMESTagging)
    AutoModelForTokenClassification.register(RobertaForBMESTaggingConfig, RobertaForBMESTagging)
