import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import write
from marked_text import book, resolved

import guji_ner
from guji_ner import GujiNerError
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


def test_limits(library):
    assert names(library, "蘇軾", years=(1090, 1100)) == ["東坡"]
    assert names(library, "蘇軾", types=("NS",)) == []
    assert names(library, "蘇軾", near="苏辙") == ["蘇軾", "軾"]
    assert names(library, "蘇軾", near="苏辙", within=3) == ["軾"]


def test_a_file_that_is_added_again_replaces_itself_and_no_namesake(tmp_path, monkeypatch):
    library = tmp_path / "library.sqlite"
    for folder, text in ("a", "[蘇軾]至。"), ("b", "[蘇軾]去，[軾]還。"), ("a", "[蘇轍]至。"):
        monkeypatch.chdir(write(tmp_path / folder / "001.txt", text).parent)
        add(text, "001.txt", library)
    assert (names(library, "蘇軾"), names(library, "蘇轍")) == (["蘇軾", "軾"], ["蘇轍"])


def test_an_interruption_keeps_the_files_that_were_added(tmp_path):
    def documents():
        yield from resolved(book("[蘇軾]至。", "a.txt"))
        yield from resolved(book("[蘇軾]去。", "b.txt"))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        guji_ner.write(documents(), tmp_path / "library.sqlite")
    assert names(tmp_path / "library.sqlite", "蘇軾") == ["蘇軾"]


def test_a_library_of_the_first_format_opens_and_grows(tmp_path):
    """The file is as the first release wrote it, and is never made again."""
    library = shutil.copy(Path(__file__).with_name("library-1.sqlite"), tmp_path)
    add("[苏轼]至。", "more.txt", Path(library))
    assert names(Path(library), "蘇軾") == ["苏轼", "蘇軾", "軾", "東坡"]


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
