"""The page as an edition: contents, the reader's place, pauses and people's cards."""

from dataclasses import replace

from corrected_text import said
from helpers import ROOT, with_names, write
from playwright.sync_api import expect

import guji_ner
from guji_ner import Document, Span
from guji_ner.documents.fact_decisions import settled_facts
from guji_ner.documents.marks import Fact, Pause

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
LIFE = "李紳字公垂潤州無錫人父晤元和元年拜校書郎遷右拾遺會昌六年卒年七十五|王播字明敭太原人"


def chapter(folder, number, *columns):
    head = f"#+TITLE: 唐書\n#+PROPERTY: JUAN {number}\n<pb:KR2a0026_WYG_{number:03}-1a>¶\n"
    return guji_ner.read(write(folder / f"{number}.txt", head + "".join(f"{c}\n" for c in columns)))


def lives(**changes):
    text = LIFE.replace("|", "")

    def at(words):
        return text.index(words), text.index(words) + len(words)

    year = {"from": "0806-01-27", "to": "0807-02-14"}
    facts = (
        Fact(*at("公垂"), "李紳", "courtesy", "公垂", {}),
        Fact(*at("潤州無錫"), "李紳", "origin", "潤州無錫", {}),
        Fact(*at("晤"), "李紳", "kin", "李晤", {"relation": "father"}),
        Fact(*at("校書郎"), "李紳", "office", "校書郎", {"verb": "拜", **year}),
        Fact(*at("右拾遺"), "李紳", "office", "右拾遺", {"not_before": "0806-01-27"}),
        Fact(*at("卒"), "李紳", "died", "卒", {"from": "0846-08-02", "to": "0846-08-02"}),
        Fact(*at("年七十五"), "李紳", "age", 75, {}),
        Fact(*at("明敭"), "王播", "courtesy", "明敭", {}),
        Fact(*at("太原"), "王播", "origin", "太原", {}),
    )
    people = {"李紳": "李紳", "公垂": "李紳", "晤": "李晤", "王播": "王播"}
    spans = tuple(Span(*at(n), "NR", {"score": 0.9, "identity": who}) for n, who in people.items())
    marks = {"李紳": "，", "公垂": "，", "無錫人": "。", "七十五": "。"}
    pauses = tuple(Pause(at(words)[1], mark) for words, mark in marks.items())
    return [replace(Document(text, spans, pauses=pauses, facts=facts), **changes)]


def pauses(user):
    drawn = "all => all.map(each => getComputedStyle(each, '::after').content).join('')"
    return user.page.locator("main .pause").evaluate_all(drawn).replace('"', "")


def card(user):
    lines = user.page.locator("#life li > :first-child").all_inner_texts()
    return [" ".join(line.split()) for line in lines]


def test_it_opens_for_reading_and_a_key_brings_up_the_controls(visit):
    user = visit(lives())
    user.mark("李紳").click()
    controls = user.page.locator("#save, #delete, .check:first-of-type, #life .edit")
    expect(controls.filter(visible=True)).to_have_count(0)
    user.press("2")
    assert user.marks()[0] == "李紳 NS!"
    expect(user.button("Save corrections")).to_be_visible()
    user.button("Correct").click()
    expect(controls.filter(visible=True)).to_have_count(0)


def test_the_contents_lead_to_chapters_and_the_place_outlasts_a_reload(visit, tmp_path):
    def lines(name):
        return (f"{name}{number}{'蘇軾謫黃州不以為意' * 9}\n" for number in range(250))

    books = chapter(tmp_path, 0, "序曰史者所以明夫治天下之道也")
    books += chapter(tmp_path, 7, "* 本紀", *lines("甲"), "* 列傳", *lines("乙"))
    user = visit(with_names(books, NR="蘇軾"))
    assert user.texts("main h2") == ["唐書 front matter", "唐書 卷7"]
    assert user.texts("#contents button") == ["唐書 front matter", "唐書 卷7", "本紀", "列傳"]
    user.press("PageDown")
    expect(user.page.locator("main h2").first).not_to_be_in_viewport()
    user.button("唐書 front matter").click()
    user.button("Options").click()
    user.press("PageDown")
    expect(user.page.locator("main h2").first).not_to_be_in_viewport()
    user.button("列傳").click()
    expect(user.page.get_by_role("heading", name="列傳")).to_be_in_viewport()
    assert user.texts("#contents [aria-current]") == ["列傳"]
    place = user.page.locator(".block", has_text="乙100蘇")
    place.evaluate("block => block.scrollIntoView()")
    expect(place).to_be_in_viewport()
    user.page.wait_for_timeout(400)
    user.page.reload()
    expect(place).to_be_in_viewport()
    expect(user.page.locator(".block", has_text="乙98蘇")).not_to_be_in_viewport()
    expect(user.page.locator("#contents [aria-current]")).to_have_text("列傳")


def test_the_index_follows_next_beyond_what_it_has_listed(visit):
    names = [f"王{chr(0x4E00 + number)}" for number in range(300)]
    text = "蘇軾" * 60 + "".join(names)
    user = visit([Document(text, tuple(Span(at, at + 2, "NR") for at in range(0, len(text), 2)))])
    user.button("蘇軾 People NR · 60").click()
    user.button("Previous").click()
    expect(user.page.locator("#index [aria-current]")).to_be_in_viewport()
    assert user.text("#index ol .more") == "54 earlier…"
    user.mark(names[-2]).click()
    user.button("Next").click()
    expect(user.page.locator("#index .holds-current")).to_be_in_viewport()
    assert user.texts("#index .holds-current .name") == [names[-1]]


