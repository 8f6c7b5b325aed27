"""Documents and files of corrections in, and the corrected documents out."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..documents.decisions import (
    ENTITY,
    SEEN,
    WITHDRAWN,
    Conflict,
    conflicts,
    is_rejection,
    standing,
    withdrawal,
)
from ..documents.document import Document, origin
from ..documents.fact_decisions import VALUE, is_on_fact, kind_and_key
from ..documents.keys import SETTABLE_KEYS
from ..documents.marks import CHECKED, Decision, Overlaps, Span, extent_of
from ..documents.passages import count_passages, reference, with_passages
from ..documents.settling import Settler
from ..documents.source import load, suffix
from ..errors import GujiNerError
from ..formats.recognition import is_corrections_file, is_index_of_names
from ..lists.sheets import WORKBOOKS, delimiter_of
from ..resolution.resolver import Resolver
from . import edited_table, exports, page_file
from .table_rows import are_fact_headings, are_headings
from .texts import Corrections, TaggedText, tagged_texts

logger = logging.getLogger(__name__)

_MOST_CONFLICTS_SHOWN = 50
_ON_FACTS = "facts changed or rejected"

_Sources = dict[Decision, list[str]]
"""The files that hold each decision."""


def correct(
    documents: Sequence[Document],
    paths: Iterable[Path],
    encoding: str | None = None,
    prefer: Sequence[Path] = (),
) -> list[Document]:
    """The decisions of all the files are merged with those that the documents hold.

    A conflict is an error, unless `prefer` names the file of one side, or else names it first.
    """
    texts = tagged_texts(documents)
    if not texts:
        raise GujiNerError("there is no text to correct")
    by_file = {str(path): _read(path, encoding, texts) for path in paths}
    ranks = _ranks(prefer, [*by_file, *{document.source for document in documents}])

    merged: Corrections = {}
    unsettled: list[str] = []
    for text in texts:
        sources = _sources(text, by_file)
        merged[text], own = _merged(sources, ranks)
        unsettled += (_described(conflict, text, sources) for conflict in own)
    if unsettled:
        raise GujiNerError(
            f"these decisions conflict ({len(unsettled)}), so nothing is applied:\n"
            + "".join(f"  {line}\n" for line in unsettled[:_MOST_CONFLICTS_SHOWN])
            + "change one side of each, or say whose word holds with --prefer FILE"
        )
    corrected = {text.file: iter(_settled(text, merged[text])) for text in texts}
    for file, corrections in by_file.items():
        _report(file, corrections, merged)
    return list(Resolver().again(next(corrected[origin(each)]) for each in documents))


def _read(path: Path, encoding: str | None, texts: list[TaggedText]) -> Corrections:
    if path.suffix.lower() in WORKBOOKS:
        return edited_table.read(path, encoding, texts)
    source = load(path, encoding, labelled=True)
    if is_corrections_file(source):
        return page_file.read(source, texts)
    if is_index_of_names(source):
        raise GujiNerError(f"{path}: an index has no row for each mention; edit the csv or xlsx")
    is_table = any(delimiter_of(source.text, own) for own in (are_headings, are_fact_headings))
    if suffix(path) == ".csv" or is_table:
        return edited_table.read(path, encoding, texts)
    return exports.read(source, texts)


def _ranks(prefer: Sequence[Path], files: Sequence[str]) -> dict[str, int]:
    """The higher wins. A folder stands for the files in it."""
    ranks: dict[str, int] = {}
    for rank, path in enumerate(reversed(prefer), 1):
        named = [file for file in files if Path(file).resolve().is_relative_to(path.resolve())]
        if not named:
            raise GujiNerError(f"{path} is preferred, but is none of the files that are merged")
        ranks |= dict.fromkeys(named, rank)
    return ranks


def _sources(text: TaggedText, by_file: dict[str, Corrections]) -> _Sources:
    sources: _Sources = {decision: [text.documents[0].source] for decision in text.decisions}
    for file, corrections in by_file.items():
        for decision in corrections.get(text, ()):
            is_an_entity = decision.about in (ENTITY, SEEN) and decision.value
            if is_an_entity and len(list(text.numbers(decision.start, decision.end))) > 1:
                name = text.text[decision.start : decision.end]
                raise GujiNerError(
                    f"{file}: {name} runs on from one paragraph or note into the next"
                )
            if decision in sources or decision.id not in text.known_ids:
                sources.setdefault(decision, []).append(file)
    return sources


def _merged(sources: _Sources, ranks: dict[str, int]) -> tuple[list[Decision], list[Conflict]]:
    """The decisions that stand, and the conflicts among them that no preference settles."""

    def rank(decision: Decision) -> int:
        return max(ranks.get(file, 0) for file in sources[decision])

    decisions = standing(sources)
    while True:
        found = conflicts(decisions)
        losers = {min(pair, key=rank) for pair in found if rank(pair[0]) != rank(pair[1])}
        if not losers:
            return decisions, found
        # A decision that was itself to lose must not first take another with it.
        winners = (sorted(pair, key=rank, reverse=True) for pair in found)
        beaten = [loser for winner, loser in winners if loser in losers and winner not in losers]
        decisions = standing([*decisions, *map(withdrawal, beaten or losers)])


def _described(conflict: Conflict, text: TaggedText, sources: _Sources) -> str:
    def side(decision: Decision) -> str:
        words = text.text[decision.start : decision.end]
        if decision.about in (ENTITY, SEEN):
            says = f"is {decision.value or 'no entity'}"
        elif is_on_fact(decision):
            kind, key = kind_and_key(decision)
            is_rejected = key == VALUE and decision.value is None
            says = f"states no {kind}" if is_rejected else f"has {key}={decision.value or ''}"
        else:
            says = f"has {decision.about}={decision.value or ''}"
        return f"{words} {says} in {', '.join(dict.fromkeys(sources[decision]))}"

    number, start, _ = next(text.pieces(conflict[0].start, conflict[0].end))
    place = f"{text.file}, {reference(text.passages[number], start)}"
    return f"{place}: {side(conflict[0])}, but {side(conflict[1])}"


def _settled(text: TaggedText, decisions: list[Decision]) -> list[Document]:
    if set(decisions) == set(text.decisions):
        return list(text.documents)
    by_passage = text.by_passage(decisions)
    documents, first = [], 0
    for document in text.documents:
        settle, numbers = Settler(document), range(first, first + count_passages(document))
        pairs = ((text.passages[number], by_passage.get(number, [])) for number in numbers)
        passages = (
            passage if set(own) == set(passage.decisions) else settle(passage, own).checked()
            for passage, own in pairs
        )
        documents.append(with_passages(document, passages))
        first = numbers.stop
    return documents


def _report(file: str, corrections: Corrections, merged: Corrections) -> None:
    tally: Counter[str] = Counter()
    for text, decisions in corrections.items():
        new = set(decisions).intersection(merged[text]).difference(text.decisions)
        tally += _tally(text, new)
    if not tally.total():
        logger.warning("%s changes nothing", file)
        return
    kinds = "added", "changed", "deleted", "confirmed", *filter(tally.get, [WITHDRAWN, _ON_FACTS])
    logger.info("%s: %s", file, ", ".join(f"{tally[kind]} {kind}" for kind in kinds))


def _tally(text: TaggedText, decisions: set[Decision]) -> Counter[str]:
    entities = {
        Span(each.start, each.end, each.value)
        for each in decisions
        if each.about in (ENTITY, SEEN) and each.value
    }
    with_keys = {extent_of(each) for each in decisions if each.about in SETTABLE_KEYS}
    tally = Counter(each.about for each in decisions if each.about in (WITHDRAWN, CHECKED))
    for entity in entities:
        displaced = text.shown(entity)
        is_confirmed = displaced == [entity] and extent_of(entity) not in with_keys
        tally["confirmed" if is_confirmed else "changed" if displaced else "added"] += 1
    on_facts = filter(is_on_fact, decisions)
    tally[_ON_FACTS] = len({(*extent_of(each), kind_and_key(each)[0]) for each in on_facts})
    in_entities = Overlaps(entities)
    rejected = {extent_of(each) for each in decisions if is_rejection(each)}
    checked = Overlaps(each for each in decisions if each.about == CHECKED)
    shown = {span for each in decisions for span in text.shown(each) if not in_entities(span)}
    passed_over = {span for span in shown if span.score is not None and checked(span)}
    tally["deleted"] = sum(extent_of(span) in rejected or span in passed_over for span in shown)
    return tally
