import pytest
import xlsxwriter
from helpers import write
from marked_text import marked, resolved, values, with_keys

import guji_ner
from guji_ner import GujiNerError
from guji_ner.documents.keys import only_derived
from guji_ner.documents.variants import folded
from guji_ner.lists.authority import AuthorityList
from guji_ner.lists.sheets import read_sheets
from guji_ner.lists.spellings import spellings

LIST = """name,type,id,aliases,from,to,latitude,longitude,note,start
蘇軾,NR,3767,東坡; 子瞻,1037,1101,,,poet,x
王建,person,1,,767,830,,,,
王建,person,2,光圖,847,918,,,,
李贄,NR,9,,1527,1602,,,,
錢塘縣,place,P1,,,,30.25,120.17,,
新城,NS,P2,,-200,500,34.4,112.4,,
新城,NS,P3,,600,1200,30.0,119.7,,
刺史,NO,O1,,,,,,,
"""


@pytest.fixture
def linked(tmp_path):
    def run(text, content=LIST, name="list.csv", **settings):
        authority = [AuthorityList(write(tmp_path / name, content))]
        return resolved(text, authority=authority, **settings)

    return run


def test_every_mention_of_a_person_gets_the_rows_columns(linked):
    (document,) = linked("[苏轼]至。[轼]去。")
    assert only_derived(document.spans[1].extra) == {
        "identity": "苏轼",
        "id": "3767",
        "list": "list.csv",
        "aliases": "東坡; 子瞻",
        "list_from": "1037",
        "list_to": "1101",
        "note": "poet",
        "list_start": "x",
        "basis": "given name of 苏轼; in list.csv",
    }


def test_an_alias_joins_what_the_text_does_not(linked):
    assert values("identity", linked("[東坡]至。[蘇軾]去。")) == ["蘇軾", "蘇軾"]
    assert values("identity", linked("[東坡居士]至。")) == ["蘇軾"]
    assert values("id", linked("[張三]字[子瞻]。")) == [None, None]


def test_places_and_other_types_are_linked_by_type(linked):
    documents = linked("{錢塘}(刺史){蘇軾}")
    assert values("id", documents) == ["P1", "O1", None]
    assert (values("latitude", documents)[0], values("longitude", documents)[0]) == (30.25, 120.17)


def test_namesakes_are_settled_by_dates_or_an_alias_or_left_open(linked):
    assert values("id", linked("<天復三年>，[王建]至{新城}。")) == [None, "2", "P3"]
    assert values("id", linked("[王建]至。", years=(780, 800))) == ["1"]
    assert values("id", linked("[王建]字光圖，許人。")) == ["2"]
    keys = linked("[王建]至。")[0].spans[0].extra
    assert "id" not in keys
    assert [candidate["id"] for candidate in keys["candidates"]] == ["1", "2"]


def test_someone_born_long_after_the_text_is_only_a_candidate(linked):
    assert values("id", linked("<開皇三年>，[李贄]至。"), "NR") == [None]
    assert values("id", linked("<康熙三年>，讀[蘇軾]集。"), "NR") == ["3767"]


def test_a_given_id_stands_and_brings_its_row(linked):
    documents = linked(with_keys(marked("<天復三年>，[王建]至。[建]去。"), 1, id="1"))
    assert values("id", documents, "NR") == ["1", "1"]
    assert values("list_from", documents, "NR") == ["767", "767"]


def test_exports_of_cbdb_and_chgis_are_read_as_they_are(linked):
    cbdb = "c_personid\tc_name\tc_name_chn\tc_birthyear\tx_coord\ty_coord\n"
    cbdb += "3767\tSu Shi\t蘇軾\t0\t0\t0\n" * 2
    keys = linked("[蘇軾]", cbdb, "cbdb.tsv")[0].spans[0].extra
    assert (keys["id"], keys["c_name"], "latitude" in keys) == ("3767", "Su Shi", False)
    chgis = "SYS_ID,NAME_CH,BEG_YR,END_YR,X_COOR,Y_COOR\n40001,杭州,589,1128,120.2,30.3\n"
    assert values("longitude", linked("{杭州}", chgis)) == [120.2]


def test_a_gazetteers_own_types_pass_through(linked):
    assert values("list_type", linked("{錢塘}", "name,type\n錢塘,county\n")) == ["county"]


