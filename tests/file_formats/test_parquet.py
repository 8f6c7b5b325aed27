import datetime
import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corrected_text import predicted, saved_by_page
from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value, load_dataset
from helpers import RECORDS, ROOT, write
from hypothesis import given
from hypothesis import strategies as st
from marked_text import marked

import guji_ner
from guji_ner import Document, GujiNerError, Span
from guji_ner.documents.marks import Fact, Pause
from guji_ner.formats import jsonl, parquet
from guji_ner.formats.dataset import read_dataset

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text("a蘇"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab"), inner, max_size=2),
    max_leaves=4,
)
KEYS = st.dictionaries(st.sampled_from(["id", "score", "other_keys", "pauses", "a b"]), VALUES)


def records(documents):
    return [json.dumps(jsonl.to_record(each), sort_keys=True) for each in documents]


@given(st.lists(st.tuples(KEYS, KEYS), max_size=5))
def test_no_key_is_lost_or_changed(tmp_path_factory, keys):
    path = tmp_path_factory.getbasetemp() / "keys.parquet"
    documents = [Document("蘇軾至", (Span(0, 2, "NR", own),), extra=its) for own, its in keys]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parquet, "_ROW_GROUP", 40)
        guji_ner.write(documents, path, overwrite=True)
    assert records(guji_ner.read(path)) == records(documents)


def test_datasets_opens_files_of_any_content_together_and_no_decision_is_lost(tmp_path):
    tagged = predicted("<元祐四年>，[蘇軾]知{杭州}。", tmp_path / "a.jsonl")
    page = saved_by_page(tagged, tmp_path / "a.json", [("蘇軾", "NR", {"id": "7"})], ["杭州"])
    rich = guji_ner.correct(guji_ner.resolve(guji_ner.read(tagged)), page)
    rich += guji_ner.read(next((ROOT / "examples" / "books").rglob("*.xml")))
    fact = Fact(2, 5, "蘇軾", "office", "知杭州")
    rich.append(marked("[蘇軾]知杭州", pauses=(Pause(5, "。"),), facts=(fact,)))
    files = {tmp_path / "1.parquet": [Document("無")], tmp_path / "2.parquet": rich}
    for path, documents in files.items():
        guji_ner.write(documents, path)
        assert records(guji_ner.read(path)) == records(documents)
    names = list(map(str, files))
    dataset = load_dataset("parquet", data_files=names, split="train", cache_dir=tmp_path / "cache")
    assert dataset[1]["spans"][0]["from"] == "1089-02-19"
    assert records(read_dataset(dataset))[1:] == records(rich)


def test_the_columns_of_an_input_keep_their_types(cli, trained, tmp_path):
    day = datetime.date(2020, 1, 2)
    table = pa.table(
        {
            "text": ["蘇軾謫黃州。", ""],
            "seen": [day, None],
            "number": pa.array([1, 2], pa.int8()),
            "empty": pa.nulls(2, pa.string()),
            "scan": [b"\xff", b""],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    command = "tag", tmp_path / "in.parquet", "--model", trained
    cli(*command, "--output", tmp_path / "out.parquet")
    result = pq.read_table(tmp_path / "out.parquet")
    assert result.select(table.column_names).equals(table)
    assert result["other_keys"].null_count == 2

    output = cli(*command)
    assert json.loads(output.out.splitlines()[0])["seen"] == "2020-01-02"
    assert "bytes values, so they are written as base64" in output.err


def test_tokens_with_numbered_tags_are_read(tmp_path):
    features = {"tokens": List(Value("string")), "ner_tags": List(ClassLabel(names=["O", "B-NS"]))}
    rows = {"tokens": [["至", "蜀"]], "ner_tags": [[0, 1]]}
    Dataset.from_dict(rows, Features(features)).to_parquet(tmp_path / "a.parquet")
    assert guji_ner.read(tmp_path / "a.parquet") == [marked("至{蜀}")]


def test_what_cannot_be_read_is_explained(tmp_path):
    later = pa.table({"text": ["蜀"]}, metadata={"guji_ner_format_version": "2"})
    tables = {"upgrade": later, "needs the column text": pa.table({"content": ["蜀"]})}
    for message, table in (
        tables | {r"a.parquet:2: .*text": pa.table({"text": ["", None]})}
    ).items():
        pq.write_table(table, tmp_path / "a.parquet")
        with pytest.raises(GujiNerError, match=message):
            guji_ner.read(tmp_path / "a.parquet")
    with pytest.raises(GujiNerError, match="cannot be read as Parquet"):
        guji_ner.read(write(tmp_path / "b.parquet", "蜀" * 20))


def test_the_first_format_opens():
    """The file is as its release wrote it, and is never made again."""
    (document,) = guji_ner.read(ROOT / "tests" / "file_formats" / "records-1.parquet")
    assert (document.extra["id"], document.pauses) == (1, (Pause(5, "。"),))
    assert [(each.about, each.value) for each in document.decisions] == [("entity", "NR")]


def test_tag_and_score_take_a_dataset(ner):
    dataset = Dataset.from_list([record | {"id": n} for n, record in enumerate(RECORDS)])
    assert guji_ner.score(dataset, dataset) == guji_ner.score(*[read_dataset(dataset)] * 2)
    bare = dataset.remove_columns("spans")
    for each in bare, bare.with_format("pandas"), bare.to_iterable_dataset():
        tagged = guji_ner.tag(each, ner)
        assert [document.extra["id"] for document in tagged] == list(range(len(RECORDS)))
        assert guji_ner.score(dataset, tagged)["f1"] == 1
    with pytest.raises(GujiNerError, match="train"):
        guji_ner.tag(DatasetDict(train=dataset), ner)


def test_the_rows_of_a_dataset_do_not_date_each_other():
    rows = [marked("<貞觀元年>"), marked("<二年>")]
    rows = [replace(d, spans=(d.spans[0].with_keys({"score": 0.5}),)) for d in rows]
    resolved = guji_ner.resolve(Dataset.from_list(list(map(jsonl.to_record, rows))))
    assert [bool(each.spans[0].first_day) for each in resolved] == [True, False]
