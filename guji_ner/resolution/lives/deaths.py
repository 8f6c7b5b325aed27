"""A person's birth and death, their age, their burial and their posthumous name."""

import re

from ...documents.keys import Keys
from .holders import is_known
from .particulars import add_name, doer_of, name_at
from .patterns import rule
from .story import Figure, Story

_DIGITS = dict(zip("一二三四五六七八九", range(1, 10), strict=True))
_TENS = {"十": 10, "廿": 20, "卅": 30, "百": 100}
_OLDEST = 120
_AFTER_DEATH = 200  # characters, within which a posthumous name is that of the one who died
_TO_THE_AGE = {True: 120, False: 30}  # characters from the death, by whether it is an epitaph


def read_birth(story: Story, match: re.Match[str]) -> None:
    prose = story.prose
    date = match.end() if prose.letter(match.end()) == "T" else match.start() - 1
    figure = story.meant(match.start())
    if figure and not figure.has("born"):
        words = min(prose.start_of(date), match.start()), max(prose.end_of(date), match.end())
        figure.last_dated = prose.start_of(date)
        story.add(figure, "born", prose.written(*words), words, **story.dates.of_date(date))


def read_death(story: Story, match: re.Match[str]) -> None:
    prose, at = story.prose, match.start()
    is_sure = bool(
        prose.follows("confirms_death", match.end())
        or prose.precedes("announces_death", at, 24)
        or (story.is_epitaph and prose.in_sentence("polite", at, 6))
    )
    figure = doer_of(story, at, is_sure)
    if not figure or not is_known(figure):
        return
    if is_sure:
        story.revive(figure)
    date, dates = _date_of_death(story, figure, match)
    is_in_passing = story.is_life and not figure.is_family and not dates.get("from")
    is_told = figure.died is not None and (figure.has("died") or not is_sure)
    if is_told or is_in_passing:
        return
    figure.died = at
    fact = story.add(figure, "died", prose.written(*match.span()), match.span(), **dates)
    # An epitaph may mention the death long before it gives the day.
    figure.doubtful_death = (
        None if is_sure and (dates.get("from") or not story.is_epitaph) else fact
    )
    if age := _age_near(story, match):
        _add_age(story, figure, age, story.dates.lunar_year(date) if dates.get("from") else None)
    if figure is not story.meant(at) and not story.is_life:
        story.digress(figure, match.end())


def read_age(story: Story, match: re.Match[str]) -> None:
    """Only some words, such as 享年, say by themselves that it is the age at death."""
    figure = story.meant(match.start())
    age = rule("age").match(story.prose.words, match.start())
    if figure and age:
        _add_age(story, figure, age, None)


def read_burial(story: Story, match: re.Match[str]) -> None:
    prose, site = story.prose, match.span("site")
    figure = doer_of(story, match.start(), is_sure=True)
    if figure and not figure.has("buried") and (figure.died is not None or story.is_epitaph):
        dates = story.dates.in_a_life(match.start())
        is_its_own = dates.get("from") and story.dates.last_before(site[0]) > (figure.died or 0)
        keys = story.place_keys(*site) | (dates if is_its_own else {})
        story.add(figure, "buried", prose.written(*site), site, **keys)


def read_posthumous_name(story: Story, match: re.Match[str]) -> None:
    figure, name = story.meant(match.start()), name_at(story, match.end(), "longer_name")
    if not figure or not name or figure.died is None or figure.has("posthumous name"):
        return
    if name[1] - name[0] <= 3 and match.start() - figure.died < _AFTER_DEATH:
        figure.known.add(("posthumous name", None))
        add_name(story, figure, "title", name, term=story.prose.written(*match.span()))


def number_of(words: str) -> int:
    """五十有三 is 53."""
    total = digit = 0
    for character in words:
        if character in _TENS:
            total, digit = total + (digit or 1) * _TENS[character], 0
        elif character in _DIGITS:
            digit = digit * 10 + _DIGITS[character]
    return total + digit


def _age_near(story: Story, death: re.Match[str]) -> re.Match[str] | None:
    prose, at = story.prose, death.start()
    for age in rule("age").finditer(prose.words, max(at - 25, 0), at):
        if rule("from_age_to_death").match(prose.shape, age.end(), at):
            return age
    end = min(death.end() + _TO_THE_AGE[story.is_epitaph], story.end)
    for age in rule("age").finditer(prose.words, death.end(), end + 8):
        # In 十年十月, 年十 is part of a date.
        is_in_date = prose.letter(age.start()) == prose.letter(age.start() - 1) == "T"
        if age.start() < end and not is_in_date:
            return None if rule("turns_away").search(prose.shape, at, age.start()) else age
    return None


def _add_age(story: Story, figure: Figure, match: re.Match[str], year: int | None) -> None:
    """With the birth, if the year of the death is known."""
    age = number_of(match["age"])
    if figure.has("age") or not 0 < age <= _OLDEST:
        return
    story.add(figure, "age", age, match.span())
    if not story.is_epitaph:
        figure.doubtful_death = None
    if year is not None and not figure.has("born"):
        born = year - age + 1  # one is 1 in the year of one's birth
        iso = f"{'-' if born < 0 else ''}{abs(born):04}"
        keys = {"from": iso, "to": iso, "precision": "year", "from_age": True}
        basis = f"from the age, {age}, at death in {year}"
        words = story.prose.written(*match.span())
        story.add(figure, "born", words, match.span(), basis=basis, **keys)


def _date_of_death(story: Story, figure: Figure, match: re.Match[str]) -> tuple[int, Keys]:
    """Where the nearest date stands, and the keys that the death gets."""
    prose, at = story.prose, match.start()
    following = prose.follows("date_after_death", match.end())
    if following and (len(following[0]) == 1 or not prose.precedes("date", at, 8)):
        return following.end(), story.dates.of_date(following.end())
    date = story.dates.last_before(at)
    if not story.is_life:
        return date, story.dates.in_annals(at)
    dates = story.dates.bounds(at) if figure.last_dated == date else story.dates.in_a_life(at)
    # What a life tells after the death need not be later.
    return date, {key: value for key, value in dates.items() if key != "not_after"}
