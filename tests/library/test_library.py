import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Barrier

import pytest
from helpers import write
from marked_text import book, marked, resolved

import guji_ner
from guji_ner import GujiNerError
from guji_ner.cli.main import main
from guji_ner.documents.marks import Pause
from guji_ner.library.search import Query, find

SONG = """<元祐四年>，[蘇軾]知{杭州}，[軾]與[蘇轍]書。
<紹聖元年>，[東坡]謫{惠州}。人謂蘇軾必死。"""


def add(text, name, library, **settings):
    guji_ner.write(guji_ner.resolve(book(text, str(name)), **settings), library)


def names(library, name, **limits):
    return [row["name"] for row in find(Query(name, **limits), library).mentions]


@pytest.fixture
def library(tmp_path):
    path = tmp_path / "my #1 library?.sqlite"
    people = write(tmp_path / "people.csv", "name,id,aliases\n蘇軾,3767,東坡、子瞻\n")
    add(SONG, "song.txt", path, authority=people)
    add("[苏轼]问[释道安]。", "notes.txt", path)
    return path


@pytest.mark.parametrize("name", ["蘇軾", "苏轼", "蘇 軾"])
def test_a_person_is_found_in_every_form_and_file(library, name):
    assert names(library, name) == ["苏轼", "蘇軾", "軾", "東坡"]
    assert find(Query(name), library).summary == "4 mentions in 2 files; 1 untagged occurrence"


def test_a_person_is_found_by_an_alias_an_id_or_without_a_title(library):
    assert names(library, "子瞻") == names(library, "3767") == ["蘇軾", "軾", "東坡"]
    assert names(library, "道安") == ["释道安"]
    assert names(library, "%") == names(library, "' OR 1 --") == []


def test_a_ruler_is_found_under_each_name_and_namesakes_stay_apart(tmp_path):
    library = tmp_path / "a.sqlite"
    add("<貞觀二年>，[太宗]幸{洛陽}。<元和八年>，[王建]為丞。", "tang.txt", library)
    add("<淳化元年>，[太宗]御殿。", "song.txt", library)
    add("<洪武九年>，[王建]卒於{北平}。", "ming.txt", library)
    for name in "唐太宗", "李世民", "文皇帝", "唐太宗文皇帝":
        assert find(Query(name), library).people == ["唐太宗"]
    assert find(Query("太宗"), library).summary.endswith("2 people: 宋太宗 1, 唐太宗 1")
    assert find(Query("王建"), library).people == [
        "王建 (no. 1, fl. 1376)",
        "王建 (no. 2, fl. 813)",
    ]


def test_limits(library):
    assert names(library, "蘇軾", years=(1090, 1100)) == ["東坡"]
    assert names(library, "蘇軾", types=("NS",)) == []
    assert names(library, "蘇軾", near="苏辙") == ["蘇軾", "軾"]
    assert names(library, "蘇軾", near="苏辙", within=3) == ["軾"]


@pytest.mark.parametrize("mark", ["\U000e0100", "\u200b", "\ufeff", "\u3191"])
def test_an_invisible_character_splits_no_name(tmp_path, mark):
    add(f"[歐陽{mark}脩]至。或問歐{mark}陽脩何如。", "a.txt", tmp_path / "a.sqlite")
    for name in "歐陽脩", f"歐陽脩{mark}", f"歐陽{mark}脩":
        summary = find(Query(name), tmp_path / "a.sqlite").summary
        assert summary == "1 mention in 1 file; 1 untagged occurrence"


def test_contexts_are_printed_with_the_pauses_and_stored_without(tmp_path, capsys):
    text = marked("帝崩 [蘇軾]知{杭州}歲大旱", pauses=(Pause(2, "。"), Pause(8, "，")))
    guji_ner.write([text], tmp_path / "a.sqlite")
    assert main(["find", "杭州", str(tmp_path / "a.sqlite")]) == 0
    assert "帝崩。蘇軾知【杭州】，歲大旱" in capsys.readouterr().out
    (row,) = find(Query("杭州"), tmp_path / "a.sqlite").mentions
    assert (row["before"], row["after"]) == ("帝崩蘇軾知", "歲大旱")


