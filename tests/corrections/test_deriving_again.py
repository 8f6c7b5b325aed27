"""What is derived follows from what people decide, wherever they decide it."""

import json
import re
import shutil

import pytest
from corrected_text import predicted, rows_of, saved, shown
from helpers import ROOT, with_names, write

import guji_ner

TEXT = "<貞觀四年>，命[李靖]攻{定襄}。\n<五年>，[侯君集]出{雁門}。\n<明年>，[君集]還{長安}。"


@pytest.fixture
def resolved(tmp_path):
    places = write(tmp_path / "places.csv", "name,id,latitude,longitude\n長安,p1,34.3,108.9\n")
    return guji_ner.resolve(guji_ner.read(predicted(TEXT, tmp_path / "tang.jsonl")), places)


def said(documents):
    """For each name, its year, its identity or its id."""
    return {
        span.extra.get("word") or document.text[span.start : span.end]: (
            (span.first_day or "")[:4] or span.identity or span.id
        )
        for document in documents
        for span in document.spans
    }


def corrected(documents, folder, name, **cells):
    cells = {key.rstrip("_"): value for key, value in cells.items()}
    rows = [row | cells for row in rows_of(documents, folder) if row["name"] == name]
    return guji_ner.correct(documents, saved(rows, folder / "edited.csv"))


def through(documents, path, old="", new=""):
    """The documents after they were saved, edited by hand and opened again."""
    guji_ner.write(documents, path, overwrite=True)
    text = path.read_text("utf-8")
    assert re.search(old, text)
    return guji_ner.read(write(path, re.sub(old, new, text, count=1)))


def test_the_lines_of_a_tagged_text_are_resolved_as_one(resolved):
    assert said(resolved) == {
        "貞觀四年": "0630", "李靖": "李靖", "定襄": None, "五年": "0631", "侯君集": "侯君集",
        "雁門": None, "明年": "0632", "君集": "侯君集", "長安": "p1",
    }  # fmt: skip


def test_tag_and_then_resolve_gives_what_both_at_once_do(cli, tmp_path):
    text = write(tmp_path / "tang.txt", re.sub(r"[][<>{}]", "", TEXT))
    cli("tag", text, "--output", tmp_path / "tang.jsonl")
    table = cli("resolve", tmp_path / "tang.jsonl", "--to", "csv").out
    assert table == cli("tag", text, "--resolve", "--to", "csv").out
    assert ",0632-" in table


def test_the_records_of_a_corpus_stay_apart_after_tagging(cli, tmp_path):
    corpus = write(tmp_path / "a.jsonl", '{"text": "貞觀四年，滅突厥。"}\n{"text": "明年，卒。"}\n')
    cli("tag", corpus, "--output", tmp_path / "tagged.jsonl")
    assert said(guji_ner.resolve(guji_ner.read(tmp_path / "tagged.jsonl")))["明年"] is None


def test_later_dates_and_short_names_follow_a_decision(resolved, tmp_path):
    dated = corrected(resolved, tmp_path, "五年", from_="0640-02-01", to="0641-02-17")
    assert (said(dated)["明年"], said(dated)["長安"]) == ("0641", "p1")
    assert said(corrected(dated, tmp_path, "侯君集", identity="陳國公"))["君集"] == "陳國公"


@pytest.mark.parametrize("suffix", ["jsonl", "xml"])
def test_what_a_person_has_cleared_stays_cleared(resolved, tmp_path, suffix):
    cleared = corrected(
        corrected(resolved, tmp_path, "明年", from_="", to=""), tmp_path, "長安", id=""
    )
    again = guji_ner.resolve(through(cleared, tmp_path / f"a.{suffix}"))
    assert said(again) == said(resolved) | {"明年": None, "長安": None}


def test_coordinates_are_taken_and_go_with_the_id(resolved, tmp_path):
    moved = corrected(resolved, tmp_path, "長安", latitude="34,26")
    place = through(moved, tmp_path / "a.xml")[0].spans[-1]
    assert (place.extra["latitude"], place.extra["longitude"], place.id) == (34.26, 108.9, "p1")
    for documents in resolved, moved:
        place = corrected(documents, tmp_path, "長安", id="p9")[-1].spans[-1]
        assert (place.id, place.extra.get("latitude")) == ("p9", None)


def test_a_better_list_goes_first_and_a_missing_one_costs_no_id(resolved, tmp_path, caplog):
    (tmp_path / "places.csv").unlink()
    assert said(corrected(resolved, tmp_path, "雁門", type="NO"))["長安"] == "p1"
    assert "places.csv, which is not here" in caplog.text
    better = write(tmp_path / "better.csv", "name,id\n長安,p9\n")
    assert said(guji_ner.resolve(resolved, better))["長安"] == "p9"


def test_a_person_is_set_in_a_file_that_was_never_resolved(resolved, tmp_path):
    rows = [row | {"identity": "李藥師"} for row in rows_of(resolved, tmp_path)[1:2]]
    result = guji_ner.correct(
        guji_ner.read(tmp_path / "tang.jsonl"), saved(rows, tmp_path / "a.csv")
    )
    assert {name: value for name, value in said(result).items() if value} == {"李靖": "李藥師"}


