import json

import pytest
from corrected_text import predicted, saved_by_page, shown, verdicts
from helpers import ROOT, python, write

import guji_ner
from guji_ner import GujiNerError
from guji_ner.documents.document import Document
from guji_ner.documents.running_text import RunningText

TEXT = "<元豐三年>，蘇[軾]謫[黃州]。\n　𠮷 [大喜]，見王安石。\n{東坡}[居士]"


@pytest.fixture
def tagged(tmp_path):
    return predicted(TEXT, tmp_path / "tagged.jsonl")


@pytest.fixture
def saved(tagged, tmp_path):
    entities = [("蘇軾", "NR"), ("黃州", "NS"), ("王安石", "NR"), ("東坡", "NS")]
    return saved_by_page(tagged, tmp_path / "c.json", entities, ["大喜"], ["東坡居士"])


@pytest.mark.parametrize("name", ["out.jsonl", "out.xml"])
def test_every_kind_of_decision_is_made_and_kept(cli, tagged, saved, tmp_path, name):
    said = cli("correct", tagged, saved, "--output", tmp_path / name).err
    result = guji_ner.read(tmp_path / name)
    assert shown(result) == "元豐三年/T 蘇軾/NR! 黃州/NS! 王安石/NR! 東坡/NS!"
    assert verdicts(result) == [("rejected", "大喜"), ("checked", "東坡居士")]
    assert [span.score for d in result for span in d.spans] == [0.75, None, None, None, None]
    assert "1 added, 2 changed, 2 deleted, 1 confirmed" in said


def test_the_files_of_format_version_1_still_open():
    folder = ROOT / "tests/corrections/version-1"
    corrected = guji_ner.correct(guji_ner.read(folder / "tagged.jsonl"), folder / "saved.json")
    for result in corrected, *(guji_ner.read(folder / f"corrected.{s}") for s in ("jsonl", "xml")):
        assert shown(result) == "元豐三年/T 蘇軾/NR! 黃州/NS! 王安石/NR! 東坡/NS!"
        assert verdicts(result) == [("rejected", "大喜"), ("checked", "東坡居士")]


@pytest.mark.parametrize("name", ["out.jsonl", "out.xml"])
def test_tagging_again_keeps_the_decisions(rigged, tagged, saved, tmp_path, name):
    guji_ner.write(guji_ner.correct(guji_ner.read(tagged), saved), tmp_path / name)
    model = rigged({"軾": "S", "謫": "S", "大": "B", "喜": "E", "居": "S"})
    assert shown(guji_ner.tag([Document("蘇軾謫大喜居")], model)) == "軾/NR 謫/NR 大喜/NR 居/NR"
    again = guji_ner.tag(guji_ner.read(tmp_path / name), model)
    assert shown(again) == "蘇軾/NR! 謫/NR 黃州/NS! 王安石/NR! 東坡/NS!"
    assert verdicts(again) == [("rejected", "大喜"), ("checked", "東坡居士")]


def test_a_name_list_does_not_outrank_a_person(cli, trained, tagged, saved, tmp_path):
    cli("correct", tagged, saved, "--output", tmp_path / "out.jsonl")
    names = write(tmp_path / "names.txt", "/大喜|黃州|居士|見/ MINE\n")
    flags = "--model", trained, "--force-names", names, "--output", tmp_path / "again.jsonl"
    cli("tag", tmp_path / "out.jsonl", *flags)
    result = shown(guji_ner.read(tmp_path / "again.jsonl")).split()
    assert [each for each in result if "MINE" in each] == ["見/MINE"]
    assert "黃州/NS!" in result


def test_corrections_fit_another_tagging_of_the_same_text(saved, tmp_path):
    other = predicted(
        "元豐三年，[蘇]軾謫黃州。\n𠮷[大喜]，[見]王安石。\n東坡居士", tmp_path / "o.xml"
    )
    result = guji_ner.correct(guji_ner.read(other), saved)
    assert shown(result) == "蘇軾/NR! 黃州/NS! 見/NR 王安石/NR! 東坡/NS!"


def test_a_file_of_version_1_is_known_again_in_what_it_was_applied_to():
    folder = ROOT / "tests/corrections/version-1"
    corrected = guji_ner.read(folder / "corrected.jsonl")
    assert shown(guji_ner.correct(corrected, folder / "saved.json")) == shown(corrected)


def test_a_file_that_only_checks_a_line_erases_no_decision(tagged, saved, tmp_path):
    line = "元豐三年，蘇軾謫黃州。"
    later = saved_by_page(tagged, tmp_path / "later.json", [("黃州", "NR")], [], [line])
    for files in (saved, later), (later, saved):
        result = guji_ner.correct(guji_ner.read(tagged), *files)
        assert shown(result) == "蘇軾/NR! 黃州/NS! 王安石/NR! 東坡/NS!"


