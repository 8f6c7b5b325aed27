"""The corrections file that the page saves. docs/corrections.md gives its format."""

from collections.abc import Iterator
from pathlib import Path

from ..documents.document import CHECKED, REJECTED, Span, Verdict
from ..documents.source import Source
from ..errors import GujiNerError
from ..formats.json_records import Record, records
from .texts import Corrections, TaggedText, best_named, refuse_other_texts

FORMAT_VERSION = 1


def read(source: Source, texts: list[TaggedText]) -> list[Corrections]:
    placed, unplaced = [], []
    for _, saved in records(source):
        for record in _corrected_texts(saved, source.path):
            file = str(record.get("file"))
            same = [text for text in texts if text.fingerprint == record.get("fingerprint")]
            if not same:
                unplaced.append(file)
            for text in best_named(same, file):
                placed.append(_corrections(record, text, f"{source.name}, under {file}"))
    refuse_other_texts(source.path, unplaced, placed, texts)
    return placed


def _corrected_texts(saved: object, path: Path) -> list[Record]:
    version = saved.get("format_version") if isinstance(saved, dict) else None
    if not isinstance(saved, dict) or version != FORMAT_VERSION:
        raise GujiNerError(
            f"{path}: has format version {version!r}, and this release reads {FORMAT_VERSION}; "
            "upgrade guji-ner"
        )
    return _objects(saved.get("texts"), "texts", str(path))


def _corrections(record: Record, text: TaggedText, where: str) -> Corrections:
    def stretches(key: str) -> Iterator[tuple[int, int, Record]]:
        for item in _objects(record.get(key, []), key, where):
            start, end = item.get("start"), item.get("end")
            if type(start) is not int or type(end) is not int or not 0 <= start < end:
                raise GujiNerError(f'{where}: "{key}" needs a start before an end, not {item}')
            found = text.text[start:end]
            if end > len(text.text) or item.get("name", found) != found:
                raise GujiNerError(f"{where}: the text has {found[:20]!r} in place of {item}")
            yield start, end, item

    corrections = Corrections(text)
    for start, end, item in stretches("entities"):
        label, identity = item.get("label"), item.get("identity")
        if not isinstance(label, str) or not isinstance(identity, str | None):
            raise GujiNerError(f"{where}: a label and an identity are strings, unlike in {item}")
        keys = {"identity": identity or None} if "identity" in item else {}
        corrections.entities.append(Span(start, end, label, keys))
    for kind in REJECTED, CHECKED:
        corrections.verdicts += (Verdict(start, end, kind) for start, end, _ in stretches(kind))
    return corrections


def _objects(value: object, key: str, where: str) -> list[Record]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise GujiNerError(f'{where}: expected a list of objects under "{key}"')
    return value
