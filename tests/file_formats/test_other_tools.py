import pytest
from helpers import plain, write
from marked_text import values
from tei_schema import assert_valid_tei

import guji_ner
from guji_ner import GujiNerError, read

ANNALS = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE level1 SYSTEM "history.dtd">
<level1 id="k_1"><front><biblioData><title><mainTitle>世家</mainTitle></title></biblioData></front>
  <level2 id="k_1_1">
    <front><biblioData><title><mainTitle>임명</mainTitle></title></biblioData></front>
    <text><link value="x"/><content>
      <paragraph>
        <annotation type="연문"><noteTitle>(壬辰)</noteTitle><noteContent/></annotation>以<index
        ref="o1" type="관직">侍中</index>
        <index ref="p1" type="이름">崔<newChar>K12</newChar>夢</index><annotation type="원주">
        <noteContent>【<index type="지명">靈巖</index>人】</noteContent></annotation>守<index
        type="지명">全<annotation type="교감주"><noteTitle>(川)〔州〕</noteTitle>
        <noteContent>오자</noteContent></annotation></index>.</paragraph>
      <paragraph><reference><link>『宋史』卷4</link></reference></paragraph>
    </content></text></level2>
</level1>"""
DOCUSKY = """<?xml version="1.0"?>
<ThdlPrototypeExport><corpus name="集"><feature_analysis/></corpus><documents>
<document filename="a_001"><corpus>集</corpus><author>王安石</author>
<doc_content><Paragraph><Pb Key="3a"/><PersonName CbdbId="cbdb_3767">蘇<Lb Key="2"/>軾</PersonName>
知<LocName RefId="hvd_1"><LocName>杭</LocName>州</LocName>
<Udef_Class Type="doube-line-note">&#x8FD1;海</Udef_Class>，<Udef_work
>築堤</Udef_work><Comment><CommentItem>待考</CommentItem></Comment></Paragraph>
<MetaTags><Udef_topic>水利</Udef_topic></MetaTags></doc_content></document>
<document filename="a_002">
<doc_content><Date RefId="公元1089年">四年</Date></doc_content></document>
</documents></ThdlPrototypeExport>"""
MARKUS = """<div class="doc" filename="a" tag="{&quot;a&quot;:1}"><pre contenteditable="false"><span
class="passage" type="passage" id="passage0"><span class="commentContainer" value="[]"><span
class="glyphicon" type="commentIcon"></span></span><span class="markup fullName" type="fullName"
cbdbid="3767">蘇&#x8EFE; </span>知<span class="markup placeName moreThanOneId" type="placeName"
placename_id="hvd_1|hvd_2">杭州</span>&amp;<span class="space hiddenChar">·</span>
<span class="markup manual 橋" type="橋">六橋</span><br>成</span>

<span class="passage" type="passage"><span class="markup timePeriod"
type="timePeriod">元祐</span>中</span></pre></div>"""
FILES = {"annals.xml": ANNALS, "docusky.xml": DOCUSKY, "markus.html": MARKUS}


def test_the_korean_annals_without_what_their_editors_added(tmp_path):
    documents = read(write(tmp_path / "a.xml", ANNALS))
    assert plain(documents) == [
        ("以侍中崔〓夢守全州.", [("侍中", "NO"), ("崔〓夢", "NR"), ("全州", "NS")]),
        ("【靈巖人】", [("靈巖", "NS")]),
    ]
    assert values("id", documents) == ["o1", "p1", None, None]
    assert set(values("ref", documents)) == {"page k_1_1"}


def test_docusky_without_its_metadata(tmp_path):
    documents = read(write(tmp_path / "a.xml", DOCUSKY))
    assert plain(documents) == [
        ("蘇軾知杭州，築堤", [("蘇軾", "NR"), ("杭州", "NS"), ("築堤", "work")]),
        ("近海", []),
        ("四年", [("四年", "T")]),
    ]
    assert values("id", documents) == ["3767", "hvd_1", None, None]
    assert values("chapter", documents) == ["a_001"] * 3 + ["a_002"]
    assert values("ref", documents)[1] == "page 3a, line 2"


@pytest.mark.parametrize("around", ["{}", "<!DOCTYPE html><html><title>題</title><body>{}</body>"])
def test_markus(tmp_path, around):
    documents = read(write(tmp_path / "a.html", around.format(MARKUS)))
    assert plain(documents) == [
        ("蘇軾知杭州&", [("蘇軾", "NR"), ("杭州", "NS")]),
        ("六橋", [("六橋", "橋")]),
        ("成", []),
        ("元祐中", [("元祐", "T")]),
    ]
    assert values("id", documents) == ["3767", None, None, None]


@pytest.mark.parametrize("name", FILES)
def test_their_names_outlast_tagging_and_every_store(tmp_path, name):
    original = read(write(tmp_path / name, FILES[name]))
    tagged = guji_ner.tag(original)
    assert set(original[0].spans) <= set(tagged[0].spans)
    for ending in "jsonl", "tei", "guner":
        guji_ner.write(tagged, tmp_path / f"out.{ending}")
        assert plain(read(tmp_path / f"out.{ending}")) == plain(tagged)
    assert_valid_tei(tmp_path / "out.tei")
    as_saved = "\ufeff" + FILES[name].replace("\n", "\r\n")
    assert plain(read(write(tmp_path / "saved.txt", as_saved))) == plain(original)


@pytest.mark.parametrize(
    ("root", "content"),
    [
        ("mediawiki", "<mediawiki><title>傳</title></mediawiki>"),
        ("book", '<?xml version="1.0"?><!-- <TEI> --><book><p>命<n>鄭和</n></p></book>'),
        ("text", '<text><p>命<index kind="person">鄭和</index></p></text>'),
        ("body", '<body xmlns="http://www.w3.org/1999/xhtml"><p>傳</p></body>'),
    ],
)
def test_other_xml_is_refused_by_name(tmp_path, root, content):
    with pytest.raises(GujiNerError, match=f"a.xml: is XML with the root <{root}>"):
        read(write(tmp_path / "a.xml", content))
    assert read(tmp_path / "a.xml", format="tei")


def test_a_fragment_of_tei_needs_no_namespace(tmp_path):
    fragment = "<div><p><index><term>索</term></index><persName>鄭和</persName></p></div>"
    assert plain(read(write(tmp_path / "a.xml", fragment))) == [("鄭和", [("鄭和", "NR")])]
