"""What a stock `Trainer` needs: labelled text as rows of ids, and scores for its predictions."""

from collections import Counter
from typing import Any

import numpy as np
from datasets import Dataset
from numpy.typing import NDArray
from transformers import EvalPrediction, PreTrainedTokenizerBase

from ..characters import CharacterIds
from ..configuration import RobertaForBMESTaggingConfig
from ..errors import GujiNerError
from ..evaluation.scores import METRICS, summarise
from ..tags import IGNORED, OUTSIDE, read_runs, tag_names
from .data import Corpus, cut_by_rule, read_corpora
from .examples import window_encoder


def training_features(
    corpus: Corpus, tokenizer: PreTrainedTokenizerBase, config: RobertaForBMESTaggingConfig
) -> Dataset:
    """A row of `input_ids`, `attention_mask` and `labels` for each window of a labelled corpus.

    Text is cut as the model will cut it for tagging, but never inside an entity, and none is
    dropped. `DataCollatorForTokenClassification` pads the rows.

    Args:
        corpus: A `datasets.Dataset`, a file, a folder or documents, as for `train`.
        tokenizer: From `character_tokenizer`.
        config: The model's. A type in the corpus that it lacks is an error.
    """
    documents = read_corpora(corpus)
    for document in documents:
        for span in document.spans:
            if span.label not in config.entity_types:
                raise GujiNerError(
                    f"{document.where(span.start)}: the model has no type {span.label}; "
                    f"its entity_types are {', '.join(config.entity_types)}"
                )
    windows, _ = cut_by_rule(documents, config, config.context)
    encode = window_encoder(windows, CharacterIds(tokenizer), config)
    return Dataset.from_list(list(map(encode, windows)))


def compute_metrics(prediction: EvalPrediction) -> dict[str, float]:
    """Strict entity precision, recall and F1, for the argument of `Trainer` that has this name.

    The model's predictions are tags that it has decoded already, so no argmax is taken. Each
    window is scored on all types.
    """
    found, wanted = np.asarray(prediction.predictions), prediction.label_ids
    gold, predicted = _entities(np.asarray(wanted)), _entities(found)

    def by_type(entities: set[tuple[Any, ...]]) -> Counter[str]:
        return Counter(label for *_, label in entities)

    scores = summarise(by_type(gold & predicted), by_type(predicted), by_type(gold), {})
    return {name: scores[name] for name in METRICS}


def _entities(rows: NDArray[np.int64]) -> set[tuple[int, int, int, str]]:
    """The row, edges and type of each. Strict scores need no names, so types go by number."""
    tags = tag_names([str(number) for number in range((int(rows.max()) + 3) // 4)])
    return {
        (number, run.start, run.end, run.label)
        for number, row in enumerate(rows.tolist())
        for run in read_runs([OUTSIDE if tag == IGNORED else tags[tag] for tag in row])
        if run.whole
    }
