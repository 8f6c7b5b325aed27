"""One character, one position: the way from a text to the model's ids, and the map back."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# Written out, not as \s, so that Python and the saved tokenizer's regex engine agree.
_WHITESPACE = "\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
VARIATION_SELECTORS = "\u180b-\u180d\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"
SKIPPED = re.compile(f"[{_WHITESPACE}{VARIATION_SELECTORS}]")
_POSITION = re.compile(f"[^{_WHITESPACE}{VARIATION_SELECTORS}][{VARIATION_SELECTORS}]*")


def visible(text: str) -> str:
    """What the model sees: one character for each position."""
    return SKIPPED.sub("", text)


def each_position(text: str) -> Iterator[tuple[int, int]]:
    """The start and end in `text` of each position."""
    return map(re.Match.span, _POSITION.finditer(text))


def positions(text: str) -> NDArray[np.int64]:
    """The same as an array (positions, 2)."""
    return np.fromiter(chain.from_iterable(each_position(text)), dtype=np.int64).reshape(-1, 2)


def position_starts(text: str) -> NDArray[np.int64]:
    return positions(text)[:, 0].copy()  # contiguous, or every search in it would copy it


class CharacterIds(dict[str, int]):
    """Ids looked up one character at a time, so no tokenizer can merge, split or drop any."""

    def __init__(self, tokenizer: "PreTrainedTokenizerBase") -> None:
        super().__init__()
        self.tokenizer = tokenizer
        self.unknown: int = tokenizer.unk_token_id
        self.padding: int = tokenizer.pad_token_id
        self._first: int = tokenizer.cls_token_id
        self._last: int = tokenizer.sep_token_id

    def __missing__(self, character: str) -> int:
        # The tokenizer cannot take half of a UTF-16 pair.
        surrogate = "\ud800" <= character <= "\udfff"
        ids = [] if surrogate else self.tokenizer.encode(character, add_special_tokens=False)
        self[character] = ids[0] if len(ids) == 1 else self.unknown
        return self[character]

    def encode(self, characters: str) -> list[int]:
        """[CLS], an id for each of the `visible` characters, [SEP]."""
        return [self._first, *map(self.__getitem__, characters), self._last]
