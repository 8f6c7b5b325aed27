import json

import pytest
from helpers import plain, with_names, write

import guji_ner
from guji_ner import read
from guji_ner.documents.passages import passages

HEADER = "# -*- mode: mandoku-view; -*-\n#+TITLE: 唐書\n#+PROPERTY: JUAN 卷二\n"
PAGE = "<pb:KR2a0027_WYG_002-1a>¶\n"


@pytest.fixture
def kanripo(tmp_path):
    return lambda body: read(write(tmp_path / "a.txt", HEADER + body))


def texts(documents):
    return [text for text, _ in plain(documents)]


def keys(documents, key, names="魏徵"):
    return [span.extra.get(key) for span in with_names(documents, NR=names)[0].spans]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("封[山/(公-八+(口*口))]公¶", ["封〓公"]),
        ("封[厂@墨][木-?]公(音[禾*(日/月)]/反)¶", ["封〓〓公", "音〓反"]),
        ("封[闕]公[1-2]¶", ["封[闕]公[1-2]"]),
        ("題<img:>字<img:p1.jpg>也¶", ["題〓字也"]),
        ("本紀¶\n \n太宗¶\n即位¶", ["本紀", "太宗即位"]),
        ("本紀¶\n¶\n太宗¶", ["本紀", "太宗"]),
        ("魏¶\tWei (the\n\tminister)¶\n徵¶\tZheng)", ["魏徵"]),
        ("魏¶\n:zhu:\n姓 1) surname\n\n:END:\n徵¶", ["魏徵"]),
        ("* 傳 :todo:\n  :PROPERTIES:\n  :ID: 1\n  :END:\n魏徵¶", ["傳", "魏徵"]),
        ("魏¶\n# src: 2.1 (\n徵¶", ["魏徵"]),
        ("魏¶\n@fw唐書卷二\n徵¶", ["魏徵"]),
        ("  * 魏徵一\n  * 王珪二¶", ["魏徵一", "王珪二"]),
        ("#+BEGIN_VERSE\n　山高\n　水長¶\n#+END_VERSE\n魏¶\n徵", ["山高", "水長", "魏徵"]),
        ("魏(注云¶\n\n偈曰(小注)也)徵¶", ["魏徵", "注云", "偈曰小注也"]),
        ("魏(注¶\t1) a note\n也)徵¶", ["魏徵", "注也"]),
    ],
)
def test_the_running_text(kanripo, body, expected, caplog):
    assert texts(kanripo(PAGE + body)) == expected
    assert caplog.text == ""


def test_a_librarys_file_is_read_past_a_stray_bracket(kanripo, caplog):
    documents = kanripo(PAGE + "魏(音/危¶\n徵(音/征)諫¶\n* 傳\n帝)悅¶")
    assert texts(documents) == ["魏徵諫", "音危", "音征", "傳", "帝悅"]
    assert "a.txt:5: a note's ( is never closed; it ends with its line" in caplog.text
    assert "1 more brackets" in caplog.text


@pytest.mark.parametrize(
    ("body", "page", "line"),
    [
        ("<pb:A_1a>¶\n帝¶\n¶\n召魏徵¶", "A_1a", 3),
        ("<pb:A_1a>¶\n帝¶召\n見\n魏徵", "A_1a", 2),
        ("<pb:A_1a>\n帝\n\n# 注\n召\n魏徵", "A_1a", 3),
        ("<md:B_9a>¶¶<pb:A_1a>\n帝¶召¶見\n¶\n問<md:B_9b>¶魏徵", "A_1a", 2),
        ("<md:B_9a>¶\n帝¶召\n魏徵", "B_9a", 2),
        ("#+PROPERTY: LASTPB <pb:A_3c> ¶¶¶\n¶\n帝¶\n魏徵¶", "A_3c", 6),
        ("<pb:KR1_WYG_1a>¶\n帝¶\n<pb:KR1_SBCK_7b>¶\n魏徵¶", "KR1_WYG_1a", 2),
        ("<pb:KR1_WYG_1a>¶\n帝¶\n<pb:KR1_WYG_WYG0297-0606c><pb:KR1_WYG_1a>魏徵", "KR1_WYG_1a", 2),
        ("<pb:KR1_WYG_1a>¶\n帝¶\n#+TITLE: 二\n<pb:KR2_SBCK_1a>¶\n魏徵¶", "KR2_SBCK_1a", 1),
    ],
)
def test_page_and_line_are_of_one_edition(kanripo, body, page, line):
    assert keys(kanripo(body), "ref") == [f"page {page}, line {line}"]


def test_chapters_and_headings_reach_spans_and_passages(kanripo, tmp_path):
    body = "魏徵¶\n* 列傳(二人)¶\n** 魏徵傳¶\n魏徵諫¶\n#+PROPERTY: JUAN 3\n* 贊\n魏徵¶"
    documents = kanripo(PAGE + body)
    assert keys(documents, "chapter") == ["卷二", "卷二", "卷二", "3"]
    assert keys(documents, "heading") == [None, "魏徵傳", "魏徵傳", "贊"]
    levels = [(p.text, p.extra.get("heading_level")) for p in passages(documents)]
    assert [each for each in levels if each[1]] == [("列傳", 1), ("魏徵傳", 2), ("贊", 1)]

    guji_ner.write(with_names(documents, NR="魏徵"), tmp_path / "a.xml")
    for key in "chapter", "heading", "ref":
        assert [s.extra.get(key) for s in read(tmp_path / "a.xml")[0].spans] == keys(documents, key)


def test_headings_that_only_the_layout_shows(kanripo):
    full = "之" * 12
    columns = [
        "　列傳第九",
        "　　　　宋祁撰",
        "　　魏徵　王珪",
        "　　薛收",  # the end of the table of contents
        "　　　魏徵",
        *[full] * 4,
        "　此其注也",
        "之之",
        "　　" + full[2:],
        "　　而已",  # the end of an indented paragraph
        full,
        "　　　王珪(子崇/基)",
        full,
    ]
    (document,) = kanripo(PAGE + "¶\n".join(columns))
    assert [h.title for h in document.edition.headings] == ["列傳第九", "魏徵", "王珪"]


def test_a_repository_as_it_is_downloaded(cli, tmp_path):
    write(tmp_path / "KR2a0027" / "KR2a0027_002.txt", HEADER + PAGE + "魏徵¶\n")
    write(tmp_path / "KR2a0027" / "Readme.org", "* 目次\n")
    write(tmp_path / "KR2a0027" / ".git" / "notes.txt", "x")
    output = cli("convert", tmp_path / "KR2a0027")
    assert json.loads(output.out)["edition_format"] == "kanripo"
    assert "warning" not in output.err


def test_entities_saved_in_what_is_no_longer_text_are_kept(cli, tmp_path):
    text = "魏徵¶\t譯魏徵\n王¶\n\n珪¶\n"
    spans = [{"start": s, "end": e, "label": "NR"} for s, e in [(0, 2), (5, 7), (8, 13)]]
    record = {"edition_format": "kanripo", "text": text, "spans": spans}
    path = write(tmp_path / "old.jsonl", json.dumps(record))
    output = cli("convert", path)
    assert "2 entities are not within the running text" in output.err
    again = json.loads(output.out)["spans"]
    assert [(s["start"], s["layer"]) for s in again] == [
        (0, "main"),
        (5, "skipped"),
        (8, "skipped"),
    ]
    assert plain(read(path)) == [("魏徵王", [("魏徵", "NR")]), ("珪", [])]
