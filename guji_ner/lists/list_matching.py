"""The part of a user's name lists that a model cannot act on: patterns, and types that it lacks.

These are matched after tagging, with the index and the folding that serve the model's own types.
"""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..characters import each_of_wording, wording
from ..documents.document import Document
from ..documents.marks import Span
from ..documents.passages import passages
from ..documents.retagging import retagged
from ..errors import GujiNerError
from ..tags import OUTSIDE
from .name_lists import Listed, is_pattern

if TYPE_CHECKING:
    from ..constraints import NameList
    from ..pipelines import BMESTaggingPipeline

logger = logging.getLogger(__name__)

_CHINESE = re.compile("[\u2e80-\u2fdf\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]+")


class ListMatcher:
    """Splits the lists `names`, `force_names` and `forbid_names` between itself and a model.

    A match from `force_names` displaces the model's entities, and one from `names` only fills the
    gaps between them. A match from `forbid_names` takes away an entity with just its extent.
    """

    def __init__(self, lists: Mapping[str, Listed], ner: "BMESTaggingPipeline") -> None:
        from ..constraints import NameList  # which loads torch

        own_types = _own_types(lists, ner.model.config.entity_types)
        self.own_types = list(own_types)
        for label, where in own_types.items():
            logger.warning("%s: the model lacks the type %r, so only lists find it", where, label)

        self.for_model: dict[str, Listed] = {purpose: {} for purpose in lists}
        self._rules: dict[str, _Rules] = {}
        for purpose in "names", "force_names", "forbid_names":
            strings: dict[str, list[str]] = {}
            patterns = []
            for name, where, label in _entries(lists.get(purpose, {})):
                if is_pattern(name):
                    if label == OUTSIDE or not (label or purpose == "forbid_names"):
                        raise GujiNerError(
                            f"{where}: a pattern needs a type after it, other than O"
                        )
                    patterns.append((name, where, label))
                elif label in own_types:
                    strings.setdefault(name, []).append(label)
                else:
                    self.for_model[purpose].setdefault(name, []).append((where, label))
            indexed = NameList(strings, purpose, ner.model, ner.ids, self.own_types)
            self._rules[purpose] = _Rules(indexed, patterns)

    def __call__(self, document: Document) -> Document:
        if not any(self._rules.values()):
            return document
        return retagged(document, map(self._matched, passages([document])), further_pass=True)

    def _matched(self, passage: Document) -> Document:
        text = passage.text
        forbidden = set(self._rules["forbid_names"].matches(text))
        ranked = [
            *self._listed("force_names", text),
            *passage.spans,
            *self._listed("names", text),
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

    def _listed(self, purpose: str, text: str) -> Iterator[Span]:
        for span in self._rules[purpose].matches(text):
            yield span.with_keys({"word": text[span.start : span.end], "score": 1.0})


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

    def __init__(self, strings: "NameList", patterns: Iterable[tuple[str, str, str]]) -> None:
        self._strings = strings
        self._patterns = [(self._compiled(name, where), label) for name, where, label in patterns]

    def __bool__(self) -> bool:
        return bool(self._patterns or self._strings)

    def matches(self, written: str) -> list[Span]:
        """From the left, and then the longest first."""
        if not self:
            return []
        text = wording(written)
        found = [
            Span(start, end, label)
            for start, end, labels in self._strings.find(text)
            for label in sorted(labels)
        ]
        folded = self._fold_characters(text) if self._patterns else ""
        for pattern, label in self._patterns:
            found += (Span(*match.span(), label) for match in pattern.finditer(folded) if match[0])
        found.sort(key=lambda span: (span.start, -span.end))
        offsets = list(each_of_wording(written)) if found else []
        return [span.moved(lambda s, e: (offsets[s][0], offsets[e - 1][1])) for span in found]

    def _compiled(self, pattern: str, where: str) -> re.Pattern[str]:
        """The ends of a range such as 一-龥 stay as they are."""
        parts = re.split(r"([^\0-\x7f]-[^\0-\x7f])", pattern[1:-1])
        parts[::2] = map(self._fold_characters, parts[::2])
        try:
            return re.compile("".join(parts))
        except re.error as error:
            raise GujiNerError(f"{where}: not a regular expression ({error})") from None

    def _fold_characters(self, text: str) -> str:
        """Only the Chinese ones, since a model may also read ？ as ?, which a pattern does not."""
        return _CHINESE.sub(lambda match: self._strings.fold(match[0]), text)
