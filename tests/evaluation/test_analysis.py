import json

import pytest
from helpers import columns, write
from hypothesis import given
from hypothesis import strategies as st

from guji_ner.documents.document import Document, read_tags
from guji_ner.evaluation.analysis import analyse
from guji_ner.tags import tag_names

TEXTS = "蘇軾為太守", "王安石至蜀也", "長安令來"
GOLD = columns(
    *zip(
        TEXTS, ["B-NR E-NR O B-NO E-NO", "B-NR M-NR E-NR O S-NS O", "B-NO M-NO E-NO O"], strict=True
    )
)
PREDICTED = columns(
    *zip(TEXTS, ["B-NR E-NR O B-T E-T", "O B-NR E-NR O O S-T", "B-NS E-NS O O"], strict=True)
)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "g.txt", GOLD)
    write(tmp_path / "p.txt", PREDICTED)
    write(tmp_path / "t.txt", columns(("蘇軾蜀王安石", "B-NR E-NR S-NG O O O")))


def test_errors_by_kind_type_and_familiarity(cli, files):
    scores = json.loads(cli("score", "g.txt", "p.txt", "--train", "t.txt", "--json").out)
    assert set(scores["errors"].values()) == {1}
    assert scores["confusion"] == {
        "NO": {"NS": 1, "T": 1},
        "NR": {"NR": 2},
        "NS": {"O": 1},
        "O": {"T": 1},
    }
    assert scores["seen"] == {"recall": 0.5, "correct": 1, "gold": 2}
    assert scores["unseen"] == {"recall": 0.0, "correct": 0, "gold": 3}


def test_mistakes_are_listed_in_context(cli, files):
    assert cli("score", "g.txt", "p.txt", "--mistakes").out.splitlines()[-5:] == [
        "- g.txt:4 type: 蘇軾為【太守】 (gold 太守 NO, predicted 太守 T)",
        "- g.txt:7 boundary: 【王安石】至蜀也 (gold 王安石 NR, predicted 安石 NR)",
        "- g.txt:11 missed: 王安石至【蜀】也 (gold 蜀 NS, predicted none)",
        "- g.txt:12 spurious: 王安石至蜀【也】 (gold none, predicted 也 T)",
        "- g.txt:14 type and boundary: 【長安令】來 (gold 長安令 NO, predicted 長安 NS)",
    ]


def test_a_total_pools_the_entities_of_several_sets(cli, files):
    command = "score", "g.txt", "p.txt", "t.txt", "t.txt", "--train", "t.txt", "--train", "g.txt"
    scores = json.loads(cli(*command, "--json").out)
    assert [each["f1"] for each in scores["sets"]] == [0.2, 1.0]
    assert (scores["f1"], scores["seen"]["recall"]) == (3 / 7, 3 / 4)
    assert "| total |     42.86 |" in cli(*command).out
    assert "in pairs" in cli("score", "g.txt", "p.txt", "t.txt", status=1).err


def test_types_are_kept_dropped_and_renamed(cli, files):
    def types(*flags):
        lines = cli("convert", "g.txt", "--to", "jsonl", *flags).out.splitlines()
        return [span["label"] for line in lines for span in json.loads(line)["spans"]]

    assert types("--drop-types", "NO,NS") == ["NR", "NR"]
    assert types("--rename-types", "NO=NS", "--keep-types", "NS") == ["NS"] * 3
    for flags, message in [
        (("--drop-types", "N0"), "no entity has the type 'N0'; the types are NO, NR, NS"),
        (("--rename-types", "NO"), "takes OLD=NEW"),
        (("--rename-types", "NO=O"), "a type is one word, other than O"),
    ]:
        assert message in cli("convert", "g.txt", "--to", "jsonl", *flags, status=1).err


TAG = st.sampled_from(tag_names(["X", "Y"]) + ["B-X", "E-X"] * 3)


@given(st.lists(st.tuples(TAG, TAG), min_size=20, max_size=60))
def test_every_entity_is_counted_once(pairs):
    offsets = [(at, at + 1) for at in range(len(pairs))]
    sides = (
        [Document("之" * len(pairs), *read_tags(t, offsets))] for t in zip(*pairs, strict=True)
    )
    scores = analyse(*sides)
    errors = scores["errors"]
    paired = scores["correct"] + errors["type"] + errors["boundary"] + errors["type and boundary"]
    assert paired + errors["missed"] == scores["gold"]
    assert paired + errors["spurious"] == scores["predicted"]
