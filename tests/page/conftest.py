"""Chromium, and a page in it as a user handles it."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import guji_ner

TEXT_BOX = Path(__file__).with_name("text_box.js").read_text("utf-8")
# Without a process that emulates a graphics card, a page takes a fifth less time to work through.
FLAGS = ["--disable-quic", "--disable-gpu", "--disable-software-rasterizer", "--in-process-gpu"]

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    # The headless shell is Chromium without its own interface, and runs these tests far sooner.
    first = os.environ.get("CHROME", "chromium-headless-shell")
    names = first, "chromium", "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if not program and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH, or named by CHROME")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


class Visit:
    """`page` is Playwright's. The rest are things that a user does or sees."""

    def __init__(self, page):
        self.page = page

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def mark(self, name, number=0):
        return self.page.locator("main mark").get_by_text(name, exact=True).nth(number)

    def text(self, selector):
        return " ".join(self.page.locator(selector).inner_text().split())

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def marks(self):
        """Each as "name type", and with a ! if a person has decided it."""
        return self.page.locator("main mark").evaluate_all(
            """all => all.map(mark => {
                const label = mark.title.split(" · ")[0].split(" ").pop();
                return `${mark.textContent} ${label}${mark.matches(".decided") ? "!" : ""}`;
            })"""
        )

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def start_correcting(self):
        if self.button("Correct").get_attribute("aria-pressed") == "false":
            self.button("Correct").click()
        return self

    def search(self, query):
        self.page.get_by_label("Find a name").fill(query)

    def slide(self, score):
        self.page.get_by_label("Score at least").fill(score)

    def drag(self, first, last=None):
        """With the mouse, from the start of one string to the end of another."""
        start = self.page.evaluate(TEXT_BOX, [first, False])
        end = self.page.evaluate(TEXT_BOX, [last or first, True])
        self.page.mouse.move(start["left"] + 2, start["top"] + start["height"] / 2)
        self.page.mouse.down()
        self.page.mouse.move(end["right"] - 2, end["top"] + end["height"] / 2, steps=3)
        self.page.mouse.up()

    def paste(self):
        self.page.evaluate("document.body.append(document.createElement('textarea'))")
        field = self.page.locator("textarea")
        field.focus()
        self.press("Control+v")
        expect(field).not_to_have_value("")
        pasted = field.input_value()
        field.evaluate("field => field.remove()")
        return pasted

    def copy_all(self):
        self.page.locator("main").focus()
        self.press("Control+a", "Control+c")
        return self.paste()

    def save(self, path):
        with self.page.expect_download() as download:
            self.button("Save corrections").click()
        assert download.value.suggested_filename == "page.corrections.json"
        download.value.save_as(path)
        return json.loads(path.read_text("utf-8"))

    def load(self, path):
        self.page.locator("input[type=file]").set_input_files(path)
        expect(self.page.locator("footer")).to_contain_text(path.name)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens page.html, written from any documents given. A test's pages share their storage."""
    contexts, problems = [], []

    def go(documents=None, before="", **options):
        if options or not contexts:
            contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or problems.append(r.url))
        if before:
            page.add_init_script(before)
        if documents is not None:
            guji_ner.write(documents, tmp_path / "page.html", overwrite=True)
        page.goto((tmp_path / "page.html").as_uri())
        return Visit(page)

    yield go
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def correct(visit):
    """The same, with the controls for correcting on show."""
    return lambda *arguments, **options: visit(*arguments, **options).start_correcting()
