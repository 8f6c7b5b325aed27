"""A few characters from every short section of a text, by which its pauses outlast an emendation.

Pauses are too many to have an anchor each. Those of a section move together, unless the section
has itself become longer or shorter.
"""

from collections.abc import Iterable, Iterator, Sequence

from .anchors import Anchor, Locator
from .marks import Pause

_SECTION, _LANDMARK = 100, 8  # characters


def landmarks(text: str) -> list[str]:
    return [text[start : start + _LANDMARK] for start in range(0, len(text), _SECTION)]


def moved_pauses(
    pauses: Iterable[Pause], marks: Sequence[str], length: int, text: str
) -> Iterator[Pause]:
    """From a text of this `length`, which had these landmarks, to the emended `text`."""
    locate = Locator(text)
    shifts: list[int | None] = []
    for number, words in enumerate(marks):
        extent = locate(Anchor(number * _SECTION, "", words, ""))
        shifts.append(extent[0] - number * _SECTION if extent else None)
    shifts.append(len(text) - length)
    for pause in pauses:
        section = pause.start // _SECTION
        shift, *following = shifts[section : section + 2] or [None]
        if shift is not None and following == [shift]:
            yield Pause(pause.end + shift, pause.mark)
