import sqlite3
from contextlib import closing

import pytest
from marked_text import book, resolved

import guji_ner
from guji_ner.documents.kinds import DATE
from guji_ner.library.search import Query, find
from guji_ner.resolution.gathering import mentions


def books(*texts):
    return [resolved(book(text, f"{number}.txt")) for number, text in enumerate(texts)]


def pattern_of(entities):
    """Such as "aba", where the first and the third are one."""
    order = list(dict.fromkeys(entities))
    return "".join("abcdefg"[order.index(each)] for each in entities)


CASES = [
    (
        ["<元和八年>，[張籍]為博士。", "<洪武九年>，[張籍]守大同。", "<長慶二年>，[張籍]遷司業。"],
        "aba",
    ),
    (["<元和八年>，[張籍]為博士。", "<洪武九年>，讀[張籍]之詩。", "[張籍]至。"], "aaa"),
    (["<元和八年>，[張籍]為博士。<洪武九年>，[張籍]守大同。", "<永樂二年>，[張籍]卒。"], "abb"),
    (["[尉遲敬徳]至{九成宫}。", "[尉遲敬德]至{九成宮}。"], "abab"),
    (["[張乾]為將，[張幹]為相。", "[張幹]為相。"], "abb"),
    (["<貞觀二年>，[太宗]至。", "<開元二年>，祀[太宗]。", "<淳化二年>，[太宗]至。"], "aab"),
]


@pytest.mark.parametrize(("texts", "expected"), CASES)
def test_who_is_one_in_a_table_of_several_files(texts, expected):
    found = mentions(document for each in books(*texts) for document in each)
    assert pattern_of([each.entity for each in found if each.kind != DATE]) == expected


@pytest.mark.parametrize(("texts", "expected"), CASES)
def test_who_is_one_in_a_library_that_grows_book_by_book(tmp_path, texts, expected):
    path = tmp_path / "library.sqlite"
    for documents in books(*texts):
        guji_ner.write(documents, path)
    with closing(sqlite3.connect(path)) as library:
        rows = library.execute("SELECT entity FROM mentions WHERE type != 'T' ORDER BY rowid")
        assert pattern_of([entity for (entity,) in rows]) == expected


def test_a_ruler_is_found_under_his_personal_name(tmp_path):
    path = tmp_path / "library.sqlite"
    for documents in books("<貞觀二年>，[太宗]幸洛陽。", "<淳化二年>，[太宗]親試進士。"):
        guji_ner.write(documents, path)
    assert [row["identity"] for row in find(Query("李世民"), path).mentions] == ["唐太宗"]
