"""What a large library says about each common run of two to four characters, as a table.

A small encoder cannot learn that 童貫 is used as a person and 永興軍 as a place: it has neither
the weights nor the training for it. So it is told. Each phrase in the table has a short vector,
made from the company that the phrase keeps, and every character gets the vectors of the phrases
that it stands in, added to its embedding. Looking them up costs almost nothing.

Shapes: B texts, T positions, W numbers in a phrase's vector.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

PHRASE_LENGTHS = (2, 3, 4)
NO_LETTER = 0
NO_PHRASE = -1

# A phrase is known by a 31-bit hash, which takes half the room of its letters. With a million
# phrases, one in two thousand of those that are not in the table is taken for one that is.
_HASH_BASE, _HASH_MODULUS = 1_000_003, 2**31 - 1
_INT8_UNIT = 127  # the stored form of 1.0


def phrase_keys(letters: Tensor) -> Tensor:
    """The keys (B, T, lengths) of the phrases that start at each of `letters` (B, T).

    Punctuation, [SEP] and padding are no letters, so no phrase crosses them, and texts that share
    a row stay apart.
    """
    letters = letters.long()
    positions = letters.size(1)
    padded = pad(letters, (0, max(PHRASE_LENGTHS)), value=NO_LETTER)
    key, unbroken = letters, letters != NO_LETTER
    keys = []
    for length in PHRASE_LENGTHS:
        last = padded[:, length - 1 : length - 1 + positions]
        key = (key * _HASH_BASE + last) % _HASH_MODULUS
        unbroken = unbroken & (last != NO_LETTER)
        keys.append(key.where(unbroken, NO_PHRASE))
    return torch.stack(keys, dim=2).int()


def find_phrases(table: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
    """For each of `keys`: a row of the sorted `table`, and whether that row is the key's."""
    rows = torch.searchsorted(table, keys).clamp(max=len(table) - 1)
    return rows, table[rows] == keys


def by_character(vectors: Tensor) -> Tensor:
    """From vectors (B, T, lengths, W) at each phrase's start, to (B, T, 9 W) at each character.

    A character can be first or second of two, and so on up to fourth of four: nine places.
    """
    positions = vectors.size(1)
    places = [
        pad(vectors[:, :, column], (0, 0, offset, 0))[:, :positions]
        for column, length in enumerate(PHRASE_LENGTHS)
        for offset in range(length)
    ]
    return torch.cat(places, dim=2)


def stored(vectors: Tensor) -> Tensor:
    """Numbers from -1 to 1, as `Lexicon.vectors` holds them."""
    return (vectors * _INT8_UNIT).round().to(torch.int8)


class Lexicon(nn.Module):
    """The table, which training leaves as it is, and a learnt projection of its vectors."""

    letters: Tensor  # for each row of the embeddings; 後 and 后 have two rows but are one letter
    keys: Tensor  # sorted
    vectors: Tensor

    def __init__(self, hidden_size: int, *, characters: int, phrases: int, width: int) -> None:
        super().__init__()
        self.register_buffer("letters", torch.zeros(characters, dtype=torch.int32))
        self.register_buffer("keys", torch.zeros(phrases, dtype=torch.int32))
        self.register_buffer("vectors", torch.zeros(phrases, width, dtype=torch.int8))
        self.projection = nn.Linear(sum(PHRASE_LENGTHS) * width, hidden_size, bias=False)

    def forward(self, embedding_rows: Tensor) -> Tensor:
        """What to add (B, T, hidden size) to the embeddings in these rows (B, T)."""
        # Fine-tuning adds rows for new characters, of which the table knows nothing.
        known = embedding_rows < len(self.letters)
        letters = self.letters[embedding_rows.where(known, 0)].where(known, NO_LETTER)
        rows, found = find_phrases(self.keys, phrase_keys(letters))
        vectors = (self.vectors[rows] * found[..., None]).to(self.projection.weight.dtype)
        return self.projection(by_character(vectors / _INT8_UNIT))
