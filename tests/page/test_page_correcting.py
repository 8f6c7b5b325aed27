"""Correcting in the page, in Chromium, and what `guji-ner correct` makes of that."""

import json
import re

import pytest
from corrected_text import said
from helpers import ROOT, plain, with_names, write
from playwright.sync_api import expect

import guji_ner
from guji_ner import Document, Span
from guji_ner.documents.running_text import RunningText

TEXT = "𠮷 蘇軾謫黃州，軾與葛\U000e0100洪游黃州府，黄州人喜。"
SPANS = (
    Span(2, 4, "NR", {"score": 0.9}),
    Span(4, 7, "NS", {"score": 0.3}),
    Span(8, 9, "NR", {"score": 0.6}),
    Span(14, 17, "NS", {"score": 0.8}),
)
BOOK = [Document(TEXT, SPANS, extra={"file": "su.txt"})]
UNCORRECTED = ["蘇軾 NR", "謫黃州 NS", "軾 NR", "黃州府 NS"]


def test_each_kind_of_correction_is_saved_and_goes_back(correct, cli, tmp_path):
    user = correct(BOOK)
    user.drag("葛", "洪")
    user.button("Add entity").click()
    user.mark("謫黃州").click()
    user.button("Shrink start to the right").click()
    user.page.locator("#card").get_by_role("combobox", name="Type").select_option("NG")
    user.mark("軾").click()
    user.page.get_by_label("Person").fill("蘇軾")
    user.button("Set person").click()
    user.mark("黃州府").click()
    user.button("Delete").click()
    corrected = ["蘇軾 NR", "黃州 NG!", "軾 NR!", "葛\U000e0100洪 NR!"]
    assert user.marks() == corrected
    assert user.texts("#index .count")[0] == "People NR · 2"

    saved = tmp_path / "saved.json"
    content = user.save(saved)
    (text,) = content["texts"]
    assert (content["format"], content["format_version"]) == ("guji-ner corrections", 2)
    assert (text["file"], text["fingerprint"]) == ("su.txt", RunningText(BOOK).fingerprint)
    assert said(content) == {
        *("謫黃州 entity None", "黃州 entity NG", "軾 seen NR", "軾 identity 蘇軾"),
        *("葛洪 entity NR", "黃州府 entity None"),
    }
    deletion = text["decisions"][-1]
    assert re.fullmatch(r"\w+:entity:", deletion.pop("id"))
    assert deletion == {
        **{"start": 12, "end": 15, "about": "entity", "value": None},
        **{"before": "𠮷蘇軾謫黃州，軾與葛洪游", "words": "黃州府", "after": "，黄州人喜。"},
    }

    guji_ner.write(BOOK, tmp_path / "tagged.jsonl")
    cli("correct", tmp_path / "tagged.jsonl", saved, "--output", tmp_path / "corrected.jsonl")
    elsewhere = correct(
        guji_ner.read(tmp_path / "corrected.jsonl"), viewport=user.page.viewport_size
    )
    assert (elsewhere.marks(), elsewhere.texts(".deleted")) == (corrected, ["黃州府"])
    assert elsewhere.text("#progress").startswith("Select text")


def test_a_name_that_a_note_interrupts_goes_back_into_its_edition(correct, cli, tmp_path):
    book = with_names(guji_ner.read(ROOT / "examples/books/kanripo.txt"), NS="江北")
    user = correct(book)
    user.drag("蘇(弟", ")轍")
    user.press("1")
    user.drag("子由")
    user.press("1")
    assert user.marks() == ["江北 NS", "蘇 NR!", "子由 NR!", "轍 NR!"]
    user.page.get_by_label("Show notes").uncheck()
    user.page.get_by_label("Mark passage as checked").check()
    (text,) = user.save(tmp_path / "saved.json")["texts"]
    checks = [(d["start"], d["end"]) for d in text["decisions"] if d["about"] == "checked"]
    assert checks == [(0, 40)]

    guji_ner.write(book, tmp_path / "tagged.jsonl")
    cli(
        "correct",
        *(tmp_path / n for n in ("tagged.jsonl", "saved.json")),
        "--output",
        tmp_path / "c.jsonl",
    )
    corrected = guji_ner.read(tmp_path / "c.jsonl")
    names = [found for _, found in plain(corrected)]
    assert names == [[("蘇轍", "NR")], [("江北", "NS")], [("子由", "NR")]]
    elsewhere = correct(corrected, viewport=user.page.viewport_size)
    elsewhere.page.get_by_label("Show notes").uncheck()
    expect(elsewhere.page.get_by_label("Mark passage as checked")).to_be_checked()


