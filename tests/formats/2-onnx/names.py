"""What a caller knows, as scores for the lattice: types wanted, and names to favour or force."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .characters import CharacterIds, visible
from .tags import OUTSIDE, write_tags

FAVOUR = math.log(4)  # for each character: the longer a name, the less often it matches by chance

Names = Iterable[str] | Mapping[str, str | Iterable[str] | None]
Marks = dict[int, NDArray[np.float32]]
"""For some positions, what is added to the score of each tag."""


def chosen_types(chosen: Any, known: Sequence[str], argument: str) -> frozenset[str]:
    """One type or several. None stands for all."""
    types = known if chosen is None else [chosen] if isinstance(chosen, str) else list(chosen)
    if unknown := [label for label in types if label not in known]:
        raise ValueError(
            f"{argument} must be among the model's types, {', '.join(known)}, not {unknown[0]!r}"
        )
    return frozenset(types)


def type_mask(tags: Sequence[str], types: Collection[str]) -> NDArray[np.float32]:
    """0 for O and the tags of these types, minus infinity for the rest."""
    return np.array([0 if t == OUTSIDE or t[2:] in types else -np.inf for t in tags], np.float32)


class _Spelling(dict[int, int]):
    """For `str.translate`: characters that the model reads alike become the same one."""

    def __init__(self, model: Any, ids: CharacterIds) -> None:
        super().__init__()
        self.folding, self.ids, self.first = model.folding, ids, dict[int, int]()

    def __missing__(self, code: int) -> int:
        own = self.ids[chr(code)]
        row = own if self.folding is None else int(self.folding[own])
        self[code] = code if own == self.ids.unknown else self.first.setdefault(row, code)
        return self[code]


class NameList:
    """Names, each with the types that it is listed for. A name given no type has them all."""

    def __init__(self, names: Names, argument: str, model: Any, ids: CharacterIds) -> None:
        if isinstance(names, str | bytes) or not isinstance(names, Iterable):
            raise TypeError(f"{argument} must be a list of names, or a dict from name to type")
        known, self._spelling = model.config.entity_types, _Spelling(model, ids)
        self._types: dict[str, frozenset[str]] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by first character
        self.given: list[str] = []
        shared: dict[frozenset[str], frozenset[str]] = {}  # a list can have a million names
        for name in names:
            if not isinstance(name, str) or not (bare := visible(name)):
                raise ValueError(f"each of {argument} must be a string of text, not {name!r}")
            listed = names[name] if isinstance(names, Mapping) else None
            types = chosen_types(listed or None, known, f"the type of {name}") | self[bare]
            spelt = bare.translate(self._spelling)
            self._types[spelt] = shared.setdefault(types, types)
            self._lengths[spelt[0]].add(len(spelt))
            self.given.append(bare)

    def __getitem__(self, name: str) -> frozenset[str]:
        return self._types.get(name.translate(self._spelling), frozenset())

    def __len__(self) -> int:
        return len(self._types)

    def find(self, characters: str) -> Iterator[tuple[int, int, frozenset[str]]]:
        """Every occurrence, from the left, and at one place the longest first."""
        spelt = characters.translate(self._spelling)
        for start, first in enumerate(spelt):
            for length in sorted(self._lengths.get(first, ()), reverse=True):
                end = start + length
                if end <= len(spelt) and (types := self._types.get(spelt[start:end])):
                    yield start, end, types


class Guide:
    """A caller's choices, checked against the model and against each other."""

    def __init__(
        self,
        model: Any,
        ids: CharacterIds,
        entity_types: Iterable[str] | None = None,
        names: Names | NameList | None = None,
        force_names: Names | NameList | None = None,
        forbid_names: Names | NameList | None = None,
    ) -> None:
        def listed(given: Any, argument: str) -> NameList:
            if isinstance(given, NameList):
                return given
            return NameList(() if given is None else given, argument, model, ids)

        config = model.config
        self.tag_ids: dict[str, int] = config.label2id
        self.types = chosen_types(entity_types, config.entity_types, "entity_types")
        self.mask = type_mask(config.tags, self.types)
        self.favoured = listed(names, "names")
        self.forced = listed(force_names, "force_names")
        self.forbidden = listed(forbid_names, "forbid_names")
        self.has_names = any((self.favoured, self.forced, self.forbidden))
        for name in self.forced.given if self.forbidden else ():
            if self.forced[name] <= self.forbidden[name]:
                raise ValueError(f"{name} is both forced and forbidden")

    def marks(self, characters: str) -> Marks:
        """Of forced names that overlap, the first wins, and then the longest."""
        marks: Marks = defaultdict(lambda: np.zeros_like(self.mask))
        for start, end, types in self.favoured.find(characters) if self.favoured else ():
            for at, tags in self._tags(start, end, types):
                marks[at][tags] = FAVOUR
        free = 0
        for start, end, listed in self.forced.find(characters) if self.forced else ():
            types = (listed & self.types) - self.forbidden[characters[start:end]]
            if start >= free and types:
                for at, tags in self._tags(start, end, types):
                    kept, marks[at] = marks[at][tags], np.full_like(self.mask, -np.inf)
                    marks[at][tags] = kept
                free = end
        return marks

    def _tags(self, start: int, end: int, types: Iterable[str]) -> Iterator[tuple[int, list[int]]]:
        readings = (write_tags(end - start, [(0, end - start, label)]) for label in types)
        for at, tags in enumerate(zip(*readings, strict=True), start):
            yield at, [self.tag_ids[tag] for tag in tags]
