"""Which ruler a title such as 太宗 means. Most dynasties had one, so the text's dates decide."""

import re

from ...documents.days import Years
from ..calendar.tables import calendar, gap
from .personal_names import Name, analysed, is_dynasty

_NUMBERED = re.compile(r" \(\d+\)$")
_REMEMBERED_YEARS = 60  # how far from a text's dates a ruler may still be named by title alone


def holds_across_texts(identity: str) -> bool:
    """Whether an identity is the same person in another file. 蘇軾 and 莊宗 are, but
    not 軾, 太祖, or a namesake who had to be numbered."""
    name = analysed(identity)
    if not name.is_distinctive or _NUMBERED.search(identity):
        return False
    return not name.is_bare_title or ruler_meant(name, set()) is not None


def ruler_meant(name: Name, years: set[int]) -> Years | None:
    """The years of the one ruler whom `name` can mean in a text that is dated to `years`."""
    periods = calendar().periods
    dynasty, title = "", name.core
    if len(title) > 2 and is_dynasty(title[0]) and title not in periods:
        dynasty, title = title[0], title[1:]

    rulers = periods.get(title, set())
    if dynasty:
        rulers = {ruler for ruler in rulers if gap(ruler, periods[dynasty]) == 0}
    if len(rulers) > 1 and years:
        dated = [(year, year) for year in years]
        rulers = {ruler for ruler in rulers if gap(ruler, dated) <= _REMEMBERED_YEARS}
    return next(iter(rulers)) if len(rulers) == 1 else None
