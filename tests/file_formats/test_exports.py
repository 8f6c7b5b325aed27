"""What annotation tools and other taggers save, and what is no corpus at all."""

import json
import re
import zipfile

import pytest
from helpers import SAMPLE, plain, write

from guji_ner import GujiNerError, read

TEXT = "杜甫入蜀"
EXPECTED = [(TEXT, [("杜甫", "NR"), ("蜀", "NS")])]
DU_FU = {"start": 0, "end": 2, "text": "杜甫", "labels": ["NR"]}
SHU = {"start": 3, "end": 4, "text": "蜀", "labels": ["NS"]}
RESULT = [{"type": "labels", "value": value} for value in (DU_FU, SHU)]


def rows(*lines):
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "tasks",
    [
        [{"text": TEXT, "entities": [DU_FU, SHU], "annotation_id": 4}],
        [{"text": TEXT, "people": [DU_FU], "places": [SHU], "genre": "詩"}],
        [{"id": 2, "text": "未", "annotation_id": None}, {"text": TEXT, "ner": [DU_FU, SHU]}],
        [
            {"id": 1, "text": TEXT, "tag": [DU_FU, SHU], "annotation_id": 9, "created_at": "b"},
            {"id": 1, "text": TEXT, "tag": [DU_FU], "annotation_id": 3, "created_at": "a"},
        ],
        [{"title": "詩史補遺", "content": TEXT, "label": [DU_FU, SHU], "created_at": "2024"}],
        [{"data": {"ner": TEXT}, "annotations": [{"result": RESULT}], "predictions": [5]}],
        [{"data": {"text": TEXT}, "completions": [{"result": RESULT}, {"skipped": True}]}],
        {"data": {"text": TEXT}, "annotations": [{"result": RESULT}]},
    ],
)
def test_label_studios_exports(tmp_path, tasks):
    assert plain(read(write(tmp_path / "a.json", json.dumps(tasks, indent=2)))) == EXPECTED


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({"data": {"text": "s3://books/卷一.txt"}}, "has the text's address"),
        ({"text": "https://example.org/a.txt", "annotation_id": 1}, "has the text's address"),
        ({"data": {"image": "卷一/0001.JPG"}}, "has the text's address"),
        ({"data": {"a": "杜", "b": "甫"}}, "cannot tell the task's text among its data (a, b)"),
        ({"data": {"text": None}}, 'has no text under "text"'),
        ({"data": {"text": TEXT}, "annotations": [3]}, "only the ids of its annotations"),
    ],
)
def test_label_studio_exports_that_lack_what_is_needed(tmp_path, task, message):
    with pytest.raises(GujiNerError, match=r"a\.json:1: .*" + re.escape(message)):
        read(write(tmp_path / "a.json", json.dumps([task])))


def test_ids_of_predictions_and_of_labels_are_reported(tmp_path, caplog):
    task = {"data": {"text": TEXT}, "annotations": [], "predictions": [1, 2]}
    assert plain(read(write(tmp_path / "a.json", json.dumps([task])))) == [(TEXT, [])]
    assert "2 predictions, of which the export has only the ids" in caplog.text
    marks = [{"label": 3, "start_offset": 0, "end_offset": 2, "user": user} for user in (1, 2)]
    path = write(tmp_path / "a.jsonl", json.dumps({"text": TEXT, "annotations": marks}))
    assert plain(read(path)) == [(TEXT, [("杜甫", "3")])]
    assert "--rename-types 3=NR" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json.dumps({"data": TEXT, "label": [[0, 2, "NR"], [3, 4, "NS"]]})),
        (
            "a.jsonl",
            json.dumps({"text": TEXT, "label": [], "entities": [[0, 2, "NR"], [3, 4, "NS"]]}),
        ),
        ("a.conll", rows("-DOCSTART- -X- O", "", "杜甫 -X- _ B-NR", "入 -X- _ O", "蜀 -X- _ B-NS")),
        ("a.txt", rows("杜 B-NR 0.9", "甫 L-NR 0.8", "入 O 1", "蜀 U-NS 1")),
        ("a.txt", rows("杜\tB_NR", "甫\tI_NR", "入\tO", "蜀\tS_NS")),
        ("a.txt", rows("杜 NR-B", "甫 NR-E", "入 O", "蜀 NS-S")),
        ("a.TSV", rows("# sent_id = 1", "1\t杜甫\tn\tB-NR", "2\t入\tv\tO", "3\t蜀\tn\tB-NS")),
        ("a.csv", rows("杜,n,B-NR", "甫,n,I-NR", "入,v,O", "蜀,n,B-NS", ",,")),
        ("a.csv", rows('"Character","Tag"', "杜,B-NR", "甫,I-NR", "入,O", "蜀,B-NS")),
        ("a.csv", rows("杜, B-NR", "甫 ,I-NR", "入, O ", '"蜀", "B-NS"')),
        ("a.csv", rows("sep=;", "杜;B-NR", "甫;I-NR", "入;O", "蜀;B-NS", ";")),
        ("a.txt", "｛杜甫｜NR｝入{蜀｜NS}"),
    ],
)
def test_other_spellings_of_labels(tmp_path, name, content):
    assert plain(read(write(tmp_path / name, content))) == EXPECTED


