import json
from hashlib import sha256

import pytest
from helpers import plain, write

import guji_ner
from guji_ner import read

PROSE = (
    "孝文皇帝，高祖之中子也，母曰薄姬。高祖十一年春，已破陳豨軍，定代地，立為代王，都中都。"
    "即位十七年，高后崩，諸呂欲為亂，以危劉氏。丞相陳平、太尉周勃等共誅之，而使人迎代王。"
    "代王問左右郎中令張武等，皆曰漢大臣多謀詐，其意非止此也，願稱疾毋往，以觀其變。"
)
BARE = "".join(filter(str.isalpha, PROSE))
VERSE = (
    "國破山河在城春草木深感時花濺淚恨別鳥驚心烽火連三月家書抵萬金白頭搔更短渾欲不勝簪"
    "好雨知時節當春乃發生隨風潛入夜潤物細無聲野徑雲俱黑江船火獨明曉看紅濕處花重錦官城"
)
HYMN = (
    "關關雎鳩在河之洲窈窕淑女君子好逑參差荇菜左右流之窈窕淑女寤寐求之"
    "求之不得寤寐思服悠哉悠哉輾轉反側參差荇菜左右采之窈窕淑女琴瑟友之"
)


def cut(text, width):
    return [text[at : at + width] for at in range(0, len(text), width)]


def texts(tmp_path, lines, **settings):
    documents = read(write(tmp_path / "a.txt", "\n".join(lines) + "\n"), **settings)
    return [text for text, _ in plain(documents)]


@pytest.mark.parametrize("width", [12, 17, 20, 28])
@pytest.mark.parametrize("text", [PROSE, BARE], ids=["punctuated", "bare"])
def test_lines_of_a_fixed_width_run_on_and_a_short_one_ends_a_paragraph(tmp_path, text, width):
    text = text[: len(text) // width * width - width // 2]
    lines = ["文帝紀", *cut(text, width), *cut(text, width)]
    assert texts(tmp_path, lines) == ["文帝紀", text, text]
    assert texts(tmp_path, lines, format="text") == lines


@pytest.mark.parametrize(
    "lines",
    [
        *(cut(VERSE, width) for width in (5, 10, 20)),
        [f"{each[:5]}，{each[5:]}" for each in cut(VERSE, 10)],
        [" ".join(cut(each, 5)) for each in cut(VERSE, 20)],
        cut(HYMN, 16),
        [f"洪武四年以{name}為浙江按察副使" for name in ("張三", "李四", "王五", "趙六", "錢七")],
        cut(BARE, 3),
        PROSE.replace("。", "。\n").split(),
    ],
)
def test_verse_lists_and_sentences_stay_apart(tmp_path, lines):
    assert texts(tmp_path, lines) == lines


def test_corrections_that_were_made_on_its_lines_still_apply(tmp_path):
    """Version 1, saved when each line of such a file was a document."""
    start = BARE.index("陳平")
    text = {
        "file": "a.txt",
        "fingerprint": sha256(BARE.encode()).hexdigest()[:32],
        "entities": [{"start": start, "end": start + 2, "name": "陳平", "label": "NR"}],
        "checked": [{"start": 0, "end": 17, "name": BARE[:17]}],
    }
    saved = {"format": "guji-ner corrections", "format_version": 1, "texts": [text]}
    corrections = write(tmp_path / "saved.json", json.dumps(saved))
    book = write(tmp_path / "a.txt", "\n".join(cut(BARE, 17)))
    assert plain(guji_ner.correct(read(book), corrections)) == [(BARE, [("陳平", "NR")])]
    guji_ner.write(read(book, format="text"), tmp_path / "lines.jsonl")
    by_line = plain(guji_ner.correct(read(tmp_path / "lines.jsonl"), corrections))
    assert [name for _, names in by_line for name in names] == [("陳平", "NR")]
