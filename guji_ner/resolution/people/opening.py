"""How a life opens."""

from typing import NamedTuple

from ..scope import Occurrence


class Opening(NamedTuple):
    start: int
    """Where the life begins."""
    mention: Occurrence | None = None
    """That of its subject, if one opens it. Or else the subject is built from the rest."""
    name: str = ""
    surname: str = ""
    other_names: tuple[str, ...] = ()
    places: tuple[range, ...] = ()
    """Where the text gives the subject's names."""
    is_womans: bool = False
    is_epitaph: bool = False
    is_relatives: bool = False
    """`name` lacks the surname, which is that of the life before."""
