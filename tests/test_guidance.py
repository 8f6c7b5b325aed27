"""What a caller can tell the decoder, and what it says back about its doubts."""

import json

import pytest
from helpers import NAMES, RECORDS, triples, write
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

import guji_ner
from guji_ner.tags import read_runs

SU_SHI = "元豐三年，蘇軾謫黃州。"


def words(entities):
    return [entity["word"] for entity in entities]


def named(entities):
    return [(e["word"], e.get("entity_group") or e["label"]) for e in entities]


def test_favouring_tips_a_doubtful_reading_and_not_a_certain_one(rigged):
    doubtful, certain = rigged(NAMES, lead=1.2), rigged(NAMES)
    assert words(doubtful("之蘇軾之")) == []
    assert words(doubtful("之蘇軾之", names=["蘇軾"])) == ["蘇軾"]
    assert words(certain("之蘇軾之", names=["蘇軾"])) == []
    assert words(certain("司馬相如", names=["司馬", "相如"])) == ["司馬相如"]


def test_listing_a_name_twice_favours_it_once(rigged):
    ner = rigged(NAMES, lead=1.0)
    assert ner("蘇軾", names=["蘇軾", "蘇 軾"]) == ner("蘇軾", names=["蘇軾"])


def test_a_forced_name_takes_its_listed_type_or_else_the_likeliest(ner):
    assert named(ner(SU_SHI, force_names={"黃州": "NR"}))[-1] == ("黃州", "NR")
    assert named(ner(SU_SHI, force_names=["黃州", "蘇軾"])) == named(ner(SU_SHI))
    assert named(ner(SU_SHI, force_names={"黃州": ["T", "NS"]})) == named(ner(SU_SHI))
    assert ("謫", "T") in named(ner(SU_SHI, force_names={"謫": "T"}))


def test_of_forced_names_the_first_and_then_the_longest_wins(rigged):
    found = rigged({})("王安石之", force_names=["王安", "王安石", "安石之"])
    assert words(found) == ["王安石"]


def test_a_forced_name_is_found_across_windows_restarts_and_line_breaks(rigged):
    found = rigged({}, window=16)("之之之之歐陽\n修文" * 200, force_names=["歐陽修文"])
    assert words(found) == ["歐陽\n修文"] * 200


def test_forbidding_a_name_spares_longer_ones_and_leaves_no_fragment(rigged):
    found = rigged(NAMES)("司如之司馬相如之長安", forbid_names=["司如", "司馬", "相如"])
    assert words(found) == ["司馬相如", "長安"]


def test_a_name_can_be_forbidden_one_type(ner):
    assert named(ner(SU_SHI, forbid_names={"黃州": "NR"})) == named(ner(SU_SHI))
    assert ("黃州", "NS") not in named(ner(SU_SHI, forbid_names={"黃州": "NS"}))
    both = {"force_names": {"黃州": ["NS", "T"]}, "forbid_names": {"黃州": "NS"}}
    assert ("黃州", "T") in named(ner(SU_SHI, **both))


SHORT = st.text("蘇軾黃州之", min_size=1, max_size=3)


@given(st.text("蘇軾黃州之。", max_size=80), *[st.sets(SHORT, max_size=4)] * 3)
def test_any_lists_give_a_legal_path_that_obeys_them(ner, text, names, forced, forbidden):
    lists = {"names": names, "force_names": forced - forbidden, "forbid_names": forbidden}
    runs = list(read_runs([e["entity"] for e in ner(text, ignore_labels=[], **lists)]))
    found = {text[run.start : run.end] for run in runs}
    assert all(run.whole for run in runs)
    assert not found & forbidden
    assert bool(found & (forced - forbidden)) == any(name in text for name in forced - forbidden)


def test_entity_types_confine_the_lattice(ner):
    found = ner([record["text"] for record in RECORDS], entity_types=["NS", "T"])
    assert {e["entity_group"] for entities in found for e in entities} == {"NS", "T"}
    assert ("黃州", "NS") in named(ner(SU_SHI, entity_types="NS", force_names={"黃": "NR"}))


