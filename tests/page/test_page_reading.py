"""Reading, searching and copying in the page, in Chromium."""

from dataclasses import replace

from helpers import ROOT, with_names, write
from playwright.sync_api import expect

import guji_ner
from guji_ner import Document, Span

HOSTILE = "</script></noscript><!--<script>document.title='x'</script><img src=x onerror=x()>&amp;"
HOSTILE_TYPE = "\"><b/onmouseover='x'></style>"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
IS_ON_SCREEN = """() => {
    const mark = document.querySelector("main .current");
    const box = mark.getClientRects()[0];
    return document.elementFromPoint(box.left + 5, box.top + box.height / 2) === mark;
}"""


def kanripo():
    return with_names(guji_ner.read(ROOT / "examples/books/kanripo.txt"), NR="蘇轍 子由", NS="黃州")


def test_the_legend_and_the_slider_filter_and_the_counts_follow(visit):
    spans = Span(0, 2, "NR", {"score": 0.9}), Span(3, 5, "NS", {"score": 0.4}), Span(6, 8, "NS")
    user = visit([Document("蘇軾謫黃州，黃州", spans)])
    assert user.texts("#legend label") == ["People 人名 NR 1", "Places 地名 NS 2"]
    assert user.texts("#index .name") == ["黃州", "蘇軾"]
    user.slide("0.5")
    assert user.marks() == ["蘇軾 NR", "黃州 NS"]
    assert user.texts("#legend .count") == ["1", "1"]
    user.page.get_by_label("People").uncheck()
    assert user.marks() == ["黃州 NS"]
    assert user.text("#status") == "1 name, 1 mention"
    user.search("蘇")
    assert user.text("#status") == "0 names, 0 mentions; 1 hidden by a filter"


def test_search_folds_scripts_and_offers_untagged_occurrences(visit):
    text = "𠮷 枚乗，淮隂人，友司馬相如。顔師古曰：枚乗。"
    user = visit([Document(text, (Span(2, 4, "NR"), Span(5, 7, "NS"), Span(10, 14, "NR")))])
    for typed, name in (
        ("淮陰", "淮隂"),
        ("淮阴", "淮隂"),
        ("司马相如", "司馬相如"),
        ("枚乘", "枚乗"),
    ):
        user.search(typed)
        assert user.texts("#index .name") == [name]
    assert user.text("#status") == "1 name, 1 mention; 1 untagged occurrence"
    user.press("Enter")
    assert (user.text("#counter"), user.texts(".current")) == ("1 of 2 · 枚乘", ["枚乗"])
    user.press("Enter")
    assert (user.text("#counter"), user.texts(".hit")) == ("2 of 2 · 枚乘", ["枚乗"])
    user.press("Shift+Enter")
    assert user.text("#counter") == "1 of 2 · 枚乘"
    user.search("顏師古")
    user.page.locator("#index ol button").click()
    assert user.texts(".hit") == ["顔師古"]


def test_a_copy_is_the_source_with_notes_in_brackets(visit):
    user = visit(kanripo())
    user.drag("正月", "赴")
    user.press("Control+c")
    assert user.paste() == "正月蘇(弟也字子由)轍赴"
    user.drag("竹樓", "時王")
    user.press("Control+c")
    assert user.paste() == "(竹樓焉)時王"
    user.page.get_by_label("Show notes").uncheck()
    expect(user.page.locator("small").first).to_be_hidden()
    assert user.copy_all() == (
        "元豐三年蘇軾謫黃州時王安石罷相歸江寧司馬光居洛陽著書不出正月蘇轍赴筠州&KR0001;然無怨色"
    )


def test_a_copy_has_only_the_line_breaks_of_the_source(visit):
    lines = ["蘇軾謫黃州不以為意𠮷" * 4000, "葛\U000e0100洪 至\n羅浮"]
    user = visit(with_names(map(Document, lines), NR="蘇軾 葛"))
    assert user.page.locator(".block").count() > 50
    assert user.copy_all() == "\n".join(lines)


