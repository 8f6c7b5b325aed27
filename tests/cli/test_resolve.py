import json

import pytest
from helpers import python, write
from marked_text import book

import guji_ner


@pytest.fixture
def tagged(tmp_path):
    path = tmp_path / "tagged.jsonl"
    guji_ner.write(book("<上元二年>，[李諤]至{長安}。\n<明年>，[諤]卒。"), path)
    return path


def spans(output):
    return [span for line in output.splitlines() for span in json.loads(line)["spans"]]


def test_resolve_takes_a_list_years_and_a_scope(cli, tagged, tmp_path):
    people = write(tmp_path / "people.csv", "name,id\n李諤,7\n")
    flags = "--authority", people, "--years", 650, 700, "--scope", "file"
    *_, date, person = spans(cli("resolve", tagged, *flags).out)
    assert (date["from"][:4], person["identity"], person["id"]) == ("0676", "李諤", "7")
    assert "from" not in spans(cli("resolve", tagged).out)[-2]


def test_resolve_starts_without_torch(tagged):
    script = "import sys; from guji_ner.cli.main import main; main(sys.argv[1:])"
    run = python("-c", script + "; assert 'torch' not in sys.modules", "resolve", tagged)
    assert spans(run.stdout)[1]["identity"] == "李諤"


def test_an_authority_list_is_never_the_output(cli, tagged, tmp_path):
    people = write(tmp_path / "people.csv", "name,id\n李諤,7\n")
    cli("resolve", tagged, "--authority", people, "--output", people, "--overwrite", status=1)
    assert people.read_text("utf-8") == "name,id\n李諤,7\n"


def test_text_without_entities_is_pointed_to_tag(cli, tmp_path):
    assert "tag --resolve" in cli("resolve", write(tmp_path / "a.txt", "李諤卒。")).err


def test_the_terminal_shows_who_and_when(cli, tagged, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    flags = "--to", "terminal", "--scope", "file", "--years", 750, 800
    assert cli("resolve", tagged, *flags).out.endswith("[諤 NR 李諤]卒。\n")
    assert "[上元二年 T ?]" in cli("resolve", tagged, "--to", "terminal").out


def test_tag_resolves_as_a_second_step_would(cli, trained, tmp_path):
    text = write(tmp_path / "a.txt", "元祐四年，蘇軾知杭州。\n王安石卒於江寧。\n")
    cli("tag", text, "--model", trained, "--output", tmp_path / "a.jsonl")
    at_once = spans(cli("tag", text, "--model", trained, "--resolve").out)
    assert at_once == spans(cli("resolve", tmp_path / "a.jsonl", "--scope", "file").out)
    assert any("identity" in span for span in at_once)
    assert "needs --resolve" in cli("tag", text, "--years", 1, 2, status=1).err


def test_a_library_grows_and_is_searched(cli, tagged, tmp_path):
    library = tmp_path / "library.sqlite"
    more = write(tmp_path / "more.guner", "見{李谔|NR}。李諤去。\n")
    cli("resolve", tagged, "--scope", "file", "--years", 650, 700, "--output", library)
    cli("resolve", more, "--output", library)

    *lines, summary = cli("find", "李諤", library).out.splitlines()
    assert summary == "3 mentions in 2 files; 1 untagged occurrence"
    context, *cells = lines[-1].split("\t")
    assert (context.strip(), cells) == (
        "明年，【諤】卒。",
        ["NR", "李諤", "676", f"{tagged}, line 2"],
    )

    cli("find", "李諤", library, "--near", "長安", "--output", tmp_path / "found.csv")
    assert len((tmp_path / "found.csv").read_text("utf-8").splitlines()) == 2


def test_python_refuses_text_that_is_not_tagged():
    with pytest.raises(TypeError, match="see tag"):
        guji_ner.resolve("李諤卒。")