@pytest.mark.parametrize(
    "lines",
    [("蜀,S-NS", '",",O', ",", "秦,S-NS"), ("蜀, S-NS", '",", O', ",", "秦, S-NS"),
     ("蜀 S-NS", ", O", "", "秦 S-NS"), ("1 蜀 S-NS", "2 , O", "", "1 秦 S-NS")],
)  # fmt: skip
def test_an_empty_row_divides_blocks_and_a_comma_can_be_a_character(tmp_path, lines):
    documents = read(write(tmp_path / "a.csv", rows(*lines)))
    assert plain(documents) == [("蜀,", [("蜀", "NS")]), ("秦", [("秦", "NS")])]


def test_labels_with_spaces_and_offsets_with_points(tmp_path):
    region = {"start": 0.0, "end": 2.0, "labels": ["Person name "]}
    for record in {"label": [region]}, {"label": [[0, 2, "Person name"]]}:
        path = write(tmp_path / "a.json", json.dumps([{"text": TEXT, **record}]))
        assert plain(read(path)) == [(TEXT, [("杜甫", "Person_name")])]


def test_two_columns_of_tags_are_reported(tmp_path, caplog):
    assert plain(read(write(tmp_path / "a.txt", "蜀 O S-NS\n"))) == [("蜀", [("蜀", "NS")])]
    assert "several columns hold tags; column 3 is read" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"text": TEXT, "ner": [[0, 2, "NR"]]}),
        json.dumps({"text": TEXT, "label": {"name": {"杜甫": [[0, 1]]}}}),
    ],
)
def test_labels_that_are_not_read_are_reported(cli, tmp_path, content):
    path = write(tmp_path / "a.txt", content)
    assert re.search(r"a\.txt:1: .* looks like labels", cli("convert", path).err)
    assert cli("convert", path, "--from", "text").err == ""


@pytest.mark.parametrize("form", ["csv", "index"])
@pytest.mark.parametrize("name", ["a.txt", "a.{}"])
def test_a_view_is_not_read_as_prose(cli, tmp_path, form, name):
    path = tmp_path / name.format("csv")
    cli("convert", SAMPLE, "--to", form, "--output", path)
    assert f"{form} is written, not read" in cli("convert", path, status=1).err
    assert f"{form} is written, not read" in cli("score", path, path, status=1).err


def test_broken_columns_in_a_csv_are_reported_by_line(cli, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("蘇,B-NR\n軾,\n謫,\n黃,\n", "utf-8")
    assert "a.csv:2: " in cli("score", path, path, status=1).err


def test_a_zipped_export_is_named_as_such(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("all.jsonl", "{}")
    assert "unzip it" in cli("convert", tmp_path / "all.zip", status=1).err


def test_a_brat_pair_in_capitals(tmp_path):
    write(tmp_path / "A.TXT", TEXT)
    write(tmp_path / "A.ANN", "T1\tNR 0 2\t杜甫\nT2\tNS 3 4\t蜀\n")
    assert plain(read(tmp_path)) == plain(read(tmp_path / "A.TXT")) == EXPECTED
