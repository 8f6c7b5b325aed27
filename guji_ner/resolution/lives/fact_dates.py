"""When a fact took place: at the date that the text gives it, or between the dates around it."""

import re
from bisect import bisect_right

from ...documents.days import iso_day, iso_year
from ...documents.keys import Keys
from ..dates.timeline import Timeline
from .patterns import rule
from .prose import Prose

_REACH_IN_A_LIFE = 120  # characters after a date, within which an event is still of that date
_REACH_IN_ANNALS = 150
_LIFETIME = 100 * 365  # days
_MOST_PASSED_OVER = 4  # dates that could not be read, in the search for one that could


class FactDates:
    """For one stretch of the prose, such as a life. Dates outside it say nothing of its facts."""

    def __init__(self, prose: Prose, timeline: Timeline, stretch: range) -> None:
        self._prose, self._timeline, self.stretch = prose, timeline, stretch
        found = rule("date").finditer(prose.shape, stretch.start, stretch.stop)
        self._starts = [each.start() for each in found if self._dates_an_event(each)]
        self._in_order = [at for at in self._starts if prose.entity(at) not in timeline.asides]

    def last_before(self, at: int) -> int:
        """Where that date begins, or -1."""
        number = bisect_right(self._starts, at)
        return self._starts[number - 1] if number else -1

    def in_a_life(self, at: int) -> Keys:
        """A life gives few dates, and years may pass between one clause and the next."""
        return self._within(at, _REACH_IN_A_LIFE, "leaves_the_date")

    def in_annals(self, at: int) -> Keys:
        """There a date holds until the next, even one that the model has passed over."""
        return self._within(at, _REACH_IN_ANNALS, "leaves_the_day")

    def of_date(self, at: int) -> Keys:
        date = self._prose.entity(at)
        keys = {key: date.value(key) for key in ("from", "to", "precision")}
        return keys if keys["from"] else {}

    def lunar_year(self, at: int) -> int | None:
        """That of a date, if it has just one. Its last months fall in the next Western year."""
        keys = self.of_date(at)
        first = iso_year(keys["from"]) if keys else None
        if first is None or keys["precision"] in ("reign", "about"):
            return None
        years = self._timeline.years_at(self._prose.entity(at).end)
        if years and years[0] == years[1] and first - years[0] in (-1, 0, 1):
            return years[0]
        is_early = str(keys["from"])[-5:] < "03" and keys["precision"] != "year"
        return None if is_early else first

    def bounds(self, at: int) -> Keys:
        """Those of the dates on either side. If out of order or far apart, one is a look back."""
        number = bisect_right(self._in_order, at)
        earlier = self._in_order[max(number - _MOST_PASSED_OVER, 0) : number]
        later = self._in_order[number : number + _MOST_PASSED_OVER]
        first = next(filter(None, map(self.of_date, reversed(earlier))), {}).get("from")
        last = next(filter(None, map(self.of_date, later)), {}).get("to")
        days = (iso_day(last) or 0) - (iso_day(first) or 0)
        if first and last and not 0 <= days <= _LIFETIME:
            return {}
        return {"not_before": first, "not_after": last}

    def _within(self, at: int, reach: int, leaves: str) -> Keys:
        start = self.last_before(at)
        # A look back dates only its own sentence.
        is_aside = start >= 0 and self._prose.entity(start) in self._timeline.asides
        if start >= 0 and (not is_aside or start >= self._prose.sentence(at).start):
            end = self._prose.end_of(start)
            if at - end <= reach and not rule(leaves).search(self._prose.shape, end, max(at, end)):
                return self.of_date(start) or self.bounds(at)
        return self.bounds(at)

    def _dates_an_event(self, date: re.Match[str]) -> bool:
        is_remark = self._prose.follows("dates_no_event", date.end())
        return not is_remark and not self._prose.precedes("dates_a_span", date.start(), 2)
