import csv
import io
import json

import openpyxl
import pytest
from corrected_text import predicted, saved_by_page, shown, verdicts
from helpers import write
from marked_text import book

import guji_ner
from guji_ner import GujiNerError

TEXT = "<元豐三年>，蘇[軾]謫[黃州]，[大喜]。\n見王安石與[蘇洵蘇轍]。\n[帝]崩。\n[帝]崩。"
RIGHT = "<元豐三年>，[蘇軾]謫{黃州}，大喜。\n見[王安石]與[蘇洵][蘇轍]。\n[帝]崩。\n帝崩。"
CORRECTED = "元豐三年/T 蘇軾/NR! 黃州/NS! 王安石/NR! 蘇洵/NR! 蘇轍/NR! 帝/NR"


@pytest.fixture
def tagged(tmp_path):
    return guji_ner.read(predicted(TEXT, tmp_path / "tagged.jsonl"))


def rows_of(documents, tmp_path):
    guji_ner.write(documents, tmp_path / "made.csv", overwrite=True)
    with (tmp_path / "made.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def edited(rows):
    date, shi, huangzhou, _, both, emperor, last = rows
    return [
        {"name": "王安石", "type": "nr"},
        both | {"name": "蘇轍"},
        both | {"name": "蘇洵"},
        last | {"type": ""},
        emperor,
        huangzhou | {"type": "ＮＳ "},
        shi | {"name": "蘇軾"},
        date,
    ]


def saved(rows, path, encoding="utf-8", **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(
        text, dict.fromkeys(key for row in rows[::-1] for key in row), **dialect
    )
    writer.writeheader()
    writer.writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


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
    workbook["mentions"].delete_rows(5)
    workbook.save(tmp_path / "a.xlsx")
    result = guji_ner.correct(tagged, tmp_path / "a.xlsx")
    assert shown(result) == "元豐三年/T 蘇軾/NR! 黃州/NR 蘇洵蘇轍/NR 帝/NR 帝/NR"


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
    assert "lacks those that the table was made with" in caplog.text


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
        ({"name": "蘇", "before": "", "after": "", "start": ""}, "could be any of 3"),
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
    rows = [row | {"score": "0,9"} for row in rows_of(tagged, tmp_path)]
    with pytest.raises(GujiNerError, match="another tagging"):
        guji_ner.correct(tagged, saved(rows, tmp_path / "a.csv"))


def test_a_table_that_looks_like_a_selection_is_warned_of(tmp_path, caplog):
    tagged = guji_ner.read(predicted("[李白]遊" + "{廬山}" * 12, tmp_path / "tagged.jsonl"))
    guji_ner.correct(tagged, saved(rows_of(tagged, tmp_path)[:1], tmp_path / "a.csv"))
    assert "12 of the 13 entities" in caplog.text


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
