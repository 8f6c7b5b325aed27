import pytest
from helpers import with_names, write
from marked_text import book, resolved, values, with_keys

import guji_ner
from guji_ner.documents.days import iso_year
from guji_ner.documents.derivation import derivation_of
from guji_ner.resolution.resolver import Resolver

CHAPTERS = ["<洪武四年>，命將伐蜀。", "<五年>，出雁門。", "<六年>，還京。"]


def years(documents):
    return [iso_year(day) for day in values("from", documents, "T")]


def chapters(names):
    return [line for text, name in zip(CHAPTERS, names, strict=True) for line in book(text, name)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("KR2a_009.txt KR2a_010.txt KR2a_011.txt", [1371, 1372, 1373]),
        ("卷九.txt 卷十.txt 卷十一.txt", [1371, 1372, 1373]),
        ("a1.txt a2.txt a4.txt", [1371, 1372, None]),
        ("a1.txt b2.txt b3.txt", [1371, None, None]),
        ("ming/1.txt song/2.txt song/3.txt", [1371, None, None]),
    ],
)
def test_annals_run_on_only_into_the_next_chapter_of_the_same_book(names, expected):
    assert years(resolved(chapters(names.split()))) == expected


def test_a_year_that_does_not_follow_on_is_not_taken_from_the_chapter_before():
    documents = [*book(CHAPTERS[0], "1.txt"), *book("<九年>，進士及第。", "2.txt")]
    assert years(resolved(documents)) == [1371, None]


def test_a_chapter_alone_derives_the_same_years_again():
    last = resolved(chapters(["1.txt", "2.txt", "3.txt"]))[-1]
    assert resolved(last) == [last]
    assert years(resolved(last)) == [1373]
    assert years(resolved(last, afresh=True)) == [None]


def test_a_decision_in_one_chapter_reaches_the_next():
    first, second, _ = resolved(chapters(["1.txt", "2.txt", "3.txt"]))
    first = with_keys(first, 0, from_="1406-01-29", to="1407-02-16")
    assert years(resolved([first, second])) == [1406, 1407]


def test_a_run_that_skips_chapters_reads_them_and_agrees_with_one_that_does_not(tmp_path):
    plain = (text.replace("<", "").replace(">", "") for text in CHAPTERS)
    files = [write(tmp_path / f"{n}.txt", text) for n, text in enumerate(plain, 1)]
    tagged = [with_names(guji_ner.read(file), T="洪武四年 五年 六年") for file in files]
    whole = list(Resolver()(line for lines in tagged for line in lines))

    skipping = Resolver()
    skipping.know_of(files, guji_ner.read)
    (last,) = skipping(tagged[2])
    assert years([last]) == [1373]
    assert (last, derivation_of(last)) == (whole[2], derivation_of(whole[2]))


def test_each_shard_of_a_book_knows_the_chapter_before_it(cli, tmp_path):
    (tmp_path / "book").mkdir()
    write(tmp_path / "book/1.txt", "洪武四年春正月，命湯和伐蜀。")
    write(tmp_path / "book/2.txt", "五年春正月，命徐達出雁門擊之。")
    output = tmp_path / "second.jsonl"
    cli("tag", tmp_path / "book", "--resolve", "--shard", "2/2", "--output", output)
    assert years(guji_ner.read(output)) == [1372]
