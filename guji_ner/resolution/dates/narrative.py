"""How a narrative moves from date to date, and what each move costs.

A date either moves the narrative or is an aside. After an aside the text may stay in that other
time for a while, or come back to where it was.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...documents.days import gap, year_month_day
from ..calendar.months import month_of, year_in_cycle
from ..calendar.reigns import Reign, ReignTable
from .mentions import Cue, Mention, Sense
from .moves import (
    ASIDE,
    KIND_OF_STATE,
    LIFETIME,
    SHORTLY,
    cost_of_aside,
    cost_of_move,
    cost_of_staying,
    cost_out_of_turn,
)
from .phrases import Phrase
from .readings import (
    ABOUT,
    DAY,
    MONTH,
    YEAR,
    Known,
    Moment,
    Reading,
    following,
    in_reign,
    in_year,
    period_of,
    reign_at,
)
from .setting import UNSUPPORTED, Setting

_ENTER = 1.0  # the first date of a section, on top of what its setting makes it cost
_VOUCHED_FOR = 2.5
_LEAVE_THE_LAST_DATE = 2.0  # 明年 and 是歲 point to the date that was given last
_IN_PASSING = 3.0  # a month that is spoken of before its time
_ACROSS_A_BREAK = 5.5
_NOT_READ = 6.0
_NOT_READ_THOUGH_IT_FITS = 8.0
_GUESS = 6.0
_DAYS_FOR_A_GUESS = 6
_SHORTLY_BONUS = 2.0
_ACCESSION_IN_TURN = 1.3
_DOUBT = 2.6
_PLAIN_WORDS = 1.5  # less than any aside into another age
_WELL_SUPPORTED = 1.5


class Thread(NamedTuple):
    """The state of a narrative."""

    now: Moment | None = None
    """None if nothing shows where it is."""
    left: Moment | None = None
    """Where it was before the present aside, or before it broke off."""
    cue: Cue = Cue.NONE
    """How the aside began."""
    is_guess: bool = False
    """No date has named its reign, and the cyclical days have yet to bear it out."""

    @property
    def main(self) -> Moment | None:
        return self.left if self.now and self.left else self.now


class Taken(NamedTuple):
    """How a path takes a date."""

    reading: Reading | None = None
    last: Moment | None = None
    """The moment that it leans on."""
    is_aside: bool = False


Step = tuple[float, Thread, Taken]
_UNREAD = Taken()


class Narrative:
    def __init__(self, setting: Setting, table: ReignTable) -> None:
        self._setting, self._table = setting, table
        self._mention: Mention | None = None
        self._named: list[tuple[Reading, float]] = []
        """The readings that name their reign, each with what its setting adds to its cost."""
        self._least_support = self._least_named = 0.0
        self._guessed: tuple[Mention | None, list[Reading]] = None, []

    def steps(self, mention: Mention, thread: Thread) -> list[Step]:
        """Every way to take a date, after a path has come to `thread`."""
        if mention is not self._mention:
            self._prepare(mention)
        if mention.opens_section:
            thread = Thread(None, thread.main or thread.left)
        if mention.given:
            return list(self._as_given(mention, thread))
        if mention.lets_time_pass and thread.now:
            now = thread.now._replace(known=Known.REIGN, month=None, day=0)
            return [(0.0, thread._replace(now=now), _UNREAD)]
        if mention.as_no_date == -math.inf or not (mention.senses or mention.refusal):
            return [(0.0, thread, _UNREAD)]

        steps: list[Step] = []
        for reading, support in self._named:
            if thread.now and support > self._least_support:
                # The dates around it are in the setting and on the path, but count only once.
                reading = reading.by(0.5 * (self._least_support - support), reading.grounds)
            steps += self._to_named(mention, reading, thread)
        for sense in mention.senses:
            if sense.reigns is None:
                steps += self._leaning(mention, sense, thread)
        return steps + self._unread(mention, thread, bool(steps))

    def _prepare(self, mention: Mention) -> None:
        """The readings that name their reign are the same on every path."""
        self._mention, self._named = mention, []
        supports = []
        for sense in mention.senses:
            for reign, cost, is_vouched_for, brevity in sense.reigns or ():
                if sense.phrase.part_of_reign and self._setting.is_after_the_book(reign):
                    continue
                support = kind = 0.0
                if not mention.is_certain or mention.may_be_words:
                    support = self._setting.cost(reign, mention.start, sense.name)
                    cost += brevity * max(math.exp(support - UNSUPPORTED), 0.2)
                    support -= _VOUCHED_FOR * is_vouched_for
                    # A lesser or foreign state is no surprise in a text that is about it.
                    surprise = 0.3 + 0.7 * max(support, 0) / UNSUPPORTED
                    kind = KIND_OF_STATE[reign.state.kind] * surprise
                supports.append(support)
                grounds = _grounds(mention, reign, is_vouched_for)
                for each in self._in_reign(mention, sense, reign):
                    years = self._setting.cost_of_years(period_of(each.moment))
                    self._named.append((each.by(cost + support + years + kind, grounds), support))
        self._least_support = min(supports, default=0.0)
        self._least_named = min((each.cost for each, _ in self._named), default=0.0)

    def _in_reign(self, mention: Mention, sense: Sense, reign: Reign) -> list[Reading]:
        if mention.accession is None:
            return in_reign(sense.phrase, reign, mention.words, self._table)
        year = mention.accession[reign]
        return [Reading(Moment(reign, year, Known.YEAR, words=mention.words), YEAR, None)]

    def _to_named(self, mention: Mention, reading: Reading, thread: Thread) -> Iterator[Step]:
        now, left, cue, _ = thread
        moment = reading.moment
        if now is None:
            yield reading.cost + _ENTER, Thread(moment), Taken(reading)
            if left and mention.cue is not Cue.NONE:
                yield reading.cost + _ENTER, thread, Taken(reading, None, True)
            return

        main = left or now
        cost = reading.cost + cost_of_move(main, moment) + cost_out_of_turn(mention, main, moment)
        if mention.accession is not None and 0 <= moment.year - main.year <= LIFETIME:
            cost -= _ACCESSION_IN_TURN
        yield cost, Thread(_after(main, moment, mention)), Taken(reading)
        if mention.accession is None:
            aside = reading.cost + cost_of_aside(main, moment, mention)
            yield aside, Thread(moment, main, mention.cue), Taken(reading, None, True)
        if left:
            cost = reading.cost + cost_of_staying(mention, cue) + cost_of_move(now, moment)
            yield cost, Thread(_after(now, moment, mention), left, cue), Taken(reading, None, True)

    def _leaning(self, mention: Mention, sense: Sense, thread: Thread) -> Iterator[Step]:
        now, left, cue, is_guess = thread
        phrase = sense.phrase
        base = self._cost_of(sense)
        if now is None:
            if sense.is_tail:
                return
            yield from self._taken_up(mention, phrase, left, base)
            return

        origins: list[tuple[float, Moment, Moment | None]] = [(base, now, None)]
        if left:
            points_back = phrase.years_on is not None and cue is not Cue.CITED
            points_back = points_back and not mention.opens_paragraph
            origins = [
                (base + cost_of_staying(mention, cue), now, left),
                (base + _LEAVE_THE_LAST_DATE * points_back, left, None),
            ]
        for start, last, still_left in origins:
            kept = Thread(last, still_left, cue if still_left else Cue.NONE, is_guess)
            is_read = False
            for reading in following(phrase, last, mention.words, self._table):
                cost, is_read = start + reading.cost, True
                if sense.is_tail:
                    reading = reading.by(0, f"{reading.grounds}, as the first words are not of it")
                if phrase.is_spoken or (phrase.years_on and mention.in_annals and not still_left):
                    yield cost, kept, Taken(reading, last, True)
                    if phrase.is_spoken:
                        continue
                cost += cost_out_of_turn(mention, last, reading.moment) if phrase.gives_year else 0
                if reading.is_earlier and phrase.gives_year:
                    discount = ASIDE[Cue.NONE] - ASIDE[mention.cue]
                    aside = Thread(reading.moment, still_left or last, mention.cue, is_guess)
                    yield cost - discount - 0.5, aside, Taken(reading, last, True)
                elif phrase.month and not phrase.gives_year:
                    passing = 0.0 if reading.is_earlier else _IN_PASSING
                    yield cost + passing, kept, Taken(reading, last, True)
                moved = Thread(reading.moment, still_left, kept.cue, is_guess)
                yield cost + 0.5 * reading.is_earlier, moved, Taken(reading, last, bool(still_left))
            if not is_read and not phrase.year:  # 明年 after 開元中, or 是日 after a bare year
                yield start + _undated(phrase) + 0.5, kept, _UNREAD

    def _cost_of(self, sense: Sense) -> float:
        """A sense without the reign is weighed against what the setting makes that cost."""
        if sense.is_tail:
            return sense.cost + self._least_support
        return min(self._least_support, 3.5) + 1.0 if sense.is_second_best else 0.0

    def _taken_up(
        self, mention: Mention, phrase: Phrase, left: Moment | None, base: float
    ) -> Iterator[Step]:
        """The narrative's place is unknown. It may go on from where it broke off, or be guessed."""
        if left:
            for reading in following(phrase, left, mention.words, self._table):
                # Annals run on: one chapter ends in 三年, and the next opens with 四年.
                step = reading.moment.year - left.year
                runs_on = phrase.year and step == 1 and left.known >= Known.YEAR
                runs_on = runs_on and (mention.opens_paragraph or mention.days_ahead > 0)
                cost = base + reading.cost + _ACROSS_A_BREAK * (not runs_on)
                yield cost, Thread(reading.moment), Taken(reading, left)
        for reading in self._before_the_next(mention, phrase):
            yield reading.cost, Thread(reading.moment), Taken(reading)
        if phrase.year and not phrase.owner and mention.may_be_guessed:
            for reading in self._guesses(mention, phrase):
                yield base + reading.cost, Thread(reading.moment, is_guess=True), Taken(reading)

    def _before_the_next(self, mention: Mention, phrase: Phrase) -> Iterator[Reading]:
        """A life that opens with 歲乙卯 has that year shortly before the first reign it names."""
        later = mention.next_named
        if later is None or phrase.year or phrase.year_cycle is None or phrase.bare_cycle:
            return
        sense = later.senses[0]
        for meant in sense.reigns or ():
            dated = in_reign(sense.phrase, meant.reign, "", self._table)
            first = dated[0].moment.year if dated else meant.reign.first_year
            year = first - (year_in_cycle(first) - phrase.year_cycle) % 60
            if first - year <= SHORTLY:
                for each in in_year(phrase, meant.reign, year, mention.words):
                    yield each.by(-_SHORTLY_BONUS, f"the last such year before {later.words}")

    def _guesses(self, mention: Mention, phrase: Phrase) -> list[Reading]:
        """The reigns that a bare year may be in, if the years given or the days that follow can
        tell them apart."""
        if self._guessed[0] is mention:
            return self._guessed[1]
        years, readings = self._setting.years, []
        reigns = [r for r in self._table.all if r.first_year + phrase.year - 1 <= r.last_year]
        if years:
            reigns = [r for r in reigns if years[0] <= r.first_year + phrase.year - 1 <= years[1]]
            costs = {reign: KIND_OF_STATE[reign.state.kind] for reign in reigns}
            grounds = "by the years given"
        elif mention.days_ahead >= _DAYS_FOR_A_GUESS:
            states = self._setting.states_named(mention.start)
            costs = {
                reign: _GUESS + 0.6 * KIND_OF_STATE[reign.state.kind]
                for reign in reigns
                if reign.state in states or not states
            }
            grounds = "by the cyclical days that follow"
        else:
            costs = {}
        for reign, cost in costs.items():
            for each in in_reign(phrase, reign, mention.words, self._table):
                readings.append(each.by(cost, f"{reign}, {grounds}"))
        self._guessed = mention, readings
        return readings

    def _unread(self, mention: Mention, thread: Thread, has_others: bool) -> list[Step]:
        """It may be no date, or one that cannot be read."""
        broken_off = Thread(None, thread.main or thread.left)
        if mention.in_annals and not mention.opens_paragraph and not mention.has_first_month:
            broken_off = thread  # it is no year's heading, and the next days check the year
        steps: list[Step] = []
        if mention.as_no_date < math.inf:
            steps.append((mention.as_no_date, thread, _UNREAD))
        if mention.may_be_words and thread.main and self._is_out_of_place(thread.main):
            steps.append((self._least_support + _PLAIN_WORDS, thread, _UNREAD))
        if mention.is_doubtful:
            # It must lie near the narrative, or if there is none, have some name to support it.
            cost = self._least_named + _DOUBT
            cost = cost if thread.now else min(cost, UNSUPPORTED - 0.4)
            steps.append((cost, broken_off if mention.pieces else thread, _UNREAD))
        elif mention.refusal or (mention.senses[0].reigns and not has_others):
            steps.append((0.0, broken_off, _UNREAD))
        elif (sense := mention.last_sense).reigns is None:
            phrase = sense.phrase
            base = self._cost_of(sense)
            if thread.now is None:
                is_placed = bool(mention.may_be_guessed and self._setting.years)
                steps.append((base + _undated(phrase) + 2.0 * is_placed, thread, _UNREAD))
            elif phrase.year or not has_others:
                cost = _NOT_READ_THOUGH_IT_FITS if has_others and phrase.year != 1 else _NOT_READ
                steps.append((base + cost, broken_off, _UNREAD))
        return steps

    def _is_out_of_place(self, last: Moment) -> bool:
        """Whether every reign that it may name is a lifetime away, with little to support it."""
        periods = [period_of(reading.moment) for reading, _ in self._named]
        is_far = bool(periods) and gap(period_of(last), periods) > LIFETIME
        return is_far and self._least_support > _WELL_SUPPORTED

    def _as_given(self, mention: Mention, thread: Thread) -> Iterator[Step]:
        """A person or the edition has dated it. Only how it bears on the other dates is open."""
        assert mention.given
        last = thread.now or thread.left
        for moment in self._given_moments(mention, last):
            taken = Taken(Reading(moment, YEAR, None))
            main = thread.main
            yield (cost_of_move(main, moment) if main else _ENTER), Thread(moment), taken
            if main and mention.cue is not Cue.NONE:
                aside = Thread(moment, main, mention.cue)
                yield cost_of_aside(main, moment, mention), aside, taken._replace(is_aside=True)

    def _given_moments(self, mention: Mention, last: Moment | None) -> Iterator[Moment]:
        assert mention.given
        first, final, precision = mention.given
        named = [meant.reign for sense in mention.senses for meant in sense.reigns or ()]
        calendar = next((r.state.calendar for r in (*named, *([last.reign] if last else ()))), 3)
        is_one_year = precision != ABOUT
        month = month_of((first + final) // 2 if is_one_year else first + 15, calendar)
        year = month.year if month else year_month_day(first)[0]

        number = mention.senses[0].phrase.year if mention.senses else 0
        reigns = [*named, *([last.reign, reign_at(year, last.reign, self._table)] if last else ())]
        reigns += sorted(self._table.all, key=lambda reign: KIND_OF_STATE[reign.state.kind])
        current = [reign for reign in reigns if not gap(reign.period, [(year, year)])]
        numbered = [reign for reign in current if reign.first_year + number - 1 == year]
        reign = next(iter(numbered or current), reigns[0])

        if precision in (DAY, MONTH):
            yield Moment(reign, year, Known.MONTH, month, first * (first == final), mention.words)
        else:
            yield Moment(
                reign, year, Known.YEAR if is_one_year else Known.REIGN, words=mention.words
            )


def _grounds(mention: Mention, reign: Reign, is_vouched_for: bool) -> str:
    if mention.is_certain:
        return "reign stated"
    return f"{reign}, by the {'name before it' if is_vouched_for else 'dates and names around it'}"


def _after(last: Moment, moment: Moment, mention: Mention) -> Moment:
    """A vague date that covers the moment before it takes little away from that."""
    if mention.is_proclaimed and 0 <= moment.year - last.year <= 1 and last.known == Known.MONTH:
        return last._replace(reign=moment.reign)
    if moment.known == Known.REIGN and moment.year <= last.year <= moment.reign.last_year:
        return last if mention.in_annals else moment._replace(year=last.year)
    if mention.is_proclaimed and moment.known == Known.REIGN:
        return moment._replace(known=Known.ABOUT)
    return moment


def _undated(phrase: Phrase) -> float:
    """What a date costs where the year is unknown: as much as one that fits, and for a cyclical
    day more, since that would fit the right month and only half of the wrong ones."""
    return 0.6 * bool(phrase.year) + 0.2 + 0.8 * (phrase.day_cycle is not None)
