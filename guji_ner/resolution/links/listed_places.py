"""Which row of the lists a place is, or any other name that is no person's.

Rows of another time are ruled out first. Those that remain are grouped by the spot at which they
lie, and the places around the name choose among the spots.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

from ...documents.kinds import PLACE
from ...documents.variants import folded
from ...lists.authority import Entry
from ..calendar.states import states_called
from ..scope import Occurrence, Scope, pattern
from .lookup import (
    COUNTY,
    Choice,
    Lookup,
    Match,
    Way,
    best_spelt,
    count_namesakes,
    is_county,
    most_direct,
)
from .periods import Periods, overlaps, years_of
from .units import likeliest_unit, of_unit, stated_units

Point = tuple[float, float]
Spot = list[Match]
"""Rows that stand for one place on the map."""

_SAME_SPOT = 15  # km
_WITHIN_ITS_PREFECTURE = 200  # km
_IN_ITS_REGION = 350  # km
_CLEARLY_FARTHER = 2.5  # times as far
_NEARBY = 40  # characters
_JOINS_PLACES = pattern("[之府州郡路]?")  # as in 杭州之錢塘


class _Anchor(NamedTuple):
    """A place whose spot is known."""

    mention: Occurrence
    point: Point


def choose_places(
    scope: Scope, mentions: list[Occurrence], lookup: Lookup, periods: Periods
) -> dict[Occurrence, Choice]:
    """For those of the mentions that a list has."""
    choices: dict[Occurrence, Choice] = {}
    undecided: dict[Occurrence, list[Spot]] = {}
    units = stated_units(scope)
    for mention in mentions:
        choice, spots = _by_name_and_time(mention, units.get(mention), lookup, periods)
        if choice:
            choices[mention] = choice
        if spots:
            undecided[mention] = spots

    surroundings = _Surroundings(scope, choices)
    for mention, spots in undecided.items():
        chosen = surroundings.choose(mention, spots)
        if chosen:
            spot, grounds = chosen
            choices[mention] = _at_one_spot(spot, grounds, _is_dated(mention, periods))
    for mention, choice in choices.items():
        is_inferred = choice.is_settled and not mention.decided("id")
        rival = periods.rival_state(mention, choice.entry) if is_inferred else None
        if rival and not surroundings.has_neighbour(mention, choice.entry.point):
            basis = f"the one in {choice.entry.source} lay in {rival.name}, by its years"
            choices[mention] = Choice(choice.matches, basis)
    return choices


def _by_name_and_time(
    mention: Occurrence, unit: str | None, lookup: Lookup, periods: Periods
) -> tuple[Choice | None, list[Spot]]:
    """The choice so far, and the spots that other places may yet choose among."""
    given = mention.decided("id")
    if given:
        return lookup.by_id(str(given), [mention.written], mention.kind), []
    ruled_out = None
    for every in lookup.by_name(mention.written, mention.kind):
        source = every[0].entry.source
        of_the_time = _of_the_time(every, mention, periods)
        if not of_the_time:
            ruled_out = ruled_out or Choice(every, f"{source} has it only for other years")
            continue
        of_the_unit = of_unit(of_the_time, unit)
        if not of_the_unit:
            ruled_out = Choice(of_the_time, f"{source} has it only for another kind of place")
            continue
        matches = best_spelt(of_the_unit)
        if not matches[0].is_sure:
            return Choice(matches, f"{source} has a name like it"), []
        spots = _spots(matches)
        if len(spots) > 1:
            return Choice(matches, f"{count_namesakes(matches)} namesakes in {source}"), spots
        if is_county(matches[0].entry) and unit != COUNTY and _may_be_a_state(mention):
            return Choice(matches, f"{source} has a county of this name"), spots
        grounds = "by the dates" if len(of_the_time) < len(every) else ""
        return _at_one_spot(spots[0], grounds, _is_dated(mention, periods)), []
    return ruled_out, []


def _may_be_a_state(mention: Occurrence) -> bool:
    """As 唐 and 渤海 may, or else short for a prefecture."""
    return len(mention.name) == 1 or bool(states_called(mention.name))


def _is_dated(mention: Occurrence, periods: Periods) -> bool:
    period = periods.near(mention) or periods.given
    return period is not None and period[1] - period[0] < 30


def _of_the_time(matches: list[Match], mention: Occurrence, periods: Periods) -> list[Match]:
    """A chapter's dates may span centuries, so they count only if none is near the name."""
    known = [each for each in (periods.near(mention) or periods.whole, periods.given) if each]
    fitting = ([m for m in matches if overlaps(years_of(m.entry), each)] for each in known)
    return next(filter(None, fitting), []) if known else matches


def _spots(matches: list[Match]) -> list[Spot]:
    if not any(match.entry.point or match.entry.unit for match in matches):
        matches = most_direct(matches)  # nothing else could tell 錢塘 from 錢塘縣
    spots: list[Spot] = []
    for match in sorted(matches, key=lambda match: (not match.entry.point, match.way)):
        same = [spot for spot in spots if any(_is_same_place(match, each) for each in spot)]
        if same:
            same[0].append(match)
        else:
            spots.append([match])
    return spots


def _is_same_place(match: Match, earlier: Match) -> bool:
    entry, other = match.entry, earlier.entry
    if entry.id is not None and (entry.id, entry.source) == (other.id, other.source):
        return True
    if entry.point and other.point:
        return _distance(entry.point, other.point) < _SAME_SPOT
    # CBDB has most prefectures and counties of the Tang twice, once without coordinates.
    is_listed_again = bool(other.point and entry.unit) and entry.unit == other.unit
    has_years = entry.first_year is not None and other.first_year is not None
    return entry == other or (
        is_listed_again
        and has_years
        and entry.name == other.name
        and overlaps(years_of(entry), years_of(other))
    )