def test_an_entity_shows_its_details_and_a_citation(visit, monkeypatch):
    monkeypatch.chdir(ROOT / "examples/books")
    user = visit(with_names(guji_ner.read("kanripo.txt"), NR="蘇轍", NS="江寧"))
    assert user.texts("main .page") == ["SAMPLE_001-1a", "SAMPLE_001-1b"]
    margin, row = (user.page.locator(each).last.bounding_box() for each in (".page", ".row"))
    assert margin["x"] + margin["width"] <= row["x"]
    user.mark("轍").click()
    assert user.text("#description") == "蘇轍 Type People 人名 NR Score 0.50 Mention 1 of 1"
    user.button("Copy citation").click()
    expect(user.page.locator("#message")).to_have_text("The citation is copied.")
    assert user.paste() == "蘇轍: kanripo.txt, 卷一, page SAMPLE_001-1b, line 1"
    user.mark("江寧").focus()
    assert user.text("#citation") == "江寧: kanripo.txt, 卷一, page SAMPLE_001-1a, line 2"
    user.drag("無怨")
    assert user.text("#citation") == "無怨: kanripo.txt, 卷一, page SAMPLE_001-1b, line 2"


def test_the_index_groups_by_person_and_sorts_dates_by_year(visit):
    def book(file, text, *spans):
        return Document(text, tuple(Span(*span) for span in spans), extra={"file": file})

    su, founder = {"identity": "蘇軾"}, {"identity": "太祖"}
    late, early = {"from": "1080-01-31", "to": "1081-01-18"}, {"from": "-0118-01-20"}
    first = (0, 2, "NR", su), (2, 4, "NR", founder), (4, 8, "T", late)
    second = (0, 2, "NR", su), (2, 4, "NR", founder), (4, 8, "T", early)
    user = visit(
        [
            book("shiji/001.txt", "蘇軾太祖元豐三年", *first),
            book("hanshu/001.txt", "子瞻太祖元狩四年", *second),
        ]
    )
    assert user.texts("#index .name") == ["蘇軾", "太祖", "元豐三年", "太祖", "元狩四年"]
    assert user.page.title().startswith("shiji/001.txt, hanshu/001.txt")
    user.button("蘇軾 子瞻 People NR · 2").click()
    assert user.texts("#index .ref") == ["shiji/001.txt, line 1", "hanshu/001.txt, line 1"]
    user.page.get_by_label("Sort by").select_option("year")
    assert user.texts("#index .forms")[:2] == [" 119 BC ", " AD 1080 "]
    user.mark("元豐三年").click()
    assert "Date AD 1080 (1080-01-31 to 1081-01-18)" in user.text("#facts")


def test_next_and_previous_keep_their_place_in_a_whole_book(visit):
    filler = [Document("蘇軾謫黃州，不以為意。" * 40)] * 150
    documents = [*filler, Document("杜甫至。"), *filler, Document("杜甫去。"), *filler]
    user = visit(with_names(documents, NR="蘇軾 杜甫", NS="黃州"))
    assert user.text("#status") == "3 names, 36002 mentions"
    assert user.page.locator("mark").count() < 2000
    user.button("蘇軾 People NR · 18000").click()
    user.press("Tab", "Tab", "Tab")
    assert user.text("#index :focus") == "黃州 Places NS · 18000"
    user.button("杜甫 People NR · 2").click()
    user.page.wait_for_function(IS_ON_SCREEN)
    user.button("Next").click()
    assert user.text("#counter") == "2 of 2 · 杜甫"
    user.page.wait_for_function(IS_ON_SCREEN)
    user.page.get_by_label("Places").uncheck()
    assert user.text("#counter") == "2 of 2 · 杜甫"
    assert user.page.evaluate(IS_ON_SCREEN)
    assert user.texts("#index [aria-current] b") == ["杜甫"]
    user.button("Previous").click()
    user.page.wait_for_function(IS_ON_SCREEN)
    assert user.text(".block:has(.current) .row") == "杜甫至。"


def test_the_keyboard_goes_from_name_to_name_and_into_the_details(visit):
    user = visit(kanripo())
    user.press("n", "ArrowRight", "ArrowRight")
    assert (user.text("#card-name"), user.text("#counter")) == ("蘇轍", "3 of 4 · all names")
    user.press("Enter")
    expect(user.page.locator("#card")).to_be_focused()
    user.press("Escape", "Tab")
    assert user.text("#card-name") == "子由"
    user.press("Escape")
    expect(user.page.locator("#card")).to_be_hidden()


