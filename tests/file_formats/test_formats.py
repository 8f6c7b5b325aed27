import csv
import gzip
import json
import re
from dataclasses import replace
from unittest.mock import ANY
from xml.etree import ElementTree

import pytest
from helpers import ROOT, SAMPLE, plain, with_names, write
from hypothesis import given, settings
from hypothesis import strategies as st

import guji_ner
from guji_ner import Document, GujiNerError, Span, formats, read
from guji_ner.characters import visible
from guji_ner.formats.catalogue import BY_SUFFIX

RARE = [Document("𠮷至蘇軾", (Span(2, 4, "NR", {"score": 0.25}),), extra={"id": 7})]


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture
def written(tmp_path):
    def content(documents, form):
        guji_ner.write(documents, tmp_path / "out.ann", form, overwrite=True)
        return (tmp_path / "out.ann").read_bytes().decode()

    return content


@st.composite
def documents(draw):
    anything = st.characters(exclude_categories=("Cs", "Cc", "Cn"), exclude_characters="\ufeff¶")
    awkward = st.sampled_from(" \t\u3000{}|\\<>&\"'=#")
    between = st.text(anything.filter(lambda c: c.isspace() or visible(c)) | awkward, max_size=3)
    letter = st.sampled_from(["蘇", "O", "𠮷", "葛\ufe00", "#", "|", "\\", "<"])
    label = st.sampled_from(["NR", "NS", "NO", "T", "NB", "NG", "PER", "人-名", "<a&\"b'|}>"])
    text, spans = draw(letter), []
    for _ in range(draw(st.integers(0, 4))):
        text += draw(between)
        name = draw(st.sampled_from(["", " "])).join(draw(st.lists(letter, min_size=1, max_size=3)))
        spans.append(Span(len(text), len(text := text + name), draw(label)))
    return Document(text, tuple(spans))


@pytest.mark.parametrize("form", sorted({*formats.LABELLED} & {*formats.WRITABLE}))
@given(corpus=st.lists(documents(), min_size=1, max_size=3))
def test_round_trips(scratch, form, corpus):
    guji_ner.write(corpus, scratch / "round.ann", form, overwrite=True)
    assert plain(read(scratch / "round.ann", format=form)) == plain(corpus)


@pytest.mark.parametrize("form", sorted({*formats.LABELLED} & {*formats.WRITABLE} - {"parquet"}))
def test_every_format_is_recognised_scored_and_read_as_people_save_it(cli, tmp_path, form):
    folder = tmp_path / "資料"
    cli("convert", SAMPLE, "--to", form, "--output", folder / "語料.txt")
    for path in folder.iterdir():
        messy = path.read_text("utf-8").replace("\n", "\r\n")
        path.write_bytes(("\ufeff" + messy).encode("gb18030"))
    assert "--encoding" in cli("check", folder, status=1).err
    cli("convert", folder, "--encoding", "gb18030", "--output", tmp_path / "again.jsonl")
    scores = json.loads(cli("score", SAMPLE, tmp_path / "again.jsonl", "--json").out)
    assert (scores["f1"], scores["gold"]) == (1.0, 112)


def test_the_manual_has_the_table_of_formats():
    manual = (ROOT / "docs" / "formats.md").read_text("utf-8").partition("\n## ")[0]
    described = {}
    for line in re.findall(r"^\| \[?`.*", manual, re.MULTILINE):
        names, suffixes, reads, writes = line.split("|")[1:5]
        for name in re.findall("`(.+?)`", names):
            described[name] = set(re.findall("`(.+?)`", suffixes)), "yes" in reads, "yes" in writes
    assert described.keys() == formats.FORMATS.keys()
    for name, row in formats.FORMATS.items():
        suffixes, *abilities = described[name]
        assert suffixes >= {*row.suffixes, *(row.shared_suffixes if row.read else ())}
        assert abilities == [row.is_readable, row.is_writable]


