import pytest
from helpers import plain, with_names, write

import guji_ner
from guji_ner import GujiNerError, read


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("'''韓愈'''字[[w:退之|退之]]，[[南陽]]人[[Category:唐|愈]]", ["韓愈字退之，南陽人"]),
        ("韓{{*|注{{!|𠮷|⿱土口}}也}}愈{{*|又注}}", ["韓愈", "注𠮷也", "又注"]),
        ("韓{{*s}}長注\n\n又注{{*e}}愈", ["韓愈", "長注", "又注"]),
        (
            "{{YL|元和元年|806年}}{{專|韓愈|退之}}{{另|至|到}}{{校|朝|潮}}州",
            ["元和元年韓愈退之至潮州"],
        ),
        ("-{T|題}--{後}-漢-{zh:干;zh-hans:乾}-寶-{A|出}-", ["後漢干寶出"]),
        ("{{color|blue|論曰}}&#x20BB7;{{SKchar|2593}}<!-- 否 -->__TOC__", ["論曰𠮷〓"]),
        ('韓愈<ref name="a">一作「俞」</ref>至<ref name="a"/>', ["韓愈至", "一作「俞」"]),
        ("==傳==\n韓\n愈\n\n　　又\n　　三", ["傳", "韓愈", "又", "三"]),
        ("{{gap}}\n:一\n* 二\n三<br>四", ["一", "二", "三", "四"]),
        (
            "<onlyinclude><poem>山高\n水長</poem></onlyinclude><noinclude>否</noinclude>",
            ["山高", "水長"],
        ),
        (
            "{{PD-old}}\n{| class=x\n|-\n! 年 !! 事\n|-\n| a=b | 元年 || 即位\n|}",
            ["年", "事", "元年", "即位"],
        ),
        (
            "{{gap}}[https://example.org 韓愈]與[[作者:柳宗元]]見[[../卷二/]]",
            ["韓愈與柳宗元見卷二"],
        ),
    ],
)
def test_the_running_text(tmp_path, source, expected, caplog):
    (document,) = read(write(tmp_path / "a.txt", source))
    assert [text for text, _ in plain([document])] == expected
    for passage in document.edition.passages:
        for at, character in enumerate(passage.text):
            found = source[slice(*passage.extent(at, at + 1))]
            assert found == character or found[0] in "&{"
    assert caplog.text == ""


def test_names_keep_their_place_in_every_output(tmp_path):
    source = (
        "{{header2\n|title=[[../]]\n|section=卷一百七十六 列傳\n}}\n"
        "== 韓愈 ==\n{{ul|韓}}&#x6108;{{*|{{ul|韓愈}}}}\n"
    )
    documents = with_names(read(write(tmp_path / "a.wiki", source)), NR="韓愈")
    assert [
        (s.extra["ref"], s.extra["chapter"], s.extra["heading"]) for s in documents[0].spans
    ] == [(f"line {line}", "卷一百七十六", "韓愈") for line in (5, 6, 6)]
    for name in "b.jsonl", "b.guner", "b.xml", "b.conll":
        guji_ner.write(documents, tmp_path / name)
        assert plain(read(tmp_path / name)) == plain(documents)


@pytest.mark.parametrize(
    ("source", "warning"),
    [
        ("{{奇|韓愈|注}}", "unknown templates, the first Chinese value is read as text: 奇"),
        ('{{header}}<pages index="a.pdf" from=1 to=9 />', "includes other pages"),
        ("==傳==\n韓{{*|愈", "a.txt:2: a {{ or [[ is never closed"),
    ],
)
def test_what_cannot_be_known_is_reported(tmp_path, caplog, source, warning):
    read(write(tmp_path / "a.txt", source))
    assert warning in caplog.text


def test_a_page_of_unclosed_markup_is_refused(tmp_path):
    with pytest.raises(GujiNerError, match="never closed; try --from text"):
        read(write(tmp_path / "a.wiki", "{{韓|" * 5000))
