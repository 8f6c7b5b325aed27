"""Which row of the lists a person is."""

from ...documents.days import Years
from ...documents.kinds import PERSON
from ...documents.variants import folded
from ...lists.authority import Entry
from ..people.namesakes import unnumbered
from ..people.person import Person
from ..people.personal_names import analysed
from ..scope import Scope, pattern
from .lookup import Choice, Lookup, Match, best_spelt, count_namesakes, most_direct
from .periods import ALWAYS, Periods, overlaps

_LIFETIME = 80  # years, for a person of whom a list has only the birth or the death
_REMEMBERED = 30  # years after a death for which a person still belongs to a text's time
# The words around someone who is read, quoted, honoured or named as a forebear.
_LEADS_TO_THE_PAST = pattern("(?:[讀昔如若比擬效慕學引按祀祭諡贈祖]|追封|[秦漢魏晉隋唐宋元明]之?)$")
_FOLLOWS_THE_PAST = pattern(
    "[之所曰云謂嘗集詩文書傳論注祠廟墓後裔《]|有言|故[事居宅]|.{1,2}[世代]孫|[從配][祀享]"
)


class ListedPeople:
    def __init__(self, scope: Scope, lookup: Lookup, periods: Periods) -> None:
        self._scope, self._lookup, self._periods = scope, lookup, periods

    def choose(self, person: Person) -> Choice | None:
        """From the first list that has a row which can be theirs."""
        names = _names(person)
        if person.given_id:
            return self._lookup.by_id(person.given_id, names, PERSON)
        by_list = next(filter(None, (self._lookup.by_name(name, PERSON) for name in names)), [])
        ruled_out = None
        for matches in by_list:
            matches, is_confirmed = self._confirmed(matches, person)
            of_the_time = self._of_the_time(matches, person, is_confirmed)
            if of_the_time:
                return self._among(of_the_time, matches, is_confirmed)
            ruled_out = ruled_out or Choice(
                matches, f"whoever has this name in {matches[0].entry.source} lived at another time"
            )
        return ruled_out

    def _confirmed(self, matches: list[Match], person: Person) -> tuple[list[Match], bool]:
        """The text may give a 字 that only one row has, or the husband of 周氏(顧昌妻)."""
        others = {folded(person.names[name]) for name in person.other_names}
        first = person.mentions[0]
        around = self._scope.before(first, 20) + self._scope.after(first, 20)

        def is_confirmed(entry: Entry) -> bool:
            relatives = (folded(remark[:-1]) for remark in entry.remarks if len(remark) > 2)
            aliases = {folded(alias.name) for alias in entry.aliases}
            return bool(others & aliases) or any(each in around for each in relatives)

        confirmed = [match for match in matches if is_confirmed(match.entry)]
        return confirmed or matches, bool(confirmed)

    def _of_the_time(self, matches: list[Match], person: Person, is_confirmed: bool) -> list[Match]:
        """By the nearest date, then all the scope's, then the years that the user gave."""
        near = self._periods.near(person.mentions[0])
        periods = [each for each in (near, self._periods.whole, self._periods.given) if each]
        if not periods:
            return matches
        for period in periods:
            alive = [match for match in matches if overlaps(_time_of(match.entry), period)]
            if alive:
                return alive
        # One who died long before is meant only if the text looks back. Else it is a namesake.
        latest = max(last for _, last in periods)
        earlier = [match for match in matches if _time_of(match.entry)[0] <= latest]
        return earlier if is_confirmed or self._is_recalled(person) else []

    def _is_recalled(self, person: Person) -> bool:
        return analysed(person.fullest_name).is_ruler or any(
            _LEADS_TO_THE_PAST.search(self._scope.before(mention))
            or _FOLLOWS_THE_PAST.match(self._scope.after(mention))
            for mention in person.mentions
        )

    def _among(self, of_the_time: list[Match], every: list[Match], is_confirmed: bool) -> Choice:
        matches = most_direct(best_spelt(of_the_time))
        source, count = matches[0].entry.source, count_namesakes(matches)
        if count > 1:
            return Choice(matches, f"{count} namesakes in {source}")
        if not (matches[0].is_sure or is_confirmed):
            return Choice(matches, f"{source} has a name like it")
        by_dates = ", by the dates" if len(of_the_time) < len(every) else ""
        return Choice(matches, f"in {source}{by_dates}", is_settled=True)


def join(people: list[Person], listed_name: str) -> None:
    """蘇軾 and 東坡 are one person if a list says so. The user's own identities stay."""
    named = [person for person in people if person.decision or person.has_full_name]
    leader = max(named, key=lambda person: bool(person.decision), default=None)
    identity = leader.mentions[0].found["identity"] if leader else listed_name
    for person in people:
        if person.decision is None:
            for mention in person.mentions:
                mention.found["identity"] = identity


def _names(person: Person) -> list[str]:
    """The fullest first. Their other names count if the lists lack that one."""
    fullest = analysed(person.fullest_name)
    names = sorted(person.names, key=lambda name: name != fullest)
    # A listed 士恢 is somebody else if the text has 李諤字士恢 and the list has no 李諤.
    if fullest.is_surname_and_given_name:
        names = [name for name in names if name.surname == fullest.surname]
    forms = [unnumbered(person.identity), person.fullest_name]
    for name in names:
        written = person.names[name]
        at = folded(written).find(name.core)
        forms += written, written[at : at + len(name.core)] if at >= 0 else name.core
    return [form for form in dict.fromkeys(forms) if len(form) > 1]


def _time_of(entry: Entry) -> Years:
    first, last = entry.first_year, entry.last_year
    if first is None:
        return (-ALWAYS, ALWAYS) if last is None else (last - _LIFETIME, last + _REMEMBERED)
    return first, (first + _LIFETIME if last is None else last) + _REMEMBERED
