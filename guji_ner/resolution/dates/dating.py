"""Western dates for all the dates of a scope at once, from the best path through them."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby

from ...documents.days import Years
from ...documents.derivation import Ending, OwnReign
from ...documents.kinds import DATE
from ..calendar.months import month_of
from ..calendar.reigns import ReignTable, reign_table
from ..scope import Scope, pattern
from .answers import Choices, keys_of
from .best_path import best_choices
from .mentions import Mention, MentionReader, place
from .narrative import Narrative, Thread
from .readings import DAY, Known, Moment, period_of
from .setting import Setting, reign_clue
from .timeline import Stage, Timeline
from .untagged import days_tagged_as_people, untagged

_OPENING_OF_LIFE = pattern("[^，。\n]{1,5}[，,]?字|[^。\n]{2,14}人也|[釋公君]諱?[^，。\n]{1,3}[，,]?[姓字]")


def resolve_dates(
    scope: Scope,
    years: Years | None = None,
    reigns: tuple[OwnReign, ...] = (),
    follows: Ending | None = None,
) -> Timeline:
    """Give the scope's dates `from`, `to`, `precision`, `reign` and `basis`, or `candidates`.

    `follows` is where the chapter before ended.
    """
    table = reign_table(reigns)
    mentions = _mentions(scope, table)
    before = _moment_of(follows, table) if follows else None
    clues = [
        (mention.start, reign_clue(sense.name, (meant.reign for meant in sense.reigns)))
        for mention in mentions
        for sense in mention.senses[:1]
        if sense.reigns and sense.phrase.reign and not (mention.is_doubtful or mention.given)
    ]
    setting = Setting(scope, clues, years, before.reign if before else None)

    stages, asides, last = [], [], None
    for mention, choices in _choices(mentions, scope, Narrative(setting, table), before):
        keys = keys_of(mention, choices)
        for piece in mention.pieces:
            if piece.kind == DATE or keys.get("precision") == DAY:
                piece.kind = DATE
                piece.found.update(keys)
        if mention.aside is not None or choices[0].label.is_aside:
            asides += mention.pieces
        if mention.aside is None:
            last = _agreed(choices)
            stages.append((mention, last))

    timeline = Timeline(_stages(scope, stages), setting.likeliest_years)
    timeline.asides, timeline.book_states = set(asides), setting.book
    timeline.ending = next((_ending(moment) for _, moment in stages[:-9:-1] if moment), None)
    return timeline


def _mentions(scope: Scope, table: ReignTable) -> list[Mention]:
    reader = MentionReader(scope, table)
    mentions = [*reader.tagged(), *untagged(scope, reader, table)]
    for person in days_tagged_as_people(scope):
        mentions.append(Mention(person.start, person.end, person.written, [person]))
        reader.read(mentions[-1], person.name)
        mentions[-1].as_no_date = 2.0
    mentions.sort(key=lambda mention: mention.start)
    openings = [at for at in scope.paragraph_starts if _OPENING_OF_LIFE.match(scope.text, at)]
    place(mentions, scope, openings)
    return mentions


def _choices(
    mentions: list[Mention], scope: Scope, narrative: Narrative, before: Moment | None
) -> Iterator[tuple[Mention, Choices]]:
    """Each quotation and note has a path of its own, so that it cannot move the narrative."""

    def path(dates: list[Mention], starts: dict[Thread, float]) -> Iterator[Choices]:
        return best_choices(dates, starts, narrative.steps, lambda thread: thread.is_guess)

    main = path([mention for mention in mentions if mention.aside is None], {Thread(None, before): 0})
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


def _agreed(choices: Choices) -> Moment | None:
    """Where the narrative stands after a date, unless paths that are nearly as good are far off."""
    best = choices[0].state.main
    if best is None:
        return None
    others = (each.state.main for each in choices[1:] if each.slack < 1)
    return None if any(other and abs(other.year - best.year) > 120 for other in others) else best


def _stages(scope: Scope, moments: list[tuple[Mention, Moment | None]]) -> Iterator[Stage]:
    """A section or a life is at its first date from its start."""
    stages: list[Stage] = []
    starts, opened, waiting = scope.section_starts, 0, 0
    for mention, moment in moments:
        reached = bisect_right(starts, mention.start)
        if reached > opened:
            stages += (Stage(start, None) for start in starts[opened:reached])
            opened, waiting = reached, len(stages) - 1
        elif mention.opens_section:
            paragraph = scope.paragraph_starts[bisect_right(scope.paragraph_starts, mention.start) - 1]
            stages.append(Stage(max(paragraph, stages[-1].offset), None))
            waiting = len(stages) - 1
        if moment is not None:
            offset = stages.pop().offset if waiting == len(stages) - 1 else mention.start
            stages.append(Stage(offset, period_of(moment), moment.reign.state))
            waiting = -1
    yield from (*stages, *(Stage(start, None) for start in starts[opened:]))


def _ending(moment: Moment) -> Ending:
    reign, month = moment.reign, moment.month
    return reign.name, reign.first_year, moment.year, int(moment.known), month.first_day if month else 0


def _moment_of(ending: Ending, table: ReignTable) -> Moment | None:
    name, first_year, year, known, day = ending
    reign = next((r for r in table.all if (r.name, r.first_year) == (name, first_year)), None)
    if reign is None:
        return None
    month = month_of(day, reign.state.calendar) if day else None
    return Moment(reign, year, Known(known), month, words="the chapter before")
