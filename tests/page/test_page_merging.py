"""No decision is lost or invented between pages, tabs, files, the store and `guji-ner correct`."""

import json
import random
import shlex
import shutil
from itertools import permutations
from pathlib import Path

import pytest
from corrected_text import said, shown
from helpers import ROOT, write
from playwright.sync_api import expect

import guji_ner
from guji_ner import Document, Span
from guji_ner.documents.running_text import RunningText, fingerprint

TABLE = json.loads((ROOT / "tests/corrections/cases.json").read_text("utf-8"))
FOUND = [Document(TABLE["text"], tuple(Span(*span, {"score": 0.9}) for span in TABLE["found"]))]
AS_FOUND = ["五年 T", "徐達 NR", "雁門 NS", "馮勝 NR", "台州國清寺 NS"]
FIRST_VERSION = Path(__file__).with_name("version-1")


def marks_of(documents):
    return shown(documents).replace(" ", "\n").replace("/", " ").splitlines()


def file_of(decisions, path):
    texts = [{"file": "a.txt", "fingerprint": fingerprint(FOUND), "decisions": decisions}]
    content = {"format": "guji-ner corrections", "format_version": 2, "texts": texts}
    return write(path, json.dumps(content))


def ids(decisions):
    return {(each["start"], each["end"], each["id"]) for each in decisions}


def held_ids(documents):
    text = RunningText(documents)
    return ids(each._asdict() for each in text.marks("decisions"))


def name(user, mention, person, number=0):
    user.mark(mention, number).click()
    user.press("i")
    user.page.keyboard.insert_text(person)
    user.press("Enter")


def person(user, mention, number=0):
    user.mark(mention, number).click()
    return user.page.locator("#identity").input_value()


def test_the_page_merges_the_table_of_cases_as_correct_does(correct, tmp_path):
    user = correct(FOUND)
    for number, case in enumerate(TABLE["cases"]):
        paths = [file_of(f, tmp_path / f"{number}-{n}.json") for n, f in enumerate(case["files"])]
        for order in paths, paths[::-1]:
            user.page.evaluate("localStorage.clear()")
            user.page.reload()
            for path in order:
                user.load(path)
            has_conflict = user.page.locator("#conflicts").is_visible()
            assert has_conflict == (case["result"] is None), case["name"]
            if has_conflict:
                continue
            entities = [each.partition("=") for each in case["result"].split()]
            assert user.marks() == [each[0].replace("/", " ") for each in entities], case["name"]
            for entity, _, identity in entities:
                assert not identity or person(user, entity.split("/")[0]) == identity, case["name"]
        if case["result"]:
            (text,) = user.save(tmp_path / "saved.json")["texts"]
            assert ids(text["decisions"]) == held_ids(guji_ner.correct(FOUND, *paths)), case["name"]


def test_a_conflict_shows_both_sides_and_waits_for_the_user(correct, tmp_path):
    colleague, user = correct(FOUND), correct(locale="en")
    colleague.mark("雁門").click()
    colleague.press("4")
    colleague.save(tmp_path / "li.json")
    user.mark("雁門").click()
    user.press("Delete")
    user.load(tmp_path / "li.json")
    assert user.texts("#conflicts .sides button") == [
        "Keep: 雁門 is no entity From this tab",
        "Keep: 雁門 is Offices 官職 NO From li.json",
    ]
    user.button("Decide later").click()
    assert "雁門 NO!" not in user.marks()
    user.save(tmp_path / "both.json")
    with pytest.raises(guji_ner.GujiNerError, match="conflict"):
        guji_ner.correct(FOUND, tmp_path / "both.json")

    user.page.reload()
    user.button("Settle 1 conflict").click()
    user.page.get_by_role("button", name="From li.json").click()
    expect(user.page.locator("#conflicts")).to_be_hidden()
    assert "雁門 NO!" in user.marks()
    user.save(tmp_path / "settled.json")
    files = (tmp_path / f"{each}.json" for each in ("both", "settled", "li"))
    assert marks_of(guji_ner.correct(FOUND, *files)) == user.marks()