@pytest.mark.parametrize(
    ("suffix", "old", "new", "changed"),
    [
        ("jsonl", '"identity": "李靖"', '"identity": "李藥師"', {"李靖": "李藥師"}),
        ("xml", 'key="李靖"', 'key="李藥師"', {"李靖": "李藥師"}),
        ("jsonl", '"id": "p1", ', "", {"長安": None}),
        ("xml", ' key="p1"', "", {"長安": None}),
    ],
)
def test_an_edit_by_hand_outlasts_tagging_and_resolving(
    resolved, tmp_path, suffix, old, new, changed
):
    edited = through(resolved, tmp_path / f"a.{suffix}", old, new)
    assert said(guji_ner.resolve(edited)) == said(resolved) | changed
    assert said(guji_ner.resolve(with_names(edited, NO="命"), afresh=True)) == changed | {
        "命": None
    }


def test_an_element_that_is_changed_by_hand_is_a_decision(resolved, tmp_path):
    old, new = "<persName([^>]*>李靖)</persName>", r"<placeName\1</placeName>"
    again = with_names(through(resolved, tmp_path / "a.xml", old, new), NR="李靖")
    assert shown(through(again, tmp_path / "b.xml")) == "李靖/NS!"


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ('"label": "NR"', '"label": "NO"', "李靖/NO"),
        (r'"spans": \[', '"spans": [{"start": 0, "end": 2, "label": "T"}, ', "貞觀/T!"),
    ],
)
def test_a_span_that_is_changed_by_hand_outlasts_tagging(cli, tmp_path, old, new, kept):
    text = write(tmp_path / "tang.txt", re.sub(r"[][<>{}]", "", TEXT))
    cli("tag", text, "--entity-types", "NR", "--output", tmp_path / "a.jsonl")
    edited = through(guji_ner.read(tmp_path / "a.jsonl"), tmp_path / "a.jsonl", old, new)
    edited = through(guji_ner.resolve(edited), tmp_path / "b.jsonl")
    assert shown(with_names(edited, NS="長安")) == f"{kept} 長安/NS"


def test_the_workbook_of_a_corrected_file_can_be_edited_again(resolved, tmp_path, caplog):
    once = corrected(resolved, tmp_path, "雁門", type="NO")
    guji_ner.write(once, tmp_path / "a.xlsx")
    assert guji_ner.correct(once, tmp_path / "a.xlsx") == once
    assert "changes nothing" in caplog.text


@pytest.mark.parametrize("name", ["a.xml", "a.jsonl"])
def test_a_date_follows_an_emendation_in_any_command(cli, resolved, tmp_path, name):
    emended = through(resolved, tmp_path / name, "貞觀四年(?=[<，])", "永徽四年")
    assert said(guji_ner.resolve(emended))["明年"] == "0655"
    assert ",0655-" in cli("convert", tmp_path / name, "--to", "csv").out


@pytest.mark.parametrize("name", ["resolved.jsonl", "resolved.xml"])
def test_a_file_that_release_1_resolved_is_derived_again_and_keeps_its_ids(tmp_path, name):
    """The list that gave the ids is not recorded in these files, which are never made again."""
    documents = guji_ner.read(ROOT / "tests/corrections/version-1" / name)
    assert said(documents)["明年"] == "0632"
    result = corrected(documents, tmp_path, "五年", from_="0640-02-01", to="0641-02-17")
    result = guji_ner.resolve(through(result, tmp_path / name))
    assert (said(result)["明年"], said(result)["長安"], said(result)["李靖"]) == (
        "0641",
        "p1",
        "李藥師",
    )


def test_a_table_of_release_1_corrects_the_file_that_it_was_made_from(tmp_path):
    folder = shutil.copytree(ROOT / "tests/corrections/version-1", tmp_path / "copy")
    table = folder / "resolved.csv"
    write(
        table,
        table.read_text("utf-8").replace(",侯君集,", ",陳國公,").replace("陳國公,出", "侯君集,出"),
    )
    assert (
        said(guji_ner.correct(guji_ner.read(folder / "resolved.jsonl"), table))["君集"] == "陳國公"
    )
    unresolved = guji_ner.read(predicted(TEXT, tmp_path / "tang.jsonl"))
    with pytest.raises(guji_ner.GujiNerError, match="cannot be told from ours"):
        guji_ner.correct(unresolved, table)


def test_the_files_of_format_version_2_open(tmp_path):
    folder = ROOT / "tests/corrections/version-2"
    tagged = guji_ner.read(predicted(TEXT, tmp_path / "tang.jsonl"))
    for name in "corrected.jsonl", "corrected.xml", "saved.json", "edited.csv":
        result = guji_ner.correct(tagged, folder / name)
        assert shown(result).startswith("貞觀四年/T 李靖/NR! 五年/T 侯君集/NR 雁門/NO!")
        assert said(result)["李靖"] == "李藥師"
    record = json.loads((folder / "corrected.jsonl").read_text("utf-8").splitlines()[0])
    assert record["verdicts"]["rejected"] == [[9, 11]]
    assert said(guji_ner.read(folder / "corrected.xml"))["明年"] == "0632"
