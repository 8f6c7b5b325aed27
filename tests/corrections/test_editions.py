import re

import pytest
from corrected_text import saved_by_page, shown, verdicts
from helpers import ROOT, write

import guji_ner
from guji_ner.documents.document import Document
from guji_ner.documents.keys import DECIDED
from guji_ner.documents.marks import Pause, Span
from guji_ner.documents.passages import passages

MODEL = 'resp="#guji-ner" cert="0.9000"'
BODY = (
    f'<p>\r\n<persName xml:id="a" key="蘇轍">蘇軾</persName>謫<persName {MODEL}>黃<lb n="2"/>州'
    f"</persName><!-- 甲 --><note>見<title>本傳</title></note>，<date {MODEL}>大喜</date>，"
    '<hi rend="red">王</hi>安石在<placeName n="7">江</placeName>寧。</p>'
)
EDITION = f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{BODY}</body></text></TEI>\n'


@pytest.fixture
def edition(tmp_path):
    return write(tmp_path / "edition.xml", EDITION)


def corrected(edition, *decisions):
    saved = saved_by_page(edition, edition.with_name("c.json"), *decisions)
    output = edition.with_name(f"{edition.stem}-corrected.xml")
    guji_ner.write(guji_ner.correct(guji_ner.read(edition), saved), output)
    return output


def test_an_edition_keeps_its_markup_and_says_who_decided(edition):
    output = corrected(edition, [("黃州", "NS"), ("王安石", "NR")], ["大喜"])
    person = 'resp="#guji-ner-user"'
    expected = (
        EDITION.replace(f"<persName {MODEL}>", f"<placeName {person}>")
        .replace("州</persName>", "州</placeName>")
        .replace(f"<date {MODEL}>大喜</date>", "大喜")
        .replace(
            '<hi rend="red">王</hi>安石',
            f'<persName {person}><hi rend="red">王</hi>安石</persName>',
        )
    )
    assert output.read_bytes().decode().split("<?guji-ner-verdicts")[0] == expected


def test_the_editions_own_names_can_be_corrected_and_keep_their_ids(edition):
    output = corrected(edition, [("蘇軾", "NR", {"identity": "蘇軾"}), ("江寧", "NS")], ["本傳"])
    text = output.read_text("utf-8")
    assert '<persName key="蘇軾" resp="#guji-ner-user" xml:id="a">蘇軾</persName>' in text
    assert '<placeName resp="#guji-ner-user" n="7">江寧</placeName>' in text
    assert "<note>見本傳</note>" in text


def test_a_checked_passage_keeps_the_editions_names_under_the_next_model(edition, rigged):
    entities = [("蘇軾", "NR"), ("江", "NS")]
    output = corrected(edition, entities, [], ["蘇軾謫黃州，大喜，王安石在江寧。"])
    assert '<persName xml:id="a" key="蘇轍">' in output.read_text("utf-8")
    again = guji_ner.tag(guji_ner.read(output), rigged({"謫": "S", "見": "S"}))
    assert shown(again) == "蘇軾/NR! 江/NS! 見/NR 本傳/NB"


def test_only_ill_formed_runs_that_a_decision_rules_out_are_lost_in_tagging_again(rigged):
    corrected = Document("蘇軾謫黃州，蘇。", (Span(0, 2, "NR", {DECIDED: True}),))
    ner = rigged({"蘇": "B"}, decoding="unconstrained")
    (again,) = guji_ner.tag([corrected], ner)
    assert again.spans == corrected.spans
    assert [(run.start, run.end) for run in again.broken] == [(6, 7)]


def test_a_deleted_name_does_not_come_back_from_the_source_in_a_jsonl(edition, rigged, tmp_path):
    saved = saved_by_page(edition, tmp_path / "c.json", [("江寧", "NS")], ["蘇軾"], ["見本傳"])
    guji_ner.write(guji_ner.correct(guji_ner.read(edition), saved), tmp_path / "out.jsonl")
    again = guji_ner.tag(guji_ner.read(tmp_path / "out.jsonl"), rigged({}))
    assert shown(again) == "江寧/NS!"
    guji_ner.write(again, tmp_path / "again.xml")
    assert shown(guji_ner.read(tmp_path / "again.xml")) == "江寧/NS!"


