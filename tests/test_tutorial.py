"""The commands of the tutorial, if GUJI_NER_DATA names a folder that has its chapters."""

import os
import re
import shlex
import shutil
from pathlib import Path

import openpyxl
import pytest
from helpers import ROOT

from guji_ner.cli.main import main

DATA = os.environ.get("GUJI_NER_DATA")


@pytest.mark.skipif(not DATA, reason="GUJI_NER_DATA is not set")
def test_the_tutorial_shows_what_the_real_chapters_give(tmp_path, monkeypatch, capsys):
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    Path("KR2a0023").mkdir()
    for chapter in "annals/KR2a0023_003.txt", "lives/KR2a0023_039.txt":
        shutil.copy(Path(DATA, chapter), "KR2a0023")
    for block in re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL):
        for line in block.splitlines():
            assert not main(shlex.split(line)[1:])

    printed = capsys.readouterr().out
    assert all(name in printed for name in ("崔仲方", "宇文㢸", "楊玄感"))
    workbook = openpyxl.load_workbook("sui.xlsx")
    tables = re.findall(r"(?:^\|.*\n)+", tutorial, re.MULTILINE)
    for sheet, table in zip(("appointments", "lives"), tables, strict=True):
        headings, _, *shown = (
            [c.strip(" `") for c in row.split("|")[1:-1]] for row in table.splitlines()
        )
        columns, *rows = workbook[sheet].values
        written = [[str(row[columns.index(each)] or "") for each in headings] for row in rows]
        assert [row for row in shown if row not in written] == []
