from dataclasses import replace

import openpyxl
import pytest
from corrected_text import predicted, saved
from marked_text import book
from tables_of_facts import LIFE, rows_of

import guji_ner
from guji_ner import GujiNerError
from guji_ner.documents.retagging import retagged


@pytest.fixture
def tagged(tmp_path):
    return list(guji_ner.resolve(guji_ner.read(predicted(LIFE, tmp_path / "tagged.jsonl"))))


def edited(documents, table, path, cell, /, **cells):
    rows = rows_of(documents, table, path.parent)
    return saved([row | cells if cell in row.values() else row for row in rows], path)


def offices(documents):
    return [f"{f.person} {f.value}" for d in documents for f in d.facts if f.kind == "office"]


def test_a_rejection_and_a_change_outlast_saving_deriving_and_merging(tagged, tmp_path):
    rejection = edited(tagged, "facts", tmp_path / "a.csv", "華州推官", value="")
    change = edited(tagged, "appointments", tmp_path / "b.csv", "著作佐郎", holder="張文禮")
    expected = ["張文禮 大理寺丞", "張文禮 著作佐郎", "張守真 知臨海縣"]
    corrected = guji_ner.correct(tagged, rejection, change)
    assert offices(corrected) == expected
    assert offices(guji_ner.correct(corrected, change, rejection)) == expected
    for name in "c.jsonl", "c.xml":
        guji_ner.write(corrected, tmp_path / name)
        assert offices(guji_ner.read(tmp_path / name)) == expected
        assert offices(guji_ner.resolve(guji_ner.read(tmp_path / name))) == expected


def test_a_changed_fact_stays_when_a_new_model_finds_nothing(tagged, tmp_path):
    change = edited(tagged, "facts", tmp_path / "a.csv", "華州推官", value="華州軍事推官")
    corrected = guji_ner.correct(tagged, change)
    again = [retagged(each, [replace(each, spans=())]) for each in corrected]
    assert "張守真 華州軍事推官" in offices(guji_ner.resolve(again))


def test_a_later_table_replaces_the_change_that_it_shows(tagged, tmp_path):
    first = edited(tagged, "facts", tmp_path / "a.csv", "華州推官", value="推官")
    once = guji_ner.correct(tagged, first)
    second = edited(once, "facts", tmp_path / "b.csv", "推官", value="判官")
    for files in [first, second], [second, first], [second]:
        assert "張守真 判官" in offices(guji_ner.correct(tagged, *files))


def test_a_rejection_conflicts_with_a_change_until_one_is_preferred(tagged, tmp_path):
    rejection = edited(tagged, "facts", tmp_path / "a.csv", "華州推官", value="")
    change = edited(tagged, "facts", tmp_path / "b.csv", "華州推官", verb="除")
    with pytest.raises(GujiNerError, match=r"華州推官 states no office in .*a.csv"):
        guji_ner.correct(tagged, rejection, change)
    for preferred in rejection, change:
        corrected = guji_ner.correct(tagged, rejection, change, prefer=[preferred])
        assert ("張守真 華州推官" in offices(corrected)) == (preferred == change)


def test_a_date_that_is_typed_replaces_the_derived_one(tagged, tmp_path):
    dates = {"from": "1001-03-02", "to": "1001-03-02"}
    table = edited(tagged, "appointments", tmp_path / "a.csv", "華州推官", **dates)
    (fact,) = (f for d in guji_ner.correct(tagged, table) for f in d.facts if f.value == "華州推官")
    assert fact.keys == {"verb": "授", "place": "華州", "decided": True, **dates}


def test_facts_follow_a_corrected_identity(tagged, tmp_path):
    rows = rows_of(tagged, "csv", tmp_path)
    table = saved([rows[0] | {"identity": "張守珍"}], tmp_path / "a.csv")
    assert "張守珍 華州推官" in offices(guji_ner.correct(tagged, table))


@pytest.mark.parametrize(
    ("table", "value", "cells", "message"),
    [
        ("facts", "華州推官", {"year": "1003"}, "a.csv:7: the year cannot be changed; edit from"),
        ("facts", "華州推官", {"kind": "honour"}, "the kind cannot be changed"),
        ("facts", "華州推官", {"person": ""}, "the person is empty"),
        ("facts", "華州推官", {"as_written": ""}, "a.csv:7: this row has no as_written"),
        ("facts", "華州推官", {"from": "1030-01-01"}, "from is later than to"),
        ("facts", "father", {"relation": "dad"}, "it is one of father, mother"),
        ("facts", "age", {"value": "五十"}, "an age is a whole number"),
        ("lives", "元素", {"died": "1021"}, "a.csv:2: the died of 張守真 is edited here"),
    ],
)
def test_an_edit_that_cannot_be_kept_is_refused_by_row(
    tagged, tmp_path, table, value, cells, message
):
    with pytest.raises(GujiNerError, match=message):
        guji_ner.correct(tagged, edited(tagged, table, tmp_path / "a.csv", value, **cells))


def test_a_workbook_is_read_on_every_sheet_and_changes_nothing_unedited(tagged, tmp_path):
    path = tmp_path / "a.xlsx"
    guji_ner.write(tagged, path)
    assert guji_ner.correct(tagged, path) == tagged
    workbook = openpyxl.load_workbook(path)
    workbook["appointments"]["C3"] = None
    workbook["facts"]["C2"] = "元禮"
    workbook.save(path)
    corrected = guji_ner.correct(tagged, path)
    assert "張守真 華州推官" not in offices(corrected)
    assert corrected[0].facts[0].value == "元禮"


def test_an_edit_finds_its_words_after_an_emendation(tagged, tmp_path):
    table = edited(tagged, "facts", tmp_path / "a.csv", "知臨海縣", value="")
    emended = guji_ner.resolve(book(LIFE.replace("人。", "人也，世為農家。")))
    assert offices(guji_ner.correct(list(emended), table))[-1] == "張守真 著作佐郎"


@pytest.mark.parametrize(("value", "found"), [("華州軍事推官", ["張守真 華州軍事推官"]), ("", [])])
def test_a_fact_that_is_edited_in_json_lines_is_a_decision(tagged, tmp_path, value, found):
    guji_ner.write(tagged, path := tmp_path / "a.jsonl")
    saved = path.read_text("utf-8")
    path.write_text(saved.replace('"value": "華州推官"', f'"value": "{value}"'), "utf-8")
    guji_ner.write(guji_ner.resolve(guji_ner.read(path)), tmp_path / "b.jsonl")
    again = offices(guji_ner.resolve(guji_ner.read(tmp_path / "b.jsonl")))
    assert [each for each in again if "華州" in each] == found
    assert len(again) == len(offices(tagged)) - 1 + len(found)
