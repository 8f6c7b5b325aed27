import json

import pytest
from helpers import RECORDS, SAMPLE, python, triples, write

from guji_ner.system.outputs import output_file

TEXT = RECORDS[0]["text"]
EXPECTED = triples(RECORDS[0]["spans"])


def records(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture
def tag(cli, trained):
    return lambda *arguments, **kwargs: cli("tag", "--model", trained, *arguments, **kwargs)


def test_text_gives_what_the_pipeline_gives(tag, ner):
    (record,) = records(tag("--text", TEXT).out)
    for span in record["spans"]:
        span["entity_group"] = span.pop("label")
    assert record == {"text": TEXT, "spans": [pytest.approx(e, abs=1e-4) for e in ner(TEXT)]}


def test_plain_text_gives_a_record_for_each_line(tag, tmp_path):
    found = records(tag(write(tmp_path / "a.txt", f"\ufeff{TEXT}\r\n\r\n {TEXT}\r\n")).out)
    assert [record["text"] for record in found] == [TEXT, "", " " + TEXT]
    assert triples(found[0]["spans"]) == EXPECTED


@pytest.mark.parametrize("form", ["conll", "jsonl"])
def test_tag_then_score(tag, cli, tmp_path, form):
    gold, predicted = tmp_path / "gold.txt", tmp_path / "predicted.txt"
    cli("convert", SAMPLE, "--to", "conll", "--output", gold)
    assert tag(gold, "--to", form, "--output", predicted).out == ""
    assert json.loads(cli("score", gold, predicted, "--json").out)["f1"] == 1.0


@pytest.mark.parametrize("raw", ["蘇軾至", "蘇軾\n黃州\n", "\n蘇\u3000軾\n\n\n黃州"])
def test_submissions_keep_every_character_and_line_break(tag, tmp_path, raw):
    sequence = "\n".join("".join(f"{c}\n" for c in line) for line in raw.splitlines())

    def untagged(content, form):
        output = tag(write(tmp_path / "in.txt", content), "--from", form, "--to", "conll").out
        return [line.split("\t")[0] for line in output.splitlines()]

    assert untagged(raw, "text") == untagged(sequence, "conll") == sequence.splitlines()
    assert untagged(sequence + "\n", "conll") == [*sequence.splitlines(), ""]


def test_a_folder_with_one_bad_file(tag, tmp_path):
    books = tmp_path / "books"
    write(books / "宋史" / "卷一.txt", TEXT)
    write(books / "bad.txt", TEXT.encode("gb18030"))
    write(books / "cover.png", b"\x89PNG")
    output = tag(books, status=1)
    assert [record["file"] for record in records(output.out)] == [f"{books}/宋史/卷一.txt"]
    assert "bad.txt:1: byte" in output.err
    assert "cover.png is skipped" in output.err
    for _ in range(2):  # the second run must not take the first one's results for input
        tag(books, "--output", books / "out", "--overwrite", status=1)
    (result,) = (books / "out").rglob("*.jsonl")
    assert result == books / "out" / "宋史" / "卷一.jsonl"
    assert triples(records(result.read_text("utf-8"))[0]["spans"]) == EXPECTED


def test_a_trailing_slash_asks_for_a_folder(cli, tmp_path):
    cli("convert", SAMPLE, "--to", "guner", "--output", f"{tmp_path}/new/")
    assert (tmp_path / "new" / "sample.guner").is_file()


def test_tei_files_are_not_joined_and_no_model_is_loaded_to_find_out(cli):
    output = cli("tag", SAMPLE.parent / "books", "--to", "tei", "--model", "absent", status=1)
    assert output.err == "error: TEI files cannot be joined; give a folder as --output\n"


def test_two_inputs_never_share_an_output(tag, tmp_path):
    files = write(tmp_path / "a" / "1.txt", TEXT), write(tmp_path / "b" / "1.txt", TEXT)
    assert "would both be written" in tag(*files, "--output", tmp_path / "out", status=1).err


def test_an_output_is_replaced_only_on_request(tag, cli, tmp_path):
    output = write(tmp_path / "out.jsonl", "precious")
    assert "--overwrite" in tag("--text", TEXT, "--output", output, status=1).err
    assert (
        "--overwrite" in cli("convert", SAMPLE, "--to", "jsonl", "--output", output, status=1).err
    )
    assert output.read_text() == "precious"
    tag("--text", TEXT, "--output", output, "--overwrite")
    assert records(output.read_text("utf-8"))[0]["text"] == TEXT


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    output = write(tmp_path / "out.txt", "precious")

    def interrupted():
        with output_file(output, overwrite=True) as stream:
            stream.write("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(output, "precious")]


def test_what_is_missing_is_named_in_one_line(cli, tag, backbone, tmp_path):
    def error(output):
        assert output.out == ""
        return output.err.strip().splitlines()[-1]

    for model, cause in [
        (tmp_path / "absent", "no such folder"),
        (tmp_path, "holds no model"),
        ("nobody/absent", "cannot load the model nobody/absent"),
        (backbone, "not a trained BMES tagger"),
    ]:
        assert cause in error(cli("tag", "--text", TEXT, "--model", model, status=1))
    assert "absent.txt: No such file" in error(tag(tmp_path / "absent.txt", status=1))
    assert "cannot use the device" in error(tag("--text", TEXT, "--device", "abacus", status=1))
    assert "either files and folders or --text" in error(tag(status=1))


def test_commands_that_need_no_model_start_without_torch():
    script = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None\n"
    script += "from guji_ner.cli.main import main; sys.exit(main())"
    assert "train" in python("-c", script, "--help").stdout
    assert "--encoder-layers" in python("-c", script, "train", "--help").stdout
    assert "100.00" in python("-c", script, "score", SAMPLE, SAMPLE).stdout
    converted = python(
        "-c", script, "convert", SAMPLE, "--to", "text", env={"PYTHONIOENCODING": "ascii"}
    )
    assert converted.stdout.startswith(TEXT)


def test_convert_filters_by_score(cli, tmp_path):
    spans = [
        {"start": n, "end": n + 1, "label": "NS", "score": s} for n, s in enumerate([0.4, 0.5])
    ]
    record = {"text": "齊楚蜀", "spans": [*spans, {"start": 2, "end": 3, "label": "NS"}]}
    path = write(tmp_path / "a.jsonl", json.dumps(record))
    assert cli("convert", path, "--threshold", 0.5, "--to", "guner").out == "齊{楚|NS}{蜀|NS}\n"
    assert "from 0 to 1" in cli("convert", path, "--threshold", 50, status=1).err
    assert "no entity has a score" in cli("convert", SAMPLE, "--threshold", 0.5).err


@pytest.mark.parametrize("content", ["蘇軾𠮷\n", "<pb:A_1>¶\n蘇軾(𠮷)¶\n", "蘇\n軾\n𠮷\n"])
def test_a_vocabulary_is_checked_against_unlabelled_text(cli, tmp_path, content):
    vocabulary = write(tmp_path / "vocab.txt", "蘇\n軾\n")
    labelled = write(tmp_path / "a.jsonl", '{"text": "蘇軾𠮷", "spans": []}')
    found, expected = (
        json.loads(cli("check", path, "--vocabulary", vocabulary, "--json").out)["coverage"]
        for path in (write(tmp_path / "a.txt", content), labelled)
    )
    assert found == expected
    assert "𠮷" in cli("check", tmp_path / "a.txt", "--vocabulary", vocabulary).out


@pytest.mark.parametrize("name", ["tagged.xml", "tagged.jsonl"])
def test_a_files_own_markup_is_not_scored_as_a_models_in_silence(cli, tag, tmp_path, name):
    gold = write(tmp_path / "gold.xml", f"<p><persName>帝</persName>{TEXT}</p>")
    tag(gold, "--output", tmp_path / name)
    said = cli("score", gold, tmp_path / name, status=1).err
    assert "1 of its entities are its own markup" in said
    cli("convert", gold, "--output", tmp_path / "gold.conll")
    assert cli("score", gold, tmp_path / "gold.conll").err == ""
