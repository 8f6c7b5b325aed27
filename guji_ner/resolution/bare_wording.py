"""Resolving a text as if it had no invisible characters and no reading marks.

They may stand anywhere, so they are taken out once here, and no rule needs to know of them.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from ..characters import PASSED_OVER, wording
from ..documents.document import Document, moved


class BareWording:
    def __init__(self, passages: Sequence[Document]) -> None:
        self._originals = passages
        self._kept = list(map(_kept_offsets, passages))
        self.passages = [
            passage if kept is None else _with_only(passage, kept)
            for passage, kept in zip(passages, self._kept, strict=True)
        ]

    def restored(self, resolved: Sequence[Document]) -> list[Document]:
        """The passages as they were written, with what resolving has found in `passages`."""
        rows = zip(self._originals, self._kept, resolved, strict=True)
        return [bare if kept is None else _restored(own, kept, bare) for own, kept, bare in rows]


def _kept_offsets(passage: Document) -> list[int] | None:
    """None if all are. A name that a person has marked may be all in kana, and then it stays."""
    dropped = {match.start() for match in PASSED_OVER.finditer(passage.text)}
    for span in passage.spans if dropped else ():
        if not wording(passage.text[span.start : span.end]):
            dropped -= set(range(span.start, span.end))
    return [at for at in range(len(passage.text)) if at not in dropped] if dropped else None


def _with_only(passage: Document, kept: list[int]) -> Document:
    def move(start: int, end: int) -> tuple[int, int]:
        return bisect_left(kept, start), bisect_left(kept, end)

    return replace(
        passage,
        text="".join(passage.text[at] for at in kept),
        line_ends=[bisect_left(kept, end) for end in passage.line_ends],
        breaks=[each._replace(offset=bisect_left(kept, each.offset)) for each in passage.breaks],
        **moved(passage.marks(), move),
    )


def _restored(original: Document, kept: list[int], bare: Document) -> Document:
    spans = (own.with_keys(new.extra) for own, new in zip(original.spans, bare.spans, strict=True))
    facts = (fact.moved(lambda start, end: (kept[start], kept[end - 1] + 1)) for fact in bare.facts)
    return replace(original, spans=tuple(spans), facts=tuple(facts))
