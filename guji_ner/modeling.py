"""The tagger: encoder, dropout, optional BiLSTM, linear layer, optional CRF, and decoding.

Loading and saving are in checkpoints.py, and the CRF's equations in crf.py.
Shapes: B texts, T positions, H the encoder's width, K tags.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from .checkpoints import BMESPreTrainedModel
from .companion import Companion
from .configuration import RobertaForBMESTaggingConfig, check_decoding
from .crf import CRF, Lattice, Transitions
from .lexicon import Lexicon
from .onnx_encoder import ExportedEncoder
from .packed_rows import encode_packed
from .pipelines import BMESTaggingPipeline
from .tagging_model import Emitted
from .tags import IGNORED

# isort: split
# From a folder, transformers 4.57 loads only the siblings that this file imports itself.
from .batching import pools  # noqa: F401
from .characters import visible  # noqa: F401
from .constraints import Constraints  # noqa: F401
from .crf_algorithms import viterbi  # noqa: F401
from .crf_spans import likely_spans  # noqa: F401
from .crf_speedups import EdgeList  # noqa: F401
from .decoding import Decoder  # noqa: F401
from .emissions import EmissionScorer  # noqa: F401
from .linear_kernels import quickest_linear  # noqa: F401
from .origin import Origin  # noqa: F401
from .pauses import NO_PAUSE  # noqa: F401
from .pipeline_registration import TASK  # noqa: F401
from .tagging import Tagger  # noqa: F401
from .windows import WINDOW  # noqa: F401


@dataclass
class BMESTaggingOutput(ModelOutput):
    """`logits` are the raw emissions. `tags`, in eval mode, is -100 at [CLS], [SEP] and padding."""

    loss: Tensor | None = None
    logits: Tensor | None = None
    tags: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class RobertaForBMESTagging(BMESPreTrainedModel):
    """A token classifier for BMES tags, with one position for each character.

    Start one with `from_encoder_pretrained`, or load a trained one with `from_pretrained`.
    """

    bmes_pipeline = BMESTaggingPipeline  # see pipeline_registration.py
    accepts_loss_kwargs = True  # so that Trainer passes `num_items_in_batch`

    def __init__(self, config: RobertaForBMESTaggingConfig) -> None:
        super().__init__(config)
        # Under another name, Trainer takes this for a language model and shifts the labels.
        self.loss_type = "ForTokenClassification"
        width = config.encoder_config.hidden_size

        # For each id of the tokenizer, its row of the embeddings. Variant characters share one.
        folding = torch.arange(config.folded_ids) if config.folded_ids else None
        self.register_buffer("folding", folding)
        self.lexicon = Lexicon(width, **config.lexicon) if config.lexicon else None
        if config.exported:
            self.encoder = ExportedEncoder()
            self.base_model_prefix = ""  # or transformers 4.57 would miss the encoder's weights
        else:
            self.encoder = AutoModel.from_config(config.encoder_config, add_pooling_layer=False)
        self.dropout = nn.Dropout(config.classifier_dropout)
        self.pause_classifier = None
        if config.pause_marks:
            self.pause_classifier = nn.Linear(width, 1 + len(config.pause_marks))
        self.bilstm = None
        if config.use_bilstm:
            self.bilstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
            width = 2 * (width // 2)
        self.classifier = nn.Linear(width, len(config.tags))
        self.companion = None
        if config.companion:
            self.companion = Companion(len(config.tags), **config.companion)
        self.crf = CRF(len(config.tags)) if config.use_crf else None
        # transformers 4.57 refuses to name here a module that the model lacks.
        self._keep_in_fp32_modules_strict = ["crf"] if config.use_crf else []
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
        allowed_tags: Tensor | None = None,
        num_items_in_batch: Tensor | int | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
        marked_types: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
    ) -> BMESTaggingOutput | tuple[Any, ...]:
        """
        Args:
            input_ids: [CLS], one id for each character, [SEP], then padding. Shape (B, T).
            labels: Tag ids (B, T), -100 at [CLS], [SEP] and padding. At a character, -100 means
                that its tag is unknown: the loss sums over the tags that it could have.
            allowed_tags: Booleans (B, T, K). Loss and decoding know only paths within them.
            num_items_in_batch: What the summed loss is divided by, if not the labelled positions
                of this call. Trainer passes the count over all accumulation steps and processes.
            marked_types: Booleans (B, entity types): the types that each text's labels mark. An O
                may hide an entity of any other type, so those are not trained as O.
            inputs_embeds: (B, T, H) in place of `input_ids`. They go to the encoder as they are,
                without folding, and a companion is left out. A model with a lexicon needs the ids.
        """
        if input_ids is not None and inputs_embeds is None:
            is_text = input_ids != self.config.encoder_config.pad_token_id
        elif inputs_embeds is not None and input_ids is None:
            is_text = torch.ones_like(inputs_embeds[:, :, 0], dtype=torch.bool)
        else:
            raise ValueError("give either input_ids or inputs_embeds")
        attention_mask = is_text if attention_mask is None else attention_mask

        each_reader, _, encoded = self._emit_each(
            input_ids,
            attention_mask,
            inputs_embeds=inputs_embeds,
            token_type_ids=token_type_ids,
            position_ids=position_ids,
            output_hidden_states=output_hidden_states,
            output_attentions=output_attentions,
        )
        logits = each_reader.mean(0)
        loss, tags = self._loss_and_tags(
            each_reader, attention_mask, labels, allowed_tags, marked_types, num_items_in_batch
        )
        output = BMESTaggingOutput(loss, logits, tags, encoded.hidden_states, encoded.attentions)
        return output.to_tuple() if return_dict is False else output

    @torch.compiler.disable  # the recursions depend on the data, and run in NumPy on a CPU
    def _loss_and_tags(
        self,
        each_reader: Tensor,
        attention_mask: Tensor,
        labels: Tensor | None,
        allowed_tags: Tensor | None,
        marked_types: Tensor | None,
        num_items_in_batch: Tensor | int | None,
    ) -> tuple[Tensor | None, Tensor | None]:
        """The loss if there are labels, and the decoded tags in eval mode."""
        logits = each_reader.mean(0)
        characters = _character_mask(attention_mask.to(logits.device))
        if self.crf is not None and self.training and logits.requires_grad:
            # Trainer counts the labels even where it keeps them for a loss of its own.
            has_other_loss = labels is None and num_items_in_batch is not None
            _refuse_untrainable(self.crf(logits.device), has_other_loss)

        def lattice_of(emissions: Tensor) -> Lattice:
            whole = self.lattice(emissions, characters)
            return whole if allowed_tags is None else whole.restrict(allowed_tags.to(characters))

        loss = None
        if labels is not None:
            if num_items_in_batch is None:
                num_items_in_batch = (labels != IGNORED).sum()
            labelled = torch.as_tensor(num_items_in_batch, device=logits.device).clamp(min=1)
            labels = labels.to(logits.device)
            losses = [self.summed_loss(lattice_of(x), labels, marked_types) for x in each_reader]
            loss = torch.stack(losses).mean() / labelled
        decoding = None if self.training else check_decoding(self.config.decoding)
        return loss, lattice_of(logits).decode(decoding) if decoding else None

    def emit(self, input_ids: Tensor, attention_mask: Tensor, packed: bool = False) -> Emitted:
        """The emissions (B, T, K), Hua and Xu's l = W h + b (eq. 1), and the scores of pauses.

        If `packed`, the mask numbers the texts that share a row, as packed_rows.py describes.
        """
        each_reader, pause_logits, _ = self._emit_each(input_ids, attention_mask, packed)
        return Emitted(each_reader.mean(0), pause_logits)

    def _emit_each(
        self, ids: Tensor | None, mask: Tensor, packed: bool = False, **arguments: Any
    ) -> tuple[Tensor, Tensor | None, BaseModelOutput]:
        """The encoder's emissions stacked on any companion's, the pauses' scores, and the rest."""
        longest = self.config.max_window + 2
        if mask.size(1) > longest:
            raise ValueError(
                f"the encoder reads at most {longest} ids at once, not {mask.size(1)}; "
                "the pipeline takes text of any length"
            )
        hidden, encoded = self._encode(ids, mask, packed, arguments)
        emissions, pause_logits = self._heads(hidden, mask)
        each_reader = [emissions]
        if self.companion is not None and ids is not None:
            each_reader.append(self.companion(ids, mask).to(each_reader[0]))
        return torch.stack(each_reader), pause_logits, encoded

    def _heads(self, hidden: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor | None]:
        """The emissions and, if the model has that head, the scores of pauses."""
        if self.config.exported and self.bilstm is None:
            # The linear layers are part of the exported graph, which gives their results in a row.
            tags = len(self.config.tags)
            return hidden[:, :, :tags], hidden[:, :, tags:] if self.config.pause_marks else None
        pause_logits = None
        if self.pause_classifier is not None:
            pause_logits = self.pause_classifier(hidden.to(self.dtype))
        hidden = self.dropout(hidden)
        if self.bilstm is not None:
            hidden = _run_bilstm(self.bilstm, hidden.to(self.dtype), attention_mask)
        return self.classifier(hidden), pause_logits

    def _encode(
        self, ids: Tensor | None, mask: Tensor, packed: bool, arguments: dict[str, Any]
    ) -> tuple[Tensor, BaseModelOutput]:
        """The last hidden states (B, T, H), and whatever else the encoder was asked for."""
        if ids is not None and self.folding is not None:
            ids = self.folding.to(ids.device)[ids]
        phrases = None
        if self.lexicon is not None:
            if ids is None:
                raise ValueError("this model looks phrases up by input_ids, not by inputs_embeds")
            phrases = self.lexicon(ids)  # (B, T, H), to be added to the embeddings

        if isinstance(self.encoder, ExportedEncoder):
            return self.encoder(ids, mask, phrases, **arguments), BaseModelOutput()
        if packed and ids is not None:
            return encode_packed(self.encoder, ids, mask, phrases), BaseModelOutput()
        if phrases is not None:
            embeddings = self.get_input_embeddings()(ids)
            arguments = arguments | {"inputs_embeds": embeddings + phrases.to(embeddings)}
            ids = None
        encoded = self.encoder(ids, mask, return_dict=True, **arguments)
        return encoded.last_hidden_state, encoded

    def lattice(self, emissions: Tensor, mask: Tensor) -> Lattice:
        """With no CRF, transitions score 0: the loss is cross-entropy and Viterbi is argmax."""
        if self.crf is not None:
            transitions = self.crf(emissions.device)
        else:
            transitions = Transitions.zeros(len(self.config.tags), emissions.device)
        return Lattice(self.config.tags, emissions, mask, transitions)

    def summed_loss(
        self, lattice: Lattice, labels: Tensor, marked_types: Tensor | None = None
    ) -> Tensor:
        """Minus the log probability of the paths that fit the labels, summed over the texts."""
        tag_count = len(lattice.tags)
        is_known = labels != IGNORED
        is_valid = lattice.mask & (labels >= 0) & (labels < tag_count)
        if (is_known & ~is_valid).any():
            raise ValueError(
                f"labels must be from 0 to {tag_count - 1} or -100, "
                "and -100 at [CLS], [SEP] and padding"
            )
        if self.config.constrained_loss:
            lattice = lattice.legal()

        if marked_types is not None and not marked_types.all():
            # What an O hides is still a whole entity, even where the loss is over all paths.
            fitting = lattice.legal().restrict(tags_that_fit(labels, tag_count, marked_types))
            losses = lattice.loss(fitting)
        elif (lattice.mask & ~is_known).any():
            losses = lattice.loss(lattice.restrict(tags_that_fit(labels, tag_count)))
        else:
            losses = lattice.loss(labels)

        loss = losses.sum()
        if loss.isinf() and lattice.emissions.isfinite().all():
            raise ValueError(
                "no path fits these labels: they break the BMES grammar under constrained_loss or "
                "marked_types, or use a tag that allowed_tags forbids; label such positions -100"
            )
        return loss