def test_a_selection_across_paragraphs_can_be_checked_but_is_no_entity(correct, tmp_path):
    user = correct([Document("蘇軾至"), Document("黃州也")])
    user.drag("至", "黃")
    expect(user.button("Add entity")).to_be_hidden()
    user.button("Mark selection as checked").click()
    assert said(user.save(tmp_path / "saved.json")) == {"至 checked None", "黃 checked None"}


def test_undo_redo_and_revert(correct):
    user = correct(BOOK)
    user.mark("蘇軾").click()
    user.press("]")
    assert user.marks() == ["蘇軾謫 NR!", "軾 NR", "黃州府 NS"]
    user.press("Delete")
    assert user.marks() == ["軾 NR", "黃州府 NS"]
    user.button("Undo").click()
    user.press("Control+z")
    assert user.marks() == UNCORRECTED
    expect(user.button("Undo")).to_be_disabled()
    user.button("Redo").click()
    assert user.marks()[0] == "蘇軾謫 NR!"
    user.button("Revert").click()
    assert user.marks() == UNCORRECTED
    user.press("Delete", "n")
    user.page.locator(".deleted").click()
    user.button("Revert").click()
    assert user.marks() == UNCORRECTED


def test_a_new_type_is_one_word(correct):
    user = correct(BOOK)
    user.drag("𠮷")
    user.page.locator("#type").select_option(label="New type…")
    for typed in "O", "two words":
        user.page.get_by_label("Name of the new type").fill(typed)
        user.press("Enter")
        assert user.text("#alert") == "A type is one word, other than O."
    user.page.get_by_label("Name of the new type").fill("__proto__")
    user.button("Add entity").click()
    assert user.marks()[0] == "𠮷 __proto__!"
    assert user.texts("#legend label")[-1] == "__proto__ 1"
    user.page.locator("#type").select_option(label="New type…")
    user.page.get_by_label("Name of the new type").fill("GOD")
    user.button("Confirm").click()
    assert user.marks()[0] == "𠮷 GOD!"


def test_a_decision_applies_everywhere_after_a_preview(correct):
    user = correct(BOOK)
    user.drag("黃州")
    user.button("Apply to all occurrences…").click()
    assert user.texts("#preview-list b") == ["黃州", "黃州", "黄州"]
    assert user.texts("#preview-list li:has(:not(:checked)[type]) .ref") == [
        "overlaps 黃州府 NS · line 1"
    ]
    assert user.marks() == UNCORRECTED
    user.button("Apply to 2 occurrences").click()
    tagged = ["蘇軾 NR", "黃州 NS!", "軾 NR", "黃州府 NS", "黄州 NS!"]
    assert user.marks() == tagged

    user.mark("黃州").click()
    user.press("Delete", "e")
    expect(user.page.get_by_label("Not an entity")).to_be_checked()
    user.page.locator("#preview-list input").last.check()
    user.button("Apply to 2 occurrences").click()
    assert user.marks() == ["蘇軾 NR", "軾 NR", "黃州府 NS"]
    user.press("Control+z", "Control+z")
    assert user.marks() == tagged


def test_checking_asks_about_hidden_entities(correct, tmp_path):
    user = correct(BOOK)
    box = user.page.get_by_label("Mark passage as checked")
    user.slide("0.5")
    box.click()
    assert user.text("#unseen-names") == "謫黃州 NS"
    user.button("Show them first").click()
    expect(box).not_to_be_checked()
    assert user.marks() == UNCORRECTED
    box.check()
    assert user.marks() == [f"{mark}!" for mark in UNCORRECTED]
    user.page.reload()
    box.uncheck()
    assert user.marks() == UNCORRECTED

    user.slide("0.5")
    box.click()
    user.button("Delete them").click()
    assert said(user.save(tmp_path / "saved.json")) == {
        *("蘇軾 seen NR", "軾 seen NR", "黃州府 seen NS", "謫黃州 entity None"),
        f"{RunningText(BOOK).text} checked None",
    }


