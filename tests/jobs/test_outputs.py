"""The format that an output's name asks for, and that no command harms a file."""

import gzip
import json
import os
import re
import shutil
from dataclasses import replace

import pytest
from helpers import ROOT, SAMPLE, write

from guji_ner import formats, read


@pytest.fixture
def gold(tmp_path):
    return write(tmp_path / "corpus" / "gold.jsonl", SAMPLE.read_bytes())


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.TEI", "<?xml"),
        ("a.bio", "元\tB-T"),
        ("a.Tsv", "元\tB-T"),
        ("a.htm", "<!doctype html"),
        ("a.json.gz", '{"text"'),
        ("a.conll.GZ", "元\tB-T"),
    ],
)
def test_the_suffix_tells_the_format(cli, tmp_path, name, start):
    cli("convert", SAMPLE, "--output", tmp_path / name)
    content = (tmp_path / name).read_bytes()
    text = (gzip.decompress(content) if name.lower().endswith(".gz") else content).decode()
    assert text.lower().startswith(start.lower())


@pytest.mark.parametrize("name", ["a.docx", "a.wiki", "a.pdf.gz"])
def test_an_unknown_suffix_is_refused(cli, tmp_path, name):
    for command in ("convert", SAMPLE), ("tag", "--text", "蜀", "--model", "absent"):
        assert "--to" in cli(*command, "--output", tmp_path / name, status=1).err
    assert not list(tmp_path.iterdir())
    cli("convert", SAMPLE, "--output", tmp_path / name, "--to", "jsonl")


@pytest.mark.parametrize("name", ["a.txt", "a"])
def test_a_name_that_tells_nothing_gets_json_lines_and_a_warning(cli, tmp_path, name):
    assert "so it gets jsonl" in cli("convert", SAMPLE, "--output", tmp_path / name).err
    assert read(tmp_path / name) == read(SAMPLE)


def test_reports_go_by_their_suffix(cli, tmp_path):
    cli("score", SAMPLE, SAMPLE, "--output", tmp_path / "a.JSON.gz")
    assert json.loads(gzip.decompress((tmp_path / "a.JSON.gz").read_bytes()))["f1"] == 1
    cli("check", SAMPLE, "--output", tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_bytes()) == json.loads(
        cli("check", SAMPLE, "--json").out
    )
    assert "so it gets text" in cli("score", SAMPLE, SAMPLE, "--output", tmp_path / "a.csv").err


@pytest.mark.parametrize(
    "command",
    [
        "convert {gold} --to text --output {gold}",
        "convert {gold} --output {link}",
        "convert {gold} --output {hard}",
        "convert {gold} --output {folder}",
        "convert {folder} --output {folder}/../corpus/gold.jsonl",
        "tag {gold} --output {gold}",
        "tag --text 蜀 --names {gold} --output {gold}",
        "tag {sample} --forbid-names {gold} --output {gold}",
        "tag {sample} --model {folder} --output {gold}",
        "score {sample} {gold} --output {gold}",
        "score {sample} {sample} --train {folder} --output {gold}",
        "check {sample} --dev {gold} --output {gold}",
        "check {sample} --vocabulary {gold} --output {gold}",
        "train --train {sample} --backbone {folder} --output {folder}",
        "distill {folder} --raw {sample} --output {folder}",
    ],
)
def test_an_input_is_never_replaced(cli, gold, tmp_path, command):
    write(gold, '{"text":"蜀"}')  # a corpus, and a list of one name
    (tmp_path / "link.jsonl").symlink_to(gold)
    os.link(gold, tmp_path / "hard.jsonl")
    paths = {"link": tmp_path / "link.jsonl", "hard": tmp_path / "hard.jsonl"}
    paths |= {"gold": gold, "folder": gold.parent, "sample": SAMPLE}
    arguments = [word.format(**paths) for word in command.split()]
    assert "is an input" in cli(*arguments, "--overwrite", status=1).err
    assert gold.read_text("utf-8") == '{"text":"蜀"}'


def test_neither_half_of_a_brat_pair_is_replaced(cli, tmp_path):
    text = write(tmp_path / "a.txt", "蜀")
    assert (
        "is an input"
        in cli("convert", text, "--output", tmp_path / "a.ann", "--overwrite", status=1).err
    )
    pair = write(tmp_path / "a.ann", "T1\tNS 0 1\t蜀\n")
    assert "is an input" in cli("convert", pair, "--output", text, "--overwrite", status=1).err


def test_an_earlier_result_among_its_inputs_can_be_replaced(cli, gold):
    for name in "all.jsonl", "all.jsonl", "all.csv", "all.csv":
        cli("convert", gold.parent, "--output", gold.parent / name, "--overwrite")
    assert len(read(gold.parent / "all.jsonl")) == len(read(gold))


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(cli, tmp_path, mode):
    output = write(tmp_path / "a.conll", "")
    output.chmod(mode)
    cli("convert", SAMPLE, "--output", output, "--overwrite")
    assert (output.stat().st_mode & 0o777, bool(output.read_bytes())) == (mode, True)


@pytest.mark.parametrize("name", ["out", "out.jsonl"])
def test_after_a_bad_file_only_that_one_is_left(cli, trained, tmp_path, name):
    write(tmp_path / "books" / "good.txt", "蘇軾")
    write(tmp_path / "books" / "bad.xml", "<p>黃州")
    command = "tag", tmp_path / "books", "--model", trained, "--output", tmp_path / name
    for _ in range(2):
        assert "1 of 2 files could not be read" in cli(*command, status=1).err
    write(tmp_path / "books" / "bad.xml", "<p>黃州</p>")
    assert re.findall(r"\w+\.(?:txt|xml)$", cli(*command).err, re.MULTILINE) == ["bad.xml"]
    assert len(read(tmp_path / name)) == 2
    assert not list(tmp_path.rglob(".guji-ner*"))


def test_an_output_that_was_corrected_meanwhile_is_not_ours(cli, trained, tmp_path):
    write(tmp_path / "books" / "good.txt", "蘇軾")
    write(tmp_path / "books" / "bad.xml", "<p>")
    command = "tag", tmp_path / "books", "--model", trained, "--output", tmp_path / "out.jsonl"
    cli(*command, status=1)
    write(tmp_path / "out.jsonl", "corrected")
    assert "exists" in cli(*command, status=1).err


def test_a_format_that_updates_a_file_needs_no_overwrite(cli, gold, tmp_path, monkeypatch):
    def count(documents, path, overwrite):
        with path.open("a") as file:
            print(len(list(documents)), file=file)

    row = replace(formats.FORMATS["csv"], write=None, update=count, gathers=True)
    monkeypatch.setitem(formats.FORMATS, "csv", row)
    shutil.copy(ROOT / "examples" / "wrapped.txt", gold.parent)
    for _ in range(2):
        cli("convert", gold.parent, "--to", "csv", "--output", tmp_path / "library")
    assert (tmp_path / "library").read_text() == "48\n48\n"
    assert "give --output" in cli("convert", gold, "--to", "csv", status=1).err
    assert "is a folder" in cli("convert", gold, "--to", "csv", "--output", tmp_path, status=1).err
