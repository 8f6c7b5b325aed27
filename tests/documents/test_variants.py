from collections import Counter

import pytest

from guji_ner.documents.variants import _table, folded, old_forms, plan_folding


@pytest.mark.parametrize(
    "forms",
    [
        "枚乗 枚乘",
        "顔師古 顏師古 颜师古",
        "淮隂 淮陰 淮阴",
        "髙祖 高祖",
        "衞靑 衛青 卫青",
        "\uf9e1白 李白",
    ],
)
def test_the_forms_of_a_name_fold_alike(forms):
    assert len({folded(form) for form in forms.split()}) == 1


def test_folding_keeps_other_characters_and_every_place():
    assert folded("Ａb，\n𠀀\ud800髙") == "Ａb，\n𠀀\ud800高"
    assert folded("蘇軾") != folded("蘇轍")


def test_folded_text_does_not_fold_further():
    once = folded("".join(old_forms()) + "麼薴")
    assert folded(once) == once


def test_no_usual_character_is_itself_an_old_form():
    assert len(old_forms()) >= 989
    assert set(old_forms()).isdisjoint(old_forms().values())


@pytest.mark.parametrize("usual", ["高陰乘寶髮", "高阴乘宝发"])
@pytest.mark.parametrize("also_known", ["", "髙隂乗寳髪"])
def test_a_model_reads_old_forms_as_the_forms_of_its_corpus(usual, also_known):
    vocabulary = set("高陰乘寶髮發阴宝发" + also_known)
    folds = plan_folding(vocabulary, Counter(usual)).folds
    assert "".join(folds[form] for form in "髙隂乗寳髪") == usual


def test_an_old_form_that_the_corpus_and_the_vocabulary_have_is_kept():
    assert "髙" not in plan_folding(set("高髙"), Counter("高髙")).folds


def test_every_simplified_character_folds_as_its_traditional_form_does():
    pairs = ((each, form) for each, form in _table("s2t").items() if each not in old_forms())
    assert [each for each, form in pairs if folded(each) != folded(form)] == []
