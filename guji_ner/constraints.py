"""What a caller knows, as scores for the lattice: the types wanted, and lists of names."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from .characters import CharacterIds, clean_name
from .tags import OUTSIDE, write_tags

if TYPE_CHECKING:  # it loads torch, which `guji-ner --help` must not
    from .tagging_model import TaggingModel

# Added for each character of a favoured name: the longer it is, the less it matches by chance.
FAVOUR = math.log(4)

Names = Iterable[str] | Mapping[str, str | Iterable[str] | None]
"""Names of any type, or a dict from each name to its type or types."""

Biases = dict[int, NDArray[np.float32]]
"""For some positions, what is added to the score of each tag."""


def chosen_types(
    chosen: str | Iterable[str] | None, known: Sequence[str], argument: str
) -> frozenset[str]:
    """One type or several, all of them `known`. None stands for all."""
    if chosen is None:
        return frozenset(known)
    types = [chosen] if isinstance(chosen, str) else list(chosen)
    for label in types:
        if label not in known:
            raise ValueError(
                f"{argument} must be among the model's types, {', '.join(known)}, not {label!r}"
            )
    return frozenset(types)


def tags_of_types(tags: Sequence[str], types: Collection[str]) -> NDArray[np.bool_]:
    """Which of `tags` are O or of one of `types`."""
    return np.array([tag == OUTSIDE or tag[2:] in types for tag in tags])


class _FoldedSpelling(dict[int, int]):
    """A table for `str.translate`: characters that the model reads alike become the same one."""

    def __init__(self, model: "TaggingModel", ids: CharacterIds) -> None:
        super().__init__()
        self._folding = model.folding
        self._ids = ids
        self._first_with_row: dict[int, int] = {}

    def __missing__(self, code_point: int) -> int:
        own_id = self._ids[chr(code_point)]
        if own_id == self._ids.unknown:  # unknown characters share a row, but are not variants
            self[code_point] = code_point
        else:
            row = own_id if self._folding is None else int(self._folding[own_id])
            self[code_point] = self._first_with_row.setdefault(row, code_point)
        return self[code_point]


class NameList:
    """Names, each with the types that it is listed for. A name given no type has them all.

    `own_types` are further ones that the caller finds without the model.
    """

    def __init__(
        self,
        names: Names,
        argument: str,
        model: "TaggingModel",
        ids: CharacterIds,
        own_types: Sequence[str] = (),
    ) -> None:
        if isinstance(names, str | bytes) or not isinstance(names, Iterable):
            raise TypeError(f"{argument} must be a list of names, or a dict from name to type")
        self.names: list[str] = []
        self._spelling = _FoldedSpelling(model, ids)
        self._types: dict[str, frozenset[str]] = {}
        self._lengths_by_initial: dict[str, set[int]] = defaultdict(set)

        known = [*model.config.entity_types, *own_types]
        shared: dict[frozenset[str], frozenset[str]] = {}  # a list can have a million names
        for name in names:
            bare = clean_name(name) if isinstance(name, str) else ""
            if not bare:
                raise ValueError(f"each of {argument} must be a string of text, not {name!r}")
            listed = names[name] if isinstance(names, Mapping) else None
            types = chosen_types(listed or None, known, f"the type of {name}") | self.types(bare)
            folded = self.fold(bare)
            self._types[folded] = shared.setdefault(types, types)
            self._lengths_by_initial[folded[0]].add(len(folded))
            self.names.append(bare)

    def __len__(self) -> int:
        return len(self._types)

    def fold(self, text: str) -> str:
        """The form in which it compares names. Every character keeps its place."""
        return text.translate(self._spelling)

    def types(self, name: str) -> frozenset[str]:
        """Empty if neither the name nor a variant spelling of it is listed."""
        return self._types.get(self.fold(name), frozenset())

    def find(self, characters: str) -> Iterator[tuple[int, int, frozenset[str]]]:
        """Each occurrence's start, end and types: from the left, and then the longest first."""
        if not self:
            return
        folded = self.fold(characters)
        for start, initial in enumerate(folded):
            for length in sorted(self._lengths_by_initial.get(initial, ()), reverse=True):
                end = start + length
                if end <= len(folded) and folded[start:end] in self._types:
                    yield start, end, self._types[folded[start:end]]


class Constraints:
    """A caller's types and name lists, checked against the model and against each other.

    Types, favoured names and forced names change the emissions. Forbidden names are left to the
    `Decoder`, because they depend on the path that it finds.
    """

    def __init__(
        self,
        model: "TaggingModel",
        ids: CharacterIds,
        entity_types: Iterable[str] | None = None,
        names: Names | NameList | None = None,
        force_names: Names | NameList | None = None,
        forbid_names: Names | NameList | None = None,
    ) -> None:
        def name_list(given: Names | NameList | None, argument: str) -> NameList:
            if isinstance(given, NameList):
                return given
            return NameList(() if given is None else given, argument, model, ids)

        config = model.config
        self._tag_ids = config.tag_ids
        self.types = chosen_types(entity_types, config.entity_types, "entity_types")
        wanted = tags_of_types(config.tags, self.types)
        self.type_bias = np.where(wanted, 0, -np.inf).astype(np.float32)  # for every position
        self.favoured = name_list(names, "names")
        self.forced = name_list(force_names, "force_names")
        self.forbidden = name_list(forbid_names, "forbid_names")
        self.has_names = any((self.favoured, self.forced, self.forbidden))
        if self.forbidden:
            for name in self.forced.names:
                if self.forced.types(name) <= self.forbidden.types(name):
                    raise ValueError(f"{name} is both forced and forbidden")

    def name_biases(self, characters: str) -> Biases:
        """Of forced names that overlap, the first wins, and then the longest."""
        biases: Biases = defaultdict(lambda: np.zeros_like(self.type_bias))
        for start, end, types in self.favoured.find(characters):
            for position, tags in self._tags_of_name(start, end, types):
                biases[position][tags] = FAVOUR

        forced_until = 0
        for start, end, listed in self.forced.find(characters):
            types = (listed & self.types) - self.forbidden.types(characters[start:end])
            if start < forced_until or not types:
                continue
            for position, tags in self._tags_of_name(start, end, types):
                only_these = np.full_like(self.type_bias, -np.inf)
                only_these[tags] = biases[position][tags]
                biases[position] = only_these
            forced_until = end
        return biases

    def _tags_of_name(
        self, start: int, end: int, types: Iterable[str]
    ) -> Iterator[tuple[int, list[int]]]:
        """Each position of the name, and the id of its tag under each type."""
        length = end - start
        paths = [write_tags(length, [(0, length, label)]) for label in types]
        for at in range(length):
            yield start + at, [self._tag_ids[path[at]] for path in paths]
