"""Records of JSON Lines as the rows of an Arrow table.

Our own columns are the same in every file, so that the shards of a corpus load together. A user's
key gets a column too. Whatever no column holds exactly goes into `other_keys` as JSON, which
dataset.py reads back.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from .dataset import OTHER_KEYS
from .json_records import Record, as_json

_OF_A_SPAN = {
    **{"start": int, "end": int, "label": str, "word": str, "score": float},
    **dict.fromkeys(("identity", "id", "from", "to"), str),
}
_TYPES = {int: pa.int64(), str: pa.string(), float: pa.float64()}
_SPAN = pa.struct({**{k: _TYPES[kind] for k, kind in _OF_A_SPAN.items()}, OTHER_KEYS: pa.string()})
_OURS = {
    "text": pa.string(),
    "spans": pa.list_(_SPAN),
    "pauses": pa.list_(pa.struct({"offset": pa.int64(), "mark": pa.string()})),
    OTHER_KEYS: pa.string(),
}
_NO_COLUMN = {*_OURS, "verdicts", "facts", "resolved_with", "unplaced_decisions", "edition_format"}
_MOST_COLUMNS = 500
_UNFIT = (pa.ArrowException, OverflowError, TypeError, ValueError)


class Columns:
    """The types of the user's keys. None stands for a key whose values have no type in common."""

    def __init__(self) -> None:
        self._types: dict[str, pa.DataType | None] = {}
        self._inherited: set[str] = set()

    def inherit(self, schema: pa.Schema) -> None:
        """The columns of a Parquet input keep their types, even in a shard where they are empty."""
        for column in schema:
            if column.name not in _NO_COLUMN:
                self._widen(column.name, column.type)
                self._inherited.add(column.name)

    def learn(self, records: list[Record]) -> None:
        for key in dict.fromkeys(key for record in records for key in record):
            has_room = key in self._types or len(self._types) < _MOST_COLUMNS
            if key in _NO_COLUMN or not has_room:
                continue
            values = [record.get(key) for record in records]
            known = self._types.get(key)
            if key not in self._inherited or not known or _array(values, known) is None:
                array = _array(values, None)
                self._widen(key, None if array is None else array.type)

    def schema(self) -> pa.Schema:
        return pa.schema({**self._users(), **_OURS})

    def table(self, records: list[Record]) -> pa.Table:
        left = [dict(record) for record in records]
        arrays = {key: self._taken(key, kind, left) for key, kind in self._users().items()}
        rows = [_own_cells(record) for record in left]
        arrays |= {key: pa.array([row[key] for row in rows], kind) for key, kind in _OURS.items()}
        return pa.table(arrays)

    def _users(self) -> dict[str, pa.DataType]:
        # Parquet cannot store an object that has no keys.
        return {k: kind for k, kind in self._types.items() if kind and "struct<>" not in str(kind)}

    def _widen(self, key: str, kind: pa.DataType | None) -> None:
        known = self._types.get(key, pa.null())
        if known is None or kind is None:
            self._types[key] = None
            return
        try:
            both = [pa.schema({key: known}), pa.schema({key: kind})]
            self._types[key] = pa.unify_schemas(both, promote_options="permissive").types[0]
        except _UNFIT:
            self._types[key] = None

    def _taken(self, key: str, kind: pa.DataType, records: list[Record]) -> pa.Array:
        """A column, whose values are taken out of the records if it holds them exactly."""
        array = _array([record.get(key) for record in records], kind)
        if array is None:
            return pa.nulls(len(records), kind)
        for record, stored in zip(records, array.to_pylist(), strict=True):
            is_a_value = stored is not None or key in self._inherited
            if key in record and is_a_value and repr(stored) == repr(record[key]):
                del record[key]
        return array


def _array(values: list[Any], kind: pa.DataType | None) -> pa.Array | None:
    try:
        return pa.array(values, kind)
    except _UNFIT:
        return None


def _own_cells(record: Record) -> Record:
    cells = {"text": record.pop("text"), "spans": list(map(_span, record.pop("spans")))}
    # The model's pauses are a tuple. A list under this key is the user's own.
    pauses: Iterable[Any] = record.pop("pauses") if type(record.get("pauses")) is tuple else ()
    cells["pauses"] = [{"offset": offset, "mark": mark} for offset, mark in pauses]
    return cells | {OTHER_KEYS: _in_json(record)}


def _span(keys: Record) -> Record:
    cells = {key: value for key, value in keys.items() if type(value) is _OF_A_SPAN.get(key)}
    return cells | {OTHER_KEYS: _in_json({k: v for k, v in keys.items() if k not in cells})}


def _in_json(keys: Mapping[str, object]) -> str | None:
    return json.dumps(keys, ensure_ascii=False, default=as_json) if keys else None
