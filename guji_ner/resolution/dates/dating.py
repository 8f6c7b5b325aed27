"""Western dates for all the dates of a scope at once, from the best path through them."""

import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from ...documents.days import Years
from ...documents.derivation import Ending, OwnReign
from ...documents.kinds import DATE
from ...documents.variants import folded
from ..calendar.months import month_of
from ..calendar.reigns import ReignTable, reign_table, spellings_of
from ..scope import SENTENCE_ENDS, Scope
from .answers import Choices, keys_of
from .best_path import best_choices
from .mention_reader import MentionReader
from .mentions import Cue, Mention
from .narrative import Narrative, Thread
from .readings import DAY, Known, Moment, period_of
from .setting import Setting, reign_clue
from .standing import place
from .timeline import Stage, Timeline
from .untagged import days_tagged_as_people, untagged

_LONGEST_SENTENCE = 40


def resolve_dates(
    scope: Scope,
    openings: Sequence[int] = (),
    years: Years | None = None,
    reigns: tuple[OwnReign, ...] = (),
    follows: Ending | None = None,
) -> Timeline:
    """Give the scope's dates `from`, `to`, `precision`, `reign` and `basis`, or `candidates`.

    `openings` are the offsets at which lives begin. `follows` is where the chapter before ended.
    """
    table = reign_table(reigns)
    mentions = _mentions(scope, openings, table)
    before = _moment_of(follows, table) if follows else None
    clues = [
        (mention.start, reign_clue(sense.name, tuple(meant.reign for meant in sense.reigns)))
        for mention in mentions
        for sense in mention.senses[:1]
        if sense.reigns and sense.phrase.reign and not (mention.is_doubtful or mention.given)
    ]
    setting = Setting(scope, clues, years, before.reign if before else None)

    stages: list[tuple[int, Moment | None]] = []
    asides = []
    for mention, choices in _choices(mentions, scope, Narrative(setting, table), before):
        keys = keys_of(mention, choices)
        for piece in mention.pieces:
            if piece.kind == DATE or keys.get("precision") == DAY:
                piece.kind = DATE
                piece.found.update(keys)
        if mention.aside is not None or choices[0].label.is_aside:
            asides += mention.pieces
        if mention.aside is None:
            stages += _whereabouts(mention, choices, scope)

    timeline = Timeline(
        _stages(sorted({*scope.section_starts, *openings}), stages), setting.likeliest_years
    )
    timeline.asides, timeline.book_states = set(asides), setting.book
    timeline.ending = next((_ending(moment) for _, moment in stages[:-9:-1] if moment), None)
    return timeline


def reigns_named(
    reigns: Sequence[OwnReign], scope: Scope, follows: Ending | None
) -> tuple[OwnReign, ...]:
    """Those of the user's reigns that the text names in any spelling, or runs on in."""

    def is_named(name: str) -> bool:
        return any(each in scope.text for each in spellings_of(folded(name)))

    return tuple(r for r in reigns if is_named(r[0]) or (follows and follows[0] == r[0]))


def _mentions(scope: Scope, openings: Sequence[int], table: ReignTable) -> list[Mention]:
    reader = MentionReader(scope, table)
    mentions = [*reader.tagged(), *untagged(scope, reader, table)]
    for person in days_tagged_as_people(scope):
        mentions.append(Mention(person.start, person.end, person.written, [person]))
        reader.read(mentions[-1], person.name)
        mentions[-1].as_no_date = 2.0
    mentions.sort(key=lambda mention: mention.start)
    place(mentions, scope, openings)
    return mentions


def _choices(
    mentions: list[Mention], scope: Scope, narrative: Narrative, before: Moment | None
) -> Iterator[tuple[Mention, Choices]]:
    """Each quotation and note has a path of its own, so that it cannot move the narrative."""

    def path(dates: list[Mention], starts: dict[Thread, float]) -> Iterator[Choices]:
        return best_choices(dates, starts, narrative.steps, lambda thread: thread.is_guess)

    main = path(
        [mention for mention in mentions if mention.aside is None], {Thread(None, before): 0}
    )
    last: Choices = []
    last_start = 0
    for aside, group in groupby(mentions, key=lambda mention: mention.aside):
        dates = list(group)
        if aside is None:
            for mention in dates:
                last, last_start = next(main), mention.start
                yield mention, last
            continue
        # An edition's notes follow their paragraph, so the dates that they stood among are unknown.
        is_in_place = scope.text[aside.start] in "「“【（"
        is_in_place &= scope.section_at(last_start) == scope.section_at(aside.start)
        starts = {Thread(each.state.now): each.slack for each in reversed(last) if is_in_place}
        yield from zip(dates, path(dates, starts or {Thread(): 0}), strict=True)


def _whereabouts(
    mention: Mention, choices: Choices, scope: Scope
) -> list[tuple[int, Moment | None]]:
    """From which offsets on the text is at which moments. A look back holds for its sentence."""
    thread, main = choices[0].state, _agreed(choices)
    if not (main and thread.left and thread.now) or thread.cue is Cue.CITED:
        return [(mention.start, main)]
    ends = range(mention.end, min(mention.end + _LONGEST_SENTENCE, len(scope.text)))
    end = next((at for at in ends if (scope.mark_at(at) or "-") in SENTENCE_ENDS), ends.stop)
    return [(mention.start, thread.now), (end, main)]


def _agreed(choices: Choices) -> Moment | None:
    """Where the narrative stands after a date, unless paths that are nearly as good are far off."""
    best = choices[0].state.main
    if best is None:
        return None
    others = (each.state.main for each in choices[1:] if each.slack < 1)
    return None if any(other and abs(other.year - best.year) > 120 for other in others) else best


def _stages(starts: list[int], moments: list[tuple[int, Moment | None]]) -> list[Stage]:
    """A section or a life is at its first date from its start."""
    stages = {start: Stage(start, None) for start in starts}
    known = [(at, moment) for at, moment in moments if moment]
    for (at, moment), (following, _) in pairwise([*known, (sys.maxsize, None)]):
        if moment is not None and at < following:
            start = starts[bisect_right(starts, at) - 1]
            offset = at if stages[start].years else start
            stages[offset] = Stage(offset, period_of(moment), moment.reign.state)
    return [stages[offset] for offset in sorted(stages)]


def _ending(moment: Moment) -> Ending:
    reign, month = moment.reign, moment.month
    return (
        reign.name,
        reign.first_year,
        moment.year,
        int(moment.known),
        month.first_day if month else 0,
    )


def _moment_of(ending: Ending, table: ReignTable) -> Moment | None:
    name, first_year, year, known, day = ending
    reign = next((r for r in table.all if (r.name, r.first_year) == (name, first_year)), None)
    if reign is None:
        return None
    month = month_of(day, reign.state.calendar) if day else None
    return Moment(reign, year, Known(known), month, words="the chapter before")
