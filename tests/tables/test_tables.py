import csv
import json

import networkx
import openpyxl
import pytest
from helpers import with_names, write
from marked_text import book, marked, resolved, with_keys

import guji_ner
from guji_ner.documents.marks import Pause

TEXT = """卷一
<開皇三年>，[李諤]字[士恢]，為(侍御史)，與[高熲]居{長安}。
<五年>，[諤]見[熲]。[蘇威]至。
卷二
[蘇威]在{洛陽}。"""


@pytest.fixture
def documents(tmp_path):
    places = "name,id,latitude,longitude,year,label\n長安,P1,34.27,108.9,-200,=1+1\n"
    return guji_ner.resolve(book(TEXT), write(tmp_path / "places.csv", places))


def written(documents, path, form=None):
    guji_ner.write(documents, path, form)
    return path


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_mention_has_its_identity_year_offsets_and_the_lists_columns(documents, tmp_path):
    table = rows(written(documents, tmp_path / "out.csv"))
    assert list(table[0])[:8] == "file reference layer type before name after score".split()
    short = next(row for row in table if row["name"] == "諤")
    assert (short["identity"], short["year"]) == ("李諤", "585")
    assert (short["line"], short["start"], short["end"]) == ("3", "3", "4")
    place = next(row for row in table if row["name"] == "長安")
    assert (place["id"], place["year"], place["list_year"]) == ("P1", "583", "'-200")
    assert place["list_label"] == "'=1+1"
    assert table[-1]["year"] == ""  # a heading has come between


def test_an_editions_mentions_have_its_headings_ids_and_offsets(tmp_path):
    tei = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><div><head>傳一</head>
    <p><date when="0583">開皇三年</date>，<persName key="A1">李諤</persName>至長<lb/>安。</p>
    </div></body></text></TEI>"""
    tagged = with_names(guji_ner.read(write(tmp_path / "a.xml", tei)), NS="長安")
    date, person, place = rows(written(tagged, tmp_path / "out.csv"))
    assert (date["from"], person["id"], person["year"]) == ("0583", "A1", "583")
    assert place["heading"] == "傳一"
    assert tei[int(place["start"]) : int(place["end"])] == "長<lb/>安"


def test_the_index_has_one_row_for_a_person(documents, tmp_path):
    first, *others = rows(written(documents, tmp_path / "out.csv", "index"))
    assert list(first)[:6] == "name type count files first_file first_reference".split()
    assert (first["name"], first["count"], first["forms"]) == ("李諤", "3", "李諤; 士恢; 諤")
    assert "諤" not in [row["name"] for row in others]


def test_across_files_full_names_are_one_person_and_bare_ones_are_not(tmp_path):
    both = resolved([*book("[蘇軾]見[安]。", "a.txt"), *book("[苏轼]見[安]。", "b.txt")])
    index = rows(written(both, tmp_path / "out.csv", "index"))
    assert [(row["name"], row["files"]) for row in index] == [
        ("蘇軾", "2"),
        ("安", "1"),
        ("安", "1"),
    ]


def test_a_workbook_keeps_text_as_text_and_sorts_dates(documents, tmp_path):
    earlier = resolved(book("<元狩四年>，[=霍去病]至。", "b.txt"))
    workbook = openpyxl.load_workbook(written([*documents, *earlier], tmp_path / "out.xlsx"))
    assert workbook.sheetnames[:4] == ["mentions", "people", "places", "dates"]

    def column(sheet, heading):
        return next(cells[1:] for cells in workbook[sheet].columns if cells[0].value == heading)

    assert [cell.value for cell in column("dates", "name")] == ["元狩四年", "開皇三年", "五年"]
    assert {cell.data_type for cell in column("people", "name") + column("dates", "from")} == {"s"}
    assert column("people", "name")[-1].value == "=霍去病"
    assert column("places", "latitude")[0].value == 34.27


@pytest.mark.parametrize(
    ("name", "read"), [("out.gexf", networkx.read_gexf), ("out.graphml", networkx.read_graphml)]
)
def test_people_are_tied_by_the_paragraphs_that_they_share(documents, tmp_path, name, read):
    graph = read(written(documents, tmp_path / name))
    assert dict(graph.nodes(data="mentions")) == {"李諤": 3, "高熲": 2, "蘇威": 2}
    assert graph["李諤"]["蘇威"]["weight"] == 1
    tie = graph["李諤"]["高熲"]
    assert (tie["weight"], tie["first_year"], tie["last_year"]) == (2, 583, 585)
    assert tie["references"] == "book.txt, line 2; book.txt, line 3"


def test_a_network_survives_markup_and_leaves_out_distant_pairs(tmp_path):
    document = marked("[李諤]與[高熲]" + "之" * 600 + "[蘇威]")
    document = with_keys(document, 0, identity="<a>&\x01", label="x", id="7")
    graph = networkx.read_gexf(written(resolved(document), tmp_path / "out.gexf"))
    assert list(graph.edges) == [("<a>&\ufffd", "高熲")]
    assert graph.nodes["<a>&\ufffd"]["authority_id"] == "7"


def test_a_map_has_a_point_for_each_located_place(documents, tmp_path, caplog):
    (feature,) = json.loads(written(documents, tmp_path / "out.geojson").read_bytes())["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [108.9, 34.27]}
    assert (feature["properties"]["name"], feature["properties"]["first_year"]) == ("長安", 583)
    assert "no coordinates" in caplog.text


def test_the_models_pauses_are_in_a_column_of_their_own(tmp_path):
    pauses = Pause(4, "，"), Pause(6, "、"), Pause(9, "。")
    guji_ner.write([marked("開皇三年[李諤][高熲]至", pauses=pauses)], tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        first, _ = csv.DictReader(file)
    assert (first["before"], first["after"]) == ("開皇三年", "高熲至")
    assert first["context"] == "開皇三年，【李諤】、高熲至。"
