"""The part of a user's name lists that a model cannot act on: patterns, and types that it lacks.

These are matched after tagging, in folded text, so that a list serves every script and edition.
"""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..characters import visible
from ..documents.document import Document
from ..documents.marks import Span
from ..documents.passages import passages
from ..documents.retagging import retagged
from ..documents.variants import folded
from ..errors import GujiNerError
from ..tags import OUTSIDE
from .name_lists import Listed, is_pattern

logger = logging.getLogger(__name__)


class ListMatcher:
    """Splits the lists `names`, `force_names` and `forbid_names` between itself and a model.

    A match from `force_names` displaces the model's entities, and one from `names` only fills the
    gaps between them. A match from `forbid_names` takes away an entity with just its extent.
    """

    def __init__(self, lists: Mapping[str, Listed], model_types: Sequence[str]) -> None:
        self.for_model: dict[str, Listed] = {purpose: {} for purpose in lists}
        self._rules = {purpose: _Rules() for purpose in ("names", "force_names", "forbid_names")}
        own_types = _own_types(lists, model_types)
        self.own_types = list(own_types)
        for label, where in own_types.items():
            logger.warning("%s: the model lacks the type %r, so only lists find it", where, label)

        for purpose, listed in lists.items():
            for name, where, label in _entries(listed):
                if label in own_types or is_pattern(name):
                    self._rules[purpose].add(name, label, where, purpose != "forbid_names")
                else:
                    self.for_model[purpose].setdefault(name, []).append((where, label))

    def __call__(self, document: Document) -> Document:
        if not any(self._rules.values()):
            return document
        return retagged(document, map(self._matched, passages([document])), further_pass=True)

    def _matched(self, passage: Document) -> Document:
        text = folded(passage.text)
        forbidden = set(self._rules["forbid_names"].matches(text))
        ranked = [
            *self._listed("force_names", passage.text, text),
            *passage.spans,
            *self._listed("names", passage.text, text),
        ]
        kept, taken = [], set[int]()
        for span in ranked:
            extent = range(span.start, span.end)
            is_forbidden = span in forbidden or replace(span, label="") in forbidden
            if not is_forbidden and taken.isdisjoint(extent):
                kept.append(span)
                taken.update(extent)
        broken = (run for run in passage.broken if taken.isdisjoint(range(run.start, run.end)))
        return replace(passage, spans=tuple(sorted(kept)), broken=tuple(broken))

    def _listed(self, purpose: str, written: str, text: str) -> Iterator[Span]:
        """Of two that overlap, the first goes before the other, and then the longer."""
        for span in sorted(self._rules[purpose].matches(text), key=lambda s: (s.start, -s.end)):
            yield replace(span, extra={"word": written[span.start : span.end], "score": 1.0})


def _entries(listed: Listed) -> Iterator[tuple[str, str, str]]:
    return ((name, where, label) for name, entries in listed.items() for where, label in entries)


def _own_types(lists: Mapping[str, Listed], model_types: Sequence[str]) -> dict[str, str]:
    """Each type that the lists bring, and where it first stands. Slips are left for an error: a
    known type in the wrong case, a row of unknown headings, or two names on a line."""
    entries = [entry for listed in lists.values() for entry in _entries(listed)]
    uses = Counter(label for _, _, label in entries)
    known = {"", OUTSIDE, *map(str.upper, model_types)}
    own: dict[str, str] = {}
    for name, where, label in entries:
        is_meant = is_pattern(name) or uses[label] > 1 or (label.isascii() and not name.isascii())
        if is_meant and label.upper() not in known:
            own.setdefault(label, where)
    return own


class _Rules:
    """The strings and patterns of one list."""

    def __init__(self) -> None:
        self._patterns: list[tuple[re.Pattern[str], str]] = []
        self._strings: dict[str, str] = {}
        self._lengths: dict[str, set[int]] = {}  # by first character, so a long list costs no more

    def __bool__(self) -> bool:
        return bool(self._patterns or self._strings)

    def add(self, name: str, label: str, where: str, needs_type: bool) -> None:
        name = folded(name)
        if not is_pattern(name):
            self._strings.setdefault(name, label)
            self._lengths.setdefault(name[0], set()).add(len(name))
            return
        if (needs_type and not label) or label == OUTSIDE:
            raise GujiNerError(f"{where}: a pattern needs a type after it, other than O")
        try:
            self._patterns.append((re.compile(name[1:-1]), label))
        except re.error as error:
            raise GujiNerError(f"{where}: not a regular expression ({error})") from None

    def matches(self, text: str) -> Iterator[Span]:
        for start, character in enumerate(text if self._strings else ""):
            for length in self._lengths.get(character, ()):
                name = text[start : start + length]
                if len(name) == length and name in self._strings:
                    yield Span(start, start + length, self._strings[name])
        for pattern, label in self._patterns:
            for match in pattern.finditer(text):
                if visible(match[0]):
                    yield Span(*match.span(), label)
