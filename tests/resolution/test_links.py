import csv
import io

import pytest
from helpers import write
from marked_text import marked, resolved, values, with_keys

import guji_ner
from guji_ner.lists.authority import AuthorityList

PLACES = """c_addr_id,c_name_chn,c_firstyear,c_lastyear,c_admin_type,y_coord,x_coord
1,杭州,589,1128,Zhou,30.29,120.17
2,杭州府,1368,1911,Fu,30.29,120.17
3,新城,600,1911,Xian,29.97,119.73
4,新城,600,1911,Xian,39.25,115.98
5,涿州,769,1911,Zhou,39.49,115.97
6,易州,600,1911,Zhou,39.35,115.50
7,常山,600,1911,Xian,28.90,118.51
8,潞州,618,959,Zhou,36.18,113.10
9,潞州,758,907,Zhou,,
10,潞州,960,1126,Zhou,36.18,113.10
11,唐,600,1911,Xian,38.75,114.98
12,河東,600,1911,Xian,34.84,110.33
13,河東道,627,959,Dao,,
"""


@pytest.fixture
def linked(tmp_path):
    def run(text, *contents, **settings):
        paths = [write(tmp_path / f"{n}.csv", each) for n, each in enumerate(contents or [PLACES])]
        return resolved(text, authority=list(map(AuthorityList, paths)), **settings)

    return run


def places(documents, key="id"):
    return values(key, documents, "NS")


def test_a_row_of_other_years_is_no_match_even_if_it_is_the_only_one(linked):
    assert places(linked("<乾隆五年>，至{杭州}、{潞州}。")) == ["2", None]
    assert places(linked("<開皇十年>，置{杭州}。<乾隆五年>，至{杭州}、{潞州}。")) == [
        "1",
        "2",
        None,
    ]


def test_a_later_list_is_asked_if_the_first_has_the_name_only_for_other_years(linked):
    assert places(linked("<乾隆五年>，至{潞州}。", PLACES, "name,id\n潞州,x\n")) == ["x"]


def test_the_place_just_before_chooses_among_namesakes(linked):
    documents = linked("<元豐三年>，{涿州}、{易州}亂。某，{杭州}{新城}人。")
    assert places(documents) == ["5", "6", "1", "3"]
    assert places(documents, "basis")[-1] == "in 0.csv, near 杭州"


def test_a_row_may_name_the_place_that_holds_it(linked):
    content = "name,id,parent\n新城,1,保定府\n新城（杭州）,2,\n"
    assert places(linked("{杭州}{新城}人，徙{保定}之{新城}。", content)) == [None, "2", None, "1"]


def test_the_other_places_choose_among_namesakes_unless_they_are_far_from_all(linked):
    assert places(linked("<元豐三年>，攻{新城}，遂下{涿州}。")) == ["4", "5"]
    assert places(linked("<元豐三年>，攻{新城}，遂下{潞州}。")) == [None, "10"]
    assert places(linked("<元豐三年>，攻{新城}。")) == [None]


def test_a_place_that_is_listed_again_without_coordinates_is_one_place(linked):
    assert places(linked("<貞元三年>，至{潞州}。"), "latitude") == [36.18]
    assert places(linked("{潞州}", "name,id,lat,lon\n潞州,1,36,113\n潞州,2,,\n")) == [None]


def test_without_a_date_rows_at_one_spot_give_the_spot_but_no_id(linked):
    documents = linked("至{潞州}。")
    assert (places(documents), places(documents, "longitude")) == ([None], [113.1])


def test_the_words_after_a_name_say_whether_it_is_a_county(linked):
    text = "<貞元三年>，{常山}太守卒，{常山}令卒，{常山縣}水。{唐}亡。{河東}亂，{河東}觀察使至。"
    assert places(linked(text)) == [None, "7", "7", None, None, "13"]


def test_an_exact_spelling_goes_first_unless_the_text_is_simplified(linked):
    content = "name,id\n鬱州,1\n郁州,2\n遼東,3\n"
    assert places(linked("軍還{郁州}、{鬱州}。", content)) == ["2", "1"]
    assert places(linked("军还{郁州}。", content)) == [None]


def test_two_traditional_characters_that_simplify_alike_are_no_match(linked):
    assert values("id", linked("[趙乾]為將。", "name,id\n趙幹,1\n")) == [None]
    assert values("id", linked("[赵干]为将。", "name,id\n趙幹,1\n")) == ["1"]
    assert values("id", linked("[趙乾]為將。", "name,id\n赵干,1\n")) == ["1"]


