"""A `datasets.Dataset`, with the columns of JSON Lines or with `tokens` and `ner_tags`."""

from typing import Any

from ..errors import GujiNerError
from . import conll, jsonl
from .document import Document

SOURCE = "dataset"


def read_dataset(dataset: Any) -> list[Document]:
    """Errors name a row as `dataset:N`, counting from 1."""
    columns = getattr(dataset, "column_names", None)
    if not isinstance(columns, list):
        raise GujiNerError(f"expected a path or one datasets.Dataset, not {type(dataset).__name__}")
    rows = enumerate(dataset.with_format(None), 1)
    if {"text", "spans"} <= set(columns):
        return [jsonl.from_record(_spans_as_rows(row), SOURCE, n, True) for n, row in rows]
    if {"tokens", "ner_tags"} <= set(columns):
        tag_feature = getattr(dataset.features["ner_tags"], "feature", None)
        names = dict(enumerate(getattr(tag_feature, "names", [])))
        blocks = [_block(row, number, names) for number, row in rows]
        return list(conll.documents(blocks, SOURCE, one_token_a_line=False))
    raise GujiNerError(
        f"a Dataset needs the columns text and spans, or tokens and ner_tags; this has {columns}"
    )


def _spans_as_rows(row: dict[str, Any]) -> dict[str, Any]:
    """`datasets.Sequence` turns a list of objects into an object of lists."""
    if isinstance(spans := row["spans"], dict):
        rows = zip(*spans.values(), strict=True)
        return {**row, "spans": [dict(zip(spans, values, strict=True)) for values in rows]}
    return row


def _block(row: dict[str, Any], number: int, names: dict[int, str]) -> conll.Block:
    where, tokens, tags = f"{SOURCE}:{number}", row["tokens"] or [], row["ner_tags"] or []
    if len(tokens) != len(tags):
        raise GujiNerError(f"{where}: {len(tokens)} tokens but {len(tags)} tags")
    if not all(isinstance(token, str) for token in tokens):
        raise GujiNerError(f"{where}: each token must be a string")
    return conll.Block(
        number, list(tokens), [conll.parse_tag(names.get(t, t), where) for t in tags]
    )