def test_an_edited_table_of_hits_corrects_those_rows_alone(tmp_path):
    documents = guji_ner.resolve(book(SONG))
    library, hits = tmp_path / "a.sqlite", tmp_path / "hits.csv"
    guji_ner.write(documents, library)
    assert main(["find", "蘇軾", str(library), "--output", str(hits)]) == 0
    table = hits.read_text("utf-8")
    assert table.splitlines()[0].endswith(",as_written")
    write(hits, table.replace(",NR,元祐四年，蘇軾知杭州，,軾,", ",NO,元祐四年，蘇軾知杭州，,軾,"))
    labels = [span.label for each in guji_ner.correct(documents, hits) for span in each.spans]
    assert labels == ["T", "NR", "NS", "NO", "NR", "T", "NR", "NS"]


def test_several_processes_make_one_library_at_once(tmp_path):
    """SQLite locks a file against other connections as it does against other processes."""
    books = [resolved(book(f"[蘇軾]{verb}。", f"{verb}.txt")) for verb in "至去還卒"]
    for attempt in range(5):
        library, barrier = tmp_path / f"{attempt}.sqlite", Barrier(len(books))

        def add_at_once(documents, library=library, barrier=barrier):
            barrier.wait()
            guji_ner.write(documents, library)

        with ThreadPoolExecutor(len(books)) as pool:
            list(pool.map(add_at_once, books))
        assert len(names(library, "蘇軾")) == len(books)


def test_an_interruption_keeps_the_files_that_were_added(tmp_path):
    def documents():
        yield from resolved(book("[蘇軾]至。", "a.txt"))
        yield from resolved(book("[蘇軾]去。", "b.txt"))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        guji_ner.write(documents(), tmp_path / "library.sqlite")
    assert names(tmp_path / "library.sqlite", "蘇軾") == ["蘇軾"]


@pytest.mark.parametrize("version", [1, 2])
def test_a_library_of_each_format_opens_and_grows(tmp_path, version):
    """Each file is as its release wrote it, and is never made again."""
    stored = Path(__file__).with_name(f"library-{version}.sqlite")
    library = Path(shutil.copy(stored, tmp_path))
    before = find(Query("子瞻"), library).mentions
    assert [(row["name"], row["year"]) for row in before] == [
        ("蘇軾", 1089), ("軾", 1089), ("東坡", 1094)
    ]  # fmt: skip
    assert library.read_bytes() == stored.read_bytes()

    add("[苏轼]至。", "more.txt", library)
    assert find(Query("子瞻"), library).mentions == before
    assert names(library, "蘇軾") == ["苏轼", "蘇軾", "軾", "東坡"]
    add(SONG, "renamed.txt", library)
    assert {row["file"] for row in find(Query("蘇軾"), library).mentions} == {
        "more.txt", "renamed.txt"
    }  # fmt: skip


def test_migrating_keeps_decided_entities_and_folds_again(tmp_path):
    library = Path(shutil.copy(Path(__file__).with_name("library-1.sqlite"), tmp_path))
    with closing(sqlite3.connect(library)) as old, old:
        old.execute("""UPDATE mentions SET further = '{"decided": true}' WHERE name = '惠州'""")
        old.execute("UPDATE names SET folded = '惠\u200b州' WHERE folded = '惠州'")
    add(SONG, "again.txt", library)
    (row,) = find(Query("惠州"), library).mentions
    assert (row["file"], row["decided"]) == ("song.txt", True)


def test_other_files_and_later_formats_are_refused_unharmed(library, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.sqlite")) as other:
        other.execute("CREATE TABLE files (mine)")
    with closing(sqlite3.connect(library)) as later:
        later.execute("PRAGMA user_version = 99")
    refusals = {
        tmp_path / "other.sqlite": "not a library",
        write(tmp_path / "text.sqlite", "蘇軾" * 100): "not a database",
        library: "upgrade",
    }
    for path, message in refusals.items():
        content = path.read_bytes()
        with pytest.raises(GujiNerError, match=message):
            add("[蘇軾]", "a.txt", path)
        assert path.read_bytes() == content
    with pytest.raises(GujiNerError, match="no such library"):
        names(tmp_path / "missing.sqlite", "蘇軾")