def test_an_older_file_does_not_bring_back_what_was_undone(correct, tmp_path):
    user = correct(FOUND)
    user.mark("雁門").click()
    user.press("4", "5", "]")
    user.save(tmp_path / "old.json")
    user.press("Control+z", "Control+z", "Control+Shift+z", "Control+z")
    user.load(tmp_path / "old.json")
    assert user.marks()[2] == "雁門 NO!"
    user.button("Undo").click()
    assert user.marks() == AS_FOUND
    user.save(tmp_path / "new.json")
    merged = guji_ner.correct(FOUND, tmp_path / "new.json", tmp_path / "old.json")
    assert marks_of(merged) == AS_FOUND


def test_a_file_that_was_taken_out_or_discarded_can_be_loaded_again(correct, tmp_path):
    user, other = correct(FOUND), correct()
    user.page.bring_to_front()
    path = file_of(TABLE["cases"][0]["files"][0], tmp_path / "li.json")
    user.load(path)
    expect(other.page.locator("mark.decided")).to_have_count(1)
    user.button("Undo").click()
    expect(other.page.locator("mark.decided")).to_have_count(0)
    user.page.reload()
    assert user.marks() == AS_FOUND
    for _ in range(2):
        user.load(path)
        assert "雁門 NR!" in user.marks()
        user.button("Help").click()
        user.button("Discard all my corrections").click()
        assert user.marks() == AS_FOUND
    user.button("Undo").click()
    assert "雁門 NR!" in user.marks()


def test_applied_decisions_can_be_changed_and_an_older_store_undoes_nothing(correct, tmp_path):
    first = correct(FOUND)
    name(first, "徐達", "中山王")
    first.mark("雁門").click()
    first.press("Delete")
    first.mark("馮勝").click()
    first.press("]", "c")
    first.save(tmp_path / "first.json")
    corrected = guji_ner.correct(FOUND, tmp_path / "first.json")

    second = correct(corrected, locale="en")
    assert second.marks() == first.marks()
    second.page.get_by_label("Mark passage as checked").uncheck()
    assert second.marks() == ["五年 T", "徐達 NR!", "馮勝取 NR!", "台州國清寺 NS"]
    second.page.locator(".deleted").click()
    second.button("Revert").click()
    second.mark("馮勝取").click()
    second.button("Revert").click()
    name(second, "徐達", "魏國公")
    second.save(tmp_path / "second.json")
    expected = ["五年 T", "徐達 NR!", *AS_FOUND[2:]]
    assert second.marks() == expected

    newer = guji_ner.correct(corrected, tmp_path / "second.json")
    guji_ner.write(newer, tmp_path / "page.html", overwrite=True)
    first.page.reload()
    assert (first.marks(), person(first, "徐達")) == (expected, "魏國公")
    first.press("y")
    first.save(tmp_path / "third.json")
    for documents in FOUND, newer:
        again = guji_ner.correct(documents, tmp_path / "third.json")
        assert (marks_of(again), again[0].spans[1].identity) == (expected, "魏國公")


def test_a_person_set_earlier_outlasts_applying_to_all_and_moving_an_edge(correct, tmp_path):
    spans = tuple(Span(at, at + 1, "NR", {"score": 0.9}) for at in (1, 4, 7))
    book = [Document("蘇軾至，軾去，軾還。", spans)]
    user = correct(book)
    name(user, "軾", "韓軾", 2)
    user.save(tmp_path / "saved.json")
    user = correct(guji_ner.correct(book, tmp_path / "saved.json"), locale="en")
    user.mark("軾").click()
    user.press("i")
    user.page.keyboard.insert_text("蘇軾")
    user.button("Apply to all occurrences…").click()
    user.button("Apply to 2 occurrences").click()
    assert [person(user, "軾", number) for number in range(3)] == ["蘇軾", "蘇軾", "韓軾"]
    user.press("]", "]", "{")
    user.save(tmp_path / "saved.json")
    (corrected,) = guji_ner.correct(book, tmp_path / "saved.json")
    assert [span.identity for span in corrected.spans] == ["蘇軾", "蘇軾", "韓軾"]
    assert person(user, "還。") == "韓軾"