def test_a_list_as_a_european_spreadsheet_saves_it(linked):
    content = "\ufeffMy places;;\r\n;;\r\n Name ;Latitude;Longitude\r\n杭州 ;30,3;120,2\r\n;;\r\n"
    assert values("latitude", linked("{杭州}", content)) == [30.3]


@pytest.mark.parametrize(
    ("cell", "year"),
    [("1,037", 1037), ("1037.0", 1037), ("1037-01-08", 1037), ("約６００", 600), ("前145", -144),
     ("-144", -144), ("0", None), ("?", None)],
)  # fmt: skip
def test_years_as_people_write_them(tmp_path, cell, year):
    path = write(tmp_path / "list.csv", f'name,id,type,from\n王建,7.0,ＮＲ,"{cell}"\n')
    (entry,) = AuthorityList(path).entries("王建")
    assert (entry.first_year, entry.kind, entry.keys["id"]) == (year, "person", "7")


@pytest.mark.parametrize("nothing", ["#N/A", "#DIV/0!", "#NAME?", "NULL", "nan", "\\N"])
def test_what_stands_for_no_value_is_no_id_type_or_coordinate(tmp_path, nothing):
    content = "name,id,type,latitude,longitude\n王建" + f",{nothing}" * 4
    (entry,) = AuthorityList(write(tmp_path / "list.csv", content)).entries("王建")
    assert (entry.kind, entry.keys) == (None, {})


def test_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "list.xlsx") as workbook:
        workbook.add_worksheet("About").write(0, 0, "People of the Song")
        sheet = workbook.add_worksheet()
        sheet.write_row(1, 1, ["name", "id", "from"])
        sheet.write_row(2, 1, ["蘇軾", 3767, 1037])
    documents = resolved("[蘇軾]", authority=[AuthorityList(tmp_path / "list.xlsx")])
    assert (values("id", documents), values("list_from", documents)) == (["3767"], ["1037"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "who,id\n杭州,1\n", "needs a column headed one of: .*name"),
        ("a.csv", "name,id\n", "lists no name"),
        ("a.csv", "name,latitude\n杭州,120\n", r"a.csv .*row 2 .the latitude must .* not '120'"),
        ("a.csv", 'name,note\n杭州,"open\n蘇州,x\n', "quotation mark"),
        ("a.xlsx", "name\n杭州\n", "cannot be read as a spreadsheet"),
    ],
)
def test_a_bad_list_is_named_with_its_fault(linked, name, content, message):
    with pytest.raises(GujiNerError, match=message):
        linked("{杭州}", content, name)


def table(tmp_path, content):
    return AuthorityList(write(tmp_path / "list.csv", content))


