import json
import sys
from hashlib import sha256

import pytest
from helpers import ROOT
from hypothesis import example, given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from guji_ner import Document, GujiNerError, character_tokenizer, tag
from guji_ner.characters import SKIPPED, CharacterIds, positions, visible, without_edge_marks
from guji_ner.documents.running_text import RunningText
from guji_ner.windows import sentences, windows


@pytest.fixture(scope="module")
def saved(trained):
    return AutoTokenizer.from_pretrained(trained)


@pytest.mark.parametrize(
    "text", ["王\ue000", "１２", "12", "ab", "○○", "[SEP]", "𠮷İ", "\x00\u0301"]
)
def test_one_character_is_one_position(saved, text):
    assert len(saved(text)["input_ids"]) == len(text) + 2
    assert positions(text).tolist() == [[at, at + 1] for at in range(len(text))]


def test_a_variation_selector_stays_with_its_base_and_whitespace_is_skipped():
    text = "\ufe00葛\U000e0100 \u3000亮\n"
    assert positions(text).tolist() == [[1, 3], [5, 6]]
    assert visible(text) == "葛亮"


def test_all_whitespace_is_skipped(saved):
    spaces = "".join(c for c in map(chr, range(sys.maxunicode)) if c.isspace())
    assert visible(spaces) == ""
    assert saved.encode(spaces, add_special_tokens=False) == []


@given(st.text(st.sampled_from("蘇軾AaΣ[]SEP \n\ufe00\U000e0101") | st.characters(codec="utf-8")))
@example("[CLS]蘇[UNK] 軾[PAD][MASK]")
def test_the_saved_tokenizer_gives_the_ids_that_training_and_tagging_use(saved, text):
    assert saved(text)["input_ids"] == CharacterIds(saved).encode(visible(text))


@pytest.mark.parametrize("kind", ["backbone", "roberta_backbone"])
def test_ids_are_the_backbones_own(request, kind):
    folder = request.getfixturevalue(kind)
    text = "蘇軾A謫黃州龘"
    expected = AutoTokenizer.from_pretrained(folder)(text)["input_ids"]
    assert character_tokenizer(folder)(text)["input_ids"] == expected


def test_a_backbone_without_its_vocabulary_is_refused(backbone, tmp_path):
    (tmp_path / "config.json").write_bytes((backbone / "config.json").read_bytes())
    with pytest.raises(GujiNerError, match="no Chinese characters"):
        character_tokenizer(tmp_path)


def test_closing_marks_stay_with_their_sentence():
    text = "曰：「可乎？！」不應。「去」之"

    def cut(ends, closing):
        return [text[start:end] for start, end in sentences(text, ends, closing)]

    assert cut("。？！", "」") == ["曰：「可乎？！」", "不應。", "「去」之"]
    assert cut("。？！", "") == ["曰：「可乎？！", "」不應。", "「去」之"]
    assert cut("", "」") == [text]


@given(st.integers(1, 200), st.integers(1, 30), st.data())
def test_windows_keep_each_position_once_and_away_from_their_edges(length, size, data):
    overlap = data.draw(st.integers(0, size - 1))
    cover = list(windows(7, 7 + length, size, overlap))
    assert [at for w in cover for at in range(w.keep_start, w.keep_end)] == [*range(7, 7 + length)]
    for w in cover:
        assert w.end - w.start == min(size, length)
        assert w.start == 7 or w.keep_start - w.start >= overlap // 2
        assert w.end == 7 + length or w.end - w.keep_end >= overlap // 2


@pytest.mark.parametrize("aid", ["\u200b", "\ufeff", "\xad", "㆑", "㆓", "ヲシテ", "\u302b"])
def test_invisible_characters_and_reading_marks_are_in_no_name_and_split_none(aid):
    clean = "元祐四年，蘇軾知杭州。王安石卒於江寧。"
    (plain,), (marked,) = (tag([text]) for text in (clean, aid + aid.join(clean) + aid))
    names = [(span.extra["word"], span.label) for span in plain.spans]
    assert ("蘇軾", "NR") in names
    assert [(s.extra["word"], s.label) for s in marked.spans] == [
        (aid.join(word), label) for word, label in names
    ]


def test_stored_corrections_still_count_invisible_characters_and_reading_marks():
    text = RunningText([Document("使㆓黥\u200b布㆒ヲ 攻")])
    assert text.text == "使㆓黥\u200b布㆒ヲ攻"
    assert text.fingerprint == sha256(text.text.encode()).hexdigest()[:32]


def test_the_skipped_characters_are_those_that_saved_tokenizers_skip():
    saved = (ROOT / "tests/formats/3/tokenizer.json").read_text("utf-8")
    assert json.loads(saved)["normalizer"]["normalizers"][0]["pattern"]["Regex"] == SKIPPED.pattern


@pytest.mark.parametrize(
    ("found", "name"),
    [("威化.", "威化"), ("《論語》", "論語"), ("買·提", "買·提"), ("〇", ""), ("。」", ""),
     ("〇蘇軾○", "蘇軾"), ("二〇〇〇", "二〇〇〇"), ("王□", "王□")],
)  # fmt: skip
def test_no_name_begins_or_ends_with_punctuation(found, name):
    assert found[slice(*without_edge_marks(found))] == name


def test_the_tagger_leaves_punctuation_out_of_names():
    (document,) = tag(["〇帝幸平壤.命崔瑩守西京.瑩又遣李成桂.屯威化.還至開京."])
    words = [span.extra["word"] for span in document.spans]
    assert "平壤" in words
    assert all(map(str.isalpha, words))