def tags_that_fit(labels: Tensor, tag_count: int, marked_types: Tensor | None = None) -> Tensor:
    """Booleans (B, T, K). An unknown label fits all, and O those of the unmarked types too."""
    labels = labels[:, :, None]
    fitting = (labels == torch.arange(tag_count, device=labels.device)) | (labels == IGNORED)
    if marked_types is None:
        return fitting
    # The tags are O, and then four for each type.
    unmarked_types = ~marked_types.to(labels.device).bool()
    unmarked_tags = pad(unmarked_types.repeat_interleave(4, dim=1), (1, 0))  # (B, K)
    may_be_outside = fitting[:, :, :1]
    return fitting | (may_be_outside & unmarked_tags[:, None])


def _refuse_untrainable(transitions: Transitions, has_other_loss: bool) -> None:
    """A CRF starts at 0, where it does nothing, and would stay there without a word."""
    if has_other_loss:
        raise ValueError(
            "label_smoothing_factor and compute_loss_func bypass the model's loss, so its CRF "
            "would never be trained; leave them out, or make the model with use_crf=False"
        )
    if not transitions.step.requires_grad and not transitions.step.any():
        raise ValueError(
            'the CRF is frozen and was never trained; give LoraConfig modules_to_save=["crf"], '
            "or make the model with use_crf=False"
        )


