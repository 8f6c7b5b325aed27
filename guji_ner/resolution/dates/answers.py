"""The keys that a date gets, from the ways in which the best paths take it."""

from ...documents.days import iso
from ...documents.keys import Keys
from ..calendar.months import months_of
from .best_path import Choice
from .mentions import Mention
from .narrative import Taken, Thread
from .readings import PAST_THE_END, YEAR, Reading

Choices = list[Choice[Thread, Taken]]

_CLEAR_LEAD = 1.5  # the best reading is then some four times as likely as the next
_WORTH_SHOWING = 3.0
_MOST_CANDIDATES = 12


def keys_of(mention: Mention, choices: Choices) -> Keys:
    if not mention.pieces:
        return {}
    if mention.given:
        return {"precision": mention.given.precision, "basis": "precision by its length"}
    best = choices[0].label
    rivals = _rivals(choices)
    if best.reading is None:
        reason = _why_unread(mention, choices[0].state)
        return {"basis": reason, **_candidates(rivals)} if reason else {}

    reading = best.reading
    basis = reading.grounds.replace("{}", best.last.words if best.last else "")
    close = [each for slack, each in rivals if slack < _CLEAR_LEAD]
    if len(close) == 1:
        others = [(0.0, each) for _, each in rivals if each.moment.year != reading.moment.year]
        shown = _candidates([(0.0, reading), *others]) if others else {}
        return {**_keys(reading), "basis": "; ".join([basis, *reading.doubts]), **shown}
    if any(each.moment.year != reading.moment.year for each in close):
        return {"basis": "the text leaves several years open", **_candidates(rivals)}
    months = months_of(reading.moment.year, reading.moment.reign.state.calendar)
    year = Reading(reading.moment, YEAR, (months[0].first_day, months[-1].last_day))
    return {**_keys(year), "basis": f"{basis}; the month is open", **_candidates(rivals)}


def _rivals(choices: Choices) -> list[tuple[float, Reading]]:
    """The different readings, the best first. Calendars that differ by a day or two are one."""
    rivals: list[tuple[float, Reading]] = []
    for slack, taken, _ in choices:
        reading = taken.reading
        if reading and slack <= _WORTH_SHOWING and not any(_agree(reading, r) for _, r in rivals):
            rivals.append((slack, reading))
    return rivals


def _agree(first: Reading, second: Reading) -> bool:
    if first.moment.year != second.moment.year:
        return False
    if not (first.days and second.days):
        return True
    # One that only says less, as the year does beside the day, is no rival.
    return (
        first.days[0] <= second.days[1] + 2
        and second.days[0] <= first.days[1] + 2
        and (first.precision == second.precision or YEAR in (first.precision, second.precision))
    )


def _keys(reading: Reading) -> Keys:
    moment = reading.moment
    if reading.days:
        first, last = map(iso, reading.days)
    else:
        first = last = f"{'-' if moment.year < 0 else ''}{abs(moment.year):04}"
    keys: Keys = {"from": first, "to": last, "precision": reading.precision}
    is_in_reign = moment.reign.first_year <= moment.year <= moment.reign.last_year
    if is_in_reign or PAST_THE_END in reading.doubts:
        keys["reign"] = moment.reign.name
    return keys


def _candidates(rivals: list[tuple[float, Reading]]) -> Keys:
    readings = sorted((each for _, each in rivals[:_MOST_CANDIDATES]), key=lambda r: r.moment.year)
    listed = [{"dynasty": each.moment.reign.state.name, **_keys(each)} for each in readings]
    return {"candidates": listed} if listed else {}


def _why_unread(mention: Mention, thread: Thread) -> str:
    """Nothing is said of what is no date at all, such as an age."""
    if mention.refusal or not mention.senses:
        return mention.refusal
    phrase = mention.last_sense.phrase
    if mention.is_doubtful:
        return "nothing shows which reign or ruler is meant"
    if mention.may_be_words:
        return "nothing nearby is of that reign, so these may be plain words"
    if mention.last_sense.reigns:
        if phrase.part_of_reign:
            return "the reign is later than the book"
        return "the reign has no such cyclical year"
    if mention.as_no_date < 4 or (thread.now and phrase.year):
        return "taken for a length of time"
    if phrase.year:
        return "no reign to carry forward that has such a year"
    if thread.now and not phrase.gives_year and not phrase.gives_month:
        return "no month to carry forward"
    return "no year to carry forward"
