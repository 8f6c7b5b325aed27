import csv
import json
from dataclasses import replace

import openpyxl
import pytest
from corrected_text import predicted, rows_of, saved, saved_by_page, shown, verdicts
from helpers import write
from marked_text import book

import guji_ner
from guji_ner import GujiNerError
from guji_ner.corrections.cells import is_unchanged

TEXT = "<元豐三年>，蘇[軾]謫[黃州]，[大喜]。\n見王安石與[蘇洵蘇轍]。\n[帝]崩。\n[帝]崩。"
RIGHT = "<元豐三年>，[蘇軾]謫{黃州}，大喜。\n見[王安石]與[蘇洵][蘇轍]。\n[帝]崩。\n帝崩。"
CORRECTED = "元豐三年/T 蘇軾/NR! 黃州/NS! 王安石/NR! 蘇洵/NR! 蘇轍/NR! 帝/NR"


@pytest.fixture
def tagged(tmp_path):
    return guji_ner.read(predicted(TEXT, tmp_path / "tagged.jsonl"))


def edited(rows):
    date, shi, huangzhou, joy, both, emperor, last = rows
    return [
        {"name": "王安石", "type": "nr"},
        both | {"name": "蘇轍"},
        both | {"name": "蘇洵"},
        last | {"type": ""},
        joy | {"type": "O"},
        emperor,
        huangzhou | {"type": "ＮＳ "},
        shi | {"name": "蘇軾"},
        date,
    ]


@pytest.mark.parametrize(
    ("name", "encoding", "dialect"),
    [
        ("a.csv", "utf-8-sig", {}),
        ("a.CSV", "utf-8", {"delimiter": ";", "quoting": csv.QUOTE_ALL}),
        ("a.txt", "utf-16", {"delimiter": "\t"}),
        ("a.csv", "gb18030", {}),
    ],
)
def test_an_edited_table_corrects_however_it_is_saved(tagged, tmp_path, name, encoding, dialect):
    table = saved(edited(rows_of(tagged, tmp_path)), tmp_path / name, encoding, **dialect)
    result = guji_ner.correct(tagged, table, encoding=encoding)
    assert shown(result) == CORRECTED
    assert [len(document.verdicts) for document in result] == [1, 0, 0, 1]


def test_rows_that_name_the_file_otherwise_delete_nothing(tagged, tmp_path):
    rows = edited(rows_of(tagged, tmp_path))
    rows[0]["file"] = "tagged"
    table = saved([{"file": "Total", "score": "4.5"}, *rows], tmp_path / "a.csv")
    assert shown(guji_ner.correct(tagged, table)) == CORRECTED


def test_an_edited_workbook_corrects(tagged, tmp_path):
    guji_ner.write(tagged, tmp_path / "a.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "a.xlsx")
    workbook["mentions"]["F3"] = "蘇軾"
    workbook["mentions"]["D5"] = None
    workbook["dates"]["D2"] = "NO"
    workbook.save(tmp_path / "a.xlsx")
    result = guji_ner.correct(tagged, tmp_path / "a.xlsx")
    assert shown(result) == "元豐三年/NO! 蘇軾/NR! 黃州/NR 蘇洵蘇轍/NR 帝/NR 帝/NR"

    workbook["people"]["B2"] = "NS"
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(GujiNerError, match=r"people:2: the type of 帝 is edited here"):
        guji_ner.correct(tagged, tmp_path / "a.xlsx")


def test_a_table_fits_the_tei_file_although_its_offsets_differ(tagged, tmp_path):
    table = saved(edited(rows_of(tagged, tmp_path)), tmp_path / "a.csv")
    edition = guji_ner.read(predicted(TEXT, tmp_path / "tagged.xml"))
    result = guji_ner.correct(edition, table)
    assert shown(result) == CORRECTED
    assert result[0].verdicts[-1].start == result[0].text.rindex("帝")


def test_an_unedited_table_changes_nothing(tmp_path, caplog):
    tagged = predicted("=[李諤]字[士恢]，<開皇三年>至{長安}", tmp_path / "tagged.jsonl")
    people = write(tmp_path / "people.csv", "name,id\n李諤,007\n")
    resolved = guji_ner.resolve(guji_ner.read(tagged), people)
    rows = [row | {"id": row["id"].lstrip("0")} for row in rows_of(resolved, tmp_path)]
    table = saved(rows, tmp_path / "a.csv")
    assert "!" not in shown(guji_ner.correct(resolved, table))
    assert "changes nothing" in caplog.text
    assert "!" not in shown(guji_ner.correct(guji_ner.read(tagged), table))


def test_an_identity_or_a_date_in_a_table_is_a_persons(tmp_path):
    tagged = predicted("[李諤]字[士恢]，<開皇三年>卒", tmp_path / "tagged.jsonl")
    resolved = guji_ner.resolve(guji_ner.read(tagged))
    li, shihui, date = rows_of(resolved, tmp_path)
    rows = [li | {"id": "9"}, shihui | {"identity": "王士恢"}, date | {"to": "0583-06-01"}]
    corrected = guji_ner.correct(resolved, saved(rows, tmp_path / "a.csv"))
    li, shihui, date = guji_ner.resolve(corrected, afresh=True)[0].spans
    assert (li.extra["id"], shihui.extra["identity"]) == ("9", "王士恢")
    assert date.extra["to"] == "0583-06-01"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "蘇東坡"}, r"a\.csv:3: .* does not have"),
        ({"start": "5"}, "to move an edge, write the new name"),
        ({"name": "蘇", "before": "", "after": "", "start": "", "as_written": ""}, "any of 3"),
        ({"from": "1080-13-45"}, r"a\.csv:3: from is 1080-13-45, and there is no such day"),
        ({"from": "1400-01-01", "to": "1372-02-01"}, r"a\.csv:3: from, 1400-01-01, is after to"),
        ({"latitude": "north"}, "is no latitude"),
        ({"id": "1.2E+11"}, "has lost digits"),
        ({"year": "1080"}, "the year of 軾 is derived"),
        ({"name": ""}, "clear its type"),
        ({"as_written": "v1.W1tb"}, "its as_written has been changed"),
        ({"as_written": "v2.W1tb"}, "upgrade"),
        ({"from": "1/2/1080"}, "write from as"),
        ({"name": "軾謫黃"}, "overlap"),
    ],
)
def test_a_row_that_cannot_be_placed_is_named(tagged, tmp_path, change, message):
    rows = rows_of(tagged, tmp_path)
    rows[1] |= change
    with pytest.raises(GujiNerError, match=message):
        guji_ner.correct(tagged, saved(rows, tmp_path / "a.csv"))


