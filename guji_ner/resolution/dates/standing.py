"""Where each date stands: in annals or a life, in an aside, at the head of a paragraph."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from ..scope import Scope
from .mentions import Mention, Sense
from .phrases import Phrase

_GUESSES = 3
_SURELY_DAYS = 12  # cyclical days in a section that make it annals


def _tails(mention: Mention) -> list[Sense]:
    """In annals, the month or day at the end of a span may have nothing to do with its year."""
    phrase = mention.senses[0].phrase
    if mention.opens_paragraph or not (phrase.gives_year and phrase.years_on is None):
        return []
    has_cycle = phrase.day_cycle is not None or phrase.year_cycle is not None
    if not has_cycle and not (phrase.month and not phrase.reign):
        return []
    cycle = phrase.day_cycle if phrase.gives_month or phrase.gives_day else phrase.year_cycle
    tail = Phrase(season=phrase.season, month=phrase.month, leap=phrase.leap, day_cycle=cycle)
    is_likely = not (phrase.gives_month and (phrase.year or phrase.reign))
    cost = 0.0 if is_likely else 3.0 if mention.opens_clause else 1.5
    cost += 3.0 * (not has_cycle)
    return [Sense(tail, cost=cost, is_tail=True)]


def place(mentions: list[Mention], scope: Scope, openings: Sequence[int]) -> None:
    """Say of each mention where it stands. `openings` are the offsets at which lives begin."""
    asides = [aside.start for aside in scope.asides]
    sections = [bisect_right(scope.section_starts, mention.start) for mention in mentions]
    days: Counter[int] = Counter()
    years: Counter[int] = Counter()
    bare: Counter[int] = Counter()
    for mention, section in zip(mentions, sections, strict=True):
        phrase = mention.senses[0].phrase if mention.senses else Phrase()
        days[section] += phrase.day_cycle is not None
        bare[section] += phrase.bare_cycle
        years[section] += phrase.year_cycle is not None and not phrase.bare_cycle

    last_place = 1, 0
    for mention, section in zip(mentions, sections, strict=True):
        at = bisect_right(asides, mention.start) - 1
        mention.aside = scope.asides[at] if at >= 0 and mention.start in scope.asides[at] else None
        paragraph = scope.paragraph_starts[bisect_right(scope.paragraph_starts, mention.start) - 1]
        mention.opens_paragraph = len(scope.text[paragraph : mention.start][:9].strip()) <= 1
        mention.opens_clause = bool(scope.mark_before(mention.start))
        has_days = days[section] > years[section]
        is_annals = has_days and days[section] + bare[section] >= _SURELY_DAYS
        mention.in_annals = is_annals
        mention.lets_time_pass &= not is_annals
        here = section, 0 if is_annals else bisect_right(openings, mention.start)
        if mention.aside is None:
            mention.opens_section, last_place = here != last_place, here
        # Where the cycle is used more for days than for years, a bare 丙午 is a day.
        if has_days and mention.senses and mention.senses[0].phrase.bare_cycle:
            mention.senses = [Sense(Phrase(day_cycle=mention.senses[0].phrase.year_cycle))]
        elif is_annals and mention.senses:
            mention.senses += _tails(mention)

    guesses = _GUESSES
    for mention in mentions:
        guesses = _GUESSES if mention.opens_section else guesses
        if mention.senses and mention.aside is None and mention.last_sense.phrase.year:
            mention.may_be_guessed = guesses > 0 and mention.last_sense.reigns is None
            is_heading = mention.opens_paragraph and mention.last_sense.reigns
            guesses = 0 if is_heading else guesses - mention.may_be_guessed

    ahead, last_section, named = 0, None, None
    for mention, section in zip(reversed(mentions), reversed(sections), strict=True):
        ahead = ahead if section == last_section else 0
        ahead += bool(mention.senses) and mention.senses[0].phrase.day_cycle is not None
        mention.days_ahead, last_section = ahead, section
        # A birth may lie more than a cycle before the next date.
        if "生" not in scope.text[max(mention.start - 4, 0) : mention.end + 4]:
            mention.next_named = named
        if mention.opens_section:
            named = None
        elif mention.pieces and mention.senses and mention.senses[0].reigns and not mention.aside:
            named = mention
