from dataclasses import replace

from marked_text import marked, resolved, values, with_keys

from guji_ner.documents.marks import Decision
from guji_ner.lists.authority import AuthorityList

GENERALS = "[徐達]與[常遇春]北征。[達]克大都。[達]還。"


def decided(text, number, identity):
    return with_keys(marked(text), number, identity=identity)


def identities(document):
    return values("identity", resolved(document), "NR")


def listed(tmp_path, document):
    path = tmp_path / "people.csv"
    path.write_text("name,id,aliases\n孔子,1,\n李諤,2,士恢\n", "utf-8")
    spans = resolved(document, authority=[AuthorityList(path)])[0].spans
    return [(span.identity, span.id) for span in spans]


def test_an_identity_that_another_bears_joins_the_two(tmp_path):
    document = decided("[仲尼]曰善。[孔子]去魯。[仲尼]卒。", 0, "孔子")
    assert listed(tmp_path, document) == [("孔子", "1")] * 3


def test_a_decision_on_a_full_name_renames_the_person():
    assert identities(decided(GENERALS, 0, "中山王")) == ["中山王", "常遇春", "中山王", "中山王"]


def test_a_decision_on_a_short_form_takes_only_that_mention_away(tmp_path):
    assert identities(decided(GENERALS, 2, "常遇春")) == ["徐達", "常遇春", "常遇春", "徐達"]
    document = decided("[李諤]字[士恢]。[諤]好學。", 1, "王士恢")
    assert listed(tmp_path, document) == [("李諤", "2"), ("王士恢", None), ("李諤", "2")]


def test_a_decision_settles_a_name_that_had_candidates():
    document = decided("[蘇建]與[王建]戰，[建]走。", 2, "蘇建")
    assert identities(document) == ["蘇建", "王建", "蘇建"]
    assert "candidates" not in resolved(document)[0].spans[2].extra


def test_short_forms_follow_the_last_of_two_namesakes():
    document = with_keys(decided("[王建]至，[建]去。[王建]至，[建]去。", 0, "甲"), 2, identity="乙")
    assert identities(document) == ["甲", "甲", "乙", "乙"]


def test_a_cleared_identity_stays_none():
    document = marked(GENERALS)
    span = document.spans[2]
    said = [("entity", "NR", "a"), ("identity", None, "b")]
    cleared = replace(document, decisions=[Decision(span.start, span.end, *each) for each in said])
    found = [span.identity for span in resolved(cleared)[0].spans]
    assert found == ["徐達", "常遇春", None, "徐達"]
