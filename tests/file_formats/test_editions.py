import json
import re
from xml.etree import ElementTree

import pytest
from helpers import ADDED, ROOT, plain, with_names, write

import guji_ner
from guji_ner import GujiNerError, read
from guji_ner.formats.tei.parser import MAX_DEPTH

KANRIPO = ROOT / "examples" / "books" / "kanripo.txt"
NAMES = {"NR": "蘇軾 司馬光 蘇轍 子由 王禹偁", "NS": "黃州"}


def tei(body):
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{body}</body></text></TEI>'


def test_a_name_broken_by_a_page_mark(tmp_path):
    text = "遣董仲¶\n<pb:KR2a0007_WYG_056-1b>¶\n舒對策"
    ((span,),) = (d.spans for d in with_names(read(write(tmp_path / "a.txt", text)), NR="董仲舒"))
    assert (span.start, span.end, span.extra["name"]) == (1, 32, "董仲舒")
    assert (span.extra["word"], span.extra["fragments"]) == (text[1:32], [[1, 3], [31, 32]])


def test_kanripo_keeps_commentary_apart_and_gives_references():
    (document,) = with_names(read(KANRIPO), **NAMES)
    assert [text for text, _ in plain([document])] == [
        "元豐三年蘇軾謫黃州時王安石罷相歸江寧司馬光居洛陽著書不出正月蘇轍赴筠州〓然無怨色",
        "黃州在江北王禹偁嘗守之作竹樓焉",
        "弟也字子由",
    ]
    assert [
        (s.extra.get("name", s.extra["word"]), s.extra["layer"], s.extra["ref"][-10:])
        for s in document.spans
    ] == [
        ("蘇軾", "main", "1a, line 1"),
        ("黃州", "main", "1a, line 1"),
        ("黃州", "note", "1a, line 1"),
        ("王禹偁", "note", "1a, line 1"),
        ("司馬光", "main", "1a, line 2"),
        ("蘇轍", "main", "1b, line 1"),
        ("子由", "note", "1b, line 1"),
    ]


def test_kanripo_as_people_save_it(tmp_path):
    text = KANRIPO.read_text("utf-8")
    expected = plain(read(KANRIPO))
    assert (
        plain(read(write(tmp_path / "卷一.txt", "\ufeff" + text.replace("\n", " \r\n"))))
        == expected
    )
    for encoding in "gb18030", "utf-16":
        path = write(tmp_path / "a.txt", text.encode(encoding))
        assert plain(read(path, encoding=encoding)) == expected


def test_kanripo_headings_and_other_editions_marks(tmp_path):
    text = "<pb:X_1a>¶\n** 1.2 列傳\n蘇<md:Y_3b>¶軾¶\n\u3000¶\n王¶\n"
    (document,) = with_names(read(write(tmp_path / "a.txt", text)), NR="王")
    assert [text for text, _ in plain([document])] == ["列傳", "蘇軾", "王"]
    assert document.spans[0].extra["ref"] == "page X_1a, line 4"


@pytest.mark.parametrize(
    "form", ["jsonl", "guner", "brat", "tei", "conll", "doccano", "label-studio"]
)
def test_an_editions_entities_come_back_from_every_format(tmp_path, form):
    tagged = with_names(read(KANRIPO), **NAMES)
    guji_ner.write(tagged, tmp_path / "out.txt", form)
    again = read(tmp_path / "out.txt")
    assert plain(again) == plain(tagged)
    if form in ("jsonl", "guner", "brat"):
        assert again == tagged
    if form in ("jsonl", "guner", "brat", "tei"):
        assert [s.extra["ref"] for s in again[0].spans] == [s.extra["ref"] for s in tagged[0].spans]


@pytest.mark.parametrize(
    ("path", "form"), [(KANRIPO, None), (ROOT / "examples" / "wrapped.txt", "wrapped")]
)
def test_stripping_the_markup_gives_the_source(tmp_path, path, form):
    tagged, source = (
        with_names(read(path, format=form), NR="蘇轍 子由 諸葛亮"),
        path.read_text("utf-8"),
    )
    for name in "a.guner", "a.xml":
        guji_ner.write(tagged, tmp_path / name)
    assert re.sub(r"\{|\|NR\}", "", (tmp_path / "a.guner").read_text("utf-8")) == source
    assert "".join(ElementTree.parse(tmp_path / "a.xml").find(".//{*}body").itertext()) == source


def test_a_model_finds_a_name_across_a_wrapped_line(cli, trained):
    output = cli("tag", ROOT / "examples" / "wrapped.txt", "--from", "wrapped", "--model", trained)
    broken = [(s["name"], s["ref"]) for s in json.loads(output.out)["spans"] if "name" in s]
    assert broken == [("官渡", "line 1"), ("諸葛亮", "line 3")]


