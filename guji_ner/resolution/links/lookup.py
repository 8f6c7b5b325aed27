"""The rows that a name may be, by its spelling alone."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ...documents.keys import Keys
from ...documents.kinds import PERSON, PLACE, kind_of
from ...documents.variants import folded, is_simplified, is_traditional, may_be_one
from ...lists.authority import AuthorityList, Entry
from ...lists.summary import Outcome, note_outcome
from ..scope import Occurrence, Scope

_MOST_CANDIDATES = 20
# Gazetteers list 錢塘縣 where texts say 錢塘.
_UNITS = "縣 州 府 郡 軍 路 道 國 衛 節度 軍節度".split()
COUNTY = folded("縣")
_COUNTIES = ("xian", "county", COUNTY)


class Way(IntEnum):
    """How a row has the text's name, the most direct first."""

    NAME = 0
    ALIAS = 1
    UNIT = 2
    """With or without a last character such as 縣."""


class Match(NamedTuple):
    entry: Entry
    way: Way
    is_exact: bool
    """It is spelt as the text is, in a script in which that tells."""
    is_sure: bool
    authority: AuthorityList


class Choice(NamedTuple):
    """What the lists make of a name: one row, or candidates."""

    matches: list[Match]
    basis: str
    is_settled: bool = False
    shared: Keys | None = None
    """Keys that hold whichever of the candidates is meant."""

    @property
    def entry(self) -> Entry:
        return self.matches[0].entry

    def give_to(self, mention: Occurrence) -> None:
        if self.is_settled:
            mention.found.update(self.entry.keys)
        else:
            entries = one_of_each([match.entry for match in self.matches])[:_MOST_CANDIDATES]
            mention.found["candidates"] = list(map(_candidate, entries))
            mention.found.update(self.shared or {})
        mention.explain(self.basis)


class Lookup:
    def __init__(self, scope: Scope, lists: Sequence[AuthorityList]) -> None:
        self._scope, self._lists = scope, lists
        self._kinds = {occurrence.kind for occurrence in scope.occurrences}
        self._known: dict[tuple[str, str], list[list[Match]]] = {}

    def by_name(self, written: str, kind: str) -> list[list[Match]]:
        """Those of each list that has any, in the order of the lists."""
        if (written, kind) not in self._known:
            found = (list(self._matches(each, written, kind)) for each in self._lists)
            self._known[written, kind] = list(filter(None, found))
        return self._known[written, kind]

    def by_id(self, given: str, names: list[str], kind: str) -> Choice | None:
        """The row of an id that a person gave. If two lists have the id, the name must tell."""
        matches = [
            Match(entry, Way.NAME, True, True, each)
            for each in self._lists
            for entry in each.entries_with_id(given)
            if self._is_for(entry, kind)
        ]
        by_name = [m for name in names for of_list in self.by_name(name, kind) for m in of_list]
        named = [match for match in by_name if match.entry.id == given]
        if not named and len({folded(match.entry.name) for match in matches}) > 1:
            sources = dict.fromkeys(match.entry.source for match in matches)
            if len(sources) > 1:
                return Choice(matches, f"{' and '.join(sources)} have this id")
        matches = named or matches
        return Choice(matches, f"in {matches[0].entry.source}", True) if matches else None

    def note(self, name: str, kind: str, choice: Choice | None) -> None:
        """For the run's report. The lists after the one that answered were not asked."""
        for each in self._lists:
            if choice and each is choice.matches[0].authority:
                note_outcome(
                    each, kind, name, Outcome.MATCHED if choice.is_settled else Outcome.OPEN
                )
                return
            if each.serves(kind):
                note_outcome(each, kind, name, Outcome.NOT_FOUND)

    @cached_property
    def _is_simplified(self) -> bool:
        return is_simplified(self._scope.written)

    @cached_property
    def _is_traditional(self) -> bool:
        return is_traditional(self._scope.written)

    def _matches(self, authority: AuthorityList, written: str, kind: str) -> Iterator[Match]:
        forms = [written]
        # 西京道 is a province of the Liao, and no other state's western capital.
        if kind == PLACE and len(written) > 1 and not written.endswith("京"):
            forms += [written + unit for unit in _UNITS]
        if kind == PLACE and len(written) > 2 and folded(written).endswith(COUNTY):
            forms.append(written[:-1])
        for form in forms:
            for entry in authority.entries(folded(form)):
                is_shorter = len(form) < len(written)
                if self._is_for(entry, kind) and (is_county(entry) or not is_shorter):
                    yield self._match(authority, entry, form, written)

    def _match(self, authority: AuthorityList, entry: Entry, form: str, written: str) -> Match:
        own = [each for each in (*entry.names, *entry.aliases) if folded(each.name) == folded(form)]
        spelling = max(own, key=lambda each: (each.is_sure, each.name == form))
        way = Way.NAME if spelling in entry.names else Way.ALIAS
        # A simplified text would write 沈州 for 瀋州 too.
        tells = not (self._is_simplified and entry.is_traditional)
        are_traditional = self._is_traditional, entry.is_traditional
        return Match(
            entry,
            way if form == written else Way.UNIT,
            is_exact=tells and spelling.name[: len(written)] == written[: len(form)],
            is_sure=spelling.is_sure and may_be_one(form, spelling.name, are_traditional),
            authority=authority,
        )

    def _is_for(self, entry: Entry, kind: str) -> bool:
        """A row's type is the user's own, such as TEMPLE, if the text has such spans."""
        own_type = kind_of(str(entry.keys.get("list_type", "")))
        if own_type in self._kinds and len(own_type) > 1:
            return own_type == kind
        return entry.kind in (None, kind) or (entry.kind == PLACE and _may_be_a_place(kind))


def is_county(entry: Entry) -> bool:
    return entry.unit in _COUNTIES


def best_spelt(matches: list[Match]) -> list[Match]:
    """A sure spelling goes before a doubtful one, and an exact one before a folded one."""
    best = max((match.is_sure, match.is_exact) for match in matches)
    return [match for match in matches if (match.is_sure, match.is_exact) == best]


def most_direct(matches: list[Match]) -> list[Match]:
    best = min(match.way for match in matches)
    return [match for match in matches if match.way == best]


def one_of_each(entries: list[Entry]) -> list[Entry]:
    """Exports repeat an id for each alias, posting or period."""
    seen: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        seen.setdefault((entry.source, entry.id or repr(entry)), entry)
    return list(seen.values())


def count_namesakes(matches: list[Match]) -> int:
    return len(one_of_each([match.entry for match in matches])) if len(matches) > 1 else 1


def _may_be_a_place(kind: str) -> bool:
    """A type of the user's own may be one of places, such as TEMPLE."""
    return kind not in (PERSON, "NO", "NB") and not (len(kind) == 2 and kind[0] == "Z")


def _candidate(entry: Entry) -> Keys:
    remarks = "".join(f"({remark})" for remark in entry.remarks)
    return {"name": entry.name + remarks} | {k: v for k, v in entry.keys.items() if k != "list"}
