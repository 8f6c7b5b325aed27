import gzip
import json
import re

import pytest
from datasets import ClassLabel, Dataset, Features, Sequence, Value
from helpers import RECORDS, SAMPLE, columns, write

from guji_ner import GujiNerError, formats
from guji_ner.documents.document import Document, warn_of_broken_runs
from guji_ner.documents.marks import Span
from guji_ner.formats.dataset import read_dataset

BMES = columns(("王安石至蜀", "B-NR M-NR E-NR O S-NS"), ("齊楚長安", "S-NS S-NS B-NS E-NS"))
BIO = columns(("王安石至蜀", "B-NR I-NR I-NR O B-NS"), ("齊楚長安", "B-NS B-NS B-NS I-NS"))
DOCUMENTS = [
    Document("王安石至蜀", (Span(0, 3, "NR"), Span(4, 5, "NS"))),
    Document("齊楚長安", (Span(0, 1, "NS"), Span(1, 2, "NS"), Span(2, 4, "NS"))),
]


@pytest.mark.parametrize(
    "content",
    [
        BMES,
        BIO,
        BMES.replace("M-", "I-"),
        BMES.lower(),
        "\ufeff" + BMES.replace("\n\n", "\n\n\ufeff"),
        BMES.replace("\n", "\r\n"),
        BMES.replace("\n", "\r"),
        BMES.replace("\t", "  "),
        BMES.replace("\n", " \t\n"),
        "\n\n" + BMES.replace("\n\n", "\n\n\u3000\n\n") + "\n\n",
        BMES.rstrip(),
        BMES.replace("\t", ","),
        BMES.replace("\t", ";"),
        re.sub(r"\S+", r'"\g<0>"', BMES),
        BMES.replace("長\tB-NS\n安\tE-NS", "長安\tS-NS"),
    ],
)
def test_column_files_as_people_save_them(tmp_path, content):
    path = write(tmp_path / "史記.txt", content)
    assert formats.read_labelled(path) == formats.read_file(path) == DOCUMENTS


def test_gzip_and_json_lines_as_people_save_them(tmp_path):
    assert (
        formats.read_labelled(write(tmp_path / "a.txt.gz", gzip.compress(BMES.encode())))
        == DOCUMENTS
    )
    messy = "\ufeff" + SAMPLE.read_text("utf-8").replace("\n", "\r\n\r\n")
    for name, data in ("a.jsonl.gz", gzip.compress(messy.encode())), ("b.txt", messy):
        assert formats.read_labelled(write(tmp_path / name, data)) == formats.read_labelled(SAMPLE)


def test_records_in_an_array_and_punctuation_from_a_spreadsheet(tmp_path):
    array = write(tmp_path / "a.json", json.dumps(RECORDS, indent=2))
    assert formats.read_labelled(array) == formats.read_labelled(SAMPLE)
    saved = write(tmp_path / "a.txt", '"""",O\n",",O\n;,O\n蜀,S-NS\n')
    assert formats.read_file(saved) == [Document('",;蜀', (Span(3, 4, "NS"),))]


