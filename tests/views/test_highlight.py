"""The page in a real browser, and the notebook and terminal views."""

import os
import shutil
import sys

import pytest
from helpers import ROOT, SAMPLE, with_names, write
from playwright.sync_api import sync_playwright

import guji_ner
from guji_ner import Document, Span

HOSTILE = "</script><script>document.title='x'</script><img src=x onerror=document.title='x'>&amp;"
HOSTILE_TYPE = "\"><b/onmouseover='x'></style>"


@pytest.fixture(scope="module")
def browser():
    names = os.environ.get("CHROME", "chromium"), "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if not program and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH, or named by CHROME")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda r: r.url.endswith("page.html") or problems.append(r.url))

    def go(documents=None):
        if documents:
            guji_ner.write(documents, tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield go
    page.close()
    assert problems == []


def coloured(page):
    clear = "getComputedStyle(m).backgroundColor == 'rgba(0, 0, 0, 0)'"
    return page.locator("mark").evaluate_all(
        f"all => all.filter(m => !({clear})).map(m => m.textContent)"
    )


def test_the_legend_the_slider_and_the_index_filter(visit):
    spans = Span(0, 2, "NR", {"score": 0.9}), Span(3, 5, "NS", {"score": 0.4}), Span(6, 8, "NS")
    page = visit([Document("蘇軾謫黃州，黃州", spans)])
    assert page.locator("#index .name").all_inner_texts() == ["黃州", "蘇軾"]
    page.locator("#threshold").fill("0.5")
    assert coloured(page) == ["蘇軾", "黃州"]
    page.get_by_label("NR").uncheck()
    assert coloured(page) == page.locator("#index .name").all_inner_texts() == ["黃州"]
    page.get_by_label("Find a name").fill("蘇")
    assert page.locator("#status").inner_text() == "0 names, 0 mentions"


def test_search_finds_a_name_in_any_script_or_old_form(visit):
    page = visit(
        with_names([Document("枚乗，淮隂人，友司马相如。")], NR="枚乗 司马相如", NS="淮隂")
    )
    for typed, name in ("枚乘", "枚乗"), ("淮陰", "淮隂"), ("淮阴", "淮隂"), ("司馬", "司马相如"):
        page.get_by_label("Find a name").fill(typed)
        assert page.locator("#index .name").all_inner_texts() == [name]


def test_the_index_jumps_to_each_mention_in_a_whole_book(visit):
    text = "蘇軾謫黃州，不以為意。" * 14_000
    page = visit(with_names([Document(f"{text}杜甫至。{text}杜甫去。")], NR="蘇軾 杜甫", NS="黃州"))
    assert page.locator("#status").inner_text() == "3 names, 56002 mentions"
    page.locator("#index > li", has_text="杜甫").locator("button").click()
    for number, after in (1, "去"), (0, "至"):
        page.locator("#index ol button").nth(number).click()
        page.wait_for_function(
            """after => {
                const mark = document.querySelector("mark.current");
                const box = mark.getBoundingClientRect();
                const seen = document.elementFromPoint(box.right - 5, box.bottom - 5);
                return mark.nextSibling.data[0] == after && seen == mark;
            }""",
            arg=after,
        )


def test_notes_stand_beside_their_text(visit):
    books = guji_ner.read(ROOT / "examples" / "books" / "kanripo.txt")
    page = visit(with_names(books, NR="蘇轍 子由"))
    assert page.locator("small").all_text_contents() == [
        "黃州在江北王禹偁嘗守之作竹樓焉",
        "弟也字子由",
    ]
    assert "正月蘇轍弟也字子由赴筠州" in page.locator("main").text_content()
    page.locator("#index button").first.click()
    assert (
        page.locator("#index ol button")
        .text_content()
        .startswith("著書不出正月蘇轍赴筠州〓然無page")
    )


def test_text_stays_text(visit):
    document = Document(
        HOSTILE, (Span(0, 20, HOSTILE_TYPE),), extra={"file": HOSTILE, "ref": '"><img>'}
    )
    page = visit([document])
    page.locator("#index button").click()
    assert page.locator(".block").text_content() == page.locator("h2").text_content() == HOSTILE
    assert page.locator("#legend input").input_value() == HOSTILE_TYPE
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    page.set_content(
        guji_ner.show(
            HOSTILE, [{"start": 0, "end": 9, "entity_group": HOSTILE_TYPE, "score": 1}]
        )._repr_html_()
    )
    assert page.locator("p").text_content() == HOSTILE[:9] + HOSTILE_TYPE + HOSTILE[9:]


def test_gold_against_prediction(visit, cli, tmp_path):
    gold = write(tmp_path / "g.guner", "{蘇軾|NR}至{蜀|NS}\n{杜甫|NR}<i>\n")
    predicted = write(tmp_path / "p.guner", "{蘇軾|NR}{至蜀|NS}\n{杜甫|NR}<i>\n")
    cli("score", gold, predicted, "--output", tmp_path / "page.html")
    page = visit()
    assert "F1 66.67" in page.locator("#summary").inner_text()
    assert page.locator(".differs > div").all_text_contents() == [
        "gold蘇軾至蜀",
        "predicted蘇軾至蜀",
    ]
    assert page.get_by_text("杜甫<i>").is_visible()
    page.get_by_label("Only differences").check()
    assert not page.get_by_text("杜甫<i>").is_visible()
    assert page.locator("#index .name").all_inner_texts() == ["蜀", "至蜀"]


def test_a_notebook_shows_the_start_of_a_long_text(ner):
    cell = guji_ner.tag(["元豐三年，蘇軾謫黃州。", "之" * 30_000], ner)._repr_html_()
    assert ">蘇軾<sub" in cell
    assert "There is more" in cell
    assert cell.count("之") < 20_000


def test_colour_is_for_terminals_only(cli, trained, monkeypatch):
    command = "tag", "--model", trained, "--text", "元豐三年，蘇軾謫黃州。\x1b[2J"
    assert cli(*command).out.startswith('{"text"')
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    output = cli(*command).out
    assert "m蘇軾\x1b[0;2mNR\x1b[0m謫" in output
    assert "\x1b[2J" not in output
    monkeypatch.setenv("NO_COLOR", "1")
    assert cli("convert", SAMPLE).out.startswith("[元豐三年 T]，[蘇軾 NR]謫[黃州 NS]。\n")
