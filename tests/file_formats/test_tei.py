"""Whatever is written here is validated against TEI's schema."""

import json
import re
from dataclasses import replace

import pytest
from helpers import ADDED, ROOT, plain, with_names, write
from tei_schema import assert_valid_tei

import guji_ner
from guji_ner import Document, Span, read
from guji_ner.documents.passages import passages, with_passages

HEADER = (
    "<teiHeader><fileDesc><titleStmt><title>傳</title></titleStmt><publicationStmt><p/>"
    "</publicationStmt><sourceDesc><p/></sourceDesc></fileDesc>{}</teiHeader>"
)
CBETA = ' xmlns:cb="http://www.cbeta.org/ns/1.0"'


def tei(body, back="", root="", header=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"{root}>{HEADER.format(header)}'
        f"<text><body>{body}</body>{back}</text></TEI>"
    )


@pytest.fixture
def reading(tmp_path):
    return lambda *parts, **more: read(write(tmp_path / "in.xml", tei(*parts, **more)))


@pytest.fixture
def body_of(tmp_path):
    def written(documents):
        path = tmp_path / "out.xml"
        guji_ner.write(documents, path, overwrite=True)
        assert_valid_tei(path)
        body = path.read_text("utf-8").partition("<body>")[2].partition("</body>")[0]
        return re.sub(' source="guji-ner:[^"]*"', "", body)  # tests/corrections has the seals

    return written


def texts(documents):
    return [text for text, _ in plain(documents)]


def resolved(documents, **keys):
    def with_keys(passage):
        spans = (replace(span, extra={**span.extra, **keys}) for span in passage.spans)
        return replace(passage, spans=tuple(spans))

    return [with_passages(d, map(with_keys, passages([d]))) for d in documents]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("杜<app><rdg>甫</rdg><rdg>父</rdg></app>", "杜甫"),
        ("杜<app><rdgGrp><rdg>父</rdg></rdgGrp><rdgGrp><lem>甫</lem></rdgGrp></app>", "杜甫"),
        ("<app><rdg>杜<app><lem>甫</lem></app></rdg><rdg>父</rdg></app>", "杜甫"),
        (
            "杜<app><lem>甫</lem><wit>宋本</wit><note>校</note><witDetail>缺</witDetail></app>",
            "杜甫",
        ),
        ('杜甫<app from="#a"><lem>甫</lem><rdg>父</rdg></app>', "杜甫"),
        ("杜<choice><orig>甫</orig><sic>父</sic></choice>", "杜甫"),
        ("<ruby><rb>杜</rb><rt>と</rt></ruby><index><term>詩</term></index>甫", "杜甫"),
        ("杜<subst><del>父</del><add>甫</add></subst><space><desc>空</desc></space>", "杜甫"),
        ("杜<unclear/><unclear>甫</unclear><gap><desc>蟲</desc></gap>", "杜〓甫〓"),
        ("<g>辻\U000e0100</g><g>[山*及]</g>", "辻\U000e0100〓"),
    ],
)
def test_one_reading_of_the_text(reading, content, expected):
    assert texts(reading(f"<p>{content}</p>")) == [expected]


def test_cbetas_apparatus_is_no_text(reading):
    header = (
        '<encodingDesc><charDecl><char xml:id="CB1"><mapping type="PUA">U+F0001</mapping>'
        '<mapping type="normal_unicode">U+898A</mapping></char></charDecl></encodingDesc>'
    )
    body = """<p>至<note type="orig" place="foot text">至＝到【宋】</note><note type="add">校</note>
        <cb:tt type="app"><cb:t xml:lang="zh">王舍</cb:t><cb:t place="foot">Rājagaha</cb:t></cb:tt>
        <cb:tt><cb:t xml:lang="sa-Sidd"><g ref="#SD-1"/></cb:t><cb:t>城</cb:t></cb:tt>
        <foreign cb:place="foot">pura</foreign><g ref="#CB1">\U000f0001</g>
        <note place="inline">夾注</note></p>"""
    divisions = "apparatus", "tt", "cbeta-notes", "equiv-notes", "w"
    back = "".join(f'<cb:div type="{kind}"><p>{kind}</p></cb:div>' for kind in divisions)
    documents = reading(body, f"<back>{back}</back>", CBETA, header)
    assert texts(documents) == ["至王舍城覊", "夾注", "w"]
    elsewhere = '<div type="end-notes"><p>至<note place="foot">注</note></p></div>'
    assert texts(reading(elsewhere)) == ["至", "注"]