def workbook(path, merged=(), **sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for cells in merged:
                sheet.merge_range(cells, "")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return AuthorityList(path)


def ids(authority, name):
    return [entry.id for entry in authority.entries(folded(name))]


@pytest.mark.parametrize("title", ["地名", "name,,", "人名,2024\n,,"])
def test_a_title_that_is_also_a_heading_is_not_taken_for_the_headings(tmp_path, title):
    assert ids(table(tmp_path, f"{title}\n姓名（必填）,编号\n杜甫,7\n"), "杜甫") == ["7"]


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_cell_merged_over_rows_stands_in_each_but_a_title_in_no_other_column(tmp_path):
    rows = [["人名"], ["id", "name", "alias"], [7, "杜甫", "子美"], [None, None, "少陵"]]
    authority = workbook(tmp_path / "a.xlsx", ["A1:C1", "A3:A4", "B3:B4"], people=rows)
    assert (ids(authority, "少陵"), authority.problems) == (["7"], [])
    assert read_sheets(authority.path, None, lambda row: "id" in row)["people"][3] == (
        "",
        "",
        "少陵",
    )


def test_every_sheet_is_read_or_named_and_is_a_list_of_its_own(tmp_path):
    sheets = {
        "唐": [["name", "id"], ["杜甫", 1]],
        "notes": [["made in 2020"]],
        "宋": [["id", "姓名"], [1, "陸游"]],
        "empty": [],
    }
    authority = workbook(tmp_path / "a.xlsx", **sheets)
    assert authority.problems == ["the sheet notes (no column is headed as the names)"]
    documents = resolved("[杜甫]與[陸游]", authority=[authority])
    assert values("list", documents) == ["a.xlsx (唐)", "a.xlsx (宋)"]
    assert values("identity", documents) == ["杜甫", "陸游"]


def test_rows_with_faults_are_named_and_the_rest_are_used(tmp_path):
    content = "name,id,lat,lon\n甲,1,120,30\n乙,2,30°15′N,120°30′E\n,3,,\n丁,1.2E+11,,\n戊,5,99,0\n"
    authority = table(tmp_path, content)
    assert [problem.partition(" (")[0] for problem in authority.problems] == [
        *("rows 2, 6", "row 4", "row 5")
    ]
    assert (authority.entries("甲"), authority.entries("乙")[0].point) == ([], (30.25, 120.5))


def test_a_column_without_a_heading_is_named(tmp_path):
    assert table(tmp_path, "人名\n杜甫,7\n").problems == ["column 2 (it has no heading)"]


def test_a_cell_may_be_long(tmp_path):
    assert ids(table(tmp_path, f"name,id,note\n杜甫,7,{'詩' * 200_000}\n"), "杜甫") == ["7"]


@pytest.mark.parametrize(
    ("cell", "sure", "doubtful"),
    [
        ("張淵(3)", ["張淵"], []),
        ("張淵 （又名張泉）", ["張淵", "張泉"], []),
        ("張淵【一作泉】", ["張淵", "張泉"], []),
        ("子淵(深)", ["子淵"], ["子深"]),
        ("王氏(張淵母)", [], ["王氏"]),
        ("[未詳]", ["未詳"], []),
        ("張\u200b淵", ["張淵"], []),
    ],
)
def test_brackets_hold_remarks_and_other_readings(cell, sure, doubtful):
    assert spellings(cell) == [(n, True) for n in sure] + [(n, False) for n in doubtful]


def test_every_column_of_other_names_is_read(tmp_path):
    authority = table(
        tmp_path, "姓名,id,字,號,c_alt_names\n陸游,4,務觀,放翁,渭南伯 (封; 爵);陸放翁\n"
    )
    assert [ids(authority, name) for name in ("務觀", "放翁", "渭南伯", "陸放翁")] == [["4"]] * 4
    assert ids(authority, "爵") == []


def test_a_type_in_capitals_limits_a_row_only_if_it_is_an_entity_type(linked):
    assert values("list_type", linked("{成都}", "name,type\n成都,ADM2\n")) == ["ADM2"]
    assert values("id", linked("{成都}", "name,type,id\n成都,NB,1\n")) == [None]


def test_a_list_of_places_by_its_headings_has_no_people(linked):
    assert values("id", linked("[高陽]至{高陽}", "c_addr_id,c_name_chn\n1,高陽\n")) == [None, "1"]


def test_each_run_says_once_what_came_of_each_list(cli, tmp_path):
    book = tmp_path / "book.jsonl"
    guji_ner.write([marked("[蘇軾]與[王建]至{錢塘}。"), marked("[蘇軾]至{汴京}。")], book)
    first = write(tmp_path / "first.csv", "name,id,lat\n蘇軾,1,\n某地,2,north\n")
    second = write(tmp_path / "second.csv", LIST)
    output = tmp_path / "resolved.jsonl"
    lines = [
        f"warning: {first}: of the text's names, 1 matched, 0 left open, 3 not found; "
        "it could not use row 3 (the latitude must be in degrees, not 'north')",
        f"{second}: of the text's names, 1 matched, 1 left open, 1 not found",
    ]
    flags = "--authority", first, "--authority", second
    assert cli("resolve", book, *flags, "--output", output).err.splitlines() == lines
    table_of_mentions = write(tmp_path / "a.csv", cli("convert", output, "--to", "csv").out)
    assert cli("correct", output, table_of_mentions).err.splitlines()[-2:] == lines


def test_lists_may_have_an_encoding_of_their_own(cli, tmp_path):
    guji_ner.write([marked("[陸游]")], tmp_path / "book.jsonl")
    (tmp_path / "list.csv").write_bytes("name,id\n陸游,41\n".encode("big5"))
    command = "resolve", tmp_path / "book.jsonl", "--authority", tmp_path / "list.csv"
    with pytest.raises(GujiNerError, match="with --list-encoding"):
        AuthorityList(tmp_path / "list.csv")
    assert '"id": "41"' in cli(*command, "--list-encoding", "big5").out