def test_a_table_of_another_text_or_another_tagging_is_refused(tagged, tmp_path):
    other = guji_ner.read(predicted("[李白]遊{廬山}。", tmp_path / "libai.jsonl"))
    with pytest.raises(GujiNerError, match=r"libai\.jsonl were made on another text"):
        guji_ner.correct(tagged, saved(rows_of(other, tmp_path), tmp_path / "a.csv"))
    rows = [row | {"score": "0,9", "as_written": ""} for row in rows_of(tagged, tmp_path)]
    with pytest.raises(GujiNerError, match="another tagging"):
        guji_ner.correct(tagged, saved(rows, tmp_path / "a.csv"))


@pytest.mark.parametrize("record", [True, False])
def test_a_row_that_is_absent_deletes_nothing(tagged, tmp_path, record):
    row = rows_of(tagged, tmp_path)[2] | {"type": "NS"} | ({} if record else {"as_written": ""})
    result = guji_ner.correct(tagged, saved([row], tmp_path / "a.csv"))
    assert shown(result) == shown(tagged).replace("黃州/NR", "黃州/NS!")
    assert verdicts(result) == []


@pytest.mark.parametrize("record", [True, False])
def test_an_unedited_row_undoes_no_later_decision(tagged, tmp_path, record):
    rows = [row | ({} if record else {"as_written": ""}) for row in rows_of(tagged, tmp_path)]
    once = guji_ner.correct(tagged, saved(edited(rows), tmp_path / "a.csv"))
    rows[0]["type"] = "NO"
    twice = guji_ner.correct(once, saved(rows, tmp_path / "b.csv"))
    assert shown(twice) == CORRECTED.replace("元豐三年/T", "元豐三年/NO!")


def test_a_table_of_a_corrected_file_replaces_the_decisions_that_it_shows(tagged, tmp_path):
    first = saved(edited(rows_of(tagged, tmp_path)), tmp_path / "a.csv")
    once = guji_ner.correct(tagged, first)
    rows = rows_of(once, tmp_path)
    rows[1]["name"], rows[2]["type"] = "軾", "NB"
    second = saved([*rows, rows[2] | {"name": "大喜", "type": "NO"}], tmp_path / "b.csv")
    expected = CORRECTED.replace("蘇軾/NR! 黃州/NS!", "軾/NR! 黃州/NB! 大喜/NO!")
    assert shown(guji_ner.correct(once, second)) == expected
    assert shown(guji_ner.correct(tagged, second, first)) == expected


def test_a_table_fits_the_text_after_an_emendation(tagged, tmp_path):
    table = saved(edited(rows_of(tagged, tmp_path)), tmp_path / "a.csv")
    emended = predicted(TEXT.replace("謫", "謫居"), tmp_path / "emended.jsonl")
    assert shown(guji_ner.correct(guji_ner.read(emended), table)) == CORRECTED


