import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest


def give(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_each_line_is_answered_before_the_next_is_sent(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    command = [sys.executable, "-m", "guji_ner", "tag", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with ThreadPoolExecutor(1) as waiter, subprocess.Popen(command, **pipes) as process:
        for text, person in ("蘇軾謫黃州。", "蘇軾"), ("王安石卒於江寧。", "王安石"):
            print(text, file=process.stdin, flush=True)
            answer = json.loads(waiter.submit(process.stdout.readline).result(timeout=280))
            assert (answer["text"], answer["spans"][0]["word"]) == (text, person)
    assert process.returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_standard_input_gives_what_a_file_gives(cli, trained, tmp_path, monkeypatch, encoding):
    data = "\ufeff蘇軾謫黃州。\r\n\r\n王安石卒於江寧。".encode(encoding.replace("16", "16-le"))
    (tmp_path / "a.txt").write_bytes(data)
    give(monkeypatch, data)
    flags = "--model", trained, "--encoding", encoding, "--to", "guner"
    assert cli("tag", "-", *flags).out == cli("tag", tmp_path / "a.txt", *flags).out != ""


def test_standard_input_that_cannot_be_read_is_explained(cli, monkeypatch):
    give(monkeypatch, "蘇軾".encode("big5"))
    assert "--encoding" in cli("tag", "-", status=1).err
    assert "only as plain text" in cli("tag", "-", "--from", "tei", status=1).err