def test_what_each_format_writes(written):
    assert written(RARE, "guner") == "𠮷至{蘇軾|NR}\n"
    assert written(RARE, "brat") == "T1\tNR 2 4\t蘇軾\n"
    assert json.loads(written(RARE, "doccano")) == {
        "id": 7,
        "as_written": ANY,
        "text": "𠮷至蘇軾",
        "label": [[3, 5, "NR"]],
    }
    attributes = 'resp="#guji-ner" cert="0.2500" source="guji-ner:type=NR;length=2"'
    assert f"<p>𠮷至<persName {attributes}>蘇軾</persName></p>" in written(RARE, "tei")
    value = {"start": 2, "end": 4, "text": "蘇軾", "labels": ["NR"]}
    region = {"id": "e1", "from_name": "label", "to_name": "text", "type": "labels", "value": value}
    assert json.loads(written(RARE, "label-studio")) == [
        {
            "data": {"id": 7, "as_written": ANY, "text": "𠮷至蘇軾"},
            "predictions": [
                {"model_version": "guji-ner", "result": [region | {"score": 0.25}], "score": 0.25}
            ],
        }
    ]


def test_what_a_format_cannot_hold_is_reported(written, caplog):
    written(RARE, "jsonl")
    assert caplog.text == ""
    written(RARE, "guner")
    assert "guner cannot hold, and leaves out: 1 scores, 1 texts' further keys" in caplog.text
    ElementTree.fromstring(written([Document("蘇\x01軾")], "tei"))
    assert r"XML cannot hold '\x01'" in caplog.text
    written(read(ROOT / "examples" / "books" / "tei.xml"), "brat")
    assert "1 TEI files' markup" in caplog.text


def test_brat_fragments_carriage_returns_and_other_annotations(tmp_path, written, caplog):
    assert written([Document("蘇\n軾", (Span(0, 3, "NR"),))], "brat") == "T1\tNR 0 1;2 3\t蘇 軾\n"
    write(tmp_path / "a.txt", "也\r\n至蘇\r\n軾\r\n")
    write(tmp_path / "a.ann", "T1\tNR 4 5;7 8\t蘇 軾\n#1\tAnnotatorNotes T1\t疑\n")
    assert plain(read(tmp_path / "a.ann")) == [("也", []), ("至蘇\n軾", [("蘇\n軾", "NR")])]
    assert "1 relations, attributes or notes are not read" in caplog.text
    write(tmp_path / "a.ann", "T1\tNR 0 1\t蘇\n")
    with pytest.raises(GujiNerError, match=r"a\.ann:1: .*a\.txt does not have '蘇'"):
        read(tmp_path / "a.txt")


def test_doccanos_other_exports(tmp_path):
    entity = {"id": 1, "label": "NR", "start_offset": 3, "end_offset": 5}
    for labels in {"labels": [[3, 5, "NR"]]}, {"entities": [entity], "relations": []}:
        path = write(tmp_path / "all.jsonl", json.dumps({"id": 7, "text": "𠮷至蘇軾", **labels}))
        assert read(path) == RARE


