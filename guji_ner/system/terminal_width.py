"""How many columns a text takes in a terminal, so that Chinese lines up with Latin letters."""

import unicodedata


def terminal_width(text: str) -> int:
    return sum(map(_columns, text))


def _columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
