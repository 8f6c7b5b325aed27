import pytest
import xlsxwriter
from helpers import write
from marked_text import marked, resolved, values, with_keys

from guji_ner import GujiNerError
from guji_ner.documents.keys import only_derived
from guji_ner.lists.authority import AuthorityList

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
        ("a.csv", "name,latitude\n杭州,120\n", "a.csv:2: the latitude must be .* not '120'"),
        ("a.csv", 'name,note\n杭州,"open\n蘇州,x\n', "quotation mark"),
        ("a.xlsx", "name\n杭州\n", "cannot be read as a spreadsheet"),
    ],
)
def test_a_bad_list_is_named_with_its_fault(linked, name, content, message):
    with pytest.raises(GujiNerError, match=message):
        linked("{杭州}", content, name)
