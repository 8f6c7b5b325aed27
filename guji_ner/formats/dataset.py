"""A `datasets.Dataset`, with the columns of JSON Lines or with `tokens` and `ner_tags`."""

from typing import TYPE_CHECKING

from ..documents.document import Document
from ..errors import GujiNerError
from . import conll, jsonl
from .json_records import Record

if TYPE_CHECKING:
    from datasets import Dataset

SOURCE = "dataset"


def read_dataset(dataset: "Dataset") -> list[Document]:
    """Errors name a row as `dataset:N`, counting from 1."""
    columns = getattr(dataset, "column_names", None)
    if not isinstance(columns, list):
        raise GujiNerError(f"expected a path or one datasets.Dataset, not {type(dataset).__name__}")
    rows = enumerate(dataset.with_format(None), 1)
    if {"text", "spans"} <= set(columns):
        names = _class_names(dataset.features["spans"])
        return [jsonl.from_record(_record(row, names), SOURCE, n, True) for n, row in rows]
    if {"tokens", "ner_tags"} <= set(columns):
        names = _class_names(dataset.features["ner_tags"])
        blocks = [_block(row, number, names) for number, row in rows]
        return list(conll.documents(blocks, SOURCE, one_token_a_line=False))
    raise GujiNerError(
        f"a Dataset needs the columns text and spans, or tokens and ner_tags; this has {columns}"
    )


def _class_names(feature: object) -> dict[int, str]:
    """The names of the ClassLabel within a list of tags or of spans, if there is one."""
    if isinstance(feature, dict):
        return _class_names(feature.get("label"))
    if hasattr(feature, "feature"):
        return _class_names(feature.feature)
    return dict(enumerate(getattr(feature, "names", [])))


def _record(row: Record, names: dict[int, str]) -> Record:
    spans = row["spans"]
    if isinstance(spans, dict):  # `datasets.Sequence` makes a list of objects an object of lists
        spans = [
            dict(zip(spans, values, strict=True)) for values in zip(*spans.values(), strict=True)
        ]
    if names and spans:
        spans = [{**span, "label": names.get(span["label"])} for span in spans]
    return {**row, "spans": spans}


def _block(row: Record, number: int, names: dict[int, str]) -> conll.Block:
    where, tokens, tags = f"{SOURCE}:{number}", row["tokens"] or [], row["ner_tags"] or []
    if len(tokens) != len(tags):
        raise GujiNerError(f"{where}: {len(tokens)} tokens but {len(tags)} tags")
    if not all(isinstance(token, str) for token in tokens):
        raise GujiNerError(f"{where}: each token must be a string")
    return conll.Block(
        number, list(tokens), [conll.parse_tag(names.get(t, t), where) for t in tags]
    )
