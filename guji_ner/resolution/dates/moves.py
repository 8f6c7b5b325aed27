"""What it costs a narrative to go from one moment to another, for good or as an aside."""

import math

from ..calendar.states import FOREIGN, MAIN, REGIONAL
from .mentions import Cue, Mention
from .readings import Moment, period_of, years_on

KIND_OF_STATE = {MAIN: 0.0, REGIONAL: 2.3, FOREIGN: 3.2}
_OTHER_STATE = 0.7
LIFETIME = 70
_BY_CUSTOM = 1.6  # a bare year is mostly in the reign that was named last
_GOING_BACK = 2.7
ASIDE = {Cue.NONE: 3.2, Cue.LOOK_BACK: 0.5, Cue.CITED: 0.5}
_STAY_ASIDE = {Cue.NONE: 1.5, Cue.LOOK_BACK: 0.3, Cue.CITED: 3.0}
_NEW_PARAGRAPH = 2.5  # which ends a look back
_OUT_OF_TURN = 2.5
SHORTLY = 40  # years


def _distance(last: Moment, moment: Moment) -> int:
    """In years, and below 0 if it goes back."""
    first, final = period_of(moment)
    return max(first - last.year, 0) if final >= last.year else final - last.year


def cost_of_move(last: Moment, moment: Moment) -> float:
    years = _distance(last, moment)
    cost = years_on(min(abs(years), LIFETIME)) + _GOING_BACK * (years < 0) + _beyond_a_life(years)
    return cost + _change_of_state(last, moment)


def _beyond_a_life(years: int) -> float:
    """Dates that lie so far apart have little to do with each other, however far it is."""
    return 1.2 + 0.2 * math.log(abs(years) / LIFETIME) if abs(years) > LIFETIME else 0.0


def cost_of_aside(last: Moment, moment: Moment, mention: Mention) -> float:
    years = _distance(last, moment)
    cost = ASIDE[mention.cue] + 0.4 * math.log1p(min(abs(years), LIFETIME) / 20)
    cost += 0.5 * _beyond_a_life(years) + _change_of_state(last, moment)
    if mention.in_annals and not mention.opens_clause and years <= 1:
        return cost - 1.0  # an edict speaks of an earlier year, or of the next
    if years > 0:  # a text seldom looks ahead
        return max(cost, cost_of_move(last, moment)) + _BY_CUSTOM
    return cost + _BY_CUSTOM * (years > -SHORTLY and mention.cue is Cue.NONE)


def cost_out_of_turn(mention: Mention, last: Moment, moment: Moment) -> float:
    """Annals open each year once, and not in passing."""
    if not mention.in_annals or mention.accession is not None:
        return 0.0
    if moment.year != last.year:
        is_early = moment.month is not None and moment.month.number <= 3
        is_heading = mention.opens_clause and mention.senses[0].phrase.years_on is None
        return 0.0 if mention.opens_paragraph or is_early or is_heading else _OUT_OF_TURN
    goes_back = last.month and moment.month and moment.month.first_day < last.month.first_day
    return 2 * _OUT_OF_TURN if goes_back and mention.opens_paragraph else 0.0


def _change_of_state(last: Moment, moment: Moment) -> float:
    old, new = last.reign.state, moment.reign.state
    return 0.0 if new is old else _OTHER_STATE + 0.5 * KIND_OF_STATE[new.kind]


def cost_of_staying(mention: Mention, cue: Cue) -> float:
    return _STAY_ASIDE[cue] + _NEW_PARAGRAPH * mention.opens_paragraph
