"""One character, one position: the way from a text to the model's ids, and the map back."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # commands that need no numpy start sooner without it
    import numpy as np
    from numpy.typing import NDArray
    from transformers import PreTrainedTokenizerBase

# Written out, not as \s, so that Python and the saved tokenizer's regex engine agree.
_WHITESPACE = "\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
VARIATION_SELECTORS = "\u180b-\u180d\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"
SKIPPED = re.compile(f"[{_WHITESPACE}{VARIATION_SELECTORS}]")
_POSITION = re.compile(f"[^{_WHITESPACE}{VARIATION_SELECTORS}][{VARIATION_SELECTORS}]*")

# Stored corrections count these as positions, so they cannot be among the skipped characters.
_INVISIBLE = (
    "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufeff\ufff9-\ufffb\U000e0000-\U000e007f"
)
# Tone marks, the marks of Japanese reading order such as ㆑ and ㆒, and the kana beside them.
_READING_MARKS = "\u302a-\u302f\u3190-\u319f\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
PASSED_OVER = re.compile(f"[{_INVISIBLE}{_READING_MARKS}{VARIATION_SELECTORS}]")
_NO_WORDING = f"{_WHITESPACE}{VARIATION_SELECTORS}{_INVISIBLE}{_READING_MARKS}"
_NOT_OF_WORDING = re.compile(f"[{_NO_WORDING}]")
_OF_WORDING = re.compile(f"[^{_NO_WORDING}][{VARIATION_SELECTORS}]*")


def visible(text: str) -> str:
    """One character for each position."""
    return SKIPPED.sub("", text)


def wording(text: str) -> str:
    """`visible`, and also without invisible characters and reading marks, which split no name.

    It is what a model tags, and the form in which names are compared and searched for.
    """
    return _NOT_OF_WORDING.sub("", text)


def each_of_wording(text: str) -> Iterator[tuple[int, int]]:
    """The start and end in `text` of each character of its `wording`."""
    return map(re.Match.span, _OF_WORDING.finditer(text))


def wording_positions(text: str) -> "NDArray[np.int64]":
    """The same as an array (characters, 2)."""
    return _as_array(each_of_wording(text))


def clean_name(text: str) -> str:
    """Its `wording`, unless a person has marked something that has none, such as a name in kana."""
    return wording(text) or visible(text)


def without_edge_marks(name: str) -> tuple[int, int]:
    """The part of `name` that can be a name, which may be empty.

    No name begins or ends with punctuation, or with a circle that divides entries.
    """
    if name.isalpha():
        return 0, len(name)
    has_zeros = any(map(str.isnumeric, name.replace("〇", "")))
    circles = "○◯◎●" if has_zeros and name[0] != "〇" else "○◯◎●〇"
    is_mark = [unicodedata.category(each)[0] == "P" or each in circles for each in name]
    if all(is_mark):
        return 0, 0
    return is_mark.index(False), len(name) - is_mark[::-1].index(False)


def each_position(text: str) -> Iterator[tuple[int, int]]:
    """The start and end in `text` of each position."""
    return map(re.Match.span, _POSITION.finditer(text))


def positions(text: str) -> "NDArray[np.int64]":
    """The same as an array (positions, 2)."""
    return _as_array(each_position(text))


def _as_array(extents: Iterator[tuple[int, int]]) -> "NDArray[np.int64]":
    import numpy as np

    return np.fromiter(chain.from_iterable(extents), dtype=np.int64).reshape(-1, 2)


def position_starts(text: str) -> "NDArray[np.int64]":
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