def test_a_person_who_is_set_survives_resolving_afresh(tmp_path):
    tagged = predicted("[李諤]字[士恢]，[諤]卒。", tmp_path / "tagged.jsonl")
    people = write(tmp_path / "people.csv", "name,id\n李諤,7\n")
    resolved = guji_ner.resolve(guji_ner.read(tagged), people)
    entities = [("李諤", "NR"), ("士恢", "NR", {"identity": "王士恢"})]
    corrected = guji_ner.correct(resolved, saved_by_page(tagged, tmp_path / "c.json", entities))
    assert [span.extra.get("id") for span in corrected[0].spans] == ["7", None, "7"]
    (again,) = guji_ner.resolve(corrected, afresh=True)
    assert again.spans[1].extra["identity"] == "王士恢"


def test_corrections_of_another_text_are_refused_by_name(cli, saved, tmp_path):
    other = predicted(TEXT.replace("見", "謁"), tmp_path / "other.jsonl")
    said = cli("correct", other, saved, "--output", tmp_path / "out.jsonl", status=1).err
    assert "corrections of tagged.jsonl were made on another text" in said
    assert "other.jsonl" in said
    assert not (tmp_path / "out.jsonl").exists()


def test_a_folder_gets_the_corrections_of_each_file(cli, tmp_path):
    for name in "shiji", "hanshu":  # the same words under the same name
        (tmp_path / "books" / name).mkdir(parents=True)
        tagged = predicted("[高祖]崩。", tmp_path / "books" / name / "001.jsonl")
    saved = saved_by_page(tagged, tmp_path / "c.json", [], ["高祖"], file="hanshu/001.txt")
    cli("correct", tmp_path / "books", saved, "--output", tmp_path / "out")
    assert shown(guji_ner.read(tmp_path / "out/shiji")) == "高祖/NR"
    assert shown(guji_ner.read(tmp_path / "out/hanshu")) == ""


def test_corrections_of_a_file_that_is_not_given_are_named(cli, tagged, saved):
    content = json.loads(saved.read_text("utf-8"))
    content["texts"].append({"file": "songshi.txt", "fingerprint": "0"})
    write(saved, json.dumps(content))
    assert "corrections of songshi.txt are left out" in cli("correct", tagged, saved).err
    content["texts"][1]["file"] = tagged.name
    content["texts"][0]["file"] = "copy.txt"
    write(saved, "\ufeff" + json.dumps(content, indent=2).replace("\n", "\r\n"))
    assert "蘇軾" in cli("correct", tagged, saved).out


def test_line_breaks_may_stand_anywhere_in_the_file(tagged, saved):
    expected = guji_ner.correct(guji_ner.read(tagged), saved)
    write(saved, saved.read_text("utf-8").replace(", ", ",\n"))
    assert guji_ner.correct(guji_ner.read(tagged), saved) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 3', "upgrade"),
        ('"start": 5', '"start": 4', "in place of"),
        ('"start": 5', '"start": "5"', "a start before an end"),
        ('"label": "NS"', '"label": "O"', "a type is one word"),
        ('"label": "NS"', '"label": 1', "strings"),
        ('"start": 8, "end": 10, "name": "黃州"', '"start": 6, "end": 10', "overlap"),
        ('"start": 8, "end": 10, "name": "黃州"', '"start": 8, "end": 13', "runs on"),
        ('"rejected": [', '"rejected": [1, ', "list of objects"),
    ],
)
def test_a_damaged_file_is_refused(tagged, saved, old, new, message):
    write(saved, saved.read_text("utf-8").replace(old, new, 1))
    with pytest.raises(GujiNerError, match=rf"c\.json.*{message}"):
        guji_ner.correct(guji_ner.read(tagged), saved)


def test_the_arguments_in_the_wrong_order_are_explained(cli, tagged, saved):
    assert "holds corrections and no text" in cli("correct", saved, tagged, status=1).err


def test_neither_input_can_be_the_output(cli, tagged, saved):
    for path in tagged, saved:
        before = path.read_bytes()
        cli("correct", tagged, saved, "--output", path, "--overwrite", status=1)
        assert path.read_bytes() == before


def test_a_format_that_cannot_hold_decisions_says_so(cli, tagged, saved):
    said = cli("correct", tagged, saved, "--to", "conll").err
    assert "6 records of what a person decided" in said


def test_correct_starts_without_torch(tagged, saved):
    script = "import sys; from guji_ner.cli.main import main; main(sys.argv[1:])"
    script += "; assert 'torch' not in sys.modules"
    assert "decided" in python("-c", script, "correct", tagged, saved).stdout


def test_a_users_own_key_called_verdicts_passes_through(tmp_path):
    (document,) = guji_ner.read(write(tmp_path / "a.jsonl", '{"text": "斬", "verdicts": [1]}'))
    assert (document.extra, document.verdicts) == ({"verdicts": [1]}, ())


def test_running_text_leaves_out_spaces_and_selectors_and_finds_its_way_back():
    text = RunningText([Document(" 葛\U000e0100 洪"), Document(""), Document("字稚川")])
    assert text.text == "葛洪字稚川"
    assert (text.extent(0, 1, 3), text.extent(2, 1, 3)) == ((0, 1), (3, 5))
    assert list(text.pieces(0, 3)) == [(0, 1, 5), (2, 0, 1)]
