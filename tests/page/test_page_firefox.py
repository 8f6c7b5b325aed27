"""What differs most between browsers, in Firefox: selecting, copying, keys, storage and saving.

Playwright drives only a Firefox of its own, so these speak Marionette, which every Firefox has.
"""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from corrected_text import said
from helpers import ROOT, with_names

import guji_ner
from guji_ner import Document, Span

TEXT_BOX = Path(__file__).with_name("text_box.js").read_text("utf-8")
KEYS = {"Control": "\ue009", "Enter": "\ue006", "Delete": "\ue017"}  # WebDriver's codes


def eventually(find):
    deadline = time.monotonic() + 180
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


class Firefox:
    def __init__(self, connection, downloads):
        self.downloads = downloads
        self._stream = connection.makefile("rwb")
        self._receive()  # its greeting
        self.send("NewSession")
        self.send("SetWindowRect", width=1280, height=900)

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def evaluate(self, expression, *arguments):
        return self.send("ExecuteScript", script=f"return ({expression})", args=arguments)["value"]

    def open(self, documents, folder):
        guji_ner.write(documents, folder / "page.html")
        self.send("Navigate", url=(folder / "page.html").as_uri())

    def texts(self, selector):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.evaluate(f"{found}.map(each => each.textContent)", selector)

    def press(self, *chords):
        actions = []
        for chord in chords:
            keys = [KEYS.get(key, key) for key in chord.split("+")]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def _move(self, string, side):
        box = self.evaluate(f"({TEXT_BOX})(arguments)", string, side == "right")
        x = box[side] + (-3 if side == "right" else 3)
        return {"type": "pointerMove", "x": int(x), "y": int(box["top"] + box["height"] / 2)}

    def _mouse(self, start, *moves):
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        actions = [start, down, *moves, up]
        self.send(
            "PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}]
        )

    def click(self, string):
        self._mouse(self._move(string, "left"))

    def drag(self, first, last):
        self._mouse(self._move(first, "left"), self._move(last, "right"))

    def copy_and_paste(self):
        self.press("Control+c")
        self.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
        self.press("Control+v")
        pasted = eventually(lambda: self.evaluate("document.activeElement.value"))
        self.evaluate("document.activeElement.remove()")
        return pasted


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    names = os.environ.get("FIREFOX", "firefox-esr"), "firefox"
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("needs Firefox on the PATH, or named by FIREFOX")
    profile, downloads = (tmp_path_factory.mktemp(name) for name in ("profile", "downloads"))
    settings = {
        "marionette.port": 0,  # any that is free, which it then writes into the profile
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines), "utf-8")
    command = program, "--headless", "--marionette", "--no-remote", "--profile", profile
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = int(eventually(lambda: port_file.exists() and port_file.read_text("ascii")))
            with socket.create_connection(("127.0.0.1", port), timeout=180) as connection:
                yield Firefox(connection, downloads)
        finally:
            process.terminate()


def test_a_copy_is_the_source_across_notes_and_page_marks(firefox, tmp_path):
    book = guji_ner.read(ROOT / "examples/books/kanripo.txt")
    firefox.open(with_names(book, NR="蘇轍 子由", NS="江寧"), tmp_path)
    firefox.drag("歸", "赴")
    assert firefox.copy_and_paste() == "歸江寧司馬光居洛陽著書不出正月蘇(弟也字子由)轍赴"


def test_a_long_text_is_copied_whole_and_painted_where_it_is_read(firefox, tmp_path):
    lines = ["蘇軾謫黃州不以為意𠮷" * 4000, "杜甫至"]
    firefox.open(with_names(map(Document, lines), NR="蘇軾 杜甫"), tmp_path)
    firefox.press("Control+a")
    assert firefox.copy_and_paste() == "\n".join(lines)
    firefox.press("/", "杜", "Enter")
    assert firefox.texts(".current") == ["杜甫"]
    is_on_screen = "document.querySelector('.current').getBoundingClientRect().top < innerHeight"
    assert eventually(lambda: firefox.evaluate(is_on_screen))


def test_corrections_by_mouse_and_keys_survive_a_reload_and_are_saved(firefox, tmp_path):
    spans = Span(1, 3, "NR", {"score": 0.9}), Span(3, 6, "NS", {"score": 0.3}), Span(6, 7, "NR")
    firefox.open([Document("𠮷蘇軾謫黃州與葛洪游", spans)], tmp_path)
    firefox.drag("葛", "洪")
    firefox.press("a", "r", "{", "Enter")
    firefox.click("與")
    firefox.press("Delete")
    firefox.send("Refresh")
    assert firefox.texts("mark") == ["蘇軾", "黃州", "葛洪"]
    firefox.press("Control+s")
    saved = firefox.downloads / "page.corrections.json"
    content = json.loads(eventually(lambda: saved.exists() and saved.read_bytes()))
    assert said(content) == {
        *("謫黃州 entity None", "黃州 entity NS", "與 entity None", "葛洪 entity NR")
    }


def test_text_stays_text(firefox, tmp_path):
    text = "</script></noscript><!--<img src=x onerror=x()>&amp;"
    firefox.open([Document(text, (Span(0, 9, "<img>"),), source=text)], tmp_path)
    firefox.press("n")
    assert firefox.texts(".row") == firefox.texts("main h2") == [text]
    assert (firefox.texts("#card-name"), firefox.texts("img")) == (["</script>"], [])
