"""Runs every bash and python block of the README and docs/, with a tiny default backbone.

A block in the language `output` is what the example just before it prints. There, `...` stands for
any text, and the amount of whitespace does not count.
"""

import doctest
import re
import runpy
import shlex
import shutil
import sys

import pytest
from helpers import ROOT

from guji_ner.training.settings import DEFAULT_BACKBONE

# The page on training goes first, since others use the model that it trains.
DOCS = sorted(ROOT.glob("docs/*.md"), key=lambda page: (page.stem != "training", page))
PAGES = [ROOT / "README.md", *DOCS]


def run_command(line, monkeypatch):
    program, *arguments = shlex.split(line)
    assert program in ("python", "guji-ner")
    script = ROOT / arguments.pop(0) if program == "python" else None
    monkeypatch.setattr(sys, "argv", [program, *arguments])
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(script, run_name="__main__") if script else runpy.run_module("guji_ner")


def matches(shown, printed):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, printed, flags)


def test_the_examples_run_and_print_what_is_shown(backbone, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(backbone, tmp_path / DEFAULT_BACKBONE)  # a folder wins over a Hub name
    monkeypatch.chdir(tmp_path)
    text = "".join(page.read_text("utf-8") for page in PAGES)
    blocks = re.findall(r"```(bash|python|output)\n(.*?)```", text, re.DOTALL)
    assert {language for language, _ in blocks} == {"bash", "python", "output"}
    printed = ""
    for language, code in blocks:
        if language == "output":
            assert matches(code, printed), f"The docs show:\n{code}\nIt printed:\n{printed}"
        elif language == "python":
            exec(code, {})
        else:
            for line in code.replace("\\\n", " ").splitlines():
                run_command(line, monkeypatch)
        printed = capsys.readouterr().out


def test_the_chinese_readme_has_the_same_example_figures_and_pages():
    def facts(name):
        text = (ROOT / name).read_text("utf-8")
        examples = re.findall(r"```(?:bash|python|output)\n.*?```", text, re.DOTALL)
        return examples, re.findall(r"\d+\.\d+", text), re.findall(r"\]\((docs/.*?)\)", text)

    assert facts("README.zh.md") == facts("README.md")


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "README.zh.md", ROOT / "CHANGELOG.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