def test_correcting_twice_leaves_one_record_of_verdicts(edition):
    twice = corrected(corrected(edition, [("王安石", "NR")], ["大喜"]), [], ["黃州"])
    assert twice.read_text("utf-8").count("<?guji-ner-verdicts") == 1
    assert verdicts(guji_ner.read(twice)) == [("rejected", "黃州"), ("rejected", "大喜")]
    assert "黃州" not in shown(guji_ner.read(twice))


@pytest.mark.parametrize(
    ("old", "new", "deleted"),
    [
        ("謫", "謫居", "大喜"),
        ("，大喜，", "大喜", "大喜"),
        ("大喜", "大悅", "大悅"),
        ("在", "", "大喜"),
    ],
)
def test_an_emendation_leaves_the_decisions_standing(edition, old, new, deleted):
    output = corrected(edition, [("黃州", "NS")], ["大喜"])
    write(output, output.read_text("utf-8").replace(old, new))
    result = guji_ner.read(output)
    assert (verdicts(result), "黃州/NS!" in shown(result)) == ([("rejected", deleted)], True)


def test_a_decision_on_words_that_are_gone_waits_for_them(edition, caplog, tmp_path):
    whole = corrected(edition, [], ["大喜"]).read_text("utf-8")
    body = whole[whole.index("<p>") : whole.index("</body>")]
    cut = write(tmp_path / "cut.xml", whole.replace(body, "<p>闕</p>"))
    guji_ner.write(guji_ner.read(cut), tmp_path / "again.xml")
    assert "words that it no longer has, such as 大喜" in caplog.text
    write(cut, (tmp_path / "again.xml").read_text("utf-8").replace("<p>闕</p>", body))
    assert verdicts(guji_ner.read(cut)) == [("rejected", "大喜")]