def test_no_decision_is_made_by_accident_and_a_typed_name_is_taken(correct, tmp_path):
    user = correct(FOUND)
    user.mark("雁門").click()
    user.press("i", *"Cai Yong", "Enter")
    assert user.marks() == AS_FOUND
    user.page.locator("#type").select_option("NO")
    user.page.locator("#type").focus()
    user.press("s", "d", "p")
    assert (user.marks()[2], user.text("#card-name")) == ("雁門 NO!", "徐達")
    user.press("i", *"Xu Da")
    user.button("Confirm").click()
    saved = user.save(tmp_path / "saved.json")
    assert said(saved) == {"雁門 entity NO", "徐達 entity NR", "徐達 identity Xu Da"}


@pytest.mark.parametrize("keys", ["", "c", "y"])
def test_a_neighbour_returns_as_it_was_when_an_edge_draws_back(correct, keys):
    user = correct(FOUND)
    if keys:
        name(user, "馮勝", "宋國公")
        user.press(keys)
    before = user.marks()[3]
    user.mark("雁門").click()
    user.press("]", "]", "]")
    assert user.marks()[2:4] == ["雁門，馮勝 NS!", user.marks()[-1]]
    user.press("}", "}")
    assert (user.marks()[3], person(user, "馮勝")) == (before, "宋國公" if keys else "")


def test_another_tab_leaves_undo_and_a_typed_name_alone(correct):
    user, other = correct(FOUND), correct()
    user.mark("雁門").click()
    user.press("Delete")
    user.mark("徐達").click()
    user.press("i", *"Xu")
    other.mark("馮勝").click()
    other.press("Delete")
    expect(user.page.locator("main mark")).to_have_count(3)
    assert user.page.locator("#identity").input_value() == "Xu"
    user.button("Undo").click()
    expect(other.page.locator("main mark")).to_have_count(4)
    assert user.marks() == other.marks() == [m for m in AS_FOUND if m != "馮勝 NR"]


def test_a_number_key_means_the_same_on_every_page(correct):
    user = correct([Document("黃芪湯", (Span(0, 2, "ZP"), Span(2, 3, "HERB")))])
    user.mark("黃芪").click()
    user.press("2")
    assert user.marks()[0] == "黃芪 NS!"


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_done_correct_gives_what_the_page_showed(correct, tmp_path, seed):
    generator = random.Random(seed)
    own_markup = tuple(Span(*span) for span in TABLE["found"])
    documents = [FOUND[0], Document(TABLE["text"], own_markup)]
    keys = [*"nnnnpp[[]]{{}}124yc", "Delete", "Control+z", "Control+z", "Control+Shift+z"]
    files = []
    for round_number in range(3):
        user = correct(guji_ner.correct(documents, *files) if files else documents, locale="en")
        user.press("n", "y")
        for key in generator.choices([*keys, "name", "revert"], k=50):
            if key == "name":
                user.press("i", generator.choice("AB"), "Enter")
            elif key == "revert":
                user.page.locator("#withdraw").dispatch_event("click")
            else:
                user.press(key)
        files.append(tmp_path / f"{round_number}.json")
        user.save(files[-1])
        for order in permutations(files):
            assert marks_of(guji_ner.correct(documents, *order)) == user.marks()


def test_the_hint_gives_all_entities_from_the_page_alone(correct, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user = correct(FOUND)
    user.mark("雁門").click()
    user.press("4")
    user.save(tmp_path / "page.corrections.json")
    _, *arguments = shlex.split(user.text("#message code"))
    cli(*arguments)
    assert marks_of(guji_ner.read(arguments[-1])) == user.marks()


def test_what_release_0_1_stored_and_saved_opens_with_the_ids_that_correct_gives(correct, tmp_path):
    page = shutil.copy(FIRST_VERSION / "page.html", tmp_path / "old.html")
    documents, saved = guji_ner.read(page), FIRST_VERSION / "saved.json"
    corrected = guji_ner.correct(documents, saved)
    stored = (FIRST_VERSION / "store.json").read_text("utf-8")
    from_store, from_file = correct(documents), correct(locale="en")
    from_store.page.evaluate("items => Object.assign(localStorage, items)", json.loads(stored))
    from_store.page.reload()
    from_file.load(saved)
    for user in from_store, from_file:
        assert user.marks() == marks_of(corrected)
        (text,) = user.save(tmp_path / "again.json")["texts"]
        assert ids(text["decisions"]) == held_ids(corrected)

    from_store.button("Help").click()
    from_store.button("Discard all my corrections").click()
    from_store.page.reload()
    assert from_store.marks() == marks_of(documents)
