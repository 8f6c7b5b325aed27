"""A colour for each type that is the same in every view."""

from collections.abc import Iterable
from colorsys import hls_to_rgb, rgb_to_hls
from itertools import chain, cycle

# Light, so that black text reads on them in any theme.
PALETTE = (
    "#ffd08a", "#a8d8ff", "#bfe8a8", "#e3c2f5", "#ffb8b8", "#9fe6dc",
    "#f5ee8c", "#ffc2e2", "#c5c8ff", "#dcc8a8", "#cfd8dc", "#d8f070",
)  # fmt: skip
# People, places, times, offices, books and states keep their colour under either corpus's code.
_USUAL = {
    "NR": 0, "PER": 0, "NS": 1, "LOC": 1, "T": 2, "NO": 3, "OFI": 3, "NB": 4, "BOOK": 4, "NG": 5,
}  # fmt: skip


def colours(types: Iterable[str]) -> dict[str, str]:
    """By type, in sorted order. Colours repeat only once the palette is used up."""
    labels = sorted(set(types))
    usual = {label: PALETTE[_USUAL[label]] for label in labels if label in _USUAL}
    unused = [colour for colour in PALETTE if colour not in usual.values()]
    spare = chain(unused, cycle(PALETTE))
    return {label: usual.get(label) or next(spare) for label in labels}


def for_dark_ground(colour: str) -> str:
    """The same hue, dark enough for light text to read on it."""
    hue, _, saturation = rgb_to_hls(*(part / 255 for part in bytes.fromhex(colour[1:])))
    parts = hls_to_rgb(hue, 0.21, 0.6 * saturation)
    return "#" + bytes(round(255 * part) for part in parts).hex()