def test_a_selection_is_cited_to_its_end_and_keeps_the_code_of_a_glyph(visit, monkeypatch):
    monkeypatch.chdir(ROOT / "examples/books")
    user = visit(guji_ner.read("kanripo.txt"))
    user.drag("江寧", "洛陽")
    assert user.text("#citation") == (
        "江寧司馬光居洛陽: kanripo.txt, 卷一, "
        "page SAMPLE_001-1a, line 2 to page SAMPLE_001-1b, line 1"
    )
    user.drag("筠州", "〓然")
    user.press("Control+c")
    assert user.paste() == "筠州&KR0001;然"


def test_pauses_are_shown_beside_the_text_and_copied_only_if_asked(visit, tmp_path):
    user = visit(lives())
    assert pauses(user) == "，，。。"
    assert user.copy_all() == LIFE.replace("|", "")
    user.page.get_by_label("Copy them too").check()
    assert user.copy_all().startswith("李紳，字公垂，潤州無錫人。父晤")
    user.search("公垂潤州")
    assert user.text("#status").endswith("1 untagged occurrence")
    user.drag("人", "父")
    user.press("2")
    assert pauses(user) == "，，。"
    (decision,) = user.save(tmp_path / "saved.json")["texts"][0]["decisions"]
    assert (decision["start"], decision["words"]) == (9, "人父")
    user.page.get_by_label("Show the model's pauses").uncheck()
    assert (pauses(user), user.copy_all()) == ("", LIFE.replace("|", ""))


def test_a_card_tells_a_life_and_each_line_leads_to_its_words(visit):
    user = visit(lives())
    assert user.texts("#contents .life") == ["李紳", "王播"]
    assert user.texts(".block[data-life] .row") == LIFE.split("|")
    user.mark("公垂").click()
    assert (user.text("#life-name"), user.text("#life-forms")) == ("李紳", "公垂")
    assert card(user) == [
        *("Courtesy name 公垂", "Native place 潤州無錫", "Died 0846-08-02 卒", "Age at death 75"),
        *("Father 李晤", "806 拜 校書郎", "右拾遺"),
    ]
    user.button("右拾遺").click()
    assert user.texts(".hit") == ["右拾遺"]
    assert "Of 李紳 Date undated, 806 or later" in user.text("#facts")
    user.button("Card of 李晤").click()
    assert card(user) == ["Father of 李紳"]


def test_namesakes_in_two_files_are_kept_apart(visit):
    user = visit([*lives(source="a.txt"), *lives(source="b.txt")])
    user.mark("王播", 1).click()
    assert user.text("#life-facts") == (
        "Courtesy name 明敭 Native place 太原 "
        "Under this name in a.txt Courtesy name 明敭 Native place 太原"
    )


def test_a_fact_is_changed_rejected_and_restored(visit, tmp_path):
    def edit(value):
        user.button(f"Change or reject {value}").click()

    def facts_after(documents):
        user.save(tmp_path / "saved.json")
        (corrected,) = guji_ner.correct(documents, tmp_path / "saved.json")
        facts = settled_facts(lives()[0].facts, corrected.decisions)
        return [replace(documents[0], decisions=corrected.decisions, facts=tuple(facts))]

    user = visit(lives())
    user.mark("李紳").click()
    user.button("Change or reject a fact").click()
    edit("右拾遺")
    user.page.get_by_label("Value").fill("左拾遺")
    user.page.get_by_label("Earliest date").fill("819-2-30")
    user.press("Enter")
    assert "is no year or day" in user.text("#fact-problem")
    user.page.get_by_label("Earliest date").fill("819")
    user.press("Enter")
    edit("75")
    user.page.get_by_label("Whose").fill("王播")
    user.button("Change").click()
    edit("校書郎")
    user.button("Reject").click()
    assert card(user)[-3:] == ["Father 李晤", "806 拜 校書郎", "819 左拾遺"]
    assert user.text("#life .rejected > :first-child") == "806 拜 校書郎"
    assert "校書郎 fact office None" in said(user.save(tmp_path / "saved.json"))
    applied = facts_after(lives())
    changed = [
        (f.person, f.value, f.keys.get("from")) for f in applied[0].facts if "decided" in f.keys
    ]
    assert changed == [("李紳", "左拾遺", "0819"), ("王播", 75, None)]

    user = visit(applied, locale="en").start_correcting()
    user.mark("李紳").click()
    edit("校書郎")
    user.button("Restore").click()
    expect(user.page.locator("#life .rejected")).to_have_count(0)
    assert [f.value for f in facts_after(applied)[0].facts if f.kind == "office"] == [
        "校書郎",
        "左拾遺",
    ]


def test_on_a_phone_the_text_keeps_its_room(visit):
    user = visit(lives(), **PHONE)

    def share_of_text():
        return user.page.locator("main").bounding_box()["height"] / 720

    user.mark("李紳").tap()
    expect(user.page.locator("#citation")).to_be_in_viewport(ratio=1)
    assert share_of_text() > 0.6
    for name in "Correct", "Options", "Options", "Open card":
        user.button(name).tap()
        assert share_of_text() > 0.3
    user.button("Father 李晤").tap()
    assert user.texts(".current") == ["晤"]
    assert user.page.evaluate("document.documentElement.scrollWidth") == 390