@pytest.mark.parametrize(("text", "listed"), [("馀姚", "餘姚"), ("锺离", "鍾離"), ("巨鹿", "钜鹿")])
def test_second_simplified_forms_fold_too(linked, text, listed):
    assert places(linked(f"{{{text}}}", f"name,id\n{listed},1\n")) == ["1"]


def test_someone_long_dead_is_meant_only_if_the_text_looks_back(linked):
    content = "name,id,from,to\n王建,1,767,830\n"
    assert values("id", linked("<洪武九年>，[王建]至。", content), "NR") == [None]
    assert values("id", linked("<洪武九年>，誦[王建]詩。", content), "NR") == ["1"]


def test_one_of_many_wives_needs_her_husband_in_the_text(linked):
    content = "name,id\n周氏(顧昌妻),1\n周氏(李四母),2\n"
    assert values("id", linked("[周氏]卒。", content)) == [None]
    assert values("id", linked("[顧昌]妻[周氏]卒。", content)) == [None, "1"]


def test_equal_ids_in_two_lists_are_two_things(linked, tmp_path):
    documents = linked("[杜甫]贈[李白]。", "name,id\n杜甫,1\n", "name,id\n李白,1\n")
    guji_ner.write(documents, tmp_path / "index.csv", "index")
    rows = csv.DictReader(io.StringIO((tmp_path / "index.csv").read_text("utf-8-sig")))
    assert [(row["name"], row["list"]) for row in rows] == [("杜甫", "0.csv"), ("李白", "1.csv")]


def test_a_given_id_brings_its_own_row_from_any_list_and_under_any_name(linked):
    other = "name,id,lat,lon\n臨安,x9,31,121\n"
    text = with_keys(marked("<元豐三年>，至{杭州}。"), 1, id="x9")
    assert places(linked(text, PLACES, other), "latitude") == [31]
    assert places(linked(text, PLACES), "latitude") == [None]


def test_a_given_id_that_two_lists_have_brings_the_row_with_the_name_or_none(linked):
    lists = "name,id,note\n蘇州,1,a\n", "name,id,note\n杭州,1,b\n"
    assert places(linked(with_keys(marked("{杭州}"), 0, id="1"), *lists), "note") == ["b"]
    assert places(linked(with_keys(marked("{臨安}"), 0, id="1"), *lists), "note") == [None]


def test_a_cleared_id_stays_cleared_and_a_new_list_goes_first(linked, tmp_path):
    documents = linked("<元豐三年>，至{杭州}、{涿州}。")
    guji_ner.write(documents, tmp_path / "table.csv")
    table = (tmp_path / "table.csv").read_text("utf-8-sig").replace(",,1,,", ",,,,", 1)
    corrected = guji_ner.correct(documents, write(tmp_path / "edited.csv", table))
    better = write(tmp_path / "better.csv", "name,id,lat,lon\n杭州,h,1,1\n涿州,z,2,2\n")
    again = guji_ner.resolve(corrected, better)
    assert (places(again), places(again, "latitude")) == ([None, "z"], [None, 2])


def test_at_one_spot_a_name_is_the_prefecture_unless_the_text_says_county(linked):
    content = "name,id,type,lat,lon\n太原,county,Xian,37.9,112.6\n太原府,fu,Fu,37.9,112.6\n"
    assert places(linked("振{太原}饑，{太原}令卒。", content)) == ["fu", "county"]


def test_a_tomb_is_not_its_garrison_nor_a_region_its_governors_seat(linked):
    content = "name,id\n昭陵衛,1\n河東節度,2\n"
    text = "葬於{昭陵}。{河東}亂，{河東}節度使至。"
    assert places(linked(text, content)) == [None, None, "2"]


def test_a_row_of_a_rival_state_needs_a_neighbour(linked):
    content = "name,id,from,to,lat,lon\n成州,liao,908,1121,42,121\n懿州,y,908,1121,42.4,122\n"
    assert places(linked("<淳化五年>，領{成州}刺史。", content)) == [None]
    assert places(linked("<淳化五年>，攻{成州}、{懿州}。", content)) == ["liao", "y"]
    assert places(linked("<統和十二年>，領{成州}刺史。", content)) == ["liao"]