def test_cbetas_references_chapters_and_headings(reading):
    body = """<milestone unit="juan" n="1"/><lb ed="X" n="0007c23"/><lb ed="R9" n="0100a01"/>
        <cb:div><cb:mulu level="1" type="其他">1 譯經</cb:mulu><head>譯經上<note>注</note></head>
        <cb:div><cb:mulu level="2" type="其他">1 法<g>顯</g></cb:mulu>
        <p>法顯<pb ed="R9" n="0100b"/>法顯</p>
        </cb:div><pb ed="X" n="0008a"/><lb ed="X" n="0008a01"/><lb ed="X" type="old" n="0001a01"/>
        <cb:juan fun="open" n="002"><cb:mulu type="卷" n="2">卷二</cb:mulu></cb:juan><p>法顯</p>
        </cb:div><p><del><lb ed="X" n="0008a02"/></del>法顯</p>"""
    (document,) = with_names(reading(body, root=CBETA), NR="法顯")
    assert [tuple(map(s.extra.get, ("ref", "chapter", "heading"))) for s in document.spans] == [
        ("page 0007c, line 0007c23", "1", "法顯"),
        ("page 0007c, line 0007c23", "1", "法顯"),
        ("page 0008a, line 0008a01", "2", "譯經上"),
        ("page 0008a, line 0008a02", "2", None),
    ]


def test_divisions_as_chapters(reading):
    body = """<div type="juan" n="3"><head>列傳</head>
        <list><head>目</head><item>杜甫</item></list></div>
        <div type="juan"><head>卷四</head><p>杜甫</p></div><div><p>杜甫</p></div>"""
    (document,) = with_names(reading(body), NR="杜甫")
    places = [(s.extra.get("chapter"), s.extra.get("heading")) for s in document.spans]
    assert places == [("3", "列傳"), ("卷四", "卷四"), (None, None)]


@pytest.mark.parametrize(
    ("between", "expected"),
    [("<lb/>", ["歐陽修"]), ("</l>\n<l>", ["歐陽修"]), ("公", ["歐陽", "修"])],
)
@pytest.mark.parametrize("back", ["", ' prev="#a"'])
def test_a_name_in_parts(reading, between, expected, back):
    first, second = 'xml:id="a" next="#b" key="P1"', f'xml:id="b"{back}'
    parts = f"<persName {first}>歐陽</persName>{between}<persName {second}>修</persName>"
    documents = reading(f"<lg><l>{parts}</l><l>至</l></lg>")
    assert [name for name, _ in plain(documents)[0][1]] == expected
    assert documents[0].spans[0].extra["id"] == "P1"
    assert texts(documents)[-1] == "至"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<w>杜甫</w>", "[<w>杜甫</w>]"),
        ("<w><c>杜</c><c>甫</c></w><pc>。</pc>", "[<w><c>杜</c><c>甫</c></w>]<pc>。</pc>"),
        ("<w><hi>杜甫</hi></w>", "<w><hi>[杜甫]</hi></w>"),
        ("<w>杜</w><w>甫</w>", "[<w>杜</w><w>甫</w>]"),
        ("<subst><del>李</del><add>杜</add><add>甫</add></subst>", "[{}]"),
        ("<ruby><rb>杜</rb><rt>と</rt></ruby>甫", "[{}]"),
        ("<w>杜甫曰</w>", "{}"),
        ("杜<stage>甫</stage>", "{}"),
        ("<cit><quote>杜</quote><bibl>甫</bibl></cit>", "{}"),
    ],
)
def test_names_stand_only_where_tei_allows_them(reading, body_of, caplog, content, expected):
    body = body_of(with_names(reading(f"<p>{content}</p>"), NR="杜甫"))
    assert ADDED.sub(r"[\2]", body) == f"<p>{expected.format(content)}</p>"
    assert ("is left out" in caplog.text) == (expected == "{}")


