"""A `datasets.Dataset`, with the columns of JSON Lines or with `tokens` and `ner_tags`."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeGuard

from ..documents.document import DATASET, Document
from ..errors import GujiNerError
from . import conll, jsonl
from .json_records import Record

if TYPE_CHECKING:
    from datasets import Dataset

SOURCE = DATASET
OTHER_KEYS = "other_keys"  # in JSON, the keys of a row or a span that have no column


def is_dataset(given: object) -> "TypeGuard[Dataset]":
    """Told without importing `datasets`, which takes seconds."""
    return any(kind.__module__.startswith("datasets.") for kind in type(given).__mro__) and (
        hasattr(given, "column_names")
    )


def read_dataset(dataset: "Dataset", labelled: bool = True) -> list[Document]:
    """Errors name a row as `dataset:N`, counting from 1."""
    if not is_dataset(dataset) or isinstance(dataset, dict):
        advice = ', such as its ["train"]' if is_dataset(dataset) else ""
        raise GujiNerError(
            f"expected a path or one datasets.Dataset, not {type(dataset).__name__}{advice}"
        )
    plain = dataset.with_format(None)
    features = plain.features or dict.fromkeys(next(iter(plain), {}))  # a stream may have none
    return list(documents_in_rows(plain, features, SOURCE, labelled))


def documents_in_rows(
    rows: Iterable[Record], features: Mapping[str, object], source: str, labelled: bool
) -> Iterator[Document]:
    """Those of a Dataset or of a Parquet file."""
    numbered = enumerate(rows, 1)
    has_tags = {"tokens", "ner_tags"} <= features.keys()
    if "text" in features and ("spans" in features or not (labelled or has_tags)):
        names = _class_names(features.get("spans"))
        records = ((number, _record(row, names)) for number, row in numbered)
        return jsonl.RecordReader(source, labelled)(records)
    if has_tags:
        names = _class_names(features["ner_tags"])
        blocks = [_block(row, f"{source}:{number}", number, names) for number, row in numbered]
        return iter(conll.documents(blocks, source, one_token_a_line=False))
    needed = "columns text and spans" if labelled else "column text"
    raise GujiNerError(
        f"{source}: needs the {needed}, or tokens and ner_tags; this has {list(features)}"
    )


def _class_names(feature: object) -> dict[int, str]:
    """The names of the ClassLabel within a list of tags or of spans, if there is one."""
    if isinstance(feature, dict):
        return _class_names(feature.get("label"))
    if hasattr(feature, "feature"):
        return _class_names(feature.feature)
    return dict(enumerate(getattr(feature, "names", [])))


def _record(row: Record, names: dict[int, str]) -> Record:
    record = _with_other_keys(row)
    spans = record.pop("spans", None)
    if isinstance(spans, dict):  # `datasets.Sequence` makes a list of objects an object of lists
        spans = [
            dict(zip(spans, values, strict=True)) for values in zip(*spans.values(), strict=True)
        ]
    if names and spans:
        spans = [{**span, "label": names.get(span["label"])} for span in spans]
    if isinstance(spans, list):
        spans = [_with_other_keys(span) if isinstance(span, dict) else span for span in spans]
    return record if spans is None else record | {"spans": spans}


def _with_other_keys(cells: Record) -> Record:
    """The way back from a row or a span that we wrote to Parquet. Any other stays as it is."""
    try:
        others = json.loads(cells[OTHER_KEYS] or "{}")
        keys = {key: cell for key, cell in cells.items() if cell is not None and key != OTHER_KEYS}
        if "text" in keys and (pauses := keys.pop("pauses", None)):
            keys["pauses"] = [[pause["offset"], pause["mark"]] for pause in pauses]
        return keys | others
    except (KeyError, TypeError, ValueError):
        return dict(cells)


def _block(row: Record, where: str, number: int, names: dict[int, str]) -> conll.Block:
    tokens, tags = row["tokens"] or [], row["ner_tags"] or []
    if len(tokens) != len(tags):
        raise GujiNerError(f"{where}: {len(tokens)} tokens but {len(tags)} tags")
    if not all(isinstance(token, str) for token in tokens):
        raise GujiNerError(f"{where}: each token must be a string")
    return conll.Block(
        number, list(tokens), [conll.parse_tag(names.get(t, t), where) for t in tags]
    )