def line(*spans, **record):
    spans = [dict(zip(("start", "end", "label", "word"), span, strict=False)) for span in spans]
    return "\n" + json.dumps({"text": "蘇軾 至", "spans": spans, **record})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "蘇\tO\n軾\tX-NR\n", ":2: unknown tag 'X-NR'"),
        ("a.txt", "蘇\tB-\n", ":1: unknown tag 'B-'"),
        ("a.txt", "蘇\tO\n\n軾\n", ":3: expected 2 columns"),
        ("a.txt", "蘇\tO\n\tO\n", ":2: expected 2 columns"),
        ("a.txt", "蘇\tn\tx\n", ":1: expected 2 columns (character and tag), found 3"),
        ("a.txt", "", ": the corpus is empty"),
        ("a.jsonl", "\n \n", ": the corpus is empty"),
        ("a.txt", "蘇\tO\r\n".encode() + "軾\tO".encode("gb18030"), ":2: byte 0xdd is not UTF-8"),
        ("a.txt", BMES.encode("utf-16"), ":1: byte 0xff is not UTF-8"),
        ("a.txt.gz", BMES, ": Not a gzipped file"),
        ("a.txt.gz", gzip.compress(BMES.encode(), mtime=0)[:-12], ": Compressed file ended"),
        ("a.jsonl", line()[:-1], ":2: not JSON"),
        ("a.jsonl", "[" * 100_000, ":1: not JSON"),
        ("a.jsonl", "[1]", ':1: expected an object with a string under "text"'),
        ("a.jsonl", '{"text": "蘇軾"}', ':1: expected a list under "spans"'),
        ("a.jsonl", line(text="\ud800"), ":2: a \\u escape is half"),
        ("a.jsonl", line((1, 4, "NS"), (0, 2, "NR")), ":2: spans 0-2 (NR) and 1-4 (NS) overlap"),
        ("a.jsonl", line((0, 5, "NR")), ":2: span 0-5 is empty or outside"),
        ("a.jsonl", line((1, 1, "NR")), ":2: span 1-1 is empty or outside"),
        ("a.jsonl", line((2, 3, "NR")), ":2: span 2-3 holds only whitespace"),
        ("a.jsonl", line((0, 2, "")), ":2: span 0-2 has the label ''"),
        ("a.jsonl", line(("0", 2, "NR")), ":2: a span needs whole numbers"),
        ("a.jsonl", line((0, 1, "NR", "蘇軾")), ":2: span 0-1 covers '蘇' but its word is"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_files_are_named_with_line_and_cause(tmp_path, name, content, message):
    path = write(tmp_path / name, content)
    with pytest.raises(GujiNerError) as error:
        formats.read_labelled(path)
    assert str(error.value).startswith(f"{path}{message}")


def test_broken_runs_are_reported_by_line_and_written_back(tmp_path, cli, caplog):
    content = columns(("至", "O"), ("服桂枝湯蜀", "O M-ZF M-ZF E-ZF S-NS"))
    path = write(tmp_path / "c.txt", content)
    documents = formats.read_labelled(path)
    assert documents[1].spans == (Span(4, 5, "NS"),)
    warn_of_broken_runs(documents)
    assert f"{path}:4: ill-formed run of tags, which is no entity: 桂枝湯" in caplog.text
    assert cli("convert", path, "--to", "conll").out == content
    assert f"{path}:4: an ill-formed run" in cli("convert", path, "--to", "jsonl").err


def test_other_keys_pass_through(tmp_path, cli):
    record = {
        "id": [7],
        "text": "蜀\u2028",
        "spans": [{"start": 0, "end": 1, "label": "NS", "by": "x"}],
    }
    path = write(tmp_path / "a.jsonl", json.dumps(record, ensure_ascii=False))
    assert json.loads(cli("convert", path, "--to", "jsonl").out) == record


def test_datasets():
    assert read_dataset(Dataset.from_list(RECORDS)) == formats.read_labelled(SAMPLE)
    span = {"start": Value("int32"), "end": Value("int32"), "label": ClassLabel(names=["NR", "NS"])}
    for spans in [span], Sequence(span):
        row = {"text": "至蜀", "spans": [{"start": 1, "end": 2, "label": 1}]}
        if isinstance(spans, dict):
            row["spans"] = {"start": [1], "end": [2], "label": [1]}
        dataset = Dataset.from_list([row], Features(text=Value("string"), spans=spans))
        assert read_dataset(dataset) == [Document("至蜀", (Span(1, 2, "NS"),))]

    names = ["O", "B-NR", "I-NR", "B-NS"]
    rows = {"tokens": [list("王安石至蜀")], "ner_tags": [[1, 2, 2, 0, 3]]}
    features = Features(
        tokens=Sequence(Value("string")), ner_tags=Sequence(ClassLabel(names=names))
    )
    assert read_dataset(Dataset.from_dict(rows, features)) == DOCUMENTS[:1]
    with pytest.raises(GujiNerError, match="dataset:1: unknown tag 1"):
        read_dataset(Dataset.from_dict(rows))
    with pytest.raises(GujiNerError, match="needs the columns"):
        read_dataset(Dataset.from_dict({"text": ["蜀"]}))
