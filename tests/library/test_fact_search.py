import pytest
from marked_text import marked

import guji_ner
from guji_ner.cli.main import main
from guji_ner.documents.marks import Fact
from guji_ner.library.fact_search import CERTAINTY, find_facts, find_holders
from guji_ner.library.search import Query


def in_year(year):
    return {"from": f"{year:04}-02-01", "to": f"{year:04}-12-31"}


@pytest.fixture
def library(tmp_path):
    bounds = {"not_before": "0810-02-01", "not_after": "0830-02-01"}
    facts = (
        Fact(3, 7, "白居易", "office", "杭州刺史", in_year(822)),
        Fact(7, 11, "白居易", "office", "蘇州刺史", in_year(825)),
        Fact(11, 15, "元藇", "office", "杭州刺史", bounds),
        Fact(15, 19, "李泌", "office", "杭州刺史"),
    )
    text = marked("[白居易]杭州刺史蘇州刺史杭州刺史杭州刺史", facts=facts)
    guji_ner.write([text], tmp_path / "a.sqlite")
    return tmp_path / "a.sqlite"


@pytest.mark.parametrize(
    ("years", "holders"),
    [
        ((822, 822), {"元藇": "perhaps", "白居易": "yes"}),
        ((824, 824), {"元藇": "perhaps", "白居易": "perhaps"}),
        ((826, 829), {"元藇": "perhaps"}),
        ((800, 850), {"元藇": "yes", "白居易": "yes"}),
        ((831, 900), {}),
    ],
)
def test_a_post_may_last_until_the_next_one(library, years, holders):
    found = find_holders(Query("杭州刺史", years=years), library)
    assert {row["person"]: row[CERTAINTY] for row in found.rows} == holders
    assert found.undated == 1


def test_offices_by_part_of_their_name_and_facts_by_person(library, capsys):
    assert [row["value"] for row in find_holders(Query("苏州"), library).rows] == ["蘇州刺史"]
    assert len(find_facts(Query("白居易"), library).rows) == 2
    assert main(["find", "杭州刺史", str(library), "--holders"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split("\t")[3] for line in lines[:3]] == [
        "not before 810, not after 830",
        "822",
        "",
    ]
    assert lines[3] == "3 facts in 1 file"