def _character_mask(attention_mask: Tensor) -> Tensor:
    """The attended positions but for the first and the last, which are [CLS] and [SEP]."""
    attended = attention_mask.bool()
    count = attended.cumsum(1)
    return attended & (count > 1) & (count < count[:, -1:])


def _run_bilstm(bilstm: nn.LSTM, hidden: Tensor, attention_mask: Tensor) -> Tensor:
    """Each text is run at its own length, so that the backward pass does not start in padding."""
    attended = attention_mask.bool().cpu()
    if (attended[:, 1:] > attended[:, :-1]).any():
        raise ValueError("a model with a BiLSTM needs its padding on the right")
    lengths = attended.sum(1).clamp(min=1)
    texts = pack_padded_sequence(hidden, lengths, batch_first=True, enforce_sorted=False)
    return pad_packed_sequence(bilstm(texts)[0], batch_first=True, total_length=hidden.size(1))[0]


RobertaForBMESTaggingConfig.register_for_auto_class()
RobertaForBMESTagging.register_for_auto_class("AutoModelForTokenClassification")
# As remote code this file must not register: each saved model is loaded by its own copy.
if __package__ == "guji_ner":
    AutoConfig.register(RobertaForBMESTaggingConfig.model_type, RobertaForBMESTaggingConfig)
    AutoModel.register(RobertaForBMESTaggingConfig, RobertaForBMESTagging)
    AutoModelForTokenClassification.register(RobertaForBMESTaggingConfig, RobertaForBMESTagging)
