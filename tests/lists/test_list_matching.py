import json

import pytest
from helpers import plain, with_names, write
from marked_text import marked

from guji_ner import GujiNerError, load, read
from guji_ner.lists.list_matching import ListMatcher
from guji_ner.lists.name_lists import read_names, with_known_types

KNOWN = ["NR", "NS"]


@pytest.fixture(scope="module")
def bundled_pipeline():
    return load()


@pytest.fixture
def matcher(tmp_path, bundled_pipeline):
    def make(**lists):
        listed = {key: read_names([write(tmp_path / key, text)]) for key, text in lists.items()}
        return ListMatcher(listed, bundled_pipeline)

    return make


def found(matcher, text):
    return plain([matcher(marked(text))])[0][1]


def test_a_type_that_the_model_lacks_is_found_in_any_script(matcher, caplog):
    lists = matcher(names="龍泉 SWORD\n龍泉劍 SWORD\n蘇軾 NR\n")
    assert found(lists, "得龙泉剑，又得龍泉") == [("龙泉剑", "SWORD"), ("龍泉", "SWORD")]
    assert with_known_types(lists.for_model["names"], KNOWN) == {"蘇軾": ["NR"]}
    assert "names:1: the model lacks the type 'SWORD'" in caplog.text


@pytest.mark.parametrize("text", ["得淮隂劍", "得淮阴剑", "得淮\u200b陰㆑劍", "得淮 陰劍"])
def test_every_kind_of_entry_matches_the_same_spellings(matcher, bundled_pipeline, text):
    (forced,) = bundled_pipeline(text, force_names={"淮陰劍": "NB"})
    assert forced["word"] == text[1:]
    for line in "淮陰劍 SWORD", "/淮陰[劍刀]/ SWORD", "/淮[一-龥]+/ SWORD":
        assert found(matcher(names=line), text) == [(text[1:], "SWORD")]


def test_a_type_may_be_named_in_chinese(matcher):
    assert found(matcher(names="龍泉,劍名\n太阿,劍名\n"), "得太阿") == [("太阿", "劍名")]


def test_only_a_forced_match_displaces_the_models(matcher):
    rule = "/(?<=住).{1,3}?寺/, TEMPLE\n"
    text = "住{靈隱}寺，後住淨慈寺"
    assert found(matcher(names=rule), text) == [("靈隱", "NS"), ("淨慈寺", "TEMPLE")]
    assert found(matcher(force_names=rule), text) == [("靈隱寺", "TEMPLE"), ("淨慈寺", "TEMPLE")]


def test_a_forbidden_pattern_takes_away_whole_entities_of_its_type(matcher):
    lists = matcher(forbid_names="/太[子后]/\n/齊|楚/ NR\n")
    assert found(lists, "[太子]與[太子丹]至{齊}見[楚]") == [("太子丹", "NR"), ("齊", "NS")]


def test_an_editions_own_markup_stays(matcher, tmp_path):
    tei = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>
    <p><placeName>靈隱</placeName>寺，淨<lb/>慈寺</p></body></text></TEI>"""
    (document,) = with_names(read(write(tmp_path / "a.xml", tei)), NR="無")
    tagged = matcher(force_names='"/..寺/",TEMPLE\n')(document)
    assert plain([tagged])[0][1] == [("靈隱", "NS"), ("淨慈寺", "TEMPLE")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("/..寺/", "needs a type"),
        ("/(寺/ X", "not a regular expression"),
        ("蘇軾 nr", "not a type of this model"),
        ("person,kind\n蘇軾,NR", "a heading row calls"),
        ("王 安石", "not a type of this model"),
    ],
)
def test_slips_are_not_taken_for_new_types(matcher, line, message):
    with pytest.raises(GujiNerError, match=f"names:1: .*{message}"):
        with_known_types(matcher(names=line).for_model["names"], KNOWN)


def test_tag_takes_a_type_of_the_users_own(cli, trained, tmp_path):
    listed = write(tmp_path / "verbs.txt", "/[知謫]/ VERB\n")
    flags = "--force-names", listed, "--keep-types", "VERB"
    output = cli("tag", "--model", trained, "--text", "蘇軾知杭州。", *flags).out
    assert [(s["word"], s["label"]) for s in json.loads(output)["spans"]] == [("知", "VERB")]
