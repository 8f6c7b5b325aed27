import pytest
from helpers import write

from guji_ner import GujiNerError
from guji_ner.lists.name_lists import read_names, with_known_types

WHICH = "a heading row calls the names name, .*姓名.*their types type, .*類型"


@pytest.mark.parametrize("heading", ["person,kind", "人物,type"])
def test_an_unknown_heading_is_told_which_would_do(tmp_path, heading):
    path = write(tmp_path / "a.csv", f"{heading}\n杜甫,NR\n")
    with pytest.raises(GujiNerError, match=rf"a\.csv:1: .*{WHICH}"):
        with_known_types(read_names([path]), ["NR"])


def test_an_unknown_heading_of_the_types_is_reported(tmp_path, caplog):
    path = write(tmp_path / "a.csv", "name,kind\n杜甫,NR\n")
    assert with_known_types(read_names([path]), ["NR", "NS"]) == {"杜甫": ["NR", "NS"]}
    assert "a.csv:1: only the column of names is read; a heading row" in caplog.text


def test_a_type_may_be_typed_in_full_width(tmp_path):
    path = write(tmp_path / "a.txt", "杜甫　ＮＲ\n成都　ＮＳ\n")
    assert with_known_types(read_names([path]), ["NR", "NS"]) == {"杜甫": ["NR"], "成都": ["NS"]}


def test_a_title_may_be_a_heading_too(tmp_path):
    path = write(tmp_path / "a.csv", "人名,\nname,type\n杜甫,NR\n")
    assert with_known_types(read_names([path]), ["NR", "NS"]) == {"杜甫": ["NR"]}
