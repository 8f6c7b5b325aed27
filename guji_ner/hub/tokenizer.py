"""A tokenizer that gives one id for each position, built from a backbone's vocabulary."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import AutoTokenizer, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from ..characters import SKIPPED
from ..errors import GujiNerError
from ..origin import located, name_common_class

_ROLES = ("unk_token", "pad_token", "cls_token", "sep_token", "mask_token")


class _CharacterTokenizer(PreTrainedTokenizerFast):
    """It is saved as `save_tokenizer` would, also by a Trainer or a script of the user's."""

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> tuple[str, ...]:
        files = super().save_pretrained(save_directory, *args, **kwargs)
        name_common_class(Path(save_directory))
        return files


def character_tokenizer(backbone: str | os.PathLike[str], **where: Any) -> PreTrainedTokenizerFast:
    """The backbone's ids, with no word pieces, no whitespace, and a literal [SEP] left as text.

    `where` tells `from_pretrained` where to look, as `revision`, `cache_dir` and `token` do.
    """
    original = AutoTokenizer.from_pretrained(
        located(str(backbone)), trust_remote_code=False, **where
    )
    vocabulary = original.get_vocab()
    if not any(len(token) == 1 and "\u4e00" <= token <= "\u9fff" for token in vocabulary):
        raise GujiNerError(
            f"the tokenizer of {backbone} is missing or has no Chinese characters; "
            "choose a backbone with one token for each character"
        )
    return _one_id_each(original, vocabulary, original.model_max_length)


def pruned_tokenizer(
    original: PreTrainedTokenizerBase, characters: Sequence[str], max_length: int
) -> PreTrainedTokenizerFast:
    """The same special tokens and treatment of case, with only these characters."""
    tokens = dict.fromkeys((*_special_tokens(original).values(), *characters))
    return _one_id_each(original, {token: n for n, token in enumerate(tokens)}, max_length)


def _one_id_each(
    original: PreTrainedTokenizerBase, vocabulary: dict[str, int], max_length: int
) -> PreTrainedTokenizerFast:
    special = _special_tokens(original)
    first, last = special["cls_token"], special["sep_token"]

    steps: list[normalizers.Normalizer] = [normalizers.Replace(Regex(SKIPPED.pattern), "")]
    if _lowers_case(original):
        # İ alone would become two characters.
        steps += [normalizers.Replace("İ", "I"), normalizers.Lowercase()]
    backend = Tokenizer(models.WordLevel(vocabulary, unk_token=special["unk_token"]))
    backend.normalizer = normalizers.Sequence(steps)
    backend.pre_tokenizer = pre_tokenizers.Split(Regex("."), behavior="isolated")
    backend.post_processor = processors.TemplateProcessing(
        single=[first, "$A", last],
        special_tokens=[(first, vocabulary[first]), (last, vocabulary[last])],
    )
    backend.decoder = decoders.Fuse()
    return _CharacterTokenizer(
        tokenizer_object=backend,
        model_max_length=max_length,
        model_input_names=["input_ids", "attention_mask"],
        split_special_tokens=True,
        **special,
    )


def _special_tokens(tokenizer: PreTrainedTokenizerBase) -> dict[str, str]:
    return {role: getattr(tokenizer, role) for role in _ROLES if getattr(tokenizer, role)}


def _lowers_case(tokenizer: PreTrainedTokenizerBase) -> bool:
    if tokenizer.tokenize("A") == ["a"]:
        return True
    # Its vocabulary may have no Latin letter to show it.
    normalizer = tokenizer.is_fast and tokenizer.backend_tokenizer.normalizer
    return bool(normalizer) and normalizer.normalize_str("A") == "a"


def count_characters(tokenizer: PreTrainedTokenizerFast, text: str) -> Counter[str]:
    """As the tokenizer would look them up: in lower case, if it lowers."""
    counts: Counter[str] = Counter()
    normalizer = tokenizer.backend_tokenizer.normalizer
    without_surrogates = text.encode(errors="ignore").decode()  # the normalizer would refuse them
    for character, count in Counter(without_surrogates).items():
        looked_up = normalizer.normalize_str(character)
        if looked_up:
            counts[looked_up] += count
    return counts


def save_tokenizer(tokenizer: PreTrainedTokenizerFast, folder: Path) -> None:
    """Save under the one class name that transformers 4 and 5 both know."""
    tokenizer.save_pretrained(folder)
    name_common_class(folder)
