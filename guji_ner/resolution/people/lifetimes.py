"""When the text shows somebody to be alive. It may cite anyone of the past at any date."""

from bisect import bisect_left, bisect_right
from statistics import median_low

from ...documents.days import years_between
from ...documents.kinds import DATE, PERSON, PLACE
from ..scope import Occurrence, Scope, pattern
from .namesakes import LIFETIMES_APART

_SAME_EVENT = 20  # characters from a date to someone who takes part
_LOOKS_BACK = pattern("[追祀祠廟贈諡謚封裔孫墓配昔故如若注傳書像碑祭古讀詩文漢唐。]")
_IS_SENT = pattern("[命遣詔以拜擢召]$")
_ACTS = pattern("[為知守遷卒薨拜除率帥領任攻討伐奏上等及舉登反叛降]")


class Lifetimes:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._dates: list[Occurrence] = []
        self._years: list[int] = []
        for date in scope.of_kind(DATE):
            years = date.aside is None and years_between(date.value("from"), date.value("to"))
            if years and years[1] - years[0] < LIFETIMES_APART // 2:
                self._dates.append(date)
                self._years.append(years[0])
        self._ends = [date.end for date in self._dates]
        self._after_office = {
            each.end for each in scope.occurrences if each.kind not in (PERSON, PLACE, DATE)
        }

    def of_life(self, start: int, end: int) -> int | None:
        """The year in the middle of its dates, since the first may be a forebear's."""
        years = self._years[bisect_left(self._ends, start) : bisect_right(self._ends, end)]
        return median_low(years) if years else None

    def of_mention(self, mention: Occurrence) -> int | None:
        """That of a dated event in which they act or are sent."""
        at, scope = bisect_right(self._ends, mention.start) - 1, self._scope
        if at < 0 or mention.aside is not None or mention.start - self._ends[at] > _SAME_EVENT:
            return None
        lead = scope.punctuated(self._ends[at], mention.start).lstrip("，。")
        if "\n" in lead or _LOOKS_BACK.search(lead + scope.after(mention, 2).strip("。")):
            return None
        is_sent = mention.start in self._after_office or _IS_SENT.search(lead)
        return self._years[at] if not lead or is_sent or _ACTS.match(scope.after(mention)) else None