@pytest.mark.parametrize(
    ("key", "written", "cells", "edits"),
    [
        ("id", "120000000041", ["1.2E+11", "1,2E+11", "120,000,000,041"], ["120000000042"]),
        ("id", "1234567890123456789", ["1234567890123450000"], ["1234567890123456780"]),
        ("id", "007", ["7", "7.0"], ["70", ""]),
        ("id", "3-12", ["12-Mar", "2027/3/12"], ["3-13"]),
        ("from", "1905-02-04", ["1905/2/4", "2/4/05", "04.02.1905", "4-Feb-05"], ["1905-04-02"]),
        ("from", "1905-02-04", ["1905年2月4日", "1905-02-04 00:00:00", "1862"], ["1905/4/2"]),
        ("from", "0583", ["583"], ["0584"]),
        ("latitude", "30.66129", ["30.661", "30,66129"], ["30.662", "31.04"]),
    ],
)
def test_what_a_spreadsheet_does_by_itself_is_no_edit(key, written, cells, edits):
    assert [cell for cell in [*cells, *edits] if is_unchanged(key, cell, written)] == cells


def test_an_export_of_a_selection_deletes_only_what_it_had(tagged, tmp_path):
    dates = [replace(d, spans=tuple(s for s in d.spans if s.label == "T")) for d in tagged]
    guji_ner.write(dates, tmp_path / "a.jsonl", "doccano")
    export = (tmp_path / "a.jsonl").read_text("utf-8").replace('[[0, 4, "T"]]', "[]")
    result = guji_ner.correct(tagged, write(tmp_path / "a.jsonl", export))
    assert shown(result) == shown(tagged).removeprefix("元豐三年/T ")


@pytest.mark.parametrize(("name", "form"), [("a.jsonl", "doccano"), ("a.ann", "brat")])
def test_an_export_gives_its_differences(tagged, tmp_path, name, form):
    guji_ner.write(book(RIGHT), tmp_path / name, form)
    result = guji_ner.correct(tagged, tmp_path / name)
    assert shown(result) == CORRECTED
    assert verdicts(result) == [("rejected", "大喜"), ("rejected", "帝")]


def test_the_tasks_submitted_in_label_studio_are_checked(tagged, tmp_path):
    guji_ner.write(book(RIGHT), tmp_path / "a.json", "label-studio")
    tasks = json.loads((tmp_path / "a.json").read_text("utf-8"))
    tasks[0]["annotations"] = tasks[0].pop("predictions")
    result = guji_ner.correct(tagged, write(tmp_path / "a.json", json.dumps(tasks)))
    assert shown(result) == "元豐三年/T! 蘇軾/NR! 黃州/NS! 蘇洵蘇轍/NR 帝/NR 帝/NR"
    assert ("checked", "元豐三年，蘇軾謫黃州，大喜。") in verdicts(result)


@pytest.mark.parametrize("scored", [True, False])
def test_tasks_that_nobody_has_submitted_are_no_corrections(tagged, tmp_path, scored):
    guji_ner.write(tagged if scored else book(RIGHT), tmp_path / "a.json", "label-studio")
    with pytest.raises(GujiNerError, match="only a model's predictions"):
        guji_ner.correct(tagged, tmp_path / "a.json")


def test_an_export_may_be_cut_into_sentences(tagged, tmp_path):
    guji_ner.write(book("<元豐三年>，[蘇軾]\n謫{黃州}，"), tmp_path / "a.conll")
    result = shown(guji_ner.correct(tagged, tmp_path / "a.conll"))
    assert result.startswith("元豐三年/T 蘇軾/NR! 黃州/NS! 大喜/NR ")


def test_an_export_of_another_text_is_refused(tagged, tmp_path):
    guji_ner.write(book(RIGHT.replace("見", "謁")), tmp_path / "a.jsonl", "doccano")
    with pytest.raises(GujiNerError, match=r"a\.jsonl:2: 謁王安石.*another text"):
        guji_ner.correct(tagged, tmp_path / "a.jsonl")


def test_a_corrected_file_hands_on_its_decisions_and_not_its_predictions(tagged, tmp_path):
    page = saved_by_page(tmp_path / "tagged.jsonl", tmp_path / "c.json", [("黃州", "NS")], ["大喜"])
    guji_ner.write(guji_ner.correct(tagged, page), tmp_path / "corrected.xml")
    other = predicted(
        "元豐三年，蘇軾謫黃州，[大喜]。\n[見]王安石與蘇洵蘇轍。\n帝崩。\n帝崩。",
        tmp_path / "o.jsonl",
    )
    result = guji_ner.correct(guji_ner.read(other), tmp_path / "corrected.xml")
    assert shown(result) == "黃州/NS! 見/NR"


@pytest.mark.parametrize("suffix", ["jsonl", "xml"])
def test_reading_marks_within_a_name_disturb_no_row(tmp_path, suffix):
    tagged = guji_ner.read(predicted("[蘇\u200b軾]謫㆓黃㆑[州]㆒。", tmp_path / f"a.{suffix}"))
    assert "!" not in shown(tagged)
    person, place = rows_of(tagged, tmp_path)
    table = saved([person | {"type": "NO"}, place | {"name": "黃州"}], tmp_path / "a.csv")
    assert shown(guji_ner.correct(tagged, table)) == "蘇\u200b軾/NO! 黃㆑州/NR!"
