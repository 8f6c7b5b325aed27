from dataclasses import replace

import pytest
from helpers import with_names, write
from hypothesis import given
from hypothesis import strategies as st
from marked_text import marked, resolved, values, with_keys

from guji_ner import GujiNerError, read
from guji_ner.lists.authority import AuthorityList

PIECES = """[李諤] [諤] [士恢] [釋道安] [安公] [太宗] [法師] [李氏] [公] [帝] {唐}
{長安} <開皇> <建武二年>
<三年> <元年> <明年> <正月> <閏月> <丙午> <三十日> <是日> <春> <年十五> <天授二年臘月> <宣統九十年>
字 姓 諱 傳 居 ， 。 「 」""".split()
TEXTS = st.lists(st.sampled_from([*PIECES, "\n", " "]), max_size=25).map("".join)


@given(TEXTS)
def test_spans_stay_and_a_second_run_changes_nothing(text):
    document = marked(text)
    (once,) = resolved(document)
    assert (once.text, once.spans) == (document.text, document.spans)
    for settings in {}, {"afresh": True}:
        (twice,) = resolved(once, **settings)
        assert [span.extra for span in twice.spans] == [span.extra for span in once.spans]
    for keys in (span.extra for span in once.spans if span.extra):
        assert keys["basis"]
        assert keys.get("from", "") <= keys.get("to", "")


def test_a_corrected_value_survives_even_with_its_old_basis():
    (document,) = resolved("<開皇三年>，[李諤]至，[諤]去。")
    document = with_keys(with_keys(document, 0, from_="0584", to="0584"), 2, identity="王諤")
    (again,) = resolved(document)
    assert (again.spans[0].first_day, again.spans[0].last_day) == ("0584", "0584")
    assert again.spans[2].identity == "王諤"


def test_documents_that_name_different_people_are_not_equal():
    document = marked("[諤]去。")
    assert with_keys(document, 0, identity="李諤") != with_keys(document, 0, identity="王諤")
    assert with_keys(document, 0, identity="李諤") == with_keys(document, 0, identity="李諤")


def test_earlier_settings_hold_until_they_are_replaced_or_forgotten(tmp_path):
    authority = [AuthorityList(write(tmp_path / "list.csv", "name,id\n李諤,7\n"))]
    document = with_keys(marked("<上元二年>，[李諤]至。"), 1, identity="Li E")
    (first,) = resolved(document, years=(650, 700), authority=authority)
    assert first.spans[1].extra["basis"].startswith("identity given; ")
    assert resolved(first) == [first]  # by the years and the list that it records
    (later,) = resolved(first, years=(750, 800))
    assert (later.spans[0].first_day[:4], later.spans[1].id) == ("0761", "7")

    (second,) = resolved(first, years=(750, 800), afresh=True)
    assert second.spans[0].extra["from"].startswith("0761")
    assert (second.spans[1].given("identity"), second.spans[1].id) == ("Li E", None)


def test_an_edition_is_resolved_through_its_markup_notes_and_headings(tmp_path):
    tei = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>
    <div><head>一</head><p>李<lb n="2"/>諤，趙人。開皇三年<note>天監三年</note>，諤至。</p>
    <p>五年，<persName key="A1">諤</persName>卒。</p></div>
    <div><head>二</head><p>九年，諤至。</p></div></body></text></TEI>"""
    names = {"NR": "李諤 諤", "T": "開皇三年 天監三年 五年 九年"}
    tagged = with_names(read(write(tmp_path / "a.xml", tei)), **names)
    documents = resolved(tagged)
    assert values("identity", documents, "NR") == ["李諤", "李諤", "李諤", "諤"]
    assert values("id", documents, "NR") == ["A1", "A1", "A1", None]
    assert [day and day[:4] for day in values("from", documents, "T")] == [
        "0583", "0504", "0585", None,
    ]  # fmt: skip
    assert values("word", documents) == values("word", tagged)


def test_other_corporas_names_for_the_types_are_understood():
    document = marked("<開皇三年>，[李諤]至，[諤]去。")
    labels = {"T": "TIME", "NR": "PER"}
    spans = tuple(replace(span, label=labels[span.label]) for span in document.spans)
    documents = resolved(replace(document, spans=spans))
    assert values("reign", documents)[0] == "開皇"
    assert values("identity", documents)[2] == "李諤"


@pytest.mark.parametrize("settings", [{"years": (618, 581)}, {"years": (581,)}, {"scope": "book"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(GujiNerError, match=next(iter(settings))):
        resolved("", **settings)
