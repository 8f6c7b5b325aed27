"""The labels that the bundled model takes from the Kyoto treebank."""

import runpy

import pytest
from helpers import ROOT

from guji_ner import Document, Span

whole_names = runpy.run_path(ROOT / "bundle/treebank.py")["whole_names"]


@pytest.mark.parametrize(
    ("text", "words", "names"),
    [
        ("至幽州", [(1, 2, "NS")], [("幽州", "NS")]),
        ("靈州", [(0, 1, "NS"), (1, 2, "NS")], [("靈州", "NS")]),
        ("齊景公問", [(0, 1, "NG"), (1, 2, "NR")], [("齊景公", "NR")]),
        ("秦王伐趙", [(0, 1, "NG"), (3, 4, "NG")], [("秦王", "NR"), ("趙", "NS")]),
        ("衛公孫朝", [(0, 1, "NG"), (1, 4, "NR")], [("衛", "NS"), ("公孫朝", "NR")]),
        ("太宗崩高宗立", [(3, 4, "NR")], [("太宗", "NR"), ("高宗", "NR")]),
    ],
)
def test_words_become_whole_names(text, words, names):
    found = whole_names(Document(text, tuple(Span(*word) for word in words)))
    assert [(text[span.start : span.end], span.label) for span in found] == names