def test_lists_given_at_creation_hold_until_a_call_replaces_them(trained):
    ner = pipeline("ner", str(trained), forbid_names=["蘇軾"], force_names=iter(["謫"]))
    for _ in range(2):
        assert words(ner(SU_SHI)) == ["元豐三年", "謫", "黃州"]
    assert "蘇軾" in words(ner(SU_SHI, forbid_names=[]))
    (document,) = guji_ner.tag(SU_SHI, ner)
    assert [span.extra["word"] for span in document.spans] == ["元豐三年", "謫", "黃州"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"names": "蘇軾"}, "must be a list of names"),
        ({"names": [" "]}, "must be a string of text"),
        ({"force_names": [3]}, "must be a string of text"),
        ({"names": {"蘇軾": "PER"}}, "type of 蘇軾 must be among"),
        ({"force_names": ["蘇軾"], "forbid_names": ["蘇軾"]}, "both forced and forbidden"),
        ({"names": ["蘇軾"], "decoding": "greedy"}, "must be constrained"),
    ],
)
def test_bad_lists_are_refused(ner, bad, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ner(SU_SHI, **bad)


def test_a_threshold_keeps_the_higher_scores(rigged):
    ner = rigged(NAMES, lead=2.0)
    found = ner("齊之司馬相如")
    low, high = sorted(found, key=lambda entity: entity["score"])
    assert ner("齊之司馬相如", threshold=(low["score"] + high["score"]) / 2) == [high]
    assert ner("齊之司馬相如", threshold=low["score"]) == found


def test_only_doubtful_entities_have_alternatives(rigged):
    assert rigged(NAMES)("長安", alternatives=True)[0]["alternatives"] == []
    found = rigged(NAMES, lead=1e-4)("之。長 安", alternatives=True)[-1]
    assert found["word"] == "長 安"
    # Of the five legal paths, two each have a name of one character there.
    assert sorted(triples(found["alternatives"])) == [(2, 3, "NR"), (4, 5, "NR")]
    assert [e["score"] for e in found["alternatives"]] == pytest.approx([0.4, 0.4], abs=1e-3)


def test_a_temperature_changes_scores_as_weaker_weights_would(rigged):
    warm, weak = rigged(NAMES, lead=6.0, score_temperature=3.0), rigged(NAMES, lead=2.0)
    for options in {}, {"names": ["之之"]}:
        expected = [pytest.approx(e, abs=1e-4) for e in weak("齊之之司馬相如", **options)]
        assert warm("齊之之司馬相如", **options) == expected


@pytest.mark.parametrize(
    "content",
    [
        "謫\tT\n黃州\tNR\n",
        "\ufeff謫,T,,\r\n,,,\r\n黃州,NR,,\r\n",
        '"謫";"T"\n"黃州";"NR"',
        "# mine\n\n 謫　T \n黃州，NR\n",
        "Type,Name,count\nT,謫,3\nNR,黃州,1\n",
        "sep=;\nMy list;\n名稱;類型\n謫;T\n黃州;NR\n",
        ",,謫,T\n,,黃州,NR\n",
    ],
)
def test_a_list_as_people_save_it(cli, trained, tmp_path, content):
    listed = write(tmp_path / "names.csv", content)
    output = cli("tag", "--model", trained, "--text", SU_SHI, "--force-names", listed)
    assert named(json.loads(output.out)["spans"])[-2:] == [("謫", "T"), ("黃州", "NR")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("蘇軾\n蘇轍 蘇洵\n", "names.txt:2: '蘇洵' is not a type"),
        ("蘇軾,NR\n,NS\n", "names.txt:2: the name is missing"),
        ("\n", "lists no name"),
        ("name,type\n", "lists no name"),
        ("蘇軾".encode("gb18030"), "--list-encoding"),
    ],
)
def test_a_bad_list_is_named_by_line(cli, trained, tmp_path, content, message):
    listed = write(tmp_path / "names.txt", content)
    assert (
        message in cli("tag", "--model", trained, "--text", "之", "--names", listed, status=1).err
    )


def test_the_flags_reach_the_decoder(cli, rigged, tmp_path):
    rigged(NAMES, lead=1.2, types=["NR", "NS"]).save_pretrained(tmp_path)

    def tag(*flags):
        output = cli("tag", "--model", tmp_path, "--text", "齊之長安之之", *flags)
        return json.loads(output.out)["spans"]

    listed = write(tmp_path / "names.txt", "之之\n齊\n")
    assert words(tag()) == ["齊", "長安"]
    assert words(tag("--forbid-names", listed)) == ["長安"]
    assert words(tag("--names", listed, "--entity-types", "NR")) == ["齊", "長安", "之之"]
    assert tag("--threshold", "0.99") == []
    assert ("齊", "NS") in named(tag("--alternatives")[0]["alternatives"])
    assert (
        "model's types"
        in cli("tag", "--model", tmp_path, "--text", "之", "--entity-types", "X", status=1).err
    )
