"""One JSON Lines file that holds several files gives a result for each."""

import json

import pytest
from corrected_text import saved_by_page

import guji_ner
from guji_ner.cli.main import main


def holding(path, files):
    spans = [{"start": 0, "end": 2, "label": "NR", "score": 0.5}]
    records = ({"file": f, "text": f"蘇軾至{n}。", "spans": spans} for n, f in enumerate(files))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


@pytest.mark.parametrize("command", ["convert", "resolve", "correct"])
def test_each_held_file_gets_a_result(tmp_path, command):
    given = [holding(tmp_path / "book.jsonl", ["book/1.txt", "book/more/2.txt"])]
    if command == "correct":
        holding(tmp_path / "1.jsonl", ["book/1.txt"])
        given.append(str(saved_by_page(tmp_path / "1.jsonl", tmp_path / "c.json", [("至", "NS")])))
    assert main([command, *given, "--to", "tei", "--output", str(tmp_path / "out")]) == 0
    assert files_in(tmp_path / "out") == ["1.xml", "more/2.xml"]
    assert "蘇軾</persName>至1" in guji_ner.read(tmp_path / "out/more/2.xml")[0].text


def test_no_record_leads_out_of_the_folder_or_onto_another(tmp_path):
    files = ["../a.txt", str(tmp_path / "b.txt"), "..\\..\\A.xml", "C:c.txt", "..", "x/../../a.txt"]
    given = holding(tmp_path / "book.jsonl", files)
    assert main(["convert", given, "--output", str(tmp_path / "deep" / "out")]) == 0
    results = files_in(tmp_path / "deep" / "out")
    assert len(results) == len(files)
    assert files_in(tmp_path) == ["book.jsonl", *(f"deep/out/{name}" for name in results)]


def test_several_such_inputs_get_a_folder_each_and_nothing_is_overwritten(tmp_path, capsys):
    given = [holding(tmp_path / f"{name}.jsonl", ["1.txt", "2.txt"]) for name in "ab"]
    command = ["convert", *given, "--to", "csv", "--output", str(tmp_path / "out")]
    assert main(command) == 0
    assert files_in(tmp_path / "out") == ["a/1.csv", "a/2.csv", "b/1.csv", "b/2.csv"]
    assert main(command) == 1
    assert "1.csv exists" in capsys.readouterr().err