def test_label_studio_gives_annotations_and_skips_the_unreviewed(tmp_path, caplog):
    def answer(label, **more):
        value = {"start": 0, "end": 1, "text": "蜀", "labels": [label]}
        return {"result": [{"type": "labels", "value": value}, {"type": "relation"}], **more}

    tasks = [
        {"annotations": [answer("NG"), answer("NS")], "predictions": [answer("NR")]},
        {"annotations": [answer("NG", ground_truth=True), answer("NS")]},
        {"annotations": [{"result": []}]},
        {"annotations": [answer("NS", was_cancelled=True)], "predictions": [answer("NR")]},
    ]
    path = write(
        tmp_path / "a.json", json.dumps([t | {"data": {"text": "蜀"}} for t in tasks], indent=1)
    )
    assert [spans for _, spans in plain(read(path))] == [[("蜀", "NS")], [("蜀", "NG")], []]
    for report in (
        "1 tasks without an annotation",
        "2 further annotations",
        "2 results that are not",
    ):
        assert report in caplog.text
    minimal = [
        {"text": "蜀", "annotation_id": 1, "label": [{"start": 0, "end": 1, "labels": ["NS"]}]}
    ]
    assert plain(read(write(path, json.dumps(minimal)))) == [("蜀", [("蜀", "NS")])]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.guner", "之\n{蘇軾|PER}{黃州\n", ":2: a { is never closed"),
        ("a.guner", "{蘇軾}", ":1: a } has no { or no type"),
        ("a.guner", "{{蘇|PER}軾|PER}", ":1: spans 0-1 (PER) and 0-2 (PER) overlap"),
        (
            "a.jsonl",
            '{"text": "𠮷至", "label": [[1, 2, "NR"]]}',
            ":1: span 1-2 is outside the text or splits",
        ),
        ("a.json", '[{"data": {"text": "蜀"}, "annotations": [{}]}]', ":1: not a text task"),
        (
            "a.json",
            '[{"text": "𠮷蜀也", "label": [{'
            '"start": 2, "end": 3, "text": "蜀", "labels": ["NS"]}]}]',
            ":1: span 2-3 covers '也', not '蜀'",
        ),
        ("a.txt", "O\n".encode("utf-16-le"), ": has NUL bytes; if it is text, name its encoding"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files(tmp_path, name, content, message):
    with pytest.raises(GujiNerError, match=re.escape(name + message)):
        read(write(tmp_path / name, content))


def test_documents_made_by_hand_are_checked(written):
    unordered = Document("蘇軾至蜀", (Span(3, 4, "NS"), Span(0, 2, "NR")))
    assert guji_ner.score([unordered], [unordered])["errors"]["missed"] == 0
    with pytest.raises(GujiNerError, match="overlap"):
        written([Document("蘇軾", (Span(0, 2, "NR"), Span(1, 2, "NR")))], "tei")


def test_the_size_limit_holds_after_decompression(tmp_path, monkeypatch):
    monkeypatch.setitem(BY_SUFFIX, ".txt", replace(BY_SUFFIX[".txt"], max_bytes=10**6))
    with pytest.raises(GujiNerError, match="over the limit of 1 MB"):
        read(write(tmp_path / "a.txt.gz", gzip.compress(b" " * (10**6 + 1))))
    with pytest.raises(GujiNerError, match="unknown --encoding 'zlib'"):
        read(SAMPLE, encoding="zlib")


def test_spreadsheets(written):
    books = with_names(read(ROOT / "examples" / "books" / "kanripo.txt"), NR="司馬光", NS="黃州")
    risky = Document('=A1,"x"@蜀-1', (Span(7, 9, "+T"),), extra={"file": "=cmd"})
    content = written([replace(books[0], source="卷一"), risky], "csv")
    assert content.startswith("\ufefffile,reference,layer,type,before,name,after,score,")
    assert [row[:8] for row in csv.reader(content.splitlines())][2:] == [
        [
            "卷一",
            "page SAMPLE_001-1a, line 2",
            "main",
            "NR",
            "年蘇軾謫黃州時王安石罷相歸江寧",
            "司馬光",
            "居洛陽著書不出正月蘇轍赴筠州〓",
            "0.5",
        ],
        [
            "卷一",
            "page SAMPLE_001-1a, line 1",
            "note",
            "NS",
            "",
            "黃州",
            "在江北王禹偁嘗守之作竹樓焉",
            "0.5",
        ],
        ["'=cmd", "line 1", "main", "'+T", '\'=A1,"x"', "'@蜀", "'-1", ""],
    ]
    index = [row[:6] for row in csv.reader(written([risky, *books], "index").splitlines())]
    assert [row[:3] for row in index[1:]] == [
        ["黃州", "NS", "2"],
        ["'@蜀", "'+T", "1"],
        ["司馬光", "NR", "1"],
    ]


def soup(*pieces):
    return st.lists(
        st.sampled_from(["蘇", "軾", "𠮷", "\ufe00", " ", "\n", "\r\n", *pieces]), max_size=14
    ).map("".join)


XML = st.recursive(
    soup("&amp;", "&#10;", "<lb n='1'/>", "<pb/>", "<g/>", "<![CDATA[蘇&]]>", "<!--x-->", "<?x?>"),
    lambda inner: st.lists(
        inner
        | st.builds(
            "<{0}>{1}</{0}>".format,
            st.sampled_from(
                "p note hi persName name choice sic corr g del app lem rdg w head div".split()
            ),
            inner,
        ),
        max_size=4,
    ).map("".join),
    max_leaves=8,
)
JSON = st.recursive(
    st.sampled_from([None, True, -1, 0, 1, 2, 1.5, "", "蘇軾", "NR", "labels", "tei", "kanripo"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                "text spans start end label labels data annotations predictions result type value "
                "score edition_format".split()
            ),
            inner,
        )
    ),
    max_leaves=12,
).map(json.dumps)
FUZZ = {
    "kanripo": soup(
        "¶",
        "(",
        ")",
        "(蘇/軾)",
        "/",
        "<pb:1>",
        "<",
        "&KR1;",
        "&",
        "#",
        "* ",
        "\u3000",
        "\t",
        "[山*及]",
        "<md:2>",
    ),
    "cbeta": soup(
        "\nT01n0001_p0001a01║", "\nT01n0001_p0001a02(01)║", *"()[]>*\u3000", "[01]", "卷一"
    ),
    "wikitext": soup(
        *"{{ }} {{*| {{*s}} {{*e}} | [[ ]] == -{ }- <ref> </ref> <br> &amp; : {| |}".split()
    ),
    "wrapped": soup("\u3000", "\x0c", "\u2028"),
    "guner": soup("{", "|", "}", "|NR}", "{蘇|NR}", "\\", "¶", "(", ")"),
    "conll": soup("\t", "\tO\n", "\tB-X\n", "\tI-X\n", "\tE-Y\n", "-", "\ts-o\n"),
    "brat": soup("T1\tNR ", "0 1", "1 2", "2 0", "9 99", ";", "\t", "R1\t", "T1\tNR 0 1\t蘇\n"),
    "tei": st.one_of(
        XML.map("<p>{}</p>".format),
        XML.map("<p xml:space='preserve'>{}</p>".format),
        soup("<", "p", ">", "/", "&"),
    ),
    **dict.fromkeys(("jsonl", "doccano", "label-studio"), JSON),
}


@pytest.mark.parametrize("form", FUZZ)
@settings(max_examples=80)
@given(data=st.data())
def test_any_input_is_refused_clearly_or_can_be_tagged_and_written(scratch, form, data):
    write(scratch / "fuzz.txt", "蘇軾")
    path = write(scratch / "fuzz.ann", data.draw(FUZZ[form]))
    try:
        found = read(path, format=form)
    except GujiNerError as error:
        refusal = str(error)
    else:
        refusal = None
    if refusal:
        assert refusal.startswith(str(scratch / "fuzz"))
        return
    tagged = with_names(found, NR="蘇軾", NS="𠮷")
    for name in "out.html", "out.csv", "out.xml", "out.jsonl":
        guji_ner.write(tagged, scratch / name, overwrite=True)
    ElementTree.parse(scratch / "out.xml")
    assert plain(read(scratch / "out.jsonl")) == plain(tagged)
    if found and found[0].edition:
        texts = (
            [visible(text) for text, _ in plain(d)] for d in (read(scratch / "out.xml"), found)
        )
        assert next(texts) == next(texts)
