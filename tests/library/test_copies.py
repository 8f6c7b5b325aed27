"""Which texts a library takes for one book, and which copy of it stays."""

import logging
import random
from dataclasses import replace
from itertools import permutations

import pytest
from corrected_text import predicted, saved_by_page
from marked_text import book

import guji_ner
from guji_ner import GujiNerError
from guji_ner.cli.main import main
from guji_ner.documents.marks import Span
from guji_ner.library.search import Query, find

SONG = """<元祐四年>，[蘇軾]知{杭州}，[軾]與[蘇轍]書，言湖堤之利。
<紹聖元年>，[東坡]謫{惠州}。人謂其必死，而處之泰然。"""


@pytest.fixture
def library(tmp_path):
    return tmp_path / "library.sqlite"


def held(library, name="杭州", column="file"):
    return [row[column] for row in find(Query(name), library).mentions]


def prose(seed, length=3000):
    return "".join(random.Random(seed).choices([chr(0x4E00 + n) for n in range(2000)], k=length))


def emended(text, every):
    return "".join("龘" if n % every == every - 1 else each for n, each in enumerate(text))


def kanripo(path, edition, text):
    lines = [f"{text[at : at + 20]}¶\n" for at in range(0, len(text), 20)]
    pages = [
        f"<pb:KR9z0001_{edition}_001-{n // 8 + 1}a>¶\n" + "".join(lines[n : n + 8])
        for n in range(0, len(lines), 8)
    ]
    path.write_text("#+TITLE: 書\n#+PROPERTY: ID KR9z0001\n" + "".join(pages), "utf-8")
    (document,) = guji_ner.read(path)
    start = document.text.index("杭州")
    return [replace(document, spans=(Span(start, start + 2, "NS", {"score": 0.5}),))]


def test_books_that_pass_through_one_scratch_name_are_all_held(library, tmp_path, caplog):
    caplog.set_level(logging.INFO, "guji_ner")
    scratch = tmp_path / "out.jsonl"
    for text in "[蘇軾]知{杭州}。", "[白居易]守{杭州}。", "[蘇軾]知{杭州}。":
        scratch.unlink(missing_ok=True)
        guji_ner.write(guji_ner.read(predicted(text, scratch)), library)
    assert held(library) == [str(scratch), f"{scratch} (2)"]
    assert [message.split()[0] for message in caplog.messages] == ["added", "added", "replaced"]


def test_two_books_of_one_name_share_nobody_who_is_known_only_within_his_book(library):
    for text in "[軾]至京師。", "召[軾]，不應。":
        guji_ner.write(guji_ner.resolve(book(text, "001.txt")), library)
    assert len(set(find(Query("軾"), library).people)) == 2


def test_one_edition_is_held_once_in_any_format_and_when_emended(library, tmp_path):
    text = "知杭州" + prose(1)
    tagged = kanripo(tmp_path / "a.txt", "WYG", text)
    guji_ner.write(tagged, library)
    for name in "b.jsonl", "c.xml":
        guji_ner.write(tagged, tmp_path / name)
        guji_ner.write(guji_ner.read(tmp_path / name), library)
        assert len(held(library)) == 1
    guji_ner.write(kanripo(tmp_path / "d.txt", "WYG", emended(text, 60)), library)
    assert held(library) == [str(tmp_path / "d.txt")]


def test_two_editions_are_both_held_even_with_one_text_and_name(library, tmp_path):
    for edition in "WYG", "SBCK", "WYG":
        guji_ner.write(kanripo(tmp_path / "a.txt", edition, "知杭州" + prose(1)), library)
    assert sorted(each.split("_")[1] for each in held(library, column="reference")) == [
        "SBCK",
        "WYG",
    ]


def test_editions_in_tei_are_told_apart_by_their_headers(library, tmp_path):
    for edition in "宋本", "明本", "宋本":
        (tmp_path / "a.xml").write_text(
            '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><sourceDesc>'
            f"<bibl><title>集</title>{edition}</bibl></sourceDesc></fileDesc></teiHeader>"
            "<text><body><p>知<placeName>杭州</placeName></p></body></text></TEI>",
            "utf-8",
        )
        guji_ner.write(guji_ner.read(tmp_path / "a.xml"), library)
    assert len(held(library)) == 2


@pytest.mark.parametrize(
    ("other", "books"),
    [
        (emended(prose(1), 300), 1),
        (prose(1)[:1000] + prose(2, 100) + prose(1)[1000:], 1),
        (emended(prose(1), 30), 2),
        (prose(1)[:1500], 2),
        (prose(1)[:2000] + prose(2, 1000), 2),
    ],
    ids=["emended", "a paragraph added", "variants all through", "an excerpt", "a shared source"],
)
def test_text_without_pages_is_known_by_how_much_it_differs(library, other, books):
    for name, text in ("a.txt", prose(1)), ("b.txt", other):
        guji_ner.write(book("{杭州}" + text, name), library)
    assert len(held(library)) == books


@pytest.fixture
def copies(tmp_path):
    """Untagged, tagged, corrected, and corrected again on the same name."""
    tagged = predicted(SONG, tmp_path / "tagged.jsonl")
    paths = [tmp_path / "plain.txt", tagged]
    guji_ner.write(guji_ner.read(tagged), paths[0], "text")
    for label in "NR", "NO":
        corrections = saved_by_page(tagged, tmp_path / f"{label}.json", [("杭州", label)])
        paths.append(tmp_path / f"{label}.jsonl")
        corrected = guji_ner.correct(guji_ner.read(paths[-2]), corrections, prefer=corrections)
        guji_ner.write(corrected, paths[-1])
    return paths


def test_the_copy_with_most_work_stays_in_any_order(copies, tmp_path):
    for number, order in enumerate(permutations(copies)):
        library = tmp_path / f"{number}.sqlite"
        guji_ner.write(guji_ner.read(*order), library)
        assert held(library, column="type") == ["NO"]


def test_a_lesser_copy_is_named_and_only_overwrite_forces_it(copies, library, capsys):
    def add(path, *flags):
        assert main(["convert", str(path), "--output", str(library), *flags]) == 0
        return capsys.readouterr().err

    add(copies[1])
    assert "is not added: it is not tagged" in add(copies[0])
    add(copies[2])
    assert "lacks 1 decision (on 杭州)" in add(copies[1])
    assert held(library, column="type") == ["NR"]
    assert "warning: replaced" in add(copies[1], "--overwrite")
    assert held(library, column="type") == ["NS"]


def test_copies_with_decisions_of_their_own_fail_after_other_books_are_added(
    copies, library, tmp_path
):
    corrections = saved_by_page(copies[1], tmp_path / "other.json", rejected=["惠州"])
    other = guji_ner.correct(guji_ner.read(copies[1]), corrections)
    guji_ner.write(guji_ner.read(copies[2]), library)
    with pytest.raises(GujiNerError, match=r"left out .*tagged.jsonl"):
        guji_ner.write([*other, *book("至{黃州}。")], library)
    assert held(library, "惠州")
    assert held(library, "黃州")

    guji_ner.write(guji_ner.correct(guji_ner.read(copies[2]), corrections), library)
    assert (held(library, "惠州"), held(library, column="type")) == ([], ["NR"])
