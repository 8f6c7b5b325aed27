"""Western dates for the dates of a text, read in order so that each can lean on the last."""

from dataclasses import replace

from ...documents.days import LONGEST_MONTH, LONGEST_YEAR, Years, iso, iso_day
from ...documents.keys import Keys
from ...documents.variants import folded
from ..calendar.tables import Reign, calendar
from ..scope import Scope
from .date_mentions import DateMention, date_mentions
from .date_phrases import Phrase, is_age_or_duration
from .reckoning import Dating, Moment, Undated, carried, in_reign
from .reign_choice import ReignChooser
from .timeline import Stage, Timeline


def resolve_dates(scope: Scope, years: Years | None = None) -> Timeline:
    """Give the scope's dates `from`, `to`, `reign` and `basis`, or else `candidates`."""
    dates = list(date_mentions(scope))
    if not dates:
        return Timeline()
    stated = ((date.pieces[0], date.phrase) for date in dates if date.phrase)
    chooser = ReignChooser(scope, stated, years)
    thread, stages = _Thread(), []
    for date in dates:
        first = date.pieces[0]
        last = thread.moment_before(date, opens_paragraph=not scope.before(first, 3))
        moment, keys = _read(date, last, chooser)
        given = first.given.get("from") or first.given.get("to")
        if given and (given != keys.get("from") or first.decided("from")):
            moment, keys = _as_given(date, moment), {}
        if not (date.phrase and date.phrase.is_spoken):
            thread.move_to(moment)
        for piece in date.pieces:
            piece.found.update(keys)
        if moment.earliest_year is not None and first.aside is None:
            stages.append(Stage(first.start if stages else 0, (moment.earliest_year,) * 2))
    return Timeline(stages)


class _Thread:
    """What a date leans on. That is the last date, unless the text has since come back from a
    quotation, a note or a look at earlier times, or has begun a new section."""

    def __init__(self) -> None:
        self._last = Moment()
        self._main_line = Moment()
        """As given by the dates that open paragraphs, and by those that move on from them."""
        self._furthest = Moment()
        self._in_aside = Moment()
        self._section = 0
        self._aside: int | None = None
        self._opens_paragraph = False

    def moment_before(self, date: DateMention, opens_paragraph: bool) -> Moment:
        occurrence = date.pieces[0]
        self._opens_paragraph = opens_paragraph
        if occurrence.section != self._section:
            # Annals run on: one chapter ends in 三年, and the next opens with 四年.
            if not (opens_paragraph and self._main_line.is_followed_by(date.phrase)):
                self._main_line = Moment()
            self._section = occurrence.section
            self._last = self._furthest = self._main_line
        if occurrence.aside != self._aside:
            self._aside, self._in_aside = occurrence.aside, self._last

        if self._aside is not None:
            return self._in_aside
        if opens_paragraph and self._main_line.year is not None:
            self._last = self._main_line
        elif date.phrase and self._resumes_annals(date.phrase):
            self._last = self._furthest
        return self._last

    def move_to(self, moment: Moment) -> None:
        if self._aside is not None:
            self._in_aside = moment
            return
        self._last = moment
        if self._opens_paragraph or moment.is_as_late_as(self._main_line):
            self._main_line = moment
        is_further = self._furthest.year is None or moment.is_as_late_as(self._furthest)
        is_lost = moment == Moment()
        if is_lost or (is_further and moment.year is not None):
            self._furthest = moment

    def _resumes_annals(self, phrase: Phrase) -> bool:
        """Whether a date takes up where the text was before it looked back. Annals that run on
        in one paragraph show it only by their next year, or by a cyclical day that fits."""
        furthest = self._furthest
        if phrase.reign or furthest.year is None or self._last.year == furthest.year:
            return False
        if phrase.year:
            return furthest.is_followed_by(phrase) and not self._last.is_followed_by(phrase)
        if phrase.gives_year or phrase.day_cycle is None or self._last.day:
            return False
        try:
            dating, _ = carried(phrase, furthest)
        except Undated:
            return False
        return furthest.day is not None and not dating.doubts and dating.first_day >= furthest.day


def _read(date: DateMention, last: Moment, chooser: ReignChooser) -> tuple[Moment, Keys]:
    """Where the date leaves the text, and its keys."""
    phrase = date.phrase
    if phrase is None:
        time_has_passed = is_age_or_duration(date.pieces[0].name)
        return Moment(last.reign, words=last.words) if time_has_passed else last, {}

    choice = None
    if phrase.reign:
        choice = chooser.choose(phrase, date.pieces[0].start)
    elif last.reign is None:
        choice = chooser.choose_unnamed(phrase)
    options = [_candidate(phrase, reign) for reign in choice.candidates] if choice else []
    candidates: Keys = {"candidates": options} if options else {}
    try:
        if choice is None:
            dating, basis = carried(phrase, last)
        elif choice.reign:
            dating, basis = in_reign(phrase, choice.reign), choice.basis or "reign stated"
        else:
            raise Undated(choice.basis)
    except Undated as reason:
        return _after_undated(phrase, last), {"basis": str(reason), **candidates}

    is_new_year = choice or dating.moment.year != last.year
    moment = replace(dating.moment, words=date.words if is_new_year else last.words)
    return moment, {**_keys(dating), "basis": "; ".join([basis, *dating.doubts]), **candidates}


def _keys(dating: Dating) -> Keys:
    keys: Keys = {"from": iso(dating.first_day), "to": iso(dating.last_day)}
    if dating.moment.reign:
        keys["reign"] = dating.moment.reign.name
    return keys


def _candidate(phrase: Phrase, reign: Reign) -> Keys:
    try:
        return {"dynasty": reign.dynasty, **_keys(in_reign(phrase, reign))}
    except Undated:
        return {"dynasty": reign.dynasty, "reign": reign.name}


def _after_undated(phrase: Phrase, last: Moment) -> Moment:
    """What follows a date that could not be read must not lean on the one before it."""
    if phrase.reign or phrase.year:
        return Moment()
    if phrase.gives_year and not (phrase.bare_cycle and last.month):
        return Moment(last.reign, words=last.words)
    if phrase.gives_month:
        return replace(last, month=None, day=None)
    return replace(last, day=None)


def _as_given(date: DateMention, ours: Moment) -> Moment:
    """The moment that the user or the edition has set, so that later dates follow from it."""
    given = date.pieces[0].given
    first, last = (iso_day(given.get(key)) for key in ("from", "to"))
    first, last = first or last, last or first
    month = calendar().month_of((first + last) // 2, ours.reign) if first and last else None
    if not (first and last and month):
        return Moment()

    names = folded(str(given.get("reign"))), date.phrase.reign if date.phrase else None
    reigns = [reign for name in names for reign in calendar().reigns.get(name or "", [])]
    if ours.reign:
        reigns.append(ours.reign)
    reign = next((r for r in reigns if r.first_year <= month.year <= r.last_year), None)

    gives_days = str(given.get("from")).lstrip("-").count("-") == 2
    days = last - first + 1
    return Moment(
        reign,
        year=month.year if days <= LONGEST_YEAR else None,
        month=month if gives_days and days <= LONGEST_MONTH else None,
        day=first if gives_days and days == 1 else None,
        words=date.words,
    )