def test_the_running_text_of_tei(tmp_path):
    body = """<head>傳</head><pb n="7"/><p>
        <persName>王<fw>卷一</fw><lb n="2"/>安
        <note>注<placeName>蜀</placeName></note>石<roleName>公</roleName></persName>
        &amp;&#x20BB7;<g ref="#x"/><g>卽</g><del>衍</del><!-- 否 -->
        <app><lem>至</lem><rdg>致</rdg></app>
        <name type="ZD"><choice><orig>疔</orig><reg>丁</reg></choice></name><![CDATA[<&]]></p>"""
    documents = read(write(tmp_path / "a.xml", tei(body)))
    assert plain(documents) == [
        ("傳", []),
        ("王安石公&𠮷〓卽至丁<&", [("王安石公", "NR"), ("丁", "ZD")]),
        ("注蜀", [("蜀", "NS")]),
    ]
    assert [span.extra["ref"] for span in documents[0].spans] == ["page 7", *["page 7, line 2"] * 2]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("至蘇<lb\r\n n='>'/>軾也", "至[蘇<lb\r\n n='>'/>軾]也"),
        ("<hi>至蘇軾也</hi>", "<hi>至[蘇軾]也</hi>"),
        ("至<hi><seg>蘇</seg></hi><hi>軾</hi>", "至[<hi><seg>蘇</seg></hi><hi>軾</hi>]"),
        (
            "蘇<choice><sic>式</sic><corr>軾</corr></choice>",
            "[蘇<choice><sic>式</sic><corr>軾</corr></choice>]",
        ),
        ("&#x8607;<g>軾</g>", "[&#x8607;<g>軾</g>]"),
        ("<![CDATA[蘇軾]]>", "[<![CDATA[蘇軾]]>]"),
        ("<![CDATA[至蘇軾]]>", None),
        ("<hi>至蘇</hi>軾", None),
        ("<placeName>蘇</placeName>軾", None),
        ("<name>蘇軾</name>", None),
        ("<persName key='1'>蘇軾</persName>", None),
        ("蘇</p><p>軾", None),
    ],
)
def test_tagging_tei_only_adds_well_formed_markup(tmp_path, body, expected):
    tagged = with_names(read(write(tmp_path / "a.xml", tei(f"<p>{body}</p>"))), NR="蘇軾")
    guji_ner.write(tagged, tmp_path / "b.xml")
    output = (tmp_path / "b.xml").read_bytes().decode()
    ElementTree.fromstring(output)
    assert ADDED.sub(r"[\2]", output) == tei(f"<p>{expected or body}</p>")


def test_tei_in_another_encoding_and_with_a_prefix(tmp_path):
    text = (
        '<?xml version="1.0" encoding="Big5"?><t:p xmlns:t="http://www.tei-c.org/ns/1.0">蘇軾</t:p>'
    )
    documents = read(write(tmp_path / "a.xml", text.encode("big5")), encoding="big5")
    guji_ner.write(with_names(documents, NR="蘇軾"), tmp_path / "b.xml")
    (name,) = ElementTree.parse(tmp_path / "b.xml").getroot()
    assert (name.tag, name.text) == ("{http://www.tei-c.org/ns/1.0}persName", "蘇軾")
    seal = "guji-ner:type=NR;length=2"
    assert name.attrib == {"resp": "#guji-ner", "cert": "0.5000", "source": seal}


def test_nothing_outside_the_file_is_read(tmp_path):
    secret = write(tmp_path / "secret.dtd", '<!ENTITY x "祕">')
    outside = write(tmp_path / "a.xml", f'<!DOCTYPE p SYSTEM "{secret.as_uri()}"><p>蘇&x;</p>')
    assert plain(read(outside)) == [("蘇〓", [])]
    declared = write(
        tmp_path / "b.xml", f'<!DOCTYPE p [<!ENTITY x SYSTEM "{secret.as_uri()}">]><p>&x;</p>'
    )
    with pytest.raises(GujiNerError, match=r"b\.xml:1: declares the entity x"):
        read(declared)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<p>\n蘇</q>", ":2: not well-formed XML: mismatched tag"),
        ("a.xml", "<p>" * (MAX_DEPTH + 1), ":1: elements are nested more than 200 deep"),
        ("a.txt", "蘇¶\n(軾¶\n", ":2: a note's ( is never closed"),
        ("a.txt", "(蘇¶\n(軾)¶\n", ":1: a note's ( is never closed"),
        ("a.txt", "蘇¶\n軾)¶\n", ":2: a ) closes no note"),
        ("a.guner", "{蘇(軾|NR})¶", ":1: span 0-3 must begin and end in the running text of one"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_editions(tmp_path, name, content, message):
    with pytest.raises(GujiNerError, match=re.escape(name + message)):
        read(write(tmp_path / name, content))