def _at_one_spot(spot: Spot, grounds: str, is_dated: bool) -> Choice:
    """Rows of one spot and of the same years are one place, listed twice. Rows of different years
    are its successive forms, which only a date can choose among."""
    matches = likeliest_unit([match for match in spot if match.entry.point] or spot)
    first, count = matches[0].entry, count_namesakes(matches)
    basis = f"in {first.source}, {grounds}" if grounds else f"in {first.source}"
    if count == 1:
        return Choice(matches, basis, is_settled=True)
    is_repeated = all(overlaps(years_of(first), years_of(match.entry)) for match in matches)
    if is_dated and is_repeated and first.first_year is not None:
        return Choice(matches, f"{basis}; the first of {count} rows at this spot", is_settled=True)
    point = {key: first.keys[key] for key in ("latitude", "longitude") if first.point}
    return Choice(matches, f"{count} rows of {first.source} at this spot", shared=point)


class _Surroundings:
    """The places of a text, as evidence for their neighbours."""

    def __init__(self, scope: Scope, choices: dict[Occurrence, Choice]) -> None:
        self._scope = scope
        places = scope.of_kind(PLACE)
        self._previous = dict(zip(places[1:], places, strict=False))
        points = ((each, _point_of(each, choices.get(each))) for each in places)
        self._anchors = [_Anchor(each, point) for each, point in points if point]
        self._points = {anchor.mention: anchor.point for anchor in self._anchors}
        self._by_section: dict[int, set[Point]] = {}
        for anchor in self._anchors:
            self._by_section.setdefault(anchor.mention.section, set()).add(anchor.point)

    def choose(self, mention: Occurrence, spots: list[Spot]) -> tuple[Spot, str] | None:
        """A spot, and the grounds for it."""
        holder = self._holder(mention)
        if holder:
            named = [spot for spot in spots if any(_names(m.entry, holder) for m in spot)]
            if len(named) == 1:
                return named[0], f"within {holder.written}"
        if holder in self._points:
            spot = _nearest(spots, [self._points[holder]], _WITHIN_ITS_PREFECTURE)
            if spot and holder:
                return spot, f"near {holder.written}"
        if len(spots) == 1:
            return None

        # A row without coordinates, such as that of a region, could lie anywhere.
        if not all(spot[0].entry.point for spot in spots):
            direct = [spot for spot in spots if any(m.way is not Way.UNIT for m in spot)]
            return None if len(direct) != 1 or direct[0][0].entry.unit else (direct[0], "")
        nearby = self._nearby(mention)
        spot = _nearest(spots, [anchor.point for anchor in nearby], _IN_ITS_REGION)
        if spot:
            names = "、".join(dict.fromkeys(anchor.mention.written for anchor in nearby[:3]))
            return spot, f"near {names}"
        spot = _nearest(spots, list(self._by_section.get(mention.section, ())), _IN_ITS_REGION)
        return (spot, "near the text's other places") if spot else None

    def has_neighbour(self, mention: Occurrence, point: Point | None) -> bool:
        """Whether another place that is named nearby lies in the region of `point`."""
        others = (each.point for each in self._nearby(mention) if each.mention.name != mention.name)
        return point is not None and any(_distance(point, o) < _IN_ITS_REGION for o in others)

    def _holder(self, mention: Occurrence) -> Occurrence | None:
        """The place named just before, such as 杭州 in 杭州錢塘."""
        previous = self._previous.get(mention)
        between = self._scope.text[previous.end : mention.start] if previous else "\n"
        return previous if _JOINS_PLACES.fullmatch(between.strip(" \u3000")) else None

    def _nearby(self, mention: Occurrence) -> list[_Anchor]:
        first, last = (
            bisect_left(self._anchors, offset, key=lambda anchor: anchor.mention.start)
            for offset in (mention.start - _NEARBY, mention.end + _NEARBY)
        )
        return [a for a in self._anchors[first:last] if a.mention.start in mention.paragraph]


def _point_of(mention: Occurrence, choice: Choice | None) -> Point | None:
    """Coordinates that a person gave go before those of a row."""
    try:
        return float(str(mention.decided("latitude"))), float(str(mention.decided("longitude")))
    except ValueError:
        return choice.entry.point if choice and (choice.is_settled or choice.shared) else None


def _names(entry: Entry, holder: Occurrence) -> bool:
    """Whether a bracket or a further column of the row names the place that holds it."""
    further = (value for key, value in entry.keys.items() if key != "aliases")
    cells = [*entry.remarks, *(cell for cell in further if isinstance(cell, str))]
    return len(holder.name) > 1 and any(holder.name in folded(c) for c in cells if len(c) < 12)


def _nearest(spots: list[Spot], anchors: list[Point], within: float) -> Spot | None:
    """The one that is near to most of the anchors, if all the others are clearly farther."""
    located = [(spot[0].entry.point, spot) for spot in spots]
    ranked = sorted(
        ((_usual_distance(point, anchors), spot) for point, spot in located if point and anchors),
        key=lambda pair: pair[0],
    )
    if not ranked or ranked[0][0] > within:
        return None
    is_clear = len(ranked) == 1 or ranked[1][0] > _CLEARLY_FARTHER * max(ranked[0][0], _SAME_SPOT)
    return ranked[0][1] if is_clear else None


def _usual_distance(point: Point, anchors: list[Point]) -> float:
    distances = sorted(_distance(point, anchor) for anchor in anchors)
    return distances[len(distances) // 2]


def _distance(first: Point, second: Point) -> float:
    """In km, closely enough within a country."""
    east = (first[1] - second[1]) * math.cos(math.radians((first[0] + second[0]) / 2))
    return 111.2 * math.hypot(first[0] - second[0], east)
