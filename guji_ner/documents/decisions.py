"""A person's decisions outrank a model's: what stays of them when a text is tagged again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..errors import GujiNerError
from .document import CHECKED, REJECTED, Document, Span, Verdict
from .passages import passages, with_entities, with_passages

FORMAT_VERSION = 1
"""Of verdicts as JSON Lines and TEI store them."""


class Decisions:
    """Those on one passage, for asking which other entities they leave no room for."""

    def __init__(self, spans: Iterable[Span], verdicts: Sequence[Verdict]) -> None:
        self._decided = _characters(span for span in spans if span.is_decided)
        self._checked = _characters(each for each in verdicts if each.kind == CHECKED)
        self._rejected = {(each.start, each.end) for each in verdicts if each.kind == REJECTED}

    def contradict(self, start: int, end: int) -> bool:
        """Whether these edges were rejected, or take in some of a decided entity."""
        return (start, end) in self._rejected or not self._decided.isdisjoint(range(start, end))

    def rule_out(self, start: int, end: int) -> bool:
        """The same, or they reach into a stretch that was checked."""
        return self.contradict(start, end) or not self._checked.isdisjoint(range(start, end))


def has_decisions(document: Document) -> bool:
    return bool(document.verdicts) or any(span.is_decided for span in document.spans)


def retagged(document: Document, tagged: Iterable[Document], quiet: bool = False) -> Document:
    """`document` with the entities of its tagged passages, wherever no person has decided."""
    result = with_entities(document, tagged, quiet)
    if not has_decisions(document):
        return result
    result = with_passages(result, map(_with_decisions, passages([document]), passages([result])))
    decisions = Decisions(result.spans, result.verdicts)
    broken = (run for run in result.broken if not decisions.rule_out(run.start, run.end))
    return replace(result, broken=tuple(broken))


def verdicts_record(verdicts: Sequence[Verdict]) -> dict[str, object]:
    """As they are stored."""
    stretches = {
        kind: [[each.start, each.end] for each in verdicts if each.kind == kind]
        for kind in (REJECTED, CHECKED)
    }
    return {"format_version": FORMAT_VERSION, **stretches}


def read_verdicts(record: dict[str, object], length: int, where: str) -> tuple[Verdict, ...]:
    """The way back from `verdicts_record`, for a text of this length."""
    if record.get("format_version") != FORMAT_VERSION:
        raise GujiNerError(
            f"{where}: its verdicts have format version {record.get('format_version')}, "
            f"and this release reads {FORMAT_VERSION}; upgrade guji-ner"
        )
    verdicts = []
    for kind in REJECTED, CHECKED:
        stretches = record.get(kind, [])
        for stretch in stretches if isinstance(stretches, list) else [None]:
            match stretch:
                case [int(start), int(end)] if 0 <= start < end <= length:
                    verdicts.append(Verdict(start, end, kind))
                case _:
                    raise GujiNerError(
                        f'{where}: "{kind}" must list starts and ends within the text, '
                        f"such as [[0, 2]], not {str(stretches)[:80]}"
                    )
    return tuple(sorted(verdicts))


def _with_decisions(corrected: Document, found: Document) -> Document:
    decisions = Decisions(corrected.spans, corrected.verdicts)
    unscored = {span for span in corrected.spans if span.score is None}

    def stays(span: Span) -> bool:
        if span.score is None and span in unscored:  # the edition's own markup, which was let stand
            return not decisions.contradict(span.start, span.end)
        return not span.is_decided and not decisions.rule_out(span.start, span.end)

    spans = [*(span for span in corrected.spans if span.is_decided), *filter(stays, found.spans)]
    return replace(found, spans=tuple(sorted(spans)), verdicts=corrected.verdicts)


def _characters(stretches: Iterable[Span | Verdict]) -> set[int]:
    return {at for stretch in stretches for at in range(stretch.start, stretch.end)}
