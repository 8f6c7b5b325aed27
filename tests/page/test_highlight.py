"""The notebook and terminal views."""

import sys

from helpers import SAMPLE

import guji_ner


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
