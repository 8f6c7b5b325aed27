"""The years that a text is about at each of its names, to compare with those of a row."""

from bisect import bisect_left

from ...documents.days import Years, years_between
from ...documents.kinds import DATE
from ...lists.authority import Entry
from ..calendar.states import MAIN, State, states
from ..dates.timeline import Timeline
from ..scope import Occurrence, Scope

ALWAYS = 9999
_ROUGHLY = 5  # years


class Periods:
    def __init__(self, scope: Scope, timeline: Timeline, years: Years | None) -> None:
        self._timeline, self.given = timeline, years
        self._dated: list[tuple[Occurrence, Years]] = []
        for date in scope.of_kind(DATE):
            period = years_between(date.value("from"), date.value("to"))
            if period:
                self._dated.append((date, period))
        periods = [period for _, period in self._dated]
        self.whole = (min(periods)[0], max(last for _, last in periods)) if periods else None
        """From the scope's earliest date to its latest."""

    def near(self, mention: Occurrence) -> Years | None:
        """Those of a date in the same quotation or note, or else where the narrative stands, or
        else those of the next date in its section."""
        at = bisect_left(self._dated, mention.start, key=lambda dated: dated[0].start)
        if at and mention.aside is not None and self._dated[at - 1][0].aside == mention.aside:
            return self._dated[at - 1][1]
        nearby = self._dated[max(at - 1, 0) : at + 1]
        dated = [period for date, period in nearby if date.section == mention.section]
        # Without a date the timeline guesses by the names, and no name may vouch for itself.
        return (self._timeline.years_at(mention.start) or dated[0]) if dated else None

    def rival_state(self, mention: Occurrence, entry: Entry) -> State | None:
        """The state of the same time, other than the text's, whose row this is by its years.

        Gazetteers go by dynasties, so a 成州 of 908 to 1121 is the Liao's and not the Song's.
        """
        own, years = self._timeline.state_at(mention.start), self.near(mention)
        if not (own and own.kind == MAIN and years):
            return None
        first, last = years_of(entry)
        rivals = (s for s in states().values() if s.kind == MAIN and overlaps(s.period, years))
        founded = (state for state in rivals if state.first_year <= first + _ROUGHLY)
        latest = max(founded, key=lambda state: state.first_year, default=own)
        return latest if latest is not own and abs(latest.last_year - last) <= _ROUGHLY else None


def years_of(entry: Entry) -> Years:
    """An entry without years may be of any time."""
    first, last = entry.first_year, entry.last_year
    return -ALWAYS if first is None else first, ALWAYS if last is None else last


def overlaps(first: Years, second: Years) -> bool:
    return first[0] <= second[1] and second[0] <= first[1]
