"""The years in which a fact may have held. A text says when a post was given, and seldom more."""

from collections.abc import Iterator, Sequence

from ..documents.days import Years, iso_year
from ..resolution.lives.citing import CitedFact

OFFICE = "office"
_LONGEST_CAREER = 40  # years, which bound an undated post on the side where the text does not


def possible_years(facts: Sequence[CitedFact]) -> list[Years | None]:
    """For each fact. A post may last until its holder's next one, or until he dies."""
    return list(_from_last_to_first(facts))[::-1]


def _from_last_to_first(facts: Sequence[CitedFact]) -> Iterator[Years | None]:
    moves_on_by: dict[tuple[str, str], int] = {}
    for cited in reversed(facts):
        fact, own = cited.fact, _own_years(cited)
        holder = cited.scope, fact.person
        if own and fact.kind == OFFICE:
            until = min(moves_on_by.get(holder, own[1]), own[0] + _LONGEST_CAREER)
            yield own[0], max(own[1], until)
        else:
            yield own
        is_a_move = fact.kind == OFFICE and not fact.keys.get("manner")
        latest = iso_year(fact.keys.get("to") or fact.keys.get("not_after"))
        if latest is not None and (is_a_move or fact.kind == "died"):
            moves_on_by[holder] = latest


def _own_years(cited: CitedFact) -> Years | None:
    if cited.years:
        return cited.years
    first, last = (iso_year(cited.fact.keys.get(key)) for key in ("not_before", "not_after"))
    if first is not None:
        return first, first + _LONGEST_CAREER if last is None else last
    return None if last is None else (last - _LONGEST_CAREER, last)