def test_tagging_again_replaces_predictions_and_nothing_else(reading, body_of, caplog):
    ours = ' resp="#guji-ner" cert="0.9000"'
    kept = (
        f'<placeName>蜀</placeName><date{ours} xml:id="d">元年</date><title resp="#me">春秋</title>'
    )
    earlier = f'<date{ours}>杜</date>甫<persName key="P2"{ours}>李白</persName>'
    earlier += f'<date key="D"{ours}>至</date>'
    documents = reading(f"<p>{earlier}{kept}</p>")
    assert body_of(documents) == f"<p>{earlier}{kept}</p>"
    new = ' resp="#guji-ner" cert="0.5000"'
    assert body_of(with_names(documents, NR="杜甫 李白 蜀 元年 春秋")) == (
        f'<p><persName{new}>杜甫</persName><persName key="P2"{new}>李白</persName>至{kept}</p>'
    )
    assert "1 earlier predictions with an id or a date were not made again" in caplog.text


@pytest.mark.parametrize(
    ("attributes", "keys"),
    [
        ('key="A7"', {"id": "A7"}),
        ('key="杜甫"', {"identity": "杜甫"}),
        ('ref="#du"', {"id": "#du"}),
        ('key="A7" ref="https://example.org/7"', {"id": "A7", "uri": "https://example.org/7"}),
        ('when="0759"', {"from": "0759", "to": "0759"}),
        ('from-iso="+0759-02-03" to-iso="+0760"', {"from": "0759-02-03", "to": "0760"}),
        ('when-iso="0759/0760"', {"from": "0759", "to": "0760"}),
        ('notBefore="-0200"', {"from": "-0199"}),
    ],
)
def test_ids_and_dates_reach_json_lines_and_come_back(cli, tmp_path, body_of, attributes, keys):
    source = tei(f"<p><date {attributes}>乾元</date></p>")
    cli("convert", write(tmp_path / "a.xml", source), "--output", tmp_path / "a.jsonl")
    (span,) = json.loads((tmp_path / "a.jsonl").read_text("utf-8"))["spans"]
    assert {k: v for k, v in span.items() if k in ("id", "identity", "uri", "from", "to")} == keys
    assert cli("convert", tmp_path / "a.jsonl", "--to", "tei").out == source

    body_of([Document("乾元", (Span(0, 2, "T", keys),))])
    assert keys.items() <= read(tmp_path / "out.xml")[0].spans[0].extra.items()


def test_resolving_adds_attributes_and_replaces_none(reading, body_of, caplog):
    documents = reading(
        '<p><persName>甫</persName><persName ref="#du">杜甫</persName><roleName>拾遺</roleName>'
        '<date>元年</date><date when="0700">二年</date>三年</p>'
    )
    keys = {"id": 'A"7', "identity": "杜甫", "from": "0758-02-13", "to": "0759-02-02"}
    key, days = "key='A\"7'", 'from-iso="0758-02-13" to-iso="0759-02-02"'
    assert body_of(resolved(with_names(documents, T="三年"), **keys)) == (
        f'<p><persName {key}>甫</persName><persName ref="#du">杜甫</persName>'
        f"<roleName {key}>拾遺</roleName><date {key} {days}>元年</date>"
        f'<date when="0700" {key}>二年</date>'
        f'<date {key} {days} resp="#guji-ner" cert="0.5000">三年</date></p>'
    )
    assert "2 of its own name elements stay unchanged" in caplog.text


def test_an_entity_added_by_hand_is_not_ours(reading, body_of):
    (document,) = reading("<p>杜甫</p>")
    start = document.text.index("杜")
    added = replace(document, spans=(Span(start, start + 2, "NR"),))
    assert body_of([added]) == "<p><persName>杜甫</persName></p>"


def test_new_files_have_a_body_that_tei_allows(tmp_path, body_of):
    headed = read(write(tmp_path / "a.txt", "<pb:A_1>¶\n序¶\n** 傳\n杜(注)甫¶\n* 贊\n"))
    body = body_of([*with_names(headed, NR="杜甫"), Document("跋")])
    assert (body.count("<div>"), body.count("<head>")) == (4, 2)
    assert body.endswith("<div><p>跋</p></div>")
    assert body_of(read(write(tmp_path / "a.txt", "(注)¶\n"))).endswith("<p/>")
    assert body_of([]) == "<p/>"
    assert "<lb" in body_of(read(ROOT / "examples" / "books" / "kanripo.txt"))


@pytest.mark.parametrize("name", ["a.xml", "a.txt"])
def test_tei_has_a_limit_of_its_own(tmp_path, name):
    with pytest.raises(guji_ner.GujiNerError, match="over the limit of 32 MB"):
        read(write(tmp_path / name, tei(" " * 32_000_000)))
