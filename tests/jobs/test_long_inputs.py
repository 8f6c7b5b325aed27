"""JSON Lines and Parquet of any length: in parts, in shards, and from standard input."""

import io
import json
import sys
import tracemalloc

import pytest
from helpers import RECORDS, write

import guji_ner
from guji_ner.jobs import inputs, tag_step
from guji_ner.jobs.job import Job

YEARS = "貞觀元年，蘇軾至。", "二年，蘇軾還。", "三年，蘇軾卒。"


@pytest.fixture
def small_parts(monkeypatch):
    for name in "TAGGED_AT_ONCE", "CONVERTED_AT_ONCE":
        monkeypatch.setattr(inputs, name, 100)
    monkeypatch.setattr(tag_step, "TAGGED_AT_ONCE", 100)


def saved(path, records):
    return write(path, "".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def corpus(tmp_path):
    return saved(
        tmp_path / "corpus.jsonl", ({"id": n, "text": r["text"]} for n, r in enumerate(RECORDS))
    )


def found(*paths):
    return [(each.extra.get("id"), each.text, each.spans) for each in guji_ner.read(*paths)]


@pytest.mark.parametrize(
    ("name", "for_tagging"), [("in.jsonl", True), ("in.jsonl.gz", False), ("in.parquet", True)]
)
def test_memory_does_not_grow_with_the_input(tmp_path, monkeypatch, name, for_tagging):
    for constant in "TAGGED_AT_ONCE", "CONVERTED_AT_ONCE":
        monkeypatch.setattr(inputs, constant, 100_000)
    spans = (guji_ner.Span(0, 2, "NR", {"score": 0.5}),)

    def peak(records):
        texts = (guji_ner.Document("之" * 5000 + str(n), spans) for n in range(records))
        guji_ner.write(texts, tmp_path / name, overwrite=True)
        output = tmp_path / ("out" + name.removeprefix("in"))
        job = Job([tmp_path / name], output, None, overwrite=True, for_tagging=for_tagging)
        tracemalloc.start()
        job.run(guji_ner.api.Resolver().again)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert len(guji_ner.read(output)) == records
        return most

    assert peak(300) + 3_000_000 > peak(1200)  # the further texts alone take 9 MB


@pytest.mark.parametrize("shards", [1, 3, 200])
def test_shards_of_one_file_join_up_to_the_whole(
    cli, trained, corpus, tmp_path, small_parts, shards
):
    cli("tag", corpus, "--model", trained, "--output", tmp_path / "whole.jsonl")
    ner = guji_ner.load(trained)
    assert [each[2] for each in found(tmp_path / "whole.jsonl")] == [
        each.spans for each in guji_ner.tag(guji_ner.read(corpus), ner)
    ]
    numbers = range(1, shards + 1) if shards < 10 else [2]
    for number in numbers:
        flags = "--shard", f"{number}/{shards}", "--to", "parquet", "--output", tmp_path / "out"
        cli("tag", corpus, "--model", trained, *flags)
    results = sorted((tmp_path / "out").iterdir())
    assert [path.name for path in results] == [
        f"corpus-{number:05}-of-{shards:05}.parquet" for number in numbers
    ]
    assert found(*results) == (found(tmp_path / "whole.jsonl") if shards < 10 else [])


def test_shards_of_a_folder_take_each_file_once(cli, trained, tmp_path):
    for number, record in enumerate(RECORDS[:7]):
        write(tmp_path / "books" / f"{number}.txt", record["text"] * (1 + number % 3))
    counts = []
    for shard in "1/3", "2/3", "3/3":
        flags = "--shard", shard, "--output", tmp_path / "out"
        cli("tag", tmp_path / "books", "--model", trained, *flags)
        counts.append(len(list((tmp_path / "out").iterdir())))
    assert 0 < counts[0] < counts[1] < counts[2] == 7


@pytest.mark.parametrize("typed", ["0/2", "3/2", "1", "a/b", "1/0", ""])
def test_a_shard_that_cannot_be_is_refused(cli, corpus, typed):
    assert "from 1/N to N/N" in cli("tag", corpus, "--shard", typed, status=1).err


def test_a_running_text_is_not_cut_when_it_is_resolved(cli, tmp_path, small_parts):
    def line(file, text):
        spans = [{"start": 0, "end": text.index("，"), "label": "T", "score": 0.5}]
        return {"file": file, "text": text + "之" * 100, "spans": spans}

    given = saved(tmp_path / "a.jsonl", (line(f, t) for f in ("a.txt", "b.txt") for t in YEARS))
    cli("resolve", given, "--output", tmp_path / "b.jsonl")
    years = [each.spans[0].first_day[:4] for each in guji_ner.read(tmp_path / "b.jsonl")]
    assert years == ["0627", "0628", "0629"] * 2


def test_an_edit_by_hand_is_the_same_decision_in_any_part(cli, tmp_path, small_parts):
    span = {"start": 0, "end": 2, "label": "NR", "decided": True}
    given = saved(tmp_path / "a.jsonl", [{"text": "蘇軾" + "之" * 99, "spans": [span]}] * 3)
    cli("convert", given, "--output", tmp_path / "b.jsonl")
    in_parts, whole = (guji_ner.read(path) for path in (tmp_path / "b.jsonl", given))
    assert [each.decisions for each in in_parts] == [each.decisions for each in whole]
    assert len({each.decisions[0].id for each in in_parts}) == 3


@pytest.mark.parametrize(
    ("last", "message"), [(b"{oops", "not JSON"), (b'{"text": "\xff"}', "UTF-8"), (b"{}", "text")]
)
def test_a_late_fault_is_named_before_any_tagging(cli, corpus, small_parts, last, message):
    corpus.write_bytes(corpus.read_bytes() + last)
    output = cli("tag", corpus, "--model", "never loaded", status=1)
    assert f"corpus.jsonl:{len(RECORDS) + 1}:" in output.err
    assert message in output.err


def test_one_long_file_resumes_after_its_finished_parts(
    cli, trained, corpus, tmp_path, small_parts, monkeypatch
):
    command = "tag", corpus, "--model", trained, "--output"
    cli(*command, tmp_path / "whole.jsonl")
    tag, tagged = tag_step.TagStep.__call__, []

    def interrupted_once(step, documents):
        tagged.append(documents[0].line)
        if len(tagged) == 3:
            raise KeyboardInterrupt
        return tag(step, documents)

    monkeypatch.setattr(tag_step.TagStep, "__call__", interrupted_once)
    cli(*command, tmp_path / "resumed.jsonl", status=130)
    cli(*command, tmp_path / "resumed.jsonl")
    assert tagged[3] == tagged[2] > tagged[1]
    assert (tmp_path / "resumed.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_records_come_from_standard_input(cli, trained, corpus, tmp_path, monkeypatch, form):
    guji_ner.write(guji_ner.read(corpus), tmp_path / f"in.{form}")
    data = (tmp_path / f"in.{form}").read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    cli("tag", "-", "--from", form, "--model", trained, "--output", tmp_path / "piped.jsonl")
    cli("tag", corpus, "--model", trained, "--output", tmp_path / "whole.jsonl")
    assert found(tmp_path / "piped.jsonl") == found(tmp_path / "whole.jsonl")
