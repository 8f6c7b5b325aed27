"""Telling apart, by their content, the formats that share a suffix."""

import json
from contextlib import suppress
from itertools import islice

from ..characters import visible
from ..documents.source import Source, suffix
from . import conll, doccano, guner, kanripo, label_studio


def recognise(source: Source) -> str:
    opening = "".join(source.text[:2000].split())
    if opening.startswith(('{"', '[{"')) or suffix(source.path) in (".json", ".jsonl"):
        return _recognise_json(source.text.lstrip())
    if opening.startswith(("<?xml", "<TEI")):
        return "tei"
    if source.path.suffix == ".txt" and source.path.with_suffix(".ann").is_file():
        return "brat"
    if guner.ENTITY.search(source.text):
        return "guner"
    sample = list(islice(filter(None, map(conll.split_row, source.lines)), 50))
    if 2 * sum(len(r) > 1 and bool(conll.TAG.fullmatch(r[-1])) for r in sample) > len(sample):
        return "conll"
    if kanripo.recognise(source.text):
        return "kanripo"
    one_character_a_line = len(sample) > 1 and all(len(visible("".join(r))) == 1 for r in sample)
    return "conll" if source.labelled or one_character_a_line else "text"


def _recognise_json(content: str) -> str:
    """By the first record. If that is not JSON, the reader of jsonl says what is wrong."""
    with suppress(ValueError, RecursionError):
        first, _ = json.JSONDecoder().raw_decode(content.removeprefix("[").lstrip())
        if label_studio.recognise(first):
            return "label-studio"
        if doccano.recognise(first):
            return "doccano"
    return "jsonl"
