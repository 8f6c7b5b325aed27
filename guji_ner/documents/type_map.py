"""Keeping, dropping and renaming entity types, so that differently labelled corpora can meet."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from ..errors import GujiNerError
from .decisions import ENTITY, SEEN, as_it_now_reads, decided_entities
from .document import Document, entity_types
from .marking import KEY, marked_types
from .marks import CHECKED, Decision, Overlaps, Span

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TypeMap:
    """Renames first, so `keep` and `drop` speak of the new names. A dropped entity becomes O."""

    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)

    def apply(self, *corpora: Sequence[Document]) -> list[list[Document]]:
        """Change all the corpora, one of which must have each type that is named."""
        self.check(entity_types(document for corpus in corpora for document in corpus))
        changed = [[self.changed(document) for document in corpus] for corpus in corpora]
        _warn_of_twins([document for corpus in changed for document in corpus])
        return changed

    def check(self, present: Sequence[str]) -> None:
        """A type that is not present is taken for a typing error."""
        renamed = sorted(set(map(self._renamed, present)))
        for named, known in (self.rename, present), ([*self.keep, *self.drop], renamed):
            unknown = [label for label in named if label not in known]
            if unknown:
                raise GujiNerError(
                    f"no entity has the type {unknown[0]!r}; the types are {', '.join(known)}"
                )

    def changed(self, document: Document) -> Document:
        """One document, with no check that it has the types that are named."""
        if not (self.keep or self.drop or self.rename):
            return document.checked()
        spans = map(self._changed_span, document.spans)
        overruled = map(self._changed_span, document.overruled)
        dropped = Overlaps(
            entity
            for entity in decided_entities(document.decisions)
            if not self._wanted(self._renamed(entity.label))
        )
        decisions = (
            each for each in document.decisions if each.about == CHECKED or not dropped(each)
        )
        broken = (
            run._replace(
                label=self._renamed(run.label),
                tags={at: tag[:2] + self._renamed(tag[2:]) for at, tag in run.tags.items()},
            )
            for run in document.broken
        )
        extra = document.extra
        marked = marked_types(document) if self.rename else None
        if marked:
            extra = {**extra, KEY: list(map(self._renamed, marked))}
        return replace(
            document,
            extra=extra,
            spans=tuple(span for span in spans if self._wanted(span.label)),
            broken=tuple(run for run in broken if self._wanted(run.label)),
            decisions=tuple(map(self._changed_decision, decisions)),
            overruled=tuple(s for s in overruled if self._wanted(s.label) and not dropped(s)),
        ).checked()

    def _changed_decision(self, decision: Decision) -> Decision:
        if decision.about not in (ENTITY, SEEN) or not decision.value:
            return decision
        return as_it_now_reads(decision._replace(value=self._renamed(decision.value)))

    def _changed_span(self, span: Span) -> Span:
        """Its alternatives are renamed and dropped too. One that now equals the span is none."""
        label = self._renamed(span.label)
        others = span.extra.get("alternatives")
        if not isinstance(others, list) or not all(map(_has_label, others)):
            return span if label == span.label else replace(span, label=label)
        renamed = ({**other, "label": self._renamed(other["label"])} for other in others)
        itself = label, span.extra.get("word")
        kept = [
            other
            for other in renamed
            if self._wanted(other["label"]) and (other["label"], other.get("word")) != itself
        ]
        return replace(span, label=label, extra={**span.extra, "alternatives": kept})

    def _renamed(self, label: str) -> str:
        return self.rename.get(label, label)

    def _wanted(self, label: str) -> bool:
        return label not in self.drop and (not self.keep or label in self.keep)


def _has_label(alternative: object) -> bool:
    return isinstance(alternative, dict) and isinstance(alternative.get("label"), str)


def _warn_of_twins(documents: Sequence[Document]) -> None:
    """`nr` or `ＮＲ` beside `NR` is more likely a slip than a type of its own."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(span.label for d in documents for span in d.spans).most_common():
        usual = spellings.setdefault(normalize("NFKC", label).casefold().strip(".,;"), label)
        if usual != label:
            where = next(d.where(s.start) for d in documents for s in d.spans if s.label == label)
            logger.warning(
                "%s: %s and %s count as two types; --rename-types %s=%s joins them",
                *(where, label, usual, label, usual),
            )