def test_help_opens_at_its_title_and_nothing_asks_for_the_focus_while_loading(visit):
    user = visit(kanripo(), viewport={"width": 390, "height": 300})
    expect(user.page.locator("[autofocus]")).to_have_count(0)
    user.press("?")
    title = user.page.get_by_role("heading", name="How to use this page")
    expect(title).to_be_focused()
    expect(title).to_be_in_viewport()


def test_on_a_phone_the_index_folds_and_holds_still(visit):
    user = visit(with_names([Document("蘇軾謫黃州。" * 60)], NR="蘇軾", NS="黃州"), **PHONE)
    index = user.page.get_by_role("navigation")
    expect(index).to_be_hidden()
    user.button("Index").tap()
    user.button("蘇軾 People NR · 60").tap()
    second = user.button("黃州 Places NS · 60")
    second.scroll_into_view_if_needed()
    before = second.bounding_box()
    second.tap()
    assert second.bounding_box() == before
    assert before["height"] >= 44
    scrolls = "all => all.filter(each => getComputedStyle(each).overflowY == 'auto').length"
    assert index.locator("*").evaluate_all(scrolls) == 0
    user.mark("蘇軾", 1).tap()
    expect(index).to_be_hidden()
    user.button("Correct").tap()
    user.button("Delete").tap()
    assert user.marks()[:3] == ["蘇軾 NR", "黃州 NS", "黃州 NS"]
    assert user.page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_theme_follows_the_system_until_another_is_chosen(visit):
    user = visit(kanripo(), color_scheme="dark")
    expect(user.page.locator("body")).to_have_css("background-color", "rgb(25, 24, 22)")
    user.button("Dark theme").click()
    user.page.reload()
    expect(user.page.locator("body")).to_have_css("background-color", "rgb(253, 252, 249)")


def test_a_title_its_authors_and_the_first_sentence_stand_apart(visit, tmp_path):
    columns = (
        "　前漢書卷一",
        "　　漢　班固　撰",
        "　　唐　顔師古　注",
        *["高祖沛豐邑中陽里人也姓劉氏"] * 3,
    )
    source = "<pb:KR2a0007_WYG_001-1a>¶\n" + "".join(f"{column}¶\n" for column in columns)
    user = visit(guji_ner.read(write(tmp_path / "book.txt", source)))
    assert user.copy_all().split() == ["前漢書卷一", "漢班固撰", "唐顔師古注", 3 * columns[-1]]
    assert user.texts("main h3") == ["001-1a前漢書卷一"]


def test_text_stays_text(visit):
    span = Span(0, 20, HOSTILE_TYPE, {"identity": HOSTILE, "basis": HOSTILE})
    user = visit([Document(HOSTILE, (span,), extra={"file": HOSTILE, "ref": 'page "><img>'})])
    user.page.locator("#index button").click()
    user.press("e")
    assert user.texts("#preview-decision") == [f"Tag as {HOSTILE_TYPE}"]
    user.press("Escape")
    assert user.copy_all() == user.page.locator("main h2").text_content() == HOSTILE
    assert user.page.locator("#legend input").input_value() == HOSTILE_TYPE
    assert (user.page.locator("script").count(), user.page.locator("img").count()) == (3, 0)


def test_text_stays_text_in_a_notebook(visit, tmp_path):
    entity = {"start": 0, "end": 9, "entity_group": HOSTILE_TYPE, "score": 1}
    cell = guji_ner.show(HOSTILE, [entity])._repr_html_()
    write(tmp_path / "page.html", f'<!doctype html><meta charset="utf-8">{cell}')
    assert visit().texts("p") == [HOSTILE[:9] + HOSTILE_TYPE + HOSTILE[9:]]


def test_without_script_the_text_can_still_be_read(visit):
    user = visit([replace(book, source=HOSTILE) for book in kanripo()], java_script_enabled=False)
    assert user.texts("mark") == ["黃州", "蘇轍", "黃州", "子由"]
    assert user.texts("main h2") == [HOSTILE]


def test_a_page_may_have_no_text(visit):
    for documents in [], [Document(" ")]:
        user = visit(documents)
        user.search("蘇")
        user.press("Enter")
        assert user.text("#status") == "0 names, 0 mentions"