def test_a_review_goes_from_the_least_sure_by_keyboard(correct):
    user = correct(BOOK)

    def now():
        return user.text("#card-name"), user.text("#counter")

    user.press("r")
    assert now() == ("謫黃州", "1 of 4 · review")
    user.press("{", "Enter")
    assert now() == ("軾", "2 of 4 · review")
    user.press("Delete")
    assert now() == ("黃州府", "3 of 4 · review")
    user.press("Control+z")
    assert now() == ("軾", "2 of 4 · review")
    user.press("n", "1")
    assert now() == ("蘇軾", "4 of 4 · review")
    user.press("Enter")
    assert user.marks() == ["蘇軾 NR!", "黃州 NS!", "軾 NR", "黃州府 NR!"]
    assert "at its end, with 1 skipped" in user.text("#message")


def test_work_survives_a_reload_and_reaches_another_tab(correct):
    user, other = correct(BOOK), correct()
    user.page.bring_to_front()
    user.mark("軾").click()
    user.press("Delete")
    expect(other.page.locator("main mark")).to_have_count(3)
    user.page.reload()
    assert user.marks() == ["蘇軾 NR", "謫黃州 NS", "黃州府 NS"]
    user.button("Help").click()
    user.button("Discard all my corrections").click()
    user.page.reload()
    assert user.marks() == UNCORRECTED


def test_the_user_is_told_if_storage_fails(correct, tmp_path):
    user = correct(BOOK, before="Storage.prototype.setItem = () => { throw new Error('full'); }")
    user.mark("軾").click()
    user.button("Confirm").click()
    assert "cannot store your work" in user.text("footer")
    assert said(user.save(tmp_path / "saved.json")) == {"軾 entity NR"}


def corrections(version=1, **changes):
    entity = {"start": 4, "end": 6, "name": "黃州", "label": "NS"}
    text = {"file": "su.txt", "fingerprint": RunningText(BOOK).fingerprint, "entities": [entity]}
    saved = {"format": "guji-ner corrections", "format_version": version, "texts": [text | changes]}
    return json.dumps(saved)


def test_corrections_load_on_the_page_of_another_model(correct, tmp_path):
    others = with_names([Document(TEXT, source="again.txt")], NR="蘇 謫黃 游", NS="州府")
    user = correct([Document("別本", source="first.txt"), *others])
    user.mark("州府").click()
    user.press("Delete")
    user.load(write(tmp_path / "saved.json", corrections(checked=[{"start": 0, "end": 7}])))
    assert user.marks() == ["黃州 NS!", "游 NR"]
    (text,) = user.save(tmp_path / "again.json")["texts"]
    assert (text["file"], text["decisions"][1]["start"]) == ("again.txt", 4)


def test_wrong_files_are_refused_and_no_work_is_lost(correct, tmp_path):
    user = correct(BOOK)
    user.mark("軾").click()
    user.press("y")
    entity = {"start": 4, "end": 6, "name": "黃州", "label": "NS"}
    decision = entity | {"about": "entity", "value": "NS", "id": "a:entity:NS", "words": "黃州"}
    refusals = {
        "corrections to li.txt were made on another text": corrections(
            file="li.txt", fingerprint=""
        ),
        "format_version 3 is newer": corrections(3),
        "`guji-ner correct` can find their places": corrections(2, fingerprint="0"),
        "is no decision that guji-ner knows": corrections(2, decisions=[decision | {"about": "?"}]),
        "is not one word": corrections(2, decisions=[decision | {"value": "O"}]),
        "4–6 is not 蘇州": corrections(2, decisions=[decision | {"words": "蘇州"}]),
        "is not JSON": "{",
        "not a file of guji-ner corrections": "null",
        "4–6 is not 杭州": corrections(entities=[entity | {"name": "杭州"}]),
        "not one word": corrections(entities=[entity | {"label": "O"}]),
        "overlaps another": corrections(entities=[entity, entity]),
        "0–99 is not a stretch": corrections(checked=[{"start": 0, "end": 99}]),
        '"rejected" is not a list': corrections(rejected=3),
    }
    for number, (message, content) in enumerate(refusals.items()):
        user.load(write(tmp_path / f"{number}.json", content))
        assert message in user.text("#alert")
    assert user.marks() == ["蘇軾 NR", "謫黃州 NS", "軾 NR!", "黃州府 NS"]


@pytest.mark.parametrize("number", [0, 1])
def test_two_files_with_one_text_keep_their_own_corrections(correct, tmp_path, number):
    user = correct([Document(TEXT, SPANS, source=name) for name in ("0.txt", "1.txt")])
    user.mark("軾", number).click()
    user.press("y")
    user.page.reload()
    assert [text["file"] for text in user.save(tmp_path / "s.json")["texts"]] == [f"{number}.txt"]
