import pytest
from helpers import plain, with_names, write

import guji_ner
from guji_ner import read

CREDITS = "【經文資訊】大正新脩大藏經 第五十冊\n=========\n# Taisho Tripitaka Vol. 50\n"


def with_heads(*lines, work="T50n2060_"):
    return "".join(f"{work}p0425a{n:02}║{line}\n" for n, line in enumerate(lines, 1))


@pytest.mark.parametrize("work", ["T50n2060_", "T50n2047a", "GA020n0017_", "J25nB154_"])
def test_lines_run_on_and_keep_their_references(tmp_path, work, caplog):
    lines = (
        "續高僧傳卷第二",
        "",
        "　　譯經篇",
        "沙門那連提黎耶舍來至鄴都法",
        "[01]智(姓達摩)又[＊]至。",
    )
    path = write(tmp_path / "a.txt", CREDITS + with_heads(*lines, work=work))
    documents = with_names(read(path), NR="法智 達摩")
    assert plain(documents) == [
        ("續高僧傳卷第二", []),
        ("譯經篇", []),
        ("沙門那連提黎耶舍來至鄴都法智又至。", [("法智", "NR")]),
        ("姓達摩", [("達摩", "NR")]),
    ]
    assert [
        (s.extra["ref"], s.extra["chapter"], s.extra["heading"]) for s in documents[0].spans
    ] == [
        (f"page {work}p0425a, line 0425a04", "卷第二", "譯經篇"),
        (f"page {work}p0425a, line 0425a05", "卷第二", "譯經篇"),
    ]
    assert caplog.text == ""
    for name in "b.jsonl", "b.guner", "b.ann", "b.xml":
        guji_ner.write(documents, tmp_path / name)
        assert plain(read(tmp_path / name)) == plain(documents)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["至[山*(去/力)]山[忘>念]佛[衍>]也"], ["至〓山念佛也"]),
        (["[[木*奈]>[卄/積]]生"], ["〓生"]),
        (["僧(隋言", "尊稱)(二注)至"], ["僧至", "隋言尊稱", "二注"]),
        (["僧)至(也"], ["僧)至(也"]),
        (["僧至。", "　帝迎之"], ["僧至。", "帝迎之"]),
    ],
)
def test_the_running_text(tmp_path, lines, expected):
    assert [
        text for text, _ in plain(read(write(tmp_path / "a.txt", with_heads(*lines))))
    ] == expected


def test_the_app_version_cites_the_printed_line(tmp_path):
    text = "T50n2060_p0425a01(00)║帝迎之。\nT50n2060_p0425a02(02)║法智見慧遠。\n"
    (document,) = with_names(read(write(tmp_path / "a.txt", text)), NR="法智 慧遠")
    assert [span.extra["ref"][-7:] for span in document.spans] == ["0425a01", "0425a02"]


def test_a_download_without_heads(tmp_path):
    text = (
        "#-----\n#【經文資訊】大正藏\n#-----\n\n僧傳卷上\n法[15]智至\n帝迎\n\n    [15] 智【大】\n"
    )
    (document,) = with_names(read(write(tmp_path / "a.txt", text)), NR="法智")
    assert plain([document]) == [("僧傳卷上", []), ("法智至", [("法智", "NR")]), ("帝迎", [])]
    assert document.spans[0].extra["chapter"] == "卷上"


@pytest.mark.parametrize("remains", ["", "║", "T50n2059_p00║"])
def test_a_line_that_has_lost_its_head_is_read_in_its_place(tmp_path, remains):
    first, _, third = with_heads("釋慧遠本姓賈", "x", "人也").splitlines()
    documents = read(write(tmp_path / "a.txt", f"{first}\n{remains}氏雁門婁煩\n{third}\n"))
    assert plain(documents) == [("釋慧遠本姓賈氏雁門婁煩人也", [])]
