"""Fitting a new model's vocabulary to its training text: folded variants, and added characters."""

import logging
from collections.abc import Iterable

import torch
from tokenizers import models
from transformers import PreTrainedTokenizerFast

from ..documents.variants import plan_folding
from ..hub.tokenizer import count_characters
from ..modeling import RobertaForBMESTagging

logger = logging.getLogger(__name__)


def fit_vocabulary(
    model: RobertaForBMESTagging,
    tokenizer: PreTrainedTokenizerFast,
    text: str,
    also: Iterable[str] = (),
) -> None:
    """Change both in place.

    Every character keeps an id of its own, so decoding ids gives the text as it was written.
    The characters `also` get one too, though the text lacks them: a companion knows them.
    """
    vocabulary = tokenizer.get_vocab()
    counts = count_characters(tokenizer, text)
    added = plan_folding(vocabulary, counts).missing
    folds = plan_folding({*vocabulary, *added}, counts).folds  # these have variants too
    added += sorted(set(count_characters(tokenizer, "".join(also))) - {*vocabulary, *added, *folds})
    weights = model.get_input_embeddings().weight
    rows = dict(enumerate(range(len(weights)) if model.folding is None else model.folding.tolist()))

    def id_of(character: str) -> int:
        return vocabulary.setdefault(character, len(rows))

    for row, character in enumerate(added, len(weights)):
        rows[id_of(character)] = row
    for character, form in folds.items():
        rows[id_of(character)] = rows[vocabulary[form]]

    # In pretraining, [UNK] stood wherever a rare character did, so that is where a new one starts.
    unknown = weights.detach()[rows[tokenizer.unk_token_id]].clone()
    known = len(weights)
    model.torch_encoder.resize_token_embeddings(known + len(added), mean_resizing=False)
    model.get_input_embeddings().weight.data[known:] = unknown
    model.config.encoder_config.vocab_size = known + len(added)
    model.config.folded_ids, model.folding = len(rows), torch.tensor(list(rows.values()))
    tokenizer.backend_tokenizer.model = models.WordLevel(vocabulary, unk_token=tokenizer.unk_token)
    logger.info("%d variants are folded, and %d characters are added", len(folds), len(added))
