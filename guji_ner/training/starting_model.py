"""The model with which training starts: a backbone, a head, a vocabulary, and any companion."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from transformers import PreTrainedTokenizerFast

from .. import bundled
from ..characters import CharacterIds
from ..companion import Companion
from ..errors import as_user_error
from ..evaluation.scores import running_text
from ..hub.loading import require_folder_or_repository
from ..hub.quiet import quietly
from ..hub.tokenizer import character_tokenizer
from ..modeling import RobertaForBMESTagging
from .plan import Plan
from .vocabulary import fit_vocabulary

logger = logging.getLogger(__name__)


class StartingModel(NamedTuple):
    model: RobertaForBMESTagging
    tokenizer: PreTrainedTokenizerFast


def starting_model(plan: Plan) -> StartingModel:
    """A backbone that has a companion keeps it, if the settings ask for one."""
    model, tokenizer = _new_model(plan)
    if not plan.settings.companion:
        model.companion = model.config.companion = None
    needs_companion = plan.settings.companion and model.companion is None
    small = _bundled_alone(plan) if needs_companion else None
    if small and not model.config.pause_marks:
        logger.info("the companion helps with entities only: the new model will find no pauses")

    if plan.settings.fold:
        tokens_of_small = small.tokenizer.get_vocab() if small else {}
        further = [token for token in tokens_of_small if len(token) == 1]
        fit_vocabulary(model, tokenizer, running_text(plan.windows), further)
    if small:
        add_companion(model, tokenizer, small.model, small.tokenizer)
    return StartingModel(model, tokenizer)


def _bundled_alone(plan: Plan) -> StartingModel:
    """As `--backbone bundled` would start."""
    alone = replace(plan.settings, companion=False, bilstm=False, encoder_layers=None, dropout=0.0)
    return starting_model(
        replace(plan, backbone=str(bundled.FOLDER), backbone_is_tagger=True, settings=alone)
    )


def _new_model(plan: Plan) -> tuple[RobertaForBMESTagging, PreTrainedTokenizerFast]:
    backbone, settings = bundled.located(plan.backbone), plan.settings
    advice = "Name a BERT-type or RoBERTa-type model, on the Hub or in a folder, with --backbone"
    with as_user_error(f"cannot load the backbone {backbone}", advice), quietly():
        require_folder_or_repository(backbone)
        model = RobertaForBMESTagging.from_encoder_pretrained(
            backbone,
            plan.types,
            encoder_layers=settings.encoder_layers,
            dropout=settings.dropout,
            use_crf=settings.head == "crf",
            use_bilstm=settings.bilstm,
            decoding=settings.decoding,
            constrained_loss=settings.loss == "legal",
            sentence_ends=settings.sentence_ends,
            closing_marks=settings.closing_marks,
            window=settings.window,
            context=settings.context,
        )
        tokenizer = character_tokenizer(backbone)
    if not plan.keeps_head:
        _reset_head(model)
    tokenizer.model_max_length = model.config.max_window + 2
    return model, tokenizer


@torch.no_grad()
def _reset_head(model: RobertaForBMESTagging) -> None:
    """As over a bare encoder. A BiLSTM is never taken from the backbone."""
    model.classifier.weight.normal_(std=model.config.encoder_config.initializer_range)
    model.classifier.bias.zero_()
    for transitions in model.crf.parameters() if model.crf else ():
        transitions.zero_()


def add_companion(
    model: RobertaForBMESTagging,
    tokenizer: PreTrainedTokenizerFast,
    small: RobertaForBMESTagging,
    small_tokenizer: PreTrainedTokenizerFast,
) -> None:
    """`small` must have the tags of `model`. The two share the large one's CRF and pauses."""
    encoder = small.config.encoder_config.to_diff_dict()
    for of_the_file in ("dtype", "transformers_version"):
        encoder.pop(of_the_file, None)
    ids = _ids_in(small_tokenizer, tokenizer)
    sizes: dict[str, Any] = {
        "ids": len(ids) - 1,
        "encoder": encoder,
        "lexicon": small.config.lexicon,
    }

    companion = Companion(len(model.config.tags), **sizes)
    unused = "crf.", "pause_classifier."
    weights = {key: x for key, x in small.state_dict().items() if not key.startswith(unused)}
    folding = weights.pop("folding", None)
    companion.load_state_dict({**weights, "rows": ids if folding is None else folding[ids]})
    model.companion, model.config.companion = companion, sizes
    model.origins += small.origins


def _ids_in(small: PreTrainedTokenizerFast, large: PreTrainedTokenizerFast) -> torch.Tensor:
    """The id that `small` has for each id of `large`, and then its [UNK]."""
    vocabulary, of_character = large.get_vocab(), CharacterIds(small)
    ids = [small.unk_token_id] * (max(vocabulary.values()) + 2)
    for token, at in vocabulary.items():
        if len(token) == 1:
            ids[at] = of_character[token]
    for role in ("cls_token_id", "sep_token_id", "pad_token_id"):
        ids[getattr(large, role)] = getattr(small, role)
    return torch.tensor(ids)
