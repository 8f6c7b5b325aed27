from dataclasses import replace

import pytest
from helpers import write
from marked_text import marked, with_keys

import guji_ner
from guji_ner import GujiNerError, Span, read

GOLD = "<p><persName>杜甫</persName>入<placeName>蜀</placeName>。</p>"


def test_a_tagged_copy_of_the_gold_is_refused(cli, tmp_path):
    gold = write(tmp_path / "gold.xml", GOLD)
    for name in "predicted.xml", "predicted.jsonl":
        guji_ner.write(guji_ner.tag(read(gold)), tmp_path / name)
        assert "2 of its entities are its own" in cli("score", gold, tmp_path / name, status=1).err


def test_so_is_one_that_has_kept_the_golds_corrections():
    gold = with_keys(marked("[杜甫]入蜀"), 0, decided=True)
    predicted = replace(gold, spans=(*gold.spans, Span(3, 4, "NS", {"score": 0.9})))
    with pytest.raises(GujiNerError, match="a person's corrections"):
        guji_ner.score([gold], [predicted])


def test_the_way_that_the_refusal_advises_works(cli, tmp_path):
    gold = write(tmp_path / "gold.xml", GOLD)
    cli("convert", gold, "--to", "text", "--output", tmp_path / "plain.txt")
    assert guji_ner.score(read(gold), guji_ner.tag(read(tmp_path / "plain.txt")))["gold"] == 2


def test_another_tools_markup_is_scored(tmp_path):
    other = write(tmp_path / "other.xml", GOLD.replace("placeName", "persName"))
    assert guji_ner.score(read(write(tmp_path / "gold.xml", GOLD)), read(other))["f1"] == 0.5