NESTED = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>\
<persName key="A1">釋湛然</persName>師<persName key="A2">思<roleName>大師</roleName></persName>，居\
<placeName key="P3"><placeName key="P4">台州</placeName><placeName>國清寺</placeName></placeName>。\
<persName key="A1">然</persName>見<persName key="A5">錢俶</persName>。</p></body></text></TEI>"""


@pytest.mark.parametrize(
    ("entities", "rejected", "changed"),
    [
        ([("思大", "NR")], ["思大師"], {"思大師": None, "思大": "A2"}),
        ([("大師", "NR")], ["思大師"], {"思大師": None, "大師": "A2"}),
        ([], ["台州國清寺"], {"台州國清寺": None}),
        (
            [("台州", "NS"), ("國清寺", "NS")],
            [],
            {"台州國清寺": None, "台州": "P4", "國清寺": "P3"},
        ),
        ([("釋湛然", "NR", {"identity": "湛然"})], [], {}),
        ([("錢俶", "NR")], [], {}),
    ],
)
def test_nested_names_come_out_as_they_were_decided(tmp_path, entities, rejected, changed):
    def ids(path):
        (passage,) = passages(guji_ner.read(path))
        return {passage.text[span.start : span.end]: span.id for span in passage.spans}

    edition = write(tmp_path / "nested.xml", NESTED)
    output = corrected(edition, entities, rejected)
    assert ids(output) == {name: own for name, own in (ids(edition) | changed).items() if own}
    assert all(f"{name}/{label}!" in shown(guji_ner.read(output)) for name, label, *_ in entities)
    assert output.read_text("utf-8").count("<placeName") <= NESTED.count("<placeName")


@pytest.mark.parametrize(
    ("identity", "its_id"), [("湛然", "A1"), ("浩然", None), ("Zhan Ran", None)]
)
def test_the_editions_id_stays_only_if_the_person_does(tmp_path, identity, its_id):
    edition = write(tmp_path / "nested.xml", NESTED.replace(">然<", ">其<"))
    (result,) = guji_ner.read(corrected(edition, [("其", "NR", {"identity": identity})]))
    assert (result.spans[-2].identity, result.spans[-2].id) == (identity, its_id)


def test_a_correction_that_tei_cannot_hold_fails_and_writes_nothing(tmp_path):
    edition = write(tmp_path / "a.xml", EDITION.replace(">王<", ">見王<"))
    with pytest.raises(guji_ner.GujiNerError, match="王安石 would cross the file's markup"):
        corrected(edition, [("王安石", "NR")])
    assert not (tmp_path / "a-corrected.xml").exists()


@pytest.mark.parametrize("suffix", ["jsonl", "xml"])
def test_corrections_of_a_kanripo_book_fit_it_in_any_format(tmp_path, suffix):
    source = ROOT / "examples/books/kanripo.txt"
    tagged = tmp_path / f"tagged.{suffix}"
    guji_ner.write(guji_ner.tag(guji_ner.read(source)), tagged)
    first, *_, last = re.findall(r"(\w+)/", shown(guji_ner.read(tagged)))
    saved = saved_by_page(source, tmp_path / "c.json", [(first, "MINE")], [last])
    guji_ner.write(guji_ner.correct(guji_ner.read(tagged), saved), tmp_path / "out.xml")
    result = guji_ner.read(tmp_path / "out.xml")
    assert shown(result).startswith(f"{first}/MINE!")
    assert verdicts(result) == [("rejected", last)]


@pytest.mark.parametrize("identity", ["成 (2)", "〓明"])
def test_any_identity_that_resolving_gives_comes_back_from_tei(tmp_path, identity):
    document = guji_ner.Document("成", (guji_ner.Span(0, 1, "NR", {"identity": identity}),))
    guji_ner.write([document], tmp_path / "a.xml")
    assert guji_ner.read(tmp_path / "a.xml")[0].spans[0].extra["identity"] == identity


@pytest.mark.parametrize(("new", "lost"), [("〇", 0), ("〇〇", 10), ("", 10)])
def test_the_pauses_outlast_an_emendation_of_a_tei_file(tmp_path, new, lost):
    text = "".join(chr(0x4E00 + n) for n in range(350))
    pauses = tuple(Pause(end, "，") for end in range(10, 351, 10))
    guji_ner.write([Document(text, pauses=pauses)], path := tmp_path / "a.xml")
    (emended,) = passages(
        guji_ner.read(write(path, path.read_text("utf-8").replace(text[155], new)))
    )
    before_pauses = {emended.text[pause.start] for pause in emended.pauses}
    assert before_pauses <= {text[pause.start] for pause in pauses}
    assert len(before_pauses) == len(pauses) - lost


def test_tei_keeps_the_paragraphs_that_only_a_prints_layout_showed(tmp_path):
    def openings(documents):
        return [p.text[each.offset :][:2] for p in passages(documents) for each in p.breaks]

    full = ["".join(chr(0x4E00 + 21 * line + n) for n in range(21)) for line in range(12)]
    lines = [*full[:6], "卒年六十", "王丘" + full[6][2:], *full[7:]]
    source = "<pb:KR2a0000_WYG_001-1a>¶\n" + "".join(f"{line}¶\n" for line in lines)
    book = guji_ner.read(write(tmp_path / "a.txt", source))
    assert openings(book) == ["王丘"]
    guji_ner.write(book, path := tmp_path / "a.xml")
    emended = guji_ner.read(write(path, path.read_text("utf-8").replace("六十", "六十三")))
    guji_ner.write(emended, tmp_path / "a.jsonl")
    assert openings(emended) == openings(guji_ner.read(tmp_path / "a.jsonl")) == ["王丘"]


def test_release_0_1s_corrections_hold_in_a_cbeta_file_whose_headless_lines_it_passed_over():
    folder = ROOT / "tests/corrections/version-1/cbeta"
    stored = guji_ner.read(folder / "corrected.jsonl")
    applied = guji_ner.correct(guji_ner.read(folder / "tagged.jsonl"), folder / "saved.json")
    for (document,) in stored, applied:
        names = {span.extra["word"]: (span.label, span.identity) for span in document.spans}
        assert (names["明皇帝"], names["洛陽"]) == (("NR", "漢明帝"), ("NG", None))
        assert names.keys().isdisjoint({"秦景", "愔", "摩騰"})
