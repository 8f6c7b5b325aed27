"""Cutting a long input into parts, each of which goes through the steps as a file would."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, TypeVar

from ..documents.derivation import is_resolved
from ..documents.document import Document, origin
from ..documents.hand_edits import with_hand_edits
from ..documents.running_text import RunningText
from ..errors import GujiNerError
from ..resolution.scope import by_scope

_Item = TypeVar("_Item")


class Part(NamedTuple):
    documents: list[Document]
    number: int = 0
    is_last: bool = True
    done: float | None = None
    """The share of a long input's work that lies before it, if that is known."""


class Shard(NamedTuple):
    """One of `of` consecutive stretches of the work, counted from 1."""

    number: int
    of: int

    @classmethod
    def parse(cls, typed: str) -> "Shard":
        match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", typed.strip())
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise GujiNerError(f"--shard takes I/N, from 1/N to N/N, such as 2/8; not {typed!r}")
        return cls(int(match[1]), int(match[2]))

    @property
    def name(self) -> str:
        return f"{self.number:05}-of-{self.of:05}"

    def stretch(self, total: int) -> range:
        return range(-(-total * (self.number - 1) // self.of), -(-total * self.number // self.of))

    def share(self, costs: Mapping[_Item, int]) -> list[_Item]:
        """The items whose middle lies in its stretch."""
        own, before, items = self.stretch(sum(costs.values())), 0, []
        for item, cost in costs.items():
            if before + cost // 2 in own:
                items.append(item)
            before += cost
        return items


@dataclass(frozen=True)
class Cutter:
    """It never cuts a running text that is, or will be, resolved: its lines explain each other.

    Args:
        resolves: A step will resolve the documents, or for another reason needs whole texts.
        scope: What is one text, as for `by_scope`.
    """

    resolves: bool = False
    scope: str | None = None

    def __call__(self, documents: Iterable[Document | None]) -> Iterator[list[Document]]:
        """None asks for a cut, which is made there or as soon as the text has ended."""
        part: list[Document] = []
        is_due = False
        for document in documents:
            if is_due and document and (document.edition or origin(document) != origin(part[-1])):
                yield part
                part, is_due = [], False
            if document:
                part.append(document)
            elif part and not is_due:
                is_due = self._may_go_on(part)
                if not is_due:
                    yield part
                    part = []
        if part:
            yield part

    def _may_go_on(self, part: list[Document]) -> bool:
        last = _of_last_file(part)
        if last[-1].edition or not (self.resolves or any(map(is_resolved, last))):
            return False
        return len(next(by_scope([*last, last[-1]], self.scope))) > 1


def weight(document: Document) -> int:
    """About what it costs, in characters. Even an empty record takes memory."""
    return len(document.text) + 20


def with_cuts(
    documents: Iterable[Document], size: int, shard_size: float | None = None
) -> Iterator[Document | None]:
    """With None after each `size` characters, and wherever one shard gives way to the next."""
    before = 0
    for document in documents:
        after = before + weight(document)
        yield document
        if any(each and before // each != after // each for each in (size, shard_size)):
            yield None
        before = after


def edited_by_hand(parts: Iterable[list[Document]]) -> Iterator[list[Document]]:
    """`with_hand_edits`, whose decisions get the ids that they would in the whole file."""
    begins: dict[str, int] = {}
    for part in parts:
        yield with_hand_edits(part, begins)
        file = origin(part[-1])
        begins = {file: begins.get(file, 0) + len(RunningText(_of_last_file(part)).text)}


def _of_last_file(part: list[Document]) -> list[Document]:
    file = origin(part[-1])
    return list(takewhile(lambda document: origin(document) == file, reversed(part)))[::-1]
