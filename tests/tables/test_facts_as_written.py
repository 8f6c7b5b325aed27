import itertools

import networkx
import openpyxl
import pytest
from marked_text import book, resolved
from tables_of_facts import LIFE, rows_of
from tei_schema import assert_valid_tei

import guji_ner
from guji_ner.documents.running_text import RunningText


@pytest.fixture
def life():
    return resolved(book(LIFE))


def test_a_life_is_one_row_with_a_reference_for_each_value(life, tmp_path):
    (row,) = rows_of(life, "lives", tmp_path)
    shown = [row[key] for key in ("person", "courtesy", "origin", "born", "died", "age", "father")]
    assert shown == ["張守真", "元素", "青州益都", "965 (from the age)", "1020", "56", "張文禮"]
    assert (row["father_reference"], row["died_reference"]) == ("line 1", "line 2")


def test_an_appointment_in_a_month_has_both_ends_of_the_month(life, tmp_path):
    row = rows_of(life, "appointments", tmp_path)[-1]
    assert [row[key] for key in ("holder", "verb", "office", "place", "precision", "year")] == [
        *("張守真", "遷", "知臨海縣", "臨海縣", "month", "1005")
    ]
    assert row["from"] < row["to"]


def test_a_workbook_has_the_three_sheets(life, tmp_path):
    guji_ner.write(life, tmp_path / "a.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert workbook.sheetnames[-3:] == ["lives", "appointments", "facts"]
    assert workbook["facts"].max_row == 1 + sum(len(each.facts) for each in life)


def test_a_table_of_an_unresolved_text_says_why_it_is_empty(tmp_path, caplog):
    assert rows_of(book(LIFE), "facts", tmp_path) == []
    assert caplog.text.count("no facts until it is resolved") == 1


@pytest.mark.parametrize("form", ["gexf", "graphml"])
def test_a_network_says_who_is_whose_father(life, tmp_path, form):
    guji_ner.write(life, tmp_path / f"a.{form}")
    tie = getattr(networkx, f"read_{form}")(tmp_path / f"a.{form}").edges["張守真", "張文禮"]
    assert (tie["relation"], tie["relative"], tie["term"]) == ("father", "張文禮", "父")


def test_tei_has_one_list_of_people_that_is_no_running_text(life, tmp_path):
    first, second, third = (tmp_path / f"{name}.xml" for name in "abc")
    guji_ner.write(life, first)
    guji_ner.write(guji_ner.resolve(guji_ner.read(first)), second)
    guji_ner.write(guji_ner.read(second), third)
    text = second.read_text("utf-8")
    assert third.read_text("utf-8") == text
    assert text.count("<listPerson>") == 1
    assert 'name="father" active="#guji-ner-person-2" passive="#guji-ner-person-1"' in text
    assert RunningText(guji_ner.read(second)).text == RunningText(life).text
    assert_valid_tei(first)
    assert_valid_tei(second)


def test_a_bare_division_gets_its_list_at_the_end(tmp_path):
    source = (
        '<t:div xmlns:t="http://www.tei-c.org/ns/1.0"><t:p><t:persName>張守真</t:persName>，字元素，'
        "<t:placeName>青州</t:placeName>人。</t:p></t:div>"
    )
    paths = [tmp_path / f"{name}.xml" for name in "abc"]
    paths[0].write_text(source, "utf-8")
    for before, after in itertools.pairwise(paths):
        guji_ner.write(guji_ner.resolve(guji_ner.read(before)), after)
    text = paths[2].read_text("utf-8")
    assert text.count("<t:listPerson>") == 1
    assert "</t:listPerson></t:div></t:div>" in text
    assert RunningText(guji_ner.read(paths[2])).text == "張守真，字元素，青州人。"
