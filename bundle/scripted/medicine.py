"""The six types of medical term, in simplified text: the longest match, then its context."""

from typing import NamedTuple

from guji_ner import Span

from .medical_context import doubt_unlisted, outside_titles, settle, widen
from .medical_terms import ACUPOINT, DISEASE, DRUG, ORDINARY, PATTERNS, SYMPTOM, SYNDROME, Lexicon


class _Match(NamedTuple):
    end: int
    label: str


class MedicalLabeller:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._prefixes = {word[:size] for word in lexicon for size in range(1, len(word) + 1)}

    def find_terms(self, text: str) -> list[Span]:
        spans = []
        start = 0
        while start < len(text):
            end, label = self._best(text, start)
            if label != ORDINARY:
                spans.append(Span(start, end, label))
            start = max(end, start + 1)
        spans = widen(text, spans, self._lexicon)
        spans = settle(text, spans)
        spans = doubt_unlisted(text, spans, self._lexicon)
        return outside_titles(text, spans)

    def _best(self, text: str, start: int) -> _Match:
        """The longest match, unless it cuts a better one in two."""
        longest = self._longest(text, start)
        size = longest.end - start
        if longest.label in (SYMPTOM, SYNDROME, DISEASE) and size == 2:
            if self._longest(text, start + 1).end > longest.end + 1:
                return _Match(start, ORDINARY)
        elif longest.label in (DRUG, ACUPOINT) and size > 2:
            # Lists run on without pauses: 枸杞子芩 is 枸杞 and 子芩, though 枸杞子 is a drug.
            for shorter in self._listed(text, start)[:-1]:
                following = self._longest(text, shorter.end)
                is_pair = shorter.label == following.label == longest.label
                reaches_further = is_pair and following.end > longest.end
                if reaches_further and self._longest(text, longest.end).label != longest.label:
                    return shorter
        return longest

    def _longest(self, text: str, start: int) -> _Match:
        """A listed word wins over a pattern that is as long."""
        matches = self._listed(text, start)
        for label, pattern in PATTERNS:
            match = pattern.match(text, start)
            if match:
                matches.append(_Match(match.end(), label))
        return max(matches, key=lambda match: match.end, default=_Match(start, ORDINARY))

    def _listed(self, text: str, start: int) -> list[_Match]:
        """The words of the lexicon that start here, the shortest first."""
        matches = []
        for end in range(start + 1, len(text) + 1):
            word = text[start:end]
            if word not in self._prefixes:
                break
            if word in self._lexicon:
                matches.append(_Match(end, self._lexicon[word]))
        return matches
