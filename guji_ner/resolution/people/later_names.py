"""The names that people come by in the course of a life: 改名有貞, 封荊國公, 諡文正."""

from collections.abc import Iterator
from typing import NamedTuple

from ..scope import Scope, Section, pattern
from .personal_names import EPITHET
from .stated_names import GIVEN_NAME, StatedNames

_GAINED = pattern(
    rf"""(?P<renamed>[改更賜]名[曰為]?)
    | 封(?P<fief>[^\W為]{{1,2}}?)國公
    | [諡謚]曰?(?P<epithet>{EPITHET}{{2}})"""
)


class LaterName(NamedTuple):
    start: int
    end: int
    given_name: str
    """A new one, or empty if it is an honour."""
    styles: tuple[str, ...] = ()
    """Such as 荊國公 and 荊公. Any of them may also follow the surname."""


def later_names(scope: Scope, section: Section, names: StatedNames) -> Iterator[LaterName]:
    for match in _GAINED.finditer(scope.text, section.body, section.end):
        if match["renamed"]:
            end = names.end_of_name(GIVEN_NAME, match.end(), section.end)
            if match.end() < end <= match.end() + 2:
                yield LaterName(match.start(), end, scope.written[match.end() : end])
        elif match["epithet"]:
            epithet = match["epithet"]
            yield LaterName(*match.span(), "", (epithet + "公", epithet))
        elif match.end() not in names.tagged or scope.mark_at(match.end()):  # not 封趙國公某為…
            yield LaterName(*match.span(), "", (match[0][1:], match["fief"] + "公"))
